//! Carrying out a plan: the board, the turn and the end of the game.

use super::history::{HistoryEntry, PlyKind, Span};
use super::plan::Plan;
use super::{Action, Ending, Outcome, State, Turn};
use crate::go::rules::{Capture, Colour, Cycle, Goal, MARKER_RANGE};
use crate::go::topology::Point;

impl State {
    #[inline]
    pub(super) fn commit(&mut self, mover: Colour, action: Action, plan: &Plan) {
        let mut turn = *self.turn();
        if mover != turn.to_move {
            // Out of turn, a pass does not follow the opponent's.
            (turn.to_move, turn.actions) = (mover, 0);
            turn.passes = if self.history.latest().mover == mover { 0 } else { turn.passes };
        }
        turn.ending = None;
        let kind = match action {
            Action::Swap => {
                turn.swapped = true;
                PlyKind::NoMove
            }
            Action::Pass => self.commit_pass(&mut turn),
            _ => self.commit_play(&mut turn, action, plan),
        };
        if kind != PlyKind::NoMove {
            turn.before_move = Some(self.ply() as u32);
            turn.moves += 1;
        }
        self.push_entry(kind, mover, Some(action), turn);
        let outcome = match self.rules.cycle {
            Cycle::Continue => return,
            Cycle::Draw => Outcome::Draw,
            Cycle::NoResult => Outcome::NoResult,
        };
        if kind == PlyKind::Play && self.repeated_ply().is_some() {
            self.history.turn_mut().ending = Some(Ending::Decided(outcome));
        }
    }

    /// Pushes an entry for the changes made since the latest one.
    #[inline]
    pub(super) fn push_entry(&mut self, kind: PlyKind, mover: Colour, action: Option<Action>, turn: Turn) {
        let (history, hash) = (&mut self.history, self.board.hash());
        let stones = Span { start: history.latest().stones.end, end: history.stones.len() as u32 };
        let holders = Span { start: history.latest().holders.end, end: history.holders.len() as u32 };
        history.push(HistoryEntry { hash, kind, mover, action, turn, stones, holders });
    }

    #[inline]
    pub(super) fn change_stones(&mut self, changes: &[(Point, Option<Colour>)]) {
        for &(point, _) in changes {
            self.history.stones.push((point, self.board.stone(point)));
        }
        match *changes {
            [(point, Some(colour))] if self.board.is_empty(point) => self.board.put(point, colour),
            _ => self.board.edit(changes),
        }
    }

    #[inline]
    fn end_turn(&self, turn: &mut Turn) {
        turn.to_move = self.rules.after(turn.to_move);
        turn.number = turn.number.saturating_add(1);
        (turn.actions, turn.has_placed, turn.jumped) = (0, false, turn.jumped.closed());
    }

    fn commit_pass(&self, turn: &mut Turn) -> PlyKind {
        let (mover, next_ply) = (turn.to_move, self.ply() as u32 + 1);
        let kind = if turn.actions == 0 { PlyKind::Pass } else { PlyKind::NoMove };
        if kind == PlyKind::Pass {
            (turn.passes, turn.lost) = (turn.passes + 1, turn.lost.closed());
            if self.rules.button && turn.button_taker.is_none() {
                // With the button gone no earlier situation can recur, and play goes on.
                (turn.button_taker, turn.passes, turn.superko_from) = (Some(mover), 0, next_ply);
            }
        }
        if self.traits.jumps && !turn.has_placed {
            turn.marker = (turn.marker - mover.sign() as i8).clamp(-MARKER_RANGE, MARKER_RANGE);
        }
        match self.rules.cycle {
            Cycle::NoResult => turn.cycle_from = next_ply,
            Cycle::Continue | Cycle::Draw => {}
        }
        if turn.passes >= self.rules.passes_to_end() {
            turn.ending = Some(Ending::Passes);
        }
        turn.mirrored[mover] = 0;
        self.end_turn(turn);
        kind
    }

    #[inline]
    fn commit_play(&mut self, turn: &mut Turn, action: Action, plan: &Plan) -> PlyKind {
        let (mover, landings) = (turn.to_move, action.landings());
        turn.mirrored[mover] = self.mirror_run(mover, landings[0]);
        self.change_stones(&plan.stones);
        for &(point, holder) in &plan.holders {
            let before = std::mem::replace(&mut self.holders[usize::from(point)], holder);
            self.history.holders.push((point, before));
            if let Some(captor) = before.filter(|&captor| self.board.stone(point) == Some(captor.opponent()))
            {
                // Dots: a dot is freed when its captor's area is enclosed.
                turn.prisoners[captor] -= 1;
            }
        }
        let (theirs, mine, history) = (&plan.losses.theirs, &plan.losses.mine, &mut self.history);
        history.lost.extend_from_slice(theirs);
        history.lost.extend_from_slice(mine);
        history.jumped.extend_from_slice(&plan.jumped);
        turn.lost = Span { start: turn.lost.end, end: history.lost.len() as u32 };
        turn.jumped.end = history.jumped.len() as u32;
        turn.prisoners[mover] = turn.prisoners[mover].saturating_add(theirs.len() as u32);
        turn.prisoners[mover.opponent()] = turn.prisoners[mover.opponent()].saturating_add(mine.len() as u32);
        (turn.passes, turn.actions, turn.before_play) = (0, turn.actions + 1, Some(self.ply() as u32));

        let (rules, points) = (&self.rules, self.topology().len());
        match action {
            Action::Pair(..) if !rules.paired => turn.daggers -= 1,
            Action::Place(_) => turn.has_placed = true,
            _ => {}
        }
        if self.bonus_centre().is_some_and(|centre| landings.contains(&centre)) {
            turn.centre_taker.get_or_insert(mover);
        }
        if let Some(winner) = self.winner_by_goal(turn, &landings) {
            turn.ending = Some(Ending::Decided(Outcome::Win(winner)));
        }
        let used_up = turn.actions >= rules.stones_allowed(turn.number, points) && !self.traits.jumps;
        if used_up || self.stopping_ataris(landings[0], mover).next().is_some() {
            self.end_turn(turn);
        }
        PlyKind::Play
    }

    #[inline]
    fn winner_by_goal(&self, turn: &Turn, landings: &[Point]) -> Option<Colour> {
        let mover = turn.to_move;
        match self.rules.goal {
            Goal::OppositeSides | Goal::ThreeSides => {
                landings.iter().any(|&stone| self.connects(stone)).then_some(mover)
            }
            Goal::Captures => [mover, mover.opponent()]
                .into_iter()
                .find(|&colour| turn.prisoners[colour] >= self.rules.captures_to_win),
            Goal::Count | Goal::LastPlay | Goal::KillAll => None,
        }
    }

    /// The sides that the chain on `stone` touches, one bit each.
    pub fn sides_touched(&self, stone: Point) -> u8 {
        self.board.stones(stone).fold(0, |sides, stone| sides | self.topology().sides(stone))
    }

    /// Whether a chain that touches these sides wins the game.
    #[inline]
    pub fn sides_win(&self, sides: u8) -> bool {
        match self.rules.goal {
            Goal::ThreeSides => sides & 0b01_0101 == 0b01_0101 || sides & 0b10_1010 == 0b10_1010,
            Goal::OppositeSides => {
                sides & sides >> (if self.rules.board.square().is_some() { 2 } else { 3 }) != 0
            }
            Goal::Count | Goal::Captures | Goal::LastPlay | Goal::KillAll => false,
        }
    }

    /// Whether there is a chain on `point` that wins by connection.
    pub fn connects(&self, point: Point) -> bool {
        !self.board.is_empty(point) && self.sides_win(self.sides_touched(point))
    }

    /// A stone of each chain whose atari ends the series of `mover`, who has just played `stone`.
    #[inline]
    pub(super) fn stopping_ataris(&self, stone: Point, mover: Colour) -> impl Iterator<Item = Point> {
        let [theirs, own] = self.rules.atari_stop.stops();
        let near = if theirs { self.topology().neighbours(stone) } else { &[] };
        let enemies = near.iter().copied().filter(move |&near| self.board.cell(near).is_enemy_of(mover));
        let chains = enemies.chain((own && !self.board.is_empty(stone)).then_some(stone));
        chains.filter(|&point| self.board.last_liberty(point).is_some())
    }

    /// The ply at which the present stones last stood with the same player to move and, in Alak, the same ban.
    pub(super) fn repeated_ply(&self) -> Option<usize> {
        let (history, now) = (&self.history, self.turn());
        let compares_bans = match self.rules.capture {
            Capture::Alak => true,
            Capture::Normal | Capture::Simultaneous | Capture::OneEyed | Capture::Atari => false,
            Capture::None | Capture::Forbidden => false,
        };
        let same_ban = |then: &Turn| {
            let (then, now) = (then.lost.of(&history.lost), self.just_lost());
            !compares_bans || (then.len() == now.len() && then.iter().all(|point| now.contains(point)))
        };
        let earlier = history.plies_with(self.board.hash()).skip(1);
        earlier.take_while(|&ply| ply as u32 >= now.cycle_from).find(|&ply| {
            let then = &history.entries()[ply].turn;
            // Within a linked series, the stones do not say where the next may go.
            let is_comparable = !self.is_linked() || then.actions + now.actions == 0;
            is_comparable
                && then.to_move == now.to_move
                && same_ban(then)
                && history.repeats(self.board.cells(), &[], ply)
        })
    }
}
