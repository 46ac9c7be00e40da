//! `kalpa score`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct ScoreArgs {}

pub fn run(_: ScoreArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
