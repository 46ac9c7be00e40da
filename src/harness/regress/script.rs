//! The `.tst` format of GoGui and GNU Go: GTP commands, each with an optional `#? [pattern]` below it.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1, space0, space1};
use nom::combinator::{map, map_opt, opt, rest, value};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};
use regex::{Regex, RegexBuilder};

use crate::harness::controller::EngineReply;

/// One command of a script.
#[derive(Debug, PartialEq)]
pub struct Statement<'a> {
    /// Counted from 1.
    pub line: usize,
    /// The number that makes the command a test.
    pub id: Option<&'a str>,
    pub command: &'a str,
    pub expectation: Option<Expectation<'a>>,
    /// The `#?` line below it cannot be read, so nothing is known of the right reply.
    pub malformed: Option<ScriptError>,
}

/// A `#? [pattern]` line.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation<'a> {
    pub line: usize,
    /// Everything between the brackets.
    pub text: &'a str,
    pub mark: TestMark,
}

/// What follows the closing bracket.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestMark {
    Plain,
    /// `*`
    KnownFailure,
    /// `&`
    Ignored,
}

/// A line that breaks the format.
#[derive(Debug, PartialEq)]
pub struct ScriptError {
    pub line: usize,
    pub reason: &'static str,
}

#[derive(Clone)]
enum ScriptLine<'a> {
    Blank,
    Command(Option<&'a str>, &'a str),
    Expectation(&'a str, TestMark),
    BadExpectation,
}

/// The pattern runs to the last `]`, since it may hold brackets itself.
fn expectation(input: &str) -> IResult<&str, ScriptLine<'_>> {
    map_opt(preceded((space0, char('[')), rest), |inside: &str| {
        let (text, after) = inside.rsplit_once(']')?;
        let mark = match after.split('#').next()?.trim() {
            "" => TestMark::Plain,
            "*" => TestMark::KnownFailure,
            "&" => TestMark::Ignored,
            _ => return None,
        };
        Some(ScriptLine::Expectation(text, mark))
    })
    .parse(input)
}

fn without_comment(command: &str) -> &str {
    &command[..crate::protocol::gtp::split_comment(command.as_bytes()).0.len()]
}

fn line(input: &str) -> IResult<&str, ScriptLine<'_>> {
    let command = (opt(terminated(digit1, space1)), map(rest, without_comment));
    alt((
        preceded(tag("#?"), alt((expectation, value(ScriptLine::BadExpectation, rest)))),
        map(command, |(id, command): (_, &str)| match command.trim() {
            "" => ScriptLine::Blank,
            command => ScriptLine::Command(id, command),
        }),
    ))
    .parse(input)
}

/// Reads a whole script: its commands, and among them the `#?` lines that belong to none.
pub fn parse(text: &str) -> Vec<Result<Statement<'_>, ScriptError>> {
    let mut entries = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        let error = |reason| ScriptError { line: number, reason };
        // An engine drops control characters, and would never answer a line of nothing else.
        let text = text.trim_matches(|character: char| character.is_whitespace() || character.is_control());
        match (line(text).map_or(ScriptLine::BadExpectation, |(_, line)| line), entries.last_mut()) {
            (ScriptLine::Blank, _) => {}
            (ScriptLine::Command(id, command), _) => {
                entries.push(Ok(Statement { line: number, id, command, expectation: None, malformed: None }));
            }
            (below, Some(Ok(statement @ Statement { expectation: None, malformed: None, .. }))) => {
                match below {
                    ScriptLine::Expectation(text, mark) => {
                        statement.expectation = Some(Expectation { line: number, text, mark })
                    }
                    _ => {
                        statement.malformed =
                            Some(error("expected `#? [pattern]`, with `*` or `&` at most after it"))
                    }
                }
            }
            _ => entries.push(Err(error("this `#?` line follows no command"))),
        }
    }
    entries
}

impl Statement<'_> {
    pub fn number(&self) -> Option<u64> {
        self.id?.parse().ok()
    }
}

impl Expectation<'_> {
    /// Whether the reply is as expected: `!` negates the pattern, and `?` asks for a failure reply.
    pub fn is_met_by(&self, reply: &EngineReply) -> Result<bool, regex::Error> {
        let (negated, pattern) = strip(self.text, '!');
        let (wants_failure, pattern) = strip(pattern, '?');
        let pattern = pattern.trim();
        // GNU Go's scripts spell out the failure text. No wider pattern may hide a failure.
        if !wants_failure && reply.as_ref().is_err_and(|text| !text.is_empty() && pattern == text) {
            return Ok(!negated);
        }
        let regex = compile(pattern)?;
        let matches = |text: &str| regex.as_ref().map_or(pattern == text, |regex| regex.is_match(text));
        Ok(match reply {
            Err(text) if wants_failure => (pattern.is_empty() || matches(text)) != negated,
            Ok(_) if wants_failure => negated,
            Err(_) => false,
            // Engines disagree about the case of this one word.
            Ok(text) if text.eq_ignore_ascii_case("pass") => (matches("pass") || matches("PASS")) != negated,
            Ok(text) => matches(text) != negated,
        })
    }
}

fn strip(text: &str, prefix: char) -> (bool, &str) {
    text.strip_prefix(prefix).map_or((false, text), |rest| (true, rest))
}

/// Plain text, which most patterns are, needs no compiling.
fn compile(pattern: &str) -> Result<Option<Regex>, regex::Error> {
    let is_plain = !pattern.contains(|character| "\\.+*?()|[]{}^$".contains(character));
    let build = || RegexBuilder::new(&format!("^(?:{pattern})$")).dot_matches_new_line(true).build();
    (!is_plain).then(build).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_belongs_to_the_command_above_it() {
        let statements = parse("# intro\nboardsize 9 # small\n\n10 genmove b\n#? [[AB]1]* # hard\n");
        let expectation = Some(Expectation { line: 5, text: "[AB]1", mark: TestMark::KnownFailure });
        let first =
            Statement { line: 2, id: None, command: "boardsize 9", expectation: None, malformed: None };
        let second =
            Statement { line: 4, id: Some("10"), command: "genmove b", expectation, malformed: None };
        assert_eq!(statements, [Ok(first), Ok(second)]);
        assert_eq!(parse("loadsgf \"#1.sgf\" # why")[0].as_ref().unwrap().command, "loadsgf \"#1.sgf\"");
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
            let expectation = Expectation { line: 1, text, mark: TestMark::Plain };
            assert_eq!(expectation.is_met_by(&reply), Ok(met), "{text} {reply:?}");
        }
    }
}
