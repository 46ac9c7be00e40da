//! Boards given as a list of edges.

use std::fmt;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{MAX_DEGREE, MAX_POINTS, Point, TopologyParts};

const MAX_FILE_BYTES: u64 = 4 << 20;
/// A chain's liberties are counted once per edge, in 16 bits.
const MAX_EDGES: usize = 32_000;
const MAX_NAME_CHARACTERS: usize = 32;
/// Words that commands accept where a point could stand.
const RESERVED: [&str; 9] =
    ["PASS", "SWAP", "RESIGN", "BLACK", "WHITE", "RED", "TO_MOVE", "TURN", "CAPTURES"];

/// Named points and undirected edges. Points are numbered as they first appear.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    file: Option<String>,
    names: Vec<String>,
    neighbours: Vec<Vec<Point>>,
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names && self.neighbours == other.neighbours
    }
}

impl Graph {
    /// Reads a file with one edge or one lone point a line.
    pub(super) fn read(file: &str) -> Result<Self, String> {
        let text = crate::files::read_text(Path::new(file), MAX_FILE_BYTES)
            .map_err(|error| format!("cannot read the graph file {file}: {error}"))?;
        let graph = Self::from_lines(&text).map_err(|cause| format!("graph file {file}: {cause}"))?;
        Ok(Self { file: Some(file.to_owned()), ..graph })
    }

    pub(super) fn from_lines(text: &str) -> Result<Self, String> {
        let uncommented = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        Self::build(uncommented.map(str::split_whitespace), "line")
    }

    /// Reads `a/b,b/c,lone`.
    pub(super) fn inline(text: &str) -> Result<Self, String> {
        Self::build(text.split(',').map(|edge| edge.split('/')), "edge")
    }

    fn build<'a>(
        entries: impl Iterator<Item = impl Iterator<Item = &'a str>>,
        unit: &str,
    ) -> Result<Self, String> {
        let mut builder = GraphBuilder::default();
        for (at, names) in entries.enumerate() {
            builder.add(names).map_err(|cause| format!("{unit} {}: {cause}", at + 1))?;
        }
        builder.graph.neighbours.iter_mut().for_each(|list| list.sort_unstable());
        if builder.graph.names.is_empty() { Err("it has no points".to_owned()) } else { Ok(builder.graph) }
    }

    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn without_file(&self) -> Self {
        Self { file: None, ..self.clone() }
    }

    pub(super) fn parts(&self) -> TopologyParts {
        let Self { names, neighbours, .. } = self.clone();
        TopologyParts { names, neighbours, ..TopologyParts::default() }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            return write!(out, "graph:{file}");
        }
        // Each point comes after all earlier ones, so reading this back keeps the numbering.
        let mut entries = Vec::new();
        for (point, (name, near)) in self.names.iter().zip(&self.neighbours).enumerate() {
            let earlier = near.iter().map(|&other| usize::from(other)).filter(|&other| other < point);
            let before = entries.len();
            entries.extend(earlier.map(|other| format!("{}/{name}", self.names[other])));
            if entries.len() == before {
                entries.push(name.clone());
            }
        }
        write!(out, "edges:{}", entries.join(","))
    }
}

#[derive(Default)]
struct GraphBuilder {
    graph: Graph,
    by_name: FxHashMap<String, Point>,
    edges: usize,
}

impl GraphBuilder {
    fn add<'a>(&mut self, mut names: impl Iterator<Item = &'a str>) -> Result<(), String> {
        match (names.next(), names.next(), names.next()) {
            (None, ..) => Ok(()),
            (Some(lone), None, _) => self.point(lone).map(drop),
            (Some(a), Some(b), None) => {
                let (a, b) = (self.point(a)?, self.point(b)?);
                self.join(a, b)
            }
            _ => Err("expected one or two point names".to_owned()),
        }
    }

    fn point(&mut self, name: &str) -> Result<Point, String> {
        let name = name.to_uppercase();
        if let Some(&point) = self.by_name.get(&name) {
            return Ok(point);
        }
        if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) {
            return Err(format!("a point's name has 1 to {MAX_NAME_CHARACTERS} characters"));
        }
        if !name.chars().all(|letter| letter.is_alphanumeric() || "_-.'".contains(letter)) {
            return Err(format!("the name {name:?} may hold only letters, digits and _ - . '"));
        }
        if RESERVED.contains(&name.as_str()) {
            return Err(format!("{name} is a word of the protocol and cannot name a point"));
        }
        if self.graph.names.len() == MAX_POINTS {
            return Err(format!("more than the limit of {MAX_POINTS} points"));
        }
        let point = self.graph.names.len() as Point;
        self.by_name.insert(name.clone(), point);
        self.graph.names.push(name);
        self.graph.neighbours.push(Vec::new());
        Ok(point)
    }

    fn join(&mut self, a: Point, b: Point) -> Result<(), String> {
        if a == b {
            return Err(format!("{} is joined to itself", self.graph.names[usize::from(a)]));
        }
        if self.graph.neighbours[usize::from(a)].contains(&b) {
            return Ok(());
        }
        self.edges += 1;
        if self.edges > MAX_EDGES {
            return Err(format!("more than the limit of {MAX_EDGES} edges"));
        }
        for (from, to) in [(usize::from(a), b), (usize::from(b), a)] {
            self.graph.neighbours[from].push(to);
            if self.graph.neighbours[from].len() > MAX_DEGREE {
                let name = &self.graph.names[from];
                return Err(format!("{name} has more than the limit of {MAX_DEGREE} neighbours"));
            }
        }
        Ok(())
    }
}
