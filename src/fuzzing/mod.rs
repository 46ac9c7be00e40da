//! What must hold for any bytes given to a parser. `fuzz/` drives these with libFuzzer, and `tests` with seeded
//! mutations. No ordinary build has this module.

#[cfg(test)]
mod tests;

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::review::{Review, problem};
use crate::engine::{Engine, ModelOption, Options};
use crate::go::game::Game;
use crate::go::random::Random;
use crate::go::records::{Collection, Record, ServerFormat, Tree};
use crate::go::rules::Rules;
use crate::go::topology::Shape;
use crate::network::KataGoNetwork;
use crate::network::graph::GraphNetwork;
use crate::search::{GraphEvaluator, GumbelSearch};

/// Words of commands that touch files, or that are meant to run for as long as they are told to.
const UNWANTED: [&str; 7] = ["set-param", "sgf", "graph", "solve", "perft", "param_search", "quit"];

fn quick_engine() -> Engine {
    let options = Options {
        threads: 1,
        seconds: Some(Duration::from_millis(20)),
        visits: Some(3),
        seed: Some(1),
        model: ModelOption::None,
        memory_mb: 16,
        ..Options::default()
    };
    Engine::new("chinese board=5".parse().unwrap(), options).unwrap()
}

/// A session survives any input, and still answers afterwards.
pub fn gtp(bytes: &[u8]) {
    let letters: Vec<u8> = bytes.iter().filter(|byte| byte.is_ascii_graphic()).copied().collect();
    let letters = String::from_utf8_lossy(&letters).to_ascii_lowercase();
    if UNWANTED.iter().any(|word| letters.contains(word)) {
        return;
    }
    let (input, mut output) = ([bytes, b"\nprintsgf\n4321 name\n"].concat(), Vec::new());
    crate::protocol::gtp::serve(quick_engine(), Default::default(), Cursor::new(input), &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    assert!(output.ends_with("\n\n=4321 kalpa\n\n"), "{output}");
    assert!(output.split_terminator("\n\n").all(|response| response.starts_with(['=', '?'])), "{output}");
}

/// Any lines are answered with JSON objects, and disturb no later query.
pub fn analysis(bytes: &[u8]) {
    if String::from_utf8_lossy(bytes).contains("maxTime") {
        return;
    }
    let engine = quick_engine();
    let last = b"\n{\"id\":\"last query\",\"moves\":[],\"rules\":\"go board=3\"}";
    let mut output = Vec::new();
    crate::protocol::analysis::serve(&engine, Default::default(), &[bytes, last].concat()[..], &mut output)
        .unwrap();
    let replies: Vec<serde_json::Map<_, _>> =
        str::from_utf8(&output).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut errors = replies.iter().filter_map(|reply| reply.get("error"));
    assert!(errors.all(|text| !text.to_string().ends_with("failed\"")));
    let mut to_last = replies.iter().filter(|reply| reply.get("id") == Some(&"last query".into()));
    assert!(to_last.any(|reply| reply.contains_key("rootInfo")));
}

/// Whatever a config holds, its settings are taken or refused.
pub fn config(bytes: &[u8]) {
    let (text, mut config) =
        (crate::files::decode_text(bytes), crate::protocol::katago_config::KataGoConfig::default());
    let (_, _, mut options) = (config.add_file(&text), config.add_list(&text), Options::default());
    for (key, value) in config.into_entries() {
        let before = options.param(&key).ok();
        assert!(options.set_param(&key, &value).is_ok() || options.param(&key).ok() == before);
    }
    let params = options.params.search;
    assert!(options.threads > 0 && params.root_temperature > 0.0 && params.playout_doubling.abs() <= 3.0);
}

/// Whatever is read can be written and read again, as a tree and as a game.
pub fn sgf(bytes: &[u8]) {
    Collection::new(bytes).flatten().for_each(check_tree);
}

/// As [`sgf`], for any bytes taken as GIB.
pub fn gib(bytes: &[u8]) {
    ServerFormat::Gib.read(bytes).into_iter().for_each(check_tree);
}

/// As [`sgf`], for any bytes taken as NGF.
pub fn ngf(bytes: &[u8]) {
    ServerFormat::Ngf.read(bytes).into_iter().for_each(check_tree);
}

/// As [`sgf`], for any bytes taken as UGF.
pub fn ugf(bytes: &[u8]) {
    ServerFormat::Ugf.read(bytes).into_iter().for_each(check_tree);
}

/// Rules that are accepted print as themselves, and can be played under.
pub fn rules(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(rules) = Rules::parse_without_files(&text) {
        check_rules(rules, bytes.len() as u64);
    }
    if let Ok(read) = crate::go::rules::KataGoRules::parse(&text, &Rules::default()) {
        check_rules(read.rules, bytes.len() as u64);
    }
}

/// A graph file that is accepted is a board like any other.
pub fn graph(bytes: &[u8]) {
    if let Ok(board) = Shape::from_graph_file(bytes) {
        check_rules(Rules { board, ..Rules::default() }, bytes.len() as u64);
    }
}

/// A script's commands are single lines, and its patterns match or are refused. A selection of tests is never empty.
pub fn script(bytes: &[u8]) {
    let text = crate::files::decode_text(bytes);
    if let Ok(selection) = text.parse::<crate::harness::regress::selection::TestSelection>() {
        assert!(selection.check(&[]).is_err());
    }
    for step in crate::harness::regress::script::parse(&text).into_iter().flatten() {
        assert!(!step.command.is_empty() && !step.command.contains('\n'));
        assert!(crate::protocol::gtp::split_comment(step.command.as_bytes()).1.is_empty());
        if let Some(expectation) = step.expectation {
            let _ = expectation.is_met_by(&Ok("A1 pass".to_owned()));
            let _ = expectation.is_met_by(&Err("illegal move".to_owned()));
        }
    }
}

/// A network that is accepted can be run, and gives an ownership within its range.
pub fn network(bytes: &[u8]) {
    let game = Game::new("chinese board=square:4x3".parse().unwrap()).unwrap();
    if let Ok(network) = crate::network::HumanNetwork::read(bytes) {
        let profile = crate::network::HumanProfile::Professionals { year: 2000 };
        let policy = network.predict(game.state(), profile, 0, true).unwrap().policy;
        assert!(policy.iter().all(|logit| logit.is_finite()), "{policy:?}");
    }
    if let Ok(network) = KataGoNetwork::from_bytes(bytes) {
        let owners = crate::network::raw_ownership(&Arc::new(network), game.state()).unwrap();
        assert!(owners.iter().all(|owner| owner.abs() <= 1.001), "{owners:?}");
    }
}

/// A learnt network that is accepted can be searched with.
pub fn graph_network(bytes: &[u8]) {
    if let Ok(network) = GraphNetwork::read(bytes) {
        let mut line =
            GumbelSearch::new(Game::new("gonnect board=3".parse().unwrap()).unwrap().state().clone());
        let result = line.run(&mut GraphEvaluator::new(&Arc::new(network)), 6, 1.0, &mut Random::new(1));
        assert!(result.payoff.win.0.iter().all(|chance| (0.0..=1.0).contains(chance)), "{:?}", result.payoff);
    }
}

/// A shard of episodes, unpacked, since no change gets past a checksum. What is accepted can be trained on.
pub fn episodes(bytes: &[u8]) {
    for episode in crate::training::self_play::parse_episodes(bytes).unwrap_or_default() {
        for sample in episode.samples(&mut Default::default(), &mut Random::new(1)).unwrap_or_default() {
            assert!((sample.target.policy.iter().map(|(_, share)| share).sum::<f32>() - 1.0).abs() < 1e-3);
        }
    }
}

fn check_rules(rules: Rules, seed: u64) {
    assert_eq!(Rules::parse_without_files(&rules.to_string()).as_ref(), Ok(&rules));
    let (mut game, mut random) = (Game::new(rules).unwrap(), Random::new(seed));
    let start = game.state().situation_hash();
    for _ in 0..40 {
        let actions: Vec<_> = game.state().legal_actions().take(24).collect();
        if actions.is_empty() {
            break;
        }
        game.play(game.state().to_move(), actions[random.below(actions.len())]).unwrap();
    }
    game.state().count(&[]).result();
    check_record(&game);
    while game.undo() {}
    assert_eq!(game.state().situation_hash(), start);
}

fn check_tree(tree: Tree) {
    let text = tree.to_string();
    assert_eq!(Collection::first(text.as_bytes()).unwrap().to_string(), text);
    if let Ok(record) = Record::from_tree(&tree, &Rules::default(), None) {
        check_record(&record.game);
        check_review(tree, &record);
    }
}

/// Whatever a record holds of a review can be posed and written back, and that changes nothing of the game.
fn check_review(mut tree: Tree, record: &Record) {
    let found = Review::read(&tree, record);
    assert!(found.lessons.iter().all(|lesson| problem(&record.game, lesson).is_some()));
    found.write(&mut tree, record);
    let again = Record::from_tree(&tree, &Rules::default(), None).unwrap();
    assert_eq!(again.game.events(), record.game.events());
}

fn check_record(game: &Game) {
    let text = crate::go::records::to_tree(game).to_string();
    let again = crate::go::records::load(text.as_bytes(), &Rules::default(), None).expect(&text).game;
    let stones = |game: &Game| -> Vec<_> {
        game.topology().points().map(|point| game.state().board().stone(point)).collect()
    };
    assert_eq!(again.rules(), game.rules(), "{text}");
    assert_eq!(stones(&again), stones(game), "{text}");
}
