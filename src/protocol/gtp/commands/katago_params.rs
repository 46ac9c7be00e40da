//! KataGo's settings.

use serde_json::{Map, Value};

use crate::engine::PARAMS;
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new("kata-list-params", list, "The names of the [settings](katago.md#settings)."),
    Command::new("kata-get-param NAME", get, "One setting's value."),
    Command::new("kata-get-params", get_all, "All of them, as a JSON object."),
    Command::new(
        "kata-set-param NAME VALUE",
        |session, args| set(session, [(args[0].to_owned(), args[1].into())]),
        "Changes one.",
    ),
    Command::new(
        "kata-set-params JSON...",
        set_all,
        "Changes those that a JSON object names, or none if one is refused.",
    ),
    Command::new(
        "kata-get-models",
        |session, _| Ok(session.engine.models().to_string()),
        "The network of KataGo's kind, in a JSON array.",
    ),
];

fn names() -> impl Iterator<Item = &'static str> {
    PARAMS.iter().map(|setting| setting.names[0])
}

fn list(_: &mut Session, _: &Args) -> Reply {
    Ok(names().collect::<Vec<_>>().join(" "))
}

fn get(session: &mut Session, args: &Args) -> Reply {
    let refusal = |cause| Failure::new(format!("{}: {cause}", args[0]));
    let value = session.engine.options.param(args[0]).map_err(refusal)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn get_all(session: &mut Session, _: &Args) -> Reply {
    let values = names().filter_map(|name| Some((name.to_owned(), session.engine.options.param(name).ok()?)));
    Ok(Value::Object(values.collect()).to_string())
}

fn set_all(session: &mut Session, args: &Args) -> Reply {
    set(session, serde_json::from_str::<Map<String, Value>>(args.text()).map_err(Failure::new)?)
}

fn set(session: &mut Session, values: impl IntoIterator<Item = (String, Value)>) -> Reply {
    let mut options = session.engine.options.clone();
    for (name, value) in values {
        options.set_param_json(&name, &value).map_err(|cause| Failure::new(format!("{name}: {cause}")))?;
    }
    let doublings = options.params.search.playout_doubling;
    if ![0.0, session.engine.options.params.search.playout_doubling].contains(&doublings)
        && !session.engine.heeds_doublings()
    {
        return Err(Failure::new("playoutDoublingAdvantage needs one of KataGo's networks"));
    }
    session.engine.human_for(&options.params.human).map_err(Failure::new)?;
    session.engine.options = options;
    Ok(String::new())
}
