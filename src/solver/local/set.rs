//! Sets of an arena's vertices, as bits.

pub type Set = u128;

/// The most vertices in an arena.
pub const CAPACITY: usize = Set::BITS as usize;

pub fn bit(vertex: usize) -> Set {
    1 << (vertex % CAPACITY)
}

/// The set's lowest vertex alone.
pub fn lowest(set: Set) -> Set {
    set & set.wrapping_neg()
}

pub fn has_two(set: Set) -> bool {
    set & set.wrapping_sub(1) != 0
}

pub fn vertices(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let vertex = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(vertex)
    })
}
