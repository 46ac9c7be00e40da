//! Labels for fights that the teacher may misjudge: its opinion at the end of a proved line is carried back along it.

use crate::game::{Action, Game, State};
use crate::network::{Outlook, Prediction, graph};
use crate::problem::Problem;
use crate::proof::Effort;
use crate::reading::{Grade, OPINION_NODES, Reader, Strength};
use crate::rules::Colour;
use crate::topology::Point;

/// Smaller stakes may rightly be given up.
const LEAST_STONES: usize = 6;
const NODES: i64 = 200 * OPINION_NODES;
/// The teacher sees the outcome if it gives the winner this hold on the stake.
const SEEN: f32 = 0.5;

/// How a fight goes on, as far as it has been proved.
pub struct Line {
    /// One more than there are plays.
    pub states: Vec<State>,
    plays: Vec<Point>,
    stake: Vec<Point>,
    pub winner: Colour,
}

impl Line {
    /// `None` unless the `stake` is proved to live or to die outright.
    pub fn read(game: &Game, stake: &[Point]) -> Option<Self> {
        let reader =
            Reader { network: graph::built_in_reader().cloned(), threads: 1, memory_bytes: 64 << 20 };
        let problem =
            Problem { stake, ..Problem::new(game.state()).ok().filter(|_| stake.len() >= LEAST_STONES)? };
        let solution =
            problem.solve(&reader, &mut Effort { nodes: NODES, deadline: None, stop: &|| false }).ok()?;
        let winner = match solution.grade {
            _ if solution.strength == Strength::Estimated => return None,
            Grade::BadKo | Grade::GoodKo => return None,
            Grade::Dead => solution.owner.opponent(),
            Grade::Seki | Grade::Alive => solution.owner,
        };
        let (mut state, mut states, mut plays) =
            (game.state().clone(), vec![game.state().clone()], Vec::new());
        for play in solution.line.into_iter().map_while(|play| play) {
            state.play(Action::Place(play)).ok()?;
            states.push(state.clone());
            plays.push(play);
        }
        Some(Self { states, plays, stake: solution.stake, winner })
    }

    /// Mends the teacher's `lessons` on the states. Says whether it could, for which the last one has to be right.
    pub fn correct(&self, lessons: &mut [Prediction]) -> bool {
        let is_seen = |at: usize, lesson: &Prediction| {
            let held: f32 = self.stake.iter().map(|&point| lesson.ownership[usize::from(point)].tanh()).sum();
            held * self.states[at].to_move().sign() * self.winner.sign() > SEEN * self.stake.len() as f32
        };
        if !is_seen(self.plays.len(), &lessons[self.plays.len()]) {
            return false;
        }
        for (at, &play) in self.plays.iter().enumerate().rev() {
            let [lesson, next, ..] = &mut lessons[at..] else {
                unreachable!("there is a lesson for each state")
            };
            if is_seen(at, lesson) {
                continue;
            }
            let Outlook { win, loss, score, lead, .. } = next.outlook;
            lesson.outlook = Outlook { win: loss, loss: win, score: -score, lead: -lead, ..next.outlook };
            lesson.ownership = next.ownership.iter().map(|owner| -owner).collect();
            if self.states[at].to_move() == self.winner {
                lesson.policy[usize::from(play)] =
                    1.0 + lesson.policy.iter().copied().fold(f32::MIN, f32::max);
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_teacher_sees_at_the_end_is_carried_back() {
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
        let line = Line::read(&game, &white).unwrap();
        let for_colour = |colour: Colour, state: &State| {
            let sign = colour.sign() * state.to_move().sign();
            let outlook = Outlook { lead: 20.0 * sign, ..Outlook::default() };
            Prediction { policy: vec![0.0; 82], ownership: vec![2.0 * sign; 81], outlook }
        };
        let mut lessons: Vec<_> = line.states.iter().map(|state| for_colour(Colour::White, state)).collect();
        assert!(!line.correct(&mut lessons));
        *lessons.last_mut().unwrap() = for_colour(Colour::Black, line.states.last().unwrap());
        assert!(line.correct(&mut lessons));
        let vital = usize::from(points("B1")[0]);
        assert_eq!(
            (lessons[0].outlook.lead, lessons[0].ownership[0], lessons[0].policy[vital]),
            (20.0, 2.0, 1.0)
        );
    }
}
