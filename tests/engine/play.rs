//! The engine as a player. Every search here is seeded and limited by visits, so the results never vary.

use crate::common::Gtp;

fn player(rules: &str, visits: u32, more: &[&str]) -> Gtp {
    let visits = visits.to_string();
    let flags = ["--rules", rules, "--visits", &visits, "--threads", "1", "--seed", "1", "--model", "none"];
    Gtp::start(&[&flags, more].concat())
}

/// Lets the engine play every colour until the game ends, and returns its replies.
fn self_play(engine: &mut Gtp, most_actions: usize) -> Vec<String> {
    let mut replies = Vec::new();
    while engine.ask("kalpa-result") == "ongoing" {
        assert!(replies.len() < most_actions, "no end after {replies:?}");
        let colour = engine.ask("kalpa-to_move");
        replies.push(engine.ask(&format!("genmove {colour}")));
    }
    replies
}

#[test]
fn every_preset_is_played_to_its_end() {
    for rules in crate::common::small_games() {
        let mut engine = player(&rules, 8, &["--no-resign"]);
        let points = engine.ask("kalpa-points").split_whitespace().count();
        let replies = self_play(&mut engine, 60 + 8 * points);
        assert!(replies.iter().filter(|reply| *reply != "pass").count() >= 2, "{rules}: {replies:?}");
    }
}

#[test]
fn two_networks_do_not_exchange_jumps_for_ever() {
    for seed in 1..=6 {
        let mut engine = crate::common::player(&format!("--visits 16 --no-resign --seed {seed}"));
        engine.ask("kalpa-variant medusa board=medusa:6");
        assert!(self_play(&mut engine, 500).iter().any(|reply| reply.contains('-')), "{seed}");
    }
}

#[test]
fn a_seed_repeats_a_game_and_another_changes_it() {
    let game = |seed: &str| {
        let flags =
            ["--rules", "chinese board=7", "--visits", "30", "--threads", "1", "--no-resign", "--seed", seed];
        self_play(&mut Gtp::start(&[&flags[..], &["--model", "none"]].concat()), 300)
    };
    assert_eq!(game("5"), game("5"));
    assert_ne!(game("5"), game("6"));
}

#[test]
fn a_pass_in_the_opening_is_not_answered_with_a_pass() {
    let mut engine = player("chinese board=9", 300, &[]);
    assert_ne!(engine.run("play b E5; play w pass; genmove b"), "pass");
}

#[test]
fn a_series_is_not_given_up_while_the_opponent_s_could_take_the_board() {
    let mut engine = player("progressive", 300, &[]);
    assert_ne!(engine.run("kalpa-setup black C3 C5 C7 E3 E5 E7 G3 G5 G7 turn 41; genmove b"), "pass");
}

#[test]
fn the_last_dame_is_filled_and_then_the_engine_passes() {
    for rules in ["chinese", "japanese"] {
        let mut engine = player(&format!("{rules} board=7x5 komi=0.5"), 600, &["--no-resign"]);
        engine.ask("kalpa-setup black B1 B2 B3 B4 B5 A2 A4 C1 C2 C3 C4 C5 D1 D2 white F1 F2 F3 F4 F5 G2 G4 E1 E2 E3 E4 E5 D4 D5");
        assert_eq!(engine.ask("genmove b"), "D3", "{rules}");
        assert_eq!(engine.ask("genmove w"), "pass", "{rules}");
        assert_eq!(engine.ask("genmove b"), "pass", "{rules}");
    }
}

#[test]
fn a_hopeless_game_is_resigned_unless_that_is_forbidden() {
    let moves = "play b C1; play w D1; play b C2; play w D2; play b C3; play w D3; play b C4; play w D4; play b C5; genmove w";
    assert_eq!(player("chinese board=5 komi=-40", 200, &[]).run(moves), "resign");
    assert_ne!(player("chinese board=5 komi=-40", 200, &["--no-resign"]).run(moves), "resign");
}

#[test]
fn a_three_point_eye_space_is_killed_at_its_middle() {
    let mut engine = player("chinese board=7x4 komi=0.5", 600, &[]);
    engine.ask("kalpa-setup white A2 B2 C2 D2 D1 black A3 B3 C3 D3 E3 E2 E1 B4 D4 F2 G2");
    assert_eq!(engine.ask("genmove b"), "B1");
}

#[test]
fn each_goal_is_taken_when_it_is_one_action_away() {
    let cases = [
        ("gonnect board=5", "black C1 C2 C4 C5 white A3 B3 D3 E3", "C3"),
        ("atari board=5", "black B3 D3 C2 white C3 A1 E5", "C4"),
        ("dots board=7", "black C4 E4 D3 white D4 A1 G7", "D5"),
        ("dagger board=5x3 komi=0.5", "white A2 B2 C2 D2 B1 D1 black A3 B3 C3 D3 E3 E2 E1", "A1+C1"),
    ];
    for (rules, stones, wanted) in cases {
        let mut engine = player(&format!("{rules} pie=false"), 1500, &["--no-resign"]);
        engine.ask(&format!("kalpa-setup {stones}"));
        assert_eq!(engine.ask("genmove b"), wanted, "{rules}");
    }
}

#[test]
fn a_strong_first_stone_is_swapped_and_a_weak_one_is_not() {
    assert_eq!(player("gonnect board=5", 2000, &[]).run("play b C3; genmove w"), "swap");
    assert_ne!(player("gonnect board=5", 2000, &[]).run("play b A1; genmove w"), "swap");
}

#[test]
fn free_handicap_stones_are_distinct_and_off_the_edge() {
    let stones = Gtp::start(&[]).ask("place_free_handicap 17");
    let distinct: std::collections::BTreeSet<&str> = stones.split_whitespace().collect();
    assert_eq!(distinct.len(), 17);
    assert!(
        distinct
            .iter()
            .all(|point| !"ABST".contains(&point[..1]) && (3..=17).contains(&point[1..].parse().unwrap()))
    );
}
