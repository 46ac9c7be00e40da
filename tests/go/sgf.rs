//! `printsgf` then `loadsgf` gives the same game back, and other programs can read what we write.

use std::fs;

use crate::common::Gtp;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use sgf_parse::go::{Move, Point, Prop};

/// All that GTP shows of a game.
fn view(kalpa: &mut Gtp) -> Vec<Result<String, String>> {
    let questions = "kalpa-rules;showboard;kalpa-to_move;kalpa-legal_moves;kalpa-captured;kalpa-count;\
                     kalpa-result;captures black;captures white";
    questions.split(';').map(|question| kalpa.try_ask(question)).collect()
}

fn play_at_random(kalpa: &mut Gtp, random: &mut Random, moves: usize) {
    for _ in 0..moves {
        let legal = kalpa.ask("kalpa-legal_moves");
        let legal: Vec<_> = legal.split_whitespace().collect();
        let Some(&any) = legal.choose(random) else { break };
        // Left to chance, these would hardly ever come up.
        let rare = legal.iter().find(|action| action.contains('-') || **action == "swap").copied();
        let pass = legal.iter().find(|action| **action == "pass").copied();
        let action = rare.or(pass.filter(|_| random.random_ratio(1, 10))).unwrap_or(any);
        let mover = kalpa.ask("kalpa-to_move");
        kalpa.ask(&format!("play {mover} {action}"));
        if random.random_ratio(1, 10) {
            let _ = kalpa.try_ask(&format!("play {mover} pass"));
        }
    }
}

/// Loads the game into `copy`, and compares the two at every move back to the start.
fn assert_round_trip(original: &mut Gtp, copy: &mut Gtp) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.sgf");
    original.ask(&format!("printsgf {}", file.display()));
    let text = fs::read_to_string(&file).unwrap();
    assert_eq!(sgf_parse::go::parse(&text).map(|games| games.len()), Ok(1), "{text}");
    copy.ask(&format!("loadsgf {}", file.display()));
    assert_eq!(copy.ask("printsgf"), original.ask("printsgf"));
    loop {
        assert_eq!(view(copy), view(original), "{text}");
        let undone = original.try_ask("undo");
        assert_eq!(copy.try_ask("undo"), undone, "{text}");
        if undone.is_err() {
            break;
        }
    }
}

#[test]
fn every_preset_and_board_kind_comes_back_with_its_history() {
    let (mut original, mut copy, mut random) = (Gtp::start(&[]), Gtp::start(&[]), Random::seed_from_u64(1));
    let presets = original.ask("kalpa-variants");
    let presets = presets.lines().filter_map(|line| line.split_whitespace().next());
    let presets =
        presets.map(|name| if name.contains("dagger") { format!("{name} board=7") } else { name.to_owned() });
    let others = [
        "chinese board=52x3 komi=375",
        "japanese board=line:9 komi=3.75 ko=positional",
        "aga board=cylinder:4x3 button=true",
        "go board=hex:3 komi=-0.5",
        "go board=edges:tt/aa,aa/x-1,x-1/é.2,lone daggers=2",
        "trigo board=hex:3 paired=true",
        "medusa board=medusa:4 komi=-2 first=w",
        "dots board=5",
        "paper board=4",
        "dots board=6 setup=cross",
        "go board=edges:a/b,b/c,c/d,d/e setup=b:a/w:e series=1(21)",
        "go board=5 series=thue_morse scoring=sunjang",
    ];
    for rules in presets.chain(others.map(str::to_owned)) {
        original.ask(&format!("kalpa-variant {rules}"));
        play_at_random(&mut original, &mut random, 16);
        assert_round_trip(&mut original, &mut copy);
    }
}

#[test]
fn setups_handicaps_and_tolerated_moves_come_back() {
    let (mut original, mut copy) = (Gtp::start(&["--lenient"]), Gtp::start(&[]));
    for commands in [
        "kalpa-variant chinese board=9; fixed_handicap 3; play w E5",
        "kalpa-variant chinese board=9; play b C3; play b G7; play w E5",
        "kalpa-variant chinese board=9; play w C3; play w G7; play b pass; play w pass; play b A1",
        "kalpa-variant chinese board=2; play b A1; play w B2; play b B1; play w A2; play b A1; play w B1; play b A1",
        "kalpa-variant japanese board=5; kalpa-setup black A1 white A2 B1 to_move white captures 3 4",
        "kalpa-variant progressive; kalpa-setup black A1 turn 4 to_move white; play w B2; play w C2",
        "kalpa-variant multi_hexgo; kalpa-setup black F6 red F7 to_move red; play r F8",
        "kalpa-variant tibetan; kalpa-setup; play w A1",
    ] {
        original.run(commands);
        assert_round_trip(&mut original, &mut copy);
    }
}

#[test]
fn a_record_holds_its_graph_and_needs_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let (graph, record) = (folder.path().join("board.txt"), folder.path().join("game.sgf"));
    fs::write(&graph, "a b\nb c\nlone\n").unwrap();
    let (graph_name, record_name) = (graph.display(), record.display());
    Gtp::start(&[])
        .run(&format!("kalpa-variant go board=graph:{graph_name}; play b c; printsgf {record_name}"));
    fs::remove_file(&graph).unwrap();
    let mut kalpa = Gtp::start(&[]);
    assert_eq!(kalpa.run(&format!("loadsgf {record_name}; list_stones black")), "C");
    assert_eq!(kalpa.sorted("kalpa-neighbours b"), "A C");
    assert_eq!(kalpa.sorted("kalpa-points"), "A B C LONE");
}

#[test]
fn plain_go_is_standard_sgf() {
    let commands = "kalpa-variant japanese board=13x9; komi 0.5; set_free_handicap C3 L7; play w J1; play b pass; printsgf";
    let games = sgf_parse::go::parse(&Gtp::start(&[]).run(commands)).unwrap();
    games[0].validate().unwrap();
    let properties: Vec<_> = games[0].main_variation().flat_map(|node| node.properties().cloned()).collect();
    assert!(!properties.iter().any(|property| matches!(property, Prop::Unknown(..) | Prop::Invalid(..))));
    for expected in [
        Prop::SZ((13, 9)),
        Prop::KM(0.5),
        Prop::HA(2),
        Prop::RU("Japanese".into()),
        Prop::AB([Point { x: 2, y: 6 }, Point { x: 10, y: 2 }].into()),
        Prop::W(Move::Move(Point { x: 8, y: 8 })),
        Prop::B(Move::Pass),
    ] {
        assert!(properties.contains(&expected), "{expected:?} is not in {properties:?}");
    }
}
