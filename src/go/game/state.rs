//! A position with its history, under the rules. The referee, the search and the solver all play on this.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::history::{History, HistoryEntry, PlyKind, Span};
use super::plan::{Actor, require};
use super::{Action, Ending, Illegal, Setup, Turn};
use crate::go::board::{Board, Cell};
use crate::go::rules::{ByColour, Colour, Ko, Recapture, Rules, Scoring, Tax, Traits};
use crate::go::topology::{Point, Topology};

/// Cloning is slow. To try things, use [`State::undo`] or [`State::rewind`].
#[derive(Clone, Debug)]
pub struct State {
    pub(super) rules: Rules,
    pub(super) traits: Traits,
    pub(super) board: Board,
    /// Who has each marked or enclosed point. Empty except in Paper and Pencil Go and Dots.
    pub(super) holders: Vec<Option<Colour>>,
    pub(super) history: History,
    pub(super) handicap: u32,
}

impl State {
    /// `rules` must be valid, `topology` their board's, and `setup` must fit both. `Game` sees to that.
    pub(super) fn new(rules: Rules, topology: Arc<Topology>, setup: &Setup) -> Self {
        let traits = rules.traits();
        let holders = vec![None; if traits.encloses || traits.marks_stones { topology.len() } else { 0 }];
        let mut board = Board::new(topology);
        setup.stones.iter().for_each(|&(point, colour)| board.put(point, colour));
        let turn = Turn {
            to_move: setup.to_move,
            number: setup.turn,
            actions: 0,
            passes: 0,
            moves: 0,
            ending: None,
            prisoners: setup.prisoners,
            daggers: rules.daggers,
            swapped: false,
            button_taker: None,
            centre_taker: None,
            marker: if traits.jumps { rules.komi as i8 } else { 0 },
            has_placed: false,
            mirrored: ByColour::default(),
            lost: Span::default(),
            jumped: Span::default(),
            before_move: None,
            before_play: None,
            superko_from: 0,
            cycle_from: 0,
        };
        // The start counts as made by a pass of the player before the first mover.
        let (hash, mover, nothing) = (board.hash(), rules.before(setup.to_move), Span::default());
        let start = HistoryEntry {
            hash,
            kind: PlyKind::Pass,
            mover,
            action: None,
            turn,
            stones: nothing,
            holders: nothing,
        };
        Self { rules, traits, board, holders, history: History::new(start), handicap: 0 }
    }

    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    #[inline]
    pub fn traits(&self) -> &Traits {
        &self.traits
    }

    /// Marked stones are not on it; enclosed dots are.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    #[inline]
    pub fn topology(&self) -> &Arc<Topology> {
        self.board.topology()
    }

    #[inline]
    pub fn turn(&self) -> &Turn {
        &self.history.latest().turn
    }

    #[inline]
    pub fn to_move(&self) -> Colour {
        self.turn().to_move
    }

    /// The number of actions and edits since the setup.
    #[inline]
    pub fn ply(&self) -> usize {
        self.history.entries().len() - 1
    }

    /// The handicap for which White is compensated.
    pub fn handicap(&self) -> u32 {
        self.handicap
    }

    /// Whom a point counts for, if it is enclosed (Dots) or holds the other colour's marked stone (Paper).
    #[inline]
    pub fn holder(&self, point: Point) -> Option<Colour> {
        self.holders.get(usize::from(point)).copied().flatten()
    }

    /// The point's [`holder`](Self::holder), or else the colour of its stone.
    #[inline]
    pub fn occupant(&self, point: Point) -> Option<Colour> {
        self.holder(point).or(self.board.stone(point))
    }

    /// Whether the point is empty, and neither marked nor enclosed.
    #[inline]
    pub fn is_open(&self, point: Point) -> bool {
        self.check_open(point).is_ok()
    }

    /// The stones of any colour that the latest move removed, marked, enclosed or changed in colour.
    #[inline]
    pub fn just_lost(&self) -> &[Point] {
        self.turn().lost.of(&self.history.lost)
    }

    /// Who did what, latest first, back to the latest setup or edit.
    #[inline]
    pub fn recent_actions(&self) -> impl Iterator<Item = (Colour, Action)> {
        self.history.entries().iter().rev().map_while(|entry| Some((entry.mover, entry.action?)))
    }

    /// The hash of the stones at an earlier ply.
    pub fn hash_at(&self, ply: usize) -> u64 {
        self.history.entries()[ply].hash
    }

    /// The state of play at an earlier ply.
    pub fn turn_at(&self, ply: usize) -> &Turn {
        &self.history.entries()[ply].turn
    }

    /// What the points that a ply changed held before it.
    pub fn replaced_at(&self, ply: usize) -> &[(Point, Option<Colour>)] {
        self.history.entries()[ply].stones.of(&self.history.stones)
    }

    /// Where stones have landed so far in this turn, latest first.
    pub fn series(&self) -> impl Iterator<Item = Point> {
        self.recent_actions().take(self.turn().actions as usize).flat_map(|(_, action)| action.landings())
    }

    /// How many more stones this turn allows one by one. Medusa's jumps are not counted.
    pub fn stones_left(&self) -> u32 {
        let turn = self.turn();
        self.rules.stones_allowed(turn.number, self.topology().len()).saturating_sub(turn.actions)
    }

    /// A hash of all that bears on the rest of the game, except prisoners and which positions have stood before.
    pub fn situation_hash(&self) -> u64 {
        let (turn, rules, mut hasher) = (self.turn(), &self.rules, rustc_hash::FxHasher::default());
        let set =
            |points: &[Point]| points.iter().fold(0u64, |hash, &at| hash.wrapping_add(Cell::WALL.key(at)));
        (turn.to_move, turn.actions, turn.passes, turn.ending, turn.daggers, turn.button_taker)
            .hash(&mut hasher);
        (turn.centre_taker, turn.marker, turn.has_placed, turn.mirrored, set(self.jumped()))
            .hash(&mut hasher);
        (self.stones_left(), self.must_pair(), self.is_swap_open()).hash(&mut hasher);
        self.holders.hash(&mut hasher);
        if rules.has_long_turns() {
            rules.series.phase(turn.number).hash(&mut hasher);
        }
        match rules.recapture {
            Recapture::Delayed | Recapture::Stoical | Recapture::StoicalLarger => {
                set(self.just_lost()).hash(&mut hasher)
            }
            Recapture::Free | Recapture::Simple | Recapture::NoKo => {}
        }
        if rules.separate_groups {
            set(&self.series().collect::<Vec<_>>()).hash(&mut hasher);
        }
        if let Some(stone) = self.link_from() {
            stone.hash(&mut hasher);
        }
        if self.traits.needs_anchors {
            self.recent_actions().next().hash(&mut hasher);
        }
        self.board.hash() ^ hasher.finish()
    }

    /// Whether the position before the latest play may not be brought back by the next.
    pub fn is_under_simple_ko(&self) -> bool {
        let is_fresh = self.turn().passes == 0;
        let by_recapture = match self.rules.recapture {
            Recapture::Simple => is_fresh,
            Recapture::Free | Recapture::Delayed | Recapture::NoKo => false,
            Recapture::Stoical | Recapture::StoicalLarger => false,
        };
        match self.rules.ko {
            Ko::SimpleStrict => true,
            Ko::Simple => is_fresh,
            Ko::Positional | Ko::Situational | Ko::NaturalSituational | Ko::Geneva | Ko::None => by_recapture,
        }
    }

    /// Whether the side to move may do this.
    ///
    /// # Errors
    ///
    /// Names the rule that forbids it.
    #[inline]
    pub fn check(&self, action: Action) -> Result<(), Illegal> {
        require(self.turn().ending.is_none(), Illegal::GameOver)?;
        match action {
            // What a dot encloses is slow to find, and never makes it illegal.
            Action::Place(point) if self.traits.encloses => self.check_open(point),
            _ => self.plan(Actor { colour: self.to_move(), forced: false }, action).map(drop),
        }
    }

    /// How many stones `colour` would take and lose by `action`, whoever's turn it is.
    pub fn capture_counts(&self, colour: Colour, action: Action) -> Result<(usize, usize), Illegal> {
        let losses = self.plan(Actor { colour, forced: false }, action)?.losses;
        Ok((losses.theirs.len(), losses.mine.len()))
    }

    /// See [`Board::swap_empties`].
    #[inline]
    pub fn swap_empties(&mut self, a: usize, b: usize) {
        self.board.swap_empties(a, b);
    }

    /// Plays `action` for the side to move.
    ///
    /// # Errors
    ///
    /// Names the rule that forbids it. The state is then unchanged.
    #[inline]
    pub fn play(&mut self, action: Action) -> Result<(), Illegal> {
        require(self.turn().ending.is_none(), Illegal::GameOver)?;
        self.act(Actor { colour: self.to_move(), forced: false }, action)
    }

    /// Plays for `actor`, even out of turn or if the game has ended.
    pub(super) fn act(&mut self, actor: Actor, action: Action) -> Result<(), Illegal> {
        let plan = self.plan(actor, action)?;
        self.commit(actor.colour, action, &plan);
        Ok(())
    }

    /// Sets points and the side to move, as a ply of its own.
    pub(super) fn edit(&mut self, changes: &[(Point, Option<Colour>)], to_move: Colour) {
        let old = *self.turn();
        self.change_stones(changes);
        let (lost, jumped) = (old.lost.closed(), old.jumped.closed());
        let turn =
            Turn { to_move, actions: 0, passes: 0, ending: None, before_move: None, lost, jumped, ..old };
        let turn = Turn { before_play: None, has_placed: false, ..turn };
        self.push_entry(PlyKind::Pass, self.rules.before(to_move), None, turn);
    }

    /// Lets `colour` move now, resuming a game that has ended. This cannot be undone, so use it on a copy.
    pub fn set_to_move(&mut self, colour: Colour) {
        let (most_passes, passed_last) =
            (self.rules.passes_to_end() - 1, self.history.latest().mover == colour);
        let turn = self.history.turn_mut();
        if turn.to_move != colour {
            (turn.to_move, turn.actions, turn.has_placed, turn.jumped) =
                (colour, 0, false, turn.jumped.closed());
            turn.passes -= u32::from(passed_last && turn.passes > 0);
        }
        (turn.passes, turn.ending) = (turn.passes.min(most_passes), None);
    }

    /// Makes it take a full round of passes from here to end the game. This too is for a copy.
    pub fn forget_passes(&mut self) {
        self.history.turn_mut().passes = 0;
    }

    /// The same game, but counted by territory, and with `more` komi.
    pub fn with_territory_scoring(&self, more: f64) -> Self {
        let (scoring, tax, komi) = (Scoring::Territory, Tax::Seki, self.rules.komi + more);
        let rules = Rules { scoring, tax, komi, button: false, pass_stones: false, ..self.rules.clone() };
        Self { traits: rules.traits(), rules, ..self.clone() }
    }

    /// The same game, as if every dagger had been spent.
    pub fn without_daggers(&self) -> Self {
        let mut state = self.clone();
        state.history.turn_mut().daggers = 0;
        state
    }

    /// A hash of the setup and of every ply up to this one. Equal hashes mean the same game so far, rules apart.
    pub fn history_hashes(&self) -> impl Iterator<Item = u64> {
        self.history.entries().iter().scan(rustc_hash::FxHasher::default(), |hasher, entry| {
            let turn = &entry.turn;
            (entry.hash, entry.action, entry.mover, turn.number, turn.prisoners).hash(hasher);
            Some(hasher.finish())
        })
    }

    /// Takes back the latest ply, if there is one.
    pub fn undo(&mut self) -> bool {
        let Some(previous) = self.ply().checked_sub(1) else { return false };
        let (latest, history) = (self.history.latest(), &self.history);
        self.board.edit(latest.stones.of(&history.stones));
        for &(point, holder) in latest.holders.of(&history.holders) {
            self.holders[usize::from(point)] = holder;
        }
        self.history.truncate(previous);
        true
    }

    /// Goes back to `earlier`, of which this state must be a continuation. Quicker than many undos.
    #[inline]
    pub fn rewind(&mut self, earlier: &Self) {
        debug_assert_eq!(self.hash_at(earlier.ply()), earlier.board.hash());
        self.board.clone_from(&earlier.board);
        self.holders.copy_from_slice(&earlier.holders);
        self.history.truncate(earlier.ply());
        *self.history.turn_mut() = *earlier.turn();
    }

    /// Whether an action has ended the game, or the side to move has nothing legal left.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.turn().ending.is_some() || (!self.rules.pass && self.legal_actions().next().is_none())
    }

    pub fn pass_ends_game(&self) -> bool {
        let (turn, rules) = (self.turn(), &self.rules);
        let takes_button = rules.button && turn.button_taker.is_none();
        let is_last = turn.actions == 0 && turn.passes + 1 >= rules.passes_to_end() && !takes_button;
        is_last && self.check(Action::Pass).is_ok()
    }

    /// The share of the points that are no longer open.
    pub fn share_filled(&self) -> f32 {
        let points = self.topology().points();
        points.filter(|&point| !self.is_open(point)).count() as f32 / self.topology().len() as f32
    }

    /// Until stones cover a third of the board, even what looks settled can be lost.
    pub fn is_young(&self) -> bool {
        self.share_filled() < 1.0 / 3.0
    }

    /// The plays that would bring about a position for the third time, without ending the game, where the mover has not
    /// passed since it last stood. That is the player who keeps a cycle going: the one who sends two stones, and not the
    /// one who takes them.
    pub fn cycling_plays(&self) -> Vec<Action> {
        if self.rules.ko.is_superko() || !self.traits.reuses_points || self.check(Action::Pass).is_err() {
            return Vec::new();
        }
        let (mut after, entries) = (self.clone(), self.history.entries());
        let is_pass = |entry: &HistoryEntry| entry.mover == self.to_move() && entry.kind == PlyKind::Pass;
        let last_pass = entries.iter().rposition(is_pass).unwrap_or(0);
        let mut is_cycling = |play: Action| {
            after.play(play).ok()?;
            let by_plays = |&ply: &usize| ply <= self.ply() && entries[ply].kind == PlyKind::Play;
            let earlier: Vec<usize> = after.history.plies_with(after.board.hash()).filter(by_plays).collect();
            let goes_on = after.turn().ending.is_none();
            after.undo();
            (goes_on && earlier.len() >= 2 && earlier[0] >= last_pass).then_some(play)
        };
        self.board.empties().iter().filter_map(|&point| is_cycling(Action::Place(point))).collect()
    }

    /// Whether passes have ended the game.
    pub fn has_passed_out(&self) -> bool {
        self.turn().ending == Some(Ending::Passes)
    }

    /// Whether the result comes from a count: the rules have one, and no action has decided the game.
    pub fn is_decided_by_count(&self) -> bool {
        self.traits.is_counted && !matches!(self.turn().ending, Some(Ending::Decided(_)))
    }

    /// Whether the game is over but for agreeing on the dead stones.
    pub fn awaits_dead_stones(&self) -> bool {
        self.has_passed_out() && self.traits.lifts_dead_stones && self.traits.has_lead
    }

    /// Whether the turn has had its stone, and a pass would only close it.
    pub fn is_closing_turn(&self) -> bool {
        self.traits.jumps && self.turn().actions > 0
    }

    /// The number of legal sequences of each length from 1 to `depth`, or `None` once `stop` says so.
    pub fn perft(&mut self, depth: usize, stop: &mut impl FnMut() -> bool) -> Option<Vec<u64>> {
        let mut counts = vec![0; depth];
        self.count_sequences(&mut counts, stop).map(|()| counts)
    }

    fn count_sequences(&mut self, counts: &mut [u64], stop: &mut impl FnMut() -> bool) -> Option<()> {
        let Some((here, deeper)) = counts.split_first_mut() else { return Some(()) };
        if stop() {
            return None;
        }
        if deeper.is_empty() {
            *here += self.legal_actions().count() as u64;
            return Some(());
        }
        for action in self.pseudo_legal_actions().collect::<Vec<_>>() {
            if self.play(action).is_ok() {
                *here += 1;
                let finished = self.count_sequences(deeper, stop);
                self.undo();
                finished?;
            }
        }
        Some(())
    }
}
