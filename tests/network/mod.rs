//! Network files, and the built-in network.

mod embedded;
mod katago_files;
mod random_file;
