//! Signatures of the searches and of the engine's choices. A refactoring keeps them. A change of strength alters
//! them, and quotes a match.

use std::process::Command;

use crate::common::{Gtp, KALPA};

/// The portable kernels give the same bits on every processor.
fn kalpa(rules: &str, options: &str) -> Command {
    let mut kalpa = Command::new(KALPA);
    kalpa.env("KALPA_KERNELS", "portable").args(options.split(' ')).args(["--rules", rules]);
    kalpa
}

fn search_signature(rules: &str, model: &str) -> String {
    let output = kalpa(rules, &format!("bench search --seconds 0 --model {model}")).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.lines().last().unwrap().starts_with("per_second "));
    text.lines().find_map(|line| line.strip_prefix("signature ")).unwrap().to_owned()
}

#[test]
fn the_search_by_playouts_is_unchanged() {
    assert_eq!(search_signature("chinese board=9", "none"), "32ed56e4c71c5d56");
}

#[test]
fn the_search_by_the_built_in_network_is_unchanged() {
    assert_eq!(search_signature("chinese board=9", "embedded"), "499ce9de4785a163");
}

#[test]
fn the_search_by_a_graph_network_is_unchanged() {
    assert_eq!(search_signature("hexgo board=hex:4", "embedded"), "7650fef7aa670f90");
}

/// Whole games, so that passing, the solver, levels and ranks all have their say.
#[test]
fn the_engine_s_choices_are_unchanged() {
    for (rules, player, game) in [
        (
            "japanese board=7",
            "--model embedded",
            "D4 E4 D3 D5 E5 C5 E6 E3 E2 F2 D2 F5 F6 F4 G5 G6 G7 G3 D6 C6 B4 D7 E7 C7 B6 G4 B5 G6 F1 F7 B7 C4 \
             C3 G2 pass G1 E1 pass pass",
        ),
        (
            "tromp_taylor board=5",
            "--model embedded",
            "C3 C4 B4 D3 C2 D5 E4 D2 D4 pass D1 pass C5 pass E2 pass E3 pass E5 pass pass",
        ),
        (
            "chinese board=5",
            "--model none",
            "B2 A2 A3 B3 A4 B5 B4 C3 C5 C4 A5 B5 A4 C2 C1 B1 A3 B4 D4 A5 D5 D1 D3 D2 E2 E4 E3 E1 E5 E4 D3 D4 \
             pass pass",
        ),
        (
            "chinese board=7",
            "--rank 12k",
            "D4 D5 C4 E5 E4 C5 F5 F6 F4 A4 B5 B4 B6 C6 C7 D7 B7 E6 B3 A6 A3 G5 G4 G6 E7 F7 pass pass",
        ),
        (
            "progressive_hexgo board=hex:4",
            "--level 4",
            "D4 C4 C5 B6 C6 D5 B7 D3 F1 E3 B5 E4 F3 B4 F2 E2 G1 C3 D1 B3 D2 G2 A4 C7 A7 pass F4 E5 F5 D6",
        ),
    ] {
        let options = format!("{player} --threads 1 --seed 1 --visits 8 --no-resign");
        let mut gtp = Gtp::spawn(&mut kalpa(rules, &options));
        let genmove = |_| {
            let colour = gtp.ask("kalpa-to_move");
            gtp.ask(&format!("genmove {colour}"))
        };
        assert_eq!(game.split(' ').map(genmove).collect::<Vec<_>>().join(" "), game, "{rules}");
    }
}
