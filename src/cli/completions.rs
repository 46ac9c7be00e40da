//! `kalpa completions`: a shell's completion script.

use std::process::ExitCode;

use clap_complete::Shell;

use super::output::print;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(kalpa completions bash)
  kalpa completions fish > ~/.config/fish/completions/kalpa.fish")]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: CompletionsArgs, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "kalpa", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}
