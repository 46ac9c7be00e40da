//! `kalpa census`: the complete sekis of one size, and what they say of Gurvich and Gol'berg's claims.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use indicatif::ProgressBar;
use serde::Serialize;

use crate::files::unless_closed;
use crate::scoring::census::{self, Rows};
use crate::scoring::nil::{NilMatrix, SekiClass, describe_rows};

/// The default bound on entries is the largest that keeps a census to this many matrices.
const QUICK_MATRICES: f64 = 5e7;
/// The theorem covers indices 2 to 4. Index 5 shows that it stops there.
const LAST_THEOREM_INDEX: u8 = 4;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kalpa census\n  kalpa census 2x3 --max-entry 12\n  kalpa census 4 --json"
)]
pub struct CensusArgs {
    /// Black's groups by White's, as 3 or 2x3; at most 5 of each
    #[arg(default_value = "3", value_parser = parse_size)]
    size: (usize, usize),
    /// The most dame that two groups share [default: as many as a few seconds allow, up to 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    max_entry: Option<u8>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn parse_size(text: &str) -> Result<(usize, usize), &'static str> {
    let (rows, columns) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let side = |text: &str| text.parse().ok().filter(|side| (1..=5).contains(side));
    side(rows).zip(side(columns)).ok_or("expected N or NxM, with numbers from 1 to 5")
}

#[derive(Serialize)]
struct CensusReport {
    version: u32,
    rows: usize,
    columns: usize,
    max_entry: u8,
    sekis: u64,
    complete: Vec<Rows>,
    /// The complete sekis that refute the first hypothesis, connected ones first.
    not_even_sum_squares: Vec<Rows>,
    even_sum_squares: Vec<Squares>,
}

#[derive(Serialize)]
struct Squares {
    index: u8,
    classes: usize,
    first_player_wins: Vec<Rows>,
}

pub fn run(args: CensusArgs) -> anyhow::Result<ExitCode> {
    let (rows, columns) = args.size;
    let matrices = |max_entry: u8| (f64::from(max_entry) + 1.0).powi((rows * columns) as i32);
    let quick = (1..=30).rfind(|&max_entry| matrices(max_entry) <= QUICK_MATRICES);
    let max_entry = args.max_entry.or(quick).unwrap_or(1);
    let bar = ProgressBar::new(matrices(max_entry) as u64);
    let found = census::census(rows, columns, max_entry, |solved| bar.set_position(solved));
    bar.finish_and_clear();
    let found = found.with_context(|| format!("{rows}x{columns} with entries up to {max_entry}"))?;
    let mut uneven: Vec<Rows> =
        found.complete.iter().filter(|rows| census::index(rows).is_none()).cloned().collect();
    uneven.sort_by_key(|rows| !census::is_connected(rows));
    // Five groups a side at index 5 would take minutes.
    let indices = (2..=LAST_THEOREM_INDEX + u8::from(rows < 5)).filter(|_| rows == columns);
    let report = CensusReport {
        version: 1,
        rows,
        columns,
        max_entry,
        sekis: found.sekis,
        complete: found.complete.into_iter().collect(),
        not_even_sum_squares: uneven,
        even_sum_squares: indices.map(|index| squares(rows, index)).collect::<anyhow::Result<_>>()?,
    };
    let mut out = io::stdout().lock();
    let written = if args.json {
        writeln!(out, "{}", serde_json::to_string(&report)?)
    } else {
        print(&report, &mut out)
    };
    unless_closed(written)?;
    Ok(ExitCode::SUCCESS)
}

fn squares(size: usize, index: u8) -> anyhow::Result<Squares> {
    let classes = census::even_sum_squares(size, index);
    let mut report = Squares { index, classes: classes.len(), first_player_wins: Vec::new() };
    for rows in classes {
        if NilMatrix::new(rows.clone(), [None, None])?.solve()?.class() == SekiClass::NotSeki {
            report.first_player_wins.push(rows);
        }
    }
    Ok(report)
}

fn print(report: &CensusReport, out: &mut impl Write) -> io::Result<()> {
    let CensusReport { rows, columns, max_entry, sekis, complete, .. } = report;
    writeln!(out, "{rows}x{columns} matrices with entries up to {max_entry}: {sekis} sekis")?;
    writeln!(out, "Complete sekis, up to the order of rows and columns: {}", complete.len())?;
    for rows in complete {
        let sums = census::index(rows).map_or("unequal sums".into(), |index| format!("index {index}"));
        let parts = if census::is_connected(rows) { "" } else { ", separate sekis" };
        writeln!(out, "  {}  {sums}{parts}", describe_rows(rows))?;
    }

    let mut covered = report.even_sum_squares.iter().filter(|squares| squares.index <= LAST_THEOREM_INDEX);
    let verdict = match covered.all(|squares| squares.first_player_wins.is_empty()) {
        _ if rows != columns => "says nothing of this size",
        true => "holds",
        false => "false",
    };
    writeln!(out, "Theorem (the first player cannot win an even-sum-square of index 2, 3 or 4): {verdict}")?;
    for Squares { index, classes, first_player_wins: wins } in &report.even_sum_squares {
        let example = wins.first().map_or(String::new(), |rows| format!(", as in {}", describe_rows(rows)));
        writeln!(out, "  index {index}: a first player wins {} of {classes}{example}", wins.len())?;
    }

    let verdict = match report.not_even_sum_squares.as_slice() {
        [] => "no counterexample here".into(),
        all @ [first, ..] => format!("false, by {} and {} more", describe_rows(first), all.len() - 1),
    };
    writeln!(out, "Hypothesis 1 (every complete seki is an even-sum-square): {verdict}")?;

    let verdict = match complete.iter().flatten().flatten().max() {
        None => "no complete seki here".into(),
        Some(largest) if largest == max_entry => "no evidence, as entries reach the bound".into(),
        Some(largest) => format!("supported, as no entry exceeds {largest}"),
    };
    writeln!(out, "Hypothesis 2 (each size has finitely many complete sekis): {verdict}")
}
