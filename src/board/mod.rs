//! Chains and liberties.
