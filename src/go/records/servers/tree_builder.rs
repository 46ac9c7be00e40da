//! Builds a record's tree, with the checks that the servers' formats share.

use crate::go::game::fixed_handicap;
use crate::go::records::grammar::{MAX_ITEMS, SyntaxError};
use crate::go::records::points::write_point;
use crate::go::records::tree::{NodeId, Tree};
use crate::go::records::warnings::Fidelity;
use crate::go::records::{excerpt, numbers};
use crate::go::rules::Colour;
use crate::go::topology::{Point, Shape, Topology};

/// A damaged file could otherwise have one for every line.
const MAX_WARNINGS: usize = 8;

/// A line's number and text.
pub type NumberedLine<'a> = (usize, &'a str);

/// A column and a row, from 0 at the top left.
pub type ColumnRow = (i32, i32);

pub fn line_error((number, text): NumberedLine, complaint: &str) -> String {
    format!("line {number}: `{}` {complaint}", excerpt(text))
}

pub struct TreeBuilder {
    tree: Tree,
    /// The root, then a node for each move.
    nodes: Vec<NodeId>,
    pub size: usize,
    /// By the file's own numbering.
    last_number: u32,
    to_move: Colour,
    setup: Vec<(Colour, String)>,
}

impl TreeBuilder {
    pub fn new() -> Self {
        let mut tree = Tree::of_go();
        // Clocks, ratings, chat and the like are not carried over.
        tree.fidelity = Fidelity::Partial;
        let nodes = vec![Tree::ROOT];
        TreeBuilder { tree, nodes, size: 19, last_number: 0, to_move: Colour::Black, setup: Vec::new() }
    }

    /// Gives the root a property, unless the text is empty.
    pub fn set(&mut self, name: &str, text: &str) {
        if !text.trim().is_empty() {
            self.tree.root_mut().set(name, text.trim());
        }
    }

    pub fn warn(&mut self, warning: String) {
        if self.tree.warnings.len() < MAX_WARNINGS {
            self.tree.warnings.push(warning);
        }
    }

    pub fn skip(&mut self, line: NumberedLine) {
        self.warn(line_error(line, "is not understood, and was skipped"));
    }

    pub fn moves(&self) -> usize {
        self.nodes.len() - 1
    }

    pub fn set_size(&mut self, text: &str) -> Result<(), String> {
        // The formats have one letter for each line.
        let size = numbers::count(text).filter(|size| (1..=25).contains(size));
        self.size = size.ok_or_else(|| format!("`{}` is no size from 1 to 25", excerpt(text)))?;
        self.set("SZ", &self.size.to_string());
        Ok(())
    }

    pub fn set_player(&mut self, colour: Colour, name: &str, rank: &str) {
        self.set(&format!("P{}", colour.initial()), name);
        self.set(&format!("{}R", colour.initial()), rank);
    }

    /// From a year, a month and a day, with anything or nothing between them.
    pub fn set_date(&mut self, text: &str) {
        let mut runs = text.split(|letter: char| !letter.is_ascii_digit()).filter(|run| !run.is_empty());
        let parts = match runs.next() {
            Some(run) if run.len() == 8 => Some((&run[..4], &run[4..6], &run[6..])),
            year => year.zip(runs.next()).zip(runs.next()).map(|((year, month), day)| (year, month, day)),
        };
        if let Some((year, month, day)) = parts.filter(|(year, ..)| year.len() == 4) {
            self.set("DT", &format!("{year}-{month:0>2}-{day:0>2}"));
        }
    }

    /// For the Korean servers, whose files name no rules. A komi of 7.5 marks the Chinese games that they relay.
    pub fn set_korean_komi(&mut self, komi: f64) {
        self.set("KM", &komi.to_string());
        self.set("RU", if komi == 7.5 { "Chinese" } else { "Korean" });
    }

    /// Sets out the stones where the Korean servers do, which is where GTP does.
    pub fn place_handicap(&mut self, stones: usize) -> Result<(), String> {
        if stones < 2 {
            return Ok(());
        }
        let topology = Topology::new(&Shape::Square { width: self.size as _, height: self.size as _ });
        let mut points: Vec<Point> = fixed_handicap(&topology, stones)
            .ok_or_else(|| format!("a handicap of {stones} stones has no usual points on this board"))?;
        points.sort_unstable();
        self.set("HA", &stones.to_string());
        self.setup = points.into_iter().map(|point| (Colour::Black, write_point(&topology, point))).collect();
        self.to_move = Colour::White;
        Ok(())
    }

    pub fn add_stone(&mut self, line: NumberedLine, colour: Colour, place: ColumnRow) -> Result<(), String> {
        if self.moves() > 0 || self.setup.len() >= self.size * self.size {
            return Err(line_error(line, "sets a stone where the game has begun, or the board is full"));
        }
        self.setup.push((colour, self.point(line, place)?));
        self.to_move = colour.opponent();
        Ok(())
    }

    /// Adds move `number`, counted from 1. With no colour it is the next in turn's, and with no place a pass.
    pub fn play(
        &mut self,
        line: NumberedLine,
        number: u32,
        colour: Option<Colour>,
        place: Option<ColumnRow>,
    ) -> Result<(), String> {
        self.count(line, number);
        let colour = colour.unwrap_or(self.to_move);
        let point = place.map(|place| self.point(line, place)).transpose()?;
        let node = self.add_move(self.nodes[self.moves()], colour, point.unwrap_or_default())?;
        self.nodes.push(node);
        self.to_move = colour.opponent();
        Ok(())
    }

    /// Takes note of a line's number, which should be the next.
    pub fn count(&mut self, line: NumberedLine, number: u32) {
        let last = std::mem::replace(&mut self.last_number, number);
        if number != last.wrapping_add(1) {
            self.warn(format!("line {}: move {number} follows move {last}, so moves may be missing", line.0));
        }
    }

    fn add_move(&mut self, parent: NodeId, colour: Colour, point: String) -> Result<NodeId, String> {
        if 2 * self.tree.nodes().len() > MAX_ITEMS {
            return Err(SyntaxError::TooLarge.to_string());
        }
        let node = self.tree.add_child(parent);
        self.tree[node].set(&colour.initial().to_string(), point);
        Ok(node)
    }

    /// Adds a line of play from the start of the finished game, with `text` at its end. `None` is a pass.
    pub fn add_variation(
        &mut self,
        moves: &[(NumberedLine, Option<(Colour, ColumnRow)>)],
        text: &str,
    ) -> Result<(), String> {
        let (mut node, mut colour) =
            (Tree::ROOT, if self.setup.is_empty() { Colour::White } else { Colour::Black });
        for &(line, stone) in moves {
            colour = stone.map_or(colour.opponent(), |(colour, _)| colour);
            let point = stone.map(|(_, place)| self.point(line, place)).transpose()?.unwrap_or_default();
            let is_same = |&child: &NodeId| self.tree[child].moves().eq([(colour, point.clone())]);
            node = match self.tree[node].children().iter().copied().find(is_same) {
                Some(child) => child,
                // A first child of the last move would lengthen the game itself.
                None if node == self.nodes[self.moves()] => break,
                None => self.add_move(node, colour, point)?,
            };
        }
        self.tree[node].add_comment(text);
        Ok(())
    }

    fn point(&self, line: NumberedLine, (column, row): ColumnRow) -> Result<String, String> {
        let letter = |at: i32| (0..self.size as i32).contains(&at).then(|| char::from(b'a' + at as u8));
        let letters: Option<String> = [column, row].into_iter().map(letter).collect();
        letters.ok_or_else(|| line_error(line, "is off the board"))
    }

    /// Comments on the position after that many moves, if the game has so many.
    pub fn comment(&mut self, moves: usize, text: &str) {
        if let Some(&node) = self.nodes.get(moves) {
            self.tree[node].add_comment(text);
        }
    }

    /// `announced` is the file's own count of its moves.
    pub fn finish(mut self, announced: Option<usize>) -> Tree {
        if let Some(announced) = announced.filter(|&announced| announced > self.moves()) {
            self.warn(format!("the file announces {announced} moves, and holds {}", self.moves()));
        }
        for (name, colour) in [("AB", Colour::Black), ("AW", Colour::White)] {
            let stones = self.setup.iter().filter(|(owner, _)| *owner == colour);
            self.tree.root_mut().set_all(name, stones.map(|(_, point)| point));
        }
        self.tree
    }
}
