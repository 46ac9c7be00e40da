//! `kalpa census`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct CensusArgs {}

pub fn run(_: CensusArgs) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not available yet")
}
