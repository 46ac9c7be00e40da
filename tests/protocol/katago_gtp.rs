//! What `kalpa gtp` and its config do as KataGo's do, and the other subcommands that KataGo's clients run.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::common::{Gtp, KALPA};
use regex::Regex;

fn katago(config: &str) -> Gtp {
    Gtp::start(&[
        "gtp",
        "--threads",
        "1",
        "--seed",
        "1",
        "-override-config",
        &format!("maxVisits=4,{config}"),
    ])
}

/// Standard output and standard error of a run that must succeed.
fn run(arguments: &[&str], input: &str) -> [String; 2] {
    let mut command = assert_cmd::Command::new(KALPA);
    let output = command.args(arguments).write_stdin(input).unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

/// The word after `key`.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split(' ').skip_while(|&word| word != key).nth(1)
}

#[test]
fn lizzieyzy_next_checks_the_version_and_chooses_the_threads() {
    assert!(run(&["version"], "")[0].starts_with("KataGo v1.16.0\nkalpa "));

    let folder = tempfile::tempdir().unwrap();
    let (config, record) = (folder.path().join("gtp.cfg"), folder.path().join("game.sgf"));
    std::fs::write(&config, "numSearchThreads = 1\ndefaultBoardSize = 7\nlagBuffer = 1").unwrap();
    std::fs::write(&record, "(;SZ[7];B[dd];W[cc];B[dc])").unwrap();
    let recommended = Regex::new(r"(?m)^numSearchThreads\s*=\s*(\d+):.*\(recommended\)$").unwrap();
    let metrics = r"numSearchThreads\s*=\s*(\d+): 2 / 2 positions, visits/s = (\S+) nnEvals/s = (\S+) nnBatches/s = \S+ avgBatchSize = (\S+) ";
    for (more, tried) in [
        (&["-s"][..], None),
        (&["-t", "3", "-boardsize", "9", "-fixed-batch-size", "2"], Some("3")),
        (&["-threads", "2,1", "-sgf", record.to_str().unwrap()], Some("1 2")),
    ] {
        let usual = ["benchmark", "-config", config.to_str().unwrap(), "-n", "2", "-v", "10", "-time", "500"];
        let [out, log] = run(&[&usual, more, &["-override-config", "logToStderr=false"]].concat(), "");
        assert!(
            out.contains("is currently set to use numSearchThreads = 1\n") && log.is_empty(),
            "{out}{log}"
        );
        let lines: Vec<_> = Regex::new(metrics).unwrap().captures_iter(&out).collect();
        for line in &lines {
            let [visits, evaluations, batch] = [2, 3, 4].map(|at| line[at].parse::<f64>().unwrap());
            assert!(evaluations > 0.0 && evaluations <= visits && batch >= 1.0, "{out}");
        }
        let counts: Vec<&str> = lines.iter().map(|line| &line[1]).collect();
        assert!(tried.is_none_or(|tried| counts.join(" ") == tried), "{out}");
        let advice: Vec<_> = recommended.captures_iter(&out).collect();
        assert!(advice.len() == 1 && counts.contains(&&advice[0][1]), "{out}");
    }
}

#[test]
fn mirrored_moves_are_listed_with_mirrored_lines() {
    let mut engine = katago("maxVisits=40,defaultBoardSize=19");
    let reply = engine.ask("kata-search_analyze b movesOwnership true");
    let infos: Vec<&str> = reply.lines().next().unwrap().split("info ").skip(1).collect();
    let moves: BTreeSet<&str> = infos.iter().map(|info| field(info, "move").unwrap()).collect();
    assert_eq!(moves.len(), infos.len());
    let place = |name: &str| {
        let column = "ABCDEFGHJKLMNOPQRST".find(&name[..1]).unwrap();
        (19 - name[1..].parse::<usize>().unwrap(), column)
    };
    let places: BTreeSet<_> = moves.iter().map(|name| place(name)).collect();
    assert!(
        places.iter().all(|&(y, x)| places.contains(&(x, y)) && places.contains(&(18 - y, x))),
        "{moves:?}"
    );
    let own_point = |info: &str| {
        let (y, x) = place(field(info, "move").unwrap());
        info.split_once(" movesOwnership ").unwrap().1.split(' ').nth(19 * y + x).unwrap().to_owned()
    };
    for (order, info) in infos.iter().enumerate() {
        assert_eq!(
            (field(info, "order"), field(info, "pv")),
            (Some(&*order.to_string()), field(info, "move"))
        );
        let Some(searched) = field(info, "isSymmetryOf") else { continue };
        let searched = infos.iter().find(|other| field(other, "move") == Some(searched)).unwrap();
        assert_eq!(field(searched, "isSymmetryOf"), None);
        assert_eq!(
            (field(info, "winrate"), own_point(info)),
            (field(searched, "winrate"), own_point(searched))
        );
    }
    assert!(infos.iter().any(|info| info.contains("isSymmetryOf")));

    let leela = engine.analysis("lz-analyze b 1 maxmoves 3", 1);
    assert!(leela.matches("info move").count() == 3 && !leela.contains("isSymmetryOf"), "{leela}");
    assert!(!engine.analysis("kata-analyze b 1 avoid b D4 1", 5).contains("isSymmetryOf"));
    assert!(!engine.run("play b C4; kata-search_analyze w").contains("isSymmetryOf"));
}

#[test]
fn the_root_has_the_networks_doubts_even_in_a_tree_that_is_reused() {
    // With so few empty points every node has all its moves, so none needs evaluating again to become the root.
    let mut engine = katago("defaultBoardSize=7");
    let walls: String = (1..=7).map(|line| format!(" b B{line} b C{line} w E{line} w F{line}")).collect();
    engine.run(&format!("komi 0; set_position{walls}"));
    assert_eq!(engine.ask("kata-get-param analysisIgnorePreRootHistory"), "true");
    let mut line = String::new();
    for step in 0..3 {
        if step == 2 {
            engine.ask(&format!("play b {}", field(&line, "move").unwrap()));
        }
        line = engine.analysis("kata-analyze 1 rootInfo true", 20);
        let root = line.split_once(" rootInfo ").unwrap().1;
        for key in ["rawStWrError", "rawStScoreError", "rawVarTimeLeft"] {
            assert!(field(root, key).is_some_and(|value| value.parse::<f32>().is_ok()), "{step}: {root}");
        }
    }
}

#[test]
fn an_all_black_start_is_a_handicap_there_and_not_in_kalpas_own_mode() {
    let folder = tempfile::tempdir().unwrap();
    let load = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, format!("(;SZ[9]KM[0]RU[Chinese]{text})")).unwrap();
        format!("loadsgf \"{}\"", path.display())
    };
    let (mut katago, mut own) = (katago(""), Gtp::quick(&[]));
    for (start, handicaps) in [
        ("set_position b C3 b G7".to_owned(), [2, 0]),
        ("set_position b C3 b G7; play b C7; play w E5; play b G3".to_owned(), [3, 0]),
        ("set_position b C3; play b C7; kata-set-rules chinese".to_owned(), [2, 0]),
        ("set_position b C3; play b C7; undo".to_owned(), [0, 0]),
        ("set_position b C3 b G7 w E5; play b C7".to_owned(), [0, 0]),
        ("set_position b C3 b G7; play w E5; play w E6".to_owned(), [0, 0]),
        ("play b C3; play w pass; play b G7; play w E5".to_owned(), [2, 0]),
        ("fixed_handicap 2; play b E5".to_owned(), [3, 2]),
        (load("bare.sgf", "AB[cc][gg][cg];W[ee]"), [3, 0]),
        (load("more.sgf", "HA[2]AB[cc][gg];B[cg];W[ee]"), [3, 2]),
        (load("mixed.sgf", "HA[2]AB[cc][gg]AW[aa];W[ee]"), [0, 2]),
    ] {
        let found = [&mut katago, &mut own].map(|engine| {
            let count = engine.run(&format!("boardsize 9; komi 0; {start}; kalpa-count"));
            let stones = engine.ask("list_stones w").split_whitespace().count();
            field(&count, "white").unwrap().parse::<usize>().unwrap() - stones
        });
        assert_eq!(found, handicaps, "{start}");
    }
    for (rest, limit, mover) in [("", "", "white"), ("PL[B]", "", "black"), (";B[cg]", "1", "black")] {
        let start = load("start.sgf", &format!("AB[cc][gg]{rest}"));
        assert_eq!(katago.run(&format!("{start} {limit}; kalpa-to_move")), mover, "{rest}");
    }
}

#[test]
fn the_config_gives_the_board_and_the_komi() {
    for (config, komi, points) in [
        ("", "7.5", 361),
        ("rules=japanese,defaultBoardSize=9", "6.5", 81),
        ("rules=aga-button,defaultBoardSize=9,defaultBoardYSize=5", "7", 45),
        ("koRule=SIMPLE,scoringRule=TERRITORY,defaultBoardXSize=9", "6.5", 361),
        ("rules=koSIMPLEscoreTERRITORYkomi3", "3", 361),
        ("rules=japanese,ignoreGTPAndForceKomi=-2", "-2", 361),
    ] {
        let mut engine = katago(config);
        let found = (engine.ask("get_komi"), engine.ask("kalpa-points").split(' ').count());
        assert_eq!(found, (komi.to_owned(), points), "{config}");
    }
    let record = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&record, "(;SZ[9]KM[5.5])").unwrap();
    let mut engine = katago("ignoreGTPAndForceKomi=2");
    let load = format!("loadsgf \"{}\"", record.path().display());
    for command in ["komi 7.5", &load, r#"kata-set-rules {"komi":4}"#, "kalpa-variant japanese"] {
        assert_eq!(engine.run(&format!("{command}; get_komi")), "2", "{command}");
    }
}

#[test]
fn the_resignation_settings_say_when_a_lost_game_is_given_up() {
    let resigns_at = |config: &str, start: &str, [own, other]: [&str; 2]| {
        let mut engine = katago(&format!("defaultBoardSize=9,{config}"));
        engine.run(start);
        (1..=4).find(|turn| {
            let chosen = engine.ask(&format!("genmove {own}"));
            // The edge is free so early, and a stone there hardly changes the game.
            engine.ask(&format!("play {other} A{}", 2 * turn));
            chosen == "resign"
        })
    };
    for (config, turn) in [
        ("", None),
        ("resignThreshold=-0.9", Some(3)),
        ("resignThreshold=-0.9,resignConsecTurns=1", Some(1)),
        ("resignThreshold=-1,resignConsecTurns=1", None),
        ("resignThreshold=-0.9,resignConsecTurns=1,allowResignation=false", None),
        ("resignThreshold=-0.9,resignConsecTurns=1,resignMinScoreDifference=10", Some(1)),
        ("resignThreshold=-0.9,resignConsecTurns=1,resignMinScoreDifference=300", None),
        ("resignThreshold=-0.9,resignConsecTurns=1,resignMinMovesPerBoardArea=0.07", Some(4)),
    ] {
        assert_eq!(resigns_at(config, "komi 85", ["b", "w"]), turn, "{config}");
    }
    let eager = "resignThreshold=-0.5,resignConsecTurns=1";
    assert_eq!(resigns_at(eager, "komi 0; fixed_handicap 9", ["w", "b"]), None, "White has time to catch up");

    let mut engine = katago("defaultBoardSize=9,resignThreshold=-0.9,resignConsecTurns=2");
    for _ in 0..2 {
        assert_ne!(engine.run("clear_board; komi 85; genmove b"), "resign", "each game counts its own turns");
    }
}

#[test]
fn the_log_goes_to_the_configs_folder_and_pondering_keeps_to_its_limits() {
    for (limit, awaited) in
        [("maxTimePondering=0.05", "pondered for"), ("maxVisitsPondering=7", "pondered for 7 ")]
    {
        let folder = tempfile::tempdir().unwrap();
        let logs = folder.path().join("gtp_logs");
        let mut engine =
            katago(&format!("defaultBoardSize=9,ponderingEnabled=true,{limit},logDir={}", logs.display()));
        engine.ask("genmove b");
        let log = std::fs::read_dir(&logs).unwrap().next().unwrap().unwrap().path();
        let has_stopped = |_| {
            std::thread::sleep(Duration::from_millis(20));
            std::fs::read_to_string(&log).unwrap().contains(awaited)
        };
        assert!((0..5000).any(has_stopped), "{limit}");
    }
}

#[test]
fn a_log_that_cannot_be_written_does_not_stop_the_start() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let [_, log] = run(&["analysis", "-override-config", &format!("logDir={}", file.path().display())], "");
    assert!(log.contains("Cannot write the log") && log.contains("ready"), "{log}");
    assert!(!log.to_lowercase().contains("error"), "{log}");
}

#[test]
fn chat_for_ogs_goes_only_to_the_log_that_the_opponent_cannot_see() {
    let config = "ogsChatToStderr=true,maxVisits=4,defaultBoardSize=9,reportAnalysisWinratesAs=WHITE";
    let [out, log] = run(&["gtp", "-override-config", config], "komi 60\ngenmove b\n");
    let posted = log.lines().find(|line| line.starts_with("MALKOVICH:")).expect(&log);
    assert_eq!(field(posted, "PV"), out.split_whitespace().last());
    assert!(field(posted, "ScoreLead").unwrap().parse::<f32>().unwrap() > 0.0, "{posted}");
    assert!(!["MAIN:", "DISCUSSION:", "no use"].iter().any(|mark| log.contains(mark)), "{log}");
}

#[cfg(unix)]
#[test]
fn a_silent_search_ends_with_its_client() {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    let query = r#"{"id":"a","rules":"chinese","boardXSize":9,"boardYSize":9,"moves":[]}"#;
    let version = r#"{"id":"v","action":"query_version"}"#;
    let start = |(job, input): (&[&str], String)| {
        let mut command = Command::new(KALPA);
        command.args(job).args(["--threads", "1", "--visits", "4000000000"]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        // Once this has been read, nothing is written until the search ends.
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        child
    };
    let gtp = || "name\ngenmove b\n".to_owned();
    let mut children =
        [(&["analysis"][..], format!("{query}\n{version}\n")), (&["gtp"], gtp()), (&[], gtp())].map(start);
    let have_ended = (0..5000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        children.iter_mut().all(|child| child.try_wait().unwrap().is_some())
    });
    let statuses = children.map(|mut child| child.kill().and_then(|()| child.wait()).unwrap());
    assert!(have_ended && statuses.iter().all(|status| status.success()), "{statuses:?}");
}
