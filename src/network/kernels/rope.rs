//! Rotary position embedding.

use super::{LANES, Lanes, Simd};

/// One head's angles. The first half of a head's vectors is paired with the second, and each pair of
/// channels is rotated by the sum of an angle for the point's column and one for its line.
pub struct Rope {
    /// For each column and then each line, the cosines and sines for `half` vectors. That is 0 if there is no rotation.
    angles: Vec<[Lanes; 2]>,
    columns: usize,
    half: usize,
}

impl Rope {
    /// `speeds` has each pair's angle for one column and for one line, in radians.
    pub fn new(speeds: &[[f32; 2]], columns: usize, lines: usize) -> Self {
        let mut angles = Vec::new();
        for (axis, step) in (0..columns).map(|step| (0, step)).chain((0..lines).map(|step| (1, step))) {
            for speeds in speeds.chunks(LANES) {
                let angle = |lane: usize| speeds.get(lane).map_or(0.0, |speed| step as f32 * speed[axis]);
                angles.push(
                    [libm::cosf, libm::sinf].map(|part| Lanes(std::array::from_fn(|lane| part(angle(lane))))),
                );
            }
        }
        Self { angles, columns, half: speeds.len().div_ceil(LANES) }
    }

    /// Rotates the first `width` vectors of the row for each of `points`, and puts them in those `places` of `output`.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        s: S,
        points: &[usize],
        (rows, stride): (&[Lanes], usize),
        width: usize,
        (output, places): (&mut [Lanes], impl Iterator<Item = usize> + Clone),
    ) {
        #[inline(always)]
        fn turn<S: Simd>(s: S, [a, b]: [&Lanes; 2], [cosine, sine]: [S::Vector; 2]) -> [S::Vector; 2] {
            let (a, b) = (s.load(a), s.load(b));
            [s.sub(s.mul(a, cosine), s.mul(b, sine)), s.mul_add(a, sine, s.mul(b, cosine))]
        }
        let (angles, columns, half) = (&self.angles[..], self.columns, self.half);
        if half == 0 {
            for (row, place) in rows.chunks(stride).take(points.len()).zip(places.clone()) {
                output[place * width..][..width].copy_from_slice(&row[..width]);
            }
        }
        // Dividing each point would take longer than rotating it. This is exact for up to 2^16 points and columns.
        let reciprocal = (1u64 << 32).div_ceil(columns as u64);
        for at in 0..half {
            for (row, (&point, place)) in points.iter().zip(places.clone()).enumerate() {
                let y = ((point as u64 * reciprocal) >> 32) as usize;
                let (across, [cosine, sine]) =
                    (&angles[(point - y * columns) * half + at], &angles[(columns + y) * half + at]);
                let angle = turn(s, across.each_ref(), [s.load(cosine), s.load(sine)]);
                let (from, to) = (row * stride + at, place * width + at);
                let [a, b] = turn(s, [&rows[from], &rows[from + half]], angle);
                (output[to], output[to + half]) = (s.store(a), s.store(b));
            }
        }
    }

    /// Starts to fetch the angles, which are in no cache when a block comes round again.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, s: S) {
        self.angles.as_flattened().iter().for_each(|lanes| s.prefetch(std::ptr::from_ref(lanes).cast()));
    }
}
