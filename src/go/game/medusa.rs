//! Medusa's own rules: jumps, and captured stones that change colour.

use super::plan::{Actor, Plan, require};
use super::sketch::ScratchBoard;
use super::{Illegal, State};
use crate::go::board::Points;
use crate::go::topology::Point;

impl State {
    /// The cells that the stone on `from` could reach by a jump, whether or not its chain is spent.
    pub fn jumps(&self, from: Point) -> impl Iterator<Item = Point> {
        let (topology, board) = (self.topology(), &self.board);
        let friends =
            topology.neighbours(from).iter().filter(move |&&near| board.cell(near) == board.cell(from));
        friends.filter_map(move |&over| {
            let ((x, y), (u, v)) = (topology.coordinates(from)?, topology.coordinates(over)?);
            let line = (2..).map_while(|steps| topology.at(x + steps * (u - x), y + steps * (v - y)));
            { line }.find(|&cell| board.cell(cell) != board.cell(from)).filter(|&cell| board.is_empty(cell))
        })
    }

    /// The stones that may not jump again in this turn, nor may their chains.
    pub fn jumped(&self) -> &[Point] {
        self.turn().jumped.of(&self.history.jumped)
    }

    pub(super) fn plan_medusa_stone(&self, actor: Actor, point: Point) -> Result<Plan, Illegal> {
        require(self.turn().actions == 0 || actor.forced, Illegal::PlacementComesFirst)?;
        self.check_open(point)?;
        self.plan_landing(actor, None, point)
    }

    pub(super) fn plan_jump(&self, actor: Actor, from: Point, to: Point) -> Result<Plan, Illegal> {
        let board = &self.board;
        let is_own_stone = self.traits.jumps && board.stone(from) == Some(actor.colour);
        require(is_own_stone && self.jumps(from).any(|cell| cell == to), Illegal::NotAJump)?;
        let is_spent = self.jumped().iter().any(|&stone| board.chain(stone) == board.chain(from));
        require(!is_spent || actor.forced, Illegal::ChainHasJumped)?;
        let spent = board.stones(from).skip(1).chain([to]).collect();
        Ok(Plan { jumped: spent, ..self.plan_landing(actor, Some(from), to)? })
    }

    fn plan_landing(&self, actor: Actor, from: Option<Point>, to: Point) -> Result<Plan, Illegal> {
        let (mover, board) = (actor.colour, &self.board);
        let mut plan = Plan::default();
        plan.stones.extend(from.map(|from| (from, None)));
        // Leaving a cell only adds liberties, so the quick tests hold for jumps too.
        if board.would_capture(to, mover) || board.empty_neighbours(to) == 0 {
            let mut sketch = ScratchBoard::new(self);
            sketch.set(from.as_slice(), None);
            sketch.set(&[to], Some(mover));
            let theirs = sketch.captured_enemies(&[to], mover);
            sketch.set(&theirs, Some(mover));
            let mine = sketch.captured([to].into_iter());
            // What was reversed has joined the mover's chain, and shares its fate.
            if mine.is_empty() {
                plan.losses.theirs = theirs;
            } else {
                plan.losses.mine = mine
                    .into_iter()
                    .filter(|&stone| board.stone(stone) != Some(mover.opponent()))
                    .collect::<Points>();
            }
        }
        plan.stones.extend(plan.losses.theirs.iter().map(|&stone| (stone, Some(mover))));
        plan.stones.extend(plan.losses.mine.iter().map(|&stone| (stone, Some(mover.opponent()))));
        if plan.losses.mine.is_empty() {
            plan.stones.push((to, Some(mover)));
        }
        plan.hash = self.hash_after(&plan.stones);
        if !actor.forced {
            self.check_repetition(&plan, mover)?;
        }
        Ok(plan)
    }
}
