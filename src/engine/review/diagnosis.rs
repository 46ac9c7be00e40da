//! Why the better move is better. It claims only what the two searches or the reading show.

use super::comparison::{Branch, Comparison};
use super::lesson::{Fate, Kind, LifeStatus, Line, Unit, play_line};
use super::reading::{Reader, Reading};
use super::stake::{CLEAR, LEANING, Stake, mean};
use crate::go::board::Board;
use crate::go::game::{Action, Outcome, State};
use crate::go::rules::Colour;
use crate::go::tactics::ladder::LadderReader;
use crate::go::topology::Point;
use crate::solver::local::Certainty;
use crate::solver::tsumego::queries::dragons;

/// Above this ownership a point is as good as territory.
const SETTLED: f32 = 0.8;
/// So many stones are a group, and so many are if they have room for eyes. Fewer are merely captured.
const GROUP: [usize; 2] = [8, 4];
/// Moves within so many steps are in the same part of the board.
const NEARBY: usize = 4;
/// A shorter chase is no ladder.
const LADDER_MOVES: usize = 5;

pub(super) struct Diagnosis {
    pub kind: Kind,
    pub cost: f32,
    pub certainty: Certainty,
    /// Of one colour, before the move. The first names them all.
    pub stones: Vec<Point>,
    pub fate: Option<Fate>,
    pub better: Line,
    pub punishment: Line,
    pub answers: Vec<Action>,
    /// Whether the reading found that the stones which swung in the search have one fate either way.
    pub is_refuted: bool,
}

/// Without a `reader`, it goes by the searches alone.
pub(super) fn diagnose(comparison: &Comparison, reader: Option<&Reader>) -> Diagnosis {
    let Comparison { state, better, played, .. } = comparison;
    let is_near = state.topology().is_within(NEARBY, &better.action.landings(), &played.action.landings());
    let mut diagnosis = Diagnosis {
        kind: if is_near { Kind::BetterNearby } else { Kind::BiggerElsewhere },
        cost: comparison.cost,
        certainty: Certainty::Estimated,
        stones: Vec::new(),
        fate: None,
        better: [&[(state.to_move(), better.action)], &better.appraisal.line[..]].concat(),
        punishment: played.appraisal.line.clone(),
        answers: [&[better.action], &comparison.equals[..]].concat(),
        is_refuted: false,
    };
    // The first reason that holds is given.
    let _ = diagnosis.explain_by_ending(comparison)
        || diagnosis.explain_by_ladder(comparison, reader)
        || diagnosis.explain_by_stake(comparison, reader)
        || diagnosis.explain_by_capture(comparison);
    // A needless move lets the opponent do anything elsewhere, so it says more than all but a fate.
    let is_vague = matches!(diagnosis.kind, Kind::BiggerElsewhere | Kind::GroupWeakened | Kind::MissedAttack);
    if is_vague && !is_near && !diagnosis.is_refuted {
        diagnosis.explain_as_needless(comparison, reader);
    }
    diagnosis.better.truncate(play_line(&mut state.clone(), &diagnosis.better));
    diagnosis.punishment.truncate(play_line(&mut played.state.clone(), &diagnosis.punishment));
    diagnosis
}

fn after(state: &State, line: &[(Colour, Action)]) -> State {
    let mut state = state.clone();
    play_line(&mut state, line);
    state
}

/// If the line ends with a win for `winner` that needs no count, whether the other side has no move in it.
fn wins(state: &State, line: &[(Colour, Action)], winner: Colour) -> Option<bool> {
    let end = after(state, line);
    (!end.is_decided_by_count() && end.outcome(&[]) == Some(Outcome::Win(winner)))
        .then(|| line.iter().all(|&(colour, _)| colour == winner))
}

/// How safe the stones are after the branch, for their owner.
fn safety(branch: &Branch, owner: Colour, stones: &[Point]) -> f32 {
    owner.sign() * mean(&branch.appraisal.ownership, stones)
}

fn agrees(status: LifeStatus, safety: f32, least: f32) -> bool {
    match status {
        LifeStatus::Dead => safety <= -least,
        LifeStatus::Unsettled | LifeStatus::Ko => true,
        LifeStatus::Seki | LifeStatus::Alive => safety >= least,
    }
}

/// What may be claimed of a reading. A local proof takes the chains round it to be safe, so the search, which sees the
/// whole board, has to bear it out. `None` if it does not even lean that way.
fn certainty_of(reading: &Reading, safety: f32) -> Option<Certainty> {
    match reading.certainty {
        Certainty::Proved => Some(Certainty::Proved),
        certainty if agrees(reading.status, safety, CLEAR) => Some(certainty),
        _ => agrees(reading.status, safety, LEANING).then_some(Certainty::Estimated),
    }
}

impl Diagnosis {
    fn explain_by_ending(&mut self, Comparison { state, played, .. }: &Comparison) -> bool {
        let mover = state.to_move();
        let missed = wins(state, &self.better, mover).map(|is_forced| (is_forced, Kind::MissedWin));
        let lost = wins(&played.state, &self.punishment, mover.opponent())
            .map(|is_forced| (is_forced, Kind::LostGame));
        let Some((is_forced, kind)) = missed.max(lost) else { return false };
        (self.kind, self.certainty) =
            (kind, if is_forced { Certainty::Proved } else { Certainty::Estimated });
        if kind == Kind::MissedWin && self.better.len() == 1 {
            let others = state.legal_actions().filter(|&action| action != self.better[0].1);
            self.answers.truncate(1);
            self.answers.extend(others.filter(|&action| wins(state, &[(mover, action)], mover).is_some()));
        }
        true
    }

    /// The move runs with stones that a ladder catches, or chases stones that get away.
    fn explain_by_ladder(&mut self, comparison: &Comparison, reader: Option<&Reader>) -> bool {
        let Comparison { state, played, .. } = comparison;
        let (mover, before, board) = (state.to_move(), state.board(), played.state.board());
        let Action::Place(point) = played.action else { return false };
        if Certainty::most_in(state) == Certainty::Estimated || board.is_empty(point) {
            return false;
        }
        let mut ladders = LadderReader::new(board);
        for &prey in state.topology().neighbours(point) {
            let Some(owner) = board.stone(prey) else { continue };
            let stones: Vec<Point> = before.stones(prey).collect();
            let (status, chase) = if owner == mover && before.in_atari(prey) {
                let chase = ladders.sequence(board, prey);
                (chase.len() >= LADDER_MOVES).then_some((LifeStatus::Dead, chase))
            } else {
                let has_run = owner != mover && self.is_broken_ladder(board, prey, owner);
                (has_run && !ladders.escape_fails(board, prey, mover))
                    .then_some((LifeStatus::Alive, Vec::new()))
            }
            .unzip();
            let safety = safety(played, owner, &stones);
            let Some(status) = status.filter(|&status| agrees(status, safety, -LEANING)) else { continue };
            let reading = reader.and_then(|reader| reader.read(&played.state, &stones));
            if reading.as_ref().is_some_and(|it| it.status != status && it.certainty > Certainty::Estimated) {
                continue;
            }
            if let Some(chase) = chase.filter(|chase| !chase.is_empty()) {
                let colours = [mover.opponent(), mover].into_iter().cycle();
                self.punishment = colours.zip(chase.into_iter().map(Action::Place)).collect();
            }
            let certainty = reading.and_then(|reading| certainty_of(&reading, safety));
            self.certainty = certainty.unwrap_or(Certainty::Estimated);
            (self.kind, self.stones) = (Kind::Ladder, stones);
            return true;
        }
        false
    }

    /// Whether the punishment starts by running out of atari to just two liberties, as in a ladder.
    fn is_broken_ladder(&self, board: &Board, prey: Point, owner: Colour) -> bool {
        let runs = |&liberty: &Point| self.punishment.first() == Some(&(owner, Action::Place(liberty)));
        board.last_liberty(prey).filter(runs).is_some_and(|liberty| {
            let mut board = board.clone();
            board.play(liberty, owner);
            board.two_liberties(prey).is_some()
        })
    }

    fn explain_by_stake(&mut self, comparison: &Comparison, reader: Option<&Reader>) -> bool {
        let Comparison { state, better, played, .. } = comparison;
        let Some(stake) = &comparison.stake else {
            return false;
        };
        let readings = reader.and_then(|reader| {
            Some([reader.read(&better.state, &stake.stones)?, reader.read(&played.state, &stake.stones)?])
        });
        log::debug!(
            "{} stones, safety {:.2?}, worth {:.1}, read {:?}",
            stake.stones.len(),
            stake.safety,
            stake.worth,
            readings.as_ref().map(|both| both.each_ref().map(|one| (one.status, one.certainty)))
        );
        if reader.zip(readings.as_ref()).is_some_and(|(reader, readings)| refutes(reader, readings, stake)) {
            // What is left of the cost comes from the same confused searches, so none of it stands.
            (self.cost, self.is_refuted) = (0.0, true);
            return true;
        }
        let is_own = stake.owner == state.to_move();
        if let Some((fate, certainty)) = fate_of(stake, readings.as_ref(), is_own) {
            (self.fate, self.certainty) = (Some(fate), certainty);
        } else if !stake.is_notable() {
            return false;
        }
        if let Some((reader, readings)) =
            reader.zip(readings).filter(|_| self.certainty > Certainty::Estimated)
        {
            self.follow(readings, reader, comparison, stake);
        }
        let [saved, lost] = {
            let ends = [
                better.state.clone(),
                after(&played.state, &self.punishment[..self.punishment.len().min(1)]),
            ];
            let joined = ends.map(|end| is_joined(end.board(), stake, comparison));
            if is_own { joined } else { [joined[1], joined[0]] }
        };
        let is_ko = |fate: Fate| fate.better == LifeStatus::Ko || fate.played == LifeStatus::Ko;
        let kinds = match self.fate {
            fate if saved && !lost && !fate.is_some_and(is_ko) => [Kind::CutOff, Kind::MissedCut],
            None => [Kind::GroupWeakened, Kind::MissedAttack],
            Some(fate) if !is_ko(fate) && !is_group(state, stake) => {
                [Kind::StonesCaptured, Kind::MissedCapture]
            }
            Some(_) => [Kind::GroupDied, Kind::MissedKill],
        };
        (self.kind, self.stones) = (kinds[usize::from(!is_own)], stake.stones.clone());
        true
    }

    /// Takes the lines and the right answers from the proofs.
    fn follow(
        &mut self,
        [better, played]: [Reading; 2],
        reader: &Reader,
        comparison: &Comparison,
        stake: &Stake,
    ) {
        let state = &comparison.state;
        self.better.splice(1.., better.line);
        if !played.moves.is_empty() && !played.line.is_empty() {
            self.punishment = played.line;
        }
        let does_as_well = |reading: &Reading| reading.status == better.status;
        self.answers.retain(|&action| {
            let next = || after(state, &[(state.to_move(), action)]);
            action == comparison.better.action
                || reader.read(&next(), &stake.stones).as_ref().is_some_and(does_as_well)
        });
        let start = reader.read(state, &stake.stones).filter(does_as_well);
        for action in
            start.into_iter().filter(|start| start.certainty > Certainty::Estimated).flat_map(|it| it.moves)
        {
            if !self.answers.contains(&action) && action != comparison.played.action {
                self.answers.push(action);
            }
        }
    }

    /// Where ownership says nothing, the lines themselves may show stones being taken.
    fn explain_by_capture(&mut self, Comparison { state, played, .. }: &Comparison) -> bool {
        let (mover, ends) =
            (state.to_move(), [after(state, &self.better), after(&played.state, &self.punishment)]);
        let taken = |owner: Colour, kept: &State, lost: &State| -> Vec<Point> {
            let stands = |end: &State, stone| end.board().stone(stone) == Some(owner);
            state
                .board()
                .stones_of(owner)
                .filter(|&stone| stands(kept, stone) && !stands(lost, stone))
                .collect()
        };
        let (own, others) = (taken(mover, &ends[0], &ends[1]), taken(mover.opponent(), &ends[1], &ends[0]));
        let found = if own.len() >= others.len() {
            (Kind::StonesCaptured, own)
        } else {
            (Kind::MissedCapture, others)
        };
        let is_found = Unit::of(state.rules()) == Unit::Percent && !found.1.is_empty();
        if is_found {
            (self.kind, self.stones) = found;
        }
        is_found
    }

    /// The move is inside what is the mover's anyway, beside stones whose fate it does not change.
    fn explain_as_needless(&mut self, comparison: &Comparison, reader: Option<&Reader>) {
        let Comparison { state, better, played, .. } = comparison;
        let (mover, board, topology) = (state.to_move(), state.board(), state.topology());
        let Action::Place(point) = played.action else { return };
        let near = [topology.neighbours(point), topology.diagonals(point), &[point]].concat();
        let is_settled =
            |&at: &Point| [better, played].iter().all(|branch| safety(branch, mover, &[at]) >= SETTLED);
        if Unit::of(state.rules()) == Unit::Percent || !near.iter().all(is_settled) {
            return;
        }
        let mut found = (Vec::new(), None);
        // Stones of the opponent's come first: a play beside them was meant to kill them.
        let stones = near.iter().copied().filter(|&at| !board.is_empty(at));
        if let Some(stone) = stones.max_by_key(|&at| (board.stone(at) != Some(mover), board.chain_size(at))) {
            let (owner, stones) = (board.stone(stone).unwrap_or(mover), Vec::from_iter(board.stones(stone)));
            let status = if owner == mover { LifeStatus::Alive } else { LifeStatus::Dead };
            let reading = reader.and_then(|reader| reader.read(&better.state, &stones));
            if reading.as_ref().is_some_and(|reading| reading.status != status) {
                return;
            }
            self.certainty = reading.map_or(Certainty::Estimated, |reading| reading.certainty);
            found = (stones, Some(Fate { owner, better: status, played: status }));
        }
        (self.kind, (self.stones, self.fate)) = (Kind::NotNeeded, found);
    }
}

/// Whether the reading shows that the swing of the search is noise. A network that cannot decide a fight gives it a
/// little to whoever has just moved there, or whose turn it is.
///
/// Short of a proof it can show that stones are dead, but not that they are safe: those that merely run away count as alive.
fn refutes(reader: &Reader, [better, played]: &[Reading; 2], stake: &Stake) -> bool {
    let certainty = better.certainty.min(played.certainty);
    let is_trusted = certainty > Certainty::Estimated || reader.outweighs_search;
    better.status == played.status
        && (certainty == Certainty::Proved
            || is_trusted && better.status == LifeStatus::Dead && stake.seems_dead())
}

/// What may be said of the stones' fate, if it differs to the mover's cost.
fn fate_of(stake: &Stake, readings: Option<&[Reading; 2]>, is_own: bool) -> Option<(Fate, Certainty)> {
    let fate = |[better, played]: [LifeStatus; 2]| Fate { owner: stake.owner, better, played };
    let read = readings.and_then(|[better, played]| {
        let certainty = certainty_of(better, stake.safety[0])?.min(certainty_of(played, stake.safety[1])?);
        let statuses = [better.status, played.status];
        let is_loss = if is_own { better.status > played.status } else { better.status < played.status };
        // A ko or a seki is too fine a thing to estimate.
        let is_plain = statuses.iter().all(|status| matches!(status, LifeStatus::Dead | LifeStatus::Alive));
        let is_about_life = better.status.min(played.status) < LifeStatus::Seki;
        (is_loss && is_about_life && (is_plain || certainty > Certainty::Estimated))
            .then(|| (fate(statuses), certainty))
    });
    let searched = stake.safety.map(|safety| match safety {
        _ if safety <= -CLEAR => LifeStatus::Dead,
        _ if safety >= CLEAR => LifeStatus::Alive,
        _ => LifeStatus::Unsettled,
    });
    let is_death = searched.contains(&LifeStatus::Dead) && stake.safety.iter().any(|&safety| safety > 0.0);
    read.or_else(|| is_death.then(|| (fate(searched), Certainty::Estimated)))
}

/// Whether the largest chain at stake is joined to stones that live in both lines.
fn is_joined(board: &Board, stake: &Stake, comparison: &Comparison) -> bool {
    let is_safe = |&stone: &Point| {
        comparison.state.board().stone(stone) == Some(stake.owner)
            && [&comparison.better, &comparison.played]
                .iter()
                .all(|it| safety(it, stake.owner, &[stone]) >= CLEAR)
    };
    let dragon = dragons(board).into_iter().find(|dragon| dragon.contains(&stake.stones[0]));
    dragon.is_some_and(|dragon| dragon.iter().any(is_safe))
}

fn is_group(state: &State, stake: &Stake) -> bool {
    let board = state.board();
    let is_inner = |&liberty: &Point| {
        state.topology().neighbours(liberty).iter().all(|&near| !board.cell(near).is_enemy_of(stake.owner))
    };
    let mut room: Vec<Point> =
        stake.stones.iter().flat_map(|&stone| board.liberties(stone)).filter(is_inner).collect();
    room.sort_unstable();
    room.dedup();
    state.traits().two_eyes_live && stake.stones.len() >= GROUP[usize::from(room.len() >= 2)]
}
