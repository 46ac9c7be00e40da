//! Compares the search with a solver that has no zones, no static knowledge and no pruning.

use rustc_hash::FxHashMap;

use super::arena::{Position, Set, bit, vertices};
use super::*;
use crate::life::Survey;
use crate::life::samples::{TWO_COLOURS, endings, unsettled};

/// A position, whose turn it is, and the number of passes in a row.
type Situation = (Position, Side, u8);

/// Whether the attacker wins, by a fixed point over every reachable situation.
fn attacker_wins(arena: &Arena, question: &Question) -> bool {
    let mut situations: Vec<Situation> = vec![(arena.start, question.first, 0)];
    let key = |(p, side, passes): Situation| (p.stones, p.banned, p.original, side as u8, passes);
    let mut numbers = FxHashMap::from_iter([(key(situations[0]), 0)]);
    let mut moves: Vec<Vec<usize>> = Vec::new();
    while let Some(&(position, side, passes)) = situations.get(moves.len()) {
        let mut next = vec![(position, side.other(), (passes + 1).min(2))];
        if passes < 2 {
            let plays =
                vertices(arena.empty(&position)).filter_map(|at| arena.play(&position, side, at).ok());
            next.extend(plays.map(|(after, _)| (after, side.other(), 0)));
            next.extend(
                arena.denied(&position, side).map(|_| (Position { banned: 0, ..position }, side.other(), 0)),
            );
        }
        let number = |situation| {
            *numbers.entry(key(situation)).or_insert_with(|| {
                situations.push(situation);
                situations.len() - 1
            })
        };
        moves.push(next.into_iter().map(number).collect());
    }
    // The attacker must see each of these points without a new stone again and again.
    let watched: Vec<Set> =
        if matches!(question.aim, Aim::Survive) { vec![0] } else { vertices(arena.local).map(bit).collect() };
    let forces = |at: usize, set: &[bool]| match situations[at].1 {
        Side::Attacker => moves[at].iter().any(|&to| set[to]),
        Side::Owner => moves[at].iter().all(|&to| set[to]),
    };
    let mut winning = vec![true; moves.len()];
    loop {
        let before = winning.clone();
        for &point in &watched {
            let is_clear = |p: &Position| p.original & arena.target | p.stones[0] & !p.original & point == 0;
            let mut reached: Vec<bool> =
                (0..moves.len()).map(|at| is_clear(&situations[at].0) && forces(at, &winning)).collect();
            let mut grew = true;
            while std::mem::take(&mut grew) {
                for at in (0..moves.len()).rev() {
                    if !reached[at] && forces(at, &reached) {
                        (reached[at], grew) = (true, true);
                    }
                }
            }
            winning.iter_mut().zip(reached).for_each(|(wins, reached)| *wins &= reached);
        }
        if winning == before || !winning[0] {
            return winning[0];
        }
    }
}

fn compare(positions: usize, most_unsettled: usize) {
    let (mut asked, mut unknown, mut wins) = (0, 0, [0; 2]);
    for shape in ["square:5", "square:6x4", "hex:3"] {
        for (number, board) in endings(shape, most_unsettled, 1).take(positions).enumerate() {
            let (open, footing) = (unsettled(&board), Survey::new(&board, &TWO_COLOURS).footing(|_| false));
            for &head in open.iter().filter(|&&at| !board.is_empty(at) && board.chain(at) == at) {
                let whole = Question::about(&board, head, Aim::Replace(open.clone()));
                let is_wall = |stone: Point| !open.contains(&stone);
                let mut arena = Arena::new(&board, &whole, Side::Attacker, is_wall, CAPACITY).unwrap();
                let aim = [Aim::Survive, Aim::Replace(Vec::new()), whole.aim][asked % 3].clone();
                if asked % 3 < 2 {
                    (arena.local, arena.start.original) = (arena.target, arena.target);
                }
                let first = [Side::Attacker, Side::Owner][number % 2];
                let question = Question { first, ..Question::about(&board, head, aim) };
                let winner = if attacker_wins(&arena, &question) { Side::Attacker } else { Side::Owner };
                let search =
                    |side, most| decide(&board, &footing, &question, &[side], most, &mut { most }, &|| false);
                assert!(
                    search(winner.other(), 3_000).is_none(),
                    "{shape}, a false proof: {question:?} {board:?}"
                );
                asked += 1;
                unknown += usize::from(search(winner, 50_000).is_none());
                wins[winner as usize] += 1;
            }
        }
    }
    println!("{asked} questions, {unknown} unknown; the owner won {}", wins[0]);
    assert!(unknown * 20 < asked && wins.iter().all(|&count| count * 5 > asked));
}

#[test]
fn proofs_agree_with_a_solver_that_tries_everything() {
    compare(18, 6);
}

#[test]
#[ignore = "takes a minute"]
fn proofs_agree_on_larger_fights() {
    compare(60, 9);
}
