//! The `.tst` format of GoGui and GNU Go: GTP commands, each with an optional `#? [pattern]` below it.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till};
use nom::character::complete::{char, digit1, space0, space1};
use nom::combinator::{map, map_opt, opt, rest, value};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};
use regex::RegexBuilder;

use super::controller::Reply;

/// One command of a script.
#[derive(Debug, PartialEq)]
pub struct Step<'a> {
    /// Counted from 1.
    pub line: usize,
    /// The number that makes the command a test.
    pub id: Option<&'a str>,
    pub command: &'a str,
    pub expectation: Option<Expectation<'a>>,
}

/// A `#? [pattern]` line.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation<'a> {
    /// Everything between the brackets.
    pub text: &'a str,
    pub mark: Mark,
}

/// What follows the closing bracket.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Plain,
    /// `*`
    KnownFailure,
    /// `&`
    Ignored,
}

/// A line that breaks the format.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{line}: {reason}")]
pub struct ScriptError {
    line: usize,
    reason: &'static str,
}

#[derive(Clone)]
enum Line<'a> {
    Blank,
    Command(Option<&'a str>, &'a str),
    Expectation(Expectation<'a>),
    BadExpectation,
}

/// The pattern runs to the last `]`, since it may hold brackets itself.
fn expectation(input: &str) -> IResult<&str, Expectation<'_>> {
    map_opt(preceded((space0, char('[')), rest), |inside: &str| {
        let (text, after) = inside.rsplit_once(']')?;
        let mark = match after.split('#').next()?.trim() {
            "" => Mark::Plain,
            "*" => Mark::KnownFailure,
            "&" => Mark::Ignored,
            _ => return None,
        };
        Some(Expectation { text, mark })
    })
    .parse(input)
}

fn line(input: &str) -> IResult<&str, Line<'_>> {
    let command = (opt(terminated(digit1, space1)), take_till(|character| character == '#'));
    alt((
        preceded(tag("#?"), alt((map(expectation, Line::Expectation), value(Line::BadExpectation, rest)))),
        map(command, |(id, command): (_, &str)| match command.trim() {
            "" => Line::Blank,
            command => Line::Command(id, command),
        }),
    ))
    .parse(input)
}

/// Reads a whole script.
pub fn parse(text: &str) -> Result<Vec<Step<'_>>, ScriptError> {
    let mut steps: Vec<Step> = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        let error = |reason| Err(ScriptError { line: number, reason });
        // An engine drops control characters, and would never answer a line of nothing else.
        match line(text.trim_matches(|character: char| character.is_whitespace() || character.is_control())) {
            Ok((_, Line::Blank)) => {}
            Ok((_, Line::Command(id, command))) => {
                steps.push(Step { line: number, id, command, expectation: None });
            }
            Ok((_, Line::Expectation(expectation))) => match steps.last_mut() {
                Some(Step { expectation: slot @ None, .. }) => *slot = Some(expectation),
                _ => return error("this `#?` line follows no command"),
            },
            _ => return error("expected `#? [pattern]`, with `*` or `&` at most after it"),
        }
    }
    Ok(steps)
}

impl Expectation<'_> {
    /// Whether the reply is as expected: `!` negates the pattern, and `?` asks for a failure reply.
    pub fn is_met_by(&self, reply: &Reply) -> Result<bool, regex::Error> {
        let (negated, pattern) = strip(self.text, '!');
        let (wants_failure, pattern) = strip(pattern, '?');
        let pattern = pattern.trim();
        Ok(match reply {
            Err(text) if wants_failure => (pattern.is_empty() || matches(pattern, text)?) != negated,
            Ok(_) if wants_failure => negated,
            // GNU Go's scripts spell out the failure text. No wider pattern may hide a failure.
            Err(text) => !negated && !text.is_empty() && pattern == text,
            // Engines disagree about the case of this one word.
            Ok(text) if text.eq_ignore_ascii_case("pass") => {
                (matches(pattern, "pass")? || matches(pattern, "PASS")?) != negated
            }
            Ok(text) => matches(pattern, text)? != negated,
        })
    }
}

fn strip(text: &str, prefix: char) -> (bool, &str) {
    text.strip_prefix(prefix).map_or((false, text), |rest| (true, rest))
}

fn matches(pattern: &str, text: &str) -> Result<bool, regex::Error> {
    if !pattern.contains(|character| "\\.+*?()|[]{}^$".contains(character)) {
        return Ok(pattern == text);
    }
    let whole = RegexBuilder::new(&format!("^(?:{pattern})$")).dot_matches_new_line(true).build()?;
    Ok(whole.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_belongs_to_the_command_above_it() {
        let steps = parse("# intro\nboardsize 9 # small\n\n10 genmove b\n#? [[AB]1]* # hard\n").unwrap();
        let expectation = Some(Expectation { text: "[AB]1", mark: Mark::KnownFailure });
        assert_eq!(steps[0], Step { line: 2, id: None, command: "boardsize 9", expectation: None });
        assert_eq!(steps[1], Step { line: 4, id: Some("10"), command: "genmove b", expectation });
    }

    #[test]
    fn a_stray_or_broken_pattern_is_refused() {
        for (script, line) in
            [("#? [1]", 1), ("name\n#? [a]\n#? [b]", 3), ("name\n#? a", 2), ("name\n#? [a]!", 2)]
        {
            assert_eq!(parse(script).unwrap_err().line, line, "{script}");
        }
    }

    #[test]
    fn patterns_match_whole_replies_and_never_hide_a_failure() {
        let (success, failure) = (|text: &str| Ok(text.to_owned()), |text: &str| Err(text.to_owned()));
        let cases = [
            ("A1|B2", success("B2"), true),
            ("A1|B2", success("A19"), false),
            ("a1", success("A1"), false),
            ("!A1", success("B2"), true),
            ("a.b", success("a\nb"), true),
            ("!PASS", success("pass"), false),
            ("", success(""), true),
            (".*", failure("unknown command"), false),
            ("!A1", failure("unknown command"), false),
            ("illegal move", failure("illegal move"), true),
            ("?illegal.*", failure("illegal move"), true),
            ("?illegal.*", failure("syntax error"), false),
            ("?illegal move", success("illegal move"), false),
            ("?", failure("anything"), true),
        ];
        for (text, reply, met) in cases {
            assert_eq!(
                Expectation { text, mark: Mark::Plain }.is_met_by(&reply),
                Ok(met),
                "{text} {reply:?}"
            );
        }
    }
}
