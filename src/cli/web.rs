//! `kalpa web`.

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;

use anyhow::Context;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::engine_options::EngineArgs;
use crate::protocol::web::{self, Service};

/// A tab keeps its game by address, so a steady port lets games outlive the server.
const USUAL_PORT: u16 = 8361;

#[derive(clap::Args)]
#[command(
    mut_arg("rules", |rules| rules.hide_default_value(true).help("Open on this game instead of the gallery")),
    mut_arg("ponder", |ponder| ponder.hide(true)),
    mut_arg("lag", |lag| lag.hide(true)),
    after_help = "Examples:\n  kalpa web\n  kalpa web --level 3 --rules \"medusa board=medusa:6\""
)]
pub struct WebArgs {
    /// The port on 127.0.0.1; 0 takes any free one [default: 8361, or any if that is busy]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    // Before `engine`, which takes its options out of the matches as it reads them.
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    engine: EngineArgs,
}

/// Which options were given, which a value cannot show when it equals the default.
struct Given {
    rules: bool,
    skill: bool,
}

impl clap::FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_given = |name| matches.value_source(name) == Some(ValueSource::CommandLine);
        Ok(Self { rules: is_given("rules"), skill: is_given("level") || is_given("rank") })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl clap::Args for Given {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

pub fn run(args: WebArgs) -> anyhow::Result<ExitCode> {
    let service =
        Service::new(args.engine.engine()?, args.given.rules.then_some(args.engine.rules), args.given.skill);
    let listen = |port| {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))
    };
    let listener = args.port.map_or_else(|| listen(USUAL_PORT).or_else(|_| listen(0)), listen)?;
    writeln!(std::io::stdout(), "http://{}/", listener.local_addr()?).context("cannot print the address")?;
    web::serve(listener, service)?;
    Ok(ExitCode::SUCCESS)
}
