//! The protocol itself, and the commands that keep a game.

use std::io::Write;
use std::process::Stdio;

use crate::common::{Gtp, KALPA, QUICK};

fn piped(input: &[u8]) -> assert_cmd::assert::Assert {
    assert_cmd::Command::new(KALPA).args(QUICK).env_remove("RUST_LOG").write_stdin(input).assert().success()
}

#[test]
fn responses_echo_the_id_and_nothing_else_reaches_standard_output() {
    piped(b"\xEF\xBB\xBF# a script\r\n\r\n1 name\r\n\t2\tkomi 0 # none\nbogus\n3\n4 quit\nname\n")
        .stdout("=1 kalpa\n\n=2 \n\n? unknown command\n\n?3 unknown command\n\n=4 \n\n");
}

#[test]
fn the_end_of_input_waits_for_the_commands_before_it() {
    let run = piped(b"boardsize 5\ngenmove b\ngenmove w\nlz-analyze 1\nlist_stones w");
    let output = String::from_utf8_lossy(&run.get_output().stdout);
    let responses: Vec<&str> = output.split_terminator("\n\n").collect();
    assert!(responses.len() == 5 && responses[4] == responses[2], "{output}");
}

#[test]
fn the_log_gives_the_cause_that_a_standard_failure_leaves_out() {
    let run = piped(b"play b D4\nplay w D4\nloadsgf absent.sgf\n")
        .stdout("= \n\n? illegal move\n\n? cannot load file\n\n");
    let log = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(log.contains("D4") && log.contains("absent.sgf"), "{log}");
}

#[test]
fn a_closed_pipe_ends_analysis_and_the_process_cleanly() {
    let mut command = std::process::Command::new(KALPA);
    let mut child = command.args(QUICK).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let mut commands = child.stdin.take().unwrap();
    commands.write_all(b"kata-analyze 1\n").unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn bad_input_fails_in_the_specifications_words_and_changes_nothing() {
    let damaged = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&damaged, "(;SZ[9]KM[1];B[zz])").unwrap();
    let load_damaged = format!("loadsgf {}", damaged.path().display());
    let long_line = format!("play b {}", "A".repeat(2 << 20));
    let mut engine = Gtp::quick(&[]);
    let record = engine.run("boardsize 9; play b E5; play w C3; printsgf");
    for (command, message) in [
        (&b"frobnicate"[..], "unknown command"),
        (b"pl\xFFay b D4", "unknown command"),
        (b"play b D\xFF", "syntax error"),
        (b"play b", "syntax error"),
        (b"play b D4 D5", "syntax error"),
        (b"play green D4", "syntax error"),
        (b"play red D4", "syntax error"),
        (b"play b 4D", "syntax error"),
        (b"play b K10", "illegal move"),
        (b"play b E5", "illegal move"),
        (b"play b D4+D5", "illegal move"),
        (b"play b swap", "illegal move"),
        (b"boardsize 0", "unacceptable size"),
        (b"boardsize 53", "unacceptable size"),
        (b"boardsize 99999999999999999999999", "unacceptable size"),
        (b"boardsize nine", "syntax error"),
        (b"komi NaN", "syntax error"),
        (b"time_settings 1 2 x", "syntax error"),
        (b"fixed_handicap 2", "board not empty"),
        (b"set_free_handicap A1 A2", "board not empty"),
        (b"place_free_handicap 2", "board not empty"),
        (b"loadsgf absent.sgf", "cannot load file"),
        (load_damaged.as_bytes(), "cannot load file"),
        (long_line.as_bytes(), "the line is longer than 1048576 bytes"),
    ] {
        engine.send(command);
        assert_eq!(
            engine.receive(),
            Err(message.into()),
            "{}",
            String::from_utf8_lossy(&command[..9.min(command.len())])
        );
    }
    for command in [
        "gg-undo 3",
        "gogui-play_sequence b D4 w D5 b C3",
        "kalpa-setup black A1 white A1",
        "kalpa-variant chess",
        "kalpa-rule ko sometimes",
        "kalpa-rule board square:3",
        "set_position b A1 w A2 w B1",
        "kata-set-rules {\"ko\":\"SIMPLE\",\"tax\":7}",
        "kata-genmove_analyze b ownership perhaps",
    ] {
        engine.refusal(command);
    }
    assert_eq!(engine.ask("printsgf"), record);
}

#[test]
fn no_command_fails_to_answer_whatever_its_arguments() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("record").display().to_string();
    let words = [
        "b", "w", "r", "0", "1", "2", "-1", "1e300", "A1", "B2", "A1+B1", "A1-C1", "pass", "é", "\"", "true",
    ];
    let mut chance = 1usize;
    let mut below = |limit: usize| {
        chance = chance.wrapping_mul(1_103_515_245).wrapping_add(12_345) % (1 << 31);
        (chance >> 8) % limit
    };
    for rules in ["go board=3", "multi_hexgo board=hex:2", "dots board=3", "go board=edges:A1/B1,B2"] {
        let mut engine = Gtp::quick(&[]);
        let names = engine.ask("list_commands");
        for name in names.lines().filter(|&name| name != "quit" && name != "kalpa-solve") {
            engine.run(&format!("kalpa-variant {rules}"));
            for count in [0, 1, 1, 2, 2, 2, 3, 3, 4] {
                let mut arguments: Vec<&str> = (0..count).map(|_| words[below(words.len())]).collect();
                if name == "printsgf" && count > 0 {
                    arguments = vec![&file];
                }
                engine.send(format!("{name} {}\nname", arguments.join(" ")));
                let _ = engine.receive();
                assert_eq!(engine.receive().as_deref(), Ok("kalpa"), "{rules}: {name} {arguments:?}");
            }
        }
    }
}

#[test]
fn a_new_board_keeps_komi_and_rules() {
    let mut engine = Gtp::quick(&["--rules", "aga ko=simple"]);
    assert_eq!(
        engine.run("komi -3; boardsize 9:7; clear_board; kalpa-rules"),
        "aga board=square:9x7 komi=-3 ko=simple"
    );
    assert_eq!(engine.run("boardsize 52; play b bb52; list_stones b"), "BB52");
}

#[test]
fn other_boards_accept_only_their_own_width() {
    let mut engine = Gtp::quick(&[]);
    for (rules, width) in [("hexgo", 11), ("alak", 11), ("tibetan", 17), ("rosette", 16), ("toroidal", 11)] {
        engine.run(&format!("kalpa-variant {rules}"));
        assert_eq!(engine.refusal("boardsize 9"), "unacceptable size", "{rules}");
        assert_eq!(engine.run(&format!("boardsize {width}; kalpa-rules")), rules);
    }
    assert_eq!(engine.run("kalpa-variant dots; boardsize 39; kalpa-rules"), "dots");
    assert_eq!(engine.run("boardsize 9 5; boardsize 9; kalpa-rules"), "dots board=square:9");
}

#[test]
fn fixed_handicap_uses_the_standard_points_and_cannot_be_undone() {
    let mut engine = Gtp::quick(&[]);
    for (size, stones, points) in [
        (19, 3, "D16 D4 Q16"),
        (19, 6, "D10 D16 D4 Q10 Q16 Q4"),
        (13, 5, "D10 D4 G7 K10 K4"),
        (12, 2, "C3 K10"),
        (9, 8, "C3 C5 C7 E3 E7 G3 G5 G7"),
        (7, 4, "C3 C5 E3 E5"),
    ] {
        engine.run(&format!("boardsize {size}"));
        assert_eq!(engine.sorted(&format!("fixed_handicap {stones}")), points);
        assert_eq!(engine.sorted("list_stones b"), points);
        assert_eq!(engine.refusal("undo"), "cannot undo");
    }
    for (size, stones) in [(19, 10), (19, 1), (7, 5), (10, 5), (6, 2)] {
        engine.run(&format!("boardsize {size}"));
        assert_eq!(engine.refusal(&format!("fixed_handicap {stones}")), "invalid number of stones");
    }
}

#[test]
fn free_handicap_needs_distinct_points_and_leaves_one_empty() {
    let mut engine = Gtp::quick(&["--rules", "go board=2"]);
    for list in ["", "A1", "A1 A1", "A1 pass", "A1 C3", "A1 A2 B1 B2"] {
        assert_eq!(engine.refusal(&format!("set_free_handicap {list}")), "bad vertex list");
    }
    assert_eq!(engine.refusal("place_free_handicap 4"), "invalid number of stones");
    assert_eq!(engine.run("boardsize 9; place_free_handicap 20").split(' ').count(), 20);
}

#[test]
fn a_client_that_only_alternates_can_play_long_turns() {
    let mut engine = Gtp::quick(&["--rules", "progressive"]);
    assert_eq!(engine.run("play b E5; play w C3; genmove b"), "pass");
    assert_eq!(engine.refusal("play b G7"), "illegal move");
    assert_eq!(engine.run("play b pass; play w C4; kalpa-to_move"), "black");
    assert_eq!(engine.run("gg-undo 3; list_stones w"), "C3");
    assert_eq!(engine.run("undo; list_stones w"), "");
}

#[test]
fn a_rule_changes_in_mid_game_only_if_the_moves_stay_legal() {
    let mut engine = Gtp::quick(&["--rules", "new_zealand board=5"]);
    engine.run("play b A1; play w A2; play w B2; play w C1; play b B1; kalpa-rule ko simple");
    assert!(engine.refusal("kalpa-rule suicide false").contains("B1"));
    assert_eq!(engine.run("undo; kalpa-rule suicide false; list_stones b"), "A1");
    assert!(engine.ask("kalpa-why b B1").contains("suicide"));
}

#[test]
fn chinese_means_superko_to_kgs_and_simple_ko_to_katago() {
    let mut engine = Gtp::quick(&[]);
    engine.run("boardsize 9; komi 3; play b E5");
    let mut rules_after = |command: &str| -> serde_json::Value {
        serde_json::from_str(&engine.run(&format!("{command}; kata-get-rules"))).unwrap()
    };
    assert_eq!(rules_after("kata-set-rules chinese")["ko"], "SIMPLE");
    assert_eq!(rules_after("kgs-rules chinese")["ko"], "POSITIONAL");
    assert_eq!(rules_after("kata-set-rule whiteHandicapBonus N-1")["whiteHandicapBonus"], "N-1");
    for name in ["japanese", "aga-button", "tromp-taylor", "stone-scoring"] {
        let rules = rules_after(&format!("kata-set-rules {name}"));
        assert_eq!(rules_after(&format!("kata-set-rules new-zealand; kata-set-rules {rules}")), rules);
    }
    assert_eq!((engine.ask("get_komi"), engine.ask("list_stones b")), ("3".into(), "E5".into()));
}

#[test]
fn a_record_is_written_and_read_under_a_name_with_spaces() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game 2").display().to_string();
    let mut engine = Gtp::quick(&["--rules", "hexgo"]);
    engine.run(&format!("play b F6; play w I3; play b A6; printsgf \"{path}\"; kalpa-variant go"));
    assert_eq!(engine.run(&format!("loadsgf {path}; kalpa-rules")), "hexgo");
    assert_eq!(engine.sorted("list_stones b"), "A6 F6");
    assert_eq!(engine.run(&format!("loadsgf {path} 3; list_stones b")), "F6");
    assert_eq!(engine.run(&format!("loadsgf \"{path}\" 3; undo; list_stones w")), "");
}

#[test]
fn showboard_draws_each_board_in_its_shape() {
    let mut engine = Gtp::quick(&[]);
    for (rules, stone, picture) in [
        ("go board=3x2", "B2", &["A B C", " 2 . X . 2", " 1 . . . 1", "   A B C"][..]),
        ("alak board=line:4", "D1", &["A B C D", " 1 . . . X 1", "   A B C D"]),
        ("hexgo board=hex:2", "C1", &["B C", "  1  . X", " 2  . . .", "  3  . . C", "      A B"]),
        (
            "rosette board=honeycomb:1",
            "A2",
            &["A B   C D", " 3   .---.   3", "    /     \\", " 2 X       . 2"],
        ),
        ("go board=edges:hub/a,hub/b", "hub", &["HUB X  joins A B", "  A .  joins HUB"]),
    ] {
        let board = engine.run(&format!("kalpa-variant {rules}; play b {stone}; showboard"));
        assert!(board.contains(&picture.join("\n")), "{board}");
    }
}
