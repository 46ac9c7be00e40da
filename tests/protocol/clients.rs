//! What each client sends, piped in all at once, and what it relies on in the replies.

use crate::common::Gtp;

/// Sends commands separated by `;` without waiting, then gives each one's response.
fn responses(flags: &[&str], script: &str, line_end: &str) -> Vec<(String, Result<String, String>)> {
    let mut engine = Gtp::quick(flags);
    let commands: Vec<&str> = script.split(';').map(str::trim).collect();
    commands.iter().for_each(|command| engine.send(format!("{command}{line_end}")));
    let answered = commands.iter().filter(|command| !command.starts_with('#'));
    answered.map(|&command| (command.to_owned(), engine.receive())).collect()
}

/// The replies to a script in which everything must succeed.
struct Replies(Vec<(String, String)>);

impl Replies {
    fn to(script: &str) -> Self {
        Self::with(&[], script, "")
    }

    fn with(flags: &[&str], script: &str, line_end: &str) -> Self {
        let succeeded = |(command, response): (String, Result<String, String>)| match response {
            Ok(reply) => (command, reply),
            Err(message) => panic!("`{command}` failed: {message}"),
        };
        Self(responses(flags, script, line_end).into_iter().map(succeeded).collect())
    }

    fn all(&self, command: &str) -> Vec<&str> {
        self.0.iter().filter(|(sent, _)| sent == command).map(|(_, reply)| reply.as_str()).collect()
    }

    fn last(&self, command: &str) -> &str {
        self.all(command).pop().expect("the script has that command")
    }

    fn lists(&self, name: &str) -> bool {
        self.last("list_commands").lines().any(|listed| listed == name)
    }
}

fn is_move(text: &str) -> bool {
    regex::Regex::new(r"^([A-HJ-T]\d\d?|pass)$").unwrap().is_match(text)
}

#[test]
fn sabaki_syncs_problems_and_rectangles_between_analyses() {
    let replies = Replies::to(
        "name; version; protocol_version; list_commands; komi 6.5; boardsize 9; clear_board; play B E5;
         kata-genmove_analyze W 50; undo; play W C3; play B G3; kata-analyze W 50; protocol_version; undo;
         kata-analyze B 50; protocol_version; get_komi; komi 0; clear_board; set_free_handicap A2 B2 C2 D1;
         play W A3; play W B3; play W C3; play W D2; kata-analyze B 50; protocol_version;
         rectangular_boardsize 9 5; clear_board; kata-genmove_analyze B 50; quit",
    );
    assert!(replies.lists("kata-analyze") && !replies.lists("analyze") && !replies.lists("genmove_analyze"));
    assert_eq!(replies.last("get_komi"), "6.5");
    let (_, played) = replies.last("kata-genmove_analyze B 50").rsplit_once("play ").unwrap();
    assert!(is_move(played));
}

#[test]
fn gogui_sets_up_replays_and_interrupts() {
    let replies = Replies::to(
        "name; protocol_version; version; list_commands; gogui-interrupt; name; protocol_version;
         gogui-version 1.6.0; gogui-analyze_commands; boardsize 9; clear_board; komi 6.5; time_settings 60 30 10;
         gogui-title; play B E5; time_left w 60 0; genmove w; # interrupt; undo;
         gogui-play_sequence W C3 B G3 W C7; gg-undo 2; list_stones w; boardsize 9; clear_board;
         gogui-setup B C3 B D4 W F6; gogui-setup_player W; kalpa-to_move; play W PASS; play B PASS;
         final_status_list dead; time_left w 25 7; kgs-genmove_cleanup w; quit",
    );
    assert!(
        !replies.last("list_commands").contains("gogui-rules"),
        "they would override the user's board size"
    );
    assert_eq!((replies.last("list_stones w"), replies.last("kalpa-to_move")), ("C3", "white"));
    assert!(is_move(replies.last("genmove w")) && is_move(replies.last("kgs-genmove_cleanup w")));
}

const PROGRESSIVE: &[&str] = &["--rules", "progressive board=square:5"];

#[test]
fn gogui_asks_for_one_stone_of_a_series_at_a_time() {
    let script = "name; protocol_version; version; list_commands; gogui-interrupt; gogui-rules_game_id; boardsize 5;
         clear_board; komi 6.5; gogui-rules_board_size; gogui-version 1.6.0; gogui-analyze_commands; boardsize 5;
         clear_board; gogui-title; play B C3; genmove w; genmove w; list_stones w; quit";
    let replies = Replies::with(PROGRESSIVE, script, "");
    assert_eq!(replies.last("gogui-rules_game_id"), "Progressive");
    assert_eq!(replies.last("gogui-rules_board_size"), "5");
    assert_eq!(replies.last("list_stones w").split(' ').count(), 2);
}

#[test]
fn goguis_referee_may_repeat_the_last_move() {
    let script = "list_commands; gogui-interrupt; gogui-rules_game_id; gogui-rules_board_size; clear_board;
         gogui-rules_board; gogui-rules_captured_count; gogui-rules_side_to_move; gogui-rules_legal_moves;
         clear_board; play B C3; gogui-rules_board; gogui-rules_side_to_move; play B C3; clear_board; play B C3;
         play W PASS; play W PASS; gogui-rules_board; gogui-rules_side_to_move; gogui-rules_legal_moves; quit";
    let responses = responses(PROGRESSIVE, script, "");
    let failed: Vec<usize> = (0..responses.len()).filter(|&at| responses[at].1.is_err()).collect();
    assert_eq!(failed, [13], "only the repeated stone fails");
    let reply = |at: usize| responses[at].1.as_deref().unwrap();
    assert_eq!(reply(6), "0 0");
    assert_eq!(reply(18), ".....\n.....\n..X..\n.....\n.....");
    assert_eq!(reply(19), "black");
    assert_eq!(reply(20).split(' ').count(), 25);
}

#[test]
fn gogui_twogtp_plays_without_reporting_the_clock() {
    let replies = Replies::to(
        "protocol_version; name; version; list_commands; boardsize 9; clear_board; komi 7.5; cputime; boardsize 9;
         clear_board; time_settings 60 0 0; play B E5; genmove w; play B PASS; genmove w; final_score; cputime;
         cputime; boardsize 9; clear_board; genmove b; quit",
    );
    let times: Vec<f64> = replies.all("cputime").iter().map(|time| time.parse().unwrap()).collect();
    assert!(times.is_sorted() && is_move(replies.last("genmove b")));
}

#[test]
fn gogui_regress_gets_a_repeatable_move_that_is_not_played() {
    let replies = Replies::to(
        "name; version; cputime; boardsize 9; clear_board; komi 7.5; play b E5; 10 reg_genmove w;
         20 reg_genmove w; 30 final_status_list dead; list_stones w; cputime; quit",
    );
    assert_eq!(replies.last("10 reg_genmove w"), replies.last("20 reg_genmove w"));
    assert_eq!(replies.last("list_stones w"), "");
}

#[test]
fn gtp2ogs_sends_crlf_handicap_as_plays_and_the_clock_on_every_move() {
    let script = "list_commands; kata-list_time_settings; boardsize 9; clear_board; komi 0.5; play black g7;
         play black c3; kgs-time_settings byoyomi 60 10 3; time_left black 60 0; time_left white 59 0; genmove white;
         kata-list_time_settings; play black pass; kgs-time_settings byoyomi 60 10 3; time_left black 55 0;
         time_left white 9 2; genmove white; kata-list_time_settings; boardsize 9 13; clear_board; komi 0.5;
         kata-time_settings fischer-capped 30 5 60 -1; time_left black 29 0; time_left white 30 0;
         place_free_handicap 3; quit";
    let replies = Replies::with(&["--lenient"], script, "\r");
    assert!(
        replies.lists("set_free_handicap")
            && replies.last("kata-list_time_settings").contains("fischer-capped")
    );
    assert_eq!(replies.last("place_free_handicap 3").split(' ').filter(|stone| is_move(stone)).count(), 3);
}

#[test]
fn kgsgtp_announces_rules_chats_and_disputes() {
    let replies = Replies::to(
        "list_commands; name; version; kgs-rules chinese; boardsize 9; clear_board; komi 0.5;
         kgs-time_settings byoyomi 60 10 3; set_free_handicap c3 g7; genmove w; time_left w 10 3;
         kgs-chat private visitor hello there; play b pass; genmove w; final_status_list dead; undo; undo;
         play b pass; kgs-genmove_cleanup w; final_status_list dead; kgs-game_over; list_stones b; quit",
    );
    let chat = replies.last("kgs-chat private visitor hello there");
    assert!(chat.contains("kalpa") && !chat.contains(['#', '\n']) && chat.len() < 1000);
    assert_eq!(replies.last("list_stones b").split(' ').count(), 2, "an adjourned game keeps its position");
}

#[test]
fn no_chat_names_a_move() {
    let mut engine = Gtp::quick(&[]);
    engine.run("boardsize 9; genmove b");
    let points = engine.ask("kalpa-points") + " pass";
    let names_a_move = |text: &str| {
        let mut words = text.split(|letter: char| !letter.is_alphanumeric());
        words.any(|word| points.split(' ').any(|point| point.eq_ignore_ascii_case(word)))
    };
    assert!(names_a_move(&engine.ask("gomill-explain_last_move")), "the controller is told the line");
    // An adjourned game is over too, and will go on.
    for state in ["name", "genmove w", "undo", "kgs-game_over"] {
        engine.ask(state);
        for (kind, text) in ["private", "game"]
            .into_iter()
            .flat_map(|kind| ["winrate", "WinRate pv", "pv", "E5", ""].map(|text| (kind, text)))
        {
            let reply = engine.ask(&format!("kgs-chat {kind} opponent {text}"));
            assert!(!names_a_move(&reply), "{reply}");
            assert_eq!(reply.starts_with("Win rate"), text.to_lowercase().contains("winrate"), "{reply}");
        }
    }
}

#[test]
fn the_cgos_tcl_client_gets_a_move_with_no_time_left() {
    let replies = Replies::to(
        "list_commands; boardsize 9; clear_board; komi 7.0; time_settings 300 0 0; play b E5; time_left w 300 0;
         genmove w; play b pass; time_left w 0 0; genmove w; quit",
    );
    assert!(replies.all("genmove w").into_iter().all(is_move));
}

#[test]
fn the_cgos_python_client_gets_one_analysis_with_each_move() {
    let replies = Replies::to(
        "list_commands; boardsize 9; komi 7.0; time_settings 300 0 0; cgos-opponent_name sparring;
         cgos-opponent_rating 1800; clear_board; play b e5; time_left w 300 0; kata-genmove_analyze w ownership true;
         play b pass; time_left w 2 0; kata-genmove_analyze w ownership true; cgos-gameover W+Resign; clear_board;
         time_left b 300 0; cgos-genmove_analyze b; quit",
    );
    let lines: Vec<&str> = replies.all("kata-genmove_analyze w ownership true")[0].lines().collect();
    assert!(lines.len() == 2 && lines[1].starts_with("play "));
    assert_eq!(lines[0].split_once(" ownership ").unwrap().1.split(' ').count(), 81);

    let (json, played) = replies.last("cgos-genmove_analyze b").split_once("\nplay ").unwrap();
    let analysis: serde_json::Value = serde_json::from_str(json).unwrap();
    assert!(is_move(played) && is_move(analysis["moves"][0]["move"].as_str().unwrap()));
    assert!((0.0..=1.0).contains(&analysis["winrate"].as_f64().unwrap()));
    assert_eq!(analysis["ownership"].as_str().unwrap().len(), 81);
}

#[test]
fn lizzie_numbers_every_command_and_needs_a_leela_version() {
    let script = "1 name; 2 version; 3 boardsize 19; 4 komi 7.5; 5 lz-analyze 10; 6 play B Q16; 7 lz-analyze 10;
         8 play W D4; 9 undo; 10 lz-analyze 10 avoid w D4,D16 1; 11 name; 12 clear_board; 13 time_settings 0 2 1;
         14 fixed_handicap 2; 15 genmove W; 16 quit";
    let mut engine = Gtp::quick(&["--lenient", "--gtp-version", "0.17"]);
    script.split(';').for_each(|command| engine.send(command.trim()));
    for id in 1..=16 {
        let head = engine.line();
        assert!(head.starts_with(&format!("={id} ")) && (id != 2 || head == "=2 0.17"), "{head}");
        while !engine.line().is_empty() {}
    }
}

#[test]
fn gomill_probes_for_its_extensions() {
    let replies = Replies::to(
        "protocol_version; name; version; known_command gomill-describe_engine; gomill-describe_engine; boardsize 9;
         clear_board; komi 0.5; fixed_handicap 2; genmove w; known_command gomill-explain_last_move;
         gomill-explain_last_move; play b pass; genmove w; known_command final_score; final_score;
         known_command gomill-cpu_time; gomill-cpu_time; gomill-genmove_ex b claim; quit",
    );
    assert!(
        replies.0.iter().all(|(command, reply)| !command.starts_with("known_command") || reply == "true")
    );
    assert!(replies.last("gomill-explain_last_move").contains(replies.all("genmove w")[0]));
    assert!(is_move(replies.last("gomill-genmove_ex b claim")));
}
