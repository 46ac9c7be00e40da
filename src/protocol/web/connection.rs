//! The browser's end of one call.

use serde::Serialize;
use tokio::sync::mpsc;

use super::CallError;

/// The channel closes when the browser disconnects.
pub struct Caller(pub mpsc::Sender<Result<String, CallError>>);

impl Caller {
    /// Sends one line of the answer, unless the browser has disconnected.
    pub fn send(&self, answer: &impl Serialize) {
        let line = serde_json::to_string(answer).map(|line| line + "\n");
        let _ = self.0.blocking_send(line.map_err(CallError::from));
    }

    pub fn fail(&self, error: CallError) {
        let _ = self.0.blocking_send(Err(error));
    }

    /// Whether another line would have to wait for the browser to read earlier ones.
    pub fn is_behind(&self) -> bool {
        self.0.capacity() == 0
    }

    pub fn has_left(&self) -> bool {
        self.0.is_closed()
    }
}
