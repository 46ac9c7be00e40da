//! The kinds of board, as a rules string names them.

use std::fmt;
use std::sync::Arc;

use nom::character::complete::{one_of, u32 as number};
use nom::combinator::{all_consuming, opt};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::Graph;

/// The longest side of a square grid: the most that SGF can hold.
pub const MAX_SIDE: u32 = 52;

/// A board description that is known to be buildable.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Square {
        width: u8,
        height: u8,
    },
    /// Both pairs of opposite sides are joined.
    Torus {
        width: u8,
        height: u8,
    },
    /// The left and right sides are joined.
    Cylinder {
        width: u8,
        height: u8,
    },
    Hex {
        side: u8,
    },
    Honeycomb {
        side: u8,
    },
    Medusa {
        side: u8,
    },
    /// Its layers lie side by side, so that a point still has a column and a row.
    Cube {
        side: u8,
    },
    Graph(Arc<Graph>),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ShapeError {
    #[error("unknown board kind `{0}`")]
    Kind(String),
    #[error("`{text}` needs {wanted}")]
    Size { text: String, wanted: String },
    #[error("a graph file cannot be named here; give its edges as `edges:a/b,b/c`")]
    FileNotAllowed,
    #[error("{0}")]
    Graph(String),
}

fn size(text: &str) -> IResult<&str, (u32, Option<u32>)> {
    all_consuming((number, opt(preceded(one_of("xX"), number)))).parse(text)
}

impl Shape {
    pub const KINDS: [&str; 10] =
        ["square", "line", "torus", "cylinder", "hex", "honeycomb", "medusa", "cube", "graph", "edges"];

    /// Reads `square:19`, `hex:6` and the like. A bare size is a square board.
    pub fn parse(text: &str, may_read_files: bool) -> Result<Self, ShapeError> {
        let bare = if size(text).is_ok() { ("square", text) } else { (text, "") };
        let (kind, rest) = text.split_once(':').unwrap_or(bare);
        let refuse = |wanted: String| ShapeError::Size { text: text.to_owned(), wanted };
        let rectangle = || {
            let sides = size(rest).ok().map(|(_, (width, height))| (width, height.unwrap_or(width)));
            match sides {
                Some((width @ 1..=MAX_SIDE, height @ 1..=MAX_SIDE)) => Ok((width as u8, height as u8)),
                _ => Err(refuse(format!("a size such as 19 or 9x13, with sides from 1 to {MAX_SIDE}"))),
            }
        };
        // These limits keep every column and row within SGF's 52.
        let side = |most: u32| match size(rest) {
            Ok((_, (side, None))) if (1..=most).contains(&side) => Ok(side as u8),
            _ => Err(refuse(format!("one number from 1 to {most}"))),
        };
        Ok(match kind.to_ascii_lowercase().as_str() {
            "square" => rectangle().map(|(width, height)| Self::Square { width, height })?,
            "torus" => rectangle().map(|(width, height)| Self::Torus { width, height })?,
            "cylinder" => rectangle().map(|(width, height)| Self::Cylinder { width, height })?,
            "line" => Self::Square { width: side(MAX_SIDE)?, height: 1 },
            "hex" => Self::Hex { side: side(MAX_SIDE / 2)? },
            "honeycomb" => Self::Honeycomb { side: side(MAX_SIDE / 4)? },
            "medusa" => match side(MAX_SIDE / 2)? {
                side if side % 2 == 0 => Self::Medusa { side },
                _ => return Err(refuse("an even side".to_owned())),
            },
            "cube" => Self::Cube { side: side(MAX_SIDE.isqrt())? },
            "graph" if !may_read_files => return Err(ShapeError::FileNotAllowed),
            "graph" => Self::Graph(Arc::new(Graph::read(rest).map_err(ShapeError::Graph)?)),
            "edges" => Self::Graph(Arc::new(Graph::inline(rest).map_err(ShapeError::Graph)?)),
            _ => return Err(ShapeError::Kind(kind.to_owned())),
        })
    }

    /// The board that a graph file with these contents describes.
    pub fn from_graph_file(bytes: &[u8]) -> Result<Self, ShapeError> {
        let graph = Graph::from_lines(&crate::files::decode_text(bytes)).map_err(ShapeError::Graph)?;
        Ok(Self::Graph(Arc::new(graph)))
    }

    /// The width and height of a square, torus or cylinder board.
    pub fn grid(&self) -> Option<(usize, usize)> {
        match *self {
            Self::Square { width, height }
            | Self::Torus { width, height }
            | Self::Cylinder { width, height } => Some((width.into(), height.into())),
            _ => None,
        }
    }

    /// The width and height of a plain square or rectangular board.
    pub fn square(&self) -> Option<(usize, usize)> {
        self.grid().filter(|_| matches!(self, Self::Square { .. }))
    }

    /// Whether the left side is joined to the right, and whether the top is joined to the bottom.
    pub fn wraps(&self) -> [bool; 2] {
        [matches!(self, Self::Torus { .. } | Self::Cylinder { .. }), matches!(self, Self::Torus { .. })]
    }

    /// Whether its rows and columns meet at 60 degrees.
    pub fn is_hexagonal(&self) -> bool {
        matches!(self, Self::Hex { .. } | Self::Honeycomb { .. } | Self::Medusa { .. })
    }

    /// The highest column and row in the points' names. Graphs have none.
    pub fn extent(&self) -> Option<(usize, usize)> {
        match *self {
            Self::Hex { side } | Self::Medusa { side } => {
                Some((2 * side as usize - 1, 2 * side as usize - 1))
            }
            Self::Honeycomb { side } => Some((4 * side as usize, 4 * side as usize - 1)),
            Self::Cube { side } => Some((usize::from(side * side), side.into())),
            Self::Square { .. } | Self::Torus { .. } | Self::Cylinder { .. } | Self::Graph(_) => self.grid(),
        }
    }

    /// The same kind of square grid at another size, if this is one and the size is allowed.
    pub fn resized(&self, width: usize, height: usize) -> Option<Self> {
        let side = |length: usize| (1..=MAX_SIDE as usize).contains(&length).then_some(length as u8);
        let (width, height) = (side(width)?, side(height)?);
        match self {
            Self::Square { .. } => Some(Self::Square { width, height }),
            Self::Torus { .. } => Some(Self::Torus { width, height }),
            Self::Cylinder { .. } => Some(Self::Cylinder { width, height }),
            _ => None,
        }
    }

    pub fn points(&self) -> usize {
        let hexagon = |side: u8| 3 * usize::from(side) * usize::from(side - 1) + 1;
        match *self {
            Self::Square { width, height }
            | Self::Torus { width, height }
            | Self::Cylinder { width, height } => usize::from(width) * usize::from(height),
            Self::Hex { side } => hexagon(side),
            Self::Honeycomb { side } => 6 * usize::from(side).pow(2),
            Self::Medusa { side } => hexagon(side) - hexagon(side / 2),
            Self::Cube { side } => usize::from(side).pow(3),
            Self::Graph(ref graph) => graph.len(),
        }
    }

    /// Whether the boards differ in size alone. A line is not like a square, and a graph is only like itself.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_line = |shape: &Self| shape.grid().is_some_and(|(width, height)| width.min(height) == 1);
        let is_same_kind = std::mem::discriminant(self) == std::mem::discriminant(other);
        is_same_kind && is_line(self) == is_line(other) && (self.extent().is_some() || self == other)
    }

    /// The next smaller board that is like this one.
    pub fn smaller(&self) -> Option<Self> {
        let less = |side: u8, by: u8| side.checked_sub(by).filter(|&side| side > 1);
        match *self {
            Self::Square { width, height }
            | Self::Torus { width, height }
            | Self::Cylinder { width, height } => {
                // A narrow board only gets shorter.
                let shrink =
                    |side: u8, other: u8| if side > 5 || side >= other { less(side, 1) } else { Some(side) };
                self.resized(shrink(width, height)?.into(), shrink(height, width)?.into())
            }
            Self::Hex { side } => Some(Self::Hex { side: less(side, 1)? }),
            Self::Honeycomb { side } => Some(Self::Honeycomb { side: less(side, 1)? }),
            Self::Medusa { side } => Some(Self::Medusa { side: less(side, 2)? }),
            Self::Cube { side } => Some(Self::Cube { side: less(side, 1)? }),
            Self::Graph(_) => None,
        }
    }

    /// The same board, described without naming a file.
    pub fn self_contained(&self) -> Self {
        match self {
            Self::Graph(graph) => Self::Graph(Arc::new(graph.without_file())),
            other => other.clone(),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grid = |kind: &str, width: u8, height: u8| match width == height {
            true => write!(out, "{kind}:{width}"),
            false => write!(out, "{kind}:{width}x{height}"),
        };
        match *self {
            Self::Square { width: width @ 2.., height: 1 } => write!(out, "line:{width}"),
            Self::Square { width, height } => grid("square", width, height),
            Self::Torus { width, height } => grid("torus", width, height),
            Self::Cylinder { width, height } => grid("cylinder", width, height),
            Self::Hex { side } => write!(out, "hex:{side}"),
            Self::Honeycomb { side } => write!(out, "honeycomb:{side}"),
            Self::Medusa { side } => write!(out, "medusa:{side}"),
            Self::Cube { side } => write!(out, "cube:{side}"),
            Self::Graph(ref graph) => graph.fmt(out),
        }
    }
}
