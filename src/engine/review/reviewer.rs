//! A review in progress: what to look at next, and what has been found.

use std::time::Instant;

use serde::Serialize;

use super::appraisal::{Appraisal, Inquiry, appraise};
use super::budget::Share;
use super::comparison::{Comparison, NoComparison, compare};
use super::diagnosis::diagnose;
use super::lesson::{Evaluation, GameMove, Lesson, REPLAYS, Review, Unit, game_before, moves};
use super::places::{Depth, Place, Suspect, places};
use super::reading::Reader;
use super::sentence;
use super::stake::Stake;
use super::totals::{Phase, Totals};
use crate::engine::{Engine, Options};
use crate::go::game::{Action, Event, Game, Legality};
use crate::go::rules::Colour;
use crate::solver::prover::Stop;

/// In shares: the quick pass at one position, a first comparison, and a long one.
const GLANCE: f32 = 0.25;
const COMPARISON: f32 = 3.0;
const LONG_COMPARISON: f32 = 11.0;
/// Each question to the reader gets this part of what its comparison did.
const QUESTION: f32 = 0.12;
/// The checking of a short record gets the shares of this many positions, since a fight is no easier for that.
const LEAST_POSITIONS: usize = 100;
/// This part of the checking goes on first comparisons before any long one, so that the quick pass's order can change.
const BREADTH: f32 = 0.3;
/// A move is checked if the quick pass finds this share of the least lesson.
const SUSPICIOUS: f32 = 0.7;
/// On 19x19, a built-in network's lessons must by default cost this many points more than a large one's. Below that, many
/// are its own errors. On a smaller board it is less.
const BUILT_IN_DOUBT: f32 = 4.0;
/// When the figures fall after the engine's own choice, it has mostly seen late what was lost before. So the fall counts
/// only by this share towards a check, and is never charged without one.
const OWN_CHOICE: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReviewRequest {
    /// Whose moves to check. `None` is both players.
    pub player: Option<Colour>,
    /// The least cost of a lesson, in the game's unit. `None` is 10%, or 3 points and up to 4 more with a built-in network.
    pub least_cost: Option<f32>,
    /// The most lessons to give. It changes neither the checking nor the totals.
    pub most_lessons: usize,
}

impl Default for ReviewRequest {
    fn default() -> Self {
        Self { player: None, least_cost: None, most_lessons: 5 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    QuickPass,
    Checking,
    Done,
}

/// It holds no engine, so each step may borrow another, and it can be put aside between any two.
pub struct Reviewer {
    game: Game,
    request: ReviewRequest,
    share: Share,
    /// What the default least cost is raised by.
    doubt: f32,
    /// Each position's figures so far, and how well they were searched.
    evaluations: Vec<(Evaluation, Depth)>,
    /// The game as far as the quick pass has come, and the position before that with its appraisal.
    cursor: Game,
    previous: Option<(Game, Appraisal)>,
    /// In the order of play.
    suspects: Vec<Suspect>,
    /// The shares used by the quick pass, and by the checking.
    used: [f32; 2],
}

impl Reviewer {
    /// The game must have two colours. The options' `seconds` and `visits` are the mean for a position.
    pub fn new(game: &Game, request: ReviewRequest, options: &Options) -> Self {
        Self {
            game: game.clone(),
            request,
            share: Share::of(options),
            doubt: 0.0,
            evaluations: Vec::new(),
            cursor: game_before(game, 0),
            previous: None,
            suspects: Vec::new(),
            used: [0.0; 2],
        }
    }

    /// Whether it is the review of this very game, asked for in this way.
    pub fn is_for(&self, game: &Game, request: ReviewRequest) -> bool {
        let own = &self.game;
        (own.rules(), own.setup(), own.events(), self.request)
            == (game.rules(), game.setup(), game.events(), request)
    }

    fn positions(&self) -> usize {
        self.game.events().len() + 1
    }

    fn unit(&self) -> Unit {
        Unit::of(self.game.rules())
    }

    fn least_cost(&self) -> f32 {
        self.request.least_cost.unwrap_or(self.unit().least_lesson() + self.doubt)
    }

    /// The part of its shares that the checking has used. It keeps half of all, however slow the quick pass was.
    fn checked(&self) -> f32 {
        let all = self.positions().max(LEAST_POSITIONS) as f32;
        self.used[1] / (all - self.used[0]).max(all / 2.0)
    }

    pub fn stage(&self) -> Stage {
        match self.evaluations.len() < self.positions() {
            true => Stage::QuickPass,
            false if self.next_check().is_some() => Stage::Checking,
            false => Stage::Done,
        }
    }

    /// From 0 to 1, over both stages. It jumps to 1 if nothing is left to check.
    pub fn progress(&self) -> f32 {
        let glanced = self.evaluations.len() as f32 / self.positions() as f32;
        if self.stage() == Stage::Done {
            1.0
        } else {
            GLANCE * glanced + (1.0 - GLANCE) * self.checked().min(1.0)
        }
    }

    /// Evaluates one position or checks one move, and gives the stage that follows. If `stop` cuts it short, nothing is
    /// lost but this step. It replaces the engine's game.
    pub fn step(&mut self, engine: &mut Engine, stop: Stop) -> Stage {
        let start = Instant::now();
        if self.evaluations.len() < self.positions() {
            if self.glance(engine, stop).is_some() {
                self.used[0] += self.share.used(GLANCE, start);
            }
        } else if let Some(shares) = self.next_check().and_then(|at| self.check(at, engine, stop)) {
            self.used[1] += self.share.used(shares, start);
        }
        self.stage()
    }

    fn glance(&mut self, engine: &mut Engine, stop: Stop) -> Option<()> {
        let at = self.evaluations.len();
        let mover = self.mover_at(at, &self.cursor);
        let inquiry = Inquiry { mover, limits: self.share.limits(GLANCE), avoid: &[], is_ranked: false };
        let appraisal = appraise(engine, &self.cursor, inquiry, stop)?;
        self.evaluations.push((appraisal.value, Depth::Glanced));
        if self.unit() == Unit::Points && !engine.has_large_player() {
            self.doubt = BUILT_IN_DOUBT * (self.game.topology().len() as f32 / 361.0).min(1.0);
        }
        let played = moves(&self.game).find(|played| played.event + 1 == at).filter(|&it| self.is_judged(it));
        if let Some((played, (game, before))) = played.zip(self.previous.take()) {
            let ownerships = [&before.ownership[..], &appraisal.ownership];
            let stake = Stake::find(game.state().board(), played.colour, ownerships);
            let cost = self.fall(played, before.best());
            self.suspects.push(Suspect {
                played,
                depth: Depth::Glanced,
                cost,
                best: before.best(),
                answer: appraisal.best(),
                stake: stake.filter(|stake| self.unit() == Unit::Points && stake.explains(cost)),
                lesson: None,
            });
        }
        self.previous = Some((self.cursor.clone(), appraisal));
        self.game.events().get(at).inspect(|event| self.cursor.replay_event(event, true).expect(REPLAYS));
        Some(())
    }

    /// Who moves next in the record, if the rules let them.
    fn mover_at(&self, event: usize, game: &Game) -> Colour {
        match self.game.events().get(event) {
            Some(&Event::Move { colour, .. }) if !game.is_idle(colour) => colour,
            _ => game.state().to_move(),
        }
    }

    /// Handicap stones, swaps and moves against the rules have no fair comparison.
    fn is_judged(&self, played: GameMove) -> bool {
        let next = self.game.events().get(played.event + 1);
        let moves_again = matches!(next, Some(&Event::Move { colour, .. }) if colour == played.colour);
        played.standing == Legality::Legal
            && played.action != Action::Swap
            && !(self.game.is_ordinary() && moves_again)
            && self.request.player.is_none_or(|player| player == played.colour)
    }

    /// What a move seems to cost, by the figures on either side of it.
    fn fall(&self, played: GameMove, best: Option<Action>) -> f32 {
        let worth = |at: usize| self.evaluations[at].0.worth(played.colour, self.unit());
        let weight = if best.is_none_or(|best| best == played.action) { OWN_CHOICE } else { 1.0 };
        weight * (worth(played.event) - worth(played.event + 1))
    }

    /// The places of the suspects that cost at least so much. Those that `may_lead` come first, and then the dearest.
    fn places(&self, least: f32, may_lead: impl Fn(&Suspect) -> bool) -> Vec<Place> {
        let suspects = &self.suspects;
        let mut chosen: Vec<usize> =
            (0..suspects.len()).filter(|&at| suspects[at].cost > 0.0 && suspects[at].cost >= least).collect();
        chosen.sort_by(|&a, &b| suspects[b].cost.total_cmp(&suspects[a].cost));
        chosen.sort_by_key(|&at| !may_lead(&suspects[at]));
        places(suspects, &chosen, SUSPICIOUS * self.least_cost(), self.game.topology())
    }

    /// The dearest move of the dearest place that needs more checking. If it turns out cheap, the next move there takes
    /// its turn.
    fn next_check(&self) -> Option<usize> {
        let places = self.places(SUSPICIOUS * self.least_cost(), |_| true);
        let first_below =
            |depth| places.iter().map(|place| place.dearest).find(|&at| self.suspects[at].depth < depth);
        let broad = first_below(Depth::Compared).filter(|_| self.checked() < BREADTH);
        broad.or(first_below(Depth::Read)).filter(|_| self.checked() < 1.0)
    }

    /// Gives the shares that it was allowed, or `None` if it was stopped.
    fn check(&mut self, at: usize, engine: &mut Engine, stop: Stop) -> Option<f32> {
        let (played, is_long) = (self.suspects[at].played, self.suspects[at].depth == Depth::Compared);
        let (depth, shares) =
            if is_long { (Depth::Read, LONG_COMPARISON) } else { (Depth::Compared, COMPARISON) };
        let comparison = match compare(engine, &self.game, played, (self.share, shares, is_long), stop) {
            Ok(comparison) => comparison,
            Err(NoComparison::Stopped) => return None,
            Err(NoComparison::NoOtherMove) => {
                (self.suspects[at].depth, self.suspects[at].cost) = (Depth::Read, 0.0);
                return Some(0.0);
            }
        };
        let reader = Reader::new(engine, self.share, QUESTION * shares, stop);
        let is_read = comparison.cost >= self.least_cost();
        let diagnosis = diagnose(&comparison, is_read.then_some(&reader));
        if stop() {
            return None;
        }
        let lesson = sentence::lesson(played, &comparison, &diagnosis);
        log::debug!(
            "{}: seemed to cost {:.1}, and after {shares} shares {:.1}. {}",
            lesson.heading(),
            self.suspects[at].cost,
            comparison.cost,
            lesson.sentence
        );
        self.suspects[at] = Suspect {
            played,
            depth,
            cost: diagnosis.cost,
            best: Some(comparison.better.action),
            answer: comparison.played.appraisal.best(),
            stake: comparison.stake.clone(),
            lesson: Some(lesson),
        };
        self.revise_figures(played, &comparison, depth);
        if diagnosis.is_refuted {
            self.drop_swings_like(at);
        }
        let questions = if is_read && comparison.stake.is_some() { 2.0 } else { 0.0 };
        Some(shares * (1.0 + questions * QUESTION))
    }

    /// Takes a comparison's figures for the positions round a move. The blame may then pass to the move before or after.
    fn revise_figures(&mut self, played: GameMove, comparison: &Comparison, depth: Depth) {
        let [better, after] = [&comparison.better, &comparison.played].map(|branch| branch.appraisal.value);
        let before = if comparison.cost > 0.0 { better } else { after };
        for (at, value) in [(played.event, before), (played.event + 1, after)] {
            if self.evaluations[at].1 <= depth {
                self.evaluations[at] = (value, depth);
            }
        }
        for at in 0..self.suspects.len() {
            let Suspect { played: other, depth, best, .. } = self.suspects[at];
            if depth == Depth::Glanced && other.event.abs_diff(played.event) == 1 {
                self.suspects[at].cost = self.fall(other, best);
            }
        }
    }

    /// Stones that swing for no reason at one move do so at many, and would use up all the checking.
    fn drop_swings_like(&mut self, refuted: usize) {
        for at in 0..self.suspects.len() {
            let suspect = &self.suspects[at];
            if suspect.depth == Depth::Glanced
                && suspect.shares_stake(&self.suspects[refuted])
                && suspect.stake.as_ref().is_some_and(Stake::seems_dead)
            {
                (self.suspects[at].depth, self.suspects[at].cost) = (Depth::Compared, 0.0);
            }
        }
    }

    /// The lesson of a place, if its dearest move has been compared and costs enough.
    fn lesson_at(&self, place: &Place) -> Option<Lesson> {
        let mut lesson =
            self.suspects[place.dearest].lesson.clone().filter(|it| it.cost >= self.least_cost())?;
        let repeats = place.repeats.iter().map(|&at| &self.suspects[at]);
        let repeats = repeats.filter(|repeat| repeat.cost >= self.least_cost() && !repeat.is_own_choice());
        let mut repeats: Vec<GameMove> = repeats.map(|repeat| repeat.played).collect();
        repeats.sort_by_key(|repeat| repeat.number);
        sentence::add_repeats(&mut lesson, &repeats);
        Some(lesson)
    }

    /// Every place at which something was lost, those with lessons first.
    fn losses(&self, least: f32) -> Vec<Place> {
        self.places(least, |suspect| suspect.lesson.is_some() && suspect.cost >= self.least_cost())
    }

    /// What has been found so far. Until the checking is done, lessons may still change or go.
    pub fn review(&self) -> Review {
        let evaluation = |at: usize| self.evaluations.get(at).map(|&(value, _)| value);
        let places = self.losses(self.least_cost());
        Review {
            evaluations: (0..self.positions()).map(evaluation).collect(),
            lessons: places
                .iter()
                .filter_map(|place| self.lesson_at(place))
                .take(self.request.most_lessons)
                .collect(),
            is_complete: self.stage() == Stage::Done,
        }
    }

    /// What one player has lost, in the game's unit.
    pub fn totals(&self, player: Colour) -> Totals {
        let (mut totals, mut costs) = (Totals::default(), vec![0.0; self.game.events().len()]);
        for place in self.losses(0.0) {
            let dearest = &self.suspects[place.dearest];
            if dearest.played.colour == player && !dearest.is_own_choice() {
                costs[dearest.played.event] = dearest.cost;
                self.lesson_at(&place).inspect(|lesson| totals.add_lesson(lesson));
            }
        }
        for played in moves(&self.game).filter(|played| played.colour == player) {
            let phase = Phase::of(self.game.setup().stones.len() + played.number, self.game.topology().len());
            totals.add_move(phase, costs[played.event]);
        }
        totals
    }
}
