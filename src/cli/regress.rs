//! `kalpa regress`: run `.tst` scripts.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use super::engine_options::positive_seconds;
use crate::controller::Program;
use crate::files;
use crate::files::unless_closed;
use crate::regress::junit;
use crate::regress::selection::Selection;
use crate::regress::{Case, Finding, Runner, Suite, find_scripts, is_named_as_script};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa regress gtp-scripts
  kalpa regress ko.tst @more.list --engine 'gnugo --mode gtp'
  kalpa regress ko.tst:10,20-30 --junit report.xml

The exit status is 0 if nothing was a surprise, 1 if a test was, and 2 if a script is malformed or could not
be run.")]
pub struct RegressArgs {
    /// Scripts (SCRIPT:NUMBERS selects tests), folders of .tst files, or @FILE for a file that lists one path a line
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The engine's command line [default: this kalpa]
    #[arg(long, value_name = "CMD", value_parser = Program::parse)]
    engine: Option<Program>,
    /// Give up a script when one command takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = positive_seconds)]
    timeout: Duration,
    /// Run only the tests with these numbers, such as 10,20-30,50-
    #[arg(long, value_name = "NUMBERS")]
    tests: Option<Selection>,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// List every test, not only the surprises
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(args: RegressArgs) -> anyhow::Result<ExitCode> {
    if let Some(path) = &args.junit {
        // `--junit *.tst` must not cost a script.
        ensure!(!is_named_as_script(path), "--junit names the report, and {} is a script", path.display());
    }
    let scripts = find_scripts(&args.paths)?;
    ensure!(!scripts.is_empty(), "no .tst script was found");
    let engine = args.engine.map_or_else(Program::own, Ok)?;
    let runner = Runner { engine, patience: args.timeout, selection: args.tests };
    // A bad path shows at once, and a run that is cut short leaves no older report to be taken for its own.
    write_junit(args.junit.as_deref(), &[])?;

    let (mut suites, mut written) = (Vec::new(), Ok(()));
    for script in &scripts {
        suites.push(runner.run(script, |case| {
            if written.is_ok() && is_shown(case, args.verbose) {
                let line = case.line.map(|line| format!("{line}:")).unwrap_or_default();
                written = writeln!(io::stdout(), "{}:{line} {}", script.path.display(), case.message);
            }
        }));
        if written.is_err() && args.junit.is_none() {
            break;
        }
    }
    write_junit(args.junit.as_deref(), &suites)?;
    unless_closed(written.and_then(|()| writeln!(io::stdout(), "{}", summary(&suites))))?;
    if let Some(selection) = runner.selection.filter(|_| suites.len() == scripts.len()) {
        let numbers: Vec<_> = suites.iter().flat_map(|suite| &suite.numbers).copied().collect();
        selection.check(&numbers).map_err(|reason| anyhow!(reason))?;
    }
    let status = cases(&suites).map(|case| match case.finding {
        Finding::Passed | Finding::KnownFailure | Finding::Ignored => 0,
        Finding::UnexpectedFailure | Finding::UnexpectedPass => 1,
        Finding::Malformed | Finding::Broken => 2,
    });
    Ok(ExitCode::from(status.max().unwrap_or(0)))
}

fn cases(suites: &[Suite]) -> impl Iterator<Item = &Case> {
    suites.iter().flat_map(|suite| &suite.cases)
}

fn is_shown(case: &Case, verbose: bool) -> bool {
    match case.finding {
        Finding::Ignored => false,
        Finding::Passed | Finding::KnownFailure => verbose,
        _ => true,
    }
}

fn write_junit(path: Option<&Path>, suites: &[Suite]) -> anyhow::Result<()> {
    let Some(path) = path else { return Ok(()) };
    let write = || {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        files::write_whole(path, &junit::document(suites)?)
    };
    // A device or a pipe keeps all that it is sent, so it gets only the finished report.
    if suites.is_empty() && path.metadata().is_ok_and(|old| !old.is_file() && !old.is_dir()) {
        return Ok(());
    }
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn summary(suites: &[Suite]) -> String {
    let count = |finding| cases(suites).filter(|case| case.finding == finding).count();
    let plural = if suites.len() == 1 { "" } else { "s" };
    let mut text = format!("{} script{plural}: {} passed", suites.len(), count(Finding::Passed));
    for (count, what) in [
        (count(Finding::KnownFailure), "failed as known"),
        (count(Finding::UnexpectedFailure), "failed unexpectedly"),
        (count(Finding::UnexpectedPass), "passed unexpectedly"),
        (count(Finding::Malformed), "malformed"),
        (count(Finding::Broken), "could not be run"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}
