//! `kalpa serve`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct ServeArgs {}

pub fn run(_: ServeArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
