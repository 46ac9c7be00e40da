//! Series whose stones must each lie a set way from the one before, as in Keima Go.

use crate::go::board::Cell;
use crate::go::game::plan::{Actor, Plan, require};
use crate::go::game::scratch_board::ScratchBoard;
use crate::go::game::{Action, Illegal, State};
use crate::go::topology::Point;

impl State {
    #[inline]
    pub(in crate::go::game) fn is_linked(&self) -> bool {
        !self.rules.link.offsets().is_empty()
    }

    /// The stone that the next must be linked to.
    #[inline]
    pub fn link_from(&self) -> Option<Point> {
        self.is_linked().then(|| self.series().next())?
    }

    fn links(&self, stone: Point) -> impl Iterator<Item = Point> {
        let (x, y) = self.topology().coordinates(stone).unwrap_or_default();
        self.rules.link.offsets().iter().filter_map(move |(dx, dy)| self.topology().at(x + dx, y + dy))
    }

    /// Whether the turn must go on. It may stop short only where another rule, such as ko, leaves no next stone.
    #[inline]
    pub(in crate::go::game) fn must_continue(&self) -> bool {
        self.link_from()
            .is_some_and(|stone| self.links(stone).any(|next| self.check(Action::Place(next)).is_ok()))
    }

    pub(in crate::go::game) fn plan_linked(&self, actor: Actor, point: Point) -> Result<Plan, Illegal> {
        if let Some(stone) = self.link_from() {
            require(self.links(stone).any(|link| link == point), Illegal::NotLinked)?;
        }
        let plan = self.plan_stones(actor, &[point])?;
        // Each stone captures by itself, so this one may clear the place for the next.
        let mut after = ScratchBoard::new(self);
        plan.stones.iter().for_each(|&(point, stone)| after.set(&[point], stone));
        let fits = |next: Point| {
            after.cell(next) == Cell::EMPTY && after.clone().resolve(&[next], actor.colour, false).is_ok()
        };
        require(self.stones_left() <= 1 || self.links(point).any(fits), Illegal::NoPlaceForNext)
            .map(|()| plan)
    }
}
