//! A Go engine that speaks the Go Text Protocol.
//!
//! Most people want the `kalpa` program. As a library it offers a referee for every rule set and variant, [`Game`],
//! and a player, [`Engine`].
//!
//! ```
//! use kalpa::{Colour, Engine, Game};
//!
//! let mut game = Game::new("japanese board=9")?;
//! game.play(Colour::Black, "E5")?;
//! let reply = Engine::new().visits(50).choose(&game).expect("the game goes on");
//! game.play(Colour::White, &reply)?;
//! assert_eq!(game.stone(&reply)?, Some(Colour::White));
//! # Ok::<(), kalpa::Error>(())
//! ```

// The modules are in reading order, and each imports only from those before it.
// `docs/architecture.md` says what each holds, and follows a `genmove` through them.

mod files;
mod go;
mod network;
mod search;
mod solver;
mod scoring;
mod engine;
mod training;
mod protocol;
mod harness;
mod cli;
mod api;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

pub use api::{Candidate, Colour, Engine, Error, Game, Outcome};
pub use cli::run_command_line;
