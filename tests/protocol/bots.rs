//! What a bot's operator gets: records of its games, a config file, and a threshold for resigning.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

use crate::common::{Gtp, KALPA, QUICK, small_games};

/// The records in a folder, shortest first.
fn records(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut records: Vec<_> = files.map(|file| fs::read_to_string(file).unwrap()).collect();
    records.sort_by_key(String::len);
    records
}

fn kalpa(folder: &Path, options: &str, input: &str) -> std::process::Output {
    let mut command = Command::new(KALPA);
    command.env_remove("RUST_LOG").current_dir(folder).args(options.split(' '));
    command.write_stdin(input.replace(';', "\n")).output().unwrap()
}

#[test]
fn a_saved_game_of_any_preset_is_the_game_that_was_played() {
    for rules in small_games() {
        let folder = tempfile::tempdir().unwrap();
        let name = folder.path().to_str().unwrap();
        let mut bot = Gtp::start(&[
            "--threads=1",
            "--visits=2",
            "--no-resign",
            "--seed=1",
            "--rules",
            &rules,
            "--save-games",
            name,
        ]);
        for _ in 0..5 {
            let colour = bot.ask("kalpa-to_move");
            bot.ask(&format!("genmove {colour}"));
        }
        let played = bot.ask("printsgf");
        bot.ask("quit");
        let saved: Vec<_> = fs::read_dir(name).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert_eq!(saved.len(), 1, "{rules}");
        let load = format!("loadsgf {}; printsgf", saved[0].display());
        assert_eq!(Gtp::start(&[]).run(&load), played, "{rules}");
    }
}

#[test]
fn each_game_is_kept_however_the_client_leaves_it() {
    let folder = tempfile::tempdir().unwrap();
    let wall = "set_position b C1 b C2 b C3 b C4 b C5 w D1 w D2 w D3 w D4 w D5";
    let input = format!(
        "boardsize 5; komi 0.5; kgs-time_settings byoyomi 600 30 5; {wall}; genmove w; play b pass; play w pass;
         komi 9; clear_board; komi 0.5; cgos-opponent_name a]b; play b A1; genmove w; cgos-gameover W+Time;
         clear_board; play b E5; genmove w; play b A5"
    );
    kalpa(folder.path(), &format!("{} --save-games games --log-file log", QUICK.join(" ")), &input);
    let records = records(&folder.path().join("games"));
    let with = |part: &str| records.iter().find(|record| record.contains(part)).expect(part);
    assert_eq!(records.len(), 3);
    assert!(with("AB[").contains("RE[B+4.5]"), "{records:?}");
    assert!(with("PB[a\\]b]").contains("RE[W+Time]"));
    assert!(with("B[aa]").contains("B[ea]") && !with("B[aa]").contains("RE["));
    for part in ["PW[kalpa]", "TM[600]", "OT[5x30", "KM[0.5]", "SBKV["] {
        assert!(records.iter().all(|record| record.contains(part)), "{part}: {records:?}");
    }
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    assert_eq!(log.lines().filter(|line| line.contains("game of") && line.contains("saved in")).count(), 3);
}

#[test]
fn a_game_that_is_replayed_stays_one_record_and_survives_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let mut bot =
        Gtp::quick(&["--rules", "chinese board=9", "--save-games", folder.path().to_str().unwrap()]);
    let first = bot.ask("genmove b");
    bot.run(&format!("clear_board; play b {first}; play w A1; genmove b; play w J9"));
    // The record is written between one reply and the next command.
    bot.ask("name");
    drop(bot);
    let records = records(folder.path());
    assert_eq!((records.len(), records[0].matches("SBKV").count()), (1, 2));
    assert!(records[0].contains("W[ia]"));
}

#[test]
fn a_move_after_the_last_pass_is_kept_only_if_play_goes_on() {
    // White has lost on an open board, so it plays on.
    let ended = "boardsize 9; komi -30; play b E5; genmove w; play b C3; play w pass; play b pass; genmove w";
    let record = |more: &str| {
        let folder = tempfile::tempdir().unwrap();
        kalpa(folder.path(), "--threads=1 --visits=5 --seed=1 --save-games .", &format!("{ended}{more}"));
        let records = records(folder.path());
        assert_eq!(records.len(), 1);
        records[0].replace('\n', "")
    };
    let counted = record("");
    assert!(counted.ends_with(";W[];B[])") && counted.contains("RE[B+"), "{counted}");
    let resumed = record("; play b A1");
    assert!(resumed.ends_with(";B[ai])") && !resumed.contains("RE["), "{resumed}");
    assert_eq!(resumed.matches("SBKV").count(), 2);
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("games"), "mine").unwrap();
    let output = kalpa(folder.path(), "--save-games games", "name");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
}

#[test]
fn a_config_file_holds_options_and_the_command_line_overrules_it() {
    let folder = tempfile::tempdir().unwrap();
    let run = |config: &str, options: &str| {
        fs::write(folder.path().join("bot.cfg"), config).unwrap();
        let output = kalpa(folder.path(), &format!("--config bot.cfg{options}"), "kalpa-rules; version");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let config = "\u{feff}# mine\r\nrules = japanese board=9\r\ngtp_version = true\r\nlenient = true\r\nponder = false\r\n";
    assert_eq!(run(config, ""), "= japanese board=square:9\n\n= true\n\n");
    assert!(run(config, " --rules aga").starts_with("= aga\n"));
    for (wrong, named) in [("leniant = true", "leniant"), ("ponder = 7", "ponder"), ("lag", "line 1")] {
        let message = run(wrong, "");
        assert!(message.contains("bot.cfg") && message.contains(named), "{message}");
    }
}

#[test]
fn a_threshold_resigns_a_game_that_would_be_played_on() {
    let behind = "boardsize 9; komi 25.5; genmove b";
    assert_ne!(Gtp::start(&["--threads=1", "--visits=20"]).run(behind), "resign");
    assert_eq!(Gtp::start(&["--threads=1", "--visits=20", "--resign-threshold=20"]).run(behind), "resign");
}

#[test]
fn free_handicaps_vary_with_the_seed_alone() {
    let stones = |seed: u32| Gtp::start(&["--seed", &seed.to_string()]).sorted("place_free_handicap 4");
    let distinct: std::collections::BTreeSet<_> = (1..=6).map(stones).collect();
    assert!(distinct.len() >= 4 && distinct.contains(&stones(1)), "{distinct:?}");
}
