//! Which part of the board a fight needs.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::Region;
use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::tactics::benson::pass_alive;
use crate::go::tactics::ladder::LadderReader;
use crate::go::topology::Point;
use crate::solver::local::{Aim, CAPACITY, Question, Side};

/// A chain with this many stones may be merged into one vertex: the prover's own, and anybody's.
const PROVER_MERGE_SIZE: usize = 5;
const MERGE_SIZE: usize = 10;
/// The moves that the owner needs to get out of an open region.
pub const REACH: usize = 5;
/// A region grows by two steps at a time, and by the liberties of each chain there that has no more than these.
const FEW_LIBERTIES: usize = 4;
/// A chain that can spread to more empty points than this is out in the open.
const MAX_ENCLOSED: usize = 30;
/// No killing shape has so many points.
pub const ROOM_TO_LIVE: usize = 7;

/// A region with worst-case assumptions for the `prover`. Whatever lies outside counts as its opponent's stones that can
/// never be captured, except its own stones for which `is_wall` holds. So its win there is a win on the whole board,
/// provided that those walls are safe.
///
/// Takes the points nearest the target, up to `room` empty ones. Also says whether walls close it all round, so that more
/// room would add nothing. `None` if the points that the prover needs do not fit.
pub fn fenced(
    board: &Board,
    question: &Question,
    prover: Side,
    is_wall: impl Fn(Point) -> bool,
    room: usize,
) -> Option<(Region, bool)> {
    let topology = board.topology();
    let side = |point| board.stone(point).map(|colour| question.side_of(colour));
    let (mut blocks, mut empties, mut is_closed) = (Vec::new(), 0, true);
    let (mut seen, mut is_inside) = (vec![false; topology.len()], vec![false; topology.len()]);
    let mut queue: VecDeque<Point> = question.points.iter().chain(question.extra_points()).copied().collect();
    while let Some(point) = queue.pop_front() {
        let stone = side(point);
        if seen[usize::from(point)] || stone.is_some() && is_wall(point) {
            continue;
        }
        let block = block_of(board, point);
        // What is played under captured stones matters to every aim but capture.
        let is_merged = stone == Some(prover)
            && block.len() >= PROVER_MERGE_SIZE
            && (question.aim == Aim::Survive || room < CAPACITY);
        block.iter().for_each(|&member| seen[usize::from(member)] = true);
        if blocks.len() + if is_merged { 1 } else { block.len() } > CAPACITY
            || stone.is_none() && empties == room
        {
            is_closed = false;
            continue;
        }
        empties += usize::from(stone.is_none());
        block.iter().for_each(|&member| is_inside[usize::from(member)] = true);
        // Stones come before empty points, so that no chain beside the region is missed.
        for &neighbour in block.iter().flat_map(|&member| topology.neighbours(member)) {
            if side(neighbour) == Some(prover) {
                queue.push_front(neighbour)
            } else {
                queue.push_back(neighbour)
            }
        }
        add(&mut blocks, block, is_merged);
    }
    let is_own_wall = |point: Point| side(point) == Some(prover) && is_wall(point);
    let is_left_out = |&point: &Point| !is_inside[usize::from(point)] && !is_own_wall(point);
    // The attacker has to watch every point on which the owner could win.
    if question.points.iter().any(is_left_out)
        || prover == Side::Attacker && question.extra_points().iter().any(is_left_out)
    {
        return None;
    }
    Some((
        Region::new(board, question, &blocks, |point, side| is_own_wall(point) == (side == prover)),
        is_closed,
    ))
}

/// A chain's stones, or an empty point alone.
fn block_of(board: &Board, point: Point) -> Vec<Point> {
    if board.is_empty(point) { vec![point] } else { board.stones(point).collect() }
}

fn add(blocks: &mut Vec<Vec<Point>>, block: Vec<Point>, is_merged: bool) {
    if is_merged { blocks.push(block) } else { blocks.extend(block.into_iter().map(|point| vec![point])) }
}

/// The stones and empty points that a chain can spread to without passing an enemy stone.
pub struct EnclosedArea {
    pub stones: Vec<Point>,
    pub empties: Vec<Point>,
}

impl EnclosedArea {
    /// `None` if it is out in the open.
    pub fn of(board: &Board, stone: Point) -> Option<Self> {
        Self::up_to(board, stone, MAX_ENCLOSED)
    }

    /// `None` if it has more than so many empty points.
    pub fn up_to(board: &Board, stone: Point, most: usize) -> Option<Self> {
        let (topology, colour) = (board.topology(), board.stone(stone)?);
        let (mut area, mut todo) = (Self { stones: Vec::new(), empties: Vec::new() }, vec![stone]);
        let mut seen = vec![false; topology.len()];
        seen[usize::from(stone)] = true;
        while let Some(point) = todo.pop() {
            if board.is_empty(point) { &mut area.empties } else { &mut area.stones }.push(point);
            if area.empties.len() > most {
                return None;
            }
            let near = topology.neighbours(point);
            let is_watched =
                board.is_empty(point) && near.iter().any(|&at| board.cell(at).is_enemy_of(colour));
            let leads_on = |&&at: &&Point| board.stone(at).map_or(!is_watched, |other| other == colour);
            todo.extend(
                near.iter()
                    .filter(leads_on)
                    .filter(|&&at| !std::mem::replace(&mut seen[usize::from(at)], true)),
            );
        }
        Some(area)
    }

    /// Whether it has room for two eyes away from the enemy stones that `threaten` it: two areas, or a large one. A false
    /// eye is no area.
    pub fn has_room(&self, board: &Board, threaten: impl Fn(Point) -> bool) -> bool {
        let is_enemy = |&near: &Point| {
            !board.is_empty(near) && board.cell(near) != board.cell(self.stones[0]) && threaten(near)
        };
        let topology = board.topology();
        let is_false_eye = |point: Point| {
            let hostile = topology.diagonals(point).iter().filter(|near| is_enemy(near)).count();
            board.empty_neighbours(point) == 0 && hostile + usize::from(topology.sides(point) != 0) >= 2
        };
        let is_private = |point: Point| {
            board.is_empty(point) && !topology.neighbours(point).iter().any(is_enemy) && !is_false_eye(point)
        };
        let private: Vec<Point> = self.empties.iter().copied().filter(|&point| is_private(point)).collect();
        let first_area = |&point: &Point| {
            topology.flood(point, &mut vec![false; topology.len()], |at| private.contains(&at)).len()
        };
        private.len() >= ROOM_TO_LIVE
            || private.first().is_some_and(|point| first_area(point) < private.len())
    }
}

/// A region that is fair to both sides: whoever reaches the open outside, or a chain of their own there, is safe.
///
/// It holds what the owner could get to within `reach` moves from the target or from the `also` involved stones, where
/// getting through an enemy chain means capturing it.
pub fn open(board: &Board, question: &Question, also: &[Point], reach: usize) -> Region {
    let alive = pass_alive(board, false);
    let mut found = by_distance(board, question.owner, &[&question.points, also].concat(), &alive, reach);
    if let Aim::Connect(other) = &question.aim {
        // Only what is within reach of both chains bears on their connection.
        let near = by_distance(board, question.owner, other, &alive, reach);
        found.retain(|(distance, block)| *distance == 0 || near.iter().any(|other| other.1 == *block));
        found.retain(|(_, block)| !other.contains(&block[0]));
        found.insert(0, (0, other.clone()));
    }
    let size = |found: &[(usize, Vec<Point>)], merged: usize| -> usize {
        found.iter().map(|(_, block)| if block.len() >= merged { 1 } else { block.len() }).sum()
    };
    while size(&found, MERGE_SIZE) > CAPACITY {
        let furthest = found.last().map_or(0, |last| last.0);
        // The nearest points go one by one, since without any the fight would be over.
        found.truncate(if furthest > 1 {
            found.partition_point(|near| near.0 < furthest)
        } else {
            found.len() - 1
        });
    }
    let mut points: Vec<Point> = found.into_iter().flat_map(|(_, block)| block).collect();
    if question.extra_points().is_empty() {
        trim(board, question, &mut points);
    }
    within(board, question, &points).expect("it has been cut to size")
}

/// An [`open`] region, with the course of each ladder that catches the target. Stones in a ladder get nowhere by running out
/// of reach.
pub fn with_ladders(board: &Board, question: &Question, region: Region) -> Region {
    let (mut ladders, mut points) = (LadderReader::new(board), Vec::new());
    for &stone in question.points.iter().filter(|&&stone| board.chain(stone) == stone) {
        points.extend(ladders.sequence(board, stone));
    }
    if points.iter().all(|&point| region.vertex(point).is_some()) {
        return region;
    }
    let near = points.iter().flat_map(|&point| board.topology().neighbours(point)).copied();
    let caught_too: Vec<Point> = near.filter(|&near| board.stone(near) == Some(question.owner)).collect();
    points.extend(caught_too.into_iter().chain(region.points_of(region.all)));
    within(board, question, &points).unwrap_or(region)
}

/// A `region` that has grown round its `loose` points. If that is too large, it loses what lies furthest from those and from
/// the `needed` ones. `None` if even that leaves no room.
pub fn grown(
    board: &Board,
    question: &Question,
    region: &Region,
    loose: &[Point],
    needed: &[Point],
) -> Option<Region> {
    let spread = |points: &[Point], is_allowed: &dyn Fn(Point) -> bool| {
        let near = points.iter().flat_map(|&point| board.topology().neighbours(point));
        let mut points: Vec<Point> = near.chain(points).copied().filter(|&point| is_allowed(point)).collect();
        points.sort_unstable();
        points.dedup();
        points
    };
    let is_weak = |stone: Point| board.liberties_up_to(stone, FEW_LIBERTIES + 1).len() <= FEW_LIBERTIES;
    let is_old = |point: Point| region.vertex(point).is_some();
    let is_open = |point: Point| is_old(point) || board.is_empty(point) || is_weak(point);
    let mut new = spread(&spread(loose, &|_| true), &is_open);
    let weak = new.iter().filter(|&&point| !board.is_empty(point) && !is_old(point) && is_weak(point));
    new.extend(weak.flat_map(|&stone| board.liberties(stone)).collect::<Vec<_>>());
    // A ladder that leaves the region is followed to its end at once.
    let mut ladders = LadderReader::new(board);
    for head in
        region.points_of(region.all).filter(|&point| !board.is_empty(point) && board.chain(point) == point)
    {
        let course = ladders.sequence(board, head);
        if course.iter().any(|point| loose.contains(point)) {
            new.extend(course);
        }
    }
    let core = [needed, loose, &question.points, question.extra_points()].concat();
    let mut rings: Vec<Vec<Point>> =
        std::iter::successors(Some(core), |ring| Some(spread(ring, &is_old))).take(2 * REACH).collect();
    rings.push(region.points_of(region.all).collect());
    let mut fitting = rings.iter().rev().filter_map(|old| within(board, question, &[old, &new[..]].concat()));
    fitting.next().filter(|_| !new.iter().all(|&point| is_old(point)))
}

/// Leaves out chains that are safe by a liberty outside, and whatever those cut off from the target.
fn trim(board: &Board, question: &Question, points: &mut Vec<Point>) {
    let (topology, mut is_inside) = (board.topology(), vec![false; board.topology().len()]);
    points.iter().for_each(|&point| is_inside[usize::from(point)] = true);
    for &head in points.iter().filter(|&&at| !board.is_empty(at) && board.chain(at) == at) {
        if !question.points.contains(&head)
            && board.liberties(head).iter().any(|&at| !is_inside[usize::from(at)])
        {
            board.stones(head).for_each(|stone| is_inside[usize::from(stone)] = false);
        }
    }
    let mut seen = vec![false; topology.len()];
    for &stone in question.points.iter().filter(|&&stone| is_inside[usize::from(stone)]) {
        topology.flood(stone, &mut seen, |point| is_inside[usize::from(point)]);
    }
    points.retain(|&point| seen[usize::from(point)]);
}

/// A region like [`open`]'s, of these points and the rest of their chains. `None` if they are too many.
pub fn within(board: &Board, question: &Question, points: &[Point]) -> Option<Region> {
    let mut heads: Vec<Point> = points.iter().map(|&point| board.chain(point)).collect();
    heads.sort_unstable();
    heads.dedup();
    let size = |&head: &Point| if board.is_empty(head) { 1 } else { board.chain_size(head) };
    let (mut blocks, mut excess) =
        (Vec::new(), heads.iter().map(size).sum::<usize>().saturating_sub(CAPACITY));
    heads.sort_by_key(|head| Reverse(size(head)));
    for head in heads {
        let is_merged = excess > 0 && size(&head) >= MERGE_SIZE;
        excess = excess.saturating_sub(if is_merged { size(&head) - 1 } else { 0 });
        add(&mut blocks, block_of(board, head), is_merged);
    }
    blocks.sort_unstable();
    let shelters = |point, side| board.stone(point).is_none_or(|colour| question.side_of(colour) == side);
    (excess == 0).then(|| Region::new(board, question, &blocks, shelters))
}

/// The chains and empty points within `reach`, the nearest first.
fn by_distance(
    board: &Board,
    owner: Colour,
    stones: &[Point],
    alive: &[Option<Colour>],
    reach: usize,
) -> Vec<(usize, Vec<Point>)> {
    let topology = board.topology();
    let is_enemy = |point: Point| board.cell(point).is_enemy_of(owner);
    let is_near_enemy = |point: Point| topology.neighbours(point).iter().any(|&near| is_enemy(near));
    let mut areas: Vec<Option<Option<EnclosedArea>>> = (0..topology.len()).map(|_| None).collect();
    let (mut found, mut seen) = (Vec::new(), vec![false; topology.len()]);
    let mut queue: BinaryHeap<_> = stones.iter().map(|&stone| Reverse((0, board.chain(stone)))).collect();
    while let Some(Reverse((distance, head))) =
        queue.pop().filter(|Reverse((distance, _))| *distance <= reach)
    {
        if std::mem::replace(&mut seen[usize::from(head)], true) {
            continue;
        }
        let block = block_of(board, head);
        // An enclosed chain's life depends on all of its area.
        if let Some(area) = areas[usize::from(head)].get_or_insert_with(|| EnclosedArea::of(board, head)) {
            queue.extend(area.empties.iter().map(|&point| Reverse((distance + 1, point))));
        }
        for near in block.iter().flat_map(|&point| topology.neighbours(point)).map(|&near| board.chain(near))
        {
            if seen[usize::from(near)]
                || board.stone(near).is_some() && board.stone(near) == alive[usize::from(near)]
            {
                continue;
            }
            let cost = if board.is_empty(near) {
                let is_hemmed =
                    is_near_enemy(near) || topology.neighbours(near).iter().any(|&at| is_near_enemy(at));
                if is_hemmed || !board.is_empty(head) { 1 } else { 2 }
            } else {
                let area = areas[usize::from(near)].get_or_insert_with(|| EnclosedArea::of(board, near));
                let liberties = board.liberties_up_to(near, 16).len();
                match (is_enemy(near), area) {
                    (true, Some(area)) => liberties.min(1 + area.empties.len() / 4),
                    (true, None) => liberties,
                    (false, Some(_)) => 0,
                    (false, None) => liberties.saturating_sub(3) / 2,
                }
            };
            queue.push(Reverse((distance + cost, near)));
        }
        found.push((distance, block));
    }
    found
}
