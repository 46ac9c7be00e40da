//! `kalpa learn`, on games so tiny that seconds are enough.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::common::{Gtp, KALPA};

const TINY: &str = "--size 1x16 --visits 12 --threads 1 --seed 1";

fn kalpa(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(KALPA);
    command.current_dir(folder).args(shell_words::split(arguments).unwrap());
    command
}

fn succeed(folder: &Path, arguments: &str) -> String {
    let Output { status, stdout, stderr } = kalpa(folder, arguments).output().unwrap();
    assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn complaint(folder: &Path, arguments: &str) -> String {
    let output = kalpa(folder, arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{arguments}");
    String::from_utf8(output.stderr).unwrap()
}

fn header(file: &Path) -> serde_json::Value {
    serde_json::from_slice(fs::read(file).unwrap().split(|&byte| byte == b'\n').nth(1).unwrap()).unwrap()
}

#[test]
fn a_network_that_has_learnt_beats_its_starting_point_and_is_not_replaced_by_a_worse() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, rules) = (folder.path(), "--rules 'atari board=5'");
    let learn = |games: u32, out: &str| {
        succeed(folder, &format!("learn {rules} --from none {TINY} --games {games} --out {out}"))
    };
    learn(1, "start.kalpa");
    assert!(learn(3000, "learnt.kalpa").contains("against playouts"));
    let start = header(&folder.join("start.kalpa"));
    assert!(start["samples"] == 0 && start["rules"] == serde_json::json!([]), "{start}");
    // Only a network that names the game is let play it.
    let bytes = fs::read(folder.join("start.kalpa")).unwrap();
    let at = bytes.windows(2).position(|pair| pair == b"[]").unwrap() + 1;
    fs::write(folder.join("start.kalpa"), [&bytes[..at], b"\"atari board=5\"", &bytes[at..]].concat())
        .unwrap();
    let player = |file: &str| format!("\"'{KALPA}' --threads 1 --visits 4 --seed 1 --model {file}\"");
    let players = format!("--first {} --second {}", player("learnt.kalpa"), player("start.kalpa"));
    succeed(folder, &format!("match {rules} {players} --games 40 --opening-moves 1 --out games --quiet"));
    let results = fs::read_to_string(folder.join("games/results.jsonl")).unwrap();
    let points = |line: &str| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["players"][0]["points"].as_f64().unwrap()
    };
    let points: f64 = results.lines().skip(1).map(points).sum();
    assert!(points >= 32.0, "{points} of 40");

    let before = fs::read(folder.join("learnt.kalpa")).unwrap();
    assert!(learn(2, "learnt.kalpa").contains("too few games"));
    assert!(learn(100, "learnt.kalpa").contains(": not saved"));
    assert!(before == fs::read(folder.join("learnt.kalpa")).unwrap());
}

#[test]
fn every_kind_of_step_and_three_colours_are_learnt_and_played() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a graph.txt"), "a b\nb c\nc d\nd a\nd e\ne f\nf a\nlone\n").unwrap();
    let games = [
        "dagger board=4",
        "trigo board=hex:3 paired=true",
        "medusa board=medusa:4",
        "multi_hexgo board=hex:3",
        "gonnect board=4",
        "keima board=4",
        "dots board=5",
        "japanese board=4",
        "go board=\"graph:a graph.txt\"",
    ];
    let rules: String = games.iter().map(|game| format!("--rules '{game}' ")).collect();
    let command = |out: &str| format!("learn {rules} --from none {TINY} --games 150 --out {out}");
    assert!(succeed(folder.path(), &command("all.kalpa")).contains("training: "));
    succeed(folder.path(), &command("again.kalpa"));
    assert!(
        fs::read(folder.path().join("all.kalpa")).unwrap()
            == fs::read(folder.path().join("again.kalpa")).unwrap()
    );
    for game in games {
        let mut gtp =
            Gtp::spawn(&mut kalpa(folder.path(), &format!("--rules '{game}' --model all.kalpa --visits 20")));
        for _ in 0..12 {
            let mover = gtp.ask("kalpa-to_move");
            gtp.ask(&format!("genmove {mover}"));
        }
        assert!(gtp.ask("gomill-describe_engine").contains("kalpa-graph-b1c16"), "{game}");
    }
}

#[test]
fn a_network_that_does_not_suit_the_rules_says_what_it_has_learnt() {
    let stored = "--model tests/data/stored-networks/graph-1.kalpa";
    let run = |rules: &str| {
        let mut command = assert_cmd::Command::from_std(kalpa(
            Path::new("."),
            &format!("--rules '{rules}' {stored} --visits 9"),
        ));
        let output = command.write_stdin("genmove b\ngomill-describe_engine\n").output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let (suited, other) = (run("atari board=6"), run("nogo board=5"));
    assert!(suited.contains("evaluator kalpa-graph-b1c16") && !suited.contains("suit"), "{suited}");
    assert!(
        other.contains("evaluator kalpa-graph-b5c64")
            && other.contains("does not suit nogo")
            && other.contains("has learnt atari"),
        "{other}"
    );
}

#[test]
fn a_run_that_is_killed_goes_on_where_it_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let command = format!("learn --rules 'go board=4' --from none {TINY} --games 800 --out net.kalpa");
    let checkpoint = folder.path().join("net.kalpa.checkpoint");
    let mut child = kalpa(folder.path(), &command).stdout(std::process::Stdio::null()).spawn().unwrap();
    while !checkpoint.exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let done = header(&checkpoint)["run"]["games"].as_u64().unwrap();
    assert!(
        complaint(folder.path(), &command.replace("board=4", "board=5"))
            .contains("belongs to a run with other rules")
    );
    assert!(succeed(folder.path(), &command).contains(&format!("\n{} games and", 800 - done)));
    assert!(done >= 100 && !checkpoint.exists());
}

#[test]
fn players_write_shards_and_a_trainer_takes_them_in() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, game) = (folder.path(), format!("learn --rules 'atari board=5' --from none {TINY}"));
    succeed(folder, &format!("{game} --games 200 --shards shards"));
    fs::write(folder.join("shards/0.episodes"), "damaged").unwrap();
    fs::copy("tests/data/stored-networks/atari-1.episodes", folder.join("shards/1.episodes")).unwrap();
    let output =
        kalpa(folder, &format!("{game} --games 201 --minutes 5 --shards shards --no-play --out net.kalpa"))
            .output()
            .unwrap();
    let (report, warnings) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(
        report.contains("\n201 games and") && report.contains("training: ") && !report.contains("self-play"),
        "{report}"
    );
    assert_eq!(
        (warnings.lines().count(), warnings.contains("0.episodes was left out")),
        (1, true),
        "{warnings}"
    );
}

#[test]
fn a_network_keeps_the_games_that_it_has_learnt() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("net.kalpa"));
    fs::copy("tests/data/stored-networks/graph-1.kalpa", &file).unwrap();
    let (before, learnt) = (fs::read(&file).unwrap(), header(&file)["rules"][0].clone());
    let other = "learn --rules 'nogo board=4' --games 200 --visits 6 --threads 1 --seed 1 --out net.kalpa";
    assert!(complaint(folder, other).contains("would forget `atari"));
    assert!(before == fs::read(&file).unwrap());
    assert!(succeed(folder, &format!("{other} --rules 'atari board=4'")).contains(": saved"));
    let rules = header(&file)["rules"].as_array().unwrap().clone();
    assert!(rules.len() == 3 && rules.contains(&learnt), "{rules:?}");
    succeed(folder, &format!("{other} --from net.kalpa --force"));
    assert_eq!(header(&file)["rules"], serde_json::json!(["nogo board=square:4"]));
}

#[test]
fn a_trainer_that_gets_no_games_fails_and_leaves_no_network() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("empty")).unwrap();
    for (shards, message) in [("mistyped", "there is no folder mistyped"), ("empty", "no game to train on")] {
        let command =
            format!("learn --rules nogo --minutes 0.002 --no-play --shards {shards} --out net.kalpa");
        assert!(complaint(folder.path(), &command).contains(message), "{shards}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_gating_match_that_the_minutes_cut_short_keeps_both_the_network_and_the_student() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("net.kalpa"));
    let stored = fs::read("tests/data/stored-networks/graph-1.kalpa").unwrap();
    let at = stored.windows(7).position(|key| key == b"\"games\"").unwrap();
    let spent = b"\"run\":{\"seconds\":60,\"games\":0},";
    fs::write(&file, &stored).unwrap();
    let checkpoint = file.with_added_extension("checkpoint");
    fs::write(&checkpoint, [&stored[..at], spent, &stored[at..]].concat()).unwrap();
    let rules = header(&file)["rules"][0].clone();
    let report = succeed(folder, &format!("learn --rules {rules} --minutes 1 --threads 1 --out net.kalpa"));
    assert!(
        report.contains("saved network 0 of 0: not saved") && report.contains("time ran out"),
        "{report}"
    );
    assert!(fs::read(&file).unwrap() == stored && header(&checkpoint)["run"]["seconds"] == 0.0);
}

#[test]
fn a_network_grows_to_a_larger_size_and_keeps_its_past() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, learn) =
        (folder.path(), "learn --rules 'atari board=4' --visits 6 --threads 1 --seed 1 --games 300");
    succeed(folder, &format!("{learn} --from none --size 1x16 --out small.kalpa"));
    succeed(folder, &format!("{learn} --from small.kalpa --size 2x32 --out large.kalpa"));
    let [small, large] = ["small.kalpa", "large.kalpa"].map(|name| header(&folder.join(name)));
    assert!(large["blocks"] == 2 && large["channels"] == 32, "{large}");
    assert!(
        small["games"].as_u64() > Some(0) && large["games"].as_u64() >= small["games"].as_u64(),
        "{large}"
    );
}

#[test]
fn a_file_that_is_no_such_network_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let refusal = |more: &str| complaint(folder.path(), &format!("learn --rules alak --games 1 {more}"));
    assert!(refusal("--out notes.txt").contains("notes.txt: not a network that `kalpa learn` has made"));
    assert!(refusal("--from notes.txt --out new.kalpa").contains("notes.txt: not a network"));
    assert!(refusal("--out missing/new.kalpa").contains("missing/new.kalpa"));
    assert!(refusal("--size 2x32 --out new.kalpa").contains("grow but not shrink"));
    assert_eq!(fs::read_to_string(folder.path().join("notes.txt")).unwrap(), "mine");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
