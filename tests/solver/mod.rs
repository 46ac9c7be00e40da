//! Life-and-death problems.

mod tsumego;
