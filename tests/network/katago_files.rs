//! The engine with a network file. The networks are random, so nothing here is about strength.

use super::random_file;
use std::process::{Command, Output, Stdio};

use crate::common::{Gtp, KALPA, QUICK};
use tempfile::NamedTempFile;

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let file = tempfile::Builder::new().prefix("a network ").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn network(version: usize) -> NamedTempFile {
    file_of(&random_file::random_file(version, 16, true))
}

fn start(network: &NamedTempFile, rules: &str) -> Gtp {
    Gtp::start(&[QUICK, &["--model", network.path().to_str().unwrap(), "--rules", rules]].concat())
}

fn run(network: &NamedTempFile, kernels: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(KALPA);
    command.args(arguments).arg("--model").arg(network.path()).env("KALPA_KERNELS", kernels);
    command.stdin(Stdio::null()).output().unwrap()
}

/// The numbers that follow `name`, with `None` for `NAN`.
fn field(reply: &str, name: &str) -> Vec<Option<f32>> {
    let words = reply.split_whitespace().skip_while(|&word| word != name).skip(1);
    words
        .map_while(|word| word.parse().ok())
        .map(|value: f32| Some(value).filter(|_| !value.is_nan()))
        .collect()
}

#[test]
fn raw_outputs_are_probabilities_over_the_legal_actions() {
    let network = network(17);
    let mut gtp = start(&network, "japanese board=5x3");
    let reply = gtp.run("play b A2; play b B3; kata-raw-nn 0");
    let policy = [field(&reply, "policy"), field(&reply, "policyPass")].concat();
    let illegal: Vec<_> = (0..policy.len()).filter(|&at| policy[at].is_none()).collect();
    assert_eq!((policy.len(), illegal), (16, vec![0, 1, 5]));
    assert!((policy.iter().flatten().sum::<f32>() - 1.0).abs() < 1e-4);
    let outcomes = ["whiteWin", "whiteLoss", "noResult"].map(|name| field(&reply, name)[0].unwrap());
    assert!((outcomes.iter().sum::<f32>() - 1.0).abs() < 1e-4 && outcomes[2] > 0.0);
    assert_eq!(field(&reply, "whiteOwnership").len(), 15);
    assert!(field(&gtp.ask("kata-raw-nn black 0"), "policy")[0].is_some());
    assert_ne!(gtp.ask("kata-raw-nn 0 1"), reply);
    assert_eq!(gtp.ask("kata-raw-nn all").matches("symmetry").count(), 8);
    for bad in ["8", "-1", "0 2", "red 0", "blue 0 0"] {
        gtp.refusal(&format!("kata-raw-nn {bad}"));
    }
    gtp.ask("kalpa-variant hexgo");
    assert!(gtp.refusal("kata-raw-nn 0").contains("square"));
    assert!(Gtp::start(&["--model", "none"]).refusal("kata-raw-nn 0").contains("no network"));
}

#[test]
fn a_network_plays_only_what_the_rules_allow() {
    let network = network(14);
    let games =
        ["bga board=5", "tromp_taylor board=5x6", "japanese board=5", "stoical board=5", "dagger board=5"];
    for rules in games.into_iter().chain(["geneva board=5", "no_ko board=5", "hexgo board=hex:3"]) {
        let (mut gtp, mut referee) = (start(&network, rules), Gtp::start(&["--rules", rules]));
        for _ in 0..30 {
            let mover = referee.ask("kalpa-to_move");
            let action = gtp.ask(&format!("genmove {mover}"));
            referee.ask(&format!("play {mover} {action}"));
        }
    }
}

#[test]
fn a_seed_fixes_the_game_and_the_board_may_change() {
    let network = network(8);
    let game = || {
        let mut gtp = start(&network, "chinese board=7");
        ["genmove b", "genmove w", "boardsize 5", "genmove b", "genmove w"].map(|command| gtp.ask(command))
    };
    assert_eq!(game(), game());
}

#[test]
fn the_least_likely_play_can_be_analysed_in_a_reused_tree() {
    let network = network(8);
    let mut gtp = start(&network, "chinese board=9");
    let policy = field(&gtp.run("play b C4; genmove w; kata-raw-nn 0"), "policy");
    let legal = policy.iter().enumerate().filter_map(|(at, share)| Some((at, (*share)?)));
    let (at, _) = legal.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    let point = format!("{}{}", &"ABCDEFGHJ"[at % 9..][..1], 9 - at / 9);
    for plies in [1, 3] {
        let line = gtp.analysis(&format!("kata-analyze b 1 allow b {point} {plies}"), 5);
        assert!(line.starts_with(&format!("info move {point} ")), "{line}");
    }
}

#[test]
fn a_bad_file_stops_the_engine_with_its_name_and_the_cause() {
    let file = file_of(b"old 5 22 19");
    let output = run(&file, "", &[]);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains("a network ") && message.contains("version 5"),
        "{message}"
    );
}

#[test]
fn int8_is_used_only_below_the_root_of_a_network_that_was_measured() {
    let replies = |name, kernels| {
        let network = file_of(&random_file::random_transformer(name, 96));
        let mut command = Command::new(KALPA);
        command.args(["--threads", "1", "--seed", "1", "--rules", "chinese board=9", "--model"]);
        let mut gtp = Gtp::spawn(command.arg(network.path()).env("KALPA_KERNELS", kernels));
        let below = gtp.run("kata-set-param maxVisits 20; kata-search_analyze b allow b E5 1");
        // That search has left the next root in the tree and in the cache.
        let next = gtp.run("play b E5; kata-search_analyze w");
        let root =
            next.split("info").flat_map(|info| field(info, "prior")).flatten().reduce(f32::max).unwrap();
        let bench = run(&network, kernels, &["bench", "network", "--seconds", "0", "--rules", "go board=9"]);
        let has_bytes = String::from_utf8(bench.stdout).unwrap().contains("int8 below the root");
        (below, (root, gtp.ask("kata-raw-nn 0")), has_bytes)
    };
    let exact = replies("b10c384h6nbttflrs", "int16");
    let (below, root, has_bytes) = replies("b10c384h6nbttflrs", "");
    assert!(!exact.2 && root == exact.1);
    assert_eq!(below != exact.0, has_bytes);
    assert!(replies("other", "") == exact);
}

#[test]
fn the_benchmark_runs_on_the_kernels_that_are_asked_for() {
    let (network, bench) = (network(11), ["bench", "network", "--seconds", "0", "--rules", "go board=5"]);
    let report = String::from_utf8(run(&network, "portable", &bench).stdout).unwrap();
    assert!(report.contains("on portable fp32") && field(&report, "per_second")[0] > Some(0.0), "{report}");
    assert!(String::from_utf8_lossy(&run(&network, "mmx", &bench).stderr).contains("mmx"));
}
