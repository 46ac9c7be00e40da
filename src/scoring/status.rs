//! The status of a chain under the Japanese 2003 Rules, and under the model of the WAGC rules.

use std::fmt;

use rustc_hash::FxHashSet;

use super::hypothetical::{ForcedWin, decide};
use super::survey::{Survey, Trust};
use crate::go::topology::Point;
use crate::solver::local::{Aim, Claim, Question, Side};

/// The nodes that one answer may take.
pub const BUDGET: i64 = 300_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Uncapturable,
    /// It can be captured, but then its owner gets a permanent stone on one of its points.
    Capturable1,
    /// Not that, but its owner gets one in the area bounded by the owner's other living chains.
    Capturable2,
    Dead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WagcStatus {
    TwoEyeAlive,
    AliveInSeki,
    Dead,
}

/// A status, and whether it is proved for the whole board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ruling<T> {
    pub value: T,
    /// Whether the search took surrounding chains to be safe.
    pub is_local: bool,
}

impl<T> Ruling<T> {
    /// A conclusion that rests on this ruling too.
    fn then<U>(&self, value: U, is_local: bool) -> Ruling<U> {
        Ruling { value, is_local: self.is_local || is_local }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["uncapturable", "capturable-1", "capturable-2", "dead"][*self as usize])
    }
}

impl fmt::Display for WagcStatus {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["two-eye-alive", "alive-in-seki", "dead"][*self as usize])
    }
}

impl<T: fmt::Display> fmt::Display for Ruling<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.value, if self.is_local { "local" } else { "proved" })
    }
}

/// The status of the chain on `stone`, or `None` if `budget` nodes do not settle it.
pub fn status(survey: &Survey, stone: Point, budget: i64) -> Option<Ruling<Status>> {
    if let Some(owner) = survey.proved[usize::from(stone)] {
        let is_own = survey.board.stone(stone) == Some(owner);
        return Some(Ruling {
            value: if is_own { Status::Uncapturable } else { Status::Dead },
            is_local: false,
        });
    }
    in_stages(survey, stone, budget, |search| search.status(stone))
}

/// Whether the owner can force a two-eye-formation on one of the chain's points.
pub fn is_two_eye_alive(survey: &Survey, stone: Point, budget: i64) -> Option<Ruling<bool>> {
    if let Some(owner) = survey.proved[usize::from(stone)] {
        return Some(Ruling { value: survey.board.stone(stone) == Some(owner), is_local: false });
    }
    in_stages(survey, stone, budget, |search| search.owner_wins(stone, Aim::TwoEyes, 1.0))
}

pub fn wagc_status(survey: &Survey, stone: Point, budget: i64) -> Option<Ruling<WagcStatus>> {
    let two_eyes = is_two_eye_alive(survey, stone, budget)?;
    if two_eyes.value {
        return Some(two_eyes.then(WagcStatus::TwoEyeAlive, false));
    }
    let life = status(survey, stone, budget)?;
    let value = if life.value == Status::Dead { WagcStatus::Dead } else { WagcStatus::AliveInSeki };
    Some(two_eyes.then(value, life.is_local))
}

/// Asks first with nothing assumed, and then with the surrounding chains taken to be safe.
fn in_stages<T>(
    survey: &Survey,
    stone: Point,
    budget: i64,
    ask: impl Fn(&mut StatusSearch) -> Option<Ruling<T>>,
) -> Option<Ruling<T>> {
    let board = survey.board;
    let exact = if survey.is_small() { budget * 2 / 3 } else { budget / 50 };
    let mut search = StatusSearch { survey, trust: survey.trust(|_| false), budget: exact };
    if let found @ Some(_) = ask(&mut search) {
        return found;
    }
    // A chain may rely only on stronger chains of its own colour, so that no two are each assumed safe for the other's sake.
    let strength = |stone| (board.liberties(stone).len() * 2 + board.chain_size(stone), board.chain(stone));
    let mut stronger = vec![false; survey.proved.len()];
    let own = strength(stone);
    for head in board.chains() {
        stronger[usize::from(head)] = board.stone(head) != board.stone(stone) || strength(head) > own;
    }
    search.trust = survey.trust(|other| stronger[usize::from(board.chain(other))]);
    survey.open_rivals(board, stone, &mut search.trust);
    search.budget += budget - exact;
    ask(&mut search)
}

/// A series of searches that share their assumptions and a budget.
pub struct StatusSearch<'a> {
    pub survey: &'a Survey<'a>,
    pub trust: Vec<Trust>,
    pub budget: i64,
}

impl StatusSearch<'_> {
    /// Searches until one of `sides`, the likelier first, has proved its win, for at most so many nodes.
    pub fn winner(&mut self, question: &Question, sides: &[Side], most: i64) -> Option<ForcedWin> {
        let (survey, claims) = (self.survey, Vec::from_iter(sides.iter().copied().map(Claim::outright)));
        decide(survey.board, &self.trust, question, (&claims, survey.kos()), most, &mut self.budget, survey)
    }

    /// Whether at most so many nodes show the chain to be capturable-2.
    pub fn is_capturable_2(&mut self, stone: Point, most: i64) -> bool {
        let spare = self.budget - most.min(self.budget);
        self.budget -= spare;
        let found = self.status(stone);
        self.budget += spare;
        found.is_some_and(|found| found.value == Status::Capturable2)
    }

    /// Whether the owner wins. Spends at most `share` of what is left.
    fn ask(&mut self, question: &Question, sides: &[Side], share: f32) -> Option<Ruling<bool>> {
        let win = self.winner(question, sides, (self.budget as f32 * share) as i64)?;
        Some(Ruling { value: win.winner == Side::Owner, is_local: win.is_local })
    }

    fn owner_wins(&mut self, stone: Point, aim: Aim, share: f32) -> Option<Ruling<bool>> {
        let stats = self.survey.stats(stone);
        let hope = match aim {
            Aim::Live | Aim::FiveLiberties | Aim::Connect(_) | Aim::Survive => stats.alive + stats.seki,
            Aim::Replace(_) => stats.kept,
            Aim::TwoEyes => stats.kept - stats.seki,
        };
        let likely = if hope >= 0.5 { Side::Owner } else { Side::Attacker };
        self.ask(&Question::about(self.survey.board, stone, aim), &[likely, likely.other()], share)
    }

    pub fn status(&mut self, stone: Point) -> Option<Ruling<Status>> {
        // One search shows that a chain is dead, if no stone of its colour can live anywhere near.
        if self.survey.stats(stone).ownership() < 0.0 {
            let area = self.local_2(stone, |_| false);
            let question = Question::about(self.survey.board, stone, Aim::Replace(area.value.clone()));
            if let Some(found) = self.ask(&question, &[Side::Attacker], 0.7) {
                return Some(area.then(Status::Dead, found.is_local));
            }
        }
        let early = self.early_status(stone, 1.0)?;
        if let Some(status) = early.value {
            return Some(early.then(status, false));
        }
        // Local-2 ends at the owner's chains that live by the earlier tests. Where that is unknown,
        // each side has to win with the doubt resolved against it.
        let board = self.survey.board;
        let (mut alive, mut doubtful) = (FxHashSet::default(), FxHashSet::default());
        let mut tested = FxHashSet::from_iter([board.chain(stone)]);
        let mut is_local = early.is_local;
        while let Some(other) = (self.local_2(stone, |head| alive.contains(&head)).value.into_iter())
            .find(|&at| board.stone(at) == board.stone(stone) && !tested.contains(&board.chain(at)))
        {
            if self.budget <= 0 || (self.survey.stop)() {
                return None;
            }
            tested.insert(board.chain(other));
            let found = self.early_status(other, 0.3);
            is_local |= found.is_some_and(|found| found.is_local);
            match found.map(|found| found.value) {
                Some(Some(_)) => alive.insert(board.chain(other)),
                Some(None) => continue,
                None => doubtful.insert(board.chain(other)),
            };
        }
        let widest = self.local_2(stone, |head| alive.contains(&head));
        let mut found = self.owner_wins(stone, Aim::Replace(widest.value.clone()), 1.0)?;
        if found.value && !doubtful.is_empty() {
            let narrowest = self.local_2(stone, |head| alive.contains(&head) || doubtful.contains(&head));
            let question = Question::about(board, stone, Aim::Replace(narrowest.value));
            found = self.ask(&question, &[Side::Owner], 1.0)?;
        }
        let status = if found.value { Status::Capturable2 } else { Status::Dead };
        Some(widest.then(status, is_local || found.is_local))
    }

    /// Uncapturable, capturable-1 or neither.
    fn early_status(&mut self, stone: Point, share: f32) -> Option<Ruling<Option<Status>>> {
        let survives = self.owner_wins(stone, Aim::Survive, share)?;
        if survives.value {
            return Some(survives.then(Some(Status::Uncapturable), false));
        }
        let replaced = self.owner_wins(stone, Aim::Replace(Vec::new()), share)?;
        Some(survives.then(replaced.value.then_some(Status::Capturable1), replaced.is_local))
    }

    /// The points of local-2 on which a stone could last, given which other chains of the owner
    /// bound it. Chains that are assumed safe bound it too, whatever their colour: otherwise a
    /// single open dame, however far off, would bring every dead stone to life.
    pub fn local_2(&self, stone: Point, bounds: impl Fn(Point) -> bool) -> Ruling<Vec<Point>> {
        let (board, topology) = (self.survey.board, self.survey.board.topology());
        let is_own = |point| board.stone(point) == board.stone(stone);
        let trust = |point: Point| match board.chain(point) == board.chain(stone) {
            true => Trust::Open,
            false => self.trust[usize::from(point)],
        };
        let mut points =
            topology.flood(stone, &mut vec![false; topology.len()], |point| match trust(point) {
                Trust::Assumed => false,
                Trust::PassAlive => !is_own(point),
                _ => !(is_own(point) && bounds(board.chain(point))),
            });
        let mut beside = points.iter().flat_map(|&point| topology.neighbours(point));
        let is_local = beside.any(|&point| trust(point) == Trust::Assumed);
        points.retain(|&point| !self.survey.is_proved(point));
        Ruling { value: points, is_local }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;
    use crate::go::board::Board;
    use crate::go::rules::Rules;
    use crate::go::tactics::samples::endings;

    const SMALL_BUDGET: i64 = 6_000;

    fn survey(board: &Board) -> Survey<'_> {
        static RULES: LazyLock<Rules> = LazyLock::new(Rules::default);
        Survey::new(board, &RULES, None, &|| false)
    }

    fn proved<T>(found: Option<Ruling<T>>) -> Option<T> {
        found.filter(|found| !found.is_local).map(|found| found.value)
    }

    /// Dams proved that WAGC-alive equals J2003-alive. The other direction holds by definition.
    #[test]
    fn no_chain_is_both_two_eye_alive_and_dead() {
        let (mut chains, mut skipped, mut alive, mut dead) = (0, 0, 0, 0);
        for shape in ["square:4", "square:5", "square:7x3", "hex:3"] {
            for board in endings(shape, 12, 2).take(20) {
                let survey = survey(&board);
                for head in board.chains().filter(|&head| !survey.is_proved(head)) {
                    chains += 1;
                    let two_eyes = proved(is_two_eye_alive(&survey, head, SMALL_BUDGET));
                    let Some((two_eyes, status)) = two_eyes.zip(proved(status(&survey, head, SMALL_BUDGET)))
                    else {
                        skipped += 1;
                        continue;
                    };
                    assert!(!two_eyes || status != Status::Dead, "point {head} of {shape}: {board:?}");
                    alive += usize::from(two_eyes);
                    dead += usize::from(status == Status::Dead);
                }
            }
        }
        println!("{chains} chains: {alive} two-eye-alive, {dead} dead, {skipped} skipped as unknown");
        assert!(alive > 20 && dead > 20 && skipped * 4 < chains);
    }

    #[test]
    fn the_search_finds_pass_alive_chains_uncapturable_without_being_told() {
        let mut checked = 0;
        for board in endings("square:5", 12, 3).take(40) {
            let survey = survey(&board);
            for head in board.chains().filter(|&head| survey.proved[usize::from(head)] == board.stone(head)) {
                let question = Question::about(&board, head, Aim::Survive);
                let mut search =
                    StatusSearch { survey: &survey, trust: vec![Trust::Open; 25], budget: SMALL_BUDGET };
                let answer = search.winner(&question, &[Side::Attacker, Side::Owner], SMALL_BUDGET);
                assert_eq!(answer.map(|answer| answer.winner), Some(Side::Owner), "{board:?}");
                checked += 1;
            }
        }
        assert!(checked >= 40);
    }

    #[test]
    fn turning_the_board_and_swapping_colours_keep_every_verdict() {
        let mut compared = 0;
        for (number, board) in endings("square:5", 9, 4).take(32).enumerate() {
            let turned = &board.topology().symmetries()[number % 8];
            let mut image = Board::new(board.topology().clone());
            for (point, colour) in board.topology().points().filter_map(|at| Some((at, board.stone(at)?))) {
                image.put(
                    turned[usize::from(point)],
                    if number / 8 % 2 == 0 { colour.opponent() } else { colour },
                );
            }
            let surveys = [&board, &image].map(survey);
            for head in board.chains().filter(|&head| !surveys[0].is_proved(head)) {
                let verdicts =
                    [(&surveys[0], head), (&surveys[1], turned[usize::from(head)])].map(|(survey, at)| {
                        proved(status(survey, at, SMALL_BUDGET)).zip(proved(wagc_status(
                            survey,
                            at,
                            SMALL_BUDGET,
                        )))
                    });
                if let [Some(before), Some(after)] = verdicts {
                    assert_eq!(before, after, "point {head}: {board:?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 40, "only {compared} chains were compared");
    }
}
