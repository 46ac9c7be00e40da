//! Medusa's own rules: jumps, and captured stones that change colour.

use crate::go::game::plan::{Actor, Plan, require};
use crate::go::game::scratch_board::ScratchBoard;
use crate::go::game::{Illegal, State};
use crate::go::topology::Point;

impl State {
    /// The cells that the stone on `from` could reach by a jump, even if its chain has already jumped.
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

    pub(in crate::go::game) fn plan_medusa_stone(&self, actor: Actor, point: Point) -> Result<Plan, Illegal> {
        require(self.turn().actions == 0 || actor.forced, Illegal::PlacementComesFirst)?;
        self.check_open(point)?;
        self.plan_landing(actor, None, point)
    }

    pub(in crate::go::game) fn plan_jump(
        &self,
        actor: Actor,
        from: Point,
        to: Point,
    ) -> Result<Plan, Illegal> {
        let board = &self.board;
        let is_own_stone = self.traits.jumps && board.stone(from) == Some(actor.colour);
        require(is_own_stone && self.jumps(from).any(|cell| cell == to), Illegal::NotAJump)?;
        let has_jumped = self.jumped().iter().any(|&stone| board.chain(stone) == board.chain(from));
        require(!has_jumped || actor.forced, Illegal::ChainHasJumped)?;
        let jumped = board.stones(from).skip(1).chain([to]).collect();
        Ok(Plan { jumped, ..self.plan_landing(actor, Some(from), to)? })
    }

    fn plan_landing(&self, actor: Actor, from: Option<Point>, to: Point) -> Result<Plan, Illegal> {
        let (mover, board) = (actor.colour, &self.board);
        let mut plan = Plan::default();
        plan.stones.extend(from.map(|from| (from, None)));
        // Leaving a cell only adds liberties, so the quick tests hold for jumps too.
        if board.would_capture(to, mover) || board.empty_neighbours(to) == 0 {
            let mut scratch = ScratchBoard::new(self);
            scratch.set(from.as_slice(), None);
            scratch.set(&[to], Some(mover));
            let theirs = scratch.captured_enemies(&[to], mover);
            scratch.set(&theirs, Some(mover));
            let mine = scratch.captured([to].into_iter());
            // Stones that changed colour have joined the mover's chain, and share its fate.
            if mine.is_empty() {
                plan.losses.theirs = theirs;
            } else {
                plan.losses.mine = mine;
                plan.losses.mine.retain(|stone| board.stone(*stone) != Some(mover.opponent()));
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
