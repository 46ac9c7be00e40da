//! Kinds of fault with which engines have cost their users games. Those of scoring and passing are in
//! the tests of scoring.

use std::time::{Duration, Instant};

use crate::common::Gtp;

/// Black A1 would now repeat the position after move 1.
const CYCLE: &str = "boardsize 2; play b A1; play w B2; play b B1; play w A2; play b A1; play w B1";

#[test]
fn genmove_obeys_superko_even_when_play_need_not() {
    for flags in [&[][..], &["--lenient"]] {
        assert_eq!(Gtp::quick(flags).run(&format!("{CYCLE}; genmove b")), "pass");
    }
}

#[test]
fn a_repetition_that_the_server_allowed_can_be_accepted() {
    let mut strict = Gtp::quick(&[]);
    strict.run(CYCLE);
    assert_eq!(strict.refusal("play b A1"), "illegal move");
    for flags in [&["--lenient"][..], &["--rules", "chinese ko=simple"]] {
        assert_eq!(Gtp::quick(flags).run(&format!("{CYCLE}; play b A1; list_stones w")), "");
    }
}

#[test]
fn cgos_forbids_the_suicide_that_tromp_taylor_allows() {
    let position = "boardsize 5; play b A1; play w A2; play w B2; play w C1";
    for (rules, legal) in [("cgos", "0"), ("tromp_taylor", "1")] {
        assert_eq!(Gtp::quick(&["--rules", rules]).run(&format!("{position}; is_legal b B1")), legal);
    }
    assert_eq!(Gtp::quick(&["--lenient"]).run(&format!("{position}; play b B1; list_stones b")), "");
}

#[test]
fn handicap_is_compensated_as_the_rules_say_however_it_arrives() {
    let wall =
        "play w D1; play b C3; play w D2; play b C4; play w D3; play b C5; play w D4; play b pass; play w D5";
    for (rules, score) in [("chinese", "B+2.5"), ("aga", "B+3.5"), ("new_zealand", "B+4.5")] {
        let mut engine = Gtp::quick(&["--rules", rules]);
        for handicap in ["set_free_handicap C1 C2", "play b C1; play b C2"] {
            let game = format!("boardsize 5; komi 0.5; {handicap}; {wall}; play b pass; play w pass");
            assert_eq!(engine.run(&format!("{game}; final_score")), score, "{rules}: {handicap}");
        }
    }
}

/// A busy machine can only make a move slower, so the upper bound is left to the clock's own tests.
#[test]
fn byo_yomi_is_not_played_at_blitz_speed() {
    let mut engine = Gtp::start(&["--threads", "1"]);
    engine.run("kgs-time_settings byoyomi 0 1 3; time_left b 1 3");
    let start = Instant::now();
    engine.ask("genmove b");
    assert!(start.elapsed() > Duration::from_millis(500));
}

#[test]
fn no_time_left_is_not_taken_for_no_limit() {
    let mut engine = Gtp::start(&["--threads", "1", "--seconds", "100000"]);
    let stone = engine.run("time_settings 9000000 0 0; time_left b 0 0; genmove b");
    assert_eq!(engine.ask("list_stones b"), stone);
}

#[test]
fn fox_komi_is_not_taken_literally() {
    let record = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&record, "(;SZ[19]KM[375]RU[Chinese]AP[GNU Go:3.8]AP[foxwq];B[pd];W[tt])").unwrap();
    let mut engine = Gtp::quick(&[]);
    engine.ask(&format!("loadsgf {}", record.path().display()));
    let replies =
        ["get_komi", "list_stones b", "list_stones w", "kalpa-to_move"].map(|command| engine.ask(command));
    assert_eq!(replies, ["7.5", "Q16", "", "black"]);
}

#[test]
fn each_analysis_gives_the_win_rate_on_its_own_scale() {
    let mut engine = Gtp::quick(&[]);
    let mut win_rate = |command| {
        let line = engine.analysis(command, 200);
        line.split(' ').skip_while(|&word| word != "winrate").nth(1).unwrap().to_owned()
    };
    assert!((2500..7500).contains(&win_rate("lz-analyze b 10").parse::<u32>().unwrap()));
    assert!((0.25..0.75).contains(&win_rate("kata-analyze b 10").parse::<f64>().unwrap()));
}
