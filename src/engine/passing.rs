//! Where the pass ranks among the plays, in a game that is counted.
//!
//! The search runs as if a pass ended nothing, so the pass's figures show what the opponent would do next. In order:
//!
//! 1. The best play, if it is outside the settled territories.
//! 2. Under cleanup, a play against the dead stones.
//! 3. The best play inside a territory, if it gains on the pass or on a play outside, or is a ko threat. Otherwise it
//!    is needless, and under territory scoring it costs a point.
//! 4. A play outside the territories that loses nothing.
//! 5. A play that the count rewards, or that shows the fate of stones which the count gets wrong.
//! 6. A play that reading shows to decide the fate of some stones. A network can be blind to those.
//! 7. A defence that a narrow lead would call for. Where every stone counts as it stands, any defence.
//! 8. The pass.
//!
//! Only steps 5 and 7 depend on how the game is counted. But a pass that ends the game as a win comes before any play that
//! would throw the win away. A turn of jumps alone is left out of every step unless it clearly gains on the pass.

use super::final_count::FinalCount;
use super::knowledge::Knowledge;
use crate::go::game::{Action, State};
use crate::go::tactics::eyes::is_eye;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;
use crate::search::{Candidate, Report};
use crate::solver::prover::Stop;

/// The ownership at which a point is settled: five chances in six.
const SETTLED_OWNERSHIP: f32 = 2.0 / 3.0;
/// On a finished board, a network's ownership is out by less than this.
const OWNERSHIP_NOISE: f32 = 0.04;
/// The points that a settled territory's owner may be expected to lose in it.
const MAX_DOUBT: f32 = 2.0;
/// The win rate that a ko threat must gain on a pass.
const THREAT_GAIN: f32 = 0.05;
/// With less than this share of its points filled, a board is open whatever a network says.
const SPARSE: f32 = 0.2;

/// The standard error of a point's ownership. A playout only samples the owners, where a network gives a mean.
fn ownership_error(has_policy: bool, visits: u64) -> f32 {
    if has_policy { 0.0 } else { (visits as f32).sqrt().recip() }
}

/// The points by which a network's lead can be out on a finished board. It counts a large lead less well.
fn lead_noise(candidate: &Candidate) -> f32 {
    (0.1 * candidate.lead.abs()).max(2.0)
}

/// The board as a search expects it to be counted.
pub(super) struct Territories<'a> {
    state: &'a State,
    /// The stones that are likelier to die than to live.
    doomed: Vec<Point>,
    /// The points that one colour has walled in, and is likely to keep.
    is_settled: Vec<bool>,
}

impl<'a> Territories<'a> {
    pub fn new(state: &'a State, report: &Report, has_policy: bool) -> Self {
        let firm = SETTLED_OWNERSHIP + ownership_error(has_policy, report.new_visits);
        let (board, points) = (state.board(), || state.topology().points());
        let is_doomed =
            |&point: &Point| board.stone(point).is_some_and(|owner| report.ownership_for(point, owner) < 0.0);
        let doomed: Vec<Point> = points().filter(is_doomed).collect();
        let owners = state.area(&doomed);
        let held =
            |point: Point| owners[usize::from(point)].map_or(0.0, |owner| report.ownership_for(point, owner));
        let mut is_settled: Vec<bool> = points().map(|point| held(point) >= firm).collect();
        // Playouts are unsure of any large territory, but where a network is unsure of many points there is a weakness.
        let is_vacant = |point: Point| {
            owners[usize::from(point)].is_some() && board.stone(point) != owners[usize::from(point)]
        };
        let mut seen = vec![!has_policy; owners.len()];
        for start in points().filter(|&point| is_vacant(point)) {
            if !seen[usize::from(start)] {
                let territory = state.topology().flood(start, &mut seen, is_vacant);
                if territory.iter().map(|&point| (1.0 - OWNERSHIP_NOISE - held(point)).max(0.0)).sum::<f32>()
                    > MAX_DOUBT
                {
                    territory.iter().for_each(|&point| {
                        is_settled[usize::from(point)] &= held(point) > 1.0 - OWNERSHIP_NOISE
                    });
                }
            }
        }
        // A network that has solved a small board knows at the first stone who owns it all. The opponent may not.
        if state.share_filled() < SPARSE || state.is_young() && !owners.contains(&Some(state.to_move())) {
            is_settled.fill(false);
        }
        Self { state, is_settled, doomed }
    }

    /// Whether `action` puts a stone on a point whose owner is still in doubt.
    pub fn is_contested(report: &Report, action: Action) -> bool {
        action
            .landings()
            .iter()
            .any(|&point| report.ownership_for(point, report.mover).abs() < SETTLED_OWNERSHIP)
    }

    /// Whether `action` puts a stone outside the settled territories, and not in its player's own eye, or swaps.
    pub fn is_open(&self, action: Action) -> bool {
        let (board, mover) = (self.state.board(), self.state.to_move());
        let is_open = |&point: &Point| !self.is_settled[usize::from(point)] && !is_eye(board, point, mover);
        action == Action::Swap || action.landings().iter().any(is_open)
    }

    fn is_own(&self, stone: Point) -> bool {
        self.state.board().stone(stone) == Some(self.state.to_move())
    }

    /// Under `cleanup`, the other players' stones that are surely dead.
    fn to_capture(&self, cleanup: bool) -> Vec<Point> {
        let is_dead = |&stone: &Point| cleanup && !self.is_own(stone) && self.is_settled[usize::from(stone)];
        self.doomed.iter().copied().filter(is_dead).collect()
    }

    /// The stones on which a list of the `dead` is worse for the mover than the search expects.
    fn disputed(&self, dead: &[Point]) -> Vec<Point> {
        let theirs = self.doomed.iter().filter(|&stone| !self.is_own(*stone) && !dead.contains(stone));
        let own = dead.iter().filter(|&stone| self.is_own(*stone) && !self.doomed.contains(stone));
        theirs.chain(own).copied().collect()
    }
}

/// One ranking of one report.
pub(super) struct Comparison<'a> {
    pub known: &'a Knowledge,
    pub report: &'a Report,
    /// The candidates that nothing rules out, in the search's order.
    pub eligible: Vec<&'a Candidate>,
    pub has_policy: bool,
    /// If there is time to find out more.
    pub stop: Option<Stop<'a>>,
    /// Out: the sets of actions whose best has been looked at.
    pub compared: Vec<Vec<Action>>,
}

impl<'a> Comparison<'a> {
    pub fn best_of(&mut self, wanted: impl Fn(Action) -> bool) -> Option<&'a Candidate> {
        let members = || self.eligible.iter().copied().filter(|candidate| wanted(candidate.action));
        let (best, set) = (members().next()?, members().map(|candidate| candidate.action).collect());
        if !self.compared.contains(&set) {
            self.compared.push(set);
        }
        Some(best)
    }

    /// The first in the order above.
    pub fn play_or_pass(&mut self) -> &'a Candidate {
        let best = self.eligible[0];
        let Some(&pass) = self.eligible.iter().find(|candidate| candidate.action == Action::Pass) else {
            return best;
        };
        // A turn of jumps alone fills no point, so two players could exchange such turns for ever.
        let opens_turn = self.known.state.turn().actions == 0;
        let is_bare_jump = |play: &Candidate| opens_turn && matches!(play.action, Action::Jump(..));
        if is_bare_jump(best) {
            self.best_of(|action| action == Action::Pass);
        }
        self.eligible.retain(|play| !is_bare_jump(play) || play.lead - pass.lead > lead_noise(play));
        let best = self.eligible[0];
        let territories = Territories::new(&self.known.state, self.report, self.has_policy);
        // A close rival may be the best when the search ends, too late to compare it with the pass.
        let rivals = self.eligible.iter().filter(|rival| rival.visits > best.visits / 2);
        if rivals.chain([&best]).any(|rival| !territories.is_open(rival.action)) {
            self.best_of(|action| action == Action::Pass);
        }
        let play = self.needed_play(&territories, best, pass).or_else(|| self.last_play(&territories, pass));
        play.filter(|play| !self.throws_away_a_win(&territories, play)).unwrap_or(pass)
    }

    /// Steps 1 to 4.
    fn needed_play(
        &mut self,
        territories: &Territories,
        best: &'a Candidate,
        pass: &Candidate,
    ) -> Option<&'a Candidate> {
        if territories.is_open(best.action) {
            return Some(best);
        }
        if let Some(capture) = self.capture(&territories.to_capture(self.known.cleanup), best) {
            return Some(capture);
        }
        let is_play = best.action != Action::Pass;
        if is_play && self.beats_pass(best, pass) || self.is_ko_threat(best, pass) {
            return Some(best);
        }
        let is_sparse = self.known.state.share_filled() < SPARSE;
        let open = self
            .best_of(|action| territories.is_open(action))
            .filter(|open| is_sparse || !self.gains(pass, open))?;
        // While there is play elsewhere, a stone inside a territory has its price under either count. So one that is
        // preferred to that play is needed.
        let is_natural = self.has_policy && best.prior > open.prior.max(pass.prior);
        let is_needed = is_play && (is_natural || self.gains(open, pass) || self.gains(best, open));
        Some(if is_needed { best } else { open })
    }

    /// Steps 5 to 7.
    fn last_play(&mut self, territories: &Territories, pass: &Candidate) -> Option<&'a Candidate> {
        let (known, state) = (self.known, territories.state);
        let count = known.count(self.stop);
        let lost = count.filter(|count| !count.wins());
        // Where the pass would lose for certain, no figure of the search's speaks against a play that may not.
        let winning = lost.filter(|_| state.pass_ends_game()).map(|count| &count.winning);
        if let Some(play) = self.best_of(|action| winning.is_some_and(|plays| plays.contains(&action))) {
            return Some(play);
        }
        // If the count differs from the search about some stones, more play will show their fate.
        let disputed = lost.map_or(Vec::new(), |count| territories.disputed(&count.dead));
        // Some stones can be taken only after a play elsewhere.
        let expects_win = || state.count(&territories.doomed).lead(state.to_move()) > 0.0;
        let must_go_on =
            !territories.to_capture(known.cleanup).is_empty() || !disputed.is_empty() && expects_win();
        self.affordable(|action| count.is_some_and(|count| count.scoring.contains(&action)), pass, 0.0)
            .or_else(|| self.capture(&disputed, pass))
            .or_else(|| self.affordable(|action| must_go_on && action != Action::Pass, pass, 0.0))
            .or_else(|| {
                let vital = known.vital(self.stop)?;
                self.affordable(|action| action == *vital, pass, lead_noise(pass))
            })
            .or_else(|| self.defence(territories, pass))
    }

    /// Step 7. The pass's own figures cannot rule a defence out, since they may overlook what it guards against.
    fn defence(&mut self, territories: &Territories, pass: &Candidate) -> Option<&'a Candidate> {
        // Under territory scoring a network can misjudge a whole board, and would fill it to its last eye.
        let (state, mover) = (territories.state, self.report.mover);
        let alive = pass_alive_in(state);
        let is_safe = |&at: &Point| alive[usize::from(at)] == Some(mover) || is_eye(state.board(), at, mover);
        let is_useful = |action: &Action| !action.landings().iter().all(is_safe);
        let plays: Vec<Action> = self.eligible.iter().map(|play| play.action).filter(is_useful).collect();
        let traits = state.traits();
        if !traits.lifts_dead_stones && !traits.scores_territory && state.rules().has_ordinary_fights() {
            // A needless stone costs nothing here, so the territory is made pass-alive, unless a pass wins at once.
            let is_won = state.pass_ends_game() && self.known.count(self.stop).is_some_and(FinalCount::wins);
            let report = self.report;
            let is_own =
                |action: Action| action.landings().iter().all(|&at| report.ownership_for(at, mover) > 0.0);
            return self.affordable(|action| !is_won && plays.contains(&action) && is_own(action), pass, 0.0);
        }
        let best = self.best_of(|action| plays.contains(&action))?;
        let defence = self.known.defence(plays, &territories.doomed, self.stop)?;
        self.affordable(|action| action == defence, best, 0.0).or(Some(best))
    }

    /// Whether a pass would end the game as a win, and `play` would not. Where dead stones are agreed on, a count of
    /// open borders is not to be relied on.
    fn throws_away_a_win(&self, territories: &Territories, play: &Candidate) -> bool {
        let (state, is_open, is_losing) =
            (territories.state, territories.is_open(play.action), play.win_rate < 0.5);
        let lifts_dead = state.traits().lifts_dead_stones;
        let must_play = lifts_dead && !territories.to_capture(self.known.cleanup).is_empty();
        if !state.pass_ends_game() || must_play || is_open && (state.is_young() || !is_losing) {
            return false;
        }
        self.known.count(self.stop).is_some_and(|count| {
            let is_reliable = !is_open || !lifts_dead || count.is_closed;
            count.wins() && is_reliable && (is_losing || !count.winning.contains(&play.action))
        })
    }

    /// The best of the `wanted` plays, unless it loses more than its own stone and the `stake` against the `baseline`.
    fn affordable(
        &mut self,
        wanted: impl Fn(Action) -> bool,
        baseline: &Candidate,
        stake: f32,
    ) -> Option<&'a Candidate> {
        let play = self.best_of(wanted)?;
        let mut credited = Candidate { lead: play.lead + stake, ..play.clone() };
        if self.known.state.traits().scores_territory {
            // Cleaning up is done for those who then count without charging for it.
            (credited.lead, credited.win_rate) = (credited.lead + 1.0, 1.0);
        }
        (!self.gains(baseline, &credited)).then_some(play)
    }

    /// A play that helps to show the fate of some `stones`. The search takes that fate for granted, so its figures leave
    /// out what is at stake, which is at least a point a stone.
    fn capture(&mut self, stones: &[Point], baseline: &Candidate) -> Option<&'a Candidate> {
        let (topology, stake) = (self.known.state.topology(), stones.len() as f32);
        let is_beside = |&point: &Point| topology.neighbours(point).iter().any(|near| stones.contains(near));
        self.affordable(|action| action.landings().iter().any(is_beside), baseline, stake)
    }

    /// Whether a ko may not be retaken, and `play` is on another's point and improves the mover's chances. A small ko
    /// moves the lead too little to tell it from noise.
    fn is_ko_threat(&self, play: &Candidate, pass: &Candidate) -> bool {
        let (state, mover) = (&self.known.state, self.report.mover);
        let is_banned =
            |point| !state.board().is_suicide(point, mover) && state.check(Action::Place(point)).is_err();
        matches!(*state.just_lost(), [point] if state.is_open(point) && is_banned(point))
            && play.action.landings().iter().any(|&point| self.report.ownership_for(point, mover) < 0.0)
            && play.win_rate > pass.win_rate + THREAT_GAIN
    }

    /// Half of the least that a point changing hands is worth.
    fn least_gain(&self) -> f32 {
        if self.known.state.traits().scores_territory { 0.5 } else { 1.0 }
    }

    /// A small gain counts only if the ownership shows it. A network's deviation does not weigh against a gain, since it
    /// is large just where the game is not over.
    fn beats_pass(&self, play: &Candidate, pass: &Candidate) -> bool {
        let gains_over = |points: f32| self.has_policy && play.lead - pass.lead > points;
        gains_over(lead_noise(play))
            || (gains_over(self.least_gain()) || self.gains(play, pass)) && self.saves(play, pass)
    }

    /// Whether `action` is better than `other` by more than the search's noise, or so that it may well change the result.
    fn gains(&self, action: &Candidate, other: &Candidate) -> bool {
        let variance =
            |candidate: &Candidate| candidate.lead_deviation.powi(2) / candidate.visits.max(1) as f32;
        action.lead - other.lead > self.least_gain() + (variance(action) + variance(other)).sqrt()
            || action.win_rate - other.win_rate > 0.25
    }

    /// Whether the `pass` in place of `play` would lower the mover's ownership: much on one point, or a little on
    /// several.
    fn saves(&self, play: &Candidate, pass: &Candidate) -> bool {
        let report = self.report;
        let held = |point: Point| report.ownership_for(point, report.mover);
        let both = |point: Point| Some((held(point), report.ownership_if_passed(point)?));
        let all = || self.known.state.topology().points().filter_map(both);
        let is_own = play.action.landings().iter().all(|&point| held(point) > 0.0);
        let losses = all().filter(|&(held, _)| (held > 0.0) == is_own).map(|(held, left)| held - left);
        let noise = OWNERSHIP_NOISE + 2.0 * ownership_error(self.has_policy, pass.visits);
        report.ownership_after_pass.is_none()
            || losses.filter(|loss| loss.abs() > noise).sum::<f32>() > 1.0
            || all().any(|(held, left)| held > 0.0 && held - left > 1.0 - SETTLED_OWNERSHIP)
    }
}
