//! Fights whose outcome the reader has proved. The trainer corrects the teacher's labels along their main lines.

use crate::go::game::{Action, Game, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::network::graph;
use crate::solver::local::{Certainty, Grade, NODES_PER_EVAL, SolverConfig};
use crate::solver::prover::Effort;
use crate::solver::tsumego::Problem;

/// Smaller stakes may rightly be given up.
const MIN_STONES: usize = 6;
const NODES: i64 = 200 * NODES_PER_EVAL;

/// How a fight goes on, as far as it has been proved.
pub struct ProvedLine {
    /// One more than there are plays.
    pub states: Vec<State>,
    pub plays: Vec<Point>,
    pub stake: Vec<Point>,
    pub winner: Colour,
}

impl ProvedLine {
    /// `None` unless the `stake` is proved to live or to die outright.
    pub fn read(game: &Game, stake: &[Point]) -> Option<Self> {
        let reader =
            SolverConfig { network: graph::built_in_reader().cloned(), threads: 1, memory_bytes: 64 << 20 };
        let problem =
            Problem { stake, ..Problem::new(game.state()).ok().filter(|_| stake.len() >= MIN_STONES)? };
        let solution =
            problem.solve(&reader, &mut Effort { nodes: NODES, deadline: None, stop: &|| false }).ok()?;
        let winner = match solution.grade {
            _ if solution.certainty == Certainty::Estimated => return None,
            Grade::BadKo | Grade::GoodKo => return None,
            Grade::Dead => solution.owner.opponent(),
            Grade::Seki | Grade::Alive => solution.owner,
        };
        let (mut state, mut states, mut plays) =
            (game.state().clone(), vec![game.state().clone()], Vec::new());
        for action in solution.line {
            let Action::Place(play) = action else { break };
            state.play(action).ok()?;
            states.push(state.clone());
            plays.push(play);
        }
        Some(Self { states, plays, stake: solution.stake, winner })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_starts_on_the_vital_point() {
        let mut game = Game::new("chinese board=9".parse().unwrap()).unwrap();
        let topology = game.topology().clone();
        let points =
            |names: &str| names.split(' ').map(|name| topology.point(name).unwrap()).collect::<Vec<_>>();
        let (black, white) = (points("A3 B3 C3 D3 E3 F3 F2 F1"), points("A2 B2 C2 D2 E2 D1 E1"));
        let stones = [(&black, Colour::Black), (&white, Colour::White)];
        let changes = stones
            .into_iter()
            .flat_map(|(stones, colour)| stones.iter().map(move |&stone| (stone, Some(colour))));
        game.edit(changes.collect(), Colour::Black).unwrap();
        let line = ProvedLine::read(&game, &white).unwrap();
        assert_eq!((line.winner, line.plays[0]), (Colour::Black, points("B1")[0]));
        assert_eq!(line.states.len(), line.plays.len() + 1);
    }
}
