//! Territory with pass stones, against area and against a count kept as the players would keep it.

use crate::common::Gtp;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const COLOURS: [&str; 2] = ["black", "white"];

fn count(engine: &mut Gtp, dead: &[String]) -> [f64; 2] {
    let reply = engine.ask(&format!("kalpa-count {}", dead.join(" ")));
    let words: Vec<&str> = reply.split(' ').collect();
    [1, 3].map(|at| words[at].parse().unwrap())
}

fn list(engine: &mut Gtp, command: &str) -> Vec<String> {
    engine.ask(command).split_whitespace().map(str::to_owned).collect()
}

#[test]
fn territory_with_pass_stones_has_the_margin_of_area() {
    let (mut engine, mut random) = (Gtp::quick(&[]), Random::seed_from_u64(1));
    let mut black_passed_last = 0;
    for _ in 0..300 {
        let preset = ["aga", "bga", "aga suicide=true"].choose(&mut random).unwrap();
        let board = ["3", "5", "6x4", "hex:3", "torus:4"].choose(&mut random).unwrap();
        let mut story = format!("kalpa-variant {preset} board={board} komi=0.5 scoring=territory");
        engine.ask(&story);
        let mut tell = |engine: &mut Gtp, command: String| {
            story += &format!("; {command}");
            engine.ask(&command);
        };
        let handicap = *[0, 0, 2, 5].choose(&mut random).unwrap();
        if handicap > 0 {
            let stones = list(&mut engine, "kalpa-points")[..handicap].join(" ");
            tell(&mut engine, format!("set_free_handicap {stones}"));
        }
        let (mut mover, mut passes, mut in_a_row) = (usize::from(handicap > 0), [0.0; 2], 0);
        let (length, mut moves) = (random.random_range(0..60), 0);
        while in_a_row < 2 {
            let action = list(&mut engine, "kalpa-legal_moves").choose(&mut random).unwrap().clone();
            let action = if moves >= length { "pass" } else { &action };
            tell(&mut engine, format!("play {} {action}", COLOURS[mover]));
            in_a_row = if action == "pass" { in_a_row + 1 } else { 0 };
            passes[mover] += f64::from(action == "pass");
            (mover, moves) = (1 - mover, moves + 1);
        }
        if mover == 1 {
            passes[1] += 1.0;
            black_passed_last += 1;
        }
        let stones = COLOURS.map(|colour| list(&mut engine, &format!("list_stones {colour}")));
        let dead = stones.clone().map(|mut stones| {
            stones.retain(|_| random.random_bool(0.2));
            stones
        });
        let by_territory = count(&mut engine, &dead.concat());
        engine.ask("kalpa-rule scoring area");
        let by_area = count(&mut engine, &dead.concat());
        assert_eq!(by_territory[0] - by_territory[1], by_area[0] - by_area[1], "{story}");

        engine.ask("kalpa-rule handicap_bonus 0");
        let area = count(&mut engine, &dead.concat());
        for (me, you) in [(0, 1), (1, 0)] {
            let surrounded = area[me] - (stones[me].len() - dead[me].len()) as f64;
            let captures: f64 = engine.ask(&format!("captures {}", COLOURS[me])).parse().unwrap();
            assert_eq!(
                by_territory[me],
                surrounded + captures + dead[you].len() as f64 + passes[you],
                "{story}"
            );
        }
    }
    assert!(black_passed_last > 50);
}

#[test]
fn turns_that_a_setup_leaves_out_count_as_passes() {
    let mut engine = Gtp::quick(&["--rules", "aga board=5 komi=0.5 scoring=territory"]);
    engine.ask("kalpa-setup black C1 C2 C3 C4 C5 B3 B4 white D1 D2 D3 D4 D5");
    assert_eq!(engine.ask("kalpa-count"), "black 10 white 5.5");
    assert_eq!(engine.run("kalpa-rule pass_stones false; kalpa-count"), "black 8 white 5.5");
    assert_eq!(engine.run("kalpa-rule scoring area; kalpa-count"), "black 15 white 10.5");
}

/// With the stones inside the walls taken off, no chain is in atari, and none of them could have been spared.
#[test]
fn sunjang_counts_the_points_inside_the_smallest_safe_walls() {
    let (mut engine, mut random) = (Gtp::quick(&[]), Random::seed_from_u64(2));
    let mut repaired = 0;
    for _ in 0..60 {
        // Black has the left of each row and White the right, so the whole board is somebody's area.
        let widths: Vec<usize> = (0..4).map(|_| random.random_range(1..5)).collect();
        let points: Vec<(usize, usize)> = (0..4).flat_map(|y| (0..5).map(move |x| (x, y))).collect();
        let is_black = |(x, y): (usize, usize)| x < widths[y];
        let touch = |a: (usize, usize), b: (usize, usize)| a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1;
        let name = |&(x, y): &(usize, usize)| format!("{}{} ", &"ABCDE"[x..=x], y + 1);
        let (own, others): (Vec<_>, Vec<_>) = points.iter().partition(|&&point| is_black(point));
        let inner: Vec<_> = own.iter().copied().filter(|&a| !others.iter().any(|&b| touch(a, b))).collect();
        let is_safe = |lifted: &[(usize, usize)]| {
            own.iter().filter(|stone| !lifted.contains(stone)).all(|&stone| {
                let mut chain = vec![stone];
                while let Some(&next) = own.iter().find(|&&a| {
                    !lifted.contains(&a) && !chain.contains(&a) && chain.iter().any(|&b| touch(a, b))
                }) {
                    chain.push(next);
                }
                lifted.iter().filter(|&&a| chain.iter().any(|&b| touch(a, b))).count() != 1
            })
        };
        let subset = |bits: u32| -> Vec<_> {
            inner.iter().enumerate().filter(|(at, _)| bits >> at & 1 == 1).map(|(_, &point)| point).collect()
        };
        let most = (0..1 << inner.len())
            .map(subset)
            .filter(|lifted| is_safe(lifted))
            .map(|lifted| lifted.len())
            .max();
        let [black, white] = [&own, &others].map(|stones| stones.iter().map(name).collect::<String>());
        engine.ask("kalpa-variant go board=5x4 scoring=sunjang");
        engine.ask(&format!("kalpa-setup black {black} white {white} captures 3 0"));
        assert_eq!(count(&mut engine, &[])[0], most.unwrap() as f64, "{widths:?}");
        repaired += usize::from(most != Some(inner.len()));
    }
    assert!(repaired > 5, "{repaired}");
}
