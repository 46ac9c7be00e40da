//! Dots' own rule: enclosure.

use smallvec::{SmallVec, smallvec};

use crate::go::board::Cell;
use crate::go::game::plan::Plan;
use crate::go::game::{Illegal, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;

type DotRegion = SmallVec<[Point; 64]>;

/// Flood fills that look for what `captor` encloses, with the new `dot` taken as placed.
struct EnclosureSearch<'a> {
    state: &'a State,
    dot: (Point, Colour),
    captor: Colour,
    /// Which flood reached each point. A flood stops at the edge, so meeting another means a way out.
    floods: SmallVec<[u8; 1280]>,
    latest: u8,
}

impl<'a> EnclosureSearch<'a> {
    fn new(state: &'a State, dot: (Point, Colour), captor: Colour) -> Self {
        Self { state, dot, captor, floods: smallvec![0; state.topology().len()], latest: 0 }
    }

    fn cell(&self, point: Point) -> Cell {
        if point == self.dot.0 { Cell::of(self.dot.1) } else { self.state.board.cell(point) }
    }

    fn is_free_dot(&self, point: Point) -> bool {
        self.cell(point) == Cell::of(self.captor) && self.state.holder(point).is_none()
    }

    fn is_capturable(&self, point: Point) -> bool {
        self.cell(point).is_enemy_of(self.captor) && self.state.holder(point) != Some(self.captor)
    }

    /// What the captor's free dots shut in round `start`, if they do and it holds something to take.
    fn region(&mut self, start: Point) -> Option<DotRegion> {
        if self.is_free_dot(start) || self.floods[usize::from(start)] != 0 {
            return None;
        }
        let topology = self.state.topology();
        self.latest += 1;
        self.floods[usize::from(start)] = self.latest;
        let (mut region, mut todo): (DotRegion, DotRegion) = (SmallVec::new(), smallvec![start]);
        // Depth first, which runs straight for an edge on an open board.
        while let Some(point) = todo.pop() {
            if topology.sides(point) != 0 {
                return None;
            }
            region.push(point);
            for &near in topology.neighbours(point) {
                match self.floods[usize::from(near)] {
                    0 if !self.is_free_dot(near) => {
                        self.floods[usize::from(near)] = self.latest;
                        todo.push(near);
                    }
                    flood if flood != 0 && flood != self.latest => return None,
                    _ => {}
                }
            }
        }
        region.iter().any(|&point| self.is_capturable(point)).then_some(region)
    }

    /// Adds the latest region, and whatever it completely surrounds, to the plan.
    fn enclose(&self, region: &[Point], plan: &mut Plan) {
        let topology = self.state.topology();
        let place = |point: Point| topology.coordinates(point).unwrap_or_default();
        let corner = |pick: fn(i32, i32) -> i32, margin: i32| {
            let (x, y) = region
                .iter()
                .map(|&point| place(point))
                .fold(place(region[0]), |a, b| (pick(a.0, b.0), pick(a.1, b.1)));
            (x + margin, y + margin)
        };
        // The region has no edge point, so a frame round it lies on the board and wholly outside it.
        let (low, high) = (corner(i32::min, -1), corner(i32::max, 1));
        let framed = |point: Point| {
            (low.0..=high.0).contains(&place(point).0) && (low.1..=high.1).contains(&place(point).1)
        };
        let mut outside: SmallVec<[bool; 1280]> = smallvec![false; topology.len()];
        let mut todo: DotRegion = topology.at(low.0, low.1).into_iter().collect();
        while let Some(point) = todo.pop() {
            for &near in topology.neighbours(point).iter().chain(topology.diagonals(point)) {
                let at = usize::from(near);
                if !outside[at] && self.floods[at] != self.latest && framed(near) {
                    outside[at] = true;
                    todo.push(near);
                }
            }
        }
        let within =
            (low.1 + 1..high.1).flat_map(|y| (low.0 + 1..high.0).filter_map(move |x| topology.at(x, y)));
        let enclosed_earlier = plan.holders.len();
        for point in within
            .filter(|&point| !outside[usize::from(point)] && self.state.holder(point) != Some(self.captor))
        {
            if !plan.holders[..enclosed_earlier].iter().any(|&(other, _)| other == point) {
                plan.holders.push((point, Some(self.captor)));
                let losses =
                    if self.captor == self.dot.1 { &mut plan.losses.theirs } else { &mut plan.losses.mine };
                losses.extend(self.is_capturable(point).then_some(point));
            }
        }
    }
}

impl State {
    pub(in crate::go::game) fn plan_dot(&self, mover: Colour, point: Point) -> Result<Plan, Illegal> {
        self.check_open(point)?;
        let mut plan = Plan::default();
        plan.stones.push((point, Some(mover)));
        plan.hash = self.hash_after(&plan.stones);
        // The mover's loops come first. Only if there are none can the dot have dropped into the opponent's.
        let (near, corners) = (self.topology().neighbours(point), self.topology().diagonals(point));
        for (captor, starts) in [(mover, near), (mover.opponent(), &[point])] {
            let own_dots = near.iter().chain(corners).filter(|&&dot| self.board.stone(dot) == Some(mover));
            if captor == mover && own_dots.count() < 2 {
                continue;
            }
            let mut search = EnclosureSearch::new(self, (point, mover), captor);
            for &start in starts {
                if let Some(region) = search.region(start) {
                    search.enclose(&region, &mut plan);
                }
            }
            if !plan.holders.is_empty() {
                break;
            }
        }
        Ok(plan)
    }
}
