//! Ctrl-C, for jobs that can be resumed: the first asks them to stop, and the second ends the process.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

const INTERRUPTED: u8 = 130;

/// A flag that the first Ctrl-C sets.
pub fn watch() -> &'static AtomicBool {
    static STOP: AtomicBool = AtomicBool::new(false);
    // A program that embeds kalpa may handle Ctrl-C itself.
    let _ = ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    });
    &STOP
}

pub fn exit_code() -> ExitCode {
    ExitCode::from(INTERRUPTED)
}
