use std::io;

/// The environment variable that overrides the choice of kernels.
pub const KERNELS_VARIABLE: &str = "KALPA_KERNELS";

/// Why a network cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("there is no such file or installed network")]
    Missing,
    #[error("not a KataGo network: {0}")]
    NotANetwork(String),
    #[error("not a network that `kalpa learn` has made")]
    NotAGraphNetwork,
    #[error("the network imitates people, so give it as -human-model, or install it")]
    Human,
    #[error("not a network that imitates people")]
    NotHuman,
    #[error("the network has model version {0}, and only versions 8 to 17 can be read")]
    Version(usize),
    #[error("the network is damaged at {place}: {cause}")]
    Damaged { place: String, cause: String },
    #[error("the network uses {0}, which is not supported")]
    Unsupported(String),
    #[error("the network is too large: the limit is {limit} {things}")]
    TooLarge { things: &'static str, limit: usize },
    #[error("there is not enough memory for the network")]
    OutOfMemory,
    #[error("{KERNELS_VARIABLE} names \"{word}\", but the choices on this processor are {choices}")]
    Kernels { word: String, choices: String },
}
