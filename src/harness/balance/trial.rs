//! The games that measure a set of rules, and the threads that play them.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::exact::Solution;
use super::komi::KomiFit;
use super::player::VariedPlayer;
use super::report::{BalanceReport, Findings, PlayedGame};
use crate::engine::Engine;
use crate::go::game::Game;
use crate::go::rules::{Colour, Rules};
use crate::harness::matches::match_game::{MatchFormat, MatchGame, usual_move_limit};
use crate::harness::matches::results::MatchEnding;

/// What some games are played for.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    /// One game near the fair komi, with no swap, which would even out any komi.
    Komi,
    /// One game under the rules as they were given.
    AsGiven,
    /// A game in each colour for a player with twice the visits. It is at the fair komi, unless there is a swap, since
    /// skill cannot show in a game that one colour always wins.
    Doubling,
}

/// The questions come round in this order.
const ROTA: [Question; 6] = [
    Question::Komi,
    Question::AsGiven,
    Question::Komi,
    Question::Doubling,
    Question::Komi,
    Question::AsGiven,
];

pub struct Trial<'a> {
    /// Its game is at the start of the rules to be measured.
    pub engine: &'a Engine,
    pub solution: Option<Solution>,
    pub visits: u64,
    pub games: usize,
    pub threads: usize,
    pub seed: u64,
}

struct Job {
    question: Question,
    start: Game,
    /// How many games were handed out before it.
    earlier: usize,
}

struct Schedule {
    findings: Findings,
    given: Rules,
    exact_komi: Option<f64>,
    most_games: usize,
    place_in_rota: usize,
    /// Those that have been handed out.
    games: usize,
    komi_games: usize,
}

impl Trial<'_> {
    /// Plays until it has its games or `stop` says so, and tells `observer` how things stand after each.
    pub fn run(
        &self,
        stop: &(dyn Fn() -> bool + Sync),
        observer: &(dyn Fn(&BalanceReport) + Sync),
    ) -> BalanceReport {
        let state = self.engine.game.state();
        let exact_komi = self.solution.and_then(|solution| solution.fair_komi);
        let fit = (state.rules().has_fair_komi() && exact_komi.is_none())
            .then(|| KomiFit::new(state.topology().len(), state.rules().komi));
        let findings = Findings::new(self.engine, self.visits, self.solution, fit);
        let schedule = Mutex::new(Schedule {
            findings,
            given: state.rules().clone(),
            exact_komi,
            most_games: self.games,
            place_in_rota: 0,
            games: 0,
            komi_games: 0,
        });
        let lock = || schedule.lock().unwrap_or_else(PoisonError::into_inner);
        let next_job = || lock().next_job();
        std::thread::scope(|scope| {
            for _ in 0..self.threads {
                let mut players: Vec<_> =
                    state.rules().colours().iter().map(|_| VariedPlayer::new(self.engine, stop)).collect();
                let (visits, seed) = (self.visits, self.seed);
                scope.spawn(move || {
                    while let Some(job) = next_job() {
                        let Some(games) = job.play(&mut players, visits, seed, stop) else { break };
                        let findings = &mut lock().findings;
                        match job.question {
                            Question::Komi => findings.add_even(&games[0]),
                            Question::AsGiven => findings.add_as_given(&games[0]),
                            Question::Doubling => findings.add_doubling(&games),
                        }
                        observer(&findings.report());
                    }
                });
            }
        });
        lock().findings.report()
    }
}

impl Schedule {
    fn next_job(&mut self) -> Option<Job> {
        let (given, left) = (&self.given, self.most_games - self.games);
        let length = |question| if question == Question::Doubling { given.players as usize } else { 1 };
        let estimate = self.findings.fit.as_ref().map(KomiFit::estimate);
        let is_open = |&(_, question): &(usize, Question)| {
            length(question) <= left && (question != Question::Komi || estimate.is_some())
        };
        let rota = (self.place_in_rota..).map(|place| (place, ROTA[place % ROTA.len()]));
        let (place, question) = rota.take(ROTA.len()).find(is_open)?;
        let mut rules = given.clone();
        match question {
            Question::Komi => {
                rules = Rules { pie: false, ..rules };
                rules.set_komi(estimate?.komi_for(self.komi_games));
                self.komi_games += 1;
            }
            Question::Doubling if !given.pie => {
                rules.set_komi(
                    self.exact_komi.or(estimate.map(|estimate| estimate.komi_for(0))).unwrap_or(given.komi),
                );
            }
            Question::AsGiven | Question::Doubling => {}
        }
        let start = Game::new(rules).expect("neither the komi nor the lack of a swap makes a conflict");
        let earlier = self.games;
        (self.place_in_rota, self.games) = (place + 1, earlier + length(question));
        Some(Job { question, start, earlier })
    }
}

impl Job {
    /// `None` if it was stopped. The first of the `players` has the first colour in the first game, and so on.
    fn play(
        &self,
        players: &mut [VariedPlayer],
        visits: u64,
        seed: u64,
        stop: &dyn Fn() -> bool,
    ) -> Option<Vec<PlayedGame>> {
        let (start, move_limit) = (self.start.clone(), usual_move_limit(&self.start));
        let format =
            MatchFormat { start, handicap: None, time_control: None, lag: Duration::ZERO, move_limit, seed };
        let (is_doubling, seats) = (self.question == Question::Doubling, players.len());
        let play = |number: usize| {
            for (seat, player) in players.iter_mut().enumerate() {
                let stream = ((self.earlier + number) * seats + seat) as u64;
                let visits = if is_doubling && seat == 0 { 2 * visits } else { visits };
                player.new_game(visits, seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ stream);
            }
            let mut played = MatchGame::new(&format, number, players);
            let verdict = played.play_out(&[], stop)?;
            let state = played.game().state();
            let is_finished = !matches!(verdict.ending, MatchEnding::MoveLimit | MatchEnding::NoResult);
            let count = (is_finished && state.is_decided_by_count()).then(|| state.count(&verdict.dead));
            let leads = count
                .iter()
                .flat_map(|count| state.rules().colours().iter().map(|&colour| count.lead(colour)));
            Some(PlayedGame {
                komi: state.rules().komi,
                points: if is_finished { played.points(&verdict) } else { vec![1.0 / seats as f64; seats] },
                black_margin: count.map(|count| count.lead(Colour::Black)),
                winning_margin: leads.reduce(f64::max),
                moves: state.turn().moves,
                is_finished,
                line: state.history_hashes().last().unwrap_or_default(),
            })
        };
        (1..=if is_doubling { seats } else { 1 }).map(play).collect()
    }
}
