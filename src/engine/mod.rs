//! Game, clock and search together.
