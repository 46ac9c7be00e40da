//! Seeded random games: against a naive second implementation, and under random combinations of rules.

use super::naive::{Board, COLOURS, Game, Rules};
use crate::common::Gtp;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const KO: [&str; 7] =
    ["positional", "simple", "simple_strict", "situational", "natural_situational", "geneva", "none"];

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut words: Vec<_> = words.collect();
    words.sort_unstable();
    words.join(" ")
}

/// Boards so small that positions repeat all the time.
fn small_board(random: &mut Random) -> Board {
    let (width, height) = pick(random, &[(2, 2), (3, 1), (5, 1), (3, 2), (2, 4), (3, 3), (4, 3)]);
    match pick(random, &["square", "square", "square", "torus", "cylinder", "hex"]) {
        "hex" => Board::hex(2),
        kind => Board::grid(kind, width, height),
    }
}

/// Plays and takes back random moves in both implementations, comparing them after each.
/// Returns how many plays it saw refused for a reason other than an occupied point.
fn compare_random_game(kalpa: &mut Gtp, random: &mut Random, rules: &Rules) -> usize {
    let board = small_board(random);
    let Rules { players, suicide, capture, ko, recapture, cycle, series, passes_to_end } = rules;
    let mut story = format!(
        "kalpa-variant go board={} players={players} suicide={suicide} capture={capture} ko={ko} \
         recapture={recapture} cycle={cycle} series={series}",
        board.description
    );
    if passes_to_end != players {
        story += &format!(" passes_to_end={passes_to_end}");
    }
    kalpa.ask(&story);
    let mut games = vec![Game::new(&board, rules)];
    let mut refusals = 0;
    for _ in 0..50 {
        let game = &games[games.len() - 1];
        let mover = COLOURS[game.to_move];
        let plays =
            (0..board.names.len()).filter_map(|point| Some((&*board.names[point], game.after_play(point)?)));
        let mut moves: Vec<_> =
            plays.chain([("pass", game.after_pass())]).filter(|_| !game.is_over()).collect();

        let name = |point: usize| &*board.names[point];
        let mut expected = vec![
            ("kalpa-legal_moves".to_owned(), sorted(moves.iter().map(|(action, _)| *action))),
            ("kalpa-captured".to_owned(), sorted(game.captured.iter().copied().map(name))),
            ("kalpa-result".to_owned(), game.result().to_owned()),
        ];
        for (index, colour) in COLOURS[..*players].iter().enumerate() {
            let stones = (0..board.names.len()).filter(|&point| game.position()[point] == Some(index));
            expected.push((format!("list_stones {colour}"), sorted(stones.map(name))));
        }
        for (question, answer) in expected {
            assert_eq!(kalpa.sorted(&question), answer, "{story}; {question}");
        }
        let count: Vec<_> =
            COLOURS.iter().zip(game.areas()).map(|(colour, area)| format!("{colour} {area}")).collect();
        assert_eq!(kalpa.ask("kalpa-count"), count.join(" "), "{story}");

        if !game.is_over() {
            assert_eq!(kalpa.ask("kalpa-to_move"), mover, "{story}");
            let refused =
                |&point: &usize| game.position()[point].is_none() && game.after_play(point).is_none();
            for point in (0..board.names.len()).filter(refused) {
                let command = format!("play {mover} {}", name(point));
                assert_eq!(kalpa.try_ask(&command), Err("illegal move".to_owned()), "{story}; {command}");
                refusals += 1;
            }
        }
        let command = if moves.is_empty() || (games.len() > 1 && random.random_ratio(1, 8)) {
            games.pop();
            "undo".to_owned()
        } else {
            let (action, next) = moves.swap_remove(random.random_range(0..moves.len()));
            games.push(next);
            format!("play {mover} {action}")
        };
        story += &format!("; {command}");
        assert_eq!(kalpa.try_ask(&command), Ok(String::new()), "{story}");
    }
    refusals
}

#[test]
fn every_ko_rule_agrees_with_the_naive_implementation() {
    let (mut kalpa, mut random) = (Gtp::start(&[]), Random::seed_from_u64(1));
    for ko in KO {
        let play = |_| {
            let rules = Rules {
                players: 2,
                suicide: random.random(),
                capture: "normal",
                ko,
                recapture: pick(&mut random, &["free", "free", "simple"]),
                cycle: pick(&mut random, &["continue", "continue", "no_result"]),
                series: "1111",
                passes_to_end: pick(&mut random, &[2, 3]),
            };
            compare_random_game(&mut kalpa, &mut random, &rules)
        };
        assert!((0..10).map(play).sum::<usize>() > 0, "{ko} never refused a play");
    }
}

#[test]
fn combined_rule_parts_agree_with_the_naive_implementation() {
    let (mut kalpa, mut random) = (Gtp::start(&[]), Random::seed_from_u64(2));
    for _ in 0..80 {
        let players = pick(&mut random, &[2, 2, 3]);
        let rules = Rules {
            players,
            suicide: random.random(),
            capture: pick(&mut random, &["normal", "simultaneous", "one_eyed", "atari"]),
            ko: pick(&mut random, &KO),
            recapture: pick(&mut random, &["free", "free", "simple", "delayed", "stoical", "stoical_larger"]),
            cycle: pick(&mut random, &["continue", "continue", "no_result", "draw"]),
            series: pick(&mut random, &["1111", "1111", "1111", "1222", "1234", "2", "112", "31"]),
            passes_to_end: players,
        };
        compare_random_game(&mut kalpa, &mut random, &rules);
    }
}

/// Each key, with values to try.
const SETTINGS: [(&str, &str); 29] = [
    ("komi", "0 -3 0.5 1000"),
    ("scoring", "area territory sunjang"),
    ("tax", "none seki all"),
    ("button", "true"),
    ("handicap_bonus", "n n-1"),
    ("dead_stones", "alive agreed"),
    ("suicide", "true false"),
    ("ko", "positional simple simple_strict situational natural_situational geneva none"),
    ("recapture", "free simple delayed no_ko stoical stoical_larger"),
    ("cycle", "continue no_result draw"),
    ("players", "2 3"),
    ("first", "b w"),
    ("pass", "true false"),
    ("passes_to_end", "1 3"),
    ("pie", "true false"),
    ("capture", "normal alak simultaneous one_eyed atari none forbidden"),
    ("rosettes", "true false"),
    ("series", "1111 1234 1222 1357 2 1212 3(112) thue_morse"),
    ("setup", "empty cross b:A1 w:A1,B1/b:B2 r:B1"),
    ("head_start", "1 3 scaled"),
    ("atari_stop", "off enemy either"),
    ("separate_groups", "true"),
    ("daggers", "0 1 3"),
    ("blunt", "true false"),
    ("paired", "true"),
    ("reach", "knight adjacent none"),
    ("goal", "none opposite_sides three_sides captures last_play kill_all"),
    ("captures_to_win", "1 3"),
    ("bonus", "none sweep centre_and_corners"),
];

const BOARDS: &str = "square:1 square:3 square:4 square:4x2 line:6 torus:3 torus:2x1 cylinder:3 hex:1 hex:2 hex:3 \
                      honeycomb:1 medusa:2 edges:a/b,b/c,c/a,c/d,lone";

#[test]
fn any_combination_of_rules_is_refused_by_name_or_plays_to_an_end() {
    let (mut kalpa, mut random) =
        (Gtp::start(&["--threads", "1", "--visits", "12", "--seed", "1"]), Random::seed_from_u64(3));
    let presets = kalpa.ask("kalpa-variants");
    let presets: Vec<_> = presets.lines().filter_map(|line| line.split_whitespace().next()).collect();
    let word =
        |random: &mut Random, words: &str| pick(random, &Vec::from_iter(words.split_whitespace())).to_owned();
    let (mut played, mut refused) = (0, 0);
    for _ in 0..400 {
        let mut story =
            format!("kalpa-variant {} board={}", pick(&mut random, &presets), word(&mut random, BOARDS));
        for _ in 0..random.random_range(0..5) {
            let (key, values) = pick(&mut random, &SETTINGS);
            story += &format!(" {key}={}", word(&mut random, values));
        }
        if let Err(reason) = kalpa.try_ask(&story) {
            let keys = SETTINGS.iter().map(|(key, _)| *key).chain(["board"]);
            assert!(keys.into_iter().any(|key| reason.contains(&format!("{key}="))), "{story}: {reason}");
            refused += 1;
            continue;
        }
        for number in 0.. {
            let legal = kalpa.ask("kalpa-legal_moves");
            if legal.is_empty() {
                break;
            }
            assert!(number < 5000, "no end: {story}");
            let mover = kalpa.ask("kalpa-to_move");
            if number % 16 == 3 {
                let chosen = kalpa.ask(&format!("reg_genmove {mover}"));
                let known = legal.split_whitespace().chain(["resign"]).any(|action| action == chosen);
                assert!(known, "{story}; genmove gave {chosen}");
            }
            let command = format!("play {mover} {}", word(&mut random, &legal));
            story += &format!("; {command}");
            assert_eq!(kalpa.try_ask(&command), Ok(String::new()), "{story}");
        }
        assert_ne!(kalpa.ask("kalpa-result"), "ongoing", "{story}");
        played += 1;
    }
    assert!(played > 100 && refused > 50, "{played} played and {refused} refused");
}
