//! `kalpa regress`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct RegressArgs {}

pub fn run(_: RegressArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
