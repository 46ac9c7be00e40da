//! What holds of whole games under every preset, against opponents that pass, build a wall or play at random.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{Gtp, player, small_games};

#[derive(Clone, Copy, Debug)]
enum Opponent {
    Passer,
    WallBuilder,
    Random,
}

const OPPONENTS: [Opponent; 3] = [Opponent::Passer, Opponent::WallBuilder, Opponent::Random];
const FULL: &str = "--level 10";
const RANK: &str = "--rank 10k";

/// The engine plays one colour and referees, and the opponent plays the others.
struct Trial {
    gtp: Gtp,
    colour: &'static str,
    opponent: Opponent,
    is_full_strength: bool,
    random: Xoshiro256PlusPlus,
    points: usize,
    /// What is left of the wall to build.
    wall: Vec<String>,
    /// The flags and the commands so far, to repeat a failure by.
    log: String,
    plies: usize,
}

impl Trial {
    fn new(rules: &str, opponent: Opponent, skill: &str, seed: u64) -> Self {
        // Tibetan Go has only its large board.
        let visits = if rules.starts_with("tibetan") { 2 } else { 24 };
        let flags = format!("--seed {seed} --visits {visits} --no-resign {skill}");
        let (mut gtp, start) = (player(&flags), format!("kalpa-variant {rules} pie=false"));
        let points = words(&gtp.run(&format!("{start}; kalpa-points")));
        let column = |point: &str| point.replace(|c: char| c.is_ascii_digit(), "");
        let middle = column(&points[points.len() / 2]);
        Self {
            gtp,
            colour: ["black", "white"][seed as usize % 2],
            opponent,
            is_full_strength: skill == FULL,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            points: points.len(),
            wall: points.into_iter().filter(|point| column(point) == middle).collect(),
            log: format!("{opponent:?}, {flags}: {start}"),
            plies: 0,
        }
    }

    /// With the dead stones lifted.
    fn result(&mut self) -> String {
        let is_over = self.gtp.ask("kalpa-result") != "ongoing";
        let dead = if is_over { words(&self.gtp.ask("final_status_list dead")) } else { Vec::new() };
        self.gtp.ask(&format!("kalpa-result {}", dead.join(" ")))
    }

    fn share_filled(&mut self) -> f32 {
        let mut stones = |colour| self.gtp.try_ask(&format!("list_stones {colour}")).unwrap_or_default();
        let all = ["black", "white", "red"].map(|colour| words(&stones(colour)).len());
        all.iter().sum::<usize>() as f32 / self.points as f32
    }

    /// The result after the engine's `action` and at most so many `passes`. They are then taken back.
    fn result_after(&mut self, action: &str, passes: usize) -> String {
        self.gtp.ask(&format!("play {} {action}", self.colour));
        let (mut result, mut made) = (self.result(), 1);
        while result == "ongoing" && made <= passes {
            let mover = self.gtp.ask("kalpa-to_move");
            self.gtp.ask(&format!("play {mover} pass"));
            (result, made) = (self.result(), made + 1);
        }
        self.gtp.run(&"undo;".repeat(made));
        result
    }

    fn opponent_s_action(&mut self, legal: &[String]) -> String {
        let pass = legal.iter().find(|&action| action == "pass");
        let any = legal.choose(&mut self.random).expect("the game goes on");
        let action = match self.opponent {
            Opponent::Passer => None,
            Opponent::WallBuilder => {
                let next = self.wall.iter().position(|point| legal.contains(point));
                next.map(|at| self.wall.remove(at))
            }
            // It tires in the end, or it would fill its own eyes for ever.
            Opponent::Random => {
                (self.plies < 3 * self.points && self.random.random_bool(0.8)).then(|| any.clone())
            }
        };
        action.unwrap_or_else(|| pass.unwrap_or(any).clone())
    }

    /// Checks that the action is the one that the analysis puts first.
    fn engine_s_action(&mut self) -> String {
        let reply = self.gtp.ask(&format!("kata-search_analyze {}", self.colour));
        let action = reply.rsplit_once("play ").expect("an action is named").1;
        if self.is_full_strength {
            assert_eq!(reply.split_whitespace().nth(2), Some(action), "not its first: {}", self.log);
        }
        action.to_owned()
    }

    fn play(mut self, is_counted: bool) {
        let mut declined_win = None;
        while self.result() == "ongoing" {
            assert!(self.plies < 60 + 12 * self.points, "no end: {}", self.log);
            let (mover, legal) = (self.gtp.ask("kalpa-to_move"), words(&self.gtp.ask("kalpa-legal_moves")));
            let action =
                if mover == self.colour { self.engine_s_action() } else { self.opponent_s_action(&legal) };
            if mover == self.colour && legal.contains(&"pass".to_owned()) {
                let is_offered = self.log.ends_with("pass");
                // On an open board a pass is ruled out, whatever it would win.
                let filled = self.share_filled();
                let is_open = is_counted && filled < 0.2 && legal.len() > self.points / 2;
                let begins_turn = !self.log.rsplit(';').next().is_some_and(|last| last.contains(&mover));
                assert!(
                    !(action == "pass" && is_open && begins_turn),
                    "a pass on an open board: {}",
                    self.log
                );
                if action == "pass" {
                    self.check_last_pass(&legal);
                } else if is_offered && filled >= 1.0 / 3.0 && self.result_after("pass", 0) == self.colour {
                    declined_win = Some(self.plies);
                }
            }
            self.gtp.ask(&format!("play {mover} {action}"));
            (self.log, self.plies) = (format!("{}; play {mover} {action}", self.log), self.plies + 1);
        }
        let result = self.result();
        if let Some(ply) = declined_win {
            assert!(!self.is_loss(&result), "a pass would have won after {ply} actions: {}", self.log);
        }
    }

    fn is_loss(&self, result: &str) -> bool {
        ["black", "white", "red"].contains(&result) && result != self.colour
    }

    fn check_last_pass(&mut self, legal: &[String]) {
        let result = self.result_after("pass", 0);
        if self.is_loss(&result) {
            for play in legal.iter().filter(|&action| action != "pass") {
                assert_ne!(self.result_after(play, 6), self.colour, "{play} would have won: {}", self.log);
            }
        }
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// One game of each preset, in which the opponents take turns from preset to preset. Returns those with a fault.
fn play_every_preset(skill: &str, seed: u64) -> Vec<String> {
    let is_faulty = |(number, rules): &(u64, String)| {
        // In Kill-All Go, White wins by any pass that ends the game with a stone on the board.
        let is_counted = !rules.starts_with("killall");
        let game = || Trial::new(rules, OPPONENTS[*number as usize % 3], skill, *number).play(is_counted);
        std::panic::catch_unwind(game).is_err()
    };
    (seed..).zip(small_games()).filter(is_faulty).map(|(_, rules)| rules).collect()
}

#[test]
fn at_full_strength_every_game_ends_and_none_is_thrown_away() {
    assert_eq!(play_every_preset(FULL, 1), [""; 0]);
}

#[test]
fn at_a_rank_every_game_ends_and_none_is_thrown_away() {
    assert_eq!(play_every_preset(RANK, 2), [""; 0]);
}

#[test]
#[ignore = "it plays each preset against each opponent, with both colours"]
fn no_game_is_thrown_away_against_any_opponent() {
    let faulty = (11..17).flat_map(|seed| [FULL, RANK].map(|skill| play_every_preset(skill, seed)).concat());
    assert_eq!(faulty.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_largest_boards_get_no_pass_while_they_are_open() {
    for (board, flags) in
        [("52", FULL), ("52", RANK), ("37x52", FULL), ("torus:52", FULL), ("52", "--model none")]
    {
        let mut engine = player(&format!("--seed 1 --visits 3 {flags}"));
        engine.ask(&format!("kalpa-variant chinese board={board}"));
        for commands in ["genmove b", "genmove w", "play b pass; genmove w"] {
            assert!(!["pass", "resign"].contains(&&*engine.run(commands)), "{board} {flags}: {commands}");
        }
    }
}

/// The games above read the analysis that comes with a move. Here the search alone would prefer another move.
#[test]
fn analysis_alone_lists_first_the_play_that_wins_a_race() {
    let mut engine = player("--seed 1");
    engine.ask("loadsgf gtp-scripts/life/cyclic-race.sgf");
    engine.send("lz-analyze w 1");
    let wins = |line: String| line.starts_with("info move F14 ") || line.starts_with("info move J11 ");
    assert!((0..3000).any(|_| wins(engine.line())));
}
