//! The sekis on a real board: their groups, their Nil matrix, and whether the board bears it out.

use super::Stop;
use super::nil::{MAX_GROUPS, NilMatrix, SekiClass};
use super::survey::Survey;
use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::solver::local::region::EnclosedArea;
use crate::solver::local::seki_exchange::{Exchanges, best_exchanges};

/// A fight with more empty points than this is not read as a possible seki, unless playouts leave it standing.
const MAX_EMPTY_POINTS: usize = 14;
/// The nodes for reading one fight.
const BUDGET: i64 = 100_000;

/// Chains of one colour that share their eyes.
pub struct SekiGroup {
    pub chains: Vec<Point>,
    /// One point of each area that it alone surrounds.
    pub eyes: Vec<Point>,
}

pub struct Seki {
    /// Black's groups, which are the matrix's rows, then White's.
    pub groups: [Vec<SekiGroup>; 2],
    /// The empty points that touch both colours.
    pub dame: Vec<Point>,
    /// With its class. `None` where Nil cannot describe the position.
    pub matrix: Option<(NilMatrix, SekiClass)>,
    /// What play on the board gains. `None` if that could not be read out.
    pub exchanges: Option<Exchanges>,
}

impl Seki {
    /// The class that play on the board gives.
    pub fn class_on_board(&self) -> Option<SekiClass> {
        let best = self.exchanges.as_ref()?.best.iter().flatten().map(|&(_, gain)| gain).max();
        Some(best.map_or(SekiClass::Complete, |gain| {
            if gain > 0 { SekiClass::NotSeki } else { SekiClass::Incomplete }
        }))
    }

    pub fn chains(&self) -> impl Iterator<Item = Point> {
        self.groups.iter().flatten().flat_map(|group| &group.chains).copied()
    }
}

/// Every fight that is a seki by the board or by its matrix, or that playouts leave standing.
pub fn sekis(survey: &Survey) -> Vec<Seki> {
    let mut budget = 4 * BUDGET;
    let mut found = fights(survey, &mut budget);
    found.retain(|seki| {
        let by_matrix = seki.matrix.as_ref().is_some_and(|(_, class)| *class != SekiClass::NotSeki);
        let by_playouts = seki.chains().any(|head| survey.stats(head).seki >= 0.5);
        by_matrix || seki.class_on_board().map_or(by_playouts, |class| class != SekiClass::NotSeki)
    });
    found
}

/// The chains of each fight in which neither side can gain.
pub(super) fn standing_fights(survey: &Survey, budget: &mut i64) -> Vec<Vec<Point>> {
    let fights = fights(survey, budget);
    let standing =
        fights.iter().filter(|seki| seki.class_on_board().is_some_and(|class| class != SekiClass::NotSeki));
    standing.map(|seki| seki.chains().collect()).collect()
}

/// The enclosed areas in which chains of both colours share liberties and have few others.
fn fights(survey: &Survey, budget: &mut i64) -> Vec<Seki> {
    let (board, topology) = (survey.board, survey.board.topology());
    let is_wall = |point: Point| !board.is_empty(point) && survey.is_safe(point);
    let mut seen = vec![false; topology.len()];
    let mut found = Vec::new();
    for start in board.chains().filter(|&head| !is_wall(head) && !survey.is_proved(head)) {
        if seen[usize::from(start)] || (survey.stop)() {
            continue;
        }
        let mut area = topology.flood(start, &mut seen, |point| !is_wall(point));
        // Playouts may let one side of a seki win, so a chain that looks safe is part of the fight if it is shut in.
        let has_room =
            |at: Point| EnclosedArea::of(board, at).is_none_or(|own| own.has_room(board, |_| true));
        let is_outer_wall = |at: Point| is_wall(at) && (survey.is_proved(at) || has_room(at));
        let wider = topology.flood(start, &mut vec![false; topology.len()], |point| !is_outer_wall(point));
        let empties = |area: &[Point]| area.iter().filter(|&&point| board.is_empty(point)).count();
        if empties(&wider) <= MAX_EMPTY_POINTS {
            wider.iter().for_each(|&point| seen[usize::from(point)] = true);
            area = wider;
        }
        let is_small = empties(&area) <= MAX_EMPTY_POINTS;
        let mut chains: Vec<Point> =
            area.iter().copied().filter(|&at| !board.is_empty(at) && board.chain(at) == at).collect();
        chains.retain(|&head| is_small || survey.stats(head).seki >= 0.5);
        chains.sort_unstable();
        let Some(mut seki) = describe(board, &chains, survey.stop) else { continue };
        let stones: Vec<Point> = seki.chains().flat_map(|head| board.stones(head)).collect();
        let allowed = BUDGET.min(*budget);
        let mut left = allowed;
        if is_small && is_locked(survey, &seki) {
            seki.exchanges = best_exchanges(board, &stones, |stone| !area.contains(&stone), &mut left);
        } else if !seki.chains().any(|head| survey.stats(head).seki >= 0.5) {
            continue;
        }
        *budget -= allowed - left;
        found.push(seki);
    }
    found
}

/// Whether no chain of the fight lives by simply joining its own wall.
fn is_locked(survey: &Survey, seki: &Seki) -> bool {
    let board = survey.board;
    let chains: Vec<Point> = seki.chains().collect();
    chains.iter().all(|&head| {
        let beyond = board.liberties(head).into_iter().flat_map(|at| board.topology().neighbours(at));
        beyond.into_iter().all(|&at| {
            board.cell(at) != board.cell(head) || !survey.is_safe(at) || chains.contains(&board.chain(at))
        })
    })
}

/// Sorts `chains`, which are in order, into groups and counts their dame. `None` unless both colours are among them.
fn describe(board: &Board, chains: &[Point], stop: Stop) -> Option<Seki> {
    let topology = board.topology();
    let touching = |point: Point| {
        let near = topology.neighbours(point).iter().map(|&near| board.chain(near));
        near.filter(|head| chains.binary_search(head).is_ok()).collect::<Vec<Point>>()
    };
    let mut liberties: Vec<Point> = chains.iter().flat_map(|&head| board.liberties(head)).collect();
    liberties.sort_unstable();
    liberties.dedup();
    let mut groups: Vec<SekiGroup> =
        chains.iter().map(|&head| SekiGroup { chains: vec![head], eyes: Vec::new() }).collect();
    let (mut dame, mut seen) = (Vec::new(), vec![false; topology.len()]);
    let mut is_plain = true;
    for &liberty in &liberties {
        let near = touching(liberty);
        if near.iter().any(|&head| board.cell(head) != board.cell(near[0])) {
            dame.push(liberty);
            continue;
        }
        if seen[usize::from(liberty)] {
            continue;
        }
        let area = topology.flood(liberty, &mut seen, |point| board.is_empty(point));
        let mut walls: Vec<Point> =
            area.iter().flat_map(|&at| topology.neighbours(at)).map(|&at| board.chain(at)).collect();
        walls.sort_unstable();
        let is_eye = walls.iter().all(|&at| board.is_empty(at) || board.cell(at) == board.cell(near[0]));
        // Nil knows neither large eyes nor liberties that only one side has.
        is_plain &= is_eye && area.len() == 1;
        if is_eye {
            let is_wall = |head: &Point| walls.binary_search(head).is_ok();
            let mut merged = SekiGroup { chains: Vec::new(), eyes: vec![liberty] };
            for group in groups.extract_if(.., |group| group.chains.iter().any(is_wall)) {
                merged.chains.extend(group.chains);
                merged.eyes.extend(group.eyes);
            }
            groups.push(merged);
        }
    }
    let first_point = |head: &Point| board.stones(*head).min();
    groups.iter_mut().for_each(|group| group.chains.sort_by_key(first_point));
    groups.sort_by_key(|group| first_point(&group.chains[0]));
    let (black, white): (Vec<SekiGroup>, Vec<SekiGroup>) =
        groups.into_iter().partition(|group| board.stone(group.chains[0]) == Some(Colour::Black));
    if black.is_empty() || white.is_empty() {
        return None;
    }
    if !is_plain || black.len().max(white.len()) > MAX_GROUPS {
        return Some(Seki { groups: [black, white], dame, matrix: None, exchanges: None });
    }
    let touches =
        |group: &SekiGroup, point: Point| touching(point).iter().any(|head| group.chains.contains(head));
    let shared = |row: &SekiGroup, column: &SekiGroup| {
        dame.iter().filter(|&&point| touches(row, point) && touches(column, point)).count()
    };
    let rows: Vec<Vec<u8>> = black
        .iter()
        .map(|row| white.iter().map(|column| shared(row, column).min(255) as u8).collect())
        .collect();
    // A dame that three groups share would be counted twice.
    is_plain &= rows.iter().flatten().map(|&entry| usize::from(entry)).sum::<usize>() == dame.len();
    let eyes = [&black, &white]
        .map(|groups| Some(groups.iter().map(|group| group.eyes.len().min(2) as u8).collect()));
    let matrix = NilMatrix::new(rows, eyes).ok().filter(|_| is_plain);
    let matrix = matrix.and_then(|matrix| {
        Some(matrix.clone()).zip(matrix.solve_until(stop).ok().map(|found| found.class()))
    });
    Some(Seki { groups: [black, white], dame, matrix, exchanges: None })
}
