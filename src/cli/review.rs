//! `kalpa review`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct ReviewArgs {}

pub fn run(_: ReviewArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
