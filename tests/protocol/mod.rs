//! GTP, KataGo's protocols and the browser board's server.

mod bots;
mod clients;
mod gtp;
mod gtp_analysis;
mod katago;
mod katago_gtp;
mod recipes;
mod web;
