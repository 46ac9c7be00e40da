//! A second implementation of the rules that shares nothing with the first.
//!
//! It keeps every position whole, and answers every question about a chain with a fresh flood fill.

use std::collections::BTreeSet;

pub const COLOURS: [&str; 3] = ["black", "white", "red"];

/// Each point's stone, as an index into [`COLOURS`].
type Position = Vec<Option<usize>>;

/// Named points and their neighbours.
pub struct Board {
    /// As a rules string gives it.
    pub description: String,
    pub names: Vec<String>,
    neighbours: Vec<Vec<usize>>,
}

type Cell = (i32, i32);

impl Board {
    fn new(
        description: String,
        cells: Vec<Cell>,
        letters: &str,
        touch: impl Fn(Cell, Cell) -> bool,
    ) -> Board {
        let names = cells.iter().map(|&(x, y)| format!("{}{y}", &letters[x as usize - 1..][..1])).collect();
        let around = |&cell: &Cell| (0..cells.len()).filter(|&other| touch(cell, cells[other])).collect();
        Board { description, names, neighbours: cells.iter().map(around).collect() }
    }

    /// `kind` is `square`, `cylinder` or `torus`.
    pub fn grid(kind: &str, width: i32, height: i32) -> Board {
        let cells = (1..=width).flat_map(|x| (1..=height).map(move |y| (x, y))).collect();
        let gap = |a: i32, b: i32, length: i32, wraps| {
            (a - b).abs().min(if wraps { length - (a - b).abs() } else { length })
        };
        Board::new(format!("{kind}:{width}x{height}"), cells, "ABCDEFGHJ", |a, b| {
            gap(a.0, b.0, width, kind != "square") + gap(a.1, b.1, height, kind == "torus") == 1
        })
    }

    pub fn hex(side: i32) -> Board {
        let rhombus = (1..2 * side).flat_map(|x| (1..2 * side).map(move |y| (x, y)));
        let cells = rhombus.filter(|(x, y)| side < x + y && x + y < 3 * side).collect();
        Board::new(format!("hex:{side}"), cells, "ABCDEFGHI", |a, b| {
            let (dx, dy) = (a.0 - b.0, a.1 - b.1);
            dx.abs() + dy.abs() + (dx + dy).abs() == 2
        })
    }

    /// The chain or empty region that holds `start`, and the points next to it.
    fn flood(&self, position: &Position, start: usize) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let (mut inside, mut border, mut todo) = (BTreeSet::from([start]), BTreeSet::new(), vec![start]);
        while let Some(point) = todo.pop() {
            for &next in &self.neighbours[point] {
                if position[next] != position[start] {
                    border.insert(next);
                } else if inside.insert(next) {
                    todo.push(next);
                }
            }
        }
        (inside, border)
    }
}

/// The values of the keys of the same names.
#[derive(Debug)]
pub struct Rules {
    pub players: usize,
    pub suicide: bool,
    pub capture: &'static str,
    pub ko: &'static str,
    pub recapture: &'static str,
    pub cycle: &'static str,
    pub series: &'static str,
    pub passes_to_end: usize,
}

/// A position and the move that made it.
#[derive(Clone)]
struct Moment {
    position: Position,
    mover: usize,
    by_play: bool,
}

#[derive(Clone)]
pub struct Game<'a> {
    board: &'a Board,
    rules: &'a Rules,
    history: Vec<Moment>,
    /// Positions, each with its player to move, that would close a cycle.
    situations: Vec<(Position, usize)>,
    pub to_move: usize,
    turn: usize,
    placed: usize,
    passes: usize,
    /// The stones lost through the last move.
    pub captured: BTreeSet<usize>,
    /// `draw` or `no_result`, once a cycle has ended the game.
    cycled: Option<&'static str>,
}

impl<'a> Game<'a> {
    pub fn new(board: &'a Board, rules: &'a Rules) -> Game<'a> {
        let position = vec![None; board.names.len()];
        Game {
            board,
            rules,
            situations: vec![(position.clone(), 0)],
            history: vec![Moment { position, mover: rules.players - 1, by_play: false }],
            to_move: 0,
            turn: 1,
            placed: 0,
            passes: 0,
            captured: BTreeSet::new(),
            cycled: None,
        }
    }

    pub fn position(&self) -> &Position {
        &self.history[self.history.len() - 1].position
    }

    pub fn is_over(&self) -> bool {
        self.cycled.is_some() || self.passes >= self.rules.passes_to_end
    }

    fn end_turn(&mut self) {
        (self.to_move, self.turn, self.placed) = ((self.to_move + 1) % self.rules.players, self.turn + 1, 0);
    }

    pub fn after_pass(&self) -> Game<'a> {
        let mut next = self.clone();
        // A pass that only cuts a series short is no move.
        if self.placed == 0 {
            next.passes += 1;
            next.captured.clear();
            next.history.push(Moment {
                position: self.position().clone(),
                mover: self.to_move,
                by_play: false,
            });
        }
        next.end_turn();
        if self.rules.cycle == "no_result" {
            next.situations.clear();
        }
        next.situations.push((self.position().clone(), next.to_move));
        next
    }

    /// The stones of the chain on `point`, if it has too few liberties to stay.
    fn doomed(&self, position: &Position, point: usize) -> BTreeSet<usize> {
        let (stones, border) = self.board.flood(position, point);
        let liberties = border.iter().filter(|&&point| position[point].is_none()).count();
        if liberties <= usize::from(self.rules.capture == "atari") { stones } else { BTreeSet::new() }
    }

    /// The position after the play and the stones that it removes, unless it is a forbidden suicide.
    fn resolve(&self, point: usize) -> Option<(Position, BTreeSet<usize>)> {
        let without = |position: &Position, gone: &BTreeSet<usize>| -> Position {
            (0..position.len()).map(|point| position[point].filter(|_| !gone.contains(&point))).collect()
        };
        let mut placed = self.position().clone();
        placed[point] = Some(self.to_move);
        let is_enemy = |&&next: &&usize| placed[next].is_some_and(|colour| colour != self.to_move);
        let enemies = self.board.neighbours[point].iter().filter(is_enemy);
        let theirs: BTreeSet<_> = enemies.flat_map(|&stone| self.doomed(&placed, stone)).collect();
        let cleared = without(&placed, &theirs);
        let (mine, may_die) = match self.rules.capture {
            "one_eyed" => (self.doomed(&placed, point), false),
            "simultaneous" => (self.doomed(&placed, point), self.rules.suicide || !theirs.is_empty()),
            _ => (self.doomed(&cleared, point), self.rules.suicide),
        };
        (mine.is_empty() || may_die).then(|| (without(&cleared, &mine), &theirs | &mine))
    }

    fn forbids(&self, rule: &str, position: &Position) -> bool {
        let history = &self.history;
        let mut repeats = history.iter().filter(|moment| moment.position == *position);
        match rule {
            "simple" => history.len() > 1 && history[history.len() - 2].position == *position,
            "simple_strict" => history
                .iter()
                .rposition(|moment| moment.by_play)
                .is_some_and(|at| history[at - 1].position == *position),
            "positional" => repeats.next().is_some(),
            "situational" => repeats.any(|moment| moment.mover == self.to_move),
            "natural_situational" => repeats.any(|moment| moment.mover == self.to_move && moment.by_play),
            _ => false,
        }
    }

    /// The game after a stone on `point`, if that is legal.
    pub fn after_play(&self, point: usize) -> Option<Game<'a>> {
        if self.position()[point].is_some() {
            return None;
        }
        let (mut position, mut captured) = self.resolve(point)?;
        let answers_capture = !captured.is_empty() && !self.captured.is_empty();
        let banned = match self.rules.recapture {
            "delayed" => self.captured.contains(&point),
            "stoical" => answers_capture,
            "stoical_larger" => answers_capture && captured.len() <= self.captured.len(),
            rule => self.forbids(rule, &position),
        };
        if self.rules.ko == "geneva" && self.forbids("positional", &position) {
            position[point] = None;
            captured.insert(point);
        }
        if banned || position == *self.position() || self.forbids(self.rules.ko, &position) {
            return None;
        }

        let mut next = Game { captured, passes: 0, placed: self.placed + 1, ..self.clone() };
        next.history.push(Moment { position: position.clone(), mover: self.to_move, by_play: true });
        let allowance = match self.rules.series {
            "1234" => self.turn,
            "1222" => self.turn.min(2),
            digits => usize::from(digits.as_bytes()[(self.turn - 1) % digits.len()] - b'0'),
        };
        if next.placed == allowance {
            next.end_turn();
        }
        let situation = (position, next.to_move);
        if self.rules.cycle != "continue" && self.situations.contains(&situation) {
            next.cycled = Some(self.rules.cycle);
        }
        next.situations.push(situation);
        Some(next)
    }

    /// Each player's stones, plus the empty points that reach no other colour.
    pub fn areas(&self) -> Vec<usize> {
        let position = self.position();
        let mut areas = vec![0; self.rules.players];
        for point in 0..position.len() {
            let reached: BTreeSet<usize> = match position[point] {
                Some(colour) => [colour].into(),
                None => {
                    self.board.flood(position, point).1.iter().filter_map(|&stone| position[stone]).collect()
                }
            };
            if let [owner] = Vec::from_iter(reached)[..] {
                areas[owner] += 1;
            }
        }
        areas
    }

    /// In the words of `kalpa-result`, with no komi.
    pub fn result(&self) -> &'static str {
        let areas = self.areas();
        let leaders: Vec<_> =
            (0..areas.len()).filter(|&colour| Some(&areas[colour]) == areas.iter().max()).collect();
        match (self.cycled, &leaders[..]) {
            (Some(result), _) => result,
            _ if !self.is_over() => "ongoing",
            (_, &[winner]) => COLOURS[winner],
            _ => "draw",
        }
    }
}
