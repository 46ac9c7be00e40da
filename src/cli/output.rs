//! Standard output, whose reader may have seen enough and gone, and progress on standard error.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

use crate::files::unless_closed;

pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    unless_closed(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// A bar on standard error, which hides itself unless that is a terminal.
pub fn progress_bar(length: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} to go  {msg}").expect("a fixed template");
    ProgressBar::new(length as u64).with_style(style)
}
