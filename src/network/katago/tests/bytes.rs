//! Signed bytes, on every set of kernels that uses them.

use super::*;
use crate::network::kernels::linear::{Centre, RoundedRows};
use crate::network::kernels::packing::pack;
use crate::network::kernels::pointwise::mean;
use crate::network::kernels::{LANES, dispatch, floats, floats_mut, vectors};
use random_file::random_transformer;

fn backends_in_bytes() -> impl Iterator<Item = Backend> {
    let all = KernelSet::available().into_iter().map(|kernels| Backend::choose(kernels.name()).unwrap());
    all.filter(|backend| backend.bytes).map(|backend| Backend { insists_on_bytes: true, ..backend })
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The errors of each of `rows` times each of `columns`.
fn errors(backend: Backend, rows: &[Vec<f32>], columns: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let (inputs, outputs, kernels) = (rows[0].len(), columns.len(), backend.kernels);
    let weights: Vec<_> = (0..inputs * outputs).map(|at| columns[at % outputs][at / outputs]).collect();
    let (width, matrix) =
        (vectors(inputs), pack(&weights, [1, inputs, outputs], 1, kernels, backend.format(inputs)));
    assert!(matrix.format.is_signed_bytes());
    let [mut input, mut output] =
        [width, matrix.width].map(|width| vec![Lanes::default(); rows.len() * width]);
    for (target, row) in floats_mut(&mut input).chunks_mut(width * LANES).zip(rows) {
        target[..inputs].copy_from_slice(row);
    }
    let (mut rounded, mut centre) = (RoundedRows::default(), Centre::default());
    centre.set(kernels, matrix.format, &dispatch!(kernels, |simd| mean(simd, &input, width)), &mut rounded);
    let left = rounded.around(&centre, kernels, matrix.format, &input, width);
    left.times_columns(kernels, (&matrix, &mut centre), 0..matrix.width, &mut output, false);
    let results = floats(&output).chunks(matrix.width * LANES).zip(rows);
    results
        .map(|(found, row)| {
            found.iter().zip(columns).map(|(found, column)| found - dot(row, column)).collect()
        })
        .collect()
}

fn random_vectors(count: usize, length: usize, seed: u64) -> Vec<Vec<f32>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(|_| (0..length).map(|_| random.random_range(-1.0..1.0)).collect()).collect()
}

fn root_mean_square(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<_> = values.into_iter().collect();
    (dot(&values, &values) / values.len() as f32).sqrt()
}

#[test]
fn no_sum_overflows_when_rows_line_up_with_columns() {
    for backend in backends_in_bytes() {
        for length in [33, 64, 80, 112, 192, 1000] {
            // The fewer channels are set, the more of the rotated ones are as large as the largest.
            let mut columns = random_vectors(70, length, 1);
            for (index, column) in columns.iter_mut().enumerate() {
                column[(1 << (index % 12)).min(length)..].fill(0.0);
                column.rotate_right(index / 12 * 6);
            }
            columns.extend([vec![1.0; length], vec![0.0; length]]);
            let negated = columns.iter().map(|column| column.iter().map(|x| -x).collect());
            let rows: Vec<_> = columns.iter().cloned().chain(negated).collect();
            for (row, errors) in rows.iter().zip(errors(backend, &rows, &columns)) {
                for (column, error) in columns.iter().zip(errors) {
                    let most = 1e-4 + 0.03 * (dot(row, row) * dot(column, column)).sqrt();
                    assert!(error.abs() < most, "{backend:?}, {length} channels: {error}");
                }
            }
        }
    }
}

/// Unrotated, a channel of 100 would leave the others only the integers -1, 0 and 1.
#[test]
fn one_large_channel_does_not_drown_the_others() {
    let (mut rows, mut columns) = (random_vectors(40, 192, 1), random_vectors(32, 192, 2));
    rows.iter_mut().for_each(|row| row[5] = 100f32.copysign(row[5]));
    columns.iter_mut().for_each(|column| column[5] = 0.0);
    for backend in backends_in_bytes() {
        let error = root_mean_square(errors(backend, &rows, &columns).concat());
        assert!(error < 1.0, "{backend:?}: {error}");
    }
}

#[test]
fn what_rows_have_in_common_adds_no_error() {
    let (rows, columns, mean) =
        (random_vectors(41, 176, 1), random_vectors(90, 176, 2), random_vectors(1, 176, 3));
    let shifted = |row: &Vec<f32>| row.iter().zip(&mean[0]).map(|(x, mean)| x + 20.0 * mean).collect();
    let shifted: Vec<_> = rows.iter().map(shifted).collect();
    for backend in backends_in_bytes() {
        let [alone, shifted] =
            [&rows, &shifted].map(|rows| root_mean_square(errors(backend, rows, &columns).concat()));
        assert!(shifted < 1.2 * alone, "{backend:?}: {shifted} for {alone}");
    }
}

/// A random network changes far more with the board's symmetry than a trained one, so the bound is a share of that.
#[test]
fn int8_errs_less_than_turning_the_board() {
    holds_int8_to_a_share_of_turning(&random_transformer("random", 160), 15, 0.05);
    // Tiles of each size.
    holds_int8_to_a_share_of_turning(&random_file(8, 80, true), 9, 0.3);
    holds_int8_to_a_share_of_turning(&random_file(17, 64, true), 11, 0.3);
}

fn holds_int8_to_a_share_of_turning(file: &[u8], side: usize, share: f32) {
    let outputs = |backend, symmetry| {
        let network = Arc::new(KataGoNetwork::read(file, backend).unwrap());
        let all =
            (0..6).map(|seed| predict(&network, &random_inputs(side * side, seed), (side, side), symmetry));
        all.fold([const { Vec::new() }; 3], |[policy, lead, ownership], one| {
            [
                [policy, one.policy].concat(),
                [lead, vec![one.value.lead]].concat(),
                [ownership, one.ownership].concat(),
            ]
        })
    };
    let fp32 = Backend::choose("fp32").unwrap();
    let exact = outputs(fp32, 0);
    let differences = |found: [Vec<f32>; 3]| {
        [0, 1, 2].map(|kind| root_mean_square(found[kind].iter().zip(&exact[kind]).map(|(a, b)| a - b)))
    };
    let turned = differences(outputs(fp32, 5));
    for backend in backends_in_bytes() {
        let rounded = differences(outputs(backend, 0));
        assert!(
            (0..3).all(|kind| rounded[kind] < share * turned[kind]),
            "{backend:?}: {rounded:?} beside {turned:?}"
        );
    }
}

#[test]
fn a_result_in_int8_depends_on_neither_its_batch_nor_the_threads() {
    let files = [random_transformer("random", 96), random_file(8, 48, true)];
    for (backend, file) in
        backends_in_bytes().flat_map(|backend| files.iter().map(move |file| (backend, file)))
    {
        let network = Arc::new(KataGoNetwork::read(&file[..], backend).unwrap());
        let (mut session, mut second) =
            (InferenceSession::new(network, Lattice::flat(11, 10)), Prediction::default());
        let alone = session.predict(&random_inputs(110, 1), 0);
        for threads in [1, 2, 3, 100] {
            session.clear();
            for seed in 0..2 {
                session.push(&random_inputs(110, seed), 0);
            }
            session.set_threads(threads);
            session.run();
            session.read(1, 0.0, &mut second);
            assert_eq!(
                (&second.policy, second.value),
                (&alone.policy, alone.value),
                "{backend:?}, {threads} threads"
            );
        }
    }
}

#[test]
fn nested_transformer_blocks_agree_with_the_oracle_on_any_number_of_threads() {
    let file = random_transformer("random", 72);
    let expected = &oracle::heads(&read(&file).unwrap().model, &random_inputs(121, 0), 11)[0];
    for backend in backends() {
        let model = KataGoNetwork::read(&file[..], backend).unwrap().model;
        let found = logits(&model, backend, 11, 1);
        assert!(
            found.iter().zip(expected).all(|(&found, row)| (f64::from(found) - row[0]).abs() < 1e-2),
            "{backend:?}"
        );
        assert_eq!(logits(&model, backend, 11, 4), found, "{backend:?}");
    }
}
