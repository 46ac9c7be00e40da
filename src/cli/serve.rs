//! `kalpa` with no subcommand: GTP on standard input and output.

use std::io;
use std::process::ExitCode;

use anyhow::Context;

use crate::gtp::{self, Settings};

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Answer GTP's `version` with this text; Lizzie wants 0.17 or the like
    #[arg(long, value_name = "TEXT")]
    gtp_version: Option<String>,
}

pub fn run(args: ServeArgs) -> anyhow::Result<ExitCode> {
    let settings = Settings { version: args.gtp_version };
    gtp::serve(settings, io::stdin(), io::stdout()).context("cannot write a reply")?;
    Ok(ExitCode::SUCCESS)
}
