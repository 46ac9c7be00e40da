//! `kata-raw-nn` with a graph network.

use crate::common::Gtp;

/// The numbers after `name`, with NaN for what is illegal.
fn field(reply: &str, name: &str) -> Vec<f64> {
    let words = reply.split_whitespace().skip_while(|&word| word != name).skip(1);
    words.map_while(|word| word.parse().ok()).collect()
}

#[test]
fn the_policy_covers_every_kind_of_step_on_any_board() {
    let mut gtp = Gtp::start(&[]);
    for (game, extra) in [
        ("gonnect; play b G7", Some("policySwap")),
        ("multi_hexgo; play b F6; play w F7", None),
        (
            "medusa; play b E7; play w pass; play b pass; play w M9; play w pass; play b F7",
            Some("policyFirst"),
        ),
    ] {
        let reply = gtp.run(&format!("kalpa-variant {game}; kata-raw-nn 0"));
        let points = gtp.ask("kalpa-points").split_whitespace().count();
        assert_eq!(
            [field(&reply, "policy").len(), field(&reply, "whiteOwnership").len()],
            [points; 2],
            "{game}"
        );
        let shares = ["policy", "policyPass"].into_iter().chain(extra).flat_map(|name| field(&reply, name));
        assert!((shares.filter(|share| !share.is_nan()).sum::<f64>() - 1.0).abs() < 1e-3, "{game}: {reply}");
        assert!(extra.is_none_or(|name| reply.contains(name)), "{game}");
    }
}

#[test]
fn the_figures_are_white_s_whoever_is_to_move() {
    let mut gtp = Gtp::start(&["--rules", "hexgo komi=40"]);
    gtp.ask("kalpa-setup white F6 F7 F5 E6 G6");
    for colour in ["black", "white"] {
        let reply = gtp.ask(&format!("kata-raw-nn {colour} 0"));
        assert!(field(&reply, "whiteWin")[0] > 0.8 && field(&reply, "whiteLead")[0] > 10.0, "{reply}");
        assert!(field(&reply, "whiteOwnership")[45] > 0.3 && field(&reply, "policy")[45].is_nan(), "{reply}");
    }
}

#[test]
fn a_learnt_file_answers_in_its_own_game() {
    let raw = |flags: &[&str]| Gtp::start(flags).run("kalpa-variant atari board=6; kata-raw-nn 0");
    assert_ne!(raw(&["--model", "tests/data/stored-networks/graph-1.kalpa"]), raw(&[]));
}

#[test]
fn the_lead_follows_the_komi() {
    let mut gtp = Gtp::start(&[]);
    for game in ["hexgo", "trigo", "three_liberty", "rosette", "dots board=20", "one_eyed", "paper"] {
        let [low, high] = [-20, 20].map(|komi| {
            field(&gtp.run(&format!("kalpa-variant {game}; komi {komi}; kata-raw-nn 0")), "whiteLead")[0]
        });
        assert!((28.0..56.0).contains(&(high - low)), "{game}: {low} and {high}");
    }
}
