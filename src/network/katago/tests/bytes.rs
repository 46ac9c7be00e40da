//! The rotated int8 formats, on every set of kernels that has integers.

use super::*;
use crate::network::kernels::linear::RoundedRows;
use crate::network::kernels::packing::pack;
use crate::network::kernels::{LANES, floats, floats_mut, vectors};
use random_file::random_transformer;

fn backends_in_bytes() -> impl Iterator<Item = Backend> {
    let with_integers = backends().into_iter().filter(|backend| backend.integers);
    with_integers.map(|backend| Backend { bytes: true, insists_on_bytes: true, ..backend })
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
    assert!(matrix.format.is_rotated());
    let [mut input, mut output] =
        [width, matrix.width].map(|width| vec![Lanes::default(); rows.len() * width]);
    for (target, row) in floats_mut(&mut input).chunks_mut(width * LANES).zip(rows) {
        target[..inputs].copy_from_slice(row);
    }
    RoundedRows::default().of(kernels, matrix.format, &input, width).times(
        kernels,
        &matrix,
        &mut output,
        false,
    );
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
    let (file, side) = (random_transformer("random", 160), 15);
    let outputs = |backend, symmetry| {
        let network = Arc::new(KataGoNetwork::read(&file[..], backend).unwrap());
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
            (0..3).all(|kind| rounded[kind] < 0.05 * turned[kind]),
            "{backend:?}: {rounded:?} beside {turned:?}"
        );
    }
}

#[test]
fn a_result_in_int8_does_not_depend_on_its_batch() {
    for backend in backends_in_bytes() {
        let network = Arc::new(KataGoNetwork::read(&random_transformer("random", 96)[..], backend).unwrap());
        let (mut session, mut second) =
            (InferenceSession::new(network, Lattice::flat(9, 9)), Prediction::default());
        for seed in 0..3 {
            session.push(&random_inputs(81, seed), 0);
        }
        session.run();
        session.read(1, 0.0, &mut second);
        assert_eq!(second.policy, session.predict(&random_inputs(81, 1), 0).policy, "{backend:?}");
    }
}

#[test]
fn nested_transformer_blocks_agree_with_the_oracle_on_one_thread_and_two() {
    let file = random_transformer("random", 72);
    let expected = &oracle::heads(&read(&file).unwrap().model, &random_inputs(121, 0), 11)[0];
    for backend in backends() {
        let model = KataGoNetwork::read(&file[..], backend).unwrap().model;
        let found = logits(&model, backend, 11, false);
        assert!(
            found.iter().zip(expected).all(|(&found, row)| (f64::from(found) - row[0]).abs() < 1e-2),
            "{backend:?}"
        );
        assert_eq!(logits(&model, backend, 11, true), found, "{backend:?}");
    }
}
