//! The grammar of one line of GTP, over bytes.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1};
use nom::character::complete::{digit1, space0, space1};
use nom::combinator::{eof, opt, rest};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

/// `[id] name arguments # comment`.
#[derive(Debug, PartialEq, Eq)]
pub struct GtpRequest<'a> {
    /// Digits, kept as they came so that any length can be echoed. Empty if there is no id.
    pub id: &'a [u8],
    /// Empty if the line holds only an id.
    pub name: &'a [u8],
    pub arguments: &'a [u8],
    /// With its `#`.
    pub comment: &'a [u8],
}

/// Drops the control characters that GTP ignores, carriage returns among them.
pub fn without_controls(line: &[u8]) -> Cow<'_, [u8]> {
    let is_dropped = |byte: &u8| byte.is_ascii_control() && *byte != b'\t';
    if line.iter().any(is_dropped) {
        Cow::Owned(line.iter().copied().filter(|byte| !is_dropped(byte)).collect())
    } else {
        Cow::Borrowed(line)
    }
}

/// Reads a line that has no control characters. `None` if it is blank or only a comment.
pub fn request(line: &[u8]) -> Option<GtpRequest<'_>> {
    let (_, request) = grammar(line).ok()?;
    (!request.id.is_empty() || !request.name.is_empty()).then_some(request)
}

/// The command, and the comment from the first `#` that is not within a pair of double quotes.
pub fn split_comment(line: &[u8]) -> (&[u8], &[u8]) {
    let mut rest = line;
    while let [first, after @ ..] = rest {
        rest = match first {
            b'#' => break,
            b'"' => after.iter().position(|&byte| byte == b'"').map_or(after, |end| &after[end + 1..]),
            _ => after,
        };
    }
    line.split_at(line.len() - rest.len())
}

fn grammar(line: &[u8]) -> IResult<&[u8], GtpRequest<'_>> {
    let (command, comment) = split_comment(line);
    let id = terminated(digit1, alt((space1, eof)));
    let name = take_till1(|byte| byte == b' ' || byte == b'\t');
    (preceded((opt(byte_order_mark), space0), opt(id)), opt(name), rest)
        .map(|(id, name, arguments): (_, _, &[u8])| GtpRequest {
            id: id.unwrap_or_default(),
            name: name.unwrap_or_default(),
            arguments: arguments.trim_ascii(),
            comment,
        })
        .parse(command)
}

/// Editors put one before a script. UTF-16's other bytes are zeros, which GTP drops anyway.
fn byte_order_mark(line: &[u8]) -> IResult<&[u8], &[u8]> {
    alt((tag(&b"\xEF\xBB\xBF"[..]), tag(&b"\xFF\xFE"[..]), tag(&b"\xFE\xFF"[..]))).parse(line)
}

/// Whether this is the comment with which GoGui interrupts a command.
pub fn is_interrupt(line: &[u8]) -> bool {
    let interrupt: IResult<_, _> = (tag("#"), space0, tag("interrupt"), eof).parse(line.trim_ascii());
    interrupt.is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parts(line: &[u8]) -> Option<String> {
        let line = without_controls(line);
        let GtpRequest { id, name, arguments, .. } = request(&line)?;
        Some([id, name, arguments].map(String::from_utf8_lossy).join("|"))
    }

    #[test]
    fn a_line_is_an_optional_id_a_name_and_arguments() {
        for (line, expected) in [
            (&b"name"[..], "|name|"),
            (b"  12\tplay  b  D4 \r", "12|play|b  D4"),
            (b"007 undo# why not", "007|undo|"),
            (b"99999999999999999999999 name", "99999999999999999999999|name|"),
            (b"printsgf \"game #1.sgf\" # \"why\"", "|printsgf|\"game #1.sgf\""),
            (b"name 5\" # one quote hides nothing", "|name|5\""),
            (b"12", "12||"),
            (b"12name", "|12name|"),
            (b"-1 name", "|-1|name"),
            (b"na\x00m\x7Fe", "|name|"),
            (b"\xEF\xBB\xBF1 name", "1|name|"),
            (b"\xFF\xFEn\0a\0m\0e\0\r\0", "|name|"),
        ] {
            assert_eq!(parts(line).as_deref(), Some(expected));
        }
    }

    #[test]
    fn blank_lines_and_comments_are_not_requests() {
        for line in [&b""[..], b" \t\r", b"# name", b"  #? [\xFF]", b"\xEF\xBB\xBF# script"] {
            assert_eq!(parts(line), None);
        }
    }

    #[test]
    fn only_the_bare_comment_interrupts() {
        assert!(is_interrupt(b"# interrupt\r"));
        assert!(!is_interrupt(b"# interrupting is rude"));
        assert!(!is_interrupt(b"genmove b # interrupt"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_line_with_a_word_before_its_comment_is_a_request(line: Vec<u8>) {
            let has_word = line.iter().take_while(|&&byte| byte != b'#').any(u8::is_ascii_graphic);
            prop_assert!(parts(&line).is_some() || !has_word);
        }
    }
}
