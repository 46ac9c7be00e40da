//! Compares proofs with solvers that have no zones, no static knowledge and no pruning.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bitboard::{Set, vertices};
use super::*;
use crate::go::board::Board;
use crate::go::random::Random;
use crate::go::rules::{Colour, Rules};
use crate::go::tactics::samples::{endings, unsettled};
use crate::go::topology::{Point, Shape, Topology};
use crate::network::graph::built_in_reader;
use crate::solver::prover::{Effort, ProofTable, Prover};

/// Every position that can arise, with the numbers of those that follow each.
fn explore(fight: &Fight, is_over: impl Fn(&Position) -> bool) -> (Vec<Position>, Vec<Vec<usize>>) {
    let (mut positions, mut moves) = (vec![fight.start], Vec::new());
    let mut numbers = FxHashMap::from_iter([(fight.start.key(), 0)]);
    while let Some(&position) = positions.get(moves.len()) {
        let next: Vec<Position> = if is_over(&position) {
            vec![position]
        } else {
            fight.moves(&position).map(|(_, after)| after).collect()
        };
        let number = |after: Position| {
            *numbers.entry(after.key()).or_insert_with(|| {
                positions.push(after);
                positions.len() - 1
            })
        };
        moves.push(next.into_iter().map(number).collect());
    }
    (positions, moves)
}

/// The grade in hypothetical play, by a fixed point over every position.
fn hypothetical_grade(fight: &Fight) -> Grade {
    let (region, (positions, moves)) = (&fight.region, explore(fight, |position| position.passes == 2));
    // The attacker must see each of these points without a new stone again and again.
    let watched: Vec<Set> = if fight.question.aim == Aim::Survive {
        vec![0]
    } else {
        vertices(region.aim_points).map(bit).collect()
    };
    let forces = |at: usize, set: &[bool]| match positions[at].mover {
        Side::Attacker => moves[at].iter().any(|&to| set[to]),
        Side::Owner => moves[at].iter().all(|&to| set[to]),
    };
    let mut winning = vec![true; moves.len()];
    loop {
        let before = winning.clone();
        for &point in &watched {
            let is_clear = |p: &Position| p.original & region.target | p.stones[0] & !p.original & point == 0;
            let mut reached: Vec<bool> =
                (0..moves.len()).map(|at| is_clear(&positions[at]) && forces(at, &winning)).collect();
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
            return if winning[0] { Grade::Dead } else { Grade::Alive };
        }
    }
}

/// Each position with its grade in a game with threats, where a seki counts as life. Threats only run out, so the positions with the most
/// used are valued first, starting from what endless play is worth.
fn grades_in_play(fight: &Fight) -> Vec<(Position, Grade)> {
    let region = &fight.region;
    let ending = |position: &Position| {
        let mut chains = region.components(position.original, position.stones[0]);
        let breathes = fight.question.aim == Aim::FiveLiberties
            && chains.any(|(_, around)| (around & fight.empty(position)).count_ones() >= 5);
        match position.original {
            0 => (position.mover == Side::Attacker).then_some(Grade::Dead),
            _ => (breathes || position.passes == 2).then_some(Grade::Alive),
        }
    };
    let (positions, moves) = explore(fight, |position| ending(position).is_some());
    let mut grades: Vec<Grade> =
        positions.iter().map(|position| position.graded(ending(position).unwrap_or(Grade::Alive))).collect();
    for threats in (0..=3).rev() {
        let layer: Vec<usize> =
            (0..positions.len()).rev().filter(|&at| positions[at].threats == threats).collect();
        loop {
            let best = |&at: &usize| {
                let next = moves[at].iter().map(|&to| grades[to]);
                if positions[at].mover == Side::Owner { next.max() } else { next.min() }.unwrap()
            };
            let next: Vec<Grade> = layer.iter().map(best).collect();
            if layer
                .iter()
                .zip(next)
                .filter(|&(&at, grade)| std::mem::replace(&mut grades[at], grade) != grade)
                .count()
                == 0
            {
                break;
            }
        }
    }
    positions.into_iter().zip(grades).collect()
}

fn is_proved(board: &Board, fight: &Arc<Fight>, claim: Claim, is_guided: bool, mut nodes: i64) -> bool {
    let evaluator = is_guided.then(|| FightEvaluator::new(built_in_reader(), board, fight));
    Prover::new(LifeGame::new(fight.clone(), claim, evaluator), ProofTable::new(1, 1 << 24))
        .run(&mut nodes, &|| false)
        .is_some()
}

fn compare(positions: usize, most_unsettled: usize) {
    let (mut asked, mut unknown, mut grades) = (0, 0, [0; 5]);
    for shape in ["square:5", "square:6x4", "hex:3"] {
        for (number, board) in endings(shape, most_unsettled, 1).take(positions).enumerate() {
            let open = unsettled(&board);
            for &head in open.iter().filter(|&&at| !board.is_empty(at) && board.chain(at) == at) {
                let rules: Rules = ["japanese", "japanese", "japanese ko=natural_situational"][asked / 5 % 3]
                    .parse()
                    .unwrap();
                let aim = [
                    Aim::Survive,
                    Aim::Replace(Vec::new()),
                    Aim::Replace(open.clone()),
                    Aim::Live,
                    Aim::FiveLiberties,
                ][asked % 5]
                    .clone();
                let question =
                    Question { first: Side::BOTH[number % 2], ..Question::about(&board, head, aim) };
                let kos = if asked % 5 < 3 {
                    KoRules::hypothetical(&rules)
                } else {
                    KoRules::in_play(&"japanese".parse().unwrap())
                };
                let fight =
                    Arc::new(Fight::new(region::within(&board, &question, &open).unwrap(), &question, kos));
                let grade =
                    if asked % 5 < 3 { hypothetical_grade(&fight) } else { grades_in_play(&fight)[0].1 };
                let claims = [
                    Claim { side: Side::Owner, grade: grade.min(Grade::Seki) },
                    Claim { side: Side::Attacker, grade },
                ];
                for false_claim in
                    [Claim { side: Side::Attacker, grade }.denial(), claims[0].denial()].into_iter().flatten()
                {
                    let is_proved = is_proved(&board, &fight, false_claim, asked % 2 == 0, 4_000);
                    assert!(
                        !is_proved,
                        "{shape}, a false proof of {false_claim:?}: {question:?} {rules} {board:?}"
                    );
                }
                asked += 1;
                unknown +=
                    usize::from(!claims.iter().all(|&claim| is_proved(&board, &fight, claim, false, 50_000)));
                grades[grade as usize] += 1;
            }
        }
    }
    println!("{asked} questions, {unknown} unknown; by grade {grades:?}");
    assert!(
        unknown * 20 < asked && grades[0] * 5 > asked && grades[4] * 5 > asked && grades[1] + grades[2] > 0
    );
}

#[test]
fn proofs_agree_with_solvers_that_try_everything() {
    compare(120, 7);
}

#[test]
#[ignore = "takes minutes"]
fn proofs_agree_on_larger_fights() {
    compare(600, 8);
}

/// Rows from the top, in the upper left corner of a 13x13 board.
fn corner(rows: &str) -> Board {
    let mut board = Board::new(Arc::new(Topology::new(&Shape::parse("square:13", false).unwrap())));
    for (y, row) in rows.split_whitespace().enumerate() {
        for (x, mark) in row.chars().enumerate().filter(|&(_, mark)| mark != '.') {
            board.put((13 * y + x) as Point, if mark == 'X' { Colour::Black } else { Colour::White });
        }
    }
    board
}

/// Checks the static kills in every position of so many walled-in groups, and the proofs of one prover that keeps its tables
/// from each position to the next.
fn compare_in_corners(groups: usize) {
    let (mut random, mut kills, mut proofs) = (Random::new(1), 0, 0);
    for number in 0..groups {
        let mut board =
            corner([".....X .....X XXXXXX", "...X ...X ...X XXXX", "....X ....X ..XXX XXX"][number % 3]);
        let open = board.topology().flood(0, &mut [false; 169], |point| board.is_empty(point));
        for &point in &open {
            let colour = if random.percent(85) { Colour::White } else { Colour::Black };
            if random.percent(60) && !board.is_suicide(point, colour) {
                board.play(point, colour);
            }
        }
        let points = board.stones_of(Colour::White).collect();
        let question = Question { owner: Colour::White, points, aim: Aim::Live, first: Side::Owner };
        let (region, kos) = (
            region::within(&board, &question, &open).unwrap(),
            KoRules::in_play(&"japanese".parse().unwrap()),
        );
        let fight = Arc::new(Fight::new(region, &question, kos));
        let mut prover = Prover::new(
            LifeGame::new(fight.clone(), Claim::outright(Side::Owner), None),
            ProofTable::new(1, 1 << 24),
        );
        for (position, grade) in
            grades_in_play(&fight).into_iter().filter(|(it, _)| it.passes == 0 && it.original != 0)
        {
            let context = || format!("{grade:?} {position:?} {:?}", fight.board_at(&board, &position));
            if fight.static_win(&position, Side::Attacker).is_some() {
                kills += 1;
                assert_eq!(grade, position.at_best(Side::Attacker), "{}", context());
            }
            for claim in Side::BOTH.map(Claim::outright).into_iter().filter(|_| random.percent(3)) {
                prover.game.reset(position, claim);
                prover.restart();
                if prover.run(&mut 300, &|| false).is_some() {
                    proofs += 1;
                    assert!(claim.is_met_by(grade), "{claim:?} {}", context());
                }
            }
        }
    }
    println!("{kills} static kills, {proofs} proofs");
    assert!(kills > 50 * groups && proofs > 5 * groups, "{kills} {proofs}");
}

#[test]
fn static_kills_and_recalled_proofs_hold() {
    compare_in_corners(30);
}

#[test]
#[ignore = "takes half a minute"]
fn static_kills_and_recalled_proofs_hold_in_more_corners() {
    compare_in_corners(500);
}

#[test]
fn false_eyes_and_killing_shapes_need_no_search() {
    let is_dead = |rows| {
        let board = corner(rows);
        let points = board.stones_of(Colour::White).collect();
        let question = Question { owner: Colour::White, points, aim: Aim::Live, first: Side::Owner };
        let open = board.topology().flood(0, &mut [false; 169], |point| point % 13 < 6 && point < 26);
        let fight = Fight::new(
            region::within(&board, &question, &open).unwrap(),
            &question,
            KoRules::in_play(&Rules::default()),
        );
        fight.ending(&fight.start) == Some(Grade::Dead)
    };
    assert!(
        is_dead(".O.OXXX OOOXXXX XXXXXXX")
            && is_dead(".X.OXXX OOOOXXX XXXXXXX")
            && is_dead(".XX.OXX OOOOOXX XXXXXXX")
    );
    assert!(
        !is_dead(".O.O.XX OOO.XXX XXXXXXX")
            && !is_dead("X..OXXX OOOOXXX XXXXXXX")
            && !is_dead(".XXX.OX OOOOOOX XXXXXXX")
    );
}

#[test]
fn classic_shapes_get_their_grades_with_a_network_and_without() {
    let shapes = [
        ("three in a row", "...OX OOOOX XXXXX", [Grade::Alive, Grade::Dead]),
        ("four in a row", "....OX OOOOOX XXXXXX", [Grade::Alive, Grade::Alive]),
        ("a square four", "..OX ..OX OOOX XXXX", [Grade::Dead, Grade::Dead]),
        ("a bent four", "...OX .OOOX OOXXX XXX..", [Grade::Alive, Grade::BadKo]),
        ("a seki", ".XXX.OX OOOOOOX XXXXXXX", [Grade::Seki, Grade::Seki]),
    ];
    for (name, rows, grades) in shapes {
        let board = corner(rows);
        let stone = board.stones_of(Colour::White).next().unwrap();
        for ((first, grade), network) in
            Side::BOTH.into_iter().zip(grades).flat_map(|case| [(case, built_in_reader()), (case, None)])
        {
            let question = Question { first, ..Question::about(&board, stone, Aim::Live) };
            let config = SolverConfig { network: network.cloned(), threads: 1, memory_bytes: 1 << 26 };
            let setting = FightSetting::after_play(&board, KoRules::in_play(&Rules::default()));
            let verdict = LocalSolver::open(&config, setting, &question, &[])
                .judge(&[], &mut Effort { nodes: 1_000_000, deadline: None, stop: &|| false })
                .unwrap();
            assert_eq!(
                (verdict.grade, verdict.certainty > Certainty::Estimated),
                (grade, true),
                "{name}, {first:?} first, network: {}",
                network.is_some()
            );
        }
    }
}

#[test]
fn the_guides_inputs_do_not_change() {
    let board = corner(".O.X.OX XOOOOOX .XXX.XX");
    let question = Question::about(&board, 1, Aim::Live);
    let fight = Fight::new(
        region::within(&board, &question, &[0, 1, 2, 3, 4, 13, 26, 30]).unwrap(),
        &question,
        KoRules::in_play(&Rules::default()),
    );
    let inputs = FightEvaluator::new(None, &board, &fight).encode(&fight, &fight.start).clone();
    let words = inputs
        .planes
        .iter()
        .copied()
        .chain(inputs.groups.iter().map(|&group| group.into()))
        .chain(inputs.globals.map(|global| global.to_bits().into()));
    assert_eq!(
        words.fold(0_u64, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(5)),
        13_188_797_578_628_341_056
    );
}
