//! Everything that the page can ask for. No call takes a path or a GTP command.

use serde::Serialize;
use serde_json::{from_slice, json};
use tokio::sync::mpsc;

use super::think::Engines;
use super::{Refusal, count, gallery, records, view};
use crate::engine::{Engine, STRONGEST_LEVEL};
use crate::rules::Rules;
use crate::topology::Shape;

/// The browser's end of one call.
pub(super) struct Caller(pub mpsc::Sender<Result<String, Refusal>>);

impl Caller {
    /// Sends one line of the answer, if anybody is still there to read it.
    pub fn send(&self, answer: &impl Serialize) {
        let line = serde_json::to_string(answer).map(|line| line + "\n");
        let _ = self.0.blocking_send(line.map_err(Refusal::from));
    }

    /// Whether another line would have to wait for the browser to read earlier ones.
    pub fn is_behind(&self) -> bool {
        self.0.capacity() == 0
    }

    pub fn has_left(&self) -> bool {
        self.0.is_closed()
    }
}

/// What the page is served by.
pub struct Service {
    engines: Engines,
    opening: Option<Rules>,
}

impl Service {
    /// With `opening` rules, a new tab starts that game instead of showing the gallery.
    pub fn new(engine: Engine, opening: Option<Rules>) -> Self {
        Self { engines: Engines::new(engine), opening }
    }

    pub(super) fn answer(&self, name: &str, body: &[u8], caller: &Caller) {
        if let Err(refusal) = self.dispatch(name, body, caller) {
            let _ = caller.0.blocking_send(Err(refusal));
        }
    }

    fn dispatch(&self, name: &str, body: &[u8], caller: &Caller) -> Result<(), Refusal> {
        match name {
            "defaults" => caller.send(&json!({
                "rules": self.opening.as_ref().map(|rules| rules.self_contained().to_string()),
                "level": self.engines.level(),
                "levels": STRONGEST_LEVEL,
            })),
            "status" => caller.send(&json!({ "searches": self.engines.at_work() })),
            "catalogue" => caller.send(&gallery::catalogue()?),
            "graph" => caller.send(&Shape::from_graph_file(body)?.to_string()),
            "start" => caller.send(&view::start(&from_slice(body)?)?),
            "view" => caller.send(&view::view(&from_slice(body)?)?),
            "think" => self.engines.think(&from_slice(body)?, caller)?,
            "count" => caller.send(&count::count(from_slice(body)?)?),
            "open" => caller.send(&records::open(body)?),
            "save" => caller.send(&records::save(from_slice(body)?)?),
            _ => return Err(Refusal::new("no such call")),
        }
        Ok(())
    }
}
