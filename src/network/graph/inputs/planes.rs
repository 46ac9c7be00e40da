//! The inputs for each point.

use smallvec::SmallVec;

use super::{GraphEncoder, GraphInputs, GroupInfo};
use crate::go::game::{Action, State, Step};
use crate::go::rules::Colour;
use crate::go::tactics::dots_ladder::{CaughtChain, DotsLadderReader};
use crate::go::tactics::ladder::LadderReader;
use crate::go::topology::Point;

// Where each kind starts. Of a kind that both sides have, the mover's come first.
/// On a corner, and on each of the first four lines.
const CORNER: u32 = 0;
const LINE: u32 = 1;
const OPEN: u32 = 5;
/// The mover's stone, any other, and one of the third seat.
const STONE: u32 = 6;
const HELD: u32 = 9;
/// A chain with 1, 2, 3, 4, or 5 to 6.
const LIBERTIES: u32 = 11;
/// A chain of at least 2, 4 and 10.
const SIZE: u32 = 16;
const HAS_RING: u32 = 19;
const TOUCHES_SIDE: u32 = 20;
const MAY_LAND: u32 = 21;
const MAY_OPEN: u32 = 22;
const PENDING: u32 = 23;
/// The next player could not play here.
const BARRED: u32 = 24;
/// A play would take at least 1, 3 and 6 stones, or lose some.
const TAKES: [u32; 2] = [25, 29];
/// A play would leave its chain 1, 2 or 3 liberties.
const LEAVES: [u32; 2] = [33, 36];
const RECENT: u32 = 39;
pub(super) const HISTORY: u64 = 0b111 << RECENT;
const IN_SERIES: u32 = 42;
const JUST_LOST: u32 = 43;
const AREA: u32 = 44;
const IN_LADDER: u32 = 46;
const STARTS_LADDER: u32 = 47;
const PRIZE: u32 = 48;
/// A connection through here needs at most 0, 1, 2 and 4 more stones, or 0, 1 and 3 more than the shortest.
const NEEDS: [u32; 2] = [50, 57];

/// What the planes add up to, for the mover and then the next player.
#[derive(Default)]
pub(super) struct PlaneTotals {
    pub open: usize,
    pub plays: [usize; 2],
    pub needs: [Option<u8>; 2],
    /// The mover's, if the game were counted now.
    pub lead: f32,
}

/// A bit for each test that holds.
#[inline]
pub fn bits<const N: usize>(start: u32, tests: [bool; N]) -> u64 {
    tests.iter().rev().fold(0, |bits, &test| bits << 1 | u64::from(test)) << start
}

/// A bit for the mover, or the next for any other player.
#[inline]
fn by_side(start: u32, colour: Option<Colour>, mover: Colour) -> u64 {
    bits(start, [colour == Some(mover), colour.is_some() && colour != Some(mover)])
}

/// `None` if the action is illegal.
#[inline]
fn capture_planes(state: &State, colour: Colour, action: Action, side: usize) -> Option<u64> {
    let (taken, lost) = state.capture_counts(colour, action).ok()?;
    Some(bits(TAKES[side], [taken >= 1, taken >= 3, taken >= 6, lost >= 1]))
}

fn dots_ladders(state: &State) -> Vec<CaughtChain> {
    if !state.traits().encloses {
        return Vec::new();
    }
    let occupants = state.topology().points().map(|point| state.occupant(point)).collect();
    DotsLadderReader::new(state.topology(), occupants).caught_chains()
}

impl GraphEncoder {
    pub(super) fn fill_planes(
        &mut self,
        state: &State,
        pending: Option<Step>,
        inputs: &mut GraphInputs,
    ) -> PlaneTotals {
        let (topology, mover) = (state.topology(), state.to_move());
        let (owners, mut totals) = (state.area(&[]), PlaneTotals::default());
        inputs.planes.clear();
        inputs.planes.extend(topology.points().zip(&inputs.adjacency.lines).zip(&owners).map(
            |((point, &line), &owner)| {
                bits(CORNER, [topology.sides(point).count_ones() > 1])
                    | bits(LINE, [line == 0, line == 1, line == 2, line == 3])
                    | by_side(HELD, state.holder(point), mover)
                    | by_side(AREA, owner, mover)
            },
        ));
        if state.traits().has_lead {
            totals.lead = state.lead_by_area(&owners, mover);
        }
        self.find_groups(state, inputs);
        self.describe_chains(state, inputs);
        self.describe_steps(state, pending, inputs, &mut totals);

        let planes = &mut inputs.planes;
        let mut mark = |point: Point, plane: u32| planes[usize::from(point)] |= 1 << plane;
        for (age, (_, action)) in (0..3).zip(state.recent_actions()) {
            action.landings().into_iter().for_each(|point| mark(point, RECENT + age));
        }
        state.series().for_each(|point| mark(point, IN_SERIES));
        state.just_lost().iter().for_each(|&point| mark(point, JUST_LOST));
        state.bonus_points().for_each(|(point, colour)| mark(point, PRIZE + u32::from(colour != mover)));
        for CaughtChain { owner, dots, starts } in dots_ladders(state) {
            dots.into_iter().for_each(|dot| mark(dot, IN_LADDER));
            starts.into_iter().filter(|_| owner != mover).for_each(|point| mark(point, STARTS_LADDER));
        }
        if let Some(Step::First(point) | Step::Lift(point)) = pending {
            mark(point, PENDING);
        }
        for (side, colour) in [mover, state.rules().after(mover)].into_iter().enumerate() {
            let Some(needs) = self.needs.of(state, colour) else { break };
            let least = *totals.needs[side].insert(needs.iter().copied().min().unwrap_or(u8::MAX));
            for (planes, &need) in planes.iter_mut().zip(needs).filter(|&(_, &need)| need < u8::MAX) {
                let slack = need - least;
                let tests = [need == 0, need <= 1, need <= 2, need <= 4, slack == 0, slack <= 1, slack <= 3];
                *planes |= bits(NEEDS[side], tests);
            }
        }
        totals
    }

    fn find_groups(&mut self, state: &State, inputs: &mut GraphInputs) {
        let (topology, board) = (state.topology(), state.board());
        let look = |point: Point| (board.cell(point), state.holder(point));
        inputs.groups.clear();
        inputs.groups.resize(topology.len(), u16::MAX);
        inputs.group_scales.clear();
        self.groups.clear();
        for start in topology.points() {
            if inputs.groups[usize::from(start)] != u16::MAX {
                continue;
            }
            let (index, mut group, kind) = (self.groups.len() as u16, GroupInfo::default(), look(start));
            // Loops are closed by diagonal steps too.
            let has_diagonals = state.traits().encloses && !board.is_empty(start);
            inputs.groups[usize::from(start)] = index;
            self.todo.push(start);
            while let Some(point) = self.todo.pop() {
                (group.size, group.sides) = (group.size + 1, group.sides | topology.sides(point));
                let diagonals = if has_diagonals { topology.diagonals(point) } else { &[] };
                for list in [topology.neighbours(point), diagonals] {
                    for &near in list {
                        if inputs.groups[usize::from(near)] == u16::MAX && look(near) == kind {
                            inputs.groups[usize::from(near)] = index;
                            self.todo.push(near);
                        }
                    }
                }
            }
            inputs.add_group(group.size.into(), !board.is_empty(start));
            self.groups.push(group);
        }
    }

    fn describe_chains(&mut self, state: &State, inputs: &mut GraphInputs) {
        let (topology, board, rules, mover) =
            (state.topology(), state.board(), state.rules(), state.to_move());
        let index = |point: Point| usize::from(inputs.groups[usize::from(point)]);
        for point in topology.points().filter(|&point| board.is_empty(point)) {
            let near = topology.neighbours(point);
            for (at, &stone) in near.iter().enumerate().filter(|&(_, &stone)| !board.is_empty(stone)) {
                if near[..at].iter().all(|&earlier| index(earlier) != index(stone)) {
                    let group = &mut self.groups[index(stone)];
                    if let Some(place) = group.liberties.get_mut(usize::from(group.liberty_count)) {
                        *place = point;
                    }
                    group.liberty_count += 1;
                }
            }
        }
        for ring in topology.rings().iter().filter(|_| rules.rosettes) {
            if !board.is_empty(ring[0]) && ring.iter().all(|&point| index(point) == index(ring[0])) {
                self.groups[index(ring[0])].bits |= 1 << HAS_RING;
            }
        }
        let ladders = self.ladders.get_or_insert_with(|| LadderReader::new(board));
        for head in board.chains() {
            let (group, colour) = (&mut self.groups[index(head)], board.stone(head));
            let GroupInfo { size, sides, liberty_count: count, liberties, .. } = *group;
            let attacker = if colour == Some(mover) { rules.after(mover) } else { mover };
            group.bits |= by_side(STONE, colour, mover)
                | bits(STONE + 2, [colour != Some(mover) && colour != Some(rules.after(mover))])
                | bits(LIBERTIES, [count == 1, count == 2, count == 3, count == 4, count == 5 || count == 6])
                | bits(SIZE, [size >= 2, size >= 4, size >= 10])
                | bits(TOUCHES_SIDE, [sides != 0]);
            if state.traits().captures_as_go && count == 1 {
                group.bits |= bits(IN_LADDER, [ladders.escape_fails(board, head, attacker)]);
            } else if state.traits().captures_as_go && count == 2 {
                for &point in
                    liberties[..2].iter().filter(|&&point| ladders.catches(board, head, point, attacker))
                {
                    group.bits |= 1 << IN_LADDER;
                    inputs.planes[usize::from(point)] |= bits(STARTS_LADDER, [attacker == mover]);
                }
            }
        }
        for (planes, &group) in inputs.planes.iter_mut().zip(&inputs.groups) {
            *planes |= self.groups[usize::from(group)].bits;
        }
    }

    fn describe_steps(
        &self,
        state: &State,
        pending: Option<Step>,
        inputs: &mut GraphInputs,
        totals: &mut PlaneTotals,
    ) {
        let (mover, next) = (state.to_move(), state.rules().after(state.to_move()));
        let GraphInputs { planes, groups, .. } = inputs;
        let captures = |step: Step, pending| capture_planes(state, mover, step.action(pending)?, 0);
        for &step in &self.steps {
            match step {
                Step::Place(point) | Step::Second(point) | Step::Land(point) => {
                    let taken = self.may_capture(state, groups, point).then(|| captures(step, pending));
                    planes[usize::from(point)] |= 1 << MAY_LAND | taken.flatten().unwrap_or(0);
                    totals.plays[0] += 1;
                }
                Step::First(point) => planes[usize::from(point)] |= 1 << MAY_OPEN,
                Step::Lift(point) => {
                    let jumps = state.jumps(point).filter_map(|to| captures(Step::Land(to), Some(step)));
                    planes[usize::from(point)] |= jumps.fold(1 << MAY_OPEN, |bits, more| bits | more);
                }
                Step::Pass | Step::Swap => {}
            }
        }
        for point in state.topology().points().filter(|&point| state.is_open(point)) {
            let theirs = if self.may_capture(state, groups, point) {
                capture_planes(state, next, Action::Place(point), 1)
            } else {
                Some(0)
            };
            let planes = &mut planes[usize::from(point)];
            *planes |= 1 << OPEN | theirs.unwrap_or(1 << BARRED);
            for (side, colour) in [mover, next].into_iter().enumerate() {
                if *planes & 1 << TAKES[side] == 0 {
                    let left = self.liberties_after(state, groups, point, colour);
                    *planes |= bits(LEAVES[side], [left == 1, left == 2, left == 3]);
                }
            }
            totals.open += 1;
            totals.plays[1] += usize::from(theirs.is_some());
        }
    }

    /// Whether a stone on an empty point could take or lose any. Counting captures is slow, and most points have none.
    #[inline]
    fn may_capture(&self, state: &State, groups: &[u16], point: Point) -> bool {
        let (topology, board) = (state.topology(), state.board());
        let mut stones = topology.neighbours(point).iter().filter(|&&near| !board.is_empty(near));
        if state.traits().encloses {
            let diagonal = topology.diagonals(point).iter().filter(|&&near| !board.is_empty(near));
            return stones.chain(diagonal).count() >= 2;
        }
        let least = u16::from(state.traits().least_liberties) + u16::from(state.may_pair(state.to_move()));
        board.empty_neighbours(point) < least.into()
            || stones
                .any(|&stone| self.groups[usize::from(groups[usize::from(stone)])].liberty_count <= least)
    }

    /// The liberties of a stone that takes nothing, up to four.
    #[inline]
    fn liberties_after(&self, state: &State, groups: &[u16], point: Point, colour: Colour) -> usize {
        let (board, near) = (state.board(), state.topology().neighbours(point));
        if board.empty_neighbours(point) >= 4 {
            return 4;
        }
        let mut found: SmallVec<[Point; 16]> =
            near.iter().copied().filter(|&near| board.is_empty(near)).collect();
        for &stone in near.iter().filter(|&&near| board.stone(near) == Some(colour)) {
            let group = &self.groups[usize::from(groups[usize::from(stone)])];
            let Some(liberties) = group.liberties.get(..group.liberty_count.into()) else { return 4 };
            for &liberty in liberties {
                if liberty != point && !found.contains(&liberty) {
                    found.push(liberty);
                }
            }
        }
        found.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::game::Game;
    use crate::go::random::Random;

    fn start(rules: &str) -> State {
        Game::new(rules.parse().unwrap()).unwrap().state().clone()
    }

    /// The names of the points that have a plane.
    fn marked(rules: &str, plane: u32) -> Vec<String> {
        let (state, mut encoder) = (start(rules), GraphEncoder::default());
        let planes = &encoder.encode(&state, None).0.planes;
        let points = state.topology().points().filter(|&point| planes[usize::from(point)] >> plane & 1 == 1);
        points.map(|point| state.topology().name(point).to_string()).collect()
    }

    #[test]
    fn a_ladder_in_dots_needs_a_dot_to_end_it_before_the_edge() {
        let rules = |more: &str| format!("dots board=11 first=b setup=black:F4,F6,G4,H5{more}/white:F5,G5");
        assert_eq!(marked(&rules(",K9"), STARTS_LADDER), ["E5"]);
        assert_eq!(marked(&rules(",K9"), IN_LADDER), ["F5", "G5"]);
        assert!(marked(&rules(""), IN_LADDER).is_empty());
    }

    /// Whether the referee lets the side to move enclose `prey`, if its owner always runs.
    fn is_enclosed_by_force(state: &State, prey: Point, first: Option<Point>) -> bool {
        let attacker = state.to_move();
        let liberties = |state: &State| {
            let open = state.board().liberties(prey).into_iter().filter(|&point| state.is_open(point));
            open.collect::<Vec<Point>>()
        };
        let after = |state: &State, point: Point| {
            let mut state = state.clone();
            state.play(Action::Place(point)).unwrap();
            state
        };
        let works = |point: Point| {
            let state = after(state, point);
            state.holder(prey) == Some(attacker)
                || matches!(liberties(&state)[..], [escape] if is_enclosed_by_force(&after(&state, escape), prey, None))
        };
        let tries = first.map_or_else(|| liberties(state), |point| vec![point]);
        state.holder(prey) == Some(attacker) || (tries.len() <= 2 && tries.into_iter().any(works))
    }

    #[test]
    fn the_referee_bears_out_the_ladders_of_random_games_of_dots() {
        let (mut random, mut ladders, mut failures) = (Random::new(1), 0, 0);
        for _ in 0..60 {
            let mut state = start("dots board=12");
            // The referee's chains are not the reader's once something has been enclosed.
            while !state.is_over() && state.topology().points().all(|point| state.holder(point).is_none()) {
                for chain in dots_ladders(&state).iter().filter(|chain| chain.owner != state.to_move()) {
                    for &point in &chain.starts {
                        failures += usize::from(!is_enclosed_by_force(&state, chain.dots[0], Some(point)));
                        ladders += 1;
                    }
                }
                let actions: Vec<Action> = state.legal_actions().collect();
                state.play(actions[random.below(actions.len())]).unwrap();
            }
        }
        // The reader does not see a loop with room in it, which the prey may close as it runs.
        assert!(ladders > 200 && 50 * failures < ladders, "{failures} of {ladders}");
    }
}
