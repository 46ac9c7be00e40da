//! Bitboards: sets of a region's vertices.

pub type Set = u128;

/// The most vertices in a region.
pub const CAPACITY: usize = Set::BITS as usize;

pub fn bit(vertex: usize) -> Set {
    1 << (vertex % CAPACITY)
}

/// The set's lowest vertex alone.
pub fn lowest(set: Set) -> Set {
    set & set.wrapping_neg()
}

/// The set's two lowest vertices.
pub fn two_of(set: Set) -> Set {
    lowest(set) | lowest(set & !lowest(set))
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
