//! Deciding whether an action is legal, and working out what it would do, without changing anything.

use smallvec::SmallVec;

use super::history::PlyKind;
use super::scratch_board::{LostStones, ScratchBoard};
use super::{Action, Ban, Illegal, State};
use crate::go::board::{Cell, Points};
use crate::go::rules::{Capture, Colour, Family, Ko, Recapture};
use crate::go::topology::Point;

pub(super) type Changes = SmallVec<[(Point, Option<Colour>); 6]>;

/// The effects of a legal action.
#[derive(Default)]
pub(super) struct Plan {
    /// Each point that changes, once, with what it will hold.
    pub stones: Changes,
    /// Points that will be marked or enclosed, with the colour that they count for.
    pub holders: Changes,
    pub losses: LostStones,
    /// Medusa: stones that may not jump again in this turn.
    pub jumped: Points,
    /// The hash of the stones afterwards.
    pub hash: u64,
}

/// Who acts, and how closely the rules are held to.
#[derive(Clone, Copy)]
pub(super) struct Actor {
    pub colour: Colour,
    /// Follow a record or a server: allow anything that has a meaning on the board.
    pub forced: bool,
}

pub(super) fn require(holds: bool, otherwise: Illegal) -> Result<(), Illegal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl State {
    #[inline]
    pub(super) fn plan(&self, actor: Actor, action: Action) -> Result<Plan, Illegal> {
        let unchanged = || Plan { hash: self.board.hash(), ..Plan::default() };
        match action {
            Action::Pass => {
                require(actor.forced || self.rules.pass, Illegal::NoPass)?;
                require(actor.forced || !self.must_continue(), Illegal::TurnUnfinished).map(|()| unchanged())
            }
            Action::Swap => require(self.may_swap(), Illegal::NoSwap).map(|()| unchanged()),
            Action::Jump(from, to) => self.plan_jump(actor, from, to),
            Action::Pair(a, b) => {
                require(a != b, Illegal::Occupied)?;
                self.check_pair(actor, a, b)?;
                self.plan_stones(actor, &[a, b])
            }
            Action::Place(point) => match self.rules.family() {
                Family::Dots => self.plan_dot(actor.colour, point),
                Family::Medusa => self.plan_medusa_stone(actor, point),
                Family::Go | Family::Anchor | Family::Paper => {
                    require(actor.forced || !self.must_pair(), Illegal::WrongNumberOfStones)?;
                    require(actor.forced || self.mirror_run(actor.colour, point) < 10, Illegal::TenthMirror)?;
                    if self.is_linked() && !actor.forced {
                        return self.plan_linked(actor, point);
                    }
                    self.plan_stones(actor, &[point])
                }
            },
        }
    }

    /// Whether the pie rule's choice is still to be made.
    pub fn is_swap_open(&self) -> bool {
        self.rules.pie && !self.turn().swapped && self.turn().moves < 2
    }

    fn may_swap(&self) -> bool {
        self.is_swap_open() && self.turn().moves == 1 && self.turn().before_play.is_some()
    }

    /// Whether a single stone is no move in this turn.
    #[inline]
    pub fn must_pair(&self) -> bool {
        self.rules.paired && self.turn().number > 1
    }

    /// Whether `colour` may place two stones at once in this turn.
    #[inline]
    pub fn may_pair(&self, colour: Colour) -> bool {
        self.must_pair() || (colour == Colour::Black && self.turn().daggers > 0)
    }

    fn check_pair(&self, actor: Actor, a: Point, b: Point) -> Result<(), Illegal> {
        let refusal = if self.rules.paired { Illegal::WrongNumberOfStones } else { Illegal::NoDagger };
        require(self.may_pair(actor.colour), refusal)?;
        let touch = self.is_blunt() && self.topology().neighbours(a).contains(&b);
        let fit = self.may_be_in_pair(a) && self.may_be_in_pair(b) && !touch;
        require(actor.forced || fit, Illegal::BluntDaggerTouches)
    }

    /// Whether the stones of a pair may touch nothing.
    pub fn is_blunt(&self) -> bool {
        self.rules.blunt && !self.rules.paired
    }

    pub(super) fn may_be_in_pair(&self, point: Point) -> bool {
        !self.is_blunt() || self.topology().neighbours(point).iter().all(|&near| self.board.is_empty(near))
    }

    #[inline]
    pub(super) fn check_open(&self, point: Point) -> Result<(), Illegal> {
        require(self.board.is_empty(point), Illegal::Occupied)?;
        require(self.holder(point).is_none(), Illegal::Closed)
    }

    #[inline]
    pub(super) fn plan_stones(&self, actor: Actor, points: &[Point]) -> Result<Plan, Illegal> {
        let (rules, mover) = (&self.rules, actor.colour);
        points.iter().try_for_each(|&point| self.check_open(point))?;
        if !actor.forced {
            points.iter().try_for_each(|&point| self.check_place(point, mover))?;
        }
        let mut plan = Plan::default();
        if !matches!(*points, [point] if self.removes_nothing(point, mover)) {
            let mut scratch = ScratchBoard::new(self);
            plan.losses = scratch.resolve(points, mover, actor.forced)?;
            if !actor.forced {
                self.check_recapture(&scratch, &plan.losses, mover)?;
            }
        }
        self.list_changes(&mut plan, points, mover);
        if rules.ko.removes_repeats() && self.find_repeat(&plan, |_| true).is_some() {
            let still_there: Points =
                points.iter().copied().filter(|point| !plan.losses.mine.contains(point)).collect();
            plan.losses.mine.extend(still_there);
            self.list_changes(&mut plan, points, mover);
        }
        if self.traits.marks_stones {
            // A marked point is empty on the board, so that it serves its neighbours as a liberty for ever.
            plan.holders.extend(plan.losses.theirs.iter().map(|&point| (point, Some(mover))));
            plan.holders.extend(plan.losses.mine.iter().map(|&point| (point, Some(mover.opponent()))));
        } else if !actor.forced {
            require(!plan.stones.is_empty(), Illegal::Unchanged)?;
            self.check_repetition(&plan, mover)?;
        }
        Ok(plan)
    }

    /// A quick test that settles most plays. `false` only means that the play must be tried on a scratch board.
    #[inline]
    fn removes_nothing(&self, point: Point, mover: Colour) -> bool {
        let board = &self.board;
        match self.rules.capture {
            Capture::None => true,
            Capture::Atari => {
                let safe = |near: Point| {
                    !board.cell(near).is_enemy_of(mover) || board.liberties_up_to(near, 3).len() == 3
                };
                board.self_atari(point, mover).is_none()
                    && self.topology().neighbours(point).iter().all(|&near| safe(near))
            }
            Capture::Normal
            | Capture::Alak
            | Capture::Simultaneous
            | Capture::OneEyed
            | Capture::Forbidden => !board.would_capture(point, mover) && !board.is_suicide(point, mover),
        }
    }

    #[inline]
    fn list_changes(&self, plan: &mut Plan, points: &[Point], mover: Colour) {
        plan.stones.clear();
        let LostStones { theirs, mine } = &plan.losses;
        for &point in points.iter().filter(|point| !mine.contains(point)) {
            plan.stones.push((point, Some(mover)));
        }
        for &point in theirs.iter().chain(mine).filter(|point| !points.contains(point)) {
            plan.stones.push((point, None));
        }
        plan.hash = self.hash_after(&plan.stones);
    }

    #[inline]
    pub(super) fn hash_after(&self, changes: &[(Point, Option<Colour>)]) -> u64 {
        changes.iter().fold(self.board.hash(), |hash, &(point, stone)| {
            hash ^ self.board.cell(point).key(point) ^ Cell::from(stone).key(point)
        })
    }

    /// The rules that depend only on where the stone goes.
    #[inline]
    fn check_place(&self, point: Point, mover: Colour) -> Result<(), Illegal> {
        let rules = &self.rules;
        require(
            rules.reach.squared().is_none_or(|most| self.is_within(most, point, mover)),
            Illegal::OutOfReach,
        )?;
        require(!rules.separate_groups || !self.joins_series(point, mover), Illegal::JoinsSeries)?;
        match rules.recapture {
            Recapture::Delayed => require(!self.just_lost().contains(&point), Illegal::JustEmptied),
            Recapture::Free | Recapture::Simple | Recapture::NoKo => Ok(()),
            Recapture::Stoical | Recapture::StoicalLarger => Ok(()),
        }
    }

    /// `most` is a squared distance.
    fn is_within(&self, most: usize, point: Point, mover: Colour) -> bool {
        let Some((width, height)) = self.rules.board.square() else { return true };
        let (x, y) = (usize::from(point) % width, usize::from(point) / width);
        let span = |at: usize, length: usize| at.saturating_sub(2)..length.min(at + 3);
        let (cells, own) = (self.board.cells(), Cell::of(mover));
        let in_reach = |u: usize, v: usize| u.abs_diff(x).pow(2) + v.abs_diff(y).pow(2) <= most;
        span(y, height).any(|v| span(x, width).any(|u| cells[v * width + u] == own && in_reach(u, v)))
            || !cells.contains(&own)
    }

    fn joins_series(&self, point: Point, mover: Colour) -> bool {
        let (board, near) = (&self.board, self.topology().neighbours(point));
        let joined = |stone: Point| {
            let touches = || near.iter().any(|&near| board.chain(near) == board.chain(stone));
            stone == point || (board.stone(stone) == Some(mover) && touches())
        };
        self.series().any(joined)
    }

    fn check_recapture(
        &self,
        after: &ScratchBoard,
        losses: &LostStones,
        mover: Colour,
    ) -> Result<(), Illegal> {
        let (taken, just_lost) = (losses.theirs.len() + losses.mine.len(), self.just_lost().len());
        match self.rules.recapture {
            Recapture::Stoical => require(taken == 0 || just_lost == 0, Illegal::CaptureAfterCapture),
            Recapture::StoicalLarger => {
                require(taken == 0 || taken > just_lost, Illegal::CaptureAfterCapture)
            }
            Recapture::NoKo if losses.theirs.len() == 1 && taken == 1 => {
                let mut reply = after.clone();
                let answered = reply.resolve(&losses.theirs, mover.opponent(), false).is_ok();
                require(!answered || reply.cells[..] != *self.board.cells(), Illegal::StartsKo)
            }
            Recapture::NoKo | Recapture::Free | Recapture::Simple | Recapture::Delayed => Ok(()),
        }
    }

    /// The latest wanted ply whose stones the plan brings back.
    #[inline]
    fn find_repeat(&self, plan: &Plan, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let history = &self.history;
        history
            .plies_with(plan.hash)
            .find(|&ply| wanted(ply) && history.repeats(self.board.cells(), &plan.stones, ply))
    }

    #[inline]
    pub(super) fn check_repetition(&self, plan: &Plan, mover: Colour) -> Result<(), Illegal> {
        let local = match self.rules.recapture {
            Recapture::Simple => Some(Ban::SimpleKo),
            Recapture::Free | Recapture::Delayed | Recapture::NoKo => None,
            Recapture::Stoical | Recapture::StoicalLarger => None,
        };
        let global = match self.rules.ko {
            Ko::Simple => Some(Ban::SimpleKo),
            Ko::SimpleStrict => Some(Ban::StrictKo),
            Ko::Positional => Some(Ban::Positional),
            Ko::Situational => Some(Ban::Situational),
            Ko::NaturalSituational => Some(Ban::NaturalSituational),
            Ko::Geneva | Ko::None => None,
        };
        for ban in [local, global].into_iter().flatten() {
            if let Some(ply) = self.find_repeat(plan, |ply| self.is_banned(ban, ply, mover)) {
                return Err(Illegal::Repeats { ban, ply });
            }
        }
        Ok(())
    }

    /// Whether `mover` may not bring back the stones of `ply`.
    fn is_banned(&self, ban: Ban, ply: usize, mover: Colour) -> bool {
        let (turn, entry, ply) = (self.turn(), &self.history.entries()[ply], ply as u32);
        ply >= turn.superko_from
            && match ban {
                Ban::SimpleKo => turn.before_move == Some(ply),
                Ban::StrictKo => turn.before_play == Some(ply),
                Ban::Positional => entry.kind != PlyKind::NoMove,
                Ban::Situational => entry.kind != PlyKind::NoMove && entry.mover == mover,
                Ban::NaturalSituational => entry.kind == PlyKind::Play && entry.mover == mover,
            }
    }
}
