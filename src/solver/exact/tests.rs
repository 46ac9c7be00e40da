use std::cell::Cell;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::area_bounds::AreaBounds;
use super::*;
use crate::go::board::Board;
use crate::go::game::Game;
use crate::go::tactics::samples::{TWO_COLOURS, endings};
use crate::solver::local::SolverConfig;
use crate::solver::prover::{Effort, Stop};

fn solve(game: &Game, stop: Stop) -> Result<GameValue, Unsolved> {
    let config = SolverConfig { network: None, threads: 1, memory_bytes: 1 << 28 };
    ExactSolver::default().solve(game, &[], &config, &mut Effort { nodes: 20_000_000, deadline: None, stop })
}

/// As `kalpa-solve` prints it.
fn solved(rules: &str, moves: &str) -> String {
    let mut game = Game::new(rules.parse().unwrap()).unwrap();
    for name in moves.split_whitespace() {
        game.play(game.state().to_move(), Action::parse(name, game.topology()).unwrap()).unwrap();
    }
    let GameValue { margin, best } = solve(&game, &|| false).unwrap();
    best.iter().fold(format!("{margin:+}"), |text, action| text + " " + &action.name(game.topology()))
}

fn margins(preset: &str, longest: usize) -> String {
    let margin = |length| solved(&format!("{preset} board=line:{length}"), "")[..2].to_owned();
    (1..=longest).map(margin).collect::<Vec<_>>().join(" ")
}

#[test]
fn alak_has_the_values_of_an_exhaustive_search() {
    assert_eq!(margins("alak", 9), "+1 -1 +1 -2 +1 +0 +1 +0 +0");
    assert_eq!(solved("alak board=line:7", ""), "+1 B1 D1 F1");
}

#[test]
fn small_go_boards_have_their_published_values() {
    assert_eq!(margins("go", 8), "+0 +0 +3 +4 +0 +1 +2 +3");
    assert_eq!(solved("go board=3 komi=0.5", ""), "+8.5 B2");
}

#[test]
fn a_board_that_is_all_cycles_is_solved() {
    assert_eq!(solved("go board=2", ""), "+1 A2 B2 A1 B1");
}

#[test]
fn a_game_without_a_count_is_worth_one_and_a_won_opening_is_swapped() {
    assert_eq!(solved("nogo board=line:3", ""), "+1 B1");
    assert_eq!(solved("gonnect board=3", "B2"), "+1 swap");
    assert_eq!(solved("go board=3", "B2 pass pass"), "+9");
}

#[test]
fn it_stops_when_told_and_refuses_three_players() {
    for rules in ["go board=5", "alak board=line:13", "dagger"] {
        let calls = Cell::new(0);
        let stop = || calls.replace(calls.get() + 1) >= 3;
        assert_eq!(solve(&Game::new(rules.parse().unwrap()).unwrap(), &stop), Err(Unsolved::Stopped));
    }
    assert_eq!(
        solve(&Game::new("multi_hexgo".parse().unwrap()).unwrap(), &|| false),
        Err(Unsolved::ThreePlayers)
    );
}

/// Alpha-beta with no memory at all, or `None` once `budget` is spent.
fn minimax(state: &mut State, (mut alpha, mut beta): (f64, f64), budget: &mut usize) -> Option<f64> {
    *budget = budget.checked_sub(1).filter(|_| state.ply() < 200)?;
    if state.is_over() {
        return Some(final_margin(state, &[]));
    }
    let black = state.to_move() == Colour::Black;
    for action in state.legal_actions().collect::<Vec<_>>().into_iter().rev() {
        state.play(action).unwrap();
        let value = minimax(state, (alpha, beta), budget)?;
        state.undo();
        (alpha, beta) = if black { (alpha.max(value), beta) } else { (alpha, beta.min(value)) };
        if alpha >= beta {
            break;
        }
    }
    Some(if black { alpha } else { beta })
}

#[test]
fn remembering_changes_no_value_under_any_rules() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let presets = [
        "go",
        "go",
        "aga",
        "bga",
        "go ko=natural_situational",
        "new_zealand",
        "go button=true",
        "japanese ko=positional",
        "go ko=simple cycle=draw",
        "go ko=simple_strict cycle=draw passes_to_end=3",
        "go ko=simple cycle=no_result",
        "alak",
        "alak ko=situational cycle=continue",
        "progressive",
        "dagger",
        "go paired=true",
        "simultaneous",
        "geneva",
        "stoical",
        "paper",
        "gonnect pie=false",
        "atari",
        "nogo",
        "killall",
        "go recapture=delayed",
    ];
    let mut compared = 0;
    for _ in 0..200 {
        let board = ["line:3", "line:4", "line:5", "line:6", "2x2", "3x2"].choose(&mut random).unwrap();
        let rules = format!("{} board={board} komi=0", presets.choose(&mut random).unwrap());
        let mut game = Game::new(rules.parse().unwrap()).unwrap();
        for _ in 0..random.random_range(0..12) {
            let plays: Vec<_> = game.state().legal_actions().filter(|&action| is_play(action)).collect();
            let Some(&play) = plays.choose(&mut random) else { break };
            game.play(game.state().to_move(), play).unwrap();
        }
        let (mut state, mut budget) = (game.state().clone(), 20_000);
        let mut value_after = |action| {
            state.play(action).unwrap();
            let value = minimax(&mut state, (-99.0, 99.0), &mut budget)?;
            state.undo();
            Some((value, action))
        };
        let Some(values) = game.state().legal_actions().map(&mut value_after).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let best_of = if game.state().to_move() == Colour::Black { f64::max } else { f64::min };
        let Some(margin) = values.iter().map(|&(value, _)| value).reduce(best_of) else { continue };
        let best = values.iter().filter(|&&(value, _)| value == margin).map(|&(_, action)| action).collect();
        assert_eq!(solve(&game, &|| false), Ok(GameValue { margin, best }), "{rules} {:?}", game.events());
        compared += 1;
    }
    assert!(compared > 80, "only {compared} positions were small enough");
}

const CONFIG: SolverConfig = SolverConfig { network: None, threads: 1, memory_bytes: 1 << 26 };

fn brief() -> Effort<'static> {
    Effort { nodes: 30_000, deadline: None, stop: &|| false }
}

fn game_on(board: &Board, rules: &str, mover: Colour) -> Game {
    let mut game =
        Game::new(format!("{rules} komi=0 board={}", board.topology().shape()).parse().unwrap()).unwrap();
    game.edit(board.topology().points().map(|point| (point, board.stone(point))).collect(), mover).unwrap();
    game
}

/// Where suicide is allowed the solver uses only Benson's bounds, so it is a second opinion.
#[test]
fn a_player_gets_the_points_that_it_is_sure_of() {
    let mut compared = 0;
    for board in
        ["square:4x3", "square:5x3", "hex:2"].into_iter().flat_map(|shape| endings(shape, 15, 5).take(300))
    {
        let [answering, passing] =
            [false, true].map(|suicide| AreaBounds::new(&board, &[], suicide).points(&board));
        for (at, colour) in TWO_COLOURS.into_iter().enumerate().filter(|&(at, _)| answering[at] > passing[at])
        {
            let game = game_on(&board, "go suicide=true", colour.opponent());
            let Ok(solution) = ExactSolver::default().solve(&game, &[], &CONFIG, &mut brief()) else {
                continue;
            };
            let least = f64::from(2 * answering[at]) - board.topology().len() as f64;
            assert!(solution.margin * f64::from(colour.sign()) >= least, "{colour}: {board:?}");
            compared += 1;
        }
    }
    assert!(compared > 15, "only {compared} positions were compared");
}

#[test]
fn closing_the_settled_points_keeps_an_endings_margin() {
    let mut compared = 0;
    for (board, mover) in endings("square:5", 13, 6).take(60).zip(TWO_COLOURS.into_iter().cycle()) {
        let game = game_on(&board, "go", mover);
        let Some(closed) = settled(game.state(), 11, &CONFIG, &mut brief()) else { continue };
        let margin = |closed| {
            ExactSolver::default().solve(&game, closed, &CONFIG, &mut brief()).map(|found| found.margin)
        };
        if let (Ok(quick), Ok(exact)) = (margin(&closed), margin(&[])) {
            assert_eq!(quick, exact, "{mover}: {board:?}");
            compared += 1;
        }
    }
    assert!(compared > 15, "only {compared} positions were compared");
}
