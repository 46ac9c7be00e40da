//! Standing in for KataGo: `kalpa analysis` and `kalpa gtp`, used as Ogatak, LizzieYzy and others use KataGo.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const ENDLESS: u64 = 1_000_000_000;

struct Client {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    _folder: tempfile::TempDir,
}

impl Client {
    fn start(job: &str, config: &str, options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a config.cfg"), config).unwrap();
        let mut child = Command::new(crate::common::KALPA)
            .current_dir(folder.path())
            .args([job, "-config", "a config.cfg", "--seed", "1"])
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, _folder: folder }
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn line(&mut self) -> String {
        self.lines.next().expect("a reply").unwrap()
    }

    fn reply(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    fn ask(&mut self, query: impl std::fmt::Display) -> Value {
        self.send(query);
        self.reply()
    }

    fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.reply()).find(is_wanted).unwrap()
    }

    /// The rest of a GTP response.
    fn response(&mut self) -> String {
        std::iter::repeat_with(|| self.line())
            .take_while(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn command(&mut self, command: &str) -> String {
        self.send(command);
        self.response()
    }

    /// Ends the input, and gives the remaining replies and the log.
    fn finish(mut self) -> (Vec<Value>, String) {
        drop(self.child.stdin.take());
        let replies = self.lines.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        let mut log = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut log).unwrap();
        assert!(self.child.wait().unwrap().success(), "{log}");
        (replies, log)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A 7x7 query with `more` fields. `moves` is like `B:C3 W:pass`.
fn query(id: &str, moves: &str, more: Value) -> Value {
    let moves: Vec<_> = moves.split(' ').filter_map(|pair| pair.split_once(':')).collect();
    let mut query = json!({"id": id, "moves": moves, "rules": "Chinese", "komi": 9, "boardXSize": 7, "boardYSize": 7, "maxVisits": 30});
    query.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    query
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn moves(reply: &Value) -> &[Value] {
    reply["moveInfos"].as_array().unwrap()
}

#[test]
fn ogatak_starts_ponders_and_moves_on() {
    let config =
        "\u{feff}numAnalysisThreads = 12\r\nlogErrorsAndWarnings = true\r\ncpuctExploration = 1 # odd\r\n";
    let mut ogatak = Client::start("analysis", config, &["-quit-without-waiting", "-human-model", "none.gz"]);
    assert_eq!(ogatak.ask(json!({"id": "v", "action": "query_version"}))["version"], "1.16.0");
    assert!(
        ogatak.ask(query("test_bs29", "", json!({"boardXSize": 29, "boardYSize": 29})))["error"].is_string()
    );
    let pondering = json!({"maxVisits": ENDLESS, "includeOwnership": true, "includePolicy": true, "analysisPVLen": 2,
        "reportDuringSearchEvery": 0.1, "firstReportDuringSearchAfter": 0.05,
        "overrideSettings": {"reportAnalysisWinratesAs": "BLACK", "wideRootNoise": 0.05}});
    let report = ogatak.ask(query("node_1:1", "B:D4 W:pass B:pass", pondering.clone()));
    assert_eq!((&report["isDuringSearch"], &report["turnNumber"]), (&json!(true), &json!(3)));
    assert!(
        !moves(&report).is_empty()
            && moves(&report).iter().all(|info| info["pv"].as_array().unwrap().len() <= 3)
    );
    assert!(report["rootInfo"].get("thisHash").is_none());

    for id in ["node_1:1", "unknown"] {
        let stop = json!({"id": "stop!", "action": "terminate", "terminateId": id});
        ogatak.send(&stop);
        let mut awaited = if id == "unknown" { 1 } else { 2 };
        while awaited > 0 {
            let reply = ogatak.reply();
            awaited -= i32::from(reply == stop || reply["isDuringSearch"] == false);
        }
    }
    let clear = json!({"id": "c", "action": "clear_cache"});
    assert_eq!(ogatak.ask(&clear), clear);
    // Its auto-analysis waits for every visit, even where there is one move.
    let only = json!({"maxVisits": 200, "allowMoves": [{"player": "B", "moves": ["A1"], "untilDepth": 1}]});
    let reply = ogatak.ask(query("node_2:2", "", only));
    assert_eq!((&reply["rootInfo"]["visits"], moves(&reply).len()), (&json!(200), 1));

    ogatak.send(query("node_3:3", "", pondering));
    let (_, log) = ogatak.finish();
    assert!(log.contains("ready to begin handling requests") && log.contains("cpuctExploration"), "{log}");
    assert!(!log.to_lowercase().contains("error") && log.lines().all(|line| !line.starts_with('{')), "{log}");
}

#[test]
fn a_batch_gets_one_last_reply_for_each_turn_even_after_input_ends() {
    let mut yzy = Client::start(
        "analysis",
        "maxVisits = 7",
        &["-override-config", "numSearchThreadsPerAnalysisThread=1"],
    );
    let rules = json!({"ko": "SIMPLE", "scoring": "TERRITORY", "tax": "SEKI", "suicide": false, "friendlyPassOk": false});
    for id in 0..30 {
        let mut query = query(
            &id.to_string(),
            "B:D4 W:C3 W:E5",
            json!({"rules": rules, "analyzeTurns": [3, 0, 2, 0], "includePVVisits": true}),
        );
        query.as_object_mut().unwrap().remove("maxVisits");
        yzy.send(query);
    }
    let (replies, _) = yzy.finish();
    let mut turns: Vec<String> =
        replies.iter().map(|reply| format!("{} {}", reply["id"], reply["turnNumber"])).collect();
    turns.sort();
    turns.dedup();
    assert_eq!((replies.len(), turns.len()), (90, 90));
    for reply in &replies {
        let searched = moves(reply).iter().filter(|info| info.get("isSymmetryOf").is_none());
        assert_eq!(searched.map(|info| info["visits"].as_u64().unwrap()).sum::<u64>(), 6);
        for (order, info) in moves(reply).iter().enumerate() {
            assert!(
                info["order"] == order
                    && info["pv"][0] == info["move"]
                    && info["pvVisits"][0] == info["visits"]
            );
            assert!(info["lcb"].is_number() && info["scoreStdev"].is_number());
        }
    }
}

#[test]
fn a_query_that_never_ends_starves_none_and_the_urgent_go_first() {
    let mut client = Client::start("analysis", "", &["--threads", "1", "--memory", "16"]);
    client.send(query("ponder", "", json!({"maxVisits": ENDLESS, "priority": 100})));
    assert_eq!(client.ask(query("low", "B:D4", json!({"priority": -100})))["id"], "low");
    for _ in 0..40 {
        client.send(query("queued", "", json!({"maxVisits": ENDLESS})));
    }
    client.send(json!({"id": "stop", "action": "terminate", "terminateId": "ponder", "turnNumbers": [5]}));
    client.send(query("urgent", "B:D4", json!({"priority": 1000})));
    assert_eq!([client.reply()["id"].take(), client.reply()["id"].take()], ["stop", "urgent"]);
    client.send(json!({"id": "stop", "action": "terminate_all"}));
    let (replies, _) = client.finish();
    assert_eq!(replies.iter().filter(|reply| reply["isDuringSearch"] == false).count(), 41);
    assert!(replies.iter().filter(|reply| reply["noResults"] == true).count() >= 24);
    assert!(
        replies
            .iter()
            .any(|reply| reply["id"] == "ponder" && reply["rootInfo"]["visits"].as_u64() > Some(30))
    );
}

#[test]
fn every_figure_follows_the_point_of_view() {
    let mut client = Client::start("analysis", "nnRandomize = false", &["--threads", "1"]);
    let [black, white] = ["BLACK", "SIDETOMOVE"].map(|side| {
        client.ask(json!({"id": "c", "action": "clear_cache"}));
        let more = json!({"komi": 0, "includeOwnership": true, "includeMovesOwnership": true, "includePolicy": true,
            "includeOwnershipStdev": true, "overrideSettings": {"reportAnalysisWinratesAs": side}});
        client.ask(query("q", "B:D4 W:A1 B:C5", more))
    });
    assert!(black["rootInfo"]["winrate"].as_f64() > Some(0.9) && numbers(&black["ownership"])[24] > 0.5);
    for (black, white) in [(&black["rootInfo"], &white["rootInfo"]), (&moves(&black)[0], &moves(&white)[0])] {
        for (name, sum) in
            [("winrate", 1.0), ("lcb", 1.0), ("scoreLead", 0.0), ("scoreSelfplay", 0.0), ("utility", 0.0)]
        {
            let both = black[name].as_f64().zip(white[name].as_f64());
            assert!(
                both.is_some_and(|(a, b)| (a + b - sum).abs() < 1e-5) || name == "lcb" && both.is_none(),
                "{name}"
            );
        }
    }
    let opposed = |list: &Value| numbers(list).iter().map(|owner| -owner).collect::<Vec<_>>();
    assert_eq!(numbers(&moves(&black)[0]["ownership"]), opposed(&moves(&white)[0]["ownership"]));
    assert_eq!(numbers(&black["ownership"]), opposed(&white["ownership"]));
    assert_ne!(moves(&black)[0]["ownership"], moves(&black)[1]["ownership"]);
    assert!(numbers(&black["ownershipStdev"]).iter().any(|&deviation| deviation > 0.01));
    let policy = numbers(&black["policy"]);
    assert_eq!(
        (policy.len(), policy[24], policy.iter().filter(|&&share| share > 0.0).count()),
        (50, -1.0, 47)
    );
    assert!((policy.iter().sum::<f64>() + 3.0 - 1.0).abs() < 1e-4);
}

#[test]
fn noise_and_temperature_widen_the_root() {
    let mut client = Client::start("analysis", "wideRootNoise = 0", &["--threads", "1"]);
    let mut width = |settings: Value| {
        moves(&client.ask(query(
            "q",
            "B:D4 W:C3 B:D3",
            json!({"maxVisits": 100, "overrideSettings": settings}),
        )))
        .len()
    };
    let narrow = width(json!({}));
    assert!(
        width(json!({"wideRootNoise": 1})) > 2 * narrow
            && width(json!({"rootPolicyTemperature": "10"})) > narrow
    );
}

#[test]
fn the_first_visits_go_to_the_likeliest_moves_despite_the_noise() {
    let mut client = Client::start("analysis", "wideRootNoise = 0.04", &["--threads", "1"]);
    for visits in 2..8 {
        let more = json!({"maxVisits": visits, "boardXSize": 19, "boardYSize": 19, "includePolicy": true});
        let reply = client.ask(query("q", "B:D4 W:Q16 B:C16", more));
        let tried = reply["moveInfos"].as_array().unwrap();
        let least = tried.iter().map(|info| info["prior"].as_f64().unwrap()).fold(1.0, f64::min);
        // The seed may favour one move over another that is half as likely again.
        let likelier =
            reply["policy"].as_array().unwrap().iter().filter(|share| share.as_f64().unwrap() > 1.5 * least);
        assert!(likelier.count() < tried.len(), "{tried:?}");
    }
}

#[test]
fn a_bad_line_gets_its_error_and_an_unknown_key_its_warning() {
    let mut client = Client::start("analysis", "", &[]);
    for line in ["{", "[]", "{}", &"x".repeat(3 << 20)] {
        assert!(client.ask(line)["error"].is_string(), "{line:.20}");
    }
    for (field, more, words) in [
        ("moves", json!({"moves": [["B", "C3"], ["W", "C3"]]}), "Illegal move 1"),
        ("moves", json!({"moves": [["B", "Z9"]]}), "Z9"),
        ("moves", json!({"moves": [["R", "A1"]]}), "player"),
        ("rules", json!({"rules": "japanes"}), "japanese"),
        ("rules", json!({"rules": "go board=graph:a.txt"}), "cannot be named"),
        ("boardXSize", json!({"boardXSize": 53}), "52"),
        ("boardXSize", json!({"rules": "hexgo"}), "cannot take"),
        ("komi", json!({"komi": 6.3}), "half"),
        ("action", json!({"action": "dance"}), "query_version"),
        ("komi", json!({"komi": 401}), "400"),
        ("analyzeTurns", json!({"analyzeTurns": [1]}), "Invalid turn"),
        ("maxVisits", json!({"maxVisits": 0}), "from 1"),
        ("includePolicy", json!({"includePolicy": 1}), "true or false"),
        ("overrideSettings", json!({"overrideSettings": {"humanSLProfile": "rank_5k"}}), "human"),
    ] {
        let reply = client.ask(query("bad", "", more));
        assert!(
            reply["id"] == "bad"
                && reply["field"] == field
                && reply["error"].as_str().unwrap().contains(words),
            "{reply}"
        );
    }
    for (field, more) in [
        ("typo", json!({"typo": 1})),
        ("overrideSettings", json!({"overrideSettings": {"cpuctExploration": 2}})),
        ("overrideSettings", json!({"overrideSettings": {"playoutDoublingAdvantage": 1}})),
    ] {
        let warning = client.ask(query("odd", "", more));
        assert!(warning["field"] == field && warning["warning"].is_string(), "{warning}");
        assert_eq!(client.reply()["rootInfo"]["visits"], 30);
    }
}

#[test]
fn handicap_stones_a_retaken_ko_and_variants_are_analysed() {
    let mut client = Client::start("analysis", "nnRandomize = false\nmaxVisits = 20", &[]);
    let mut root = |more: Value| client.ask(query("q", "", more))["rootInfo"].take();
    let stones = json!([["B", "C3"], ["B", "(4,2)"]]);
    let with_bonus = root(json!({"initialStones": stones, "maxVisits": 1}));
    let without =
        root(json!({"initialStones": stones, "maxVisits": 1, "whiteHandicapBonus": "0", "komi": 11}));
    assert_eq!((&with_bonus["currentPlayer"], &with_bonus["rawLead"]), (&json!("W"), &without["rawLead"]));
    let ko = "B:A2 W:B2 B:B1 W:C1 B:G7 W:A1 B:B1";
    assert_eq!(client.ask(query("ko", ko, json!({})))["rootInfo"]["currentPlayer"], "W");

    for rules in crate::common::small_games() {
        let reply = client.ask(
            json!({"id": "v", "rules": rules, "moves": [], "includeOwnership": true, "includePolicy": true}),
        );
        assert!(reply["rootInfo"]["visits"] == 20 && !moves(&reply).is_empty(), "{rules}: {reply}");
        assert_eq!(numbers(&reply["policy"]).len(), numbers(&reply["ownership"]).len() + 1);
    }
    client.send(
        json!({"id": "won", "rules": "atari", "moves": [["B", "A1"], ["W", "B1"], ["B", "E5"], ["W", "A2"]]}),
    );
    let end = client.until(|reply| reply["id"] == "won");
    assert_eq!((&end["rootInfo"]["winrate"], moves(&end).len()), (&json!(0.0), 0));
}

#[test]
fn no_turns_get_no_reply() {
    let mut client = Client::start("analysis", "", &[]);
    client.send(query("none", "B:D4", json!({"analyzeTurns": []})));
    assert_eq!(client.finish().0, Vec::<Value>::new());
}

#[test]
fn the_move_listed_first_is_the_one_that_the_count_calls_for() {
    // Black's only winning move is the centre, which is now its own eye.
    let script = include_str!("../../gtp-scripts/endings/tibetan-centre.tst");
    let setup = script.lines().find_map(|line| line.strip_prefix("kalpa-setup black ")).unwrap();
    let (black, white) = setup.trim_end_matches(" to_move white").split_once(" white ").unwrap();
    let stones = |colour, points: &'static str| points.split(' ').map(move |point| json!([colour, point]));
    let stones: Vec<Value> = stones("B", black).chain(stones("W", white)).collect();
    let more = json!({"rules": "tibetan", "komi": 26, "boardXSize": 17, "boardYSize": 17, "initialStones": stones,
        "initialPlayer": "W", "maxVisits": 40});
    let reply = Client::start("analysis", "", &["--threads", "1"]).ask(query("q", "W:pass", more));
    assert_eq!(reply["moveInfos"][0]["move"], "J9", "{reply}");
}

#[test]
fn a_pass_that_leaves_a_dead_stone_is_no_blunder() {
    // Black has the five columns on the left, with a dead stone in them, and would lose if that were counted.
    let wall = (1..=7).flat_map(|line| [json!(["B", format!("E{line}")]), json!(["W", format!("F{line}")])]);
    let stones: Vec<Value> = wall.chain([json!(["W", "A1"])]).collect();
    let mut client = Client::start("analysis", "", &["--threads", "1"]);
    let mut lead_after_pass = |moves: &str, settings: Value| {
        let more = json!({"rules": "tromp-taylor", "initialStones": stones, "overrideSettings": settings,
            "allowMoves": [{"player": "W", "moves": ["pass"], "untilDepth": 1}]});
        client.ask(query("q", moves, more))["rootInfo"]["scoreLead"].as_f64().unwrap()
    };
    assert_eq!(lead_after_pass("B:pass", json!({"conservativePass": false})), 17.0);
    for moves in ["B:pass", "W:pass B:pass"] {
        assert!(lead_after_pass(moves, json!({})) < 0.0, "{moves}");
    }
    let mut raw = |moves: &str| {
        let more = json!({"rules": "tromp-taylor", "initialStones": stones, "initialPlayer": "W", "maxVisits": 1,
            "overrideSettings": {"nnRandomize": false, "ignorePreRootHistory": false}});
        client.ask(query("q", moves, more))["rootInfo"]["rawLead"].take()
    };
    assert_eq!(raw("W:pass B:pass"), raw(""), "the network is not shown the passes");
}

#[test]
fn initial_stones_capture_and_further_black_moves_add_to_a_handicap() {
    let mut client = Client::start("analysis", "nnRandomize = false", &["--threads", "1"]);
    let mut glance = |stones: &str, moves: &str| {
        let stones: Vec<_> = stones.split(' ').filter_map(|pair| pair.split_once(':')).collect();
        let mut reply = client.ask(query(
            "q",
            moves,
            json!({"initialStones": stones, "maxVisits": 1, "includePolicy": true}),
        ));
        (reply["rootInfo"].take(), numbers(&reply["policy"]))
    };
    for (stones, moves, same) in [
        ("W:A1 B:A2 B:B1", "", "B:A2 B:B1"),
        ("B:A2 B:B1 W:A1", "", "B:A2 B:B1"),
        ("B:A2 B:B2 B:C1 W:A1 W:B1", "", "B:A2 B:B2 B:C1"),
        ("W:C3 B:C3 B:E5 B:E5", "", "B:C3 B:E5"),
        ("B:C3 B:E5", "B:C5", "B:C3 B:E5 B:C5"),
        ("B:C3", "B:E5", "B:C3 B:E5"),
    ] {
        assert_eq!(glance(stones, moves), glance(same, ""), "{stones} {moves}");
    }
}

#[test]
fn the_policy_temperature_holds_all_over_the_tree() {
    let mut client = Client::start("analysis", "nnRandomize = false\nwideRootNoise = 0", &["--threads", "1"]);
    let mut ask = |temperature: f64| {
        let more = json!({"includePolicy": true, "overrideSettings": {"nnPolicyTemperature": temperature}});
        client.ask(query("q", "B:D4 W:C3", more))
    };
    let (usual, hot) = (ask(1.0), ask(4.0));
    let odds = |reply: &Value| numbers(&reply["policy"])[23] / numbers(&reply["policy"])[0];
    assert!((odds(&hot).powi(4) / odds(&usual) - 1.0).abs() < 1e-3);
    assert_eq!(ask(1.0), usual, "the cache keeps the temperatures apart");
}

#[test]
fn lizzieyzy_takes_it_for_katago() {
    let config = "rules = japanese\nnumSearchThreads = 64\nmaxVisits = 20\nponderingEnabled = false";
    let mut yzy = Client::start("gtp", config, &[]);
    assert_eq!([yzy.command("name"), yzy.command("version")], ["= KataGo-kalpa", "= 1.16.0"]);
    assert!(yzy.command("list_commands").starts_with("= protocol_version\n"));
    assert!(yzy.command("kata-get-rules").contains("TERRITORY"));
    assert_eq!(yzy.command("kata-get-param playoutDoublingAdvantage"), "= 0.0");
    assert_eq!(yzy.command("kata-get-param analysisWideRootNoise"), "= 0.04");
    for command in [
        "boardsize 7",
        "kata-set-param maxPlayouts 15",
        "kata-set-param numSearchThreads 1",
        "kata-set-param rootPolicyTemperature 1.1",
        "gogui-play_sequence b A2 w B2 b B1 w C1 b G7 w A1",
        "play b B1",
    ] {
        assert_eq!(yzy.command(command).trim(), "=", "{command}");
    }
    assert!(yzy.command(r#"kata-set-params {"maxVisits": 5, "unheardOf": 1}"#).starts_with("? unheardOf"));
    assert_eq!(yzy.command("kata-get-param maxVisits"), "= 20");

    yzy.send("kata-analyze W 1 ownership true ownershipStdev true pvVisits true pvEdgeVisits true movesOwnership true");
    let line =
        std::iter::repeat_with(|| yzy.line()).find(|line| line.matches("info move").count() > 1).unwrap();
    yzy.send("stop");
    assert_eq!([yzy.response(), yzy.response()][1].trim(), "=");
    let (infos, owners) = line.split_once(" ownership ").unwrap();
    assert_eq!(owners.split(' ').count(), 49 + 1 + 49);
    for info in infos.split("info ").skip(1) {
        let places =
            [" pv ", " pvVisits ", " pvEdgeVisits ", " movesOwnership "].map(|name| info.find(name).unwrap());
        assert!(places.is_sorted() && info[places[3]..].split_whitespace().count() == 50, "{info}");
    }

    let board = yzy.command("showboard");
    assert!(yzy.command("kata-search w").len() <= "= resign".len());
    assert!(yzy.command("kata-search_analyze w").lines().last().unwrap().starts_with("play "));
    yzy.command(&format!(r#"kata-set-params {{"maxVisits": {ENDLESS}, "maxPlayouts": {ENDLESS}}}"#));
    yzy.send("kata-search_cancellable w\n");
    assert_eq!((yzy.response(), yzy.command("showboard")), ("= cancelled".to_owned(), board));
    // Lizzie reads this one as KataGo's format too.
    yzy.send("lz-analyze w 1 avoid w D4 1");
    assert!(
        std::iter::repeat_with(|| yzy.line())
            .find(|line| line.starts_with("info"))
            .unwrap()
            .contains("scoreMean")
    );
}

#[test]
fn a_damaged_config_is_named_and_stops_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gtp.cfg");
    for (config, cause) in [
        ("maxVisits 5", "line 1"),
        ("maxVisits = few", "maxVisits = few"),
        ("rules = nope", "rules"),
        ("defaultBoardSize = 99", "defaultBoardSize = 99"),
        ("ignoreGTPAndForceKomi = nan", "-400"),
        ("resignThreshold = 0.9", "-1 to 0"),
    ] {
        std::fs::write(&path, config).unwrap();
        let output = Command::new(crate::common::KALPA)
            .args(["gtp", "-config"])
            .arg(&path)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{config}"
        );
    }
}
