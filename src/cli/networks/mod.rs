//! `kalpa networks`: list, add and remove the networks that are used by default.

mod catalogue;
mod download;
mod install;
mod list;

use std::process::ExitCode;

use anyhow::Context;

use super::output::print;
use crate::files::NetworkFolder;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa networks                       what there is, and which network plays what
  kalpa networks install               download the recommended network, for much stronger play
  kalpa networks install b18.bin.gz    use a file that you have

They are kept in your data folder, or in KALPA_HOME if that is set.")]
pub struct NetworksArgs {
    #[command(subcommand)]
    change: Option<NetworksChange>,
}

#[derive(clap::Subcommand)]
enum NetworksChange {
    /// Download or copy a network, check it, and use it from now on
    Install {
        /// One that `kalpa networks` lists, a file or an address [default: the recommended one]
        #[arg(value_name = "NAME|FILE|URL")]
        network: Option<String>,
    },
    /// Delete an installed network
    Remove {
        /// As `kalpa networks` gives it
        name: String,
    },
}

pub fn run(args: NetworksArgs, force: bool) -> anyhow::Result<ExitCode> {
    let folder = NetworkFolder::of_user();
    let needed = || folder.as_ref().context("there is no data folder: name one with KALPA_HOME");
    match args.change {
        None => print(&list::text(folder.as_ref(), &catalogue::read()?)?)?,
        Some(NetworksChange::Install { network }) => {
            install::run(network.as_deref(), needed()?, &catalogue::read()?, force)?;
        }
        Some(NetworksChange::Remove { name }) => {
            let file = needed()?.find(&name);
            let file = file.with_context(|| format!("{name} is not installed: see `kalpa networks`"))?;
            file.remove()?;
            print(&format!("removed {}\n", file.name))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
