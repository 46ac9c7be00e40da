//! `kalpa web`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct WebArgs {}

pub fn run(_: WebArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
