//! The claim that one player can force a margin, as the game that the prover searches. It is sound under every ko rule.
//!
//! To solve the graph-history interaction problem, a proof records what it assumes of the path to its position: that its
//! own plays repeat nothing, and that certain positions have occurred, so that some replies are forbidden. It is reused
//! wherever both hold.

use std::sync::Arc;

use smallvec::SmallVec;

use super::area_bounds::AreaBounds;
use super::move_ordering::MoveOrdering;
use super::tablebase::Tablebase;
use super::{final_margin, has_superko, hash, is_play, situation};
use crate::go::game::{Action, Ban, Ending, Illegal, Outcome, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::solver::prover::{MoveList, Proof, ProofGame, ProofResult};

/// A summary of a set of positions. Like a Bloom filter, it rules out most other positions and never a member.
#[derive(Clone, Copy)]
struct PositionFilter {
    /// For each colour: the stones that all of them have, folded into a word, and the fewest that one has.
    shared: [u64; 2],
    fewest: [u16; 2],
    /// Two bits of each one's hash, which tell a few apart where the stones do not.
    bloom: u128,
}

impl PositionFilter {
    const EMPTY: Self = Self { shared: [u64::MAX; 2], fewest: [u16::MAX; 2], bloom: 0 };

    fn of(state: &State) -> Self {
        let (hash, mut shared, mut fewest) = (state.board().hash(), [0; 3], [0; 3]);
        for (point, cell) in state.board().cells().iter().enumerate() {
            shared[cell.two_bits() % 3] |= 1 << (point % 64);
            fewest[cell.two_bits() % 3] += 1;
        }
        Self {
            shared: [shared[1], shared[2]],
            fewest: [fewest[1], fewest[2]],
            bloom: 1 << (hash % 128) | 1 << (hash >> 57),
        }
    }

    fn with(self, other: Self) -> Self {
        let (shared, fewest) = (
            [0, 1].map(|at| self.shared[at] & other.shared[at]),
            [0, 1].map(|at| self.fewest[at].min(other.fewest[at])),
        );
        Self { shared, fewest, bloom: self.bloom | other.bloom }
    }

    fn may_include(&self, one: &Self) -> bool {
        one.bloom & !self.bloom == 0
            && (0..2).all(|at| self.shared[at] & !one.shared[at] == 0 && self.fewest[at] <= one.fewest[at])
    }
}

#[derive(Clone)]
pub struct MarginGrounds {
    /// Black's margin that the prover forces.
    pub margin: f64,
    /// The positions that must not have occurred.
    fresh: PositionFilter,
    /// The superko keys that must be on the path.
    seen: SmallVec<[u64; 2]>,
}

/// One ply since the root. What came before the root is the same on every path, so no proof mentions it.
#[derive(Clone, Copy)]
struct PathEntry {
    filter: PositionFilter,
    position: u64,
    superko_key: u64,
    situation: u64,
    action: Action,
    /// Whether its position had not been on the path before.
    is_new: bool,
    /// A bit for each symmetry that has kept every position so far.
    symmetries: u32,
}

pub struct MarginGame {
    state: State,
    tablebase: Option<Arc<Tablebase>>,
    pub prover: Colour,
    /// Black wins with a margin of at least this, and White with less.
    pub threshold: f64,
    /// Whether a failure is stored only for its own path. That is slow, but a failure on one path may hide the proof on another.
    pub keys_by_path: bool,
    /// It starts with the root.
    path: Vec<PathEntry>,
    symmetries: Vec<Vec<Point>>,
    pub ordering: MoveOrdering,
    /// Set where the area is all that counts.
    bounds: Option<AreaBounds>,
    /// See [`ExactSolver::solve`](super::ExactSolver::solve).
    closed: Vec<Option<Colour>>,
    superko: bool,
    /// Whether a repetition can do more than take a choice away: draw the game, or force an early count.
    repeats_change_the_game: bool,
}

impl MarginGame {
    pub fn new(
        state: &State,
        tablebase: Option<Arc<Tablebase>>,
        ordering: MoveOrdering,
        closed: &[Option<Colour>],
    ) -> Self {
        let (rules, traits, board) = (state.rules(), state.traits(), state.board());
        let is_plain = rules.allows_plain_playouts()
            && !traits.counts_prisoners
            && !rules.tax.on_seki()
            && !rules.button;
        let mut symmetries = if is_plain { state.topology().symmetries() } else { Vec::new() };
        symmetries.retain(|image| {
            let is_kept = |point: Point| image[usize::from(point)] == point;
            let keeps_past =
                (1..=state.ply()).all(|ply| state.replaced_at(ply).iter().all(|&(point, _)| is_kept(point)));
            keeps_past
                && state
                    .topology()
                    .points()
                    .all(|point| board.cell(point) == board.cell(image[usize::from(point)]))
        });
        symmetries.truncate(u32::BITS as usize - 1);
        let closed = if is_plain { closed.to_vec() } else { Vec::new() };
        let mut game = Self {
            state: state.clone(),
            tablebase,
            prover: Colour::Black,
            threshold: 0.0,
            keys_by_path: false,
            path: Vec::new(),
            ordering,
            bounds: is_plain.then(|| AreaBounds::new(board, &closed, rules.suicide)),
            closed,
            superko: has_superko(state),
            repeats_change_the_game: (rules.cycle.ends_the_game() && !rules.ko.bans_every_repeat())
                || (has_superko(state) && !rules.pass && traits.is_counted),
            symmetries,
        };
        game.push(Action::Pass, 0, (1 << game.symmetries.len()) - 1);
        game
    }

    fn push(&mut self, action: Action, superko_key: u64, symmetries: u32) {
        let (filter, position) = (PositionFilter::of(&self.state), self.state.board().hash());
        let is_new = !self.state.rules().ko.removes_repeats()
            || self.path.iter().all(|entry| entry.position != position);
        self.path.push(PathEntry {
            filter,
            position,
            superko_key,
            situation: situation(&self.state),
            action,
            is_new,
            symmetries,
        });
    }

    fn latest(&self) -> &PathEntry {
        &self.path[self.path.len() - 1]
    }

    /// The first of the actions that are as good as this one by symmetry.
    pub fn representative(&self, action: Action) -> Action {
        let Action::Place(point) = action else { return action };
        let images =
            self.symmetries.iter().enumerate().filter(|(at, _)| self.latest().symmetries >> at & 1 != 0);
        Action::Place(images.map(|(_, image)| image[usize::from(point)]).min().unwrap_or(point))
    }

    fn wins(&self, margin: f64) -> bool {
        (margin >= self.threshold) == (self.prover == Colour::Black)
    }

    /// The margin that the prover likes less.
    fn worse(&self, a: f64, b: f64) -> f64 {
        if self.prover == Colour::Black { a.min(b) } else { a.max(b) }
    }

    fn grounds(margin: f64) -> MarginGrounds {
        MarginGrounds { margin, fresh: PositionFilter::EMPTY, seen: SmallVec::new() }
    }

    /// The game ends with this margin, because of the path from `ply` on if that is given.
    fn ends_with(&self, margin: f64, ply: Option<usize>) -> ProofResult<MarginGrounds> {
        match ply {
            _ if !self.wins(margin) => ProofResult::Failed,
            Some(ply) => ProofResult::Proved(Proof::path_dependent(Self::grounds(margin), ply)),
            None => ProofResult::Proved(Proof::new(Self::grounds(margin))),
        }
    }

    /// The least and the most that Black's margin can be. A player may have to capture stones to get the points that it is
    /// sure of, so they count only if the opponent cannot end the game by passing.
    fn bounds(&mut self) -> Option<[f64; 2]> {
        let (state, [black, white]) = (&self.state, self.bounds.as_mut()?.points(self.state.board()));
        let sure = |colour, points: u32| {
            if state.turn().passes == 0 || colour == state.to_move() { 2.0 * f64::from(points) } else { 0.0 }
        };
        let (all, komi) = (state.topology().len() as f64, state.compensation());
        Some([sure(Colour::Black, black) - all - komi, all - sure(Colour::White, white) - komi])
    }

    /// The owner of each point that counts as it is. The list is empty if none does.
    fn settled(&self) -> Vec<Option<Colour>> {
        let bounds = self.bounds.as_ref().filter(|_| !self.closed.is_empty());
        bounds.map(|bounds| bounds.owners(self.state.board())).unwrap_or_default()
    }

    /// The actions that may matter, some of them illegal. A swap changes no value.
    pub fn actions(&self) -> SmallVec<[Action; 48]> {
        let is_banned =
            |&point: &Point| matches!(self.state.check(Action::Place(point)), Err(Illegal::Repeats { .. }));
        let (settled, needs_threat) =
            (self.settled(), !self.closed.is_empty() && self.state.just_lost().iter().any(is_banned));
        let is_owned = |owners: &[Option<Colour>], point: Point| {
            owners.get(usize::from(point)).is_some_and(Option::is_some)
        };
        let matters = |action: &Action| match *action {
            Action::Place(point) => !is_owned(if needs_threat { &self.closed } else { &settled }, point),
            action => action != Action::Swap,
        };
        self.state.pseudo_legal_actions().filter(matters).collect()
    }

    /// The margin if the game ends here.
    fn margin(&self) -> f64 {
        let is_dead = |&(point, owner): &(Point, Option<Colour>)| {
            owner.is_some_and(|owner| self.state.board().cell(point).is_enemy_of(owner))
        };
        let dead: Vec<Point> = (0..).zip(self.settled()).filter(is_dead).map(|(point, _)| point).collect();
        final_margin(&self.state, &dead)
    }

    /// Drops the superko keys that the proof itself brings about: those that are not in the path's first so many `plies`.
    fn confine(&self, grounds: &mut MarginGrounds, plies: usize) {
        grounds
            .seen
            .retain(|superko_key| self.path[..plies].iter().any(|entry| entry.superko_key == *superko_key));
        grounds.seen.sort_unstable();
        grounds.seen.dedup();
    }
}

impl ProofGame for MarginGame {
    type Move = Action;
    type Grounds = MarginGrounds;
    type Cover = Option<MarginGrounds>;

    const PROOF_SLOTS: u64 = 8;
    const CUTOFFS_FIRST: bool = true;

    fn shallow_depth(&self) -> i32 {
        self.ordering.shallow()
    }

    fn key(&self) -> u64 {
        // What has just been taken often decides what may be played, and a failure does not say what it assumes.
        let path = self
            .path
            .iter()
            .filter(|_| self.keys_by_path)
            .fold(0, |path: u64, entry| path.wrapping_add(entry.superko_key));
        self.proof_key() ^ hash((self.threshold.to_bits(), self.state.just_lost().first(), path))
    }

    fn proof_key(&self) -> u64 {
        // Under the Geneva rule each position that has stood changes the game.
        let past = self.path.iter().filter(|entry| entry.is_new).map(|entry| hash(entry.position));
        let past = if self.state.rules().ko.removes_repeats() { past.fold(0, u64::wrapping_add) } else { 0 };
        self.latest().situation ^ past ^ self.prover as u64
    }

    fn ply(&self) -> usize {
        self.path.len() - 1
    }

    fn is_provers_turn(&self) -> bool {
        self.state.to_move() == self.prover
    }

    fn holds(&self, grounds: &MarginGrounds) -> bool {
        let path = &self.path[1..];
        self.wins(grounds.margin)
            && !path.iter().any(|entry| grounds.fresh.may_include(&entry.filter))
            && grounds
                .seen
                .iter()
                .all(|&superko_key| path.iter().any(|entry| entry.superko_key == superko_key))
    }

    fn path_result(&self) -> Option<ProofResult<MarginGrounds>> {
        if let Some(ending) = self.state.turn().ending {
            let by_cycle = matches!(ending, Ending::Decided(Outcome::Draw | Outcome::NoResult));
            let earlier =
                self.path[..self.ply()].iter().position(|entry| entry.position == self.latest().position);
            return Some(self.ends_with(self.margin(), by_cycle.then(|| earlier.unwrap_or(0))));
        }
        if let Some((tablebase, value)) = self
            .tablebase
            .as_ref()
            .and_then(|tablebase| Some((tablebase, tablebase.value(self.latest().situation)?)))
        {
            if tablebase.is_exact {
                return Some(self.ends_with(value.margin, None));
            } else if self.wins(value.margin) == self.wins(0.0) {
                return Some(self.ends_with(self.worse(value.margin, 0.0), None));
            }
        }
        // Play that has come back to where it was could go on for ever.
        let geneva = self.state.rules().ko.removes_repeats();
        let mut plies =
            (1..self.ply()).rev().take_while(|&ply| !(self.superko || geneva && self.path[ply + 1].is_new));
        let ply = plies.find(|&ply| self.path[ply].situation == self.latest().situation)?;
        Some(self.ends_with(0.0, Some(ply)))
    }

    fn static_result(&mut self) -> Option<ProofResult<MarginGrounds>> {
        if !self.state.rules().pass && self.is_provers_turn() && self.state.legal_actions().next().is_none() {
            return Some(self.ends_with(self.margin(), self.superko.then_some(0)));
        }
        let [least, most] = self.bounds()?;
        (self.wins(least) == self.wins(most)).then(|| self.ends_with(self.worse(least, most), None))
    }

    fn ordered_moves(&mut self, use_network: bool) -> MoveList<Action> {
        let mut actions = self.actions();
        actions.retain(|&mut action| self.representative(action) == action);
        if self.is_provers_turn() {
            actions.retain(|&mut action| self.state.check(action).is_ok());
        }
        let (last, situation) = (self.latest().action, self.latest().situation);
        self.ordering.list(
            &mut self.state,
            (last, situation),
            &actions,
            self.tablebase.as_deref(),
            use_network.then_some((self.prover, self.threshold)),
        )
    }

    fn make_move(&mut self, action: Action) -> Result<(), Proof<MarginGrounds>> {
        let (mover, closes_turn, root) =
            (self.state.to_move(), self.state.turn().actions > 0, self.state.ply() - self.ply());
        if let Err(cause) = self.state.play(action) {
            let mut grounds = Self::grounds(f64::INFINITY * f64::from(self.prover.sign()));
            match cause {
                Illegal::Repeats { ban: Ban::SimpleKo | Ban::StrictKo, .. } => {}
                Illegal::Repeats { ply, .. } if ply > root => {
                    grounds.seen.push(self.path[ply - root].superko_key)
                }
                _ => {}
            }
            return Err(Proof::new(grounds));
        }
        let how =
            (!self.state.rules().ko.bans_every_repeat()).then_some((mover, is_play(action), closes_turn));
        let superko_key = self.state.board().hash() ^ hash((how, self.state.turn().button_taker));
        let keeps = |(at, image): (usize, &Vec<Point>)| {
            u32::from(action.landings().iter().all(|&point| image[usize::from(point)] == point)) << at
        };
        let symmetries = match self.latest().symmetries {
            0 | 1 => 0,
            before => before & self.symmetries.iter().enumerate().map(keeps).sum::<u32>(),
        };
        self.push(action, superko_key, symmetries);
        Ok(())
    }

    fn unmake_move(&mut self) {
        self.path.pop();
        self.state.undo();
    }

    fn back_up(&self, mut grounds: MarginGrounds, is_provers: bool) -> MarginGrounds {
        // A reply that turned out to be forbidden would only help the prover.
        let matters =
            is_play(self.latest().action) && (self.repeats_change_the_game || self.superko && is_provers);
        grounds.fresh = if matters { grounds.fresh.with(self.latest().filter) } else { grounds.fresh };
        self.confine(&mut grounds, self.ply());
        grounds
    }

    fn new_cover(&self) -> Option<MarginGrounds> {
        None
    }

    fn is_covered(&self, _: &Option<MarginGrounds>, _: Action) -> bool {
        false
    }

    fn extend_cover(&self, cover: &mut Option<MarginGrounds>, _: Action, grounds: MarginGrounds) {
        let Some(whole) = cover else { return *cover = Some(grounds) };
        (whole.margin, whole.fresh) =
            (self.worse(whole.margin, grounds.margin), whole.fresh.with(grounds.fresh));
        whole.seen.extend(grounds.seen);
    }

    fn close_cover(&self, cover: Option<MarginGrounds>) -> Option<MarginGrounds> {
        let mut grounds = cover.unwrap_or(Self::grounds(f64::INFINITY));
        self.confine(&mut grounds, self.path.len());
        if self.latest().symmetries > 1 && grounds.fresh.bloom != 0 {
            // The replies that were left out lead to the mirror images of these positions.
            (grounds.fresh.shared, grounds.fresh.bloom) = ([0; 2], u128::MAX);
        }
        // With no legal reply, the game is counted as it stands.
        grounds.margin = if grounds.margin.is_finite() { grounds.margin } else { self.margin() };
        self.wins(grounds.margin).then_some(grounds)
    }

    fn note_cutoff(&mut self, action: Action) {
        self.ordering.note_cutoff(self.state.to_move(), self.latest().action, action);
    }
}
