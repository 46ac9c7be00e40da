//! `kalpa match`, played between the random mover, kalpa itself and engines that misbehave.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

const KALPA: &str = env!("CARGO_BIN_EXE_kalpa");
const SMALL: &str = "cgos board=4 komi=0.5";

fn kalpa() -> String {
    format!("'{KALPA}' --threads 1 --visits 20 --seed 1")
}

/// The exit status, standard output and standard error.
fn run(folder: &Path, arguments: &[&str]) -> (Option<i32>, String, String) {
    let output = Command::new(KALPA).current_dir(folder).arg("match").args(arguments).output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// Plays into `folder`/out, and returns the report.
fn play(folder: &Path, players: &[&str], rules: &str, options: &[&str]) -> String {
    let seats =
        ["--first", "--second", "--third"].into_iter().zip(players).flat_map(|(flag, player)| [flag, player]);
    let arguments: Vec<_> =
        seats.chain(["--rules", rules, "--out", "out"]).chain(options.iter().copied()).collect();
    let (status, report, errors) = run(folder, &arguments);
    assert_eq!(status, Some(0), "{errors}");
    report
}

fn games(folder: &Path) -> Vec<Value> {
    let results = fs::read_to_string(folder.join("out/results.jsonl")).unwrap();
    results.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn record(folder: &Path, game: usize) -> String {
    fs::read_to_string(folder.join(format!("out/game-{game:04}.sgf"))).unwrap()
}

/// One row of the report's table.
fn row(report: &str, label: &str) -> String {
    let cells = report.lines().find_map(|line| line.trim().strip_prefix(label)).expect(label);
    cells.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn folder() -> TempDir {
    tempfile::tempdir().unwrap()
}

#[test]
fn each_opening_is_played_with_both_colours() {
    let folder = folder();
    play(folder.path(), &["random", "random"], "cgos board=7", &["--games", "4"]);
    let colours: Vec<_> =
        games(folder.path()).iter().map(|game| game["players"][0]["colour"].clone()).collect();
    assert_eq!(colours, ["black", "white", "black", "white"]);
    let opening =
        |game| record(folder.path(), game).replace('\n', "").split(';').skip(2).take(2).collect::<String>();
    assert!(opening(1) == opening(2) && opening(3) == opening(4) && opening(2) != opening(3));
    for (number, game) in (1..).zip(games(folder.path())) {
        let result = game["result"].as_str().unwrap();
        assert!(record(folder.path(), number).contains(&format!("RE[{result}]")));
        assert_eq!(game["players"][0]["points"] == 1.0, result.starts_with(["W", "B"][number % 2]));
    }
}

#[test]
fn a_resumed_or_sharded_match_is_the_same_match() {
    let play =
        |folder: &TempDir, options: &[&str]| play(folder.path(), &["random", "random"], SMALL, options);
    let whole = play(&folder(), &["--games", "10"]);

    let resumed = folder();
    play(&resumed, &["--games", "4"]);
    let results = resumed.path().join("out/results.jsonl");
    let text = fs::read_to_string(&results).unwrap();
    fs::write(&results, &text[..text.len() - 30]).unwrap();
    fs::write(resumed.path().join("out/game-0001.sgf"), "kept").unwrap();
    assert_eq!(play(&resumed, &["--games", "10", "--jobs", "3"]), whole);
    assert_eq!((games(resumed.path()).len(), &*record(resumed.path(), 1)), (10, "kept"));

    let shards = [folder(), folder()];
    assert_eq!(row(&play(&shards[0], &["--games", "10", "--shard", "1/2"]), "games  "), "6");
    assert_eq!(row(&play(&shards[1], &["--games", "10", "--shard", "2/2"]), "games  "), "4");
    let other = shards[1].path().join("out/results-2-of-2.jsonl");
    let (_, merged, _) = run(shards[0].path(), &["--report", "out", other.to_str().unwrap(), "out"]);
    assert_eq!(merged + "saved in out\n", whole);
}

#[test]
fn results_of_another_match_are_never_mixed_in() {
    let folder = folder();
    play(folder.path(), &["random", "random"], SMALL, &["--games", "2"]);
    let arguments =
        ["--first", "random", "--second", "random", "--rules", SMALL, "--out", "out", "--seed", "2"];
    let (status, _, errors) = run(folder.path(), &arguments);
    assert!(status == Some(2) && errors.contains("another match: seed is 1, not 2"), "{errors}");
    assert_eq!(games(folder.path()).len(), 2);
}

#[test]
fn stored_results_of_every_version_open_and_resume() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/stored-matches");
    let book = stored.join("book.sgf");
    let even = [
        "--openings",
        book.to_str().unwrap(),
        "--opening-moves",
        "1",
        "--clock",
        "fischer 60 1",
        "--lag",
        "5",
    ];
    let handicap = ["--handicap", "2", "--handicap-style", "free", "--alternate"];
    for (name, options) in [("version-1.jsonl", &even[..]), ("version-2.jsonl", &handicap)] {
        let (resumed, fresh, text) = (folder(), folder(), fs::read_to_string(stored.join(name)).unwrap());
        let results = resumed.path().join("out/results.jsonl");
        fs::create_dir(resumed.path().join("out")).unwrap();
        fs::write(&results, &text).unwrap();
        assert_eq!(row(&run(resumed.path(), &["--report", "out"]).1, "games  "), "3");
        let options = [options, &["--games", "6"]].concat();
        let [report, whole] =
            [&resumed, &fresh].map(|folder| play(folder.path(), &["random"; 2], SMALL, &options));
        assert_eq!((report, games(resumed.path())), (whole, games(fresh.path())));
        assert!(fs::read_to_string(&results).unwrap().starts_with(&text));
        assert!(
            fs::read_to_string(fresh.path().join("out/results.jsonl")).unwrap().contains("\"version\":2")
        );
        assert!(!resumed.path().join("out/game-0003.sgf").exists());
    }
}

#[test]
fn a_new_match_refuses_a_folder_where_it_would_replace_a_file() {
    for (name, text) in [
        ("game-0001.sgf", "(;C[mine])"),
        ("game-0002.sgf", ""),
        ("results.jsonl", "mine"),
        ("results.jsonl", "{\"mine\": "),
    ] {
        let folder = folder();
        fs::write(folder.path().join(name), text).unwrap();
        let (status, _, errors) =
            run(folder.path(), &["--first", "random", "--second", "random", "--out", "."]);
        assert!(status == Some(2) && errors.contains(name), "{errors}");
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "{name}");
    }
}

#[test]
fn a_resumed_match_saves_beside_a_file_that_is_in_its_way() {
    let folder = folder();
    let play = |games| play(folder.path(), &["random"; 2], SMALL, &["--games", games]);
    play("1");
    let mine = ["game-0002.sgf", "game-0002-2.sgf", ".results.jsonl.lock"]
        .map(|name| folder.path().join("out").join(name));
    mine.iter().for_each(|path| fs::write(path, "mine").unwrap());
    play("3");
    assert!(mine.iter().all(|path| fs::read_to_string(path).unwrap() == "mine"));
    let names: Vec<_> = games(folder.path()).iter().map(|game| game["record"].clone()).collect();
    assert_eq!(names, [Value::Null, "game-0002-3.sgf".into(), Value::Null]);
    assert!(fs::read_to_string(folder.path().join("out/game-0002-3.sgf")).unwrap().contains("GN[game 2]"));
}

#[test]
fn the_sequential_test_weighs_only_whole_pairs() {
    let folder = folder();
    // White wins every game.
    let options = ["--games", "5", "--sprt", "0,100"];
    let report = play(folder.path(), &["random"; 2], "cgos board=4 komi=99", &options);
    assert_eq!(row(&report, "pairs in which first scores 0, 0.5, 1, 1.5, 2:"), "0 0 2 0 0");
    assert!(report.contains("SPRT: undecided after 4 games, LLR -0.66"), "{report}");
    let report = play(folder.path(), &["random"; 2], "cgos board=4 komi=99", &options[2..]);
    assert!(report.contains("SPRT: H0 (Elo +0) accepted after 18 games"), "{report}");
}

/// The handicap of a record as another program reads it: `HA`, the sorted stones, and who moves first.
fn handicap(folder: &Path, game: usize) -> (i64, Vec<(u8, u8)>, String) {
    use sgf_parse::go::Prop;
    let root = sgf_parse::go::parse(&record(folder, game)).unwrap().remove(0);
    let (Some(Prop::HA(count)), Some(Prop::AB(stones))) = (root.get_property("HA"), root.get_property("AB"))
    else {
        panic!("no handicap in {}", root.serialize());
    };
    let mut stones: Vec<_> = stones.iter().map(|point| (point.x, point.y)).collect();
    stones.sort_unstable();
    let first = root.children().next().unwrap();
    (*count, stones, ["B", "W"].into_iter().filter(|name| first.get_property(name).is_some()).collect())
}

#[test]
fn a_fixed_handicap_goes_to_the_first_player_and_is_compensated() {
    let folder = folder();
    fs::write(folder.path().join("book.sgf"), "(;SZ[7]HA[2]AB[ec][ce];W[cc])(;SZ[7];W[ee])").unwrap();
    let options = ["--handicap", "2", "--games", "2", "--openings", "book.sgf"];
    let rules = "chinese board=7 komi=0.5 dead_stones=alive";
    let report = play(folder.path(), &["random"; 2], rules, &options);
    assert_eq!(row(&report, "stones"), "2, fixed, for first");
    for (number, game) in (1..).zip(games(folder.path())) {
        assert_eq!(handicap(folder.path(), number), (2, vec![(2, 4), (4, 2)], "W".to_owned()));
        assert_eq!(game["players"][0]["colour"], "black");
        let lead = |record: &str| {
            kalpa::Game::from_sgf(record.as_bytes()).unwrap().lead(kalpa::Colour::Black, &[]).unwrap()
        };
        let record = record(folder.path(), number);
        let recorded = game["result"].as_str().unwrap().replace("B+", "").replace("W+", "-");
        assert_eq!(recorded.parse(), Ok(lead(&record.replace("HA[2]", "")) - 2.0), "{record}");
    }
    let arguments = ["--first", "random", "--second", "random", "--rules", rules, "--out", "out"];
    let (status, _, errors) = run(folder.path(), &[&arguments[..], &options, &["--alternate"]].concat());
    assert!(status == Some(2) && errors.contains("another match: handicap"), "{errors}");
}

#[test]
fn a_free_handicap_is_placed_by_whoever_has_black() {
    let folder = folder();
    let options = ["--handicap", "3", "--handicap-style", "free", "--alternate", "--games", "2"];
    play(folder.path(), &[&kalpa(), "random"], "cgos board=5", &options);
    for ((number, game), colour) in (1..).zip(games(folder.path())).zip(["black", "white"]) {
        let (count, stones, first) = handicap(folder.path(), number);
        assert_eq!((count, stones.len(), &*first), (3, 3, "W"));
        assert!(game["players"][0]["colour"] == colour && !game.to_string().contains("cause"), "{game}");
    }
}

#[test]
fn an_impossible_handicap_is_refused() {
    let folder = folder();
    for (rules, options, message) in [
        ("go board=5", &["2"][..], "no fixed handicap of 2"),
        ("go", &["10"], "no fixed handicap of 10"),
        ("go", &["1"], "--handicap"),
        ("go board=3", &["9", "--handicap-style", "free"], "leaves no point"),
        ("go", &["2", "--handicap-style", "free", "--openings", "a.sgf"], "cannot follow a free handicap"),
        ("gonnect", &["2"], "no pie rule"),
        ("tibetan", &["2"], "an empty board"),
    ] {
        let arguments = ["--first", "random", "--second", "random", "--rules", rules, "--handicap"];
        let (status, _, errors) = run(folder.path(), &[&arguments, options].concat());
        assert!(status == Some(2) && errors.contains(message), "{errors}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn variants_are_played_to_their_end_without_a_forfeit() {
    let engine = kalpa();
    for rules in [
        "gonnect board=4",
        "progressive board=4 dead_stones=alive",
        "medusa board=medusa:2",
        "dagger board=3 dead_stones=alive",
        "multi_hexgo board=hex:2",
    ] {
        let (folder, players) = (folder(), [&*engine, "random", &*engine]);
        let seats = if rules.starts_with("multi") { 3 } else { 2 };
        play(folder.path(), &players[..seats], rules, &["--games", "3", "--clock", "fischer 600 1"]);
        for game in games(folder.path()) {
            let parts = game["players"].as_array().unwrap();
            assert!(
                parts.iter().all(|part| part["cause"].is_null()) && game["ending"] != "move_limit",
                "{rules}: {game}"
            );
            assert!(
                (parts.iter().map(|part| part["points"].as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-9
            );
        }
    }
}

#[test]
fn a_swap_exchanges_the_players_colours() {
    let folder = folder();
    fs::write(folder.path().join("book.sgf"), "(;RU[gonnect]SZ[4];B[bb];W[swap])").unwrap();
    play(
        folder.path(),
        &["random", &kalpa()],
        "gonnect board=4",
        &["--games", "1", "--openings", "book.sgf"],
    );
    assert_eq!(games(folder.path())[0]["players"][0]["colour"], "white");
    assert!(record(folder.path(), 1).contains("PW[random (first)]"));
}

#[test]
fn lag_is_charged_to_the_mover() {
    let lagged = ["--games", "2", "--clock", "absolute 1", "--lag", "400"];
    assert_eq!(row(&play(folder().path(), &["random", "random"], SMALL, &lagged), "on time"), "1 1");
}

#[test]
fn games_stopped_at_the_move_limit_are_kept_out_of_the_score() {
    let folder = folder();
    let options = ["--games", "20", "--move-limit", "26", "--sprt", "0,10"];
    let report = play(folder.path(), &["random"; 2], SMALL, &options);
    let games = games(folder.path());
    let is_finished = |game: &&Value| game["ending"] != "move_limit";
    let finished: Vec<_> = games.iter().filter(is_finished).collect();
    assert!((1..20).contains(&finished.len()), "{report}");
    assert_eq!(row(&report, "games stopped at the move limit:"), (20 - finished.len()).to_string());
    let points: f64 = finished.iter().map(|game| game["players"][0]["points"].as_f64().unwrap()).sum();
    assert!(
        report.contains(&format!("first scores {:.1}%", 100.0 * points / finished.len() as f64)),
        "{report}"
    );
    let pairs = games.chunks(2).filter(|pair| pair.iter().all(|game| is_finished(&game))).count();
    assert!(report.contains(&format!("undecided after {} games", 2 * pairs)), "{report}");
    let stopped = games.iter().position(|game| !is_finished(&game)).unwrap();
    assert!(record(folder.path(), stopped + 1).contains("RE[Void]"));

    // The first release gave such games points.
    let stored = include_str!("../data/stored-matches/version-1.jsonl").replace("played", "move_limit");
    fs::write(folder.path().join("old.jsonl"), stored).unwrap();
    let report = run(folder.path(), &["--report", "old.jsonl"]).1;
    assert!(row(&report, "wins") == "0 0" && report.contains("there is no score"), "{report}");
}

#[test]
fn a_game_that_is_repeated_counts_once_and_a_test_of_such_games_is_given_up() {
    let folder = folder();
    fs::write(folder.path().join("book.sgf"), "(;SZ[2];B[aa];W[ab])").unwrap();
    // Black takes the white stone at once, whoever has that colour.
    let engine = format!("'{KALPA}' --threads 1 --visits 50 --seed 1 --model none");
    let report = play(
        folder.path(),
        &[&engine, &engine],
        "atari board=2",
        &["--openings", "book.sgf", "--sprt", "0,50"],
    );
    assert_eq!([row(&report, "games  "), row(&report, "wins")], ["102", "1 1"]);
    assert_eq!(row(&report, "games that repeat another move for move:"), "100");
    assert!(report.contains("50.0% (95% interval 9.5% to 90.5%)"), "{report}");
    assert!(report.contains("SPRT: given up for lack of new games after 2 games"), "{report}");
}

#[test]
fn the_sequential_test_ends_a_lopsided_match() {
    let report =
        play(folder().path(), &[&kalpa(), "random"], "atari board=5", &["--sprt", "0,300", "--games", "60"]);
    assert!(report.contains("SPRT: H1 (Elo +300) accepted"), "{report}");
    assert!(row(&report, "games  ").parse::<u32>().unwrap() < 60);
}

#[test]
fn an_engine_that_cannot_start_is_an_error_and_leaves_nothing_behind() {
    let folder = folder();
    let (status, _, errors) =
        run(folder.path(), &["--first", "random", "--second", &format!("'{KALPA}' --bogus")]);
    assert!(
        status == Some(2) && errors.contains("the second player") && errors.contains("--bogus"),
        "{errors}"
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[cfg(unix)]
mod misbehaviour {
    use super::*;

    /// An engine that accepts everything, except as the `cases` of a shell's `case` say.
    fn mock(folder: &Path, cases: &str) -> &'static str {
        let script = format!(
            "say() {{ printf '%s\\n\\n' \"$1\"; }}\nwhile read -r line; do case $line in {cases};; *) say =;; esac; done"
        );
        fs::write(folder.join("mock.sh"), script).unwrap();
        "sh mock.sh"
    }

    #[test]
    fn each_kind_of_forfeit_is_a_loss_of_its_own_kind() {
        for (cases, options, label) in [
            ("genmove*) say '= resign'", &[][..], "by resignation"),
            ("genmove*) exit 3", &[], "by crash"),
            ("genmove*) echo thinking", &[], "by crash"),
            ("genmove*) exec sleep 60", &["--timeout", "1", "--jobs", "2"], "by crash"),
            ("genmove*) sleep 0.1; say '= pass'", &["--clock", "byoyomi 0 0.01 2"], "on time"),
            ("genmove*) say '= Z99'", &[], "by illegal move"),
            ("genmove*) say '= B2'", &[], "by illegal move"),
            ("play*) say '? illegal move'", &[], "by refusing a move"),
        ] {
            let folder = folder();
            let players = [mock(folder.path(), cases), "random"];
            let report =
                play(folder.path(), &players, "chinese board=9", &[&["--games", "2"], options].concat());
            assert_eq!(
                (row(&report, label), row(&report, "wins")),
                ("2 0".to_owned(), "0 2".to_owned()),
                "{cases}"
            );
        }
    }

    #[test]
    fn the_referee_settles_dead_stones_when_the_players_differ() {
        let folder = folder();
        // Black walls off three columns, White two, and White then throws a stone in at A3.
        let book = "(;SZ[5];B[ca];W[da];B[cb];W[db];B[cc];W[dc];B[cd];W[dd];B[ce];W[de];B[];W[ac])";
        fs::write(folder.path().join("book.sgf"), book).unwrap();
        let engine = mock(folder.path(), "genmove*) say '= pass';; final_status_list*) say \"= $1\"");
        let options = ["--games", "1", "--openings", "book.sgf"];
        play(folder.path(), &[&format!("{engine} C3"), engine], "chinese board=5 komi=0.5", &options);
        let game = &games(folder.path())[0];
        assert_eq!((&game["ending"], &game["result"]), (&"arbitrated".into(), &"B+4.5".into()));
    }

    #[test]
    fn a_handicap_reaches_engines_that_know_only_standard_commands() {
        let free = ["--handicap-style", "free"];
        for (known, style, black, white) in [
            ("", &[][..], "play black C3,play black G7", "play black C3,play black G7"),
            ("set_free_handicap", &[], "set_free_handicap C3 G7", "set_free_handicap C3 G7"),
            ("", &free, "genmove black,genmove black", "play black A1,play black A2"),
            (
                "place_free_handicap set_free_handicap",
                &free,
                "place_free_handicap 2",
                "set_free_handicap D4 F6",
            ),
        ] {
            let folder = folder();
            let cases = format!(
                "list_commands) say '= {known}';; place*) echo $line >>$1; say '= d4 f6';; \
                 'genmove black') echo $line >>$1; row=$((row + 1)); say \"= A$row\";; genmove*) say '= resign';; \
                 play*|set*) echo $line >>$1; say ="
            );
            let players = ["black", "white"].map(|log| format!("{} {log}", mock(folder.path(), &cases)));
            let options = [&["--handicap", "2", "--games", "1", "--opening-moves", "0"], style].concat();
            play(folder.path(), &[&players[0], &players[1]], "chinese board=9", &options);
            let heard = |log| fs::read_to_string(folder.path().join(log)).unwrap().trim().replace('\n', ",");
            assert_eq!([heard("black"), heard("white")], [black, white]);
            assert!(["HA[2]", "RE[B+R]"].iter().all(|text| record(folder.path(), 1).contains(text)));
        }
    }

    #[test]
    fn a_bad_free_handicap_forfeits_the_game() {
        for (reply, label) in [
            ("= A1 A1", "by illegal move"),
            ("= A1", "by illegal move"),
            ("= A1 pass", "by illegal move"),
            ("= A1 A2 A3", "by illegal move"),
            ("? no", "by crash"),
        ] {
            let folder = folder();
            let cases = format!("list_commands) say '= place_free_handicap';; place*) say '{reply}'");
            let options = ["--handicap", "2", "--handicap-style", "free", "--games", "1"];
            let report = play(folder.path(), &[mock(folder.path(), &cases), "random"], SMALL, &options);
            assert_eq!([row(&report, label), row(&report, "wins")], ["1 0", "0 1"], "{reply}");
        }
    }

    #[test]
    fn two_play_on_when_the_third_is_out() {
        let folder = folder();
        let players = [mock(folder.path(), "genmove*) exit"), "random", "random"];
        let report = play(folder.path(), &players, "go board=5 players=3", &["--games", "3"]);
        assert_eq!(row(&report, "by crash"), "3 0 0");
        assert!(games(folder.path()).iter().all(|game| game["players"][1]["moves"].as_u64() > Some(3)));
    }
}
