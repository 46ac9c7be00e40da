//! `kalpa regress`: run `.tst` scripts.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{anyhow, ensure};

use super::engine_options::positive_seconds;
use crate::files::{self, OutputFile, unless_closed};
use crate::harness::controller::Program;
use crate::harness::regress::junit;
use crate::harness::regress::seeds::Seeds;
use crate::harness::regress::selection::TestSelection;
use crate::harness::regress::{Script, ScriptRunner, TestCase, TestStatus, TestSuite, find_scripts};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa regress gtp-scripts
  kalpa regress ko.tst @more.list --engine 'gnugo --mode gtp'
  kalpa regress ko.tst:10,20-30 --junit report.xml
  kalpa regress ladders.tst --seeds 1-5 --engine 'kalpa --threads 1 --visits 200'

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
    tests: Option<TestSelection>,
    /// Run each script once for each of these seeds, such as 1-5. The engine gets --seed N, or N in place of {seed}
    #[arg(long, value_name = "NUMBERS")]
    seeds: Option<Seeds>,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// List every test, not only the surprises
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(args: RegressArgs, force: bool) -> anyhow::Result<ExitCode> {
    let scripts = find_scripts(&args.paths)?;
    ensure!(!scripts.is_empty(), "no .tst script was found");
    let engine = args.engine.map_or_else(Program::own, Ok)?;
    let runner = ScriptRunner { engine, timeout: args.timeout, selection: args.tests };
    let report = args.junit.as_deref().map(|path| claim_report(path, &scripts, force)).transpose()?;

    let (mut suites, mut written) = (Vec::new(), Ok(()));
    for script in &scripts {
        let mut show = |case: &TestCase| {
            if written.is_ok() && is_shown(case, args.verbose) {
                let line = case.line.map(|line| format!("{line}:")).unwrap_or_default();
                written = writeln!(io::stdout(), "{}:{line} {}", script.path.display(), case.message);
            }
        };
        suites.push(match &args.seeds {
            None => runner.run(script, show),
            Some(seeds) => {
                let suite = seeds.run(&runner, script);
                suite.cases.iter().for_each(&mut show);
                suite
            }
        });
        if written.is_err() && args.junit.is_none() {
            break;
        }
    }
    let numbers: Vec<_> = suites.iter().flat_map(|suite| &suite.numbers).copied().collect();
    let selection = runner.selection.filter(|_| suites.len() == scripts.len());
    let selected = selection.map_or(Ok(()), |selection| selection.check(&numbers));
    match report {
        Some(mut report) if selected.is_ok() => report.write(&junit::document(&suites)?)?,
        Some(mut report) => drop(report.write_partial(&junit::document(&suites)?)?),
        None => {}
    }
    unless_closed(
        written.and_then(|()| writeln!(io::stdout(), "{}", summary(&suites, args.seeds.as_ref()))),
    )?;
    selected.map_err(|reason| anyhow!(reason))?;
    let status = cases(&suites).map(|case| match case.status {
        TestStatus::Passed | TestStatus::KnownFailure | TestStatus::Ignored => 0,
        TestStatus::UnexpectedFailure | TestStatus::UnexpectedPass => 1,
        TestStatus::Malformed | TestStatus::Broken => 2,
    });
    Ok(ExitCode::from(status.max().unwrap_or(0)))
}

fn cases(suites: &[TestSuite]) -> impl Iterator<Item = &TestCase> {
    suites.iter().flat_map(|suite| &suite.cases)
}

fn is_shown(case: &TestCase, verbose: bool) -> bool {
    match case.status {
        TestStatus::Ignored => false,
        TestStatus::Passed | TestStatus::KnownFailure => verbose,
        _ => true,
    }
}

fn claim_report(path: &Path, scripts: &[Script], force: bool) -> anyhow::Result<OutputFile> {
    if !path.exists() {
        files::prepare_folder(files::folder_of(path))?;
    }
    let inputs: Vec<_> = scripts.iter().map(|script| script.path.clone()).collect();
    let (report, _) = OutputFile::claim(path, &inputs, force, |path| {
        let is_report = files::beginning(path).is_ok_and(|text| junit::is_document(&text));
        is_report.then_some(()).ok_or_else(|| "it is not a report of `kalpa regress`".to_owned())
    })?;
    Ok(report)
}

fn summary(suites: &[TestSuite], seeds: Option<&Seeds>) -> String {
    let count = |finding| cases(suites).filter(|case| case.status == finding).count();
    let plural = if suites.len() == 1 { "" } else { "s" };
    let mut text = format!("{} script{plural}: {} passed", suites.len(), count(TestStatus::Passed));
    text.extend(seeds.map(|seeds| format!(" with {0} of {0} seeds", seeds.count())));
    for (count, what) in [
        (count(TestStatus::KnownFailure), "failed as known"),
        (count(TestStatus::UnexpectedFailure), "failed unexpectedly"),
        (count(TestStatus::UnexpectedPass), "passed unexpectedly"),
        (count(TestStatus::Malformed), "malformed"),
        (count(TestStatus::Broken), "could not be run"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}
