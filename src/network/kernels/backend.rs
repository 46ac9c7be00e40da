//! The choice of an instruction set and a number format.

use std::fmt;

use super::KernelSet;
use super::quantise::NumberFormat;
use crate::network::error::{KERNELS_VARIABLE, LoadError};

/// How a network's arithmetic is done.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    pub kernels: KernelSet,
    /// Whether matrix products use 16-bit integers.
    pub integers: bool,
    /// Whether they use bytes instead, where that is accurate enough.
    pub bytes: bool,
    /// Whether any network uses bytes, even at the root, so that their error can be measured.
    pub insists_on_bytes: bool,
}

impl Backend {
    pub fn from_environment() -> Result<Self, LoadError> {
        Self::choose(&std::env::var_os(KERNELS_VARIABLE).unwrap_or_default().to_string_lossy())
    }

    /// Makes some multiply-adds in vector registers, in the narrowest numbers allowed, and returns how many.
    pub fn run_at_peak(self) -> usize {
        self.kernels.run_at_peak(self.narrowest())
    }

    /// For rows that have nothing negative in them.
    pub fn narrowest(self) -> NumberFormat {
        match (self.bytes && self.kernels.has_bytes(), self.integers) {
            (true, _) => NumberFormat::Bytes,
            (false, true) => NumberFormat::Words,
            (false, false) => NumberFormat::Floats,
        }
    }

    /// For rows of either sign.
    pub fn signed_bytes(self) -> NumberFormat {
        let has_only_short_sums = self.kernels.has_integers() && !self.kernels.has_bytes();
        if has_only_short_sums { NumberFormat::Small } else { NumberFormat::Signed }
    }

    /// For a product with so many `inputs`. Rounding costs more than it saves on short rows, and so does AMX.
    pub fn format(self, inputs: usize) -> NumberFormat {
        let Self { kernels, integers, bytes, .. } = self;
        if inputs <= 32 || !(integers || bytes) {
            NumberFormat::Floats
        } else if bytes {
            self.signed_bytes()
        } else if kernels.has_split() && inputs > 128 {
            NumberFormat::Split
        } else {
            NumberFormat::Words
        }
    }

    /// The fastest backend that `setting` allows: a kernel set's name, a format's, both or neither.
    pub fn choose(setting: &str) -> Result<Self, LoadError> {
        let available = KernelSet::available();
        let (mut kernels, mut integers, mut bytes, mut insists) = (available[0], true, true, false);
        for word in setting.split([',', ' ']).filter(|word| !word.is_empty()) {
            if word.eq_ignore_ascii_case("fp32") {
                integers = false;
            } else if word.eq_ignore_ascii_case("int16") {
                bytes = false;
            } else if word.eq_ignore_ascii_case("int8") {
                insists = true;
            } else if let Some(&named) = available.iter().find(|set| word.eq_ignore_ascii_case(set.name())) {
                kernels = named;
            } else {
                let names: Vec<_> = available.iter().map(|set| set.name()).collect();
                let choices = format!("{}, int8, int16 and fp32", names.join(", "));
                return Err(LoadError::Kernels { word: word.to_owned(), choices });
            }
        }
        let is_twin = insists && matches!(kernels, KernelSet::Portable(_));
        let bytes = bytes && integers && (kernels.has_bytes() || kernels.has_integers() || is_twin);
        Ok(Self { kernels, integers: integers && kernels.has_integers(), bytes, insists_on_bytes: insists })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let numbers = match self.narrowest() {
            NumberFormat::Bytes | NumberFormat::Signed | NumberFormat::Small => "int8",
            NumberFormat::Words | NumberFormat::Split => "int16",
            NumberFormat::Floats => "fp32",
        };
        write!(out, "{} {numbers}", self.kernels.name())
    }
}
