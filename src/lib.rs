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

// The modules are in reading order, and each imports only from those before it; the blank lines stop rustfmt from
// sorting them. To follow a move, read `board/chains.rs`, `game/plan.rs` and `game/commit.rs`. To follow a `genmove`,
// read `engine/choice.rs`, `search/walk.rs` and `playout/policy.rs`. `docs/architecture.md` gives the reasons.

mod files;

mod katago_config;

mod topology;

mod rules;

mod board;

mod game;

mod clock;

mod records;

mod tactics;

mod playout;

mod network;

mod search;

mod proof;

mod reading;

mod life;

mod problem;

mod solve;

mod learn;

mod engine;

mod review;

mod label;

mod gtp;

mod analysis;

mod web;

mod controller;

mod matches;

mod regress;

mod cli;

mod api;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

pub use api::{Colour, Engine, Error, Game};
pub use cli::run_command_line;
