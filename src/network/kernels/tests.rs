//! Each set of kernels against the portable ones, and those against plain sums. It needs nothing outside `kernels`, so
//! that it can be built alone for another processor.

use super::byte_attention::{ByteBuffers, ByteHead};
use super::linear::{Centre, RoundedRows};
use super::packing::{BLOCK, pack};
use super::pointwise::{Activation, Affine, mean, normalise_rows};
use super::portable::Portable;
use super::quantise::NumberFormat;
use super::winograd::{Targets, to_frequencies, to_points};
use super::*;

const PORTABLE: KernelSet = KernelSet::Portable(Portable);

/// From -1 to 1.
fn noise(length: usize, seed: u64) -> Vec<Lanes> {
    let mut state = seed;
    let mut next = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as i32 as f32 / i32::MAX as f32
    };
    (0..length).map(|_| Lanes(std::array::from_fn(|_| next()))).collect()
}

/// The length of the difference, as a share of the length of what is `expected`.
fn error(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let squares: f32 = found.iter().zip(expected).map(|(a, b)| (a - b) * (a - b)).sum();
    (squares / expected.iter().map(|x| x * x).sum::<f32>()).sqrt()
}

/// Results differ only where the last bit of a float turns a rounding.
fn assert_like_portable(
    sets: impl IntoIterator<Item = KernelSet>,
    most: f32,
    work: impl Fn(KernelSet) -> Vec<Lanes>,
) {
    let expected = work(PORTABLE);
    for kernels in sets {
        let error = error(floats(&work(kernels)), floats(&expected));
        assert!(error < most, "{}: {error}", kernels.name());
    }
}

fn sets_with_bytes() -> impl Iterator<Item = KernelSet> {
    KernelSet::available().into_iter().filter(|kernels| kernels.has_bytes())
}

#[test]
#[ignore = "it needs the name that this processor's fastest set should have, in KALPA_FASTEST_KERNELS"]
fn the_fastest_set_is_detected() {
    assert_eq!(KernelSet::available()[0].name(), std::env::var("KALPA_FASTEST_KERNELS").unwrap());
}

fn product(
    kernels: KernelSet,
    format: NumberFormat,
    rows: &[Lanes],
    weights: &[Lanes],
    width: usize,
) -> Vec<Lanes> {
    let outputs = weights.len() / (width * LANES);
    let matrix = pack(floats(weights), [1, width * LANES, outputs * LANES], 1, kernels, format);
    let (mut rounded, mut centre) = (RoundedRows::default(), Centre::default());
    if format.is_signed_bytes() {
        centre.set(kernels, format, &mean(Portable, rows, width), &mut rounded);
    }
    let mut output = vec![Lanes::default(); rows.len() / width * outputs];
    let left = rounded.around(&centre, kernels, format, rows, width);
    left.times_columns(kernels, (&matrix, &mut centre), 0..outputs, &mut output, false);
    output
}

#[test]
fn products_agree_in_every_format() {
    for (rows, width, outputs) in [(1, 3, 1), (5, 4, 2), (17, 8, 7), (40, 13, 4)] {
        let (mut input, weights) = (noise(rows * width, 1), noise(width * LANES * outputs, 2));
        floats_mut(&mut input).iter_mut().for_each(|value| *value = value.max(0.0));
        let columns = outputs * LANES;
        let sum = |at: usize| {
            let row = floats(&input[at / columns * width..][..width]);
            row.iter().zip(floats(&weights)[at % columns..].iter().step_by(columns)).map(|(a, b)| a * b).sum()
        };
        let expected: Vec<f32> = (0..rows * columns).map(sum).collect();
        for kernels in KernelSet::available() {
            let has_bytes = kernels.has_bytes() || kernels.name() == "portable";
            for (format, is_possible, most) in [
                (NumberFormat::Floats, true, 1e-5),
                (NumberFormat::Words, kernels.has_integers(), 1e-3),
                (NumberFormat::Split, kernels.has_split(), 1e-3),
                (NumberFormat::Bytes, has_bytes, 0.01),
                (NumberFormat::Signed, has_bytes, 0.01),
                (NumberFormat::Small, kernels.has_integers(), 0.015),
            ] {
                if is_possible {
                    let error = error(floats(&product(kernels, format, &input, &weights, width)), &expected);
                    assert!(error < most, "{}, {format:?}, {rows} rows: {error}", kernels.name());
                }
            }
        }
        for format in [NumberFormat::Bytes, NumberFormat::Signed] {
            assert_like_portable(sets_with_bytes(), 5e-4, |kernels| {
                product(kernels, format, &input, &weights, width)
            });
        }
    }
}

#[test]
fn norms_and_activations_agree() {
    let (input, mut scale, bias) = (noise(19 * 3, 1), noise(3, 2), noise(3, 3));
    // Far into the flat parts of each activation.
    (scale[0].0[0], scale[0].0[1]) = (150.0, 12.0);
    let apply = |kernels, activation| {
        let (affine, mut output) = (Affine { scale: &scale, bias: &bias, activation }, input.clone());
        dispatch!(kernels, |s| normalise_rows(s, affine, 48, 1e-6, &input, &mut output));
        output
    };
    for activation in [Activation::Identity, Activation::Relu, Activation::Mish, Activation::Silu] {
        assert_like_portable(KernelSet::available(), 1e-6, |kernels| apply(kernels, activation));
    }
    let exact = apply(PORTABLE, Activation::Silu);
    for kernels in KernelSet::available() {
        let coarse = apply(kernels, Activation::CoarseSilu);
        let mut pairs = floats(&coarse).iter().zip(floats(&exact));
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-5 + 1e-3 * b.abs()), "{}", kernels.name());
    }
}

#[test]
fn winograd_s_transforms_agree() {
    fn both_ways<const SIDE: usize>(kernels: KernelSet) -> Vec<Lanes> {
        let (mut raw, mut frequencies) = (noise(36 * BLOCK, 1), vec![Lanes::default(); 36 * BLOCK]);
        let (reads, writes) = (std::array::from_fn(|at| at as u32), std::array::from_fn(|at| 2 * at as u32));
        dispatch!(kernels, |s| to_frequencies::<_, SIDE>(s, &raw, BLOCK, &reads, &mut frequencies, BLOCK));
        let mut targets =
            Targets { raw: Some(&mut raw), residual: true, activated: None, stride: BLOCK, width: 3 };
        dispatch!(kernels, |s| to_points::<_, SIDE, BLOCK>(
            s,
            frequencies.as_chunks().0,
            &writes,
            &mut targets
        ));
        raw
    }
    assert_like_portable(KernelSet::available(), 1e-5, both_ways::<5>);
    assert_like_portable(KernelSet::available(), 1e-5, both_ways::<6>);
}

fn attend_in_bytes(
    kernels: KernelSet,
    points: usize,
    queries: &[Lanes],
    keys: &[Lanes],
    values: &[Lanes],
) -> Vec<Lanes> {
    let (mut head, width) = (ByteHead::default(), values.len() / points);
    let asking: Vec<_> = (0..queries.len() / (keys.len() / points)).collect();
    let mut output = vec![Lanes::default(); asking.len() * width];
    head.load(kernels, points, keys, values);
    head.attend(kernels, (queries, &asking), &mut ByteBuffers::default(), (&mut output, width));
    output
}

#[test]
fn attention_in_bytes_agrees() {
    for (points, key_width, width) in [(1, 2, 1), (33, 2, 2), (64, 4, 5), (81, 2, 3)] {
        let (queries, keys, values) =
            (noise(19 * key_width, 1), noise(points * key_width, 2), noise(points * width, 3));
        let mut expected = Vec::new();
        for query in queries.chunks(key_width) {
            let weight =
                |key: &[Lanes]| floats(key).iter().zip(floats(query)).map(|(a, b)| a * b).sum::<f32>().exp2();
            let weights: Vec<_> = keys.chunks(key_width).map(weight).collect();
            expected.extend((0..width * LANES).map(|channel| {
                let terms = floats(&values)[channel..].iter().step_by(width * LANES).zip(&weights);
                terms.map(|(value, weight)| value * weight).sum::<f32>() / weights.iter().sum::<f32>()
            }));
        }
        let attend = |kernels| attend_in_bytes(kernels, points, &queries, &keys, &values);
        let error = error(floats(&attend(PORTABLE)), &expected);
        assert!(error < 0.04, "{points} points: {error}");
        assert_like_portable(sets_with_bytes(), 5e-3, attend);
    }
}

/// One point has a thousand times the weight of each other, which alone would round to nothing. Together they have a
/// quarter.
#[test]
fn attention_in_bytes_keeps_many_small_weights() {
    let (mut queries, mut keys, mut values) =
        (noise(2, 0), vec![Lanes::default(); 2 * 334], vec![Lanes([1.0; LANES]); 334]);
    (queries[0].0[0], keys[0].0[0], values[0]) = (1.0, 1000f32.log2(), Lanes::default());
    for kernels in sets_with_bytes().chain([PORTABLE]) {
        let share = attend_in_bytes(kernels, 334, &queries, &keys, &values)[0].0[0];
        assert!((share - 0.25).abs() < 0.02, "{}: {share}", kernels.name());
    }
}
