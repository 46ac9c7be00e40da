//! Why a turn stopped short, or the game ended.

use super::{Action, Ending, Game, Outcome};
use crate::go::rules::{Colour, Goal};
use crate::go::topology::Point;

/// A sentence that starts in lower case, and the points that it is about.
#[derive(Debug, PartialEq)]
pub struct Reason {
    pub text: String,
    pub points: Vec<Point>,
}

fn plain(text: String) -> Reason {
    Reason { text, points: Vec::new() }
}

impl Game {
    /// `None` where play simply goes on.
    pub fn reason(&self) -> Option<Reason> {
        let state = self.state();
        match state.turn().ending {
            Some(Ending::Passes) => Some(plain(match state.turn().passes {
                1 => "a pass ended the game.".to_owned(),
                passes => format!("{passes} passes in a row ended the game."),
            })),
            Some(Ending::Decided(Outcome::Win(winner))) => self.goal_reached(winner),
            Some(Ending::Decided(Outcome::Draw | Outcome::NoResult)) => {
                Some(plain(format!("play has come back to {}.", self.position_at(state.repeated_ply()?))))
            }
            None if state.is_over() => Some(plain(format!("{} has no legal move.", state.to_move()))),
            None => self.turn_cut_short(),
        }
    }

    fn goal_reached(&self, winner: Colour) -> Option<Reason> {
        let state = self.state();
        match self.rules().goal {
            Goal::OppositeSides => Some(plain(format!("{winner} has connected two opposite sides."))),
            Goal::ThreeSides => Some(plain(format!("{winner} has connected three alternate sides."))),
            Goal::Captures => {
                let text = match self.rules().captures_to_win {
                    1 => format!("{winner} made the first capture."),
                    _ => format!("{winner} has captured {} stones.", state.turn().prisoners[winner]),
                };
                Some(Reason { text, points: state.just_lost().to_vec() })
            }
            Goal::Count | Goal::LastPlay | Goal::KillAll => None,
        }
    }

    fn turn_cut_short(&self) -> Option<Reason> {
        let state = self.state();
        let (mover, action) = state.recent_actions().next().filter(|_| state.turn().actions == 0)?;
        let before = state.turn_at(state.ply() - 1);
        let allowed = self.rules().stones_allowed(before.number, self.topology().len());
        match action {
            Action::Pass if before.actions > 0 => {
                let mut earlier = state.clone();
                earlier.undo();
                Some(plain(match earlier.legal_actions().eq([Action::Pass]) {
                    true => format!("{mover}'s turn is over: it had no legal move left."),
                    false => format!("{mover} ended the turn."),
                }))
            }
            Action::Place(stone) if before.actions + 1 < allowed => {
                let chains = state.stopping_ataris(stone, mover);
                let mut points: Vec<Point> = chains.flat_map(|chain| state.board().stones(chain)).collect();
                points.sort_unstable();
                points.dedup();
                let name = self.topology().name(stone);
                let text = format!("{name} put the marked stones in atari, which ends {mover}'s turn.");
                (!points.is_empty()).then_some(Reason { text, points })
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_stopping_has_its_reason() {
        for (rules, actions, text, points) in [
            ("go", "C3", "", ""),
            ("go", "C3 pass pass", "2 passes in a row ended the game.", ""),
            ("progressive", "C3 D4 E5", "", ""),
            ("progressive", "C3 D4 pass", "white ended the turn.", ""),
            (
                "progressive_atari",
                "A1 B1",
                "B1 put the marked stones in atari, which ends white's turn.",
                "A1",
            ),
            // The turn was used up anyway.
            ("progressive_atari", "A1 C3 B1", "", ""),
            ("medusa board=medusa:4", "C3 pass", "black's turn is over: it had no legal move left.", ""),
            ("atari", "A1 B1 E5 A2", "white made the first capture.", "A1"),
            ("gonnect board=2", "A1 B1 A2", "black has connected two opposite sides.", ""),
            ("nogo board=line:2", "A1", "white has no legal move.", ""),
            (
                "go board=2 ko=none cycle=draw",
                "A1 B2 B1 A2 A1 B1 A1",
                "play has come back to the position after move 1 (black A1).",
                "",
            ),
        ] {
            let mut game = Game::new(rules.parse().unwrap()).unwrap();
            for name in actions.split(' ') {
                game.play(game.state().to_move(), Action::parse(name, game.topology()).unwrap()).unwrap();
            }
            let reason = game.reason().unwrap_or(plain(String::new()));
            let names: Vec<&str> = reason.points.iter().map(|&point| game.topology().name(point)).collect();
            assert_eq!((&*reason.text, &*names.join(" ")), (text, points), "{rules}: {actions}");
        }
    }
}
