//! One `[value]`, and where it ends.
//!
//! By the standard it ends at the first `]` with no `\` before it. Writers err in both directions: they leave a `]`
//! bare inside a text, or they lose the closing one, to a bare `\` or outright. So a `]` that is followed by no SGF is
//! text, and a text that ends in the first half of a property has swallowed that property.

use encoding_rs::{BIG5, Encoding, GB18030, GBK, SHIFT_JIS};
use nom::Parser;
use nom::character::complete::char;
use nom::combinator::opt;

use super::property_names::{after_blank, blank, is_blank, name};
use super::warnings::SyntaxWarning;

/// The names that are recognised at the end of a text even with no `;` before them, longest first.
const SWALLOWED: [&str; 19] = [
    "AB", "AE", "AW", "GM", "HA", "KM", "LB", "OB", "OW", "PB", "PL", "PW", "RE", "RU", "SZ", "TB", "TW",
    "B", "W",
];

/// How freely a value is read.
#[derive(Clone, Copy)]
pub struct ValueOptions {
    pub encoding: &'static Encoding,
    /// Whether it may go on past a bare `]`.
    pub may_lengthen: bool,
    /// Whether it may end before a property that it seems to have swallowed.
    pub may_shorten: bool,
}

/// A warning that still lacks its property's name.
type WarningFor = fn(String) -> SyntaxWarning;

pub struct ParsedValue {
    /// Decoded but still escaped, with `\n` for every line break.
    pub text: String,
    /// The bytes that it takes up, and those that were examined to find that out.
    pub length: usize,
    pub examined: usize,
    pub warning: Option<WarningFor>,
}

/// A place in the input, and how much text had been gathered before it.
#[derive(Clone, Copy)]
struct Cursor {
    at: usize,
    gathered: usize,
}

/// A `[` with no bracket after it.
#[derive(Clone, Copy)]
struct OpenBracket {
    open: Cursor,
    /// Where the run of plain bytes before it starts, and whether a `\]` comes before that.
    plain_from: usize,
    after_escaped_close: bool,
}

/// A `]` at which the value might end.
#[derive(Clone, Copy)]
struct CloseBracket {
    cursor: Cursor,
    unclosed: Option<OpenBracket>,
    is_first: bool,
}

/// Reads the value whose `[` starts `input`. `None` if it never ends.
pub fn read(input: &[u8], options: ValueOptions) -> Option<ParsedValue> {
    let mut bytes = Vec::new();
    let (close, examined) = scan(input, options, &mut bytes);
    let (kept, length, warning): (_, _, Option<WarningFor>) = match close {
        Ok(CloseBracket { cursor, unclosed, is_first }) => {
            match unclosed.and_then(|unclosed| swallowed(input, unclosed)) {
                // A move's name can hide in an escape, or in the second byte of a character.
                None if unclosed.is_some_and(|unclosed| b"BW".contains(&input[unclosed.open.at - 1])) => {
                    (cursor.gathered, cursor.at + 1, Some(SyntaxWarning::DoubtfulValue))
                }
                None => (cursor.gathered, cursor.at + 1, (!is_first).then_some(SyntaxWarning::BareBracket)),
                Some(_) if !options.may_shorten => {
                    (cursor.gathered, cursor.at + 1, Some(SyntaxWarning::DoubtfulValue))
                }
                Some((cut, true)) => {
                    (keep_backslash(&mut bytes, cut), cut.at, Some(SyntaxWarning::BareBackslash))
                }
                Some((cut, false)) => (cut.gathered, cut.at, Some(SyntaxWarning::OpenValue)),
            }
        }
        Err(after_escaped_close) => {
            let cut = after_escaped_close.filter(|cut| after_blank(&input[cut.at..]).starts_with(b")"))?;
            (keep_backslash(&mut bytes, cut), cut.at, Some(SyntaxWarning::BareBackslash))
        }
    };
    Some(ParsedValue { text: decode(&bytes[..kept], options.encoding), length, examined, warning })
}

/// Turns the `\]` before `cut` into an escaped `\`, and gives the length of the text that ends with it.
fn keep_backslash(bytes: &mut [u8], cut: Cursor) -> usize {
    bytes[cut.gathered - 1] = b'\\';
    cut.gathered
}

/// Gathers text up to the closing `]`, or failing one gives the place after the last `\]`. Also says how far it looked.
fn scan(
    input: &[u8],
    options: ValueOptions,
    bytes: &mut Vec<u8>,
) -> (Result<CloseBracket, Option<Cursor>>, usize) {
    let is_lead = |byte| is_lead_byte(options.encoding, byte);
    let (mut at, mut depth, mut plain_from) = (1, 0_usize, 1);
    let (mut first, mut unclosed, mut escaped_close) = (None::<CloseBracket>, None, None::<Cursor>);
    loop {
        let (rest, cursor) = (&input[at..], Cursor { at, gathered: bytes.len() });
        let length = match *rest {
            [] => return (first.ok_or(escaped_close), at),
            // No text is lengthened over the start of a node.
            [b';', ..] if first.is_some() && starts_with_capitals(after_blank(&rest[1..])) => {
                return (first.ok_or(None), at);
            }
            [b'\\', lead, _, ..] if is_lead(lead) => 3,
            [b'\\', b']', ..] => {
                (depth, unclosed) = (depth.saturating_sub(1), None);
                escaped_close = Some(Cursor { at: at + 2, gathered: bytes.len() + 2 });
                2
            }
            [b'\\', b'[', ..] => {
                unclosed = None;
                2
            }
            [b'\\', _, ..] => 2,
            // A writer that knows nothing of the encoding escapes the second byte of a character.
            [lead, b'\\', b'\\', b']', ..] if is_lead(lead) && sgf_follows(&rest[4..]) => {
                bytes.extend([lead, b'\\']);
                at += 3;
                continue;
            }
            // Servers cut long names in the middle of a character.
            [lead, b']', ..] if is_lead(lead) && starts_property(&rest[2..]) => 1,
            [lead, _, ..] if is_lead(lead) => 2,
            [b'[', ..] => {
                let after_escaped_close = escaped_close.is_some_and(|after| after.at == plain_from);
                (depth, unclosed) =
                    (depth + 1, Some(OpenBracket { open: cursor, plain_from, after_escaped_close }));
                1
            }
            [b']', ..] => {
                let close = CloseBracket { cursor, unclosed: unclosed.take(), is_first: first.is_none() };
                if !options.may_lengthen || sgf_follows(&rest[1..]) {
                    return (Ok(close), at);
                }
                if depth == 0 && !text_follows(&rest[1..]) {
                    // Stray text comes next. That is a poor end, unless the text's own brackets are now paired.
                    let is_last = after_blank(&rest[1..]).is_empty();
                    let first = first.filter(|first| is_last && first.unclosed.is_none());
                    return (Ok(first.unwrap_or(close)), at);
                }
                first.get_or_insert(close);
                depth = depth.saturating_sub(1);
                bytes.push(b'\\');
                plain_from = at + 1;
                1
            }
            _ => 1,
        };
        bytes.extend_from_slice(&rest[..length]);
        at += length;
        if length > 1 {
            plain_from = at;
        }
    }
}

/// Where a text should have ended, if it runs on into a property; and whether that is just after a `\]`.
fn swallowed(input: &[u8], unclosed: OpenBracket) -> Option<(Cursor, bool)> {
    let OpenBracket { open, plain_from, after_escaped_close } = unclosed;
    let plain = &input[plain_from..open.at];
    let ending_at = |kept: &[u8]| {
        let dropped = plain.len() - kept.len();
        Cursor { at: open.at - dropped, gathered: open.gathered - dropped }
    };
    let before_name = trim_end(plain, |byte| byte.is_ascii_uppercase());
    let capitals = &plain[before_name.len()..];
    if capitals.is_empty() {
        return None;
    }
    if after_escaped_close && before_name.iter().all(|&byte| is_punctuation(byte)) {
        return Some((ending_at(&[]), true));
    }
    let is_space = |byte: u8| byte.is_ascii_whitespace();
    let kept = match trim_end(before_name, is_space).strip_suffix(b";").filter(|_| capitals.len() <= 2) {
        Some(text) => match trim_end(text, is_space).strip_suffix(b"(") {
            Some(text) => trim_end(text, |byte| is_space(byte) || byte == b')'),
            None => text,
        },
        None => SWALLOWED.iter().find_map(|name| plain.strip_suffix(name.as_bytes()))?,
    };
    Some((ending_at(kept), false))
}

fn trim_end(text: &[u8], is_trimmed: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().rposition(|&byte| !is_trimmed(byte)).map_or(0, |last| last + 1)]
}

fn is_punctuation(byte: u8) -> bool {
    is_blank(byte) || b";()".contains(&byte)
}

fn starts_with_capitals(input: &[u8]) -> bool {
    name(input).is_ok_and(|(_, name)| name[0].is_ascii_uppercase())
}

/// Whether `input` reads as what may follow a value, rather than as more of a text.
fn sgf_follows(input: &[u8]) -> bool {
    let (marks, rest) = input.split_at(input.iter().take_while(|&&byte| is_punctuation(byte)).count());
    match rest {
        [] => marks.contains(&b')'),
        [b'[', ..] => after_blank(marks).is_empty(),
        _ => starts_with_capitals(rest) || (marks.contains(&b';') && name(rest).is_ok()),
    }
}

/// Whether `input` reads as the rest of a text, up to a `]`, and not as a property that has lost its `[`.
fn text_follows(input: &[u8]) -> bool {
    let is_property = match after_blank(input) {
        [b';', ..] | [b'(', b';', ..] => true,
        _ => matches!(input, [b'A'..=b'Z', b'A'..=b'Z', ..] | [b'B' | b'W', _, _, b']', ..]),
    };
    !is_property && input.iter().find(|byte| b"[]".contains(byte)) == Some(&b']')
}

fn starts_property(input: &[u8]) -> bool {
    (blank, opt(char(';')), name).parse(input).is_ok()
}

/// Whether the byte starts a character whose second byte may look like `\` or `]`.
fn is_lead_byte(encoding: &'static Encoding, byte: u8) -> bool {
    if encoding == SHIFT_JIS {
        matches!(byte, 0x81..=0x9F | 0xE0..=0xFC)
    } else {
        byte >= 0x81 && [GBK, GB18030, BIG5].contains(&encoding)
    }
}

fn decode(bytes: &[u8], encoding: &'static Encoding) -> String {
    let mut text = encoding.decode_without_bom_handling(bytes).0.into_owned();
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Decoding damaged text can swallow one half of an escape.
    if bytes.is_ascii() { text } else { mend_escapes(&text) }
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
