//! The networks that can be installed by name.

use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;

use crate::files::{self, network_name};

/// Names a file to be read in place of `catalogue.json`, such as a mirror's.
const CATALOGUE_VARIABLE: &str = "KALPA_CATALOGUE";
const MAX_CATALOGUE_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
pub struct Listed {
    pub url: String,
    pub bytes: u64,
    pub sha256: String,
    pub licence: String,
    pub about: String,
}

impl Listed {
    pub fn file_name(&self) -> String {
        file_name_in(&self.url)
    }

    pub fn name(&self) -> String {
        network_name(&self.file_name()).to_owned()
    }
}

/// The first is the recommended one.
pub fn read() -> anyhow::Result<Vec<Listed>> {
    let Some(path) = std::env::var_os(CATALOGUE_VARIABLE).filter(|path| !path.is_empty()) else {
        return Ok(serde_json::from_str(include_str!("catalogue.json"))?);
    };
    let read = || -> anyhow::Result<_> {
        let text = files::read_text(Path::new(&path), MAX_CATALOGUE_BYTES)?;
        let list: Vec<Listed> = serde_json::from_str(&text)?;
        ensure!(!list.is_empty(), "it lists no network");
        Ok(list)
    };
    read().with_context(|| format!("cannot read {}, which {CATALOGUE_VARIABLE} names", path.display()))
}

/// The end of an address, as a file's name.
pub fn file_name_in(url: &str) -> String {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    plain_name(path.rsplit('/').next().unwrap_or_default())
}

/// A name that every system can hold and a shell needs no quotes for, and that is not a hidden one or an option.
pub fn plain_name(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_alphanumeric() && !"._+".contains(letter), "-");
    name.trim_start_matches(['.', '-']).to_owned()
}
