//! The observer of a running search: it streams analysis and live graphics, and stops the search when asked.

use std::io::Write;
use std::time::{Duration, Instant};

use super::gogui_gfx;
use super::gogui_grid::GoGuiGrid;
use super::info::InfoFormat;
use super::session::Session;
use crate::engine::Engine;
use crate::search::Progress;

const LIVE_GRAPHICS_INTERVAL: Duration = Duration::from_millis(300);

/// What ends a search early, apart from the client going away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cancel {
    /// Other lines wait their turn.
    OnInterrupt,
    OnAnyLine,
}

/// The session's engine, and an observer for its next search that streams a line in `format` at each interval.
pub fn watch<'a>(
    session: &'a mut Session,
    stop: Cancel,
    stream: Option<(&'a InfoFormat, Duration)>,
) -> (&'a mut Engine, impl FnMut(&Progress) -> bool) {
    let names = session.names();
    let draws = session.live_graphics && stop == Cancel::OnInterrupt;
    let mut live_graphics = draws.then(|| Ticker::new(LIVE_GRAPHICS_INTERVAL));
    let mut stream = stream.map(|(format, interval)| (format, Ticker::new(interval)));
    let Session { engine, input, output, .. } = session;
    let observer = move |progress: &Progress| {
        if input.is_interrupted() || (stop == Cancel::OnAnyLine && input.is_ready()) {
            return true;
        }
        if let Some((format, ticker)) = &mut stream
            && ticker.is_due()
        {
            let report = progress.report();
            // Clients take shares of the visits that they are shown, so a line without one is of no use.
            if report.candidates.iter().any(|candidate| candidate.visits > 0) {
                output.stream(&format.line(&report, &names));
            }
        }
        if live_graphics.as_mut().is_some_and(Ticker::is_due) {
            // Each frame wipes the board's marks, the referee's among them.
            let gaps =
                GoGuiGrid::of(names.topology()).map_or_else(|| "CLEAR".into(), gogui_gfx::missing_cells);
            let frame =
                format!("gogui-gfx:\n{gaps}\n{}\n\n", gogui_gfx::variation(&progress.report(), &names));
            // The picture is optional, so a closed standard error must not end the game.
            let _ = std::io::stderr().write_all(frame.as_bytes());
        }
        output.is_broken()
    };
    (engine, observer)
}

struct Ticker {
    interval: Duration,
    last: Instant,
}

impl Ticker {
    fn new(interval: Duration) -> Self {
        Self { interval, last: Instant::now() }
    }

    fn is_due(&mut self) -> bool {
        let is_due = self.last.elapsed() >= self.interval;
        if is_due {
            self.last = Instant::now();
        }
        is_due
    }
}
