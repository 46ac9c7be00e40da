//! `kalpa` with no subcommand: GTP on standard input and output.

use std::io;
use std::process::ExitCode;

use anyhow::Context;

use super::engine_options::EngineArgs;
use crate::protocol::gtp::{self, GtpSettings};

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    engine: EngineArgs,
    /// Let `play` accept repetition and suicide, for clients and servers that do not announce their rules
    #[arg(long)]
    lenient: bool,
    /// Name points as GoGui does, so that it can draw hex, honeycomb and line boards
    #[arg(long)]
    gogui: bool,
    /// Write each move's win rate and variation to standard error, for gtp2ogs to post in the game's chat
    #[arg(long)]
    ogs_chat: bool,
    /// Answer GTP's `version` with this text; Lizzie wants 0.17
    #[arg(long, value_name = "TEXT")]
    gtp_version: Option<String>,
}

pub fn run(args: ServeArgs) -> anyhow::Result<ExitCode> {
    let settings = GtpSettings {
        version: args.gtp_version,
        lenient: args.lenient,
        gogui: args.gogui,
        ogs_chat: args.ogs_chat,
        ..GtpSettings::default()
    };
    super::hangup::exit_with_client();
    gtp::serve(args.engine.engine()?, settings, io::stdin(), io::stdout()).context("cannot write a reply")?;
    Ok(ExitCode::SUCCESS)
}
