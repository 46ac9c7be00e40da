//! `kalpa matches`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct MatchArgs {}

pub fn run(_: MatchArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
