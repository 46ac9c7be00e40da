//! What had to be assumed or left out to read a game's text.

/// How much of a file's text its tree would give back if it were written in the file's place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    #[default]
    Whole,
    /// Every move is there, but on an assumption, in another encoding, or without the text around the game.
    Repaired,
    /// Some of what was left out may belong to the game.
    Partial,
}

/// A fault in SGF text that does not stop the reading.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxWarning {
    #[error("a `]` with no `\\` before it was taken as part of the text of {0}")]
    BareBracket(String),
    #[error("the `\\` before a `]` was taken as part of the text of {0}, which ends there")]
    BareBackslash(String),
    #[error("{0} lacks its `]`, and was taken to end before the next property")]
    OpenValue(String),
    #[error("{0} may lack its `]`: what looks like the next property was taken as its text")]
    DoubtfulValue(String),
    #[error("the stray text `{0}` was skipped")]
    StrayText(String),
    #[error("the stray marks `{0}` were skipped")]
    StrayMarks(String),
    #[error("a `;` was supplied between two moves")]
    NoSemicolon,
    #[error("the opening `(` was supplied")]
    NeverOpened,
    #[error("a closing `)` was supplied, so the record may be cut short")]
    NeverClosed,
    #[error("a `)` in the middle of the game was ignored")]
    EarlyClose,
    #[error("the nodes after a `)` have no `(`, and were taken as a variation")]
    BareVariation,
    #[error("a bracket after the game's end was ignored; one may be misplaced, hiding moves in a variation")]
    LateClose,
    #[error("the text outside the game holds moves or properties, which were not read")]
    Outside,
}

/// The first warning of each kind with its offset, and how often that kind occurs.
#[derive(Debug, Default)]
pub struct SyntaxWarnings(Vec<(usize, SyntaxWarning, usize)>);

impl SyntaxWarnings {
    pub fn note(&mut self, offset: usize, warning: SyntaxWarning) {
        let kind = std::mem::discriminant(&warning);
        match self.0.iter_mut().find(|(_, known, _)| std::mem::discriminant(known) == kind) {
            Some((_, _, count)) => *count += 1,
            None => self.0.push((offset, warning, 1)),
        }
    }

    pub fn has(&self, warning: &SyntaxWarning) -> bool {
        self.0.iter().any(|(_, known, _)| known == warning)
    }

    pub fn fidelity(&self) -> Fidelity {
        let fidelity = |(_, warning, _): &(_, _, _)| match warning {
            SyntaxWarning::StrayText(_) | SyntaxWarning::Outside => Fidelity::Partial,
            _ => Fidelity::Repaired,
        };
        self.0.iter().map(fidelity).max().unwrap_or_default()
    }

    /// A sentence for each kind. `line_at` gives the line of an offset.
    pub fn sentences(&self, line_at: impl Fn(usize) -> usize) -> impl Iterator<Item = String> {
        self.0.iter().map(move |(offset, warning, count)| {
            let more = if *count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() };
            format!("line {}: {warning}{more}", line_at(*offset))
        })
    }
}
