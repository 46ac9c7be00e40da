//! Running `.tst` scripts against an engine.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::script::{self, ScriptError, Statement, TestMark};
use super::selection::{TestSelection, has_lasting_effect};
use crate::files::{self, folder_of};
use crate::harness::controller::{Controller, EngineReply, Program, excerpt};

/// The largest script or list of scripts, in bytes.
const MAX_SCRIPT_BYTES: u64 = 64 << 20;

/// A path that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Unreadable {
    path: PathBuf,
    cause: io::Error,
}

/// A script to run.
pub struct Script {
    pub path: PathBuf,
    /// The tests that were named after its path.
    selection: Option<TestSelection>,
}

/// The scripts that `paths` name, each once: files, the `.tst` files below folders, and `@list` files.
pub fn find_scripts(paths: &[PathBuf]) -> Result<Vec<Script>, Unreadable> {
    let mut scripts = Vec::new();
    // Links and lists can go round in circles.
    let mut seen = FxHashSet::default();
    let mut pending: Vec<_> = paths.iter().rev().cloned().map(|path| source(Path::new(""), path)).collect();
    while let Some((path, is_list)) = pending.pop() {
        let (path, selection) = match with_numbers(&path).filter(|_| !is_list) {
            Some((script, numbers)) => {
                let cause = |reason| Unreadable { path: path.clone(), cause: io::Error::other(reason) };
                (script, Some(numbers.parse().map_err(cause)?))
            }
            None => (path, None),
        };
        let unreadable = |cause| Unreadable { path: path.clone(), cause };
        let is_folder = path.metadata().map_err(unreadable)?.is_dir();
        if !seen.insert((path.canonicalize().unwrap_or_else(|_| path.clone()), selection.clone())) {
            continue;
        }
        if is_list {
            let list = files::read_text(&path, MAX_SCRIPT_BYTES).map_err(unreadable)?;
            let names = list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
            pending.extend(names.rev().map(|name| source(folder_of(&path), name.into())));
        } else if is_folder {
            let entries =
                path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            let mut entries: Vec<PathBuf> = entries.map_err(unreadable)?;
            entries.retain(|entry| entry.is_dir() || is_named_as_script(entry));
            entries.sort();
            pending.extend(entries.into_iter().rev().map(|entry| (entry, false)));
        } else {
            scripts.push(Script { path, selection });
        }
    }
    Ok(scripts)
}

fn is_named_as_script(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("tst"))
}

/// Splits `ko.tst:10-20`, or `ko:10-20` as GNU Go's runner has it, unless a file has that very name.
fn with_numbers(path: &Path) -> Option<(PathBuf, &str)> {
    let (name, numbers) = path.to_str().filter(|_| !path.exists())?.rsplit_once(':')?;
    let script =
        [name.into(), format!("{name}.tst").into()].into_iter().find(|path: &PathBuf| path.is_file())?;
    Some((script, numbers))
}

/// The path that `name` means inside `folder`, and whether it is a list.
fn source(folder: &Path, name: PathBuf) -> (PathBuf, bool) {
    match name.to_str().and_then(|name| name.strip_prefix('@')) {
        Some(list) => (folder.join(list), true),
        None => (folder.join(name), false),
    }
}

/// How a test came out, or why it could not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestStatus {
    Passed,
    KnownFailure,
    Ignored,
    UnexpectedFailure,
    UnexpectedPass,
    /// A `#?` line cannot be used. The script goes on.
    Malformed,
    /// The script cannot be run, or not to its end.
    Broken,
}

/// A test, or a fault that is counted like one.
pub struct TestCase {
    pub name: String,
    pub line: Option<usize>,
    pub status: TestStatus,
    /// As it reads after the script's name and the line.
    pub message: String,
    pub took: Duration,
    /// Whether it can pass, and is not only heard of when it goes wrong.
    pub is_test: bool,
}

impl TestCase {
    fn fault(status: TestStatus, line: Option<usize>, message: String) -> TestCase {
        let name = line.map_or_else(|| "the script".to_owned(), |line| format!("line {line}"));
        TestCase { name, line, status, message, took: Duration::ZERO, is_test: false }
    }
}

/// The results of one script.
pub struct TestSuite {
    pub path: PathBuf,
    pub cases: Vec<TestCase>,
    /// The numbers of all its tests, selected or not.
    pub numbers: Vec<u64>,
}

/// Runs scripts, each in a fresh engine.
#[derive(Clone)]
pub struct ScriptRunner {
    pub engine: Program,
    /// How long one command may take.
    pub timeout: Duration,
    /// The tests to run in every script.
    pub selection: Option<TestSelection>,
}

impl ScriptRunner {
    /// Shows `observer` each case as it ends.
    pub fn run(&self, script: &Script, mut observer: impl FnMut(&TestCase)) -> TestSuite {
        let (mut cases, mut numbers) = (Vec::new(), Vec::new());
        let mut note = |case| {
            observer(&case);
            cases.push(case);
        };
        if let Err(broken) = self.run_steps(script, &mut numbers, &mut note) {
            note(broken);
        }
        TestSuite { path: script.path.clone(), cases, numbers }
    }

    fn run_steps(
        &self,
        script: &Script,
        numbers: &mut Vec<u64>,
        note: &mut impl FnMut(TestCase),
    ) -> Result<(), TestCase> {
        let broken = |reason: String| TestCase::fault(TestStatus::Broken, None, reason);
        let text =
            files::read_text(&script.path, MAX_SCRIPT_BYTES).map_err(|error| broken(error.to_string()))?;
        let mut entries = script::parse(&text);
        if entries.is_empty() {
            return Err(broken("the script holds no command".to_owned()));
        }
        numbers.extend(entries.iter().flatten().filter_map(Statement::number));
        script.selection.iter().try_for_each(|selection| selection.check(numbers)).map_err(broken)?;
        let selections: Vec<_> = script.selection.iter().chain(&self.selection).collect();
        let is_selected = |statement: &Statement| {
            let number = statement.number();
            selections.iter().all(|selection| number.is_some_and(|number| selection.contains(number)))
        };
        if !selections.is_empty() {
            let Some(last) = entries.iter().rposition(|entry| entry.as_ref().is_ok_and(is_selected)) else {
                return Ok(());
            };
            entries.truncate(last + 1);
        }

        // Scripts name their records relative to themselves.
        let mut engine = Controller::start(&self.engine, folder_of(&script.path))
            .map_err(|fault| broken(fault.to_string()))?;
        for entry in entries {
            let statement = match entry {
                Ok(statement) => statement,
                Err(ScriptError { line, reason }) => {
                    note(TestCase::fault(TestStatus::Malformed, Some(line), reason.to_owned()));
                    continue;
                }
            };
            let is_judged = statement.id.is_none() || is_selected(&statement);
            if !is_judged && !has_lasting_effect(statement.command) {
                continue;
            }
            let started = Instant::now();
            let reply = engine.ask(statement.command, self.timeout, &AtomicBool::new(false));
            let took = started.elapsed();
            let case = |(status, line, message)| {
                let id = statement.id.map_or_else(|| format!("line {}:", statement.line), str::to_owned);
                let name = format!("{id} {}", excerpt(statement.command));
                let is_test = statement.id.is_some() || statement.expectation.is_some();
                TestCase { name, line: Some(line), status, message, took, is_test }
            };
            let reply =
                reply.map_err(|fault| case((TestStatus::Broken, statement.line, fault.to_string())))?;
            if is_judged && let Some(judgement) = judge(&statement, &reply) {
                note(case(judgement));
            }
        }
        Ok(())
    }
}

/// The test's status, line and message. `None` for a command that is no test and has succeeded.
fn judge(statement: &Statement, reply: &EngineReply) -> Option<(TestStatus, usize, String)> {
    if let Some(ScriptError { line, reason }) = statement.malformed {
        return Some((TestStatus::Malformed, line, reason.to_owned()));
    }
    let (met, mark) = match &statement.expectation {
        Some(expectation) => match expectation.is_met_by(reply) {
            Ok(met) => (met, expectation.mark),
            Err(error) => {
                // The lines before the last draw the pattern as we have wrapped it.
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                return Some((TestStatus::Malformed, expectation.line, format!("bad pattern: {cause}")));
            }
        },
        None if statement.id.is_none() && reply.is_ok() => return None,
        None => (reply.is_ok(), TestMark::Plain),
    };
    let difference = || {
        let got = reply.as_ref().map_or_else(|text| format!("?{}", excerpt(text)), |text| excerpt(text));
        match &statement.expectation {
            Some(expectation) => format!("Correct '{}', got '{got}'", expectation.text),
            None => format!("got '{got}'"),
        }
    };
    let (status, words) = match (mark, met) {
        (TestMark::Ignored, _) => (TestStatus::Ignored, "ignored".to_owned()),
        (TestMark::Plain, true) => (TestStatus::Passed, "passed".to_owned()),
        (TestMark::Plain, false) => {
            (TestStatus::UnexpectedFailure, format!("unexpected FAIL: {}", difference()))
        }
        (TestMark::KnownFailure, true) => (TestStatus::UnexpectedPass, "unexpected PASS!".to_owned()),
        (TestMark::KnownFailure, false) => {
            (TestStatus::KnownFailure, format!("failed as known: {}", difference()))
        }
    };
    let label = statement.id.map_or_else(|| format!("`{}`", excerpt(statement.command)), str::to_owned);
    Some((status, statement.line, format!("{label} {words}")))
}
