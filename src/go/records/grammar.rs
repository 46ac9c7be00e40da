//! The SGF grammar, over bytes.
//!
//! It accepts what real writers produce beyond FF[4], such as long and lower-case property names and a missing first
//! `;`. Anything that it has to assume or skip is a [`SyntaxWarning`], and what has no plain meaning is a [`SyntaxError`].

use encoding_rs::Encoding;
use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::character::complete::{char, one_of};
use nom::combinator::{eof, map, opt, recognize, value};
use nom::multi::many1_count;
use nom::sequence::terminated;
use nom::{IResult, Parser};

use super::excerpt;
use super::points::{MOVES, SETUPS};
use super::property_names::{after_blank, blank, is_blank, name, short_name};
use super::tree::{NodeId, Tree};
use super::value::{self, ValueOptions};
use super::warnings::{SyntaxWarning, SyntaxWarnings};

/// The most nodes and values in one game. Nesting has no limit besides this.
pub const MAX_ITEMS: usize = 2_000_000;

/// The properties that only a game's first node has.
const ROOT_NAMES: [&str; 5] = ["AP", "CA", "FF", "GM", "SZ"];

/// Why a game's text cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("the record is cut short")]
    CutShort,
    #[error("a `[` is never closed")]
    OpenValue,
    #[error("`{0}` is no property: a name or a bracket is missing")]
    BrokenProperty(String),
    #[error("a `)` closes the game before its last variations")]
    ClosedEarly,
    #[error("the game has more than {MAX_ITEMS} nodes and values")]
    TooLarge,
}

/// A game, or the error at which the reading stopped.
pub struct ParsedGame {
    pub length: usize,
    pub tree: Result<Tree, SyntaxError>,
    pub warnings: SyntaxWarnings,
}

#[derive(Clone, Copy, PartialEq)]
enum SgfToken<'a> {
    Open,
    Close,
    Node,
    Name(&'a [u8]),
}

fn token(input: &[u8]) -> IResult<&[u8], SgfToken<'_>> {
    alt((
        value(SgfToken::Node, char(';')),
        value(SgfToken::Open, char('(')),
        value(SgfToken::Close, char(')')),
        map(name, SgfToken::Name),
    ))
    .parse(input)
}

/// Whether a game starts here, where one is expected: at the start of a file, or straight after another game.
pub fn starts_game(input: &[u8]) -> bool {
    let empty_node = (char('('), blank, char(';'), blank, alt((recognize(one_of(";()")), name, eof)));
    recognize(empty_node).parse(input).is_ok() || starts_game_in_text(input, true)
}

/// Whether a game starts here, amid other text. A smiley in a mail or a loop in a web page's script does not.
pub fn starts_game_in_text(input: &[u8], starts_word: bool) -> bool {
    let node = || opt((char(';'), blank));
    let Ok((_, (_, _, semicolon, _, name))) = (char('('), blank, node(), node(), name).parse(input) else {
        return false;
    };
    let (short, has_capital) = (short_name(name), name[0].is_ascii_uppercase());
    match semicolon {
        Some(_) => ROOT_NAMES.contains(&&*short) || (has_capital && (starts_word || short.len() > 1)),
        None => has_capital && starts_word && short.len() == 2,
    }
}

/// Whether `input` goes on with a game: with nodes, or with a property in its plainest form.
pub fn continues_game(input: &[u8]) -> bool {
    let input = after_blank(input);
    (many1_count((char(';'), blank)), name).parse(input).is_ok()
        || matches!(input, [b'A'..=b'Z', b'[', ..] | [b'A'..=b'Z', b'A'..=b'Z', b'[', ..])
}

fn after_closings(input: &[u8]) -> &[u8] {
    &input[input.iter().take_while(|&&byte| byte == b')' || is_blank(byte)).count()..]
}

/// Whether the node after this `(` has a property that marks the first node of a game.
pub fn has_root(input: &[u8]) -> bool {
    let values = many1_count((char('['), take_till(|byte| byte == b']'), char(']'), blank));
    let mut property = terminated(name, values);
    let mut rest = (char('('), blank, opt(char(';')), blank).parse(input).map_or(&[][..], |(rest, _)| rest);
    while let Ok((after, name)) = property.parse(rest) {
        if ROOT_NAMES.contains(&&*short_name(name)) {
            return true;
        }
        rest = after;
    }
    false
}

/// Reads the game at the start of `text`. With `stops_at_root`, the first node of another game ends it too.
pub fn game(text: &[u8], encoding: &'static Encoding, stops_at_root: bool) -> ParsedGame {
    let mut parser = SgfParser {
        text,
        rest: text,
        encoding,
        stops_at_root,
        tree: Tree::default(),
        node: Tree::ROOT,
        node_has_move: false,
        game_has_move: false,
        branch_points: Vec::new(),
        items: 0,
        examined: 0,
        is_native: false,
        warnings: SyntaxWarnings::default(),
    };
    let outcome = parser.nodes();
    ParsedGame { length: parser.offset(), tree: outcome.map(|()| parser.tree), warnings: parser.warnings }
}

struct SgfParser<'a> {
    text: &'a [u8],
    rest: &'a [u8],
    encoding: &'static Encoding,
    stops_at_root: bool,
    tree: Tree,
    node: NodeId,
    node_has_move: bool,
    game_has_move: bool,
    branch_points: Vec<NodeId>,
    items: usize,
    /// How far a value's end has been looked for. No later value searches that stretch again, which bounds the cost.
    examined: usize,
    /// kalpa escapes every text, so its own records' texts are never cut short at what looks like a property.
    is_native: bool,
    warnings: SyntaxWarnings,
}

impl SgfParser<'_> {
    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn note(&mut self, warning: SyntaxWarning) {
        self.warnings.note(self.offset(), warning);
    }

    fn add_node(&mut self) {
        (self.node, self.node_has_move) = (self.tree.add_child(self.node), false);
    }

    fn nodes(&mut self) -> Result<(), SyntaxError> {
        match self.rest.strip_prefix(b"(") {
            Some(rest) => self.rest = after_blank(rest),
            None => self.note(SyntaxWarning::NeverOpened),
        }
        self.rest = self.rest.strip_prefix(b";").unwrap_or(self.rest);
        let mut previous = SgfToken::Node;
        while self.items < MAX_ITEMS {
            self.rest = after_blank(self.rest);
            if self.rest.is_empty() && matches!(previous, SgfToken::Node | SgfToken::Open) {
                return Err(SyntaxError::CutShort);
            }
            if self.rest.is_empty() || (self.stops_at_root && self.game_has_move && has_root(self.rest)) {
                self.note(SyntaxWarning::NeverClosed);
                return Ok(());
            }
            let Ok((after, token)) = token(self.rest) else {
                self.skip_stray_text()?;
                continue;
            };
            self.rest = after;
            match token {
                SgfToken::Open => {
                    self.branch_points.push(self.node);
                    self.items += 1;
                }
                SgfToken::Close => match self.branch_points.pop() {
                    // Brackets with no node between them change nothing.
                    Some(parent) if parent == self.node => {
                        previous = SgfToken::Name(&[]);
                        continue;
                    }
                    Some(parent) => self.node = parent,
                    None if continues_game(after_closings(self.rest)) => {
                        self.rest = after_closings(self.rest);
                        self.note(SyntaxWarning::EarlyClose);
                        continue;
                    }
                    None => return Ok(()),
                },
                SgfToken::Node | SgfToken::Name(_) => {
                    if previous == SgfToken::Close {
                        self.note(SyntaxWarning::BareVariation);
                    }
                    if token == SgfToken::Node || matches!(previous, SgfToken::Open | SgfToken::Close) {
                        self.add_node();
                        self.items += usize::from(token == SgfToken::Node);
                    }
                    if let SgfToken::Name(name) = token {
                        self.property(short_name(name))?;
                    }
                }
            }
            previous = token;
        }
        Err(SyntaxError::TooLarge)
    }

    fn property(&mut self, name: String) -> Result<(), SyntaxError> {
        let is_move = MOVES.iter().any(|(known, _)| *known == name);
        if is_move && self.node_has_move {
            self.note(SyntaxWarning::NoSemicolon);
            self.add_node();
        }
        self.node_has_move |= is_move;
        self.game_has_move |= is_move;
        let is_text = !is_move && SETUPS.iter().all(|(known, _)| *known != name);
        let mut values = Vec::with_capacity(1);
        while self.rest.starts_with(b"[") && self.items < MAX_ITEMS {
            let start = self.offset();
            let may_lengthen = is_text && start >= self.examined;
            let options =
                ValueOptions { encoding: self.encoding, may_lengthen, may_shorten: !self.is_native };
            let value = value::read(self.rest, options).ok_or(SyntaxError::OpenValue)?;
            if let Some(warning) = value.warning {
                self.note(warning(excerpt(&name)));
            }
            // What a shortened value had swallowed is an ordinary property.
            if value.warning.is_none() {
                self.examined = self.examined.max(start + value.examined);
            }
            self.is_native |= name == "AP" && value.text.starts_with("kalpa:");
            self.rest = after_blank(&self.rest[value.length..]);
            values.push(value.text);
            self.items += 1;
        }
        self.tree[self.node].push_escaped(name, values);
        Ok(())
    }

    /// Skips to the next token. Text with a bracket in it is a property in pieces, which might be a move.
    fn skip_stray_text(&mut self) -> Result<(), SyntaxError> {
        let (start, offset) = (self.rest, self.offset());
        let mut has_word = false;
        while !self.rest.is_empty() && token(self.rest).is_err() {
            let first = self.rest[0];
            has_word |= first.is_ascii_alphanumeric() || !first.is_ascii();
            if first == b'[' || (first == b']' && has_word) {
                let end = start.iter().position(|&byte| byte == b']').map_or(start.len(), |at| at + 1);
                return Err(SyntaxError::BrokenProperty(excerpt(&String::from_utf8_lossy(&start[..end]))));
            }
            // No tail of a word is a name, if the word is none.
            let word = self.rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
            self.rest = &self.rest[if first.is_ascii_alphabetic() { word.count() } else { 1 }..];
        }
        let skipped = start[..self.offset() - offset].trim_ascii();
        if self.rest.is_empty() && skipped.iter().all(u8::is_ascii_uppercase) {
            return Err(SyntaxError::CutShort);
        }
        let shown = excerpt(&self.encoding.decode_without_bom_handling(&skipped[..skipped.len().min(200)]).0);
        let warning = if has_word { SyntaxWarning::StrayText } else { SyntaxWarning::StrayMarks };
        self.warnings.note(offset, warning(shown));
        self.items += 1;
        Ok(())
    }
}
