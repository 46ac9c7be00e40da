//! The regions in which problems are read.

use super::*;
use crate::go::game::Game;
use crate::network::graph;

/// Solves for the first of the `white` stones.
fn solve(black: &str, white: &str, mover: Colour, adjust: impl Fn(Problem) -> Problem) -> Solution {
    let mut game = Game::new("chinese".parse().unwrap()).unwrap();
    let topology = game.topology().clone();
    let point = |name| topology.point(name).unwrap();
    let stones = [(black, Colour::Black), (white, Colour::White)]
        .into_iter()
        .flat_map(|(names, colour)| names.split(' ').map(move |name| (point(name), Some(colour))));
    game.edit(stones.collect(), mover).unwrap();
    let stake = [point(white.split(' ').next().unwrap())];
    let config =
        SolverConfig { network: graph::built_in_reader().cloned(), threads: 1, memory_bytes: 64 << 20 };
    adjust(Problem { stake: &stake, ..Problem::new(game.state()).unwrap() })
        .solve(&config, &mut Effort { nodes: 400_000, deadline: None, stop: &|| false })
        .unwrap()
}

#[test]
fn a_ladder_is_read_across_the_board() {
    let grade = |black, white, mover| solve(black, white, mover, |problem| problem).grade;
    assert_eq!(grade("R4 P3 Q3 R3", "Q4", Colour::Black), Grade::Dead);
    assert_eq!(grade("R4 P3 Q3 R3 Q5", "Q4", Colour::White), Grade::Dead);
    assert_eq!(grade("M9 K8 L8 M8", "L9", Colour::Black), Grade::Dead);
    assert_eq!(grade("M9 K8 L8 M8", "L9 C16", Colour::Black), Grade::Alive);
}

#[test]
fn stones_that_only_crawl_out_of_the_region_do_not_live() {
    let (black, white) = ("B1 B2 B3 C3 D3 E3 F3 G3 H3", "C2 D2 E2");
    let solution = solve(black, white, Colour::White, |problem| Problem { reach: 1, ..problem });
    assert_eq!(solution.grade, Grade::Dead);
}
