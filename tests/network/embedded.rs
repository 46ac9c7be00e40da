//! The built-in network. It is retrained from time to time, so these ask only what any sound one knows.

use crate::common::Gtp;

fn start(rules: &str) -> Gtp {
    Gtp::start(&["--threads", "1", "--seed", "1", "--visits", "16", "--no-resign", "--rules", rules])
}

/// The numbers after `name` in the network's raw output.
fn raw(gtp: &mut Gtp, name: &str) -> Vec<f64> {
    let reply = gtp.ask("kata-raw-nn 0");
    let words = reply.split_whitespace().skip_while(|&word| word != name).skip(1);
    words.map_while(|word| word.parse().ok()).collect()
}

#[test]
fn it_is_under_four_megabytes() {
    assert!(include_bytes!("../../src/network/embedded.kalpa").len() < 4_000_000);
}

#[test]
fn it_opens_away_from_the_edge_on_any_board() {
    for (columns, lines) in [(5, 5), (9, 9), (9, 13), (19, 19), (25, 25)] {
        let point = start(&format!("chinese board=square:{columns}x{lines}")).ask("genmove black");
        let column = "ABCDEFGHJKLMNOPQRSTUVWXYZ".find(&point[..1]).unwrap() + 1;
        let line: usize = point[1..].parse().unwrap();
        assert!((3..columns - 1).contains(&column) && (3..lines - 1).contains(&line), "{point}");
    }
}

#[test]
fn it_knows_that_komi_helps_white() {
    assert!(raw(&mut start("chinese board=9 komi=-10"), "whiteWin")[0] < 0.3);
    assert!(raw(&mut start("chinese board=9 komi=25"), "whiteWin")[0] > 0.7);
}

#[test]
fn it_gives_each_side_of_a_wall_to_its_builder() {
    let mut gtp = start("chinese board=7");
    gtp.ask("kalpa-setup black C1 C2 C3 C4 C5 C6 C7 white D1 D2 D3 D4 D5 D6 D7");
    let owners = raw(&mut gtp, "whiteOwnership");
    assert_eq!(owners.len(), 49);
    assert!(owners.iter().enumerate().all(|(point, &white)| (white > 0.0) == (point % 7 >= 3)), "{owners:?}");
}

#[test]
fn a_stored_network_of_its_kind_gives_the_same_answers() {
    let mut gtp = Gtp::start(&["--model", "tests/data/stored-networks/go-1.kalpa"]);
    gtp.ask("boardsize 9");
    gtp.ask("play black E5");
    for (name, value) in [("whiteWin", 0.512), ("whiteLead", 0.546)] {
        assert!((raw(&mut gtp, name)[0] - value).abs() < 0.005, "{name}");
    }
}

#[test]
fn a_network_file_plays_where_it_suits_and_leaves_every_other_game_to_the_built_in_networks() {
    let evaluator = |gtp: &mut Gtp, rules: &str| {
        let description = gtp.run(&format!("kalpa-variant {rules}; gomill-describe_engine"));
        description.split("evaluator ").nth(1).unwrap().split(',').next().unwrap().to_owned()
    };
    for (file, own_game) in [("go-1", "chinese board=9"), ("graph-1", "atari board=6")] {
        let mut with_file = Gtp::start(&["--model", &format!("tests/data/stored-networks/{file}.kalpa")]);
        let (mut plain, name) = (Gtp::start(&[]), evaluator(&mut with_file, own_game));
        assert_ne!(name, evaluator(&mut plain, own_game));
        let presets = plain.ask("kalpa-variants");
        for preset in presets.lines().filter_map(|line| line.split_whitespace().next()) {
            let chosen = evaluator(&mut with_file, preset);
            assert!(chosen == name || chosen == evaluator(&mut plain, preset), "{file}, {preset}: {chosen}");
        }
        assert!(evaluator(&mut with_file, "hexgo").starts_with("kalpa-graph-b5c64"));
    }
}
