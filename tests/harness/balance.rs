//! `kalpa balance`.

use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::common::{Gtp, KALPA};

fn command(rules: &str, flags: &str) -> Command {
    let mut command = Command::new(KALPA);
    command
        .args(["balance", "--rules", rules, "--threads", "1", "--seed", "1"])
        .args(flags.split_whitespace());
    command
}

fn run(rules: &str, flags: &str) -> Output {
    command(rules, flags).output().unwrap()
}

fn figures(rules: &str, flags: &str) -> Value {
    let output = run(rules, &format!("--json {flags}"));
    assert!(output.status.success(), "{rules}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_small_game_is_solved() {
    for (rules, komi, score) in [
        ("go board=3", json!(9.0), 1.0),
        ("go board=3 komi=9", json!(9.0), 0.5),
        ("ing board=3 komi=9", json!(9.0), 1.0),
        ("go board=3 first=w komi=-10", json!(-9.0), 0.0),
        ("alak board=line:4", json!(-2.0), 0.0),
        ("gonnect board=3 pie=false", Value::Null, 1.0),
        // With no draws, whoever may choose a colour wins.
        ("gonnect board=3", Value::Null, 0.0),
    ] {
        let found = figures(rules, "--games 4 --visits 8");
        assert_eq!((&found["fair_komi"], &found["first_player_score"]), (&komi, &json!(score)), "{rules}");
        assert_eq!(found["draw_rate"], f64::from(score == 0.5), "{rules}");
        assert!(found["exact"].as_array().unwrap().contains(&json!("first_player_score")), "{rules}");
        assert!(found["game_length"].as_f64().unwrap() >= 2.0 && found["games"] == 4, "{found}");
    }
    let text = String::from_utf8(run("go board=3", "--games 4 --visits 8").stdout).unwrap();
    assert!(regex::regex!(r"(?m)^Fair komi +9 +exact$").is_match(&text), "{text}");
}

#[test]
fn games_alone_find_the_komi_and_a_seed_repeats_them() {
    let measure = || figures("go board=3", "--no-solver --model none --games 50 --visits 100");
    let found = measure();
    let [low, high] = [0, 1].map(|end| found["fair_komi_interval"][end].as_f64().unwrap());
    assert!(7.0 < low && low < 9.0 && 9.0 < high && high < 11.0, "{found}");
    assert!(found["exact"] == json!([]) && found["first_player_score"].as_f64().unwrap() > 0.9, "{found}");
    assert_eq!(found, measure());
}

#[test]
fn each_kind_of_game_gets_the_figures_that_it_has() {
    for (rules, has_komi, has_margin) in [
        ("gonnect board=4", false, false),
        ("killall board=4", false, false),
        ("multi_hexgo board=hex:3", false, true),
        ("anchor board=hex:3", true, true),
        ("japanese board=4", true, true),
        ("medusa board=medusa:2", true, true),
    ] {
        let found = figures(rules, "--no-solver --model none --games 10 --visits 8");
        let has = |key: &str| found[key].is_number();
        assert_eq!((has("fair_komi"), has("margin_spread")), (has_komi, has_margin), "{found}");
        assert!(has("first_player_score") && has("draw_rate") && has("doubling_score"), "{found}");
        assert!(found["different_games"].as_u64().unwrap() > 3, "{found}");
        if rules.starts_with("multi") {
            let scores =
                ["first", "second", "third"].map(|seat| found[format!("{seat}_player_score")].as_f64());
            assert!((scores.into_iter().sum::<Option<f64>>().unwrap() - 1.0).abs() < 1e-3, "{found}");
        }
    }
}

#[test]
fn the_first_player_is_whoever_moves_first() {
    let found = figures("go board=4 first=w komi=30", "--no-solver --model none --games 7 --visits 4");
    assert_eq!(found["first_player_score"], 1.0);
}

#[test]
fn learning_replaces_no_other_file_and_an_unsuited_network_is_refused() {
    let (folder, rules) = (tempfile::tempdir().unwrap(), "go board=4 series=1212");
    let notes = folder.path().join("notes");
    std::fs::write(&notes, "mine").unwrap();
    let output = command(rules, "--no-solver --out").arg(&notes).output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("--force"));
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "mine");
    let output = run(rules, "--model tests/data/stored-networks/graph-1.kalpa");
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("does not suit")
    );
}

#[test]
#[cfg(unix)]
fn ctrl_c_prints_what_there_is_and_leaves_a_network_that_loads() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let folder = tempfile::tempdir().unwrap();
    let network = folder.path().join("mine.kalpa");
    for (rules, flags, sign, komi) in [
        ("go board=3", "--games 100000", "Playing", json!(9.0)),
        ("go board=5 series=1212", "", "Learning", Value::Null),
    ] {
        let mut command = command(rules, &format!("--json --minutes 60 {flags} --out"));
        let mut child = command.arg(&network).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(sign)));
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &found["interrupted"]), (Some(130), &json!(true)));
        assert_eq!(found["fair_komi"], komi);
    }
    assert_eq!(Gtp::start(&["--model", network.to_str().unwrap()]).ask("name"), "kalpa");
}
