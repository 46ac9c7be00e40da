//! Everything that has stood on the board, kept so that it can be searched and taken back.

use super::Action;
use crate::go::board::Cell;
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::Point;

/// How a game came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Win(Colour),
    Draw,
    NoResult,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Win(colour) => colour.name(),
            Self::Draw => "draw",
            Self::NoResult => "no_result",
        })
    }
}

/// How an action ended the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// The board still has to be judged.
    Passes,
    Decided(Outcome),
}

/// A stretch of one of the history's stacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of<T>(self, stack: &[T]) -> &[T] {
        &stack[self.start as usize..self.end as usize]
    }

    /// An empty span just after this one.
    pub fn closed(self) -> Self {
        Self { start: self.end, end: self.end }
    }
}

/// The state of play, apart from the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub to_move: Colour,
    /// From 1.
    pub number: u32,
    /// Plays and jumps made so far in this turn.
    pub actions: u32,
    /// Turns in a row without a play or a jump.
    pub passes: u32,
    /// Plays and whole-turn passes so far.
    pub moves: u32,
    pub ending: Option<Ending>,
    /// Stones that each colour has taken.
    pub prisoners: ByColour<u32>,
    /// Black's daggers left.
    pub daggers: u32,
    /// Whether the people have exchanged colours.
    pub swapped: bool,
    pub button_taker: Option<Colour>,
    /// Tibetan Go: who first played the centre.
    pub centre_taker: Option<Colour>,
    /// Medusa: the marker's steps towards White.
    pub marker: i8,
    /// Medusa: whether this turn has had its placement.
    pub has_placed: bool,
    /// Anchor: each player's run of mirror moves.
    pub mirrored: ByColour<u8>,
    /// Stones lost through the latest move.
    pub(super) lost: Span,
    /// Medusa: stones that may not jump again in this turn.
    pub(super) jumped: Span,
    /// The ply just before the latest move, and just before the latest play.
    pub(super) before_move: Option<u32>,
    pub(super) before_play: Option<u32>,
    /// The first ply that superko looks at, and the first that the cycle rule does.
    pub(super) superko_from: u32,
    pub(super) cycle_from: u32,
}

/// What an entry means to the ko rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PlyKind {
    Play,
    /// A turn without a play. Setups count as this too.
    Pass,
    /// A swap, or a pass that only closes a turn.
    NoMove,
}

/// The state after one action, or after a setup.
#[derive(Clone, Copy, Debug)]
pub(super) struct HistoryEntry {
    pub hash: u64,
    pub kind: PlyKind,
    pub mover: Colour,
    pub action: Option<Action>,
    pub turn: Turn,
    /// What the points that changed held before.
    pub stones: Span,
    pub holders: Span,
}

/// A stack of entries, one for each ply from the setup at ply 0, indexed by hash.
#[derive(Clone, Debug)]
pub(super) struct History {
    entries: Vec<HistoryEntry>,
    /// For each entry, its hash and one more than the previous ply in its bucket, or 0.
    links: Vec<(u64, u32)>,
    /// One more than the latest ply with those low hash bits, or 0. The length is a power of two.
    buckets: Vec<u32>,
    pub stones: Vec<(Point, Option<Colour>)>,
    pub holders: Vec<(Point, Option<Colour>)>,
    pub lost: Vec<Point>,
    pub jumped: Vec<Point>,
}

impl History {
    pub fn new(start: HistoryEntry) -> Self {
        let mut history = Self {
            entries: Vec::new(),
            links: Vec::new(),
            buckets: vec![0; 256],
            stones: Vec::new(),
            holders: Vec::new(),
            lost: Vec::new(),
            jumped: Vec::new(),
        };
        history.push(start);
        history
    }

    #[inline]
    pub fn entries(&self) -> &[HistoryEntry] {
        &self.entries
    }

    #[inline]
    pub fn latest(&self) -> &HistoryEntry {
        &self.entries[self.entries.len() - 1]
    }

    pub fn turn_mut(&mut self) -> &mut Turn {
        let latest = self.entries.len() - 1;
        &mut self.entries[latest].turn
    }

    #[inline]
    fn bucket(&self, hash: u64) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    #[inline]
    fn link(&mut self, hash: u64) {
        let bucket = self.bucket(hash);
        self.links.push((hash, self.buckets[bucket]));
        self.buckets[bucket] = self.links.len() as u32;
    }

    #[inline]
    pub fn push(&mut self, entry: HistoryEntry) {
        if self.entries.len() * 4 > self.buckets.len() {
            self.buckets = vec![0; self.buckets.len() * 4];
            std::mem::take(&mut self.links).into_iter().for_each(|(hash, _)| self.link(hash));
        }
        self.link(entry.hash);
        self.entries.push(entry);
    }

    /// Forgets every ply after this one.
    pub fn truncate(&mut self, ply: usize) {
        while self.links.len() > ply + 1 {
            let Some((hash, previous)) = self.links.pop() else { break };
            let bucket = self.bucket(hash);
            self.buckets[bucket] = previous;
        }
        self.entries.truncate(ply + 1);
        let latest = *self.latest();
        self.stones.truncate(latest.stones.end as usize);
        self.holders.truncate(latest.holders.end as usize);
        self.lost.truncate(latest.turn.lost.end as usize);
        self.jumped.truncate(latest.turn.jumped.end as usize);
    }

    /// The plies with this hash, latest first.
    #[inline]
    pub fn plies_with(&self, hash: u64) -> impl Iterator<Item = usize> {
        let ply = |link: u32| (link as usize).checked_sub(1);
        std::iter::successors(ply(self.buckets[self.bucket(hash)]), move |&at| ply(self.links[at].1))
            .filter(move |&at| self.links[at].0 == hash)
    }

    /// Whether `changes` to the present stones bring back exactly those of `ply`. Equal hashes do not prove that.
    pub fn repeats(&self, present: &[Cell], changes: &[(Point, Option<Colour>)], ply: usize) -> bool {
        let since = &self.stones[self.entries[ply].stones.end as usize..];
        let apply = |changes: &mut dyn Iterator<Item = &(Point, Option<Colour>)>| {
            let mut cells = smallvec::SmallVec::<[Cell; 512]>::from_slice(present);
            changes.for_each(|&(point, stone)| cells[usize::from(point)] = stone.into());
            cells
        };
        apply(&mut since.iter().rev()) == apply(&mut changes.iter())
    }
}
