//! Ranks: their order, the kind of mistakes that they make, and when they resign.

use crate::common::{Gtp, player};

/// The first moves of a game against itself.
fn opening(flags: &str) -> String {
    let moves = "genmove b; genmove w;".repeat(12);
    player(&format!("--seed 3 --no-resign {flags}")).run(&format!("boardsize 9; {moves} printsgf"))
}

#[test]
fn more_time_changes_no_move_of_a_rank() {
    for rank in ["30k", "8k", "3d"] {
        assert_eq!(
            opening(&format!("--rank {rank} --visits 2000")),
            opening(&format!("--rank {rank} --seconds 600"))
        );
    }
    assert_ne!(opening("--rank 30k"), opening("--rank 3d"));
}

#[test]
fn a_stronger_rank_beats_a_weaker_one() {
    for (stronger, weaker) in [("10k", "30k"), ("3d", "10k")] {
        let wins = (0..6).filter(|seed| {
            let mut players =
                [stronger, weaker].map(|rank| player(&format!("--seed {seed} --rank {rank} --no-resign")));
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
        let reply = player(&format!("--seed {seed} --rank 30k")).run("play b Q16; genmove w");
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

/// The engine's moves for both colours, up to so many or to its resignation.
fn self_play(engine: &mut Gtp, most: usize) -> Vec<String> {
    let moves = ["b", "w"].iter().cycle().map(|colour| engine.ask(&format!("genmove {colour}")));
    moves.take(most).take_while(|reply| reply != "resign").collect()
}

#[test]
fn beginners_take_the_corners() {
    for seed in 0..8 {
        let moves = self_play(&mut player(&format!("--seed {seed} --rank 20k")), 35);
        for (columns, lines) in
            ["BCDE", "PQRS"].map(|columns| [(columns, 2..=5), (columns, 15..=18)]).concat()
        {
            let is_there = |point: &String| {
                columns.contains(&point[..1]) && lines.contains(&point[1..].parse().unwrap())
            };
            assert!(moves.iter().any(is_there), "{moves:?}");
        }
    }
}

#[test]
fn an_atari_is_missed_by_weaker_ranks_and_more_often_when_it_is_old() {
    // Black's three stones are in atari, and live by G4.
    let atari =
        "kalpa-variant chinese board=13; kalpa-setup black D4 E4 F4 H5 H3 K10 white C4 D5 E5 D3 E3 F3";
    let escapes = |rank: &str, moves: &str| {
        let reply = |seed| {
            player(&format!("--seed {seed} --rank {rank}")).run(&format!("{atari}; {moves}; genmove b"))
        };
        (0..30).filter(|&seed| reply(seed) == "G4").count()
    };
    let (new, old) = ("play w F5", "play w F5; play b L11; play w C11");
    let counts = [escapes("1d", new), escapes("12k", new), escapes("12k", old), escapes("30k", new)];
    let [dan, kyu, kyu_later, beginner] = counts;
    assert!(dan >= 28 && kyu > kyu_later && kyu > beginner && beginner > 0, "{counts:?}");
}

#[test]
fn a_rank_resigns_late_and_only_if_it_may() {
    let length = |flags: &str| {
        let mut engine = player(&format!("--seed 1 --visits 20 {flags}"));
        engine.ask("kalpa-variant chinese board=9 komi=120");
        self_play(&mut engine, 60).len()
    };
    let (full, rank) = (length("--level 10"), length("--rank 10k"));
    assert!(full < rank && (40..60).contains(&rank), "{full} {rank}");
    assert_eq!([length("--rank 10k --no-resign"), length("--level 5")], [60; 2]);
}
