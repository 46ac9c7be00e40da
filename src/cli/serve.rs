//! `kalpa` with no subcommand: GTP on standard input and output.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::engine_options::EngineArgs;
use crate::files;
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
    /// Write each game to this folder as SGF, with its clock, its result and the engine's evaluations
    #[arg(long, value_name = "FOLDER")]
    save_games: Option<PathBuf>,
    /// Resign when the win rate is below this [default: only when the game cannot be saved]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    resign_threshold: Option<f32>,
    /// Read more options from this file, as lines such as `lag = 1`; the command line overrules it
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

fn percentage(text: &str) -> Result<f32, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=50.0).contains(percent));
    percent.map(|percent: f32| percent / 100.0).ok_or("expected a percentage from 0 to 50")
}

pub fn run(args: ServeArgs) -> anyhow::Result<ExitCode> {
    let mut engine = args.engine.engine()?;
    engine.options.resignation.threshold = args.resign_threshold;
    args.save_games.as_deref().map(files::prepare_folder).transpose()?;
    let settings = GtpSettings {
        games_folder: args.save_games,
        version: args.gtp_version,
        lenient: args.lenient,
        gogui: args.gogui,
        ogs_chat: args.ogs_chat,
        ..GtpSettings::default()
    };
    super::hangup::exit_with_client();
    gtp::serve(engine, settings, io::stdin(), io::stdout()).context("cannot write a reply")?;
    Ok(ExitCode::SUCCESS)
}
