//! Turns, repetition and counting.
