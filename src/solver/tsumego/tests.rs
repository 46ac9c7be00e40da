//! The regions in which problems are read, and the truth of proofs under every preset.

use rustc_hash::FxHashMap;

use super::*;
use crate::go::game::{Game, Setup};
use crate::go::random::Random;
use crate::go::rules::{PRESETS, Rules};
use crate::go::tactics::samples::{endings, unsettled};
use crate::network::graph;
use crate::solver::local::{Aim, Side};

fn config() -> SolverConfig {
    SolverConfig { network: graph::built_in_reader().cloned(), threads: 1, memory_bytes: 64 << 20 }
}

/// Solves for the first of the `white` stones.
fn solve(black: &str, white: &str, mover: Colour) -> Solution {
    let mut game = Game::new("chinese".parse().unwrap()).unwrap();
    let topology = game.topology().clone();
    let point = |name| topology.point(name).unwrap();
    let stones = [(black, Colour::Black), (white, Colour::White)]
        .into_iter()
        .flat_map(|(names, colour)| names.split(' ').map(move |name| (point(name), Some(colour))));
    game.edit(stones.collect(), mover).unwrap();
    let stake = [point(white.split(' ').next().unwrap())];
    Problem { stake: &stake, ..Problem::new(game.state()).unwrap() }
        .solve(&config(), &mut Effort { nodes: 400_000, deadline: None, stop: &|| false })
        .unwrap()
}

#[test]
fn a_ladder_is_read_across_the_board() {
    let grade = |black, white, mover| solve(black, white, mover).grade;
    assert_eq!(grade("R4 P3 Q3 R3", "Q4", Colour::Black), Grade::Dead);
    assert_eq!(grade("R4 P3 Q3 R3 Q5", "Q4", Colour::White), Grade::Dead);
    assert_eq!(grade("M9 K8 L8 M8", "L9", Colour::Black), Grade::Dead);
    assert_eq!(grade("M9 K8 L8 M8", "L9 C16", Colour::Black), Grade::Alive);
}

/// The stones at stake after an `action`: those that still stand, and one that recaptures on the `target`'s points.
fn standing(state: &State, question: &Question, before: &[Point], action: Action) -> Vec<Point> {
    let recaptures = |point: &Point| action == Action::Place(*point) && !state.just_lost().is_empty();
    let kept = question.points.iter().copied().filter(|point| before.contains(point) || recaptures(point));
    kept.filter(|&point| state.board().stone(point) == Some(question.owner)).collect()
}

/// Whether the attacker can force the capture, by trying every sequence through the referee that keeps to the `open` points.
/// Endless play is the owner's win. `None` if the answer lies beyond the first so many situations.
fn is_captured(start: &State, question: &Question, open: &[Point], most: usize) -> Option<bool> {
    let (mut state, mut numbers) = (start.clone(), FxHashMap::default());
    let mut situations = vec![(Vec::new(), question.points.clone())];
    // For each situation that has been explored: whether the attacker moves, and where to.
    let mut moves: Vec<(bool, Vec<usize>)> = Vec::new();
    let actions = |state: &State| -> Vec<Action> {
        let is_open =
            |action: &Action| *action != Action::Swap && action.landings().iter().all(|at| open.contains(at));
        let mut actions: Vec<Action> = state.pseudo_legal_actions().filter(is_open).collect();
        actions.retain(|&action| state.check(action).is_ok());
        actions.sort_unstable();
        actions
    };
    while let Some((path, stones)) = situations.get(moves.len()).filter(|_| moves.len() < most).cloned() {
        state.rewind(start);
        path.iter().for_each(|&action| state.play(action).unwrap());
        let is_attacking = state.to_move() != question.owner;
        // With no moves, the owner has lost and the attacker has failed.
        if state.is_over() || stones.is_empty() && is_attacking {
            moves.push((!stones.is_empty(), Vec::new()));
            continue;
        }
        let mut next = Vec::new();
        for action in actions(&state) {
            state.play(action).unwrap();
            let left = standing(&state, question, &stones, action);
            // Only the owner's very next play may take back.
            if !(stones.is_empty() && left.is_empty()) {
                let bans = if state.just_lost().is_empty() && action != Action::Pass {
                    Vec::new()
                } else {
                    actions(&state)
                };
                next.push(*numbers.entry((state.situation_hash(), left.clone(), bans)).or_insert_with(
                    || {
                        situations.push(([&path[..], &[action]].concat(), left));
                        situations.len() - 1
                    },
                ));
            }
            state.undo();
        }
        moves.push((is_attacking, next));
    }
    let [at_worst, at_best] = [false, true].map(|unexplored| {
        let mut wins: Vec<bool> = (0..situations.len()).map(|at| at >= moves.len() && unexplored).collect();
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (at, (is_attacking, next)) in moves.iter().enumerate().rev() {
                let is_won = if *is_attacking {
                    next.iter().any(|&to| wins[to])
                } else {
                    next.iter().all(|&to| wins[to])
                };
                grew |= std::mem::replace(&mut wins[at], is_won) != is_won;
            }
        }
        wins[0]
    });
    (at_worst == at_best).then_some(at_worst)
}

/// Asks about so many endings under each preset that can be read, on a board that can be searched out.
fn compare_with_the_referee(positions: usize) {
    let (mut proofs, mut compared, mut presets, mut false_proofs) = (0, [0; 2], 0, Vec::new());
    for (seed, preset) in (0..).zip(PRESETS) {
        let on = |shape: &'static str| {
            let rules: Rules =
                format!("{} board={shape} setup=empty bonus=none", preset.name).parse().ok()?;
            Some((shape, Game::new(rules).ok()?))
        };
        let is_hex = preset.name.contains("hex");
        let found = on(if is_hex { "hex:3" } else { "square:5x4" });
        let Some((shape, mut game)) =
            found.or_else(|| on("square:5")).filter(|(_, game)| Problem::new(game.state()).is_ok())
        else {
            assert!(!preset.rules().has_ordinary_life() || preset.rules().players > 2, "{}", preset.name);
            continue;
        };
        let mut random = Random::new(seed);
        presets += 1;
        for board in endings(shape, 6, seed).take(positions) {
            let stones =
                board.topology().points().filter_map(|point| Some((point, board.stone(point)?))).collect();
            let (to_move, turn) = (game.rules().colours()[random.below(2)], 2 + random.below(3) as u32);
            game.set_up(Setup { stones, to_move, turn, ..Setup::empty(game.rules()) }).unwrap();
            let (mut state, mut open) = (game.state().clone(), unsettled(&board));
            // A few plays leave ko bans and a history.
            for _ in 0..random.below(4) {
                let _ = state.play(Action::Place(open[random.below(open.len())]));
            }
            if Certainty::most_in(&state) == Certainty::Estimated {
                open = board.topology().points().collect();
            }
            let heads: Vec<Point> = state.board().chains().filter(|head| open.contains(head)).collect();
            let Some(&head) = heads.get(random.below(heads.len().max(1))).filter(|_| !state.is_over()) else {
                continue;
            };
            let mut question = Question::about(state.board(), head, Aim::Live);
            question.first = question.side_of(state.to_move());
            let mut effort = Effort { nodes: 10_000, deadline: None, stop: &|| false };
            let problem = Problem::new(&state).unwrap();
            let fate = problem.fate(&config(), head, (Aim::Live, question.first), None, &mut effort).unwrap();
            let context =
                || format!("{}: {fate:?} {question:?} {:?} {:?}", preset.name, state.turn(), state.board());
            assert!(state.check(fate.action).is_ok(), "{}", context());
            if fate.certainty == Certainty::Proved {
                proofs += 1;
                let is_dead = fate.grade == Grade::Dead;
                assert!(is_dead || fate.grade == Grade::Alive, "{}", context());
                if let Some(truth) = is_captured(&state, &question, &open, 600) {
                    false_proofs.extend((is_dead != truth).then(context));
                    compared[if is_dead { Side::Attacker } else { Side::Owner } as usize] += 1;
                }
            }
        }
    }
    println!("{presets} presets, {proofs} proofs; confirmed alive and dead: {compared:?}");
    assert!(false_proofs.is_empty(), "{}", false_proofs.join("\n"));
    assert!(presets >= 25 && compared.iter().all(|&count| count >= 2 * positions), "{compared:?}");
}

#[test]
fn no_proof_contradicts_the_referee_and_every_answer_is_legal() {
    compare_with_the_referee(12);
}

#[test]
#[ignore = "takes a minute"]
fn no_proof_contradicts_the_referee_in_many_more_positions() {
    compare_with_the_referee(300);
}
