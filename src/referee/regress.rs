//! Running `.tst` scripts against an engine.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::controller::{Controller, Program, Reply, excerpt};
use super::script::{self, Mark, Step};
use crate::files;

/// The largest script or list of scripts, in bytes.
const MAX_SCRIPT_BYTES: u64 = 64 << 20;

/// A path that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Unreadable {
    path: PathBuf,
    cause: io::Error,
}

/// The scripts that `paths` name, each once: files, the `.tst` files below folders, and `@list` files.
pub fn find_scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Unreadable> {
    let mut scripts = Vec::new();
    // Links and lists can go round in circles.
    let mut seen = FxHashSet::default();
    let mut pending: Vec<_> = paths.iter().rev().cloned().map(|path| source(Path::new(""), path)).collect();
    while let Some((path, is_list)) = pending.pop() {
        let unreadable = |cause| Unreadable { path: path.clone(), cause };
        let is_folder = path.metadata().map_err(unreadable)?.is_dir();
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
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
            entries.retain(|entry| {
                entry.is_dir() || entry.extension().is_some_and(|end| end.eq_ignore_ascii_case("tst"))
            });
            entries.sort();
            pending.extend(entries.into_iter().rev().map(|entry| (entry, false)));
        } else {
            scripts.push(path);
        }
    }
    Ok(scripts)
}

/// The path that `name` means inside `folder`, and whether it is a list.
fn source(folder: &Path, name: PathBuf) -> (PathBuf, bool) {
    match name.to_str().and_then(|name| name.strip_prefix('@')) {
        Some(list) => (folder.join(list), true),
        None => (folder.join(name), false),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// How the tests so far came out.
#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub known_failures: usize,
    pub unexpected_failures: usize,
    pub unexpected_passes: usize,
    /// Scripts that could not be run to their end.
    pub broken_scripts: usize,
}

/// Runs scripts, each in a fresh engine, and writes a line to `out` for every surprise.
pub struct Runner<W> {
    pub engine: Program,
    /// How long one command may take.
    pub patience: Duration,
    /// Also write the results that are no surprise.
    pub verbose: bool,
    pub tally: Tally,
    pub out: W,
}

enum Stop {
    /// What is wrong, as it reads after the script's name and a colon.
    Broken(String),
    Output(io::Error),
}

impl<W: Write> Runner<W> {
    /// Fails only if `out` does.
    pub fn run(&mut self, path: &Path) -> io::Result<()> {
        match self.run_steps(path) {
            Ok(()) => Ok(()),
            Err(Stop::Output(error)) => Err(error),
            Err(Stop::Broken(reason)) => {
                self.tally.broken_scripts += 1;
                writeln!(self.out, "{}:{reason}", path.display())
            }
        }
    }

    fn run_steps(&mut self, path: &Path) -> Result<(), Stop> {
        let text =
            files::read_text(path, MAX_SCRIPT_BYTES).map_err(|error| Stop::Broken(format!(" {error}")))?;
        let steps = script::parse(&text).map_err(|error| Stop::Broken(error.to_string()))?;
        if steps.is_empty() {
            return Err(Stop::Broken(" the script holds no command".to_owned()));
        }
        // Scripts name their records relative to themselves.
        let mut engine = Controller::start(&self.engine, folder_of(path))
            .map_err(|fault| Stop::Broken(format!(" {fault}")))?;
        for step in &steps {
            let broken = |reason: String| Stop::Broken(format!("{}: {reason}", step.line));
            let reply = engine.ask(step.command, self.patience).map_err(|fault| broken(fault.to_string()))?;
            let finding =
                self.judge(step, &reply).map_err(|error| broken(format!("bad pattern: {error}")))?;
            if let Some(finding) = finding {
                let label = step.id.map_or_else(|| format!("`{}`", excerpt(step.command)), str::to_owned);
                writeln!(self.out, "{}:{}: {label} {finding}", path.display(), step.line)
                    .map_err(Stop::Output)?;
            }
        }
        Ok(())
    }

    /// Counts the step, and returns what there is to say about it.
    fn judge(&mut self, step: &Step, reply: &Reply) -> Result<Option<String>, regex::Error> {
        let (met, mark) = match &step.expectation {
            Some(expectation) => (expectation.is_met_by(reply)?, expectation.mark),
            None if step.id.is_none() && reply.is_ok() => return Ok(None),
            None => (reply.is_ok(), Mark::Plain),
        };
        let difference = || {
            let got = reply.as_ref().map_or_else(|text| format!("?{}", excerpt(text)), |text| excerpt(text));
            match &step.expectation {
                Some(expectation) => format!("Correct '{}', got '{got}'", expectation.text),
                None => format!("got '{got}'"),
            }
        };
        Ok(match (mark, met) {
            (Mark::Ignored, _) => None,
            (Mark::Plain, true) => {
                self.tally.passed += 1;
                self.verbose.then(|| "passed".to_owned())
            }
            (Mark::Plain, false) => {
                self.tally.unexpected_failures += 1;
                Some(format!("unexpected FAIL: {}", difference()))
            }
            (Mark::KnownFailure, true) => {
                self.tally.unexpected_passes += 1;
                Some("unexpected PASS!".to_owned())
            }
            (Mark::KnownFailure, false) => {
                self.tally.known_failures += 1;
                self.verbose.then(|| format!("failed as known: {}", difference()))
            }
        })
    }
}
