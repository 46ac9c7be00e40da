//! `--config FILE`: the GTP engine's options, as `name = value` lines.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, bail};

use crate::files;
use crate::protocol::katago_config::KataGoConfig;

const MAX_BYTES: u64 = 1 << 20;

/// The file's lines as the arguments of `command`.
pub fn arguments(path: &Path, command: &clap::Command) -> anyhow::Result<Vec<OsString>> {
    let (mut config, mut arguments) = (KataGoConfig::default(), Vec::new());
    config.add_file(&files::read_text(path, MAX_BYTES)?)?;
    for (key, value) in config.into_entries() {
        let name = key.replace('_', "-");
        let option =
            command.get_arguments().find(|option| option.get_long() == Some(&name) && name != "config");
        let option = option.with_context(|| format!("`{key:.40}` is not an option of kalpa's"))?;
        match value.to_ascii_lowercase().as_str() {
            _ if option.get_action().takes_values() => arguments.push(format!("--{name}={value}").into()),
            "true" => arguments.push(format!("--{name}").into()),
            "false" => {}
            _ => bail!("`{key}` must be true or false"),
        }
    }
    Ok(arguments)
}
