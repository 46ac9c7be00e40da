//! The rotation that comes before a plain matrix in signed bytes.
//!
//! A row's unit is set by its largest channel, and a few channels of a trained network are far larger than the rest.
//! A Hadamard transform spreads each channel over a block of 64. It is orthogonal, so a product is unchanged
//! if both of its sides are transformed. Channels past the last whole block are transformed sixteen at a time.

use super::{LANES, Lanes, Simd, unroll};

/// The vectors of a block.
const BLOCK: usize = 4;

/// For each stage of the transform of one vector: -1 in the lanes whose number has that bit.
const SIGNS: [Lanes; 4] = {
    let (mut signs, mut at) = ([Lanes([1.0; LANES]); 4], 0);
    while at < 4 * LANES {
        let (stage, lane) = (at / LANES, at % LANES);
        signs[stage].0[lane] -= (2 * (lane >> stage & 1)) as f32;
        at += 1;
    }
    signs
};

/// Transforms the inputs of a `matrix`, which has a row of `width` vectors for each. It is also divided by 64, since the
/// transform makes each side eight times as long.
#[inline(always)]
pub fn rotate_weights<S: Simd>(s: S, matrix: &mut [Lanes], width: usize) {
    let depth = matrix.len() / width / LANES;
    let [mut columns, mut rotated, zeros] =
        [LANES * depth, depth, depth].map(|length| vec![Lanes::default(); length]);
    for column in 0..width {
        let place = |square: usize, row: usize| (square * LANES + row) * width + column;
        for square in 0..depth {
            let turned = s.transposed(&std::array::from_fn(|row| matrix[place(square, row)]));
            (0..LANES).for_each(|lane| columns[lane * depth + square] = turned[lane]);
        }
        for column in columns.chunks_exact_mut(depth) {
            rotate_row(s, column, &zeros, &mut rotated);
            for (lanes, rotated) in column.iter_mut().zip(&rotated) {
                *lanes = s.store(s.mul(s.load(rotated), s.splat(1.0 / 64.0)));
            }
        }
        for square in 0..depth {
            let turned = s.transposed(&std::array::from_fn(|lane| columns[lane * depth + square]));
            (0..LANES).for_each(|row| matrix[place(square, row)] = turned[row]);
        }
    }
}

/// The transform of four numbers, in each lane.
#[inline(always)]
fn butterflies<S: Simd>(s: S, [a, b, c, d]: [S::Vector; 4], one: S::Vector) -> [S::Vector; 4] {
    let (a, b, c, d) = (s.mul_add(a, one, b), s.sub(a, b), s.mul_add(c, one, d), s.sub(c, d));
    [s.mul_add(a, one, c), s.mul_add(b, one, d), s.sub(a, c), s.sub(b, d)]
}

/// Transforms a row, and takes `centre` from the result.
#[inline(always)]
pub fn rotate_row<S: Simd>(s: S, row: &[Lanes], centre: &[Lanes], rotated: &mut [Lanes]) {
    let ((blocks, rest), (centres, last_centres)) = (row.as_chunks(), centre.as_chunks::<BLOCK>());
    // Some sums are made as products, since a processor may have other units for those.
    let ((targets, last_targets), one) =
        (rotated.as_chunks_mut::<BLOCK>(), s.splat(std::hint::black_box(1.0)));
    for ((target, [a, b, c, d]), centre) in targets.iter_mut().zip(blocks).zip(centres) {
        // Each round spreads a channel over the four vectors, and each vector then moves it to a lane of its own.
        let [a, b, c, d] = butterflies(s, [s.load(a), s.load(b), s.load(c), s.load(d)], one);
        let [a, b, c, d] =
            butterflies(s, [a, s.swap_lanes::<1>(b), s.swap_lanes::<2>(c), s.swap_lanes::<3>(d)], one);
        let four =
            butterflies(s, [a, s.swap_lanes::<4>(b), s.swap_lanes::<8>(c), s.swap_lanes::<12>(d)], one);
        unroll!(at < BLOCK, { target[at] = s.store(s.sub(four[at], s.load(&centre[at]))) });
    }
    for ((target, lanes), centre) in last_targets.iter_mut().zip(rest).zip(last_centres) {
        // Doubled, to grow as much as a whole block does.
        let x = s.add(s.load(lanes), s.load(lanes));
        let x = s.mul_add(x, s.load(&SIGNS[0]), s.swap_lanes::<1>(x));
        let x = s.mul_add(x, s.load(&SIGNS[1]), s.swap_lanes::<2>(x));
        let x = s.mul_add(x, s.load(&SIGNS[2]), s.swap_lanes::<4>(x));
        let x = s.mul_add(x, s.load(&SIGNS[3]), s.swap_lanes::<8>(x));
        *target = s.store(s.sub(x, s.load(centre)));
    }
}
