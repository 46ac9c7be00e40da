//! No position of a game, under any preset, crashes or hangs the commands that read positions. `tools/measure/sweep.py` does the
//! same on real games.

use std::ops::Range;
use std::process::Command;

use crate::common::{Gtp, KALPA, small_games};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// Enough for stones to be captured on a small board, and for their points to be played on again.
const MOVES: Range<usize> = 20..45;
const THOUGHT: [&str; 4] = ["--threads", "1", "--visits", "1"];

/// Plays at random, and gives the record.
fn play(kalpa: &mut Gtp, random: &mut Random) -> String {
    for _ in 0..random.random_range(MOVES) {
        let (colour, actions) = (kalpa.ask("kalpa-to_move"), kalpa.ask("kalpa-legal_moves"));
        let actions: Vec<&str> = actions.split_whitespace().collect();
        let Some(action) = actions.choose(random) else { break };
        kalpa.ask(&format!("play {colour} {action}"));
    }
    kalpa.ask("printsgf")
}

/// How many commands were answered. Only rules without life and death are a reason to refuse one.
fn read(kalpa: &mut Gtp, random: &mut Random) -> usize {
    let mut pick = |list: String| {
        list.split_whitespace().collect::<Vec<_>>().choose(random).map(|&word| word.to_owned())
    };
    let Some((black, white)) = pick(kalpa.ask("list_stones b")).zip(pick(kalpa.ask("list_stones w"))) else {
        return 0;
    };
    let mut commands = format!(
        "kalpa-problem b; kalpa-problem w {black}; attack {black}; defend {white}; owl_attack {white}; owl_defend {black};
         dragon_status; analyze_semeai {black} {white}; unconditional_status {black}; kalpa-life {white}"
    );
    let points = kalpa.ask("kalpa-legal_moves").replace("pass", "").replace("swap", "");
    if let Some(play) = pick(points).filter(|play| !play.contains(['+', '-'])) {
        for command in ["does_attack", "does_defend", "owl_does_attack", "owl_does_defend"] {
            commands += &format!("; {command} {play} {black}");
        }
    }
    let is_answered = |command: &&str| {
        let reply = kalpa.try_ask(command.trim());
        assert!(
            reply.as_ref().err().is_none_or(|cause| cause.contains("ordinary captures")),
            "{command}: {reply:?}"
        );
        reply.is_ok()
    };
    commands.split(';').filter(is_answered).count()
}

#[test]
fn generated_games_of_every_preset_are_read_solved_scored_and_reviewed() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::seed_from_u64(1));
    let (mut kalpa, mut files, mut of_two, mut answered) = (Gtp::start(&THOUGHT), Vec::new(), Vec::new(), 0);
    for rules in small_games() {
        kalpa.ask(&format!("kalpa-variant {rules}"));
        let (record, file) =
            (play(&mut kalpa, &mut random), folder.path().join(format!("{}.sgf", files.len())));
        answered += read(&mut kalpa, &mut random);
        std::fs::write(&file, &record).unwrap();
        // A review has two sides.
        of_two.extend((!record.contains(";R[")).then(|| file.clone()));
        files.push(file);
    }
    assert!(answered > 5 * files.len(), "only {answered} commands were answered");

    let run = |arguments: &[&str], files| Command::new(KALPA).args(arguments).args(files).output().unwrap();
    let solved = run(&[&["solve", "--json"], &THOUGHT[..]].concat(), &files);
    let replies = String::from_utf8(solved.stdout).unwrap();
    assert_eq!(replies.lines().count(), files.len(), "{}", String::from_utf8_lossy(&solved.stderr));
    let is_expected = |reply: &str| {
        ["\"outcome\"", "ordinary captures", "no stones"].iter().any(|text| reply.contains(text))
    };
    replies.lines().for_each(|reply| assert!(is_expected(reply), "{reply}"));
    for done in [run(&["score"], &files), run(&[&["review", "--quiet"], &THOUGHT[..]].concat(), &of_two)] {
        assert!(done.status.success(), "{done:?}");
    }
}
