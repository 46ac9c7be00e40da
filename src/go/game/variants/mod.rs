//! The rules that only one variant has.

mod anchor;
mod dots;
mod linked_series;
mod medusa;
pub(super) mod sunjang;
mod tibetan;
