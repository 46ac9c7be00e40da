//! Network files, installed networks, and the built-in network.

mod embedded;
mod home;
mod human;
mod installed;
mod installing;
mod katago_files;
mod random_file;
mod raw_learnt;
mod server;
