//! Everything that the page can ask for. No call takes a path or a GTP command.

use serde_json::{from_slice, json};

use super::connection::Caller;
use super::engine_pool::EnginePool;
use super::reviewing::{self, StoppedReviews};
use super::{CallError, count, gallery, game_tree, problems, saving, start, think, view};
use crate::engine::Engine;
use crate::go::rules::Rules;
use crate::go::topology::Shape;

/// The server's state, which all calls share.
pub struct Service {
    engines: EnginePool,
    reviews: StoppedReviews,
    opening: Option<Rules>,
    is_skill_chosen: bool,
}

impl Service {
    /// With `opening` rules, a new tab starts that game instead of showing the gallery. Unless the user has chosen the
    /// engine's skill, the dialog offers a gentle one.
    pub fn new(engine: Engine, opening: Option<Rules>, is_skill_chosen: bool) -> Self {
        Self {
            engines: EnginePool::new(engine),
            reviews: StoppedReviews::default(),
            opening,
            is_skill_chosen,
        }
    }

    pub(super) fn answer(&self, name: &str, body: &[u8], caller: &Caller) {
        if let Err(error) = self.dispatch(name, body, caller) {
            caller.fail(error);
        }
    }

    fn dispatch(&self, name: &str, body: &[u8], caller: &Caller) -> Result<(), CallError> {
        match name {
            "defaults" => caller.send(&json!({
                "rules": self.opening.as_ref().map(|rules| rules.self_contained().to_string()),
                "level": self.engines.skill(),
                "isLevelChosen": self.is_skill_chosen,
            })),
            "status" => caller.send(&json!({ "searches": self.engines.busy() })),
            "catalogue" => caller.send(&gallery::catalogue()?),
            "graph" => caller.send(&Shape::from_graph_file(body)?.to_string()),
            "start" => caller.send(&start::start(&from_slice(body)?)?),
            "view" => caller.send(&view::view(&from_slice(body)?)?),
            "think" => think::think(&from_slice(body)?, &self.engines, caller)?,
            "review" => reviewing::review(&from_slice(body)?, &self.reviews, &self.engines, caller)?,
            "count" => caller.send(&count::count(from_slice(body)?, &self.engines, caller)?),
            "read" => caller.send(&game_tree::read(body)?),
            "tree" => caller.send(&game_tree::open(&from_slice::<String>(body)?)?),
            "write" => caller.send(&saving::write(&from_slice::<Vec<_>>(body)?, &self.engines, caller)?),
            "pose" => caller.send(&problems::pose(&from_slice(body)?, &self.engines, caller)?),
            "answer" => caller.send(&problems::answer(&from_slice(body)?, &self.engines, caller)?),
            _ => return Err(CallError::new("no such call")),
        }
        Ok(())
    }
}
