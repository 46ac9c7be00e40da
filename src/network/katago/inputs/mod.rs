//! Describes a position as KataGo's 22 planes and 19 global values.
//!
//! KataGo ends territory games with clean-up phases of its own. Our rules have none, so their inputs (planes
//! 7, 8, 20 and 21, globals 12 and 13) stay zero.

mod area;
mod ladders;
#[cfg(test)]
mod tests;

use std::hash::Hasher;

use super::{GLOBALS, KataGoNetwork};
use crate::go::board::Board;
use crate::go::game::{Action, Illegal, State};
use crate::go::rules::{Colour, KataGoKo};
use crate::go::topology::Point;
use area::AreaFeatures;
use ladders::{LadderFeatures, ko_point};

/// The first plane of each group.
mod plane {
    pub const BOARD: usize = 0;
    /// The mover's, then the opponent's.
    pub const STONES: usize = 1;
    /// Stones with one, two and three liberties.
    pub const LIBERTIES: usize = 3;
    pub const BANNED: usize = 6;
    /// The last five plays, latest first.
    pub const PLAYS: usize = 9;
    /// Stones caught in ladders now, and on the two boards before.
    pub const LADDERS: usize = 14;
    pub const LADDER_ATTACKS: usize = 17;
    /// The mover's, then the opponent's.
    pub const AREA: usize = 18;
}

/// The first global value of each group.
mod global {
    /// Which of the last five moves were passes, latest first.
    pub const PASSES: usize = 0;
    pub const KOMI: usize = 5;
    /// Whether there is superko, then which kind.
    pub const SUPERKO: usize = 6;
    pub const SUICIDE: usize = 8;
    pub const TERRITORY: usize = 9;
    /// Whether seki is taxed, then whether every group is.
    pub const TAX: usize = 10;
    pub const PASS_ENDS: usize = 14;
    /// Whether there is a playout doubling advantage, then the mover's.
    pub const DOUBLING: usize = 15;
    pub const BUTTON: usize = 17;
    pub const PARITY: usize = 18;
}

/// Moves that a network is shown.
const HISTORY: usize = 5;
/// Positions whose ladders are kept. In a search, the two boards before a leaf have nearly always been read.
const LADDER_CACHE: usize = 4096;

/// The stones' hash and the ko point.
type LadderKey = (u64, Option<Point>);

/// A position as a network reads it. Points run along each line, from the top left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KataGoInputs {
    /// For each point, a bit for each plane.
    pub planes: Vec<u32>,
    pub globals: [f32; GLOBALS],
}

impl KataGoInputs {
    /// Whether a network expects that a game under these rules can end with no result.
    pub(super) fn allows_no_result(&self) -> bool {
        self.globals[global::SUPERKO] == 0.0 || self.globals[global::TERRITORY] != 0.0
    }

    /// A hash of all but the recent moves and the earlier boards, which change a network's outputs little.
    pub fn hash_without_history(&self) -> u64 {
        let history = 0b11111 << plane::PLAYS | 0b110 << plane::LADDERS;
        let mut hasher = rustc_hash::FxHasher::default();
        self.planes.iter().for_each(|bits| hasher.write_u32(bits & !history));
        self.globals[global::PASSES + HISTORY..].iter().for_each(|value| hasher.write_u32(value.to_bits()));
        hasher.finish()
    }

    fn set(&mut self, point: Point, plane: usize) {
        self.planes[usize::from(point)] |= 1 << plane;
    }
}

/// One thread's working memory for describing two-colour positions on one board.
pub struct KataGoEncoder {
    assumes_suicide: bool,
    board: Board,
    areas: AreaFeatures,
    ladders: Vec<(Option<LadderKey>, LadderFeatures)>,
    inputs: KataGoInputs,
}

impl KataGoEncoder {
    /// An encoder for positions on the board of `state`.
    pub fn new(network: &KataGoNetwork, state: &State) -> Self {
        Self {
            assumes_suicide: network.model.assumes_suicide,
            board: state.board().clone(),
            areas: AreaFeatures::default(),
            ladders: vec![Default::default(); LADDER_CACHE],
            inputs: KataGoInputs::default(),
        }
    }

    /// Describes `state` for its side to move. A game that is over shows no banned points.
    pub fn encode(&mut self, state: &State) -> &KataGoInputs {
        self.encode_with(state, HISTORY, 0.0)
    }

    /// The same with at most so many moves of `history`, and with Black's playout doubling advantage.
    pub fn encode_with(&mut self, state: &State, history: usize, doubling: f32) -> &KataGoInputs {
        self.inputs.planes.clear();
        self.inputs.planes.resize(state.topology().len(), 1 << plane::BOARD);
        self.inputs.globals = [0.0; GLOBALS];
        self.mark_stones(state);
        if state.turn().ending.is_none() {
            self.mark_bans(state);
        }
        let moves = self.mark_history(state, history.min(HISTORY));
        self.mark_ladders(state, moves);
        self.mark_areas(state);
        self.mark_rules(state);
        if doubling != 0.0 {
            self.inputs.globals[global::DOUBLING..][..2]
                .copy_from_slice(&[1.0, doubling * state.to_move().sign() / 2.0]);
        }
        &self.inputs
    }

    /// With no history, and no sign that a pass would end the game.
    pub fn encode_as_if_play_goes_on(&mut self, state: &State, doubling: f32) -> &KataGoInputs {
        self.encode_with(state, 0, doubling);
        self.inputs.globals[global::PASS_ENDS] = 0.0;
        &self.inputs
    }

    fn mark_stones(&mut self, state: &State) {
        let board = state.board();
        for chain in board.chains() {
            let side = plane::STONES + usize::from(board.stone(chain) != Some(state.to_move()));
            let liberties = match board.liberties_up_to(chain, 4).len() {
                count @ 1..=3 => 1 << (plane::LIBERTIES + count - 1),
                _ => 0,
            };
            board
                .stones(chain)
                .for_each(|stone| self.inputs.planes[usize::from(stone)] |= 1 << side | liberties);
        }
    }

    /// Marks what our rules forbid beyond the suicides that a network knows about, so a variant's bans too. Points that
    /// are out of reach are not marked: a network has only seen a ban or two, and takes dozens for a lost game.
    fn mark_bans(&mut self, state: &State) {
        let (board, mover) = (state.board(), state.to_move());
        for &point in board.empties() {
            if state.check(Action::Place(point)).is_err_and(|why| !matches!(why, Illegal::OutOfReach)) {
                let joins =
                    state.topology().neighbours(point).iter().any(|&near| board.stone(near) == Some(mover));
                if !board.is_suicide(point, mover) || (state.rules().suicide && joins) {
                    self.inputs.set(point, plane::BANNED);
                }
            }
        }
    }

    /// Returns how many moves are shown.
    fn mark_history(&mut self, state: &State, most: usize) -> usize {
        let (rules, passes) = (state.rules(), state.turn().passes);
        // The plies at which passes ended the game. It may have been resumed since.
        let ended_at = |ply: usize| state.turn_at(ply).passes > 0 && state.turn_at(ply - 1).passes > 0;
        let ended = passes > 0 && state.ply() > 0 && ended_at(state.ply());
        let passed_here_before = rules.ko.for_katago() == KataGoKo::Simple
            && (1..state.ply()).any(|ply| {
                let by_mover = state.turn_at(ply - 1).to_move == state.to_move();
                state.hash_at(ply) == state.board().hash() && state.turn_at(ply).passes > 0 && by_mover
            });
        // A network takes a final pass to mean that every stone lives. Where the dead are agreed on instead,
        // it is kept from seeing that the opponent has passed, and judges a finished game as if play went on.
        let agreed = rules.has_friendly_pass();
        if (agreed && passes == 1 && !ended && !passed_here_before) || state.has_passed_out() {
            return 0;
        }
        self.inputs.globals[global::PASS_ENDS] = f32::from(passes > 0 || passed_here_before);
        let (mut shown, mut mover) = (0, state.to_move().opponent());
        for (colour, action) in state.recent_actions().take(most) {
            match action {
                Action::Place(point) if colour == mover => self.inputs.set(point, plane::PLAYS + shown),
                Action::Pass if colour == mover => self.inputs.globals[global::PASSES + shown] = 1.0,
                _ => break,
            }
            (shown, mover) = (shown + 1, mover.opponent());
            if ended_at(state.ply() + 1 - shown) {
                break;
            }
        }
        shown
    }

    /// Earlier boards go back only as far as the `moves` that are shown.
    fn mark_ladders(&mut self, state: &State, moves: usize) {
        self.board.clone_from(state.board());
        let (mut ply, mut actions) = (state.ply(), state.recent_actions());
        let mut ko = None;
        for age in 0..3 {
            if age <= moves {
                if age > 0 {
                    self.board.edit(state.replaced_at(ply));
                    ply -= 1;
                }
                ko = match actions.next() {
                    Some((colour, Action::Place(point))) if age > 0 || colour != state.to_move() => {
                        ko_point(&self.board, point, state.replaced_at(ply).len().saturating_sub(1))
                    }
                    _ => None,
                };
            }
            let key = (self.board.hash(), ko);
            let (known, ladders) = &mut self.ladders[key.0 as usize % LADDER_CACHE];
            if known.replace(key) != Some(key) {
                ladders.read(&mut self.board, ko);
            }
            ladders.stones.iter().for_each(|&stone| self.inputs.set(stone, plane::LADDERS + age));
            for &(point, defender) in &ladders.attacks {
                if age == 0 && defender != state.to_move() {
                    self.inputs.set(point, plane::LADDER_ATTACKS);
                }
            }
        }
    }

    fn mark_areas(&mut self, state: &State) {
        let rules = state.rules();
        if state.traits().scores_territory {
            return;
        }
        self.areas.find(state.board(), rules.suicide || self.assumes_suicide);
        if rules.tax.on_seki() {
            self.areas.disown_seki(state.board());
        }
        for (bits, owner) in self.inputs.planes.iter_mut().zip(&self.areas.owners) {
            *bits |= owner.map_or(0, |owner| 1 << (plane::AREA + usize::from(owner != state.to_move())));
        }
    }

    fn mark_rules(&mut self, state: &State) {
        let (rules, globals, points) = (state.rules(), &mut self.inputs.globals, state.topology().len());
        let limit = points as f32 + 20.0;
        let komi = (white_bonus(state) as f32 * -state.to_move().sign()).clamp(-limit, limit);
        globals[global::KOMI] = komi / 20.0;
        globals[global::SUPERKO..][..2].copy_from_slice(match rules.ko.for_katago() {
            KataGoKo::Positional => &[1.0, 0.5],
            KataGoKo::Situational => &[1.0, -0.5],
            KataGoKo::Simple => &[0.0, 0.0],
        });
        globals[global::SUICIDE] = f32::from(rules.suicide);
        globals[global::TERRITORY] = f32::from(state.traits().scores_territory);
        globals[global::TAX] = f32::from(rules.tax.on_seki());
        globals[global::TAX + 1] = f32::from(rules.tax.on_groups());
        globals[global::BUTTON] = f32::from(rules.button && state.turn().button_taker.is_none());
        if !state.traits().scores_territory {
            // A triangle wave that rises through each komi at which a draw is possible.
            let phase = (komi - (points % 2) as f32 + 0.5).rem_euclid(2.0);
            globals[global::PARITY] = 0.5 - (phase - 1.0).abs();
        }
    }
}

/// What White has beside the area on the board. Under territory scoring, each stone played costs a point.
fn white_bonus(state: &State) -> f64 {
    let turn = state.turn();
    let mut bonus =
        state.compensation() - turn.button_taker.map_or(0.0, |taker| f64::from(taker.sign()) / 2.0);
    if state.traits().scores_territory {
        bonus += state.stones_played(Colour::Black) - state.stones_played(Colour::White);
    }
    bonus
}
