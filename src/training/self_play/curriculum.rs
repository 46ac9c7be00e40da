//! Which game to play next, and on what board.
//!
//! A game on half the points costs a quarter as much, and teaches much the same about fights. So each game is also
//! played on smaller boards, whose share of the work falls as the run goes on.

use crate::go::game::{Game, GameError};
use crate::go::rules::Rules;

/// Boards are made smaller down to about this many points, by about this ratio at a time.
const SMALLEST: usize = 36;
const RATIO: f32 = 0.62;
/// A board of up to this many points is cheap enough to be the main one from the start.
const CHEAP: usize = 100;
/// The largest board for gating matches, if there is a choice.
const MAX_GATING_POINTS: usize = 180;

/// Rules to be learnt.
#[derive(Clone, Debug)]
pub struct WeightedRules {
    pub rules: Rules,
    /// Its part of the work, beside that of the other rules.
    pub share: f32,
}

struct ScheduledGame {
    game: Game,
    /// Which of the [`WeightedRules`] it is played for.
    subject: usize,
    /// Its part of the work at the start of the run, and at the end.
    shares: [f32; 2],
    /// What its last episode cost, and when its next is due, in work divided by its share.
    cost: f64,
    due: f64,
}

pub struct Curriculum {
    games: Vec<ScheduledGame>,
}

/// The game, and then the same on smaller and smaller boards.
fn on_smaller_boards(rules: &Rules) -> Result<Vec<Game>, GameError> {
    let (mut games, mut board) = (vec![Game::new(rules.clone())?], rules.board.clone());
    let mut most = RATIO * board.points() as f32;
    while let Some(smaller) = board.smaller().filter(|smaller| smaller.points() >= SMALLEST) {
        board = smaller;
        if board.points() as f32 <= most {
            most = RATIO * board.points() as f32;
            games.extend(Game::new(Rules { board: board.clone(), ..rules.clone() }));
        }
    }
    Ok(games)
}

impl Curriculum {
    pub fn new(weighted: &[WeightedRules]) -> Result<Self, GameError> {
        let mut entries = Vec::new();
        for (subject, WeightedRules { rules, share }) in weighted.iter().enumerate() {
            let games = on_smaller_boards(rules)?;
            let points = |game: &Game| game.topology().len() as f32;
            // At first the work centres on cheap boards. In the end half of it goes to the real one.
            let early = |game: &Game| (points(game) / CHEAP as f32).min(CHEAP as f32 / points(game)).powi(2);
            let total: f32 = games.iter().map(early).sum();
            for (rank, game) in games.iter().enumerate() {
                let late = if rank == 0 { 0.5 } else { 0.0 } + 0.5 * early(game) / total;
                let shares = [early(game) / total, late].map(|part| part * share);
                let cost = 20.0 * f64::from(points(game)).powi(2);
                let due = cost / f64::from(shares[0]);
                entries.push(ScheduledGame { game: game.clone(), subject, shares, cost, due });
            }
        }
        Ok(Self { games: entries })
    }

    /// The game that is furthest behind its share of the work, and its index.
    pub fn next(&mut self, progress: f32) -> (usize, Game) {
        let by_due =
            |a: &(usize, &mut ScheduledGame), b: &(usize, &mut ScheduledGame)| a.1.due.total_cmp(&b.1.due);
        let (number, entry) = self.games.iter_mut().enumerate().min_by(by_due).expect("there is a subject");
        let [early, late] = entry.shares;
        entry.due += entry.cost / f64::from(early + (late - early) * (1.5 * progress).min(1.0));
        (number, entry.game.clone())
    }

    /// Notes what an episode cost, in points evaluated.
    pub fn charge(&mut self, entry: usize, cost: f64) {
        let usual = &mut self.games[entry].cost;
        *usual += 0.3 * (cost.max(1.0) - *usual);
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rules> {
        self.games.iter().map(|entry| entry.game.rules())
    }

    /// One game for each of the rules to be learnt.
    pub fn gating_games(&self) -> Vec<Game> {
        let choose = |sizes: &[ScheduledGame]| {
            let affordable = sizes.iter().find(|entry| entry.game.topology().len() <= MAX_GATING_POINTS);
            affordable.or(sizes.last()).map(|entry| entry.game.clone())
        };
        self.games.chunk_by(|a, b| a.subject == b.subject).filter_map(choose).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smaller_boards_are_used_where_the_rules_allow() {
        let boards = |rules: &str| -> Vec<String> {
            let games = on_smaller_boards(&rules.parse().unwrap()).unwrap();
            games.iter().map(|game| game.rules().board.to_string()).collect()
        };
        assert_eq!(boards("go"), ["square:19", "square:14", "square:11", "square:8", "square:6"]);
        assert_eq!(boards("medusa"), ["medusa:10", "medusa:6"]);
        assert_eq!(boards("tibetan"), ["square:17"]);
        assert_eq!(boards("alak"), ["line:11"]);
    }

    #[test]
    fn work_is_divided_by_the_shares_whatever_a_game_costs() {
        let subject = |(rules, share): (&str, f32)| WeightedRules { rules: rules.parse().unwrap(), share };
        let mut curriculum = Curriculum::new(&[("alak", 1.0), ("go board=5", 3.0)].map(subject)).unwrap();
        let mut work = [0.0; 2];
        for _ in 0..5000 {
            let (entry, _) = curriculum.next(0.5);
            let cost = [1000.0, 20_000.0][entry];
            curriculum.charge(entry, cost);
            work[entry] += cost;
        }
        assert!((2.9..3.1).contains(&(work[1] / work[0])), "{work:?}");
    }
}
