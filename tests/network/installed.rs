//! Which jobs an installed network gets. It is a random one, called `random` inside its file.

use serde_json::json;

use super::home::Home;
use super::random_file::random_file;
use crate::common::Gtp;

const GAME: &str = "(;SZ[7];B[cc];W[ee];B[ce])";

fn home() -> Home {
    let home = Home::new();
    home.install("mine.bin", &random_file(17, 16, true));
    home
}

/// What made the latest search.
fn evaluator(kalpa: &mut Gtp) -> String {
    let text = kalpa.ask("gomill-describe_engine");
    text.split("evaluator ").nth(1).unwrap().split(',').next().unwrap().to_owned()
}

fn plays(kalpa: &mut Gtp, commands: &str) -> bool {
    kalpa.run(&format!("{commands}; genmove b"));
    evaluator(kalpa) == "random"
}

#[test]
fn it_plays_ordinary_go_on_the_usual_boards_and_nothing_else() {
    let home = home();
    let mut kalpa = home.gtp("--visits 2");
    for rules in ["chinese", "japanese board=7", "aga board=9x13", "tromp_taylor board=13 komi=0"] {
        assert!(plays(&mut kalpa, &format!("kalpa-variant {rules}")), "{rules}");
    }
    let boards =
        ["6", "5x19", "21", "torus:9", "cylinder:9", "hex:4"].map(|board| format!("chinese board={board}"));
    let variants = ["atari board=9", "dagger board=9", "stoical board=9", "tibetan"].map(String::from);
    for rules in boards.iter().chain(&variants) {
        assert!(!plays(&mut kalpa, &format!("kalpa-variant {rules}")), "{rules}");
    }
    let list = home.succeed("networks");
    assert!(regex::regex!(r"19x19: .* mine\n.*smaller boards +built in\n").is_match(&list), "{list}");
}

#[test]
fn levels_and_ranks_play_as_without_it_but_get_its_analysis() {
    let home = home();
    for skill in ["--level 4", "--rank 8k", "--model embedded --visits 5"] {
        let game =
            |kalpa: &mut Gtp| ["boardsize 9", "genmove b", "genmove w"].map(|command| kalpa.ask(command));
        let mut kalpa = home.gtp(skill);
        assert_eq!(game(&mut kalpa), game(&mut Home::new().gtp(skill)), "{skill}");
        assert_ne!(evaluator(&mut kalpa), "random");
        kalpa.analysis("kata-analyze b 1", 1);
        assert_eq!(evaluator(&mut kalpa) == "random", !skill.contains("embedded"), "{skill}");
    }
}

#[test]
fn a_clock_with_no_time_for_it_gets_the_built_in_network_until_there_is_time_again() {
    let home = home();
    let mut kalpa = home.gtp("--visits 2 --rules 'chinese board=9'");
    assert!(plays(&mut kalpa, "time_settings 0 600 1"));
    assert!(!plays(&mut kalpa, "time_left b 0 1"));
    assert!(plays(&mut kalpa, "time_left b 600 1"));
}

#[test]
#[cfg(unix)]
fn a_network_that_never_finishes_loading_holds_up_neither_the_start_nor_a_timed_move() {
    let home = home();
    let mut kalpa = home.gtp("--seconds 0.1 --rules 'cgos board=9'");
    kalpa.ask("name");
    // Opening a pipe waits for a writer, and there will be none.
    let path = home.path("home/networks/mine.bin");
    std::fs::remove_file(&path).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert!(!plays(&mut kalpa, "genmove b; genmove w"));
}

#[test]
fn the_later_format_comes_first_and_a_damaged_file_gives_way() {
    let (home, file) = (home(), random_file(17, 16, true));
    home.install("older.bin", &random_file(15, 32, true));
    let name = |arguments| {
        let mut kalpa = home.gtp(arguments);
        kalpa.ask("genmove b");
        serde_json::from_str::<serde_json::Value>(&kalpa.ask("kata-get-models")).unwrap()[0]["name"].clone()
    };
    assert_eq!(name("--visits 2"), "mine");
    assert_eq!(name("--visits 2 --model older"), "older.bin");
    for damaged in [&file[..file.len() / 2], b"", b"\x1f\x8b nonsense"] {
        home.write("home/networks/mine.bin", damaged);
        assert_eq!([name("--visits 2"), name("--visits 2 --seconds 100")], ["older", "older"]);
        home.fail("--model mine", "mine.bin");
    }
    home.succeed("networks remove older");
    assert!(!plays(&mut home.gtp("--visits 2"), "name"));
}

#[test]
fn a_graph_network_plays_the_game_that_it_has_learnt() {
    let home = Home::new();
    home.install("atari.kalpa", include_bytes!("../data/stored-networks/graph-1.kalpa"));
    let mut kalpa = home.gtp("--visits 2 --rules 'atari board=5'");
    kalpa.ask("genmove b");
    assert_eq!(evaluator(&mut kalpa), "kalpa-graph-b1c16");
    assert!(regex::regex!(r"atari board=square:5 +atari\n").is_match(&home.succeed("networks")));
}

#[test]
fn each_query_gets_the_network_for_its_board() {
    let home = home();
    let query = |side: usize| json!({"boardXSize": side, "boardYSize": side, "overrideSettings": {"nnRandomize": false}});
    let leads = |arguments| -> Vec<_> {
        let replies = home.analyse(arguments, &[query(9), query(21)]);
        replies.iter().map(|reply| reply["rootInfo"]["rawLead"].as_f64().unwrap()).collect()
    };
    let (installed, built_in) = (leads("-model mine.bin"), leads("-model embedded"));
    assert!(installed[0] != built_in[0] && installed[1] != built_in[1]);
    assert_eq!(leads(""), [installed[0], built_in[1]]);
}

#[test]
fn a_review_uses_it_and_otherwise_says_once_how_to_get_one() {
    let review = |home: &Home, games: &str, flags: &str| {
        home.write("games.sgf", games.as_bytes());
        let line = format!("review games.sgf --out - --threads 1 --visits 2 --seed 1 {flags}");
        let output = home.command(&line).output().unwrap();
        assert!(output.status.success());
        (output.stdout, String::from_utf8(output.stderr).unwrap().matches("kalpa networks install").count())
    };
    let (with, without, two) = (home(), Home::new(), GAME.repeat(2));
    let (built_in, mentions) = review(&without, &two, "");
    assert_eq!(mentions, 1);
    assert_eq!(review(&without, "(;SZ[5];B[cc])", "").1, 0);
    assert_eq!(review(&with, &two, "--model embedded"), (built_in.clone(), 0));
    let installed = review(&with, &two, "");
    assert!(
        installed == review(&with, &two, "--model mine.bin") && installed.0 != built_in && installed.1 == 0
    );
}

#[test]
fn counting_and_problems_read_it() {
    let home = home();
    home.write("game.sgf", b"(;SZ[7]AW[ab:db][da]AB[ac:ec][ea:eb]PL[B])");
    for line in ["score game.sgf", "solve game.sgf --threads 1 --visits 5"] {
        let log = home.command(line).env("RUST_LOG", "info").output().unwrap().stderr;
        assert!(regex::regex!(r"loaded .*mine.bin").is_match(&String::from_utf8(log).unwrap()), "{line}");
    }
}
