//! `kalpa review`.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value, json};
use sgf_parse::SgfProp;

/// Atari Go, where Black ignores an atari at move 3 and loses at once. The comments are in Latin-1.
const RECORD: &[u8] = b"(;RU[atari]SZ[5]C[caf\xE9 \\] ok]XX[private];B[aa];W[ba]
(;B[ee]C[a slip];W[ab])
(;B[dd]C[an idea]LB[aa:x\\:y]))";

fn review(folder: &Path, options: &[&str]) -> assert_cmd::assert::Assert {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    let search = ["--threads", "1", "--visits", "400", "--seed", "1"];
    command.current_dir(folder).args(["review", "my game.sgf"]).args(search).args(options).assert()
}

fn folder_with(record: &[u8]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my game.sgf"), record).unwrap();
    folder
}

/// A property's value at each node of the first game's main line.
fn main_line(text: &str, name: &str) -> Vec<Option<String>> {
    let games = sgf_parse::go::parse(text).unwrap();
    let value = |node: &sgf_parse::SgfNode<_>| {
        let property: &sgf_parse::go::Prop =
            node.properties().find(|property: &&sgf_parse::go::Prop| property.identifier() == name)?;
        Some(property.to_string()[name.len()..].trim_matches(['[', ']']).to_owned())
    };
    games[0].main_variation().map(value).collect()
}

#[test]
fn every_move_is_evaluated_and_nothing_of_the_record_is_lost() {
    let folder = folder_with(RECORD);
    review(folder.path(), &[]).success();
    let text = fs::read_to_string(folder.path().join("my game.review.sgf")).unwrap();
    for kept in ["C[café \\] ok]", "XX[private]", "C[a slip", "(;B[dd]C[an idea]LB[aa:x\\:y])", "CA[UTF-8]"]
    {
        assert!(text.contains(kept), "{kept} is not in {text}");
    }
    let rates: Vec<f32> =
        main_line(&text, "SBKV").iter().map(|rate| rate.as_ref().unwrap().parse().unwrap()).collect();
    assert!(rates.len() == 5 && rates[3] < 5.0 && rates[4] == 0.0, "{text}");
    assert_eq!(fs::read(folder.path().join("my game.sgf")).unwrap(), RECORD);
}

#[test]
fn the_worst_mistake_is_marked_with_a_better_line() {
    let folder = folder_with(blunder("C[mine]", "").as_bytes());
    let once =
        String::from_utf8(review(folder.path(), &["--out", "-"]).success().get_output().stdout.clone())
            .unwrap();
    assert_eq!(main_line(&once, "BM"), [None, Some("2".to_owned()), None]);
    assert!(
        once.contains("kalpa: move 1, white C3: A4 would have won at once") && once.contains("(;W[ab]"),
        "{once}"
    );

    let again = folder_with(once.as_bytes());
    review(again.path(), &["--out", "-"]).success().stdout(once);
}

#[test]
fn the_score_is_blacks_lead_and_every_game_of_a_collection_has_one() {
    let game = "(;SZ[5]KM[0.5]AB[ca:ce]AW[da:de];B[];W[])";
    let folder = folder_with(game.repeat(2).as_bytes());
    let text =
        String::from_utf8(review(folder.path(), &["-o", "-"]).success().get_output().stdout.clone()).unwrap();
    assert_eq!(text.matches("W[]SBKV[100.00]SBKS[4.50]").count(), 2, "{text}");
}

#[test]
fn nothing_is_overwritten_unless_forced() {
    let folder = folder_with(RECORD);
    let saved = || fs::read(folder.path().join("my game.sgf")).unwrap();
    review(folder.path(), &["--out", "my game.sgf"]).code(2);
    review(folder.path(), &["--out", "no such folder/a.sgf"]).code(2);
    assert_eq!(saved(), RECORD);
    review(folder.path(), &["--out", "my game.sgf", "--force"]).success();
    assert!(String::from_utf8(saved()).unwrap().contains("SBKV"));
}

#[test]
fn the_help_gives_one_default_and_only_the_options_of_a_review() {
    let folder = folder_with(RECORD);
    let help = printed(review(folder.path(), &["--help"]));
    assert!(help.contains("[default: 1 with no --visits]") && !help.contains("[default: 3"), "{help}");
    for option in ["--level", "--rank", "--no-resign", "--ponder", "--cleanup", "--lag", "clock"] {
        assert!(!help.contains(option), "{option}");
    }
    review(folder.path(), &["--no-resign", "--memory", "16", "--model", "none", "-f"]).success();
}

/// White is in atari, but could capture first. Playing elsewhere turns a win into a loss.
fn blunder(root: &str, at_mistake: &str) -> String {
    format!("(;RU[atari]SZ[5]AB[aa][ed]AW[ba][ee]PL[W]{root};W[cc]{at_mistake};B[de])")
}

fn printed(run: assert_cmd::assert::Assert) -> String {
    String::from_utf8(run.success().get_output().stdout.clone()).unwrap()
}

#[test]
fn a_persons_lines_stay_whatever_they_start_with() {
    let quoted = "kalpa: move 9, black A1: win rate 9% to 1%; B2 is better";
    let own = format!("kalpa: my teacher\n{quoted}\nkalpa: move 1, white C3: oops\n");
    let record = blunder("C[kalpa: a better line]", &format!("C[{own}]"));
    let once = printed(review(folder_with(record.as_bytes()).path(), &["-o", "-"]));
    assert!(once.contains("C[kalpa: a better line]") && once.contains(&own), "{once}");
    review(folder_with(once.as_bytes()).path(), &["-o", "-"]).success().stdout(once);
}

#[test]
fn a_review_of_the_first_release_is_replaced() {
    let old = include_str!("../data/records/0.1.0/review.sgf");
    assert!(old.contains("kalpa: move 1, white C3"));
    let new = printed(review(folder_with(old.as_bytes()).path(), &["-o", "-", "--mistakes", "0"]));
    assert!(!new.contains("kalpa: move") && new.contains("C[mine]"), "{new}");
}

#[test]
fn force_makes_no_loss_permanent() {
    let in_place = ["--out", "./my game.sgf", "--force"];
    for partly_read in
        [&format!("{} and ;W[bb])", blunder("", "")), include_str!("../data/records/pandanet.ugf")]
    {
        let folder = folder_with(partly_read.as_bytes());
        let refusal = review(folder.path(), &in_place).code(2);
        assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("would not hold all"));
        assert_eq!(fs::read_to_string(folder.path().join("my game.sgf")).unwrap(), partly_read);
    }

    let mended = format!("From: a friend\n{}", blunder("GN[a (b [2])]KM[6½]", ""));
    let folder = folder_with(mended.as_bytes());
    let saved = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("my game.sgf.orig"), "older").unwrap();
    review(folder.path(), &in_place).success();
    assert_eq!([saved("my game.sgf.orig"), saved("my game.sgf.orig.orig")], ["older", &mended]);
    assert!(["KM[6½]", "W[cc]", "B[de]"].iter().all(|kept| saved("my game.sgf").contains(kept)));
    review(folder.path(), &in_place).success();
    assert_eq!(folder.path().read_dir().unwrap().count(), 3, "a sound record needs no copy");
}

#[test]
fn several_files_are_summed_up_by_player() {
    let folder = folder_with(blunder("PB[ann]PW[bo\nb]", "").as_bytes());
    let exists = |name: &str| folder.path().join(name).exists();
    fs::write(folder.path().join("b.sgf"), blunder("PW[bo b]", "").repeat(2)).unwrap();
    fs::write(folder.path().join("b.txt"), blunder("", "")).unwrap();
    for refused in [&["missing.sgf"][..], &["b.sgf", "b.txt"], &["b.sgf", "--out", "one.sgf"]] {
        review(folder.path(), refused).code(2);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);

    // The sums do not depend on how many mistakes are marked.
    let text = printed(review(folder.path(), &["b.sgf", "--mistakes", "0"]));
    let rows = text.lines().rev().take(3).map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "));
    assert_eq!(rows.collect::<Vec<_>>(), ["1 1 0 0 0.0 ann", "2 2 0 0 0.0 (black)", "3 3 3 3 0.0 bo b"]);
    assert!(exists("my game.review.sgf") && exists("b.review.sgf"));

    fs::create_dir(folder.path().join("all")).unwrap();
    let text = printed(review(folder.path(), &["b.sgf", "--out", "all"]));
    assert!(text.contains("b.sgf: game 2, move 1, white C3") && exists("all/b.review.sgf"), "{text}");
}

/// Black's five stones have a straight three in the corner. Both players overlook B1 for five moves, and then White plays it.
const CORNER: &str = "(;SZ[9]KM[0.5]PB[Ann]PW[Bob]AB[ad:id][ah:dh][di]AW[ae:ie][ag:eg][eh][ei]PL[B]
;B[ia];W[ii];B[aa];W[ih];B[ea];W[bi])";

/// With the built-in network, whatever is installed.
fn quick_review(folder: &Path, options: &[&str]) -> assert_cmd::assert::Assert {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    let search = ["--threads", "1", "--visits", "30", "--seed", "1", "--model", "embedded", "--force"];
    command.current_dir(folder).args(["review", "my game.sgf"]).args(search).args(options).assert()
}

fn found(record: &str, options: &[&str]) -> Value {
    let text = printed(quick_review(folder_with(record.as_bytes()).path(), &[&["--json"], options].concat()));
    serde_json::from_str(&text).unwrap()
}

fn lessons(record: &str, options: &[&str]) -> Vec<Value> {
    found(record, options)["games"][0]["lessons"].as_array().unwrap().clone()
}

fn has(lesson: &Value, words: &str) -> bool {
    lesson["sentence"].as_str().unwrap().contains(words)
}

#[test]
fn a_point_that_both_overlook_is_one_lesson_and_is_charged_once() {
    let found = found(CORNER, &[]);
    let [lesson] = &found["games"][0]["lessons"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(lesson["stones"], json!(["A2", "B2", "C2", "D2", "D1"]));
    assert_eq!((&lesson["answers"], &lesson["punishment"][0]["action"]), (&json!(["B1"]), &json!("B1")));
    assert_eq!(lesson["repeats"].as_array().unwrap().len(), 4, "{lesson}");
    assert_ne!(lesson["certainty"], "estimated");
    // Eight points change hands.
    let charged = found["players"].as_array().unwrap().iter().map(|one| &one["totals"]["moves"]["cost"]);
    assert!((12.0..24.0).contains(&charged.map(|cost| cost.as_f64().unwrap()).sum::<f64>()), "{found}");
}

#[test]
fn each_player_can_have_the_lesson_by_colour_or_by_name() {
    let (black, white) = (found(CORNER, &["--player", "ann"]), lessons(CORNER, &["--player", "white"]));
    let lesson = &black["games"][0]["lessons"][0];
    assert!(
        has(lesson, "lets White kill the 5 black stones") && has(lesson, "B1 would have saved them"),
        "{lesson}"
    );
    assert_eq!(lesson["fate"], json!({ "owner": "black", "better": "alive", "played": "dead" }));
    assert_eq!(black["players"].as_array().unwrap().len(), 1);
    assert!(white[0]["kind"] == "missed_kill" && has(&white[0], "B1 would have killed"), "{white:?}");

    let folder = folder_with(CORNER.as_bytes());
    let refusal = quick_review(folder.path(), &["--player", "Cy"]).code(2);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("Ann, Bob"));
    for refused in [&["--points", "NaN"][..], &["--json", "-o", "-"], &["--problems", "my game.sgf"]] {
        quick_review(folder.path(), refused).code(2);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn lessons_go_by_points_even_when_the_game_is_decided() {
    let decided = CORNER.replace("KM[0.5]", "KM[20.5]");
    let lesson = &lessons(&decided, &[])[0];
    assert!(lesson["answers"] == json!(["B1"]) && lesson["cost"].as_f64().unwrap() > 8.0, "{lesson}");
    assert!([&lesson["before"], &lesson["after"]].iter().all(|it| it["win_rate"].as_f64().unwrap() < 0.1));
    assert_eq!(lessons(&decided, &["--points", "40"]), [] as [Value; 0]);
}

#[test]
fn a_ladder_and_a_needless_move_are_named() {
    let ladder = &lessons(
        "(;SZ[9]KM[7]AB[cc][dc][dd][gb][bg][cg][bb]AW[bc][cb][db][cd][ec][de]PL[B];B[ed])",
        &["--points", "1"],
    )[0];
    assert!(ladder["kind"] == "ladder" && ladder["stones"] == json!(["C7", "D7", "D6"]), "{ladder}");
    assert!(ladder["punishment"].as_array().unwrap().len() > 10, "{ladder}");

    let alive = "(;SZ[9]KM[7]AB[ag:fg][fh][fi][bh][dh][bi][di][cc]AW[af:gf][gg][gh][gi]PL[B];B[ci])";
    let needless = &lessons(alive, &[])[0];
    assert_eq!(needless["certainty"], "proved");
    assert!(needless["kind"] == "not_needed" && has(needless, "live without it"), "{needless}");
}

#[test]
fn lessons_are_saved_as_problems_that_the_solver_accepts() {
    let folder = folder_with(CORNER.as_bytes());
    let text = printed(quick_review(folder.path(), &["--player", "b", "--problems", "p.sgf"]));
    assert!(text.contains("; B1 is better\n") && text.contains("1 problem is in p.sgf"), "{text}");
    let problems = fs::read_to_string(folder.path().join("p.sgf")).unwrap();
    assert!(problems.contains("Black to play and save the marked stones."), "{problems}");
    let games = sgf_parse::go::parse(&problems).unwrap();
    let firsts: Vec<String> = games[0].children().map(|line| line.serialize()).collect();
    let right: Vec<_> = firsts.iter().filter(|line| line.contains("RIGHT")).collect();
    assert!(right.len() == 1 && right[0].starts_with("(;B[bi]"), "{problems}");
    assert!(firsts.len() > 2 && firsts[1..].iter().all(|line| line.contains("WRONG")), "{problems}");

    let mut solve = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    solve.current_dir(folder.path()).args(["solve", "p.sgf", "--threads", "1", "--visits", "200"]);
    assert!(printed(solve.assert()).contains("B1"));
}

#[test]
fn a_later_review_takes_out_just_what_the_earlier_one_put_in() {
    let again = |record: &str, options: &[&str]| {
        printed(quick_review(folder_with(record.as_bytes()).path(), &[&["-o", "-"], options].concat()))
    };
    let (once, bare) = (again(CORNER, &[]), again(CORNER, &["--mistakes", "0"]));
    assert!(["KLESSON[", "BM[2]", "TR[ah]", "a better line"].iter().all(|it| once.contains(it)), "{once}");
    assert_eq!(main_line(&once, "SBKV").len(), 7, "the main line is no longer");
    assert_eq!(again(&once, &["--mistakes", "0"]), bare);

    let annotated = again(
        &once.replace("C[kalpa: a better line", "C[I see!\nkalpa: a better line"),
        &["--mistakes", "0"],
    );
    assert!(annotated.contains("I see!") && !annotated.contains("BM["), "{annotated}");
}

#[test]
fn a_game_that_is_not_counted_goes_by_win_rate() {
    let lesson = &lessons(&blunder("", ""), &[])[0];
    assert_eq!([&lesson["unit"], &lesson["kind"], &lesson["certainty"]], ["percent", "missed_win", "proved"]);
    assert_eq!(lesson["answers"], json!(["A4"]));
}
