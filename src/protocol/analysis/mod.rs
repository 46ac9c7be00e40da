//! KataGo's analysis protocol: queries and replies in JSON, one to a line, with many in flight at once.
//!
//! Start at [`serve`]. The calling thread reads lines, and `query` parses each into positions (KataGo's *turns*), which
//! wait in the `queue`. A `task` is the search of one turn. Each `worker` thread takes a few tasks for one batch of
//! visits, and sends their `reply`.

mod evaluators;
mod fields;
mod game;
mod human;
mod query;
mod queue;
mod reply;
mod task;
mod worker;

use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::engine::{Engine, MAX_THREADS};
use crate::files::unless_closed;
use evaluators::EvaluatorStore;
use fields::{FieldError, QueryFields};
use query::Query;
use queue::TaskQueue;
use reply::ReplySink;
use worker::AnalysisWorker;

/// The release of KataGo whose protocols are spoken. Clients choose their features by it.
pub const KATAGO_VERSION: &str = "1.16.0";
/// The longest line, in bytes. A game of 5,000 moves needs 60,000.
const MAX_LINE_BYTES: usize = 1 << 20;

/// The command line's options for the protocol itself.
#[derive(Clone, Copy, Default)]
pub struct AnalysisSettings {
    /// Whether the end of input drops the queries in flight.
    pub quits_at_once: bool,
    /// Whether a field that nothing reads goes without a warning.
    pub hides_unused: bool,
}

struct QueryReader<'a, 'b> {
    engine: &'a Engine,
    settings: AnalysisSettings,
    queue: &'a TaskQueue,
    output: &'a ReplySink<'b>,
    evaluators: &'a EvaluatorStore,
}

/// Answers the queries on `reader` until it ends, or `writer` is closed.
///
/// # Errors
///
/// Fails if either does, for any reason but a closed pipe.
pub fn serve(
    engine: &Engine,
    settings: AnalysisSettings,
    reader: impl BufRead,
    writer: impl Write + Send,
) -> io::Result<()> {
    let (threads, eighth) =
        (engine.options.threads.clamp(1, MAX_THREADS), engine.options.memory_mb.saturating_mul(1 << 20) / 8);
    // The cache, the waiting queries and the workers each get an eighth of the memory, and the trees the rest.
    let evaluators = &EvaluatorStore::new(eighth);
    let (queue, output) =
        (TaskQueue::new(threads, eighth, 5 * eighth), ReplySink(Mutex::new((Box::new(writer), Ok(())))));
    let read = std::thread::scope(|scope| {
        for number in 0..threads {
            let worker = AnalysisWorker::new(engine.sibling(), evaluators, number as u64);
            scope.spawn(|| worker.work(&queue, &output));
        }
        let read = QueryReader { engine, settings, queue: &queue, output: &output, evaluators }.read(reader);
        queue.close(settings.quits_at_once || read.is_err());
        read
    });
    read.and(unless_closed(output.0.into_inner().unwrap_or_else(PoisonError::into_inner).1))
}

impl QueryReader<'_, '_> {
    fn read(&self, mut reader: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        while !self.queue.is_abandoned() {
            line.clear();
            if reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
                self.send(&json!({ "error": format!("The line is longer than the limit of {MAX_LINE_BYTES} bytes") }));
                reader.skip_until(b'\n')?;
            } else {
                self.answer(line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&line).trim_ascii());
            }
        }
        Ok(())
    }

    fn send(&self, reply: &impl Serialize) {
        if !self.output.send(reply) {
            self.queue.close(true);
        }
    }

    fn answer(&self, line: &[u8]) {
        let object = match serde_json::from_slice(line) {
            _ if line.is_empty() => return,
            Ok(Value::Object(object)) => object,
            Ok(_) => return self.send(&json!({ "error": "The line is not a JSON object" })),
            Err(cause) => return self.send(&json!({ "error": format!("The line is not JSON: {cause}") })),
        };
        let Some(id) = object.get("id").and_then(Value::as_str) else {
            return self.send(&json!({ "error": "A query must have a string \"id\" field" }));
        };
        let mut fields = QueryFields::new(&object);
        let outcome = match object.get("action").and_then(Value::as_str) {
            Some(action) => self.act(action, &object, &mut fields),
            None => self.enqueue(id, &mut fields),
        };
        if let Err(FieldError { field, text }) = outcome {
            self.send(&json!({ "id": id, "field": field, "error": text }));
        }
    }

    fn enqueue(&self, id: &str, fields: &mut QueryFields) -> Result<(), FieldError> {
        let (query, turns, mut warnings) = Query::read(id, fields, self.engine)?;
        let unused = fields.unread().filter(|_| !self.settings.hides_unused);
        warnings.extend(unused.map(|field| FieldError::new(field, "Unexpected or unused field")));
        for FieldError { field, text } in warnings {
            self.send(&json!({ "id": id, "field": field, "warning": text }));
        }
        self.queue.add(&Arc::new(query), &turns);
        Ok(())
    }

    /// The reply to an action is the query itself, with any results added.
    fn act(
        &self,
        action: &str,
        object: &Map<String, Value>,
        fields: &mut QueryFields,
    ) -> Result<(), FieldError> {
        let (mut echo, mut dropped) = (Value::Object(object.clone()), Vec::new());
        match action {
            "query_version" => {
                echo["version"] = KATAGO_VERSION.into();
                echo["git_hash"] = concat!("kalpa-", env!("CARGO_PKG_VERSION")).into();
            }
            "query_models" => echo["models"] = self.engine.models(),
            "clear_cache" => self.evaluators.clear_caches(),
            "terminate" | "terminate_all" => {
                let id: Option<String> = (action == "terminate")
                    .then(|| fields.required("terminateId", "a string"))
                    .transpose()?;
                let turns: Option<Vec<i64>> = fields.get("turnNumbers", "an array of integers")?;
                dropped = self.queue.terminate(|query, turn| {
                    id.as_ref().is_none_or(|id| *id == query.id)
                        && turns.as_ref().is_none_or(|turns| turns.contains(&(turn as i64)))
                });
            }
            _ => {
                let text = "Must be query_version, query_models, clear_cache, terminate or terminate_all";
                return Err(FieldError::new("action", text));
            }
        }
        self.send(&echo);
        dropped.iter().for_each(|waiting| self.send(&reply::no_results(&waiting.query, waiting.turn)));
        Ok(())
    }
}
