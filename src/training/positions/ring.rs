//! Capturing races in which one group is a ring round the other. Networks count a ring's liberties over and over, and
//! real games have too few to teach them better.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::Rng;
use super::cropped_fight::CroppedFight;
use crate::go::game::Game;
use crate::go::rules::Colour;
use crate::go::topology::{Point, Topology};
use crate::network::flat_grid;

/// The most liberties of a ring on either side.
const MAX_LIBERTIES: usize = 5;

/// A race, drawn over the end of a game. `None` if it does not fit there.
pub fn draw(record: &Game, random: &mut Rng) -> Option<CroppedFight> {
    let topology = record.topology();
    let mut inside = vec![topology.points().choose(random)?];
    for _ in 0..random.random_range(4..6 + topology.len() / 10) {
        inside.push(*around(topology, &inside, false).choose(random)?);
    }
    let ring = around(topology, &inside, true);
    let core = [&inside[..], &ring].concat();
    let outside = around(topology, &core, false);
    // The wall is thick, so that the ring has only the liberties that it is given.
    let wall = around(topology, &[&core[..], &outside].concat(), true);
    if inside.iter().any(|&point| topology.sides(point) != 0) {
        return None;
    }
    let mut region = Vec::new();
    for (points, least) in [(&inside, 1), (&outside, 0)] {
        let count = random.random_range(least..=MAX_LIBERTIES);
        region.extend(points.iter().copied().sample(random, count));
    }
    let [owner, to_move] = [(); 2].map(|()| if random.random() { Colour::Black } else { Colour::White });
    let stone = |point: Point| match () {
        () if region.contains(&point) => None,
        () if ring.contains(&point) => Some(owner),
        () if [&inside, &outside, &wall].iter().any(|points| points.contains(&point)) => {
            Some(owner.opponent())
        }
        () => record.state().board().stone(point),
    };
    let stones = topology.points().map(|point| (point, stone(point))).collect();
    Some(CroppedFight { size: flat_grid(record.rules())?, stones, to_move, region, stake: ring })
}

/// The other points beside these, and perhaps those `diagonally` beside them.
fn around(topology: &Topology, points: &[Point], diagonally: bool) -> Vec<Point> {
    let near = |&point: &Point| {
        topology.neighbours(point).iter().chain(topology.diagonals(point).iter().filter(move |_| diagonally))
    };
    let mut around: Vec<Point> = points.iter().flat_map(near).copied().collect();
    around.retain(|point| *point != topology.wall() && !points.contains(point));
    around.sort_unstable();
    around.dedup();
    around
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::super::proved_line::ProvedLine;
    use super::*;

    #[test]
    fn either_side_may_win_a_race_with_a_ring() {
        let (record, mut random) =
            (Game::new("chinese board=13".parse().unwrap()).unwrap(), Rng::seed_from_u64(1));
        let mut survivals = Vec::new();
        for _ in 0..80 {
            let Some(race) = draw(&record, &mut random) else { continue };
            let Some(line) = race.game(&mut random).and_then(|game| ProvedLine::read(&game, &race.stake))
            else {
                continue;
            };
            survivals.push(line.states[0].board().stone(race.stake[0]) == Some(line.winner));
        }
        assert!(
            survivals.len() >= 10 && survivals.contains(&true) && survivals.contains(&false),
            "{survivals:?}"
        );
    }
}
