//! The recipes of `docs/clients.md`, read from the page itself.

use assert_cmd::Command;
use regex::Regex;

const PAGE: &str = include_str!("../../docs/clients.md");

/// Black's last move repeats a position. It is no simple ko, so it is legal in a Japanese game.
const REPETITION: &str = "boardsize 9\nplay b A1\nplay w A2\nplay b C2\nplay w B2\nplay b D1\nplay w C1\n\
                          play b B1\nplay w C1\nplay b A1\n";

fn section(title: &str) -> &'static str {
    PAGE.split("\n## ")
        .find(|section| section.lines().next() == Some(title))
        .expect("the page has that section")
}

/// The arguments of each command line in `text`, and each table cell that holds nothing but arguments.
fn command_lines(text: &str) -> Vec<Vec<String>> {
    let line = Regex::new(r#"(?m)"kalpa (--[^"]*)"|'kalpa (--[^']*)'|[ =]kalpa (--.*)$|`(--lenient[^`]*)`"#)
        .unwrap();
    line.captures_iter(text).map(|found| shell_words::split(found.extract::<1>().1[0]).unwrap()).collect()
}

/// Standard output and standard error.
fn run(arguments: &[String], input: &str) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    let (folder, config) = (tempfile::tempdir().unwrap(), section("Running a bot").split("\n\n").nth(2));
    std::fs::write(folder.path().join("bot.cfg"), config.unwrap()).unwrap();
    command.current_dir(&folder);
    command.env_remove("RUST_LOG").args(arguments).args(["--threads", "1", "--visits", "20", "--seed", "1"]);
    let output = command.write_stdin(input).assert().success().get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn every_command_line_starts_an_engine_that_moves() {
    let (lines, one_move) = (command_lines(PAGE), Regex::new(r"^= [A-Z]\d+\n\n$").unwrap());
    assert!(lines.len() >= 12, "{lines:?}");
    for arguments in lines {
        let (replies, _) = run(&arguments, "genmove b\n");
        assert!(one_move.is_match(&replies), "{arguments:?}: {replies}");
    }
}

#[test]
fn clients_that_announce_no_rules_may_repeat_a_position() {
    for title in ["Sabaki", "GoGui", "gomill", "Lizzie and LizzieYzy", "OGS", "KGS"] {
        let (replies, _) = run(&command_lines(section(title))[0], REPETITION);
        assert!(!replies.contains('?'), "{title}: {replies}");
    }
}

#[test]
fn the_log_names_the_flag_that_would_accept_a_move() {
    for (moves, is_curable) in
        [(REPETITION, true), ("play b A2\nplay b B1\nplay w A1\n", true), ("play b A1\nplay w A1\n", false)]
    {
        let (replies, log) = run(&[], moves);
        assert!(replies.ends_with("? illegal move\n\n"));
        assert_eq!((log.lines().count(), log.contains("--lenient")), (1, is_curable), "{log}");
    }
}

#[test]
fn the_cgos_file_has_all_that_the_python_client_demands() {
    let (common, engine) = section("CGOS").split_once("    GTPEngine:\n").unwrap();
    assert!(common.contains("    Common:\n      KillFile = "));
    for key in ["CommandLine", "ServerHost", "ServerPort", "ServerUser", "ServerPassword", "NumberOfGames"] {
        assert!(engine.contains(&format!("      {key} = ")), "{key}");
    }
}

#[test]
fn gtp2ogs_gets_a_variation_for_each_move_only_if_it_is_wanted() {
    let [plain, .., chatty] = &command_lines(section("OGS"))[..] else { panic!("two recipes") };
    let game = "boardsize 9\r\ngenmove black\r\nreg_genmove white\r\ngenmove white\r\n";
    assert_eq!(run(plain, game).1, "");

    let (replies, log) = run(chatty, game);
    let moves: Vec<&str> = replies.split_whitespace().filter(|&word| word != "=").collect();
    let lines: Vec<&str> = log.lines().collect();
    assert!(lines.len() == 3 && lines[0].contains("KataGo"), "{log}");
    let form =
        r"^MALKOVICH:Visits \d+ Winrate \d+\.\d\d% ScoreLead -?\d+\.\d ScoreStdev \d+\.\d PV (\w+)( \w+)*$";
    let form = Regex::new(form).unwrap();
    for (line, played) in [(lines[1], moves[0]), (lines[2], moves[2])] {
        assert_eq!(&form.captures(line).expect(line)[1], played);
    }
}
