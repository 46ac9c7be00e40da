//! Streaming analysis, pondering, and what GoGui is offered.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::common::{Gtp, KALPA};

/// The word after each `key` in an analysis line.
fn values<'a>(line: &'a str, key: &str) -> Vec<&'a str> {
    let words: Vec<&str> = line.split(' ').collect();
    words.windows(2).filter(|pair| pair[0] == key).map(|pair| pair[1]).collect()
}

/// Black owns columns A to C, and White D and E.
const WALL: &str =
    "boardsize 5; komi 0.5; kalpa-setup black C1 C2 C3 C4 C5 A2 B2 A4 B4 white D1 D2 D3 D4 D5 E2 E4";

#[test]
fn analysis_is_from_the_side_being_analysed() {
    let mut engine = Gtp::quick(&[]);
    engine.run(WALL);
    for (colour, sign) in [("b", 1.0), ("w", -1.0)] {
        let line = engine.analysis(&format!("kata-analyze {colour} 1 ownership true rootInfo true"), 50);
        let first = |key| values(&line, key)[0].parse::<f64>().unwrap();
        assert!(sign * (first("winrate") - 0.5) > 0.2 && sign * first("scoreLead") > 1.0, "{line}");
        assert_eq!(first("scoreLead"), first("scoreMean"));
        let (candidates, ownership) = line.split_once(" ownership ").unwrap();
        let ownership: Vec<f64> = ownership.split(' ').map(|value| value.parse().unwrap()).collect();
        assert!(ownership.len() == 25 && sign * ownership[2] > 0.5 && sign * ownership[3] < -0.5, "{line}");
        assert!(candidates.contains(" rootInfo visits "));
    }
}

#[test]
fn no_line_is_streamed_before_a_move_has_been_visited() {
    // On so large a board, with the slowest kernels, an evaluation outlasts the interval.
    let mut command = Command::new(KALPA);
    command.args(["--threads", "1", "--rules", "chinese board=25"]).env("KALPA_KERNELS", "portable");
    let mut engine = Gtp::spawn(&mut command);
    for first in ["D4", "E3", "C6"] {
        engine.run(&format!("clear_board; play b {first}"));
        let line = engine.analysis("kata-analyze w 1", 0);
        assert_ne!(values(&line, "visits")[0], "0", "{line}");
    }
}

#[test]
fn avoid_allow_and_the_move_counts_choose_the_candidates() {
    let mut engine = Gtp::quick(&["--rules", "chinese board=5"]);
    let mut candidates = |options: &str| {
        let line = engine.analysis(&format!("lz-analyze b 1 {options}"), 5);
        values(&line, "move").into_iter().map(str::to_owned).collect::<Vec<_>>()
    };
    let mut allowed = candidates("allow b A1,a2 1 allow b E5 1 minmoves 9");
    allowed.sort();
    assert_eq!(allowed, ["A1", "A2", "E5"]);
    let others = candidates("avoid b C3,pass 1 minmoves 30");
    assert!(others.len() > 5 && !others.iter().any(|name| name == "C3" || name == "pass"));
    assert_eq!(candidates("minmoves 9 maxmoves 2").len(), 2);
    assert!(engine.ask("lz-genmove_analyze b allow b B2 1").ends_with("\nplay B2"));
}

#[test]
fn each_move_of_a_variation_has_its_visits() {
    let line =
        Gtp::quick(&["--rules", "chinese board=5"]).analysis("kata-analyze 1 maxmoves 1 pvVisits true", 50);
    let (moves, visits) = line.split_once(" pv ").unwrap().1.split_once(" pvVisits ").unwrap();
    assert_eq!(moves.split(' ').count(), visits.split(' ').count());
}

#[test]
fn the_tree_is_kept_while_the_user_steps_forward() {
    let mut engine = Gtp::quick(&["--rules", "chinese board=7"]);
    let line = engine.analysis("kata-analyze 1", 300);
    engine.ask(&format!("play b {}", values(&line, "move")[0]));
    let reply = engine.ask("kata-genmove_analyze w rootInfo true");
    assert!(values(&reply, "visits").pop().unwrap().parse::<u32>().unwrap() > 200, "{reply}");
}

#[test]
fn an_interrupt_ends_a_search_with_a_move() {
    let mut engine = Gtp::start(&["--threads", "1", "--seconds", "100000"]);
    engine.send("lz-genmove_analyze b 1");
    assert!(engine.line() == "= " && engine.line().starts_with("info move "));
    engine.send("name");
    for _ in 0..5 {
        assert!(engine.line().starts_with("info move "), "an ordinary line waits its turn");
    }
    engine.send("# interrupt");
    while !engine.line().starts_with("play ") {}
    assert!(engine.line().is_empty() && engine.receive() == Ok("kalpa".into()));
}

#[test]
fn pondering_searches_between_commands() {
    let mut engine = Gtp::quick(&["--ponder", "--rules", "chinese board=9"]);
    // One move's own search leaves at most 40 visits, and the next adds 40.
    let has_pondered = (0..100).any(|_| {
        engine.run("clear_board; clear_cache; genmove b; time_left b 900 0");
        std::thread::sleep(std::time::Duration::from_millis(150));
        let reply = engine.ask("kata-genmove_analyze w rootInfo true");
        values(&reply, "visits").pop().unwrap().parse::<u32>().unwrap() > 90
    });
    assert!(has_pondered);
}

#[test]
fn gogui_sees_live_graphics_on_standard_error() {
    let mut command = Command::new(KALPA);
    command.args(["--threads", "1", "--seconds", "100000"]).env_remove("RUST_LOG");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"gogui-interrupt\ngenmove b\n").unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let frame: Vec<String> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    child.stdin.take().unwrap().write_all(b"# interrupt\n").unwrap();
    assert!(
        frame[0] == "gogui-gfx:" && frame.iter().any(|line| line.starts_with("TEXT Win rate")),
        "{frame:?}"
    );
    assert!(child.wait().unwrap().success());
}

#[test]
fn every_entry_of_the_analyze_menu_works() {
    // Windows does not replace a file that is open.
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut engine = Gtp::quick(&[]);
    engine.run(WALL);
    for entry in engine.ask("gogui-analyze_commands").lines().filter(|entry| !entry.contains("kalpa-solve")) {
        let command = entry.splitn(3, '/').nth(2).unwrap().replace("%w", &file.display().to_string());
        engine.ask(&command.replace("%c", "b").replace("%m", "b").replace("%p", "C3").replace("%P", "E2"));
    }
    assert!(engine.ask("kalpa-ownership").starts_with("INFLUENCE A5 "));
}

#[test]
fn every_parameter_takes_back_the_value_that_it_shows() {
    let mut engine = Gtp::quick(&[]);
    for command in ["kalpa-param_rules", "kalpa-param_search"] {
        let listing = engine.ask(command);
        for line in listing.lines() {
            engine.ask(&format!("{command} {}", line.split_once("] ").unwrap().1));
        }
        assert_eq!(engine.ask(command), listing);
    }
    assert_eq!(engine.run("kalpa-param_rules suicide 1; kalpa-rules"), "chinese suicide=true");
    assert!(engine.run("kalpa-param_search level 3; kalpa-param_search").contains("] level 3\n"));
    assert_eq!(engine.refusal("kalpa-param_search threads 0"), "threads is from 1 to 256");
}

#[test]
fn gogui_draws_a_hexagon_under_its_own_names_and_holds_to_turn_order() {
    let mut engine = Gtp::quick(&["--gogui", "--rules", "go board=hex:2"]);
    assert_eq!(engine.run("boardsize 3; clear_board; gogui-rules_board_size"), "3 hex");
    assert_eq!(engine.run("play B C3; play W PASS; play W PASS; gogui-rules_board"), "?.X\n...\n..?");
    assert_eq!(engine.sorted("gogui-rules_legal_moves"), "A1 A2 B1 B2 B3 C2 pass");
    assert_eq!(engine.refusal("play B C1"), "illegal move");
    assert_eq!(engine.refusal("play W B2"), "illegal move");
}

#[test]
fn gogui_pads_a_line_and_starts_tibetan_go_from_its_stones() {
    let mut engine = Gtp::quick(&["--gogui", "--rules", "alak board=line:3"]);
    assert_eq!(engine.run("boardsize 3; play B B1; gogui-rules_board"), "???\n???\n.X.");
    assert_eq!(engine.run("kalpa-variant tibetan; clear_board; gogui-rules_side_to_move"), "white");
    assert_eq!(engine.ask("gogui-rules_board").matches(['X', 'O']).count(), 12);
}

#[test]
fn a_honeycombs_holes_are_marked_and_never_coloured() {
    let picture =
        Gtp::quick(&["--gogui", "--rules", "rosette board=honeycomb:1"]).ask("gogui-rules_board_gfx");
    assert!(picture.starts_with("MARK B2\n") && !picture.contains("COLOR"), "{picture}");
}

#[test]
fn gogui_is_told_at_once_what_it_cannot_show() {
    let mut engine = Gtp::quick(&[]);
    for (rules, reason) in
        [("multi_hexgo", "third colour"), ("medusa", "jump"), ("dagger", "two stones"), ("hexgo", "--gogui")]
    {
        assert_eq!(engine.run(&format!("kalpa-variant {rules}; known_command gogui-rules_board")), "false");
        assert!(engine.refusal("gogui-version 1.6.0").contains(reason));
    }
    assert_eq!(engine.run("kalpa-variant gonnect; gogui-version 1.6.0; kalpa-rules"), "gonnect pie=false");
}
