//! The rules that only one variant has.

mod anchor;
mod dots;
mod linked_series;
mod medusa;
mod tibetan;
