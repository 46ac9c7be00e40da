//! The SGF grammar, over bytes.
//!
//! It accepts what real writers produce beyond FF[4]: long and lower-case property names, a missing
//! first `;`, and unescaped `[brackets]` inside a comment.

use encoding_rs::{BIG5, Encoding, GB18030, GBK, SHIFT_JIS};
use nom::branch::alt;
use nom::bytes::complete::take_while;
use nom::character::complete::{char, one_of, satisfy};
use nom::combinator::{eof, map, peek, recognize, value};
use nom::error::{Error, ErrorKind};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::tree::Tree;

/// The most nodes and values in one game. Nesting has no limit besides this.
pub const MAX_ITEMS: usize = 2_000_000;

/// Names that some programs write in full.
const LONG_NAMES: [(&str, &str); 16] = [
    ("ADDBLACK", "AB"),
    ("ADDEMPTY", "AE"),
    ("ADDWHITE", "AW"),
    ("BLACK", "B"),
    ("COMMENT", "C"),
    ("DATE", "DT"),
    ("GAME", "GM"),
    ("HANDICAP", "HA"),
    ("KOMI", "KM"),
    ("PLAYER", "PL"),
    ("PLAYERBLACK", "PB"),
    ("PLAYERWHITE", "PW"),
    ("RESULT", "RE"),
    ("RULES", "RU"),
    ("SIZE", "SZ"),
    ("WHITE", "W"),
];

/// Why a game's text cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("the record is cut short: a closing `)` is missing")]
    CutShort,
    #[error("a `[` is never closed")]
    OpenValue,
    #[error("expected a property, `;`, `(` or `)`")]
    Unexpected,
    #[error("the game has more than {MAX_ITEMS} nodes and values")]
    TooLarge,
}

/// How many bytes were read, and the game that they hold or the damage that follows them.
pub type Reading = (usize, Result<Tree, Damage>);

#[derive(Clone, Copy)]
enum Token<'a> {
    Open,
    Close,
    Node,
    Name(&'a [u8]),
}

/// White space, the end-of-file mark of DOS, and the no-break spaces of text pasted from a web page.
fn blank(input: &[u8]) -> IResult<&[u8], &[u8]> {
    take_while(|byte: u8| byte <= b' ' || byte == 0xC2 || byte == 0xA0).parse(input)
}

fn name(input: &[u8]) -> IResult<&[u8], &[u8]> {
    let word = (
        satisfy(|first| first.is_ascii_alphabetic()),
        take_while(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_'),
    );
    terminated(recognize(word), (blank, peek(char('[')))).parse(input)
}

fn token(input: &[u8]) -> IResult<&[u8], Token<'_>> {
    alt((
        value(Token::Node, char(';')),
        value(Token::Open, char('(')),
        value(Token::Close, char(')')),
        map(name, Token::Name),
    ))
    .parse(input)
}

/// Whether `input` reads as what may follow a value, rather than as more of a comment.
fn follows_a_value(input: &[u8]) -> bool {
    let capitals = nom::combinator::verify(name, |name: &[u8]| name[0].is_ascii_uppercase());
    preceded(blank, alt((recognize(one_of("[;()")), capitals, eof))).parse(input).is_ok()
}

/// Whether a game starts here. A bracket or a smiley in a mail's header does not.
pub fn starts_game(input: &[u8]) -> bool {
    let with_node = recognize((char(';'), blank, alt((name, recognize(one_of(";()")), eof))));
    let without_node = nom::combinator::verify(name, |name: &[u8]| {
        name[0].is_ascii_uppercase() && short_name(name).len() == 2
    });
    (char('('), blank, alt((with_node, without_node))).parse(input).is_ok()
}

/// Whether the byte starts a character whose second byte may look like `\` or `]`.
fn leads_pair(encoding: &'static Encoding, byte: u8) -> bool {
    if encoding == SHIFT_JIS {
        matches!(byte, 0x81..=0x9F | 0xE0..=0xFC)
    } else {
        byte >= 0x81 && [GBK, GB18030, BIG5].contains(&encoding)
    }
}

/// One `[value]`, decoded but still escaped, with `\n` for every line break.
fn bracketed<'a>(input: &'a [u8], encoding: &'static Encoding) -> IResult<&'a [u8], String> {
    let (body, _) = char('[').parse(input)?;
    let mut bytes = Vec::new();
    let mut open_brackets = 0_usize;
    let mut rest = body;
    loop {
        let length = match *rest {
            [] => return Err(nom::Err::Failure(Error::new(input, ErrorKind::Eof))),
            [b'\\', lead, _, ..] if leads_pair(encoding, lead) => 3,
            [b'\\', _, ..] => 2,
            // A writer that knows nothing of the encoding escapes the second byte of a character.
            [lead, b'\\', b'\\', b']', ..] if leads_pair(encoding, lead) && follows_a_value(&rest[4..]) => {
                bytes.push(lead);
                rest = &rest[2..];
                1
            }
            // Servers cut long names in the middle of a character.
            [lead, b']', ..] if leads_pair(encoding, lead) && starts_property(&rest[2..]) => 1,
            [lead, _, ..] if leads_pair(encoding, lead) => 2,
            [b'[', ..] => {
                open_brackets += 1;
                1
            }
            [b']', ..] if open_brackets == 0 || follows_a_value(&rest[1..]) => break,
            [b']', ..] => {
                open_brackets -= 1;
                bytes.push(b'\\');
                1
            }
            _ => 1,
        };
        bytes.extend_from_slice(&rest[..length]);
        rest = &rest[length..];
    }
    let mut text = encoding.decode_without_bom_handling(&bytes).0.into_owned();
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Decoding damaged text can swallow one half of an escape.
    if !bytes.is_ascii() {
        text = mend_escapes(&text);
    }
    Ok((&rest[1..], text))
}

fn starts_property(input: &[u8]) -> bool {
    (blank, nom::combinator::opt(char(';')), name).parse(input).is_ok()
}

fn mend_escapes(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut escaped = false;
    for character in text.chars() {
        if character == ']' && !escaped {
            mended.push('\\');
        }
        mended.push(character);
        escaped = character == '\\' && !escaped;
    }
    mended.extend(escaped.then_some('\\'));
    mended
}

/// `AddBlack`, `ADDBLACK` and `ab` are all `AB`. A short name is its own short name, so a record that is written and
/// read again keeps its properties.
fn short_name(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    if let Some((_, short)) = LONG_NAMES.iter().find(|(long, _)| long.eq_ignore_ascii_case(&name)) {
        return (*short).to_owned();
    }
    let capitals: String = name.chars().filter(char::is_ascii_uppercase).collect();
    let is_spelled_out = name.len() > 2
        && (1..name.len()).contains(&capitals.len())
        && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_spelled_out { short_name(capitals.as_bytes()) } else { name.to_ascii_uppercase() }
}

/// Reads the game at the start of `text`, which [`starts_game`] has accepted.
pub fn game(text: &[u8], encoding: &'static Encoding) -> Reading {
    let mut rest = &text[1..];
    let tree = nodes(&mut rest, encoding);
    (text.len() - rest.len(), tree)
}

fn nodes(rest: &mut &[u8], encoding: &'static Encoding) -> Result<Tree, Damage> {
    let skip_blank = |rest: &mut &[u8]| *rest = blank(rest).map_or(*rest, |(after, _)| after);
    let mut tree = Tree::default();
    let mut node = Tree::ROOT;
    let mut branch_points = Vec::new();
    let mut items = 0;
    let mut previous = Token::Node;
    skip_blank(rest);
    *rest = rest.strip_prefix(b";").unwrap_or(rest);
    while items < MAX_ITEMS {
        skip_blank(rest);
        let Ok((after, token)) = token(rest) else {
            return Err(if rest.iter().all(u8::is_ascii_alphabetic) {
                Damage::CutShort
            } else {
                Damage::Unexpected
            });
        };
        *rest = after;
        match token {
            Token::Open => branch_points.push(node),
            Token::Close => match branch_points.pop() {
                Some(parent) => node = parent,
                None => return Ok(tree),
            },
            Token::Node => node = tree.add_child(node),
            Token::Name(name) => {
                if matches!(previous, Token::Open) {
                    node = tree.add_child(node);
                }
                let mut values = Vec::with_capacity(1);
                while rest.starts_with(b"[") && items < MAX_ITEMS {
                    let (after, text) = bracketed(rest, encoding).map_err(|_| Damage::OpenValue)?;
                    values.push(text);
                    items += 1;
                    *rest = after;
                    skip_blank(rest);
                }
                tree[node].push_escaped(short_name(name), values);
            }
        }
        items += usize::from(matches!(token, Token::Node) || matches!(token, Token::Open));
        previous = token;
    }
    Err(Damage::TooLarge)
}
