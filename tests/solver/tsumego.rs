//! `kalpa solve` and `kalpa drill`.

use crate::common::Gtp;
use assert_cmd::Command;
use serde_json::{Value, json};

/// Three in a row in the upper left corner, whose vital point is B19.
const THREE: &str = "SZ[19]AB[ea][eb][ac:ec]AW[da][ab:db]";

fn kalpa(folder: &tempfile::TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    command.current_dir(folder).args(arguments);
    command
}

fn solve_in(folder: &tempfile::TempDir, file: &str, flags: &[&str]) -> Vec<Value> {
    let output = kalpa(folder, &["solve", file, "--json", "--visits", "1500"]).args(flags).output().unwrap();
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn with_file(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a problem.sgf"), text).unwrap();
    folder
}

fn solve(text: &str, flags: &[&str]) -> Vec<Value> {
    solve_in(&with_file(text), "a problem.sgf", &[&["--threads", "1"], flags].concat())
}

fn gist(reply: &Value) -> Value {
    json!([reply["to_move"], reply["outcome"], reply["moves"][0], reply["strength"]])
}

#[test]
fn the_manuals_example_is_true() {
    let page = include_str!("../../docs/problems.md").replace("\r\n", "\n");
    let (folder, example) = (tempfile::tempdir().unwrap(), page.split("```").nth(1).unwrap());
    std::fs::write(folder.path().join("three.sgf"), example.split('\'').nth(1).unwrap()).unwrap();
    let printed = example.split("three.sgf\n").nth(2).unwrap();
    let output =
        kalpa(&folder, &["solve", "three.sgf", "--visits", "1500", "--threads", "1"]).output().unwrap();
    // How long the loser struggles is a matter of taste.
    let (text, tail) =
        (String::from_utf8(output.stdout).unwrap(), regex::Regex::new("(line: B19).*").unwrap());
    assert_eq!(tail.replace(&text, "$1"), printed);
}

#[test]
fn the_mover_comes_from_a_property_a_move_a_comment_or_an_option() {
    let lives = json!(["white", "alive", "B19", "proved"]);
    for more in ["PL[W]", ";W[ba]", "C[White to play; black to die of shame]", "CA[UTF-8]C[白先]"] {
        assert_eq!(gist(&solve(&format!("(;{THREE}{more})"), &[])[0]), lives, "{more}");
    }
    assert_eq!(gist(&solve(&format!("(;{THREE}PL[B])"), &["--to-move", "w"])[0]), lives);
    assert_eq!(
        gist(&solve(&format!("(;{THREE})"), &["--model", "none", "--stake", "D19"])[0]),
        json!(["black", "dead", "B19", "local"])
    );
}

#[test]
fn a_ko_says_who_needs_the_first_threat() {
    let reply = &solve("(;AB[ea][eb][cc:ec][ad:cd]AW[da][bb:db][ac][bc]MA[da])", &[])[0];
    assert_eq!(
        json!([reply["outcome"], reply["first_threat"], reply["moves"]]),
        json!(["ko", "white", ["B19"]])
    );
}

#[test]
fn marks_and_options_choose_the_stake_and_the_region() {
    let two = format!("(;{THREE}AB[os][or][oq:sq]AW[ps][pr:sr]");
    assert_eq!(solve(&format!("{two}TR[da])"), &[])[0]["moves"], json!(["B19"]));
    assert_eq!(solve(&format!("{two}TR[da])"), &["--stake", "q1"])[0]["moves"], json!(["S1"]));
    let reply = &solve(&format!("{two})"), &["--region", "Q1:T2"])[0];
    assert_eq!((&reply["moves"], reply["region"].as_array().unwrap().len()), (&json!(["S1"]), 8));
}

#[test]
fn a_written_solution_refutes_wrong_moves_and_passes_its_own_check() {
    let folder = with_file(&format!("(;{THREE})"));
    solve_in(&folder, "a problem.sgf", &["--threads", "1", "--out", "solved.sgf"]);
    let text = std::fs::read_to_string(folder.path().join("solved.sgf")).unwrap();
    assert!(
        sgf_parse::go::parse(&text).is_ok()
            && text.contains("RIGHT: white dies")
            && text.contains("WRONG: white lives"),
        "{text}"
    );
    let again = &solve_in(&folder, "solved.sgf", &["--threads", "1"])[0];
    assert!(again["checked"].as_u64() > Some(1) && again["faults"] == json!([]), "{again}");
    kalpa(&folder, &["solve", "solved.sgf", "--out", "./solved.sgf"]).assert().code(2);
    assert_eq!(std::fs::read_to_string(folder.path().join("solved.sgf")).unwrap(), text);
}

/// The record that `--out` writes, without its line breaks.
fn written(problem: &str) -> String {
    let folder = with_file(problem);
    solve_in(&folder, "a problem.sgf", &["--threads", "1", "--out", "solved.sgf"]);
    std::fs::read_to_string(folder.path().join("solved.sgf")).unwrap().replace('\n', "")
}

#[test]
fn only_a_move_that_works_and_is_needed_is_marked_right() {
    let straight_four = "SZ[19]AB[fa][fb][ac:fc]AW[ea][ab:eb]MA[ea]";
    let square_four = "SZ[19]AB[da:dc][ad:dd]AW[ca:cc][ac][bc]MA[ca]";
    for (problem, said) in [(straight_four, "no move works"), (square_four, "no move is needed")] {
        let text = written(&format!("(;{problem})"));
        assert!(text.contains(said) && !text.contains("RIGHT"), "{text}");
    }
    let text = written(&format!("(;{straight_four})"));
    assert!(text.contains("IT[]") && text.contains("Try: white lives"), "{text}");
    // The vital point decides it, and no defence is left.
    let text = written(&format!("(;{THREE})"));
    assert!(text.contains("(;B[ba]") && text.matches("RIGHT").count() == 1, "{text}");
}

#[test]
fn a_written_solution_answers_each_main_defence() {
    // Black kills six points in the corner at B18, and must then answer each of White's tries.
    let text = written("(;SZ[19]AB[ea:ec][ad:ed]AW[da:dc][ac:cc]MA[da])");
    assert!(text.contains(";B[bb]TE[1](;W[") && text.matches("RIGHT: white dies").count() >= 2, "{text}");
}

#[test]
fn joining_a_long_chain_without_eyes_is_no_proof_of_life() {
    // The corner has one eye, and can connect at A3 to a chain that runs down a corridor to nowhere.
    let record = "(;SZ[19]PL[B]AB[ar][bq:bs][am:ap][bm:rm]AW[cp:cs][bp][bo:so][ak:sk][sm]MA[br])";
    let reply = &solve(record, &[])[0];
    assert!(reply["outcome"] == "dead" || reply["strength"] == "estimated", "{reply}");
    assert_ne!(reply["outcome"], "seki");
}

#[test]
fn a_wrong_solution_is_reported() {
    let faults = |moves: &str| {
        let faults = solve(&format!("(;{THREE}{moves})"), &[])[0]["faults"].as_array().unwrap().clone();
        faults
            .iter()
            .map(|fault| json!([fault["line"], fault["called"], fault["outcome"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(faults(";B[aa];W[ba]"), [json!([["A19"], "right", "alive"])]);
    assert_eq!(
        faults("(;B[ba]C[Wrong.])(;B[ca]C[Correct.])"),
        [json!([["B19"], "wrong", "dead"]), json!([["C19"], "right", "alive"])]
    );
    assert!(faults("(;B[aa];W[ba])(;B[ba]C[RIGHT])").is_empty());
}

#[test]
fn a_collection_keeps_its_order_and_goes_on_past_what_cannot_be_solved() {
    let folder =
        with_file(&format!("(;{THREE})(;SZ[9])(;SZ[9]RU[nogo]AB[aa])(;{THREE}MA[zz])(;{THREE}PL[W])"));
    let replies = solve_in(&folder, "a problem.sgf", &["--threads", "3"]);
    let seen: Vec<Value> = replies
        .iter()
        .map(|reply| json!([reply["game"], reply["outcome"], reply["error"].is_string()]))
        .collect();
    assert_eq!(
        json!(seen),
        json!([[1, "dead", false], [2, null, true], [3, null, true], [4, null, true], [5, "alive", false]])
    );
    kalpa(&folder, &["solve", "missing.sgf"]).assert().code(1);
    assert!(solve(&format!("(;{THREE})"), &["--stake", "K10"])[0]["error"].as_str().unwrap().contains("K10"));
    assert!(
        solve(&format!("(;{THREE})"), &["--region", "A1:T19"])[0]["error"].as_str().unwrap().contains("128")
    );
}

#[test]
fn a_drilled_network_reads_and_is_not_taken_for_a_player() {
    let folder = with_file(&format!("(;{THREE};B[pd];W[pp];B[dp])"));
    let drill = [
        "drill",
        "a problem.sgf",
        "--from",
        "none",
        "--size",
        "1x16",
        "--minutes",
        "0.01",
        "--out",
        "reader.kalpa",
    ];
    kalpa(&folder, &drill).assert().success();
    let reply = &solve_in(&folder, "a problem.sgf", &["--model", "reader.kalpa", "--stake", "D19"])[0];
    assert_eq!(gist(reply), json!(["black", "dead", "B19", "local"]));
    let before = std::fs::read(folder.path().join("reader.kalpa")).unwrap();
    kalpa(&folder, &["learn", "--rules", "atari", "--games", "1", "--out", "reader.kalpa"]).assert().code(2);
    assert_eq!(std::fs::read(folder.path().join("reader.kalpa")).unwrap(), before);
}

#[test]
fn a_corner_that_was_captured_and_partly_refilled_is_solved() {
    let folder = with_file("(;SZ[19];B[aa];W[ab];B[ba];W[bb];B[pp];W[ca];B[ba])");
    let arguments = ["solve", "a problem.sgf", "--visits", "20", "--threads", "1"];
    let solved = kalpa(&folder, &arguments).assert().success();
    assert!(String::from_utf8_lossy(&solved.get_output().stdout).contains("white to play"));
}

#[test]
fn a_move_to_be_tried_must_be_on_an_empty_point() {
    let mut kalpa = Gtp::quick(&[]);
    kalpa.run("boardsize 9; play b A1; play w A2; play b J9");
    assert_eq!(kalpa.ask("does_attack B1 A1"), "1");
    for command in ["does_attack", "does_defend", "owl_does_attack", "owl_does_defend"] {
        for taken in ["A1", "A2", "J9"] {
            assert_eq!(kalpa.refusal(&format!("{command} {taken} A1")), "move vertex must be empty");
        }
        assert_eq!(kalpa.refusal(&format!("{command} B1 E5")), "vertex must not be empty");
    }
}

/// How many moves were checked and how many faults found, for each record.
fn audits(records: impl Iterator<Item = String>, flags: &[&str]) -> Vec<(u64, usize)> {
    let replies = solve(&records.collect::<String>(), flags);
    let audit =
        |reply: &Value| (reply["checked"].as_u64().unwrap(), reply["faults"].as_array().unwrap().len());
    replies.iter().map(audit).collect()
}

#[test]
fn each_way_of_marking_a_line_is_followed() {
    // `ba` is the vital point. With the two points exchanged, the same marks are both faults.
    let marked = [
        "(;B[aa];W[ba]C[Wrong])(;B[ba])",
        "(;B[aa];W[ba]C[不正解])(;B[ba]C[正解])",
        "(;B[aa];W[ba])(;B[ba]CH[1])",
        "(;B[aa]TR[aa];W[ba])(;B[ba])",
        "(;B[aa]WV[];W[ba]TE[1])(;B[ba];W[aa]BM[1])",
        "(;B[aa]TR[aa];W[ba]N[오답])(;B[ba]TR[ba])",
    ];
    let exchanged = marked.map(|lines| lines.replace("aa", "xx").replace("ba", "aa").replace("xx", "ba"));
    let problem = |lines: &str| format!("(;{THREE}MA[da]{lines})");
    assert_eq!(audits(marked.into_iter().map(problem), &[]), [(2, 0); 6]);
    assert_eq!(audits(exchanged.iter().map(|lines| problem(lines)), &[]), [(2, 2); 6]);
}

#[test]
fn the_moves_of_a_game_are_no_solution() {
    let moves = ";W[da];B[ea];W[ab];B[eb];W[bb];B[ac];W[cb];B[bc];W[db];B[cc];W[pp];B[dc];W[pq];B[ec];W[pr]";
    let starts = ["", "HA[2]AB[pd][dp]", "AB[pd][dp]", "RE[W+R]AB[jj]"];
    let games =
        |end: &'static str| starts.into_iter().map(move |start| format!("(;SZ[19]{start}{moves}{end})"));
    let flags = ["--stake", "D19", "--move", "16"];
    assert_eq!(audits(games(";B[aa];W[ba]C[Right!]"), &flags), [(0, 0); 4]);
    assert_eq!(audits(games("(;B[aa];W[ba])(;B[ba]C[RIGHT])(;B[ca])"), &flags), [(1, 0); 4]);
    for reply in solve(&games("").collect::<String>(), &flags[..2]) {
        assert_eq!(gist(&reply), json!(["black", "dead", "B19", "local"]));
    }
}
