//! Making up fights to learn from: a group from a real game, changed a stone at a time until its fate hangs on a move.

use std::sync::Arc;

use crate::go::board::Board;
use crate::go::game::{Action, Event, Game};
use crate::go::random::Random;
use crate::go::rules::Rules;
use crate::go::tactics::benson::pass_alive;
use crate::go::topology::Point;
use crate::network::graph::GraphNetwork;
use crate::solver::local::region::{self, EnclosedArea, REACH};
use crate::solver::local::{Aim, Fight, FightEvaluator, KoRules, Position, Question, Side};

/// The most changes to one group.
const CHANGES: usize = 10;
/// Regions above this size are slow and teach little more, so the larger one is, the likelier it is skipped.
const USUAL_POINTS: f32 = 48.0;

/// A board, and a question about some of its chains.
#[derive(Clone)]
pub struct GeneratedProblem {
    board: Board,
    /// It names only some stones of those chains, since others may have been added.
    question: Question,
}

impl GeneratedProblem {
    /// A group at some point of a game, if the one that is drawn will do.
    pub fn from_game(game: &Game, random: &mut Random) -> Option<Self> {
        let (mut board, events) = (game.state().board().clone(), game.events());
        if random.percent(70) {
            let length = events.len() / 6 + random.below(events.len() * 5 / 6 + 1);
            board.edit(&board.topology().points().map(|point| (point, None)).collect::<Vec<_>>());
            for event in &events[..length.min(events.len())] {
                if let Event::Move { colour, action: Action::Place(point), .. } = *event
                    && board.is_empty(point)
                {
                    board.play(point, colour);
                }
            }
        }
        let (aim, alive) =
            (if random.percent(18) { Aim::FiveLiberties } else { Aim::Live }, pass_alive(&board, false));
        let wants_enclosed = aim == Aim::Live && random.percent(70);
        let wants_race = wants_enclosed && random.percent(30);
        let is_racing = |head: Point| {
            board.chain_size(head) >= 3
                && EnclosedArea::of(&board, head).is_some_and(|area| !area.has_room(&board, |_| true))
        };
        let weight = |&head: &Point| {
            let (size, liberties) = (board.chain_size(head) as f32, board.liberties_up_to(head, 8).len());
            if alive[usize::from(head)].is_some() {
                0.0
            } else if wants_race {
                let mut near = board.stones(head).flat_map(|stone| board.topology().neighbours(stone));
                let is_rival =
                    |&at: &Point| !board.is_empty(at) && board.cell(at) != board.cell(head) && is_racing(at);
                if is_racing(head) && near.any(is_rival) { size.min(8.0) } else { 0.0 }
            } else if wants_enclosed {
                let is_low = |area: &EnclosedArea| {
                    area.empties.iter().any(|&point| board.topology().sides(point) != 0)
                };
                let area = EnclosedArea::of(&board, head)
                    .filter(|area| area.empties.len() >= 4 && area.stones.len() >= 4);
                area.map_or(0.02, |area| {
                    size.min(6.0) / area.stones.len() as f32 * if is_low(&area) { 4.0 } else { 1.0 }
                })
            } else {
                f32::from(liberties <= if aim == Aim::Live { 6 } else { 4 }) * size.min(3.0)
            }
        };
        let weighted: Vec<(Point, f32)> = board.chains().map(|head| (head, weight(&head))).collect();
        let head = random.weighted(&weighted, |&(_, weight)| weight)?.0;
        let (mut question, group) =
            (Question::about(&board, head, aim), EnclosedArea::of(&board, head).map(|area| area.stones));
        if let Some(group) = group.as_ref().filter(|_| question.aim == Aim::Live && random.percent(50)) {
            let least = 1 + random.below(3);
            question.points.extend(group.iter().filter(|&&stone| board.chain_size(stone) >= least));
        }
        let mut problem = Self { board, question };
        if random.percent(50) {
            problem.isolate(group.unwrap_or_else(|| problem.question.points.clone()), 2 + random.below(3));
        }
        Some(problem)
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Clears all but the stones within so many `steps` of the `group`, as a book does.
    fn isolate(&mut self, mut group: Vec<Point>, steps: usize) {
        let topology = self.board.topology().clone();
        for _ in 0..steps {
            group.extend(
                group.iter().flat_map(|&point| topology.neighbours(point)).copied().collect::<Vec<_>>(),
            );
            group.sort_unstable();
            group.dedup();
        }
        let far = topology.points().filter(|point| group.binary_search(point).is_err());
        self.board.edit(&far.map(|point| (point, None)).collect::<Vec<_>>());
    }

    /// The same board at a later `position` of one of its fights.
    pub fn at(&self, fight: &Fight, position: &Position) -> Self {
        Self { board: fight.board_at(&self.board, position), question: self.question.clone() }
    }

    /// `None` if nothing is left at stake.
    fn fight(&self, reach: usize, max_points: usize) -> Option<Fight> {
        let board = &self.board;
        let stones =
            self.question.points.iter().filter(|&&stone| board.stone(stone) == Some(self.question.owner));
        let mut points: Vec<Point> = stones.flat_map(|&stone| board.stones(stone)).collect();
        points.sort_unstable();
        points.dedup();
        let question = Question { points, ..self.question.clone() };
        let region = (!question.points.is_empty()).then(|| region::open(board, &question, &[], reach))?;
        (region.members.len() <= max_points)
            .then(|| Fight::new(region, &question, KoRules::in_play(&Rules::default())))
    }

    /// Changes one point near the target, in a way that is likely to help `side`.
    fn change(&mut self, fight: &Fight, evaluator: &mut FightEvaluator, side: Side, random: &mut Random) {
        let (region, colour) = (&fight.region, fight.question.colour_of(side));
        let near = (0..2 + random.below(2)).fold(region.target, |near, _| near | region.around(near));
        let any = |set, random: &mut Random| {
            let points: Vec<Point> = region.points_of(set & near).collect();
            points.get(random.below(points.len())).copied()
        };
        let point = match random.below(10) {
            0..4 => any(fight.start.of(side.other()), random)
                .inspect(|&stone| self.board.edit(&[(stone, None)]))
                .filter(|_| random.percent(25)),
            4..6 => any(fight.empty(&fight.start), random),
            _ => {
                let opinion = evaluator.evaluate(fight, &fight.start.handed_to(side)).0;
                random
                    .weighted(&opinion.moves, |&(_, share)| share.sqrt())
                    .and_then(|&(choice, _)| fight.point(choice))
            }
        };
        if let Some(point) = point.filter(|&point| !self.board.is_suicide(point, colour)) {
            self.board.play(point, colour);
        }
    }

    /// Makes at least so many `changes`, and then more until the `network` thinks that the first move matters, or
    /// does not know what to think.
    pub fn unsettle(
        &mut self,
        changes: usize,
        network: &Arc<GraphNetwork>,
        random: &mut Random,
    ) -> Option<(Fight, FightEvaluator)> {
        let reach = REACH - 1 + random.below(5).div_ceil(3);
        let max_points = (USUAL_POINTS / libm::powf(0.04 + random.fraction(), 0.4)) as usize;
        for change in 0..CHANGES {
            let mut fight = self.fight(reach, max_points)?;
            let mut evaluator = FightEvaluator::new(Some(network), &self.board, &fight);
            let ending = fight.ending(&fight.start).map(|grade| grade.value());
            let [best, worst] = Side::BOTH.map(|side| {
                ending.unwrap_or_else(|| evaluator.evaluate(&fight, &fight.start.handed_to(side)).0.value)
            });
            let doubts = [best, worst].map(|worth| 4.0 * worth * (1.0 - worth));
            if change >= changes
                && ending.is_none()
                && random.fraction() < 0.25 * (best - worst) + doubts[0].max(doubts[1])
            {
                fight.start.mover = Side::BOTH
                    [usize::from(random.fraction() * (doubts[0] + doubts[1] + 0.2) > doubts[0] + 0.1)];
                return Some((fight, evaluator));
            }
            let is_alive = best + worst + 0.6 * random.fraction() > 1.3;
            self.change(&fight, &mut evaluator, if is_alive { Side::Attacker } else { Side::Owner }, random);
        }
        None
    }
}
