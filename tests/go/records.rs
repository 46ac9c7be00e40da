//! Records as servers and editors leave them, through the commands that read them.

use std::fs;
use std::path::Path;

use crate::common::{Gtp, KALPA};
use assert_cmd::Command;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/records");

/// Each server's sample, with its black stones at the end and its komi.
const SERVERS: [(&str, &str, &str); 3] = [
    ("tygem.gib", "D16 D4 O3 Q16 R14", "0.5"),
    ("wbaduk.ngf", "A1 Q16 R4", "6.5"),
    ("pandanet.ugf", "A1 C3 E5 G7", "-5.5"),
];

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(SAMPLES).join(name)).unwrap()
}

/// Standard output and the log of a run that succeeds.
fn run(folder: &Path, arguments: &[&str], input: &str) -> (String, String) {
    let run = Command::new(KALPA).current_dir(folder).args(arguments).write_stdin(input).assert().success();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (text(&run.get_output().stdout), text(&run.get_output().stderr))
}

/// The reply to `question` after loading the record, and the log.
fn ask_about(record: &str, question: &str) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game"), record).unwrap();
    let (replies, log) = run(folder.path(), &["--model", "none"], &format!("loadsgf game\n{question}\n"));
    (replies.strip_prefix("= \n\n= ").unwrap_or(&replies).trim().to_owned(), log)
}

#[test]
fn the_servers_formats_are_read_wherever_sgf_is() {
    let mut kalpa = Gtp::start(&[]);
    for (name, black, komi) in SERVERS {
        kalpa.ask(&format!("loadsgf {SAMPLES}/{name}"));
        assert_eq!([kalpa.sorted("list_stones black"), kalpa.ask("get_komi")], [black, komi], "{name}");
        let game = kalpa::Game::from_sgf(sample(name).as_bytes()).unwrap();
        assert_eq!(game.to_sgf().trim(), kalpa.ask("printsgf"));
    }

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game.ugf"), sample("pandanet.ugf")).unwrap();
    let run = |line: &str| run(folder.path(), &line.split(' ').collect::<Vec<_>>(), "").0;
    let saved = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(run("score --model none game.ugf").contains("recorded B+7.5"));
    assert!(run("review game.ugf --model none --visits 2 --threads 1").contains("表"));
    assert!(saved("game.review.sgf").contains(";B[ee]SBKV["));
    fs::write(folder.path().join("book.ngf"), sample("wbaduk.ngf")).unwrap();
    run("match --first random --second random --games 1 --move-limit 6 --openings book.ngf --out games");
    assert!(saved("games/game-0001.sgf").replace('\n', "").contains(";B[pd];W[dp];B[qp];W[];B[as]"));
}

#[test]
fn what_a_dialect_means_is_taken_and_logged() {
    let walls = "SZ[5]AB[ca:ce]AW[da:de]";
    for (root, question, reply, logged) in [
        (";AP[foxwq]RU[Japanese]KM[0]HA[0]", "get_komi", "6.5", "Fox"),
        (";AP[foxwq]RU[Japanese]KM[450]", "get_komi", "4.5", "hundredths"),
        ("TE[Cup]KO[7.5]", "get_komi", "7.5", "KO[7.5]"),
        (";KM[6½]", "get_komi", "6.5", "KM[6½]"),
        (&format!(";PC[IGS: here]KM[0.5]HA[2]{walls}"), "final_score", "B+4.5", "Pandanet"),
        (";SZ[9]GN[a [1]];B[aa]\n---\n;W[bb]", "list_stones white", "B8", "line 2: the stray marks"),
    ] {
        let (answer, log) = ask_about(&format!("({root})"), question);
        assert_eq!(answer, reply, "{root}");
        assert!(log.contains(logged), "{root}: {log}");
    }
    let (answer, log) = ask_about("<html><script>for(;;){}</script>", "");
    assert!(answer == "? cannot load file" && log.contains("web page"), "{log}");
}

#[test]
fn ordinary_rules_get_a_known_name_and_keep_their_exact_form() {
    let mut kalpa = Gtp::start(&[]);
    for (rules, written) in [
        ("japanese board=9 komi=1", "RU[Japanese])"),
        ("ing", "RU[GOE])"),
        ("cgos", "RU[Chinese]KRU[cgos])"),
        ("bga", "RU[AGA]KRU[bga])"),
        ("chinese ko=simple", "RU[Chinese]KRU[chinese ko=simple])"),
    ] {
        let exact = kalpa.run(&format!("kalpa-variant {rules}; kalpa-rules"));
        let record = kalpa.ask("printsgf");
        assert!(record.ends_with(written), "{record}");
        assert_eq!(ask_about(&record, "kalpa-rules"), (exact, String::new()));
    }
}

#[test]
fn records_of_the_first_release_open_whole() {
    for (name, rules, black) in [
        ("bga.sgf", "bga board=square:9", "C3 G7"),
        ("changed-rules.sgf", "chinese board=square:9x7 komi=375 ko=simple", "E5"),
        ("variant.sgf", "multi_hexgo", "F6"),
    ] {
        let record = sample(&format!("0.1.0/{name}"));
        assert_eq!(ask_about(&record, "kalpa-rules"), (rules.to_owned(), String::new()));
        let mut kalpa = Gtp::start(&[]);
        kalpa.ask(&format!("loadsgf {SAMPLES}/0.1.0/{name}"));
        assert_eq!(kalpa.sorted("list_stones black"), black);
        let after_rules = |text: &str| {
            text.rsplit_once("RU[").unwrap().1.split_once(']').unwrap().1.replace(char::is_whitespace, "")
        };
        assert_eq!(after_rules(&kalpa.ask("printsgf")), after_rules(&record));
    }
}

#[test]
fn a_hash_in_a_name_never_leads_to_another_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut kalpa = Gtp::spawn(std::process::Command::new(KALPA).current_dir(folder.path()));
    kalpa.run("play b C3; printsgf \"game #1.sgf\" # a comment; printsgf plain # not old.sgf; clear_board");
    assert_eq!(kalpa.run("loadsgf \"game #1.sgf\" 2; list_stones black"), "C3");
    for cut in ["printsgf game#1.sgf", "printsgf game #1.SGF", "printsgf \"game #1", "loadsgf plain#2.sgf"] {
        kalpa.refusal(cut);
    }
    let mut names: Vec<_> =
        folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["game #1.sgf", "plain"]);
}

#[test]
fn a_key_that_is_given_overrules_the_record_in_each_command() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game.sgf"), "(;SZ[5]RU[Chinese]KM[0]AB[ca:ce]AW[da:de];W[];B[])").unwrap();
    let run = |line: &str| run(folder.path(), &line.split(' ').collect::<Vec<_>>(), "").0;
    assert!(run("score game.sgf --rules japanese").starts_with("game.sgf: B+5,"));
    assert!(run("score game.sgf --rules komi=6.5").starts_with("game.sgf: W+1.5,"));
    assert!(run("review game.sgf --rules komi=6.5 --visits 1 --threads 1 --out -").contains("SBKS[-1.50]"));
    assert!(run("solve game.sgf --rules komi=6.5 --visits 1 --threads 1").contains("komi=0 was overruled"));
}
