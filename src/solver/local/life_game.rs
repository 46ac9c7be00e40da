//! A claim about a fight, as the game that the prover searches.
//!
//! Each proof rests on a *relevance zone* (Shih and others, arXiv 2112.02563). The opponent's plays outside it make no
//! difference, so only those inside it need an answer.

use std::cell::Cell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::bitboard::{Set, bit, lowest, vertices};
use super::evaluator::NODES_PER_EVAL;
use super::move_ordering::MoveScorer;
use super::rim::Rim;
use super::zone_table::{ZoneProof, ZoneTable};
use super::{Fight, FightEvaluator, Grade, Move, Position, Side};
use crate::solver::prover::{MoveList, Proof, ProofGame, ProofResult};

/// The score of the prover's pass among its plays.
const PASS_SCORE: i32 = 14;
/// Up to this depth, a search in the heuristic order is quicker than one that asks the network.
const SHALLOW: i32 = 6;

/// The claim that a side can force a grade, or one that it likes better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub side: Side,
    pub grade: Grade,
}

impl Claim {
    pub fn outright(side: Side) -> Self {
        Self { side, grade: Position::default().at_best(side) }
    }

    pub fn is_met_by(self, grade: Grade) -> bool {
        !self.side.prefers(self.grade, grade)
    }

    /// The other side's claim that this one is false.
    pub fn denial(self) -> Option<Self> {
        let step = if self.side == Side::Owner { -1 } else { 1 };
        let grade = *Grade::ALL.get((self.grade as usize).checked_add_signed(step)?)?;
        Some(Self { side: self.side.other(), grade })
    }
}

/// A position of the line, with the move that led there.
#[derive(Clone, Copy)]
struct FightPly {
    position: Position,
    key: u64,
    reached_by: Move,
}

pub struct LifeGame {
    pub fight: Arc<Fight>,
    claim: Claim,
    pub evaluator: Option<FightEvaluator>,
    pub(super) rim: Option<Arc<Rim>>,
    /// For each side, the vertices at which some proof of its claims took a chased, crawling or hemmed-in chain on the `rim` to be safe.
    pub(super) chased: [Cell<Set>; 2],
    /// Whether some proof of the attacker's needed a play elsewhere, to retake a ko afterwards.
    pub(super) has_waited: Cell<bool>,
    zones: ZoneTable,
    line: Vec<FightPly>,
    /// For each side, the history heuristic and the countermove heuristic.
    history: [[u16; Move::COUNT]; 2],
    replies: [[Move; Move::COUNT]; 2],
}

/// The relevance zone so far, and the plays that no single proof has shown to be as good as a pass.
pub struct MustPlay {
    zone: Set,
    open: Set,
}

impl LifeGame {
    pub fn new(fight: Arc<Fight>, claim: Claim, evaluator: Option<FightEvaluator>) -> Self {
        let (history, replies) = ([[0; Move::COUNT]; 2], [[Move::KoPass; Move::COUNT]; 2]);
        let (rim, chased, has_waited, zones) = Default::default();
        let mut game = Self {
            fight,
            claim,
            evaluator,
            rim,
            chased,
            has_waited,
            zones,
            line: Vec::new(),
            history,
            replies,
        };
        game.reset(game.fight.start, claim);
        game
    }

    /// Moves to another position of the fight, or another claim. One table can serve them all.
    pub fn reset(&mut self, position: Position, claim: Claim) {
        self.claim = claim;
        self.line.clear();
        self.push(position, Move::Pass);
    }

    /// The table's key for a claim in a position. A second pass is never searched, so a first need not be part of it.
    fn key_of(fight: &Fight, position: &Position, claim: Claim) -> u64 {
        let passes = u8::from(fight.heeds_passes() && position.passes > 0);
        Position { passes, ..*position }.key() ^ (2 * claim.grade as u64 + claim.side as u64)
    }

    /// The zone table's key. There is none at the start, where the game may forbid plays that a zone knows nothing of.
    fn zone_key(&self) -> Option<u64> {
        let mut bare = Position { stones: [0; 2], original: 0, ..*self.position() };
        // An outright win still holds when the opponent has used more ko threats, which the table compares.
        if self.claim == Claim::outright(self.claim.side) {
            (bare.master, bare.threats) = (None, 0);
        }
        (*self.position() != self.fight.start).then(|| Self::key_of(&self.fight, &bare, self.claim))
    }

    fn push(&mut self, position: Position, reached_by: Move) {
        self.line.push(FightPly {
            position,
            key: Self::key_of(&self.fight, &position, self.claim),
            reached_by,
        });
    }

    fn latest(&self) -> &FightPly {
        &self.line[self.line.len() - 1]
    }

    fn position(&self) -> &Position {
        &self.latest().position
    }

    /// Whether two passes would now meet the claim.
    fn may_stand(&self) -> bool {
        self.claim.is_met_by(self.fight.grade_if_passed(self.position()))
    }

    /// Whether a pass is of any use to the prover, or needs an answer from it.
    fn pass_matters(&self, pass: Move) -> bool {
        let is_offer = pass == Move::Pass && self.fight.may_end(self.position());
        !is_offer
            || self.may_stand() == self.is_provers_turn()
            || self.fight.heeds_passes() && !self.is_provers_turn()
    }

    fn history_score(&self, choice: Move) -> i32 {
        let (side, last) = (self.position().mover as usize, self.latest().reached_by.index());
        16 * i32::from(self.replies[side][last] == choice)
            + 2 * (self.history[side][choice.index()] + 1).ilog2() as i32
    }

    fn heuristic_moves(&self) -> MoveList<Move> {
        let (fight, position) = (&*self.fight, self.position());
        let scorer = MoveScorer::new(
            &fight.region,
            position,
            fight.wanted(position),
            self.latest().reached_by.stone(),
        );
        let plays = vertices(fight.empty(position)).map(|vertex| (scorer.score(vertex), Move::on(vertex)));
        // The answer to a pass shows which plays matter, so the opponent's comes first.
        let score = if self.is_provers_turn() { PASS_SCORE } else { i32::from(i16::MAX) };
        let passes = fight.passes(position).filter(|&pass| self.pass_matters(pass)).map(|pass| (score, pass));
        let mut scored: SmallVec<[(i32, Move); 64]> =
            plays.chain(passes).map(|(score, choice)| (score + self.history_score(choice), choice)).collect();
        scored.sort_unstable_by_key(|&(score, choice)| (-score << 8) + choice.index() as i32);
        MoveList {
            moves: scored.into_iter().map(|(_, choice)| (choice, None)).collect(),
            penalty: 0,
            work: 0,
        }
    }

    /// The moves in the network's order, each with a depth cost from its prior. The opponent's are all listed, however unlikely.
    fn network_moves(&mut self) -> Option<MoveList<Move>> {
        let (fight, position) = (&*self.fight, self.line[self.line.len() - 1].position);
        let (eval, is_new) = self.evaluator.as_mut()?.evaluate(fight, &position);
        let best = eval.moves.first().map_or(1.0, |&(_, prior)| prior);
        let cost = |&(choice, prior): &(Move, f32)| {
            (choice, Some((1.0 + 3.0 * libm::log2f(best / prior)).ceil().min(90.0) as u8))
        };
        let mut moves: SmallVec<[(Move, Option<u8>); 48]> = eval.moves.iter().map(cost).collect();
        moves.retain(|&mut (choice, _)| {
            choice.stone() != 0 || self.is_provers_turn() && self.pass_matters(choice)
        });
        let listed = moves.iter().fold(0, |listed, (choice, _)| listed | choice.stone());
        if !self.is_provers_turn() {
            moves.insert_many(
                0,
                fight.passes(&position).filter(|&pass| self.pass_matters(pass)).map(|pass| (pass, None)),
            );
            moves.extend(vertices(fight.empty(&position) & !listed).map(|vertex| (Move::on(vertex), None)));
        }
        let (side, needed) = (self.claim.side, self.claim.side.view(self.claim.grade.value()));
        let floor = side.view(position.at_best(side.other()).value());
        let hope = (side.view(eval.value) - floor) / (needed - floor).max(0.1);
        let penalty = (-2.0 * libm::log2f(hope.clamp(0.01, 1.0))) as i32;
        Some(MoveList { moves, penalty, work: if is_new { NODES_PER_EVAL } else { 2 } })
    }

    /// The points that keep a play at `vertex` illegal, or a ko capture.
    fn surroundings(&self, position: &Position, vertex: usize) -> Set {
        let (region, mover) = (&self.fight.region, position.mover);
        let (chain, around) = region.flood(bit(vertex), position.of(mover) | bit(vertex));
        let spare = region.empty(position.stones) & !bit(vertex);
        region.components(around, position.of(mover.other())).fold(
            chain | around,
            |zone, (stones, beside)| {
                zone | stones | if beside & spare == 0 { beside } else { lowest(beside & spare) }
            },
        )
    }

    /// Widens a zone until no play outside it can capture one of the prover's stones inside it.
    fn widen(&self, position: &Position, mut zone: Set) -> Set {
        let (region, side) = (&self.fight.region, self.claim.side);
        let empty = region.empty(position.stones);
        for (chain, around) in region.components(zone, position.of(side)) {
            zone |= chain;
            let (exits, chased) = (chain & region.exits(side), &self.chased[side as usize]);
            if exits == 0 && around & empty & zone == 0 {
                zone |= lowest(around & empty);
            } else if exits != 0
                && self.rim.as_ref().is_some_and(|rim| rim.is_chased(side, exits, around & empty, empty))
            {
                chased.set(chased.get() | exits);
            }
        }
        zone
    }
}

impl ProofGame for LifeGame {
    type Move = Move;
    type Grounds = Set;
    type Cover = MustPlay;

    fn shallow_depth(&self) -> i32 {
        if self.evaluator.is_some() { SHALLOW } else { i32::MAX }
    }

    fn key(&self) -> u64 {
        self.latest().key
    }

    fn proof_key(&self) -> u64 {
        self.key()
    }

    fn ply(&self) -> usize {
        self.line.len() - 1
    }

    fn is_provers_turn(&self) -> bool {
        self.position().mover == self.claim.side
    }

    /// Any position of a fight may come again, since a pass stands for a play elsewhere.
    fn holds(&self, _: &Set) -> bool {
        true
    }

    fn path_result(&self) -> Option<ProofResult<Set>> {
        let ply = self.line[..self.ply()].iter().rposition(|earlier| earlier.key == self.key())?;
        let cycle = self.line[ply..].windows(2).map(|pair| (&pair[0].position, pair[1].reached_by));
        let is_met = self.claim.is_met_by(self.fight.grade_of_cycle(cycle));
        Some(if is_met {
            ProofResult::Proved(Proof::path_dependent(self.fight.region.all, ply))
        } else {
            ProofResult::Failed
        })
    }

    fn static_result(&mut self) -> Option<ProofResult<Set>> {
        let (position, side) = (self.position(), self.claim.side);
        if self.claim.is_met_by(position.at_best(side.other())) {
            return Some(ProofResult::Proved(Proof::new(0)));
        }
        if !self.claim.is_met_by(position.at_best(side)) {
            return Some(ProofResult::Failed);
        }
        let (is_root, has_played) = (self.ply() == 0, self.latest().reached_by.stone() != 0);
        // Only a side's own play can win it the fight, or else the owner's failure to take back.
        let is_gone = self.fight.wanted(position) == 0;
        let may_be_lost = is_root || is_gone || self.is_provers_turn() && has_played;
        if may_be_lost && self.fight.static_win(position, side.other()).is_some() {
            return Some(ProofResult::Failed);
        }
        let zone = (is_root || is_gone || !self.is_provers_turn())
            .then(|| self.fight.static_win(position, side))??;
        if let Some(rim) = self.rim.as_ref().filter(|_| zone & self.fight.region.exits(side) != 0) {
            self.chased[side as usize]
                .update(|chased| chased | rim.unsafe_exits(&self.fight.region, position, side, zone));
        }
        Some(ProofResult::Proved(Proof::new(self.widen(position, zone))))
    }

    fn recall(&self) -> Option<(Set, Option<Move>)> {
        let proof = self.zones.find(self.zone_key()?, self.position())?;
        Some((self.widen(self.position(), proof.zone), proof.best))
    }

    fn remember(&mut self, &zone: &Set, best: Option<Move>) {
        if let Some(key) = self.zone_key() {
            self.zones.insert(key, ZoneProof { zone, position: *self.position(), best });
        }
    }

    fn ordered_moves(&mut self, use_network: bool) -> MoveList<Move> {
        use_network.then(|| self.network_moves()).flatten().unwrap_or_else(|| self.heuristic_moves())
    }

    fn make_move(&mut self, choice: Move) -> Result<(), Proof<Set>> {
        let Some(after) = self.fight.after(self.position(), choice) else {
            let zone =
                if self.is_provers_turn() { 0 } else { self.surroundings(self.position(), choice.index()) };
            return Err(Proof::new(zone));
        };
        self.push(after, choice);
        Ok(())
    }

    fn unmake_move(&mut self) {
        self.line.pop();
    }

    fn back_up(&self, zone: Set, is_provers: bool) -> Set {
        if !is_provers {
            return zone;
        }
        let (before, after, choice) =
            (&self.line[self.ply() - 1].position, self.position(), self.latest().reached_by);
        let captured = before.of(after.mover) & !after.of(after.mover);
        if before.mover == Side::Attacker && choice == Move::Pass && before.master.is_none() {
            self.has_waited.set(self.has_waited.get() || !self.fight.may_end(before));
        }
        // A ko-pass is legal only while the ko stands.
        let ko = (choice == Move::KoPass).then(|| self.fight.banned_ko(before)).flatten();
        let basis = choice.stone()
            | captured
            | self.fight.region.around(captured)
            | ko.map_or(0, |ko| self.surroundings(before, ko));
        self.widen(before, self.widen(after, zone | basis))
    }

    fn new_cover(&self) -> MustPlay {
        let (position, open) = (self.position(), self.fight.empty(self.position()));
        let zone = if self.may_stand() { self.fight.pass_zone(position, self.claim.side) } else { 0 };
        MustPlay { zone: self.widen(position, zone), open }
    }

    fn is_covered(&self, cover: &MustPlay, choice: Move) -> bool {
        // Before any answer there is no zone to go by.
        choice.stone() != 0
            && choice.stone() & cover.open & if cover.zone == 0 { Set::MAX } else { cover.zone } == 0
    }

    fn extend_cover(&self, cover: &mut MustPlay, answered: Move, mut zone: Set) {
        let position = self.position();
        if position.banned & answered.stone() != 0 {
            zone |= self.surroundings(position, answered.index());
        }
        // A play that the proof does not notice is as good as a pass.
        let after = self.fight.after(position, answered).filter(|_| answered != Move::KoPass);
        let changed = after.map(|after| answered.stone() | position.of(after.mover) & !after.of(after.mover));
        if changed.is_some_and(|changed| changed & zone == 0) {
            cover.open &= zone;
        }
        cover.zone = self.widen(position, cover.zone | zone);
    }

    fn close_cover(&self, cover: MustPlay) -> Option<Set> {
        Some(cover.zone)
    }

    fn note_cutoff(&mut self, choice: Move) {
        let (side, last) = (self.position().mover as usize, self.latest().reached_by.index());
        self.replies[side][last] = choice;
        let history = &mut self.history[side];
        history[choice.index()] += 1;
        if history[choice.index()] > 500 {
            history.iter_mut().for_each(|successes| *successes /= 2);
        }
    }
}
