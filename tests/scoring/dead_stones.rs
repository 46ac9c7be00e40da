//! Dead stones, the count and passing, as a client or a user of `kalpa score` sees them.

use std::process::{Command, Output};

use crate::common::{Gtp, KALPA, QUICK};
use serde_json::Value;

/// Black on the C file and White on the D file of a 5x5 board.
const WALL: &str = "boardsize 5; komi 0.5; play b C1; play w D1; play b C2; play w D2; play b C3; play w D3;
                    play b C4; play w D4; play b C5; play w D5";
const SEKI: &str = "(;SZ[5]KM[0.5]AB[aa:be][cc:cd]AW[da:ee][cb])";

fn engine(rules: &str) -> Gtp {
    Gtp::start(&[QUICK, &["--rules", rules]].concat())
}

fn kalpa(arguments: &[&str], files: &[(&str, &str)]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Command::new(KALPA).args(arguments).current_dir(&folder).output().unwrap()
}

fn text(output: &Output) -> &str {
    std::str::from_utf8(&output.stdout).unwrap()
}

#[test]
fn dead_stones_are_captured_before_passing_where_all_stones_count() {
    let mut engine = engine("cgos");
    engine.run(WALL);
    engine.run("play w A3; play w pass");
    assert_eq!(engine.ask("final_status_list dead"), "");
    assert_eq!(engine.ask("final_score"), "W+6.5");
    assert_ne!(engine.ask("genmove b"), "pass");
}

#[test]
fn the_score_does_not_flip_after_the_second_pass() {
    let mut engine = engine("chinese");
    engine.run(WALL);
    for step in ["play w A3", "play b pass", "play w pass"] {
        engine.run(step);
        assert_eq!(engine.ask("final_status_list dead"), "A3");
        assert_eq!(engine.ask("final_score"), "B+4.5");
    }
}

#[test]
fn a_seki_is_not_read_as_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("seki.sgf");
    std::fs::write(&path, SEKI).unwrap();
    let mut engine = engine("chinese");
    engine.ask(&format!("loadsgf {}", path.display()));
    assert_eq!(engine.ask("final_status_list dead"), "");
    assert_eq!(engine.ask("final_status_list seki").lines().count(), 2);
    assert_eq!(engine.ask("final_score"), "B+0.5");
    assert_eq!(engine.ask("genmove b"), "pass");
}

#[test]
fn every_stone_has_one_status_and_the_score_follows_the_dead_list() {
    for rules in ["chinese", "japanese", "korean", "stone_scoring", "aga"] {
        let mut engine = engine(rules);
        engine.run(WALL);
        engine.run("play w A3; play b E3");
        let lists =
            ["alive", "dead", "seki"].map(|status| engine.sorted(&format!("final_status_list {status}")));
        assert_eq!(lists, ["C1 C2 C3 C4 C5 D1 D2 D3 D4 D5", "A3 E3", ""], "{rules}");
        let count = engine.ask("kalpa-count A3 E3");
        let points: Vec<f64> = count.split(' ').filter_map(|word| word.parse().ok()).collect();
        assert_eq!(engine.ask("final_score"), format!("B+{}", points[0] - points[1]), "{rules}");
    }
}

#[test]
fn every_preset_can_be_judged_at_any_stage() {
    let mut engine = engine("chinese");
    for line in engine.ask("kalpa-variants").lines() {
        let preset = line.split(' ').next().unwrap();
        engine.ask(&format!("kalpa-variant {preset}"));
        // Large boards only make the playouts longer.
        let _ = engine.try_ask("boardsize 5");
        for turn in 0..4 {
            let stones: Vec<String> = ["b", "w", "r"]
                .iter()
                .filter_map(|c| engine.try_ask(&format!("list_stones {c}")).ok())
                .collect();
            let lists =
                ["alive", "dead", "seki"].map(|status| engine.ask(&format!("final_status_list {status}")));
            let count = |lists: &[String]| lists.iter().flat_map(|list| list.split_whitespace()).count();
            assert_eq!(count(&lists), count(&stones), "{preset}");
            let (colour, actions) = (engine.ask("kalpa-to_move"), engine.ask("kalpa-legal_moves"));
            if let Some(action) = actions.split_whitespace().nth(turn) {
                engine.ask(&format!("play {colour} {action}"));
            }
        }
    }
}

#[test]
fn life_commands_refuse_bad_input_by_cause() {
    let mut engine = engine("japanese");
    engine.run(WALL);
    for (command, cause) in [
        ("kalpa-life A1", "no stone"),
        ("kalpa-wagc Z99", "not a point"),
        ("kalpa-territory black A1", "no stone"),
        ("kalpa-pass_check red", "does not play"),
        ("kalpa-nil 1,2/3", "differ in length"),
        ("kalpa-nil 2 black_eyes=0 black_eyes=1", "once"),
        ("final_status_list asleep", "syntax error"),
    ] {
        let refusal = engine.refusal(command);
        assert!(refusal.contains(cause), "{command}: {refusal}");
    }
    engine.run("kalpa-variant alak; play b C1");
    assert!(engine.refusal("kalpa-life C1").contains("ordinary captures"));
    engine.run("kalpa-variant gonnect");
    assert_eq!(engine.refusal("final_score"), "cannot score");
}

#[test]
fn score_reports_each_record_and_carries_on_past_a_damaged_one() {
    let game = "(;SZ[5]KM[0.5]RE[B+4.5]AB[ca:ce]AW[da:de];W[ac])";
    let repeats = "(;SZ[2]RE[W+R];B[ab];W[ba];B[bb];W[aa];B[ab];W[bb];B[ab])";
    let files = [("a.sgf", &*format!("{game}{SEKI}")), ("bad.sgf", "(;SZ[5];B["), ("c.sgf", repeats)];
    let output = kalpa(&["score", "a.sgf", "bad.sgf", "missing.sgf", "c.sgf"], &files);
    assert_eq!(output.status.code(), Some(1));
    for expected in [
        "a.sgf: B+4.5, recorded B+4.5\n",
        "  dead: A3\n",
        "a.sgf (game 2): B+0.5, no result recorded\n",
        "bad.sgf: cannot be read: line 1",
        "missing.sgf: cannot be read",
        "  move 7 (black A1) is illegal",
    ] {
        assert!(text(&output).contains(expected), "no {expected:?} in {}", text(&output));
    }

    let output = kalpa(&["score", "--json", "--rules", "japanese", "a.sgf"], &files);
    assert!(output.status.success());
    let games: Vec<Value> = text(&output).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&games[0]["result"], &games[0]["agrees"]), (&"B+5.5".into(), &false.into()));
    assert_eq!(games[0]["dead"], serde_json::json!(["A3"]));
    assert_eq!(games[1]["seki"].as_array().unwrap().len(), 23);
}

#[test]
fn score_shows_a_sum_that_gives_the_result() {
    let record = [("a.sgf", "(;SZ[5]KM[0.5]AB[ca:ce]AW[da:de];W[ac])")];
    for (rules, black, white) in [
        ("chinese", "10 in territory + 5 in stones = 15", "5 in territory + 5 in stones + 0.5 komi = 10.5"),
        ("japanese", "10 in territory + 1 in prisoners = 11", "5 in territory + 0.5 komi = 5.5"),
        (
            "stone_scoring",
            "10 in territory + 5 in stones - 2 by other rules = 13",
            "5 in territory + 5 in stones + 0.5 komi - 2 by other rules = 8.5",
        ),
    ] {
        let output = kalpa(&["score", "--rules", rules, "a.sgf"], &record);
        assert!(
            text(&output).ends_with(&format!("  black: {black}\n  white: {white}\n")),
            "{}",
            text(&output)
        );
    }
}

#[test]
fn a_hopeless_stone_is_lifted_under_every_rule_of_capture() {
    let walls = "black E1 E2 E3 E4 E5 E6 E7 E8 E9 D2 D5 D8 C2 C5 C8 B2 B5 B8 white F1 F2 F3 F4 F5 F6 F7 F8 F9 G2 G5 G8 H2 H5 H8";
    let mut engine = engine("chinese");
    for preset in ["go", "one_eyed", "capture_in_atari", "simultaneous", "paper", "stoical", "no_ko"] {
        engine.run(&format!("kalpa-variant {preset} board=9; kalpa-setup {walls} B4"));
        assert_eq!(engine.run("play b pass; play w pass; final_status_list dead"), "B4", "{preset}");
    }
}

#[test]
fn score_counts_only_finished_games_and_compares_in_points() {
    let walls = "SZ[9]KM[7.5]AB[ea:ei]AW[fa:fi]";
    for (record, rules, said) in [
        (&*format!("{walls}RE[B+0.75]"), "chinese", "B+1.5, recorded B+0.75\n"),
        (&format!("{walls}RE[B+1.25]"), "chinese", "B+1.5, recorded B+1.25 (differs)"),
        (&format!("{walls}RE[B+R]"), "chinese", "B+1.5, recorded B+R\n"),
        (&format!("{walls}RU[Chinese]RE[B+8.5]"), "japanese komi=0.5", "B+8.5, recorded B+8.5\n"),
        // Nine dame are left.
        ("SZ[9]AB[da:di]AW[fa:fi]RE[0]", "chinese", "0, recorded 0\n"),
        ("SZ[9]RE[B+3.5];B[cc];W[gg];B[cg];W[gc]", "chinese", "unfinished, recorded B+3.5\n"),
        ("SZ[9];B[cc];W[gg];B[];W[]", "chinese", "0, no result recorded\n"),
        ("GM[40]SZ[9];B[cc];W[gg]", "chinese", "unfinished"),
    ] {
        let output = kalpa(&["score", "--rules", rules, "a.sgf"], &[("a.sgf", &format!("(;{record})"))]);
        assert!(text(&output).starts_with(&format!("a.sgf: {said}")), "{record}: {}", text(&output));
    }
}

#[test]
fn census_refutes_the_first_hypothesis_and_refuses_what_is_too_large() {
    let output = kalpa(&["census", "3", "--max-entry", "4"], &[]);
    for expected in
        ["rows and columns: 20\n", "4): holds\n", "false, by 0,2,3/3,1,2/3,3,0", "no entry exceeds 3"]
    {
        assert!(text(&output).contains(expected), "no {expected:?} in {}", text(&output));
    }
    let output = kalpa(&["census", "5", "--max-entry", "9"], &[]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("too large"));
}

#[test]
fn an_interrupt_ends_each_slow_command_without_a_guess() {
    let mut engine = engine("chinese");
    engine.run("play b D4; play w Q16");
    let unknown = Ok("unknown".to_owned());
    for (command, reply) in [
        ("kalpa-life D4", &unknown),
        ("kalpa-wagc D4", &unknown),
        ("kalpa-pass_check b", &unknown),
        ("kalpa-seki", &Err("interrupted".to_owned())),
        ("kalpa-nil 89,89/89,89", &Err("interrupted".to_owned())),
    ] {
        // One write, so that the interrupt is known before the command starts.
        assert_eq!(&engine.try_ask(&format!("{command}\n# interrupt")), reply, "{command}");
    }
    assert!(engine.ask("kalpa-pass_check b").starts_with("premature"));
}

#[test]
fn dead_stones_are_found_on_a_board_where_sound_plays_are_rare() {
    // A 5x5 board and, apart from it, a long line.
    let line = (1..2000).map(|point| format!("p{}/p{point}", point - 1));
    let name = |column: u8, row: u8| format!("{}{}", char::from(b'A' + column), row + 1);
    let grid = (0..5).flat_map(|a| (0..4).flat_map(move |b| [[(a, b), (a, b + 1)], [(b, a), (b + 1, a)]]));
    let edges: Vec<String> =
        grid.map(|ends| ends.map(|(column, row)| name(column, row)).join("/")).chain(line).collect();
    let mut engine = engine("go");
    engine.ask(&format!("kalpa-variant go board=edges:{}", edges.join(",")));
    engine.ask("kalpa-setup black C1 C2 C3 C4 C5 B2 white D1 D2 D3 D4 D5 A1");
    assert_eq!(engine.ask("final_status_list dead"), "A1");
}
