//! The built-in networks as players of the variants. Every search is seeded and limited by visits.

use crate::common::Gtp;

fn player(rules: &str, visits: u32) -> Gtp {
    Gtp::start(&["--rules", rules, "--visits", &visits.to_string(), "--threads", "1", "--seed", "1"])
}

/// The lead that the search finds for Black, who is to move.
fn lead(rules: &str, setup: &str) -> f64 {
    let report = player(rules, 8).run(&format!("kalpa-setup {setup} to_move b; kata-search_analyze b"));
    report.split_whitespace().skip_while(|&word| word != "scoreLead").nth(1).unwrap().parse().unwrap()
}

#[test]
fn a_sharp_dagger_is_kept_in_the_opening_and_a_blunt_one_is_not() {
    for board in [9, 19] {
        let play = player(&format!("dagger board={board}"), 100).ask("genmove b");
        assert!(!play.contains('+'), "{play} on {board}");
    }
    assert!(player("blunt_dagger board=9", 100).ask("genmove b").contains('+'));
}

#[test]
fn a_dagger_fills_two_eyes_although_neither_stone_could_stand_alone() {
    let mut engine = player("dagger board=7x5 komi=0.5", 400);
    engine.ask("kalpa-setup white A2 B2 C2 D2 B1 D1 black A3 B3 C3 D3 E3 E2 E1 to_move b");
    assert_eq!(engine.ask("genmove b"), "A1+C1");
}

#[test]
fn tibetan_go_s_centre_is_taken_once_it_is_within_reach() {
    let stones = "black C7 C15 G3 L15 P3 P11 L10 white C3 C11 G15 L3 P7 P15 G8";
    assert_eq!(player("tibetan", 200).run(&format!("kalpa-setup {stones} to_move b; genmove b")), "J9");
}

#[test]
fn a_lost_corner_counts_in_tibetan_go() {
    let stones = "black C7 G3 L15 P3 P11 white C3 C11 G15 L3 P7 P15 C15 C14 D15 B16";
    let cost = lead("tibetan bonus=none", stones) - lead("tibetan", stones);
    assert!((10.0..25.0).contains(&cost), "{cost}");
}

#[test]
fn a_network_takes_the_pie_rule_s_swap_only_after_a_strong_stone() {
    assert_eq!(player("hexgonnect", 100).run("play b F6; genmove w"), "swap");
    assert_ne!(player("hexgonnect", 100).run("play b A6; genmove w"), "swap");
}
