//! `kalpa review`.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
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
    // White is in atari, but could capture first. Playing elsewhere turns a win into a loss.
    let folder = folder_with(b"(;RU[atari]SZ[5]AB[aa][ed]AW[ba][ee]PL[W]C[mine];W[cc];B[de])");
    let once =
        String::from_utf8(review(folder.path(), &["--out", "-"]).success().get_output().stdout.clone())
            .unwrap();
    assert_eq!(main_line(&once, "BM"), [None, Some("2".to_owned()), None]);
    assert!(
        once.contains("move 1, white C3: win rate 100% to 0%; A4 is better") && once.contains("(;W[ab]"),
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
