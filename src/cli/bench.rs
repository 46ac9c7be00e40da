//! `kalpa bench`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct BenchArgs {}

pub fn run(_: BenchArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
