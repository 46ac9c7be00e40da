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
    assert_eq!(search_signature("chinese board=9", "embedded"), "70c66669e8d09380");
}

#[test]
fn the_search_by_a_graph_network_is_unchanged() {
    assert_eq!(search_signature("hexgo board=hex:4", "embedded"), "6328ddde8279ef27");
}

/// Whole games, so that passing, the solver, levels and ranks all have their say.
#[test]
fn the_engine_s_choices_are_unchanged() {
    for (rules, player, game) in [
        (
            "japanese board=7",
            "--model embedded",
            "D4 E4 D3 E5 D5 E3 E6 F6 E2 F2 D6 D2 C2 E1 F7 C3 B2 B3 A3 C1 B1 B4 D1 E2 B5 A2 C4 A4 A5 G6 A3 C1 \
             E7 D1 G7 F5 pass pass",
        ),
        (
            "tromp_taylor board=5",
            "--model embedded",
            "C3 C2 B2 D3 D2 C4 B3 E2 C1 D4 B4 pass C5 pass E3 E4 D5 pass E1 D1 E5 C2 B1 D2 B5 pass A3 pass \
             pass",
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
            "D4 E5 D5 E4 E3 F3 D3 D6 C6 F2 E6 F6 D7 E2 D2 D1 C1 E1 C2 F7 E7 pass pass",
        ),
        (
            "progressive_hexgo board=hex:4",
            "--level 4",
            "D4 E3 D3 C4 E4 C3 D5 E5 E2 F3 F4 G3 F5 G2 C2 E6 B4 C5 B5 B3 B6 C6 D6 B7 D7 A6 A7 A5 D2 G1 D1 F2 \
             G4 pass F4 E4 D4 C4 G3 G2 pass F5 C3 pass pass pass",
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
