//! The engine as a person's opponent: its ranks, and its answer to mirror Go.

use crate::common::player;

/// The first moves of a game against itself.
fn opening(flags: &str) -> String {
    let moves = "genmove b; genmove w;".repeat(12);
    player(&format!("--seed 3 {flags}")).run(&format!("boardsize 9; {moves} printsgf"))
}

#[test]
fn more_time_changes_no_move_of_a_rank() {
    for rank in ["25k", "8k", "3d"] {
        assert_eq!(
            opening(&format!("--rank {rank} --visits 2000")),
            opening(&format!("--rank {rank} --seconds 600"))
        );
    }
    assert_ne!(opening("--rank 25k"), opening("--rank 3d"));
}

#[test]
fn a_stronger_rank_beats_a_weaker_one() {
    for (stronger, weaker) in [("10k", "25k"), ("3d", "10k")] {
        let wins = (0..6).filter(|seed| {
            let mut players = [stronger, weaker].map(|rank| player(&format!("--seed {seed} --rank {rank}")));
            players.iter_mut().for_each(|player| drop(player.run("boardsize 9; komi 7.5")));
            let mut passes = 0;
            for turn in (0..300).map(|turn| turn % 2) {
                let colour = ["b", "w"][turn];
                let reply = players[turn].run(&format!("genmove {colour}"));
                players[1 - turn].run(&format!("play {colour} {reply}"));
                passes = if reply == "pass" { passes + 1 } else { 0 };
                if passes == 2 {
                    break;
                }
            }
            assert_eq!(passes, 2, "{stronger} and {weaker} did not end their game");
            players[0].run("final_score").starts_with('B')
        });
        assert!(wins.count() >= 5, "{stronger} against {weaker}");
    }
}

#[test]
fn even_the_weakest_rank_keeps_off_the_edge_of_an_open_board() {
    for seed in 0..20 {
        let reply = player(&format!("--seed {seed} --rank 25k")).run("play b Q16; genmove w");
        assert!(!reply.starts_with(['A', 'T']) && !["1", "19"].contains(&&reply[1..]), "{reply}");
    }
}

#[test]
fn a_rank_and_a_level_replace_each_other() {
    let mut engine = player("--rank 8k");
    let mut after = |commands: &str| {
        let description = engine.run(&format!("{commands}; gomill-describe_engine"));
        description.rsplit(", ").next().unwrap().to_owned()
    };
    assert_eq!(after("name"), "rank 8k");
    assert_eq!(after("kalpa-param_search level 3; kalpa-param_search rank none"), "level 3");
    assert_eq!(after("kalpa-param_search rank 2D"), "rank 2d");
    assert_eq!(after("kalpa-param_search rank none"), "level 10");
}

#[test]
fn a_rank_plays_where_no_network_does() {
    for flags in ["--model none --rules chinese", "--rules alak", "--rules hexgo"] {
        assert!(
            !["pass", "resign"].contains(&&*player(&format!("--rank 12k --seed 1 {flags}")).run("genmove b"))
        );
    }
}

#[test]
fn a_copier_who_holds_the_centre_loses_stones() {
    const COLUMNS: &str = "ABCDEFGHJKLMN";
    for size in [9, 13] {
        let mut engine = player("--seed 1 --visits 100");
        let name = |column: usize, line: usize| format!("{}{line}", &COLUMNS[column..=column]);
        engine.run(&format!("boardsize {size}; komi 0.5; play b {}", name(size / 2, size / 2 + 1)));
        let mut has_captured = || {
            let reply = engine.run("genmove w");
            if engine.run("captures w") != "0" {
                return true;
            }
            let (column, line) = (COLUMNS.find(&reply[..1]).unwrap(), reply[1..].parse::<usize>().unwrap());
            engine.run(&format!("play b {}", name(size - 1 - column, size + 1 - line)));
            false
        };
        assert!((0..20).any(|_| has_captured()), "{size}");
    }
}
