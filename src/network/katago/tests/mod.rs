//! Every backend against the oracle, and the reader against bad files.

mod bytes;
mod oracle;
#[path = "../../../../tests/network/random_file.rs"]
pub mod random_file;

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::forward::ForwardPass;
use super::forward::convolver::{Convolver, Sink, Tensor};
use super::model::{Convolution, TrunkBlock};
use super::*;
use crate::network::kernels::{KernelSet, Lanes};
use random_file::random_file;

fn backends() -> Vec<Backend> {
    let both = |kernels: KernelSet| {
        [false, true].map(|integers| Backend { kernels, integers, bytes: false, insists_on_bytes: false })
    };
    let all = KernelSet::available().into_iter().flat_map(both);
    all.filter(|backend| backend.kernels.has_integers() || !backend.integers).collect()
}

fn read(bytes: &[u8]) -> Result<KataGoNetwork, LoadError> {
    KataGoNetwork::read(bytes, Backend::choose("").unwrap())
}

fn refusal(bytes: &[u8]) -> String {
    read(bytes).err().expect("a refusal").to_string()
}

/// A small network for the tests of other modules.
pub fn random_network() -> Arc<KataGoNetwork> {
    Arc::new(read(&random_file(14, 16, true)).unwrap())
}

fn random_inputs(points: usize, seed: u64) -> KataGoInputs {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let planes = (0..points).map(|_| (random.random::<u32>() & random.random::<u32>()) >> 10 | 1).collect();
    KataGoInputs { planes, globals: std::array::from_fn(|_| random.random_range(-1.0..1.0)) }
}

fn predict(
    network: &Arc<KataGoNetwork>,
    inputs: &KataGoInputs,
    (columns, lines): (usize, usize),
    symmetry: usize,
) -> Prediction {
    InferenceSession::new(network.clone(), Lattice::flat(columns, lines)).predict(inputs, symmetry)
}

#[test]
fn a_joined_board_looks_the_same_from_either_side_of_its_seams() {
    let (network, inputs) = (Arc::new(read(&random_file(8, 16, true)).unwrap()), random_inputs(7 * 6, 0));
    let policy = |joins, inputs: &KataGoInputs| {
        InferenceSession::new(network.clone(), Lattice { columns: 7, lines: 6, joins })
            .predict(inputs, 0)
            .policy
    };
    for joins in [[false, false], [true, false], [true, true]] {
        for (across, down) in [(3, 0), (0, 1), (2, 5)] {
            let moved = |point: usize| (point / 7 + down) % 6 * 7 + (point + across) % 7;
            let planes = (0..7 * 6).map(|point| inputs.planes[moved(point)]).collect();
            let (before, after) =
                (policy(joins, &inputs), policy(joins, &KataGoInputs { planes, ..inputs.clone() }));
            let is_same = (0..7 * 6).all(|point| (after[point] - before[moved(point)]).abs() < 0.02);
            let is_symmetry = (across == 0 || joins[0]) && (down == 0 || joins[1]);
            assert_eq!(is_same, is_symmetry, "{joins:?}, moved {across} and {down}");
        }
    }
}

#[test]
fn every_backend_agrees_with_the_oracle_on_every_version_and_shape() {
    let cases = [
        (8, 48, 9, 9, 3),
        (9, 16, 19, 19, 1),
        (10, 8, 52, 52, 1),
        (11, 70, 7, 8, 2),
        (12, 33, 1, 1, 2),
        (13, 112, 2, 3, 1),
        (14, 40, 11, 1, 5),
        (15, 96, 4, 13, 1),
        (16, 32, 5, 5, 2),
        (17, 37, 9, 9, 2),
        (17, 64, 6, 5, 1),
        (17, 150, 7, 10, 2),
    ];
    for (version, channels, columns, lines, boards) in cases {
        let file = random_file(version, channels, true);
        let inputs: Vec<_> = (0..boards).map(|seed| random_inputs(columns * lines, seed)).collect();
        let model = read(&file).unwrap().model;
        let expected: Vec<_> = inputs.iter().map(|inputs| oracle::heads(&model, inputs, columns)).collect();
        let planes: Vec<_> = inputs.iter().flat_map(|inputs| inputs.planes.clone()).collect();
        let globals: Vec<_> = inputs.iter().map(|inputs| inputs.globals).collect();
        for backend in backends() {
            let model = KataGoNetwork::read(&file[..], backend).unwrap().model;
            let mut forward = ForwardPass::new(&model, backend, Lattice::flat(columns, lines));
            // What an earlier batch leaves in the buffers must not matter.
            forward.run(&model, &planes[..columns * lines], &[[9.0; GLOBALS]]);
            forward.run(&model, &planes, &globals);
            let heads = &forward.heads;
            let heads = [&heads.policy, &heads.pass, &heads.outcome, &heads.score, &heads.ownership];
            for (head, found) in heads.into_iter().enumerate() {
                for (row, wanted) in expected.iter().flat_map(|heads| &heads[head]).enumerate() {
                    for (&found, wanted) in found.row(row).iter().zip(wanted) {
                        assert!(
                            (f64::from(found) - wanted).abs() < if backend.integers { 1e-2 } else { 1e-4 },
                            "version {version}, {backend:?}, head {head}, row {row}: {found} for {wanted}"
                        );
                    }
                }
            }
        }
    }
}

/// A random network's attention and feed-forward blocks alone.
fn transformer(channels: usize) -> KataGoModel {
    let mut model = read(&random_file(17, channels, true)).unwrap().model;
    model.blocks.retain(|block| matches!(block, TrunkBlock::Attention(_) | TrunkBlock::FeedForward(_)));
    model
}

fn logits(model: &KataGoModel, backend: Backend, side: usize, threads: usize) -> Vec<f32> {
    let (mut forward, inputs) =
        (ForwardPass::new(model, backend, Lattice::flat(side, side)), random_inputs(side * side, 0));
    (forward.threads, forward.uses_bytes) = (threads, backend.bytes);
    forward.run(model, &inputs.planes, &[inputs.globals]);
    (0..side * side).map(|point| forward.heads.policy.row(point)[0]).collect()
}

#[test]
fn many_threads_on_one_board_find_the_same_as_one() {
    for backend in backends() {
        let model = transformer(40);
        assert_eq!(logits(&model, backend, 15, 3), logits(&model, backend, 15, 1), "{backend:?}");
    }
}

#[test]
fn dead_hidden_channels_are_left_out_and_not_missed() {
    let (mut model, backend) = (transformer(16), Backend::choose("fp32").unwrap());
    let Some(TrunkBlock::FeedForward(block)) = model.blocks.last_mut() else {
        panic!("a feed-forward block")
    };
    for row in block.gates.weights.chunks_exact_mut(50) {
        row[3..40].fill(0.0);
    }
    assert_eq!(block.packed(backend)[0].width, 2);
    let expected = &oracle::heads(&model, &random_inputs(9, 0), 3)[0];
    for (found, expected) in logits(&model, backend, 3, 1).into_iter().zip(expected) {
        assert!((f64::from(found) - expected[0]).abs() < 1e-4);
    }
}

#[test]
fn integer_sums_survive_inputs_that_line_up_with_the_weights() {
    for backend in backends() {
        let weights = vec![-2.0; 4096];
        let convolution =
            Convolution { size: 1, inputs: 4096, outputs: 1, weights, packed: Default::default() };
        let (mut input, mut output) = (Tensor::default(), Tensor::default());
        input.reshape(1, 256).fill(Lanes([3.0; 16]));
        Convolver::new(backend, Lattice::flat(1, 1)).convolve(&input, &convolution, Sink::raw(&mut output));
        assert!((output.row(0)[0] / -24_576.0 - 1.0).abs() < 0.002, "{backend:?}: {:?}", output.row(0));
    }
}

#[test]
fn a_symmetry_turns_the_board_and_turns_the_answer_back() {
    let (network, inputs) = (random_network(), random_inputs(9, 0));
    // Symmetry 5 swaps top and bottom, and then transposes.
    let images = [2, 5, 8, 1, 4, 7, 0, 3, 6];
    let mut turned = inputs.clone();
    images.iter().zip(&inputs.planes).for_each(|(&image, &bits)| turned.planes[image] = bits);
    let (found, expected) = (predict(&network, &inputs, (3, 3), 5), predict(&network, &turned, (3, 3), 0));
    assert_eq!(found.policy[..9], images.map(|image| expected.policy[image]));
    assert_eq!(found.ownership, images.map(|image| expected.ownership[image]));
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn text_binary_and_compressed_files_are_the_same_network() {
    let (text, binary) = (random_file(15, 8, false), random_file(15, 8, true));
    let windows = String::from_utf8(text.clone()).unwrap().replace('\n', "\r\n").into_bytes();
    let policy =
        |file: &[u8]| predict(&Arc::new(read(file).unwrap()), &random_inputs(16, 0), (4, 4), 0).policy;
    let own = [b"kalpa-network 1\n".to_vec(), compressed(&binary)].concat();
    for file in [compressed(&text), compressed(&binary), text, windows, own] {
        assert_eq!(policy(&file), policy(&binary));
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let text = String::from_utf8(random_file(15, 8, false)).unwrap();
    let changes = [
        ("random 15", "random 7", "model version 7"),
        ("random 15", "random 18", "model version 18"),
        ("random 15", "(;GM[1] SZ[19])", "not a KataGo network"),
        ("random", "kalpa-network 2\nrandom", "version \"2\" of kalpa's"),
        ("15 22 19", "15 23 19", "23 input planes"),
        ("150\n0 0", "150\n2 0", "version 2 of the players' profiles"),
        ("trunk 3 8", "trunk 3 99999999", "4096 channels"),
        ("trunk 3 8", "trunk 99999999 8", "2048 blocks"),
        ("convolution 3 3 8 8 1 1", "convolution 3 3 8 8 2 2", "dilated"),
        ("convolution 3 3 8 8 1 1", "convolution 3 3 9 8 1 1", "9 inputs where 8"),
        ("bias 3\n", "bias 3\nNaN ", "layer bias: a weight is enormous or not a number"),
        ("gpool_block", "dilated_block", "dilated_block"),
        ("ACTIVATION_MISH", "ACTIVATION_GELU", "ACTIVATION_GELU"),
    ];
    for (from, to, cause) in changes {
        let message = refusal(text.replacen(from, to, 1).as_bytes());
        assert!(message.contains(cause), "{to}: {message}");
    }
    assert!(refusal(format!("{text} more").as_bytes()).contains("data follows"));
    assert!(refusal(b"").contains("not a KataGo network"));
    let mut file = compressed(&random_file(15, 8, true));
    assert!(refusal(&file[..file.len() / 2]).contains("ends too soon"));
    let checksum = file.len() - 8;
    file[checksum] ^= 1;
    assert!(refusal(&file).contains("checksum"));
    assert!(Backend::choose("fp32,sse9").unwrap_err().to_string().contains("sse9"));
}

#[test]
fn an_endless_file_is_refused() {
    for byte in [0, b' ', b'7'] {
        assert!(file::read(BufReader::new(b"name 8 ".chain(io::repeat(byte)))).is_err());
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_finite_answers() {
    let (file, mut random) = (random_file(17, 8, true), Xoshiro256PlusPlus::seed_from_u64(1));
    let is_digit = |&at: &usize| file[at].is_ascii_digit() && file[at - 1] == b' ';
    let digits: Vec<_> = (1..file.len()).filter(is_digit).collect();
    let mut accepted = 0;
    for round in 0..400 {
        let mut file = file.clone();
        let anywhere = random.random_range(0..file.len());
        match round % 3 {
            0 => file[digits[random.random_range(0..digits.len())]] = random.random_range(b'0'..=b'9'),
            1 => file[anywhere] = random.random(),
            _ => file.truncate(anywhere),
        }
        if let Ok(network) = read(&file) {
            let answer = predict(&Arc::new(network), &random_inputs(6, 0), (3, 2), 0);
            let ValueOutputs { win, score_squared, lead, .. } = answer.value;
            assert!(answer.policy.iter().chain(&[win, score_squared, lead]).all(|value| value.is_finite()));
            accepted += 1;
        }
    }
    assert!((50..350).contains(&accepted));
}
