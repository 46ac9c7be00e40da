//! Inputs on small positions. `tools/compare/network.py` checks whole games against KataGo itself.

use super::*;
use crate::go::game::Game;
use crate::network::katago::tests::random_network;

/// The position after `moves`, each a colour's initial and a point or `pass`.
fn position(rules: &str, moves: &str) -> State {
    let mut game = Game::new(rules.parse().unwrap()).unwrap();
    for word in moves.split_whitespace() {
        let action = Action::parse(&word[1..], game.topology()).unwrap();
        game.play(Colour::parse(&word[..1]).unwrap(), action).unwrap();
    }
    game.state().clone()
}

fn inputs(state: &State) -> KataGoInputs {
    KataGoEncoder::new(&random_network(), state).encode(state).clone()
}

fn marked(state: &State, plane: usize) -> String {
    let (planes, topology) = (inputs(state).planes, state.topology());
    let points = topology.points().filter(|&point| planes[usize::from(point)] >> plane & 1 == 1);
    let mut names: Vec<_> = points.map(|point| topology.name(point)).collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn a_ladder_works_until_a_stone_stands_in_its_way() {
    let chased = "bC4 bD3 bE3 wD4 bD5 wpass";
    assert_eq!(marked(&position("cgos board=9", chased), plane::LADDERS), "D4");
    let threatened = position("cgos board=9", "bC4 bD3 bE3 wD4");
    assert_eq!(marked(&threatened, plane::LADDER_ATTACKS), "D5");
    assert_eq!(marked(&position("cgos board=9", &format!("wG7 {chased}")), plane::LADDERS), "");
}

#[test]
fn earlier_boards_keep_their_own_ladders() {
    let broken = position("cgos board=9", "bC4 bD3 bE3 wD4 bA9 wG7");
    let ladders = [0, 1, 2].map(|age| marked(&broken, plane::LADDERS + age).contains("D4"));
    assert_eq!(ladders, [false, true, true]);
}

#[test]
fn a_ladder_is_read_across_the_largest_board() {
    assert_eq!(marked(&position("cgos board=52", "bC4 bD3 bE3 wD4 bD5"), plane::LADDERS), "D4");
}

#[test]
fn a_ko_is_banned_but_a_suicide_is_left_to_the_network() {
    let state =
        position("cgos board=5", "bA2 wC2 bB1 wD1 bB3 wpass bA4 wB2 bB5 wpass bpass wC4 bE5 wC1 bE4 wA1");
    assert_eq!(marked(&state, plane::BANNED), "B1");
    assert_eq!(marked(&position("cgos board=5", "bA2 bB1"), plane::BANNED), "");
}

#[test]
fn a_point_out_of_reach_is_no_ko() {
    assert_eq!(marked(&position("tibetan", "wD4"), plane::BANNED), "");
}

#[test]
fn a_stone_inside_pass_alive_chains_is_their_area() {
    let state = position("cgos board=5x3", "bB1 bB2 bB3 bA2 bC2 bD2 bE2 wD1");
    assert_eq!(marked(&state, plane::AREA).split(' ').count(), 15);
    let open = position("cgos board=5x3", "bB1 bB2 bB3 wD1");
    assert_eq!(marked(&open, plane::AREA), "A1 A2 A3 B1 B2 B3");
    assert_eq!(marked(&open, plane::AREA + 1), "D1");
    assert_eq!(marked(&position("cgos board=5x3 tax=seki", "bB1 bB2 bB3 wD1"), plane::AREA), "B1 B2 B3");
}

#[test]
fn a_pass_is_shown_only_where_every_stone_counts_as_alive() {
    let strict = position("cgos board=5", "bC3 wpass");
    assert_eq!(
        (marked(&strict, plane::PLAYS + 1), inputs(&strict).globals[global::PASS_ENDS]),
        ("C3".into(), 1.0)
    );
    let friendly = position("chinese board=5", "bC3 wpass");
    assert_eq!(
        (marked(&friendly, plane::PLAYS + 1), inputs(&friendly).globals[global::PASS_ENDS]),
        ("".into(), 0.0)
    );
}

#[test]
fn komi_is_the_movers_and_counts_stones_under_territory_scoring() {
    let komi = |rules, moves| {
        let globals = inputs(&position(rules, moves)).globals;
        (globals[global::KOMI] * 20.0, globals[global::PARITY])
    };
    assert_eq!(komi("chinese board=9", ""), (-7.5, -0.5));
    assert_eq!(komi("chinese board=8", "bC3"), (7.5, -0.5));
    assert_eq!(komi("chinese board=9 komi=7", "bC3"), (7.0, 0.0));
    assert_eq!(komi("japanese board=9", "bC3"), (7.5, 0.0));
    assert_eq!(komi("ing board=9", "bC3"), komi("chinese board=9", "bC3"));
    assert_eq!(komi("aga board=9 scoring=territory", "bC3"), komi("aga board=9", "bC3"));
}
