//! Boards as graphs.
