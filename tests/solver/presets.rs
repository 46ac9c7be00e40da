//! The commands about life, in random positions of every preset that can be read.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{Gtp, small_games};

#[test]
fn every_answer_is_legal_and_no_two_commands_disagree() {
    let (mut kalpa, mut asked) = (Gtp::quick(&[]), 0);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for rules in small_games().iter().flat_map(|rules| [rules; 2]) {
        kalpa.ask(&format!("kalpa-variant {rules}"));
        let moves = |kalpa: &mut Gtp| {
            Vec::from_iter(kalpa.ask("kalpa-legal_moves").split_whitespace().map(str::to_owned))
        };
        for _ in 0..random.random_range(8..30) {
            let (mover, mut actions) = (kalpa.ask("kalpa-to_move"), moves(&mut kalpa));
            actions.retain(|action| !["pass", "swap"].contains(&action.as_str()));
            let Some(action) = actions.choose(&mut random) else { break };
            kalpa.ask(&format!("play {mover} {action}"));
        }
        if moves(&mut kalpa).is_empty() {
            kalpa.ask("undo");
        }
        let (mover, legal) = (kalpa.ask("kalpa-to_move"), moves(&mut kalpa));
        let owner = *["black", "white"].choose(&mut random).unwrap();
        let stones = kalpa.ask(&format!("list_stones {owner}"));
        let Some(stone) = stones.split_whitespace().collect::<Vec<_>>().choose(&mut random).copied() else {
            continue;
        };
        let Ok(problem) = kalpa.try_ask(&format!("kalpa-problem {mover} {stone}")) else { continue };
        asked += 1;

        let context = format!("{rules}, {mover} about {stone}: {problem}\n{}", kalpa.ask("showboard"));
        let words: Vec<&str> = problem.lines().next().unwrap().split(' ').collect();
        assert!(words[2..].iter().all(|&action| legal.iter().any(|it| it == action)), "{context}");
        let (is_dead, lives, is_owner) =
            (words[0] == "dead", ["alive", "seki"].contains(&words[0]), mover == owner);
        let owl = kalpa.ask(&format!("{} {stone}", if is_owner { "owl_defend" } else { "owl_attack" }));
        let (wins, fails) = if is_owner { (lives, is_dead) } else { (is_dead, lives) };
        assert_eq!((owl.starts_with('1'), owl == "0"), (wins, fails), "{owl}; {context}");
        assert!(fails || owl[2..].eq_ignore_ascii_case(words[2]), "{owl}; {context}");
        let status = kalpa.ask(&format!("dragon_status {stone}"));
        let agrees = if is_owner { status != "dead" || is_dead } else { (status == "alive") == lives };
        assert!(agrees, "{status}; {context}");
        let unconditional = kalpa.ask(&format!("unconditional_status {stone}"));
        assert!(unconditional != "dead" || !lives || words[1] == "estimated", "{context}");

        let line = problem.lines().last().unwrap().split(' ').skip(1);
        for (action, colour) in
            line.zip([&*mover, if mover == "black" { "white" } else { "black" }].iter().cycle())
        {
            assert!(kalpa.try_ask(&format!("play {colour} {action}")).is_ok(), "{context}");
        }
    }
    assert!(asked >= 40, "{asked}");
}
