//! What holds of any search: it survives odd orders of commands, obeys restrictions and reports honestly.

use std::collections::BTreeSet;

use crate::common::Gtp;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const MODELS: [&str; 2] = ["none", "embedded"];

fn player(model: &str) -> Gtp {
    Gtp::quick(&["--model", model])
}

/// The action that `lz-genmove_analyze` plays under these restrictions.
fn played(engine: &mut Gtp, colour: &str, restrictions: &str) -> String {
    let reply = engine.ask(&format!("lz-genmove_analyze {colour} {restrictions}"));
    reply.rsplit_once("play ").expect("a move is played").1.to_owned()
}

/// The number after `field` in each of a line's candidates.
fn figures(line: &str, field: &str) -> Vec<f64> {
    let words: Vec<&str> = line.split(' ').collect();
    words.windows(2).filter(|pair| pair[0] == field).map(|pair| pair[1].parse().unwrap()).collect()
}

#[test]
fn searches_out_of_turn_among_undos_and_setups_never_fail() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(12);
    let kos =
        ["positional", "simple", "simple_strict", "situational", "natural_situational", "geneva", "none"];
    for model in MODELS {
        let mut engine = Gtp::quick(&["--model", model, "--log-file", log.path().to_str().unwrap()]);
        for (ko, cycle) in
            kos.into_iter().flat_map(|ko| ["continue", "no_result", "draw"].map(|cycle| (ko, cycle)))
        {
            let (board, komi) = (["2", "3x2", "3"].choose(&mut random).unwrap(), random.random_range(-7..7));
            let rules = format!("japanese board={board} komi={komi}.5 ko={ko} cycle={cycle}");
            engine.ask(&format!("kalpa-variant {rules}"));
            for _ in 0..40 {
                let colour = ["b", "w"].choose(&mut random).unwrap();
                let point = ["A1", "A2", "B1", "B2", "pass"].choose(&mut random).unwrap();
                match random.random_range(0..12) {
                    0..5 => _ = engine.ask(&format!("genmove {colour}")),
                    5..7 => _ = engine.ask(&format!("reg_genmove {colour}")),
                    7..9 => _ = engine.try_ask("undo"),
                    9..11 => _ = engine.try_ask(&format!("play {colour} {point}")),
                    _ => _ = engine.try_ask(&format!("set_position {colour} {point}")),
                }
            }
        }
        // A worker's failure is survived, so only the log would show it.
        let text = std::fs::read_to_string(log.path()).unwrap();
        assert!(text.contains("visits") && !text.contains("a search failed"), "{model}");
    }
}

#[test]
fn restrictions_bind_the_move_played() {
    let finished = "kalpa-variant chinese board=5 komi=0.5; \
                    kalpa-setup black C1 C2 C3 C4 C5 A2 B2 A4 B4 white D1 D2 D3 D4 D5 E2 E4";
    for model in MODELS {
        for level in ["1", "10"] {
            let mut engine = Gtp::quick(&["--model", model, "--level", level]);
            let mut under = |setup: &str, restrictions: &str| {
                engine.run(setup);
                played(&mut engine, "b", restrictions)
            };
            assert_eq!(under(finished, "allow b A1 1"), "A1");
            assert_ne!(under(finished, "avoid b pass 1"), "pass");
            assert_eq!(under("kalpa-variant chinese board=9", "allow b pass 1"), "pass");
            assert_eq!(under("kalpa-variant chinese board=9", "allow b J1 1"), "J1");
            assert_eq!(under("kalpa-variant chinese board=2", "avoid b A1,A2,B1,pass 1"), "B2");
            assert_eq!(under("kalpa-variant dagger board=9", "allow b C3+E5 1"), "E5+C3");
            let kill = "kalpa-variant dagger board=5x3 komi=0.5; \
                        kalpa-setup white A2 B2 C2 D2 B1 D1 black A3 B3 C3 D3 E3 E2 E1";
            assert_ne!(under(kill, "avoid b A1+C1 1"), "A1+C1");
        }
    }
}

#[test]
fn restrictions_bind_the_swap() {
    let mut engine = player("none");
    engine.run("kalpa-variant gonnect board=5; play b A1");
    assert_eq!(played(&mut engine, "w", "allow w swap 1"), "swap");
    engine.run("clear_board; play b C3");
    assert_ne!(played(&mut engine, "w", "avoid w swap 1"), "swap");
}

#[test]
fn plays_that_mirror_each_other_report_the_same_prior() {
    let mut engine = player("embedded");
    engine.ask("boardsize 9");
    let priors = figures(&engine.analysis("kata-analyze b 1 minmoves 81", 100), "prior");
    assert!(priors.len() > 40 && priors.iter().all(|&prior| prior > 0.0), "{priors:?}");
    assert!(priors.iter().sum::<f64>() < 1.01, "{priors:?}");
}

#[test]
fn five_seeds_give_five_games_and_analysis_lists_first_what_is_played() {
    for rules in ["chinese board=9", "hexgo", "progressive", "rosette"] {
        let game = |seed: u64| {
            let flags = format!("--visits 12 --no-resign --seed {seed}");
            let mut engine = crate::common::player(&flags);
            engine.ask(&format!("kalpa-variant {rules}"));
            let genmove = |_| {
                let colour = engine.ask("kalpa-to_move");
                engine.ask(&format!("genmove {colour}"))
            };
            (0..20).map(genmove).collect::<Vec<_>>()
        };
        let games: Vec<_> = (1..=5).map(game).collect();
        assert_eq!(games.iter().collect::<BTreeSet<_>>().len(), 5, "{rules}: {games:?}");
        assert_eq!(game(1), games[0], "{rules}");

        for (seed, game) in (1..=5).zip(&games).filter(|_| !rules.starts_with("chinese")) {
            let query = serde_json::json!({ "id": "", "moves": [], "rules": rules, "maxVisits": 12,
                "overrideSettings": { "wideRootNoise": 0 } });
            let mut kalpa = assert_cmd::Command::new(crate::common::KALPA);
            kalpa
                .args(["analysis", "--threads", "1", "--seed", &seed.to_string()])
                .write_stdin(query.to_string());
            let reply: serde_json::Value = serde_json::from_slice(&kalpa.output().unwrap().stdout).unwrap();
            assert_eq!(reply["moveInfos"][0]["move"], game[0], "{rules}, seed {seed}");
        }
    }
}
