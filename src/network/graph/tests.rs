use super::*;
use crate::go::game::{Game, State, Step};
use crate::go::random::Random;
use crate::go::rules::PRESETS;
use crate::network::kernels::KernelSet;

fn backends() -> impl Iterator<Item = Backend> {
    let both = |kernels: KernelSet| {
        let numbers =
            [(false, false), (kernels.has_integers(), false), (kernels.has_integers(), kernels.has_bytes())];
        numbers.map(|(integers, bytes)| Backend { kernels, integers, bytes, insists_on_bytes: false })
    };
    KernelSet::available().into_iter().flat_map(both)
}

/// The position after some random steps, which may end in half an action.
fn position(rules: &str, steps: usize, random: &mut Random) -> (State, Option<Step>) {
    let (mut state, mut pending) = (Game::new(rules.parse().unwrap()).unwrap().state().clone(), None);
    for _ in 0..steps {
        let steps: Vec<Step> = state.steps(pending).collect();
        let (before, was_pending) = (state.clone(), pending);
        state.play_step(steps[random.below(steps.len())], &mut pending).unwrap();
        if state.is_over() {
            return (before, was_pending);
        }
    }
    (state, pending)
}

/// Unlike a new network's, they make every path count.
fn random_weights(size: NetworkSize, random: &mut Random) -> Weights {
    let mut weights = Weights::zeros(size);
    for matrix in &mut weights.matrices {
        let reach = (matrix.rows() as f32).sqrt().recip();
        matrix.values_mut().fill_with(|| reach * (2.0 * random.fraction() - 1.0));
    }
    weights
}

fn any_target(state: &State, steps: &[Step], random: &mut Random) -> TrainingTarget {
    let players = state.rules().players as usize;
    let mut owner = || std::array::from_fn(|seat| if seat < players { random.below(80) as u8 } else { 0 });
    TrainingTarget {
        policy: steps.iter().enumerate().map(|(at, &step)| (step, if at < 2 { 0.5 } else { 0.0 })).collect(),
        players,
        win: if players == 2 { [0.8, 0.2, 0.0] } else { [0.1, 0.6, 0.3] },
        lead: Some([3.0, -3.0, -5.0]),
        owners: state.topology().points().map(|_| owner()).collect(),
        coming: state.topology().points().map(|_| owner()).collect(),
        loss_weights: LossWeights::IN_GAMES,
    }
}

fn learn(
    weights: &Weights,
    backend: Backend,
    inputs: &GraphInputs,
    target: &TrainingTarget,
) -> (f64, Weights) {
    let (network, mut pass) = (PreparedWeights::for_training(weights, backend), GraphPass::default());
    let (mut losses, mut of_outputs, mut gradient) =
        (Losses::default(), GraphOutputs::default(), Weights::zeros(weights.size));
    pass.forward(&network, inputs).add_loss(target, inputs, &mut losses, &mut of_outputs);
    pass.backward(&network, inputs, &of_outputs, &mut gradient);
    (losses.total, gradient)
}

#[test]
fn a_network_that_has_grown_gives_the_same_outputs_and_can_learn_with_every_matrix() {
    let (mut random, backend) = (Random::new(3), backends().next().unwrap());
    let (state, pending) = position("dagger board=5", 14, &mut random);
    let mut encoder = GraphEncoder::default();
    let (inputs, steps) = encoder.encode(&state, pending);
    let outputs = |weights: &Weights| {
        let outputs = GraphPass::default().forward(&PreparedWeights::new(weights, backend), inputs).clone();
        outputs.points.iter().chain([&outputs.board]).flat_map(|lanes| lanes.0).collect::<Vec<f32>>()
    };
    let (small, target) = (
        random_weights(NetworkSize { blocks: 2, channels: 32 }, &mut random),
        any_target(&state, steps, &mut random),
    );
    for (blocks, channels) in [(2, 32), (3, 32), (2, 48), (4, 96)] {
        let mut large = small.grown(NetworkSize { blocks, channels }, &mut random).unwrap();
        let errors = outputs(&small).into_iter().zip(outputs(&large)).map(|(a, b)| (a - b).abs());
        assert!(errors.fold(0.0, f32::max) < 1e-4, "{blocks}x{channels}");
        large.combine(&learn(&large, backend, inputs, &target).1, |weight, slope| weight - 1e-3 * slope);
        let gradient = learn(&large, backend, inputs, &target).1;
        assert!(gradient.matrices.iter().all(|matrix| matrix.values().iter().any(|&slope| slope != 0.0)));
    }
    for (blocks, channels) in [(1, 64), (3, 16)] {
        assert!(small.grown(NetworkSize { blocks, channels }, &mut random).is_none());
    }
}

#[test]
fn gradients_agree_with_finite_differences() {
    let mut random = Random::new(1);
    for (rules, channels) in
        [("dagger board=4", 64), ("multi_hexgo board=hex:3", 48), ("medusa board=medusa:4", 16)]
    {
        let (state, pending) = position(rules, 12, &mut random);
        let mut encoder = GraphEncoder::default();
        let (inputs, steps) = encoder.encode(&state, pending);
        let weights = random_weights(NetworkSize { blocks: 2, channels }, &mut random);
        let target = any_target(&state, steps, &mut random);
        let backend = Backend {
            kernels: KernelSet::available()[0],
            integers: false,
            bytes: false,
            insists_on_bytes: false,
        };
        let gradient = learn(&weights, backend, inputs, &target).1;
        for (index, matrix) in gradient.matrices.iter().enumerate() {
            // Along the gradient and something else, so that both a wrong part and a missing one would show.
            let length = matrix.values().iter().map(|value| value * value).sum::<f32>().sqrt();
            let spread = 2.0 / (matrix.values().len() as f32).sqrt();
            let with_noise = |value: &f32| value / length + 8.0 * spread * (random.fraction() - 0.5);
            let way: Vec<f32> = matrix.values().iter().map(with_noise).collect();
            let loss = |stride: f32| {
                let mut moved = weights.clone();
                for (weight, way) in moved.matrices[index].values_mut().iter_mut().zip(&way) {
                    *weight += stride * way;
                }
                learn(&moved, backend, inputs, &target).0
            };
            let measured = (loss(1e-3) - loss(-1e-3)) / 2e-3;
            let expected: f64 = matrix.values().iter().zip(&way).map(|(a, b)| f64::from(a * b)).sum();
            let slack = 0.03 * f64::from(length) + 5e-4;
            assert!(
                (measured - expected).abs() < slack,
                "{rules}, matrix {index}: {measured} for {expected}"
            );
            assert!(length > 0.01, "{rules}, matrix {index}");
        }
    }
}

#[test]
fn every_backend_gives_the_same_loss_and_gradient() {
    let (mut random, mut encoder) = (Random::new(2), GraphEncoder::default());
    let (state, pending) = position("go board=7x5", 20, &mut random);
    let (inputs, steps) = encoder.encode(&state, pending);
    let weights = random_weights(NetworkSize { blocks: 2, channels: 80 }, &mut random);
    let target = any_target(&state, steps, &mut random);
    let results: Vec<_> = backends().map(|backend| learn(&weights, backend, inputs, &target)).collect();
    let (loss, gradient) = results.last().unwrap();
    for (backend, (other_loss, mut difference)) in backends().zip(results.clone()) {
        difference.combine(gradient, |a, b| a - b);
        let slack: f32 = if backend.bytes { 8.0 } else { 1.0 };
        assert!((loss - other_loss).abs() < 1e-3 * f64::from(slack), "{backend}");
        assert!(difference.norm() < 0.02 * slack * gradient.norm(), "{backend}");
    }
}

#[test]
fn a_mirrored_position_gets_a_mirrored_policy() {
    let (mut random, mut pass) = (Random::new(3), GraphPass::default());
    let weights = random_weights(NetworkSize { blocks: 2, channels: 32 }, &mut random);
    let network = PreparedWeights::new(&weights, backends().next().unwrap());
    for rules in ["dots board=7", "hexgonnect board=hex:4 pie=false"] {
        let (state, _) = position(rules, 16, &mut random);
        let (mut mirrored, image) =
            (position(rules, 0, &mut random).0, state.topology().symmetries().pop().unwrap());
        let mirror = |step: Step| Step::Place(image[usize::from(step.landing().unwrap())]);
        for (_, action) in state.recent_actions().collect::<Vec<_>>().into_iter().rev() {
            mirrored.play_step(mirror(Step::Place(action.landings()[0])), &mut None).unwrap();
        }
        let steps: Vec<Step> = state.steps(None).collect();
        let (mut policy, mut other) = (Vec::new(), Vec::new());
        pass.forward(&network, GraphEncoder::default().encode(&state, None).0).policy(&steps, &mut policy);
        let steps: Vec<Step> = steps.into_iter().map(mirror).collect();
        pass.forward(&network, GraphEncoder::default().encode(&mirrored, None).0).policy(&steps, &mut other);
        assert!(policy.iter().any(|share| (share - policy[0]).abs() > 1e-3));
        assert!(policy.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-5), "{rules}");
    }
}

/// Saved networks depend on it: an input may be added in a spare place, but none may change.
#[test]
fn the_inputs_mean_what_they_did() {
    let (mut hash, mut encoder) = (0u64, GraphEncoder::default());
    for preset in &PRESETS[..40] {
        let (state, pending) = position(preset.name, 61, &mut Random::new(4));
        let inputs = encoder.encode(&state, pending).0;
        let groups = inputs.groups.iter().map(|&group| group.into());
        let amounts = inputs.globals.iter().chain(&inputs.group_scales);
        let amounts = amounts.map(|amount| (amount * 100.0).round() as i64 as u64);
        for number in inputs.planes.iter().copied().chain(groups).chain(amounts) {
            hash = (hash.rotate_left(5) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }
    assert_eq!(format!("{hash:016x}"), "1f37b7f2a5fe38b3");
}

#[test]
fn a_file_keeps_the_weights_and_the_rules_and_damage_is_noticed() {
    let size = NetworkSize { blocks: 1, channels: 16 };
    let rules = ["go board=edges:a/b,b/c", "gonnect board=9"].map(|text| text.parse().unwrap());
    let header = GraphHeader { size, rules: rules.to_vec(), reads: false, games: 3, samples: 4, run: None };
    let network =
        GraphNetwork::new(header, random_weights(size, &mut Random::new(5)), backends().next().unwrap());
    let bytes = network.to_bytes().unwrap();
    let again = GraphNetwork::read(&bytes[..]).unwrap();
    assert_eq!(again.header.rules, rules);
    assert!(again.weights.values().zip(network.weights.values()).all(|(a, b)| (a - b).abs() < 2e-4));
    for at in [bytes.len() / 2, bytes.len() - 6] {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        assert!(GraphNetwork::read(&damaged[..]).is_err() && GraphNetwork::read(&bytes[..at]).is_err());
    }
    let suits = |rules: &str| again.header.suits(&rules.parse().unwrap());
    assert!(suits("gonnect board=11 pie=false") && suits("japanese board=edges:a/b,b/c"));
    assert!(!suits("gonnect board=19") && !suits("go board=9") && !suits("go board=edges:a/b,b/c,c/a"));
}
