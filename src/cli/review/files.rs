//! The records that are read, and the files that their reviews go to.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::files::{self, OutputError, OutputFile, real_path};
use crate::go::records::{self, Collection, Fidelity, GivenRules, Record, Tree};

pub struct FileToReview<'a> {
    pub file: &'a Path,
    pub bytes: Vec<u8>,
    /// `None` is standard output.
    pub out: Option<PathBuf>,
    /// The review replaces the record, and would not give back its text exactly.
    needs_copy: bool,
}

impl<'a> FileToReview<'a> {
    pub fn new(file: &'a Path, files: usize, out: Option<&Path>, rules: &GivenRules) -> anyhow::Result<Self> {
        let name = file.display();
        let bytes = records::read_file(file).with_context(|| format!("cannot read {name}"))?;
        let mut fidelity = Fidelity::Whole;
        for game in games(&bytes, rules) {
            let (tree, record) = game.with_context(|| format!("cannot review {name}"))?;
            record.remarks().for_each(|remark| log::warn!("in {name}, {remark}"));
            fidelity = fidelity.max(tree.fidelity);
        }
        let beside = file.with_extension("review.sgf");
        let out = match out {
            None => Some(beside),
            Some(out) if out == "-" => None,
            Some(out) if out.is_dir() => Some(out.join(beside.file_name().unwrap_or_default())),
            Some(out) if files > 1 => {
                bail!("{} is no folder, which --out must be for several files", out.display())
            }
            Some(out) => Some(out.to_owned()),
        };
        let is_in_place = out.as_deref().is_some_and(|out| real_path(out) == real_path(file));
        ensure!(
            !is_in_place || fidelity < Fidelity::Partial,
            "the review would not hold all that is in {name}, so it may not replace it: name another file with --out"
        );
        Ok(FileToReview { file, bytes, out, needs_copy: is_in_place && fidelity != Fidelity::Whole })
    }

    /// Says what it wrote.
    pub fn save(&self, out: &mut OutputFile, reviewed: &str) -> anyhow::Result<String> {
        let mut report = String::new();
        if self.needs_copy {
            let longer = |name: &PathBuf| Some(name.with_added_extension("orig"));
            let names = std::iter::successors(Some(out.name().to_owned()), longer).skip(1);
            writeln!(report, "the original is kept in {}", files::add_file(names, &self.bytes)?.display())?;
        }
        out.write(reviewed.as_bytes())?;
        writeln!(report, "saved in {}", out.name().display())?;
        Ok(report)
    }
}

/// An earlier review cannot be told from one that a person has added to, so no file is taken for kalpa's own.
pub fn claim(out: &Path, force: bool) -> Result<OutputFile, OutputError> {
    OutputFile::claim(out, &[], force, |_| Err::<(), _>("it exists already".to_owned()))
        .map(|(output, _)| output)
}

/// No review may replace another one, or another record, and the problems may replace neither.
pub fn check_apart(jobs: &[FileToReview], problems: Option<&Path>) -> anyhow::Result<()> {
    let mut owners: HashMap<_, _> =
        jobs.iter().enumerate().map(|(at, job)| (real_path(job.file), at)).collect();
    for (at, job) in jobs.iter().enumerate() {
        let Some(out) = &job.out else { continue };
        if let Some(other) = owners.insert(real_path(out), at).filter(|&other| other != at) {
            let [out, one, other] = [out, job.file, jobs[other].file].map(Path::display);
            bail!("{out} cannot serve for both {other} and {one}: review them separately");
        }
    }
    if let Some(problems) = problems.filter(|problems| owners.contains_key(&real_path(problems))) {
        bail!("{} is a record or a review: name another file with --problems", problems.display());
    }
    Ok(())
}

pub fn games(bytes: &[u8], rules: &GivenRules) -> impl Iterator<Item = anyhow::Result<(Tree, Record)>> {
    (1..).zip(Collection::new(bytes)).map(move |(number, tree)| {
        let tree = tree?;
        let record =
            Record::with_given_rules(&tree, rules, None).with_context(|| format!("game {number}"))?;
        ensure!(
            record.game.rules().colours().len() == 2,
            "game {number} has three colours, and a review two sides"
        );
        Ok((tree, record))
    })
}
