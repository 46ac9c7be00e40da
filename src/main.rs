//! The `kalpa` program.

fn main() -> std::process::ExitCode {
    kalpa::run_command_line()
}
