//! The file of `kalpa solve --out`, which gives way only to solutions of all the same problems.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::files::{OutputError, OutputFile};
use crate::go::records::{self, Collection, Fidelity, Tree};
use crate::go::rules::{Colour, Rules};
use crate::solver::tsumego::ProblemRecord;

/// What tells one problem from another: who is to play, and what stands on each point.
#[derive(PartialEq, Eq, Hash)]
pub struct ProblemKey(Colour, Vec<Option<Colour>>);

impl ProblemKey {
    pub fn of(ProblemRecord { state, .. }: &ProblemRecord) -> Self {
        Self(state.to_move(), state.topology().points().map(|point| state.board().stone(point)).collect())
    }
}

pub struct SolutionsFile {
    output: OutputFile,
    text: String,
    /// The problems in the file that this run has yet to solve.
    missing: HashSet<ProblemKey>,
}

impl SolutionsFile {
    /// `asked` are the problems of this run, which come from the `inputs`.
    pub fn claim(
        path: &Path,
        inputs: &[PathBuf],
        force: bool,
        asked: impl Iterator<Item = ProblemKey>,
    ) -> Result<Self, OutputError> {
        let (output, owed) = OutputFile::claim(path, inputs, force, |path| {
            let solved = solved_in(path).ok_or("it holds something other than kalpa's solutions")?;
            if solved.is_subset(&asked.collect()) {
                Ok(solved)
            } else {
                Err("it holds the solutions of other problems".to_owned())
            }
        })?;
        Ok(Self { output, text: String::new(), missing: owed.unwrap_or_default() })
    }

    pub fn add(&mut self, position: &ProblemKey, record: &str) {
        self.missing.remove(position);
        self.text += record;
    }

    pub fn save(mut self, was_stopped: bool) -> Result<(), OutputError> {
        if self.text.is_empty() {
            return Ok(());
        }
        if !was_stopped && self.missing.is_empty() {
            return self.output.write(self.text.as_bytes());
        }
        let path = self.output.write_partial(self.text.as_bytes())?;
        let _ = writeln!(io::stderr(), "not every problem was solved; the others are in {}", path.display());
        Ok(())
    }
}

/// The problems in a file that is as `kalpa solve` wrote it, with no comment of anyone else's.
fn solved_in(path: &Path) -> Option<HashSet<ProblemKey>> {
    let ours = Regex::new(r"^(\w+ to play|RIGHT|WRONG): .*\)$").expect("a fixed pattern");
    let position = |tree: Tree| {
        let comments: Vec<_> = tree.nodes().filter_map(|node| tree[node].get("C")).collect();
        let is_ours = tree.fidelity == Fidelity::Whole
            && tree.root().get("AP").is_some_and(|program| program.starts_with("kalpa:"))
            && !comments.is_empty()
            && comments.iter().all(|comment| ours.is_match(comment));
        ProblemRecord::read(&tree, &Rules::default().into(), None, None)
            .ok()
            .filter(|_| is_ours)
            .as_ref()
            .map(ProblemKey::of)
    };
    let bytes = records::read_file(path).ok()?;
    Collection::new(&bytes).map(|tree| position(tree.ok()?)).collect()
}
