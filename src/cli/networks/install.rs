//! `kalpa networks install`. Nothing is saved until the whole file has been checked.

use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::catalogue::{Listed, file_name_in, plain_name};
use super::download::download;
use crate::cli::output::print;
use crate::cli::{engine_options, interrupt};
use crate::files::{NetworkFolder, network_name, read_limited};
use crate::network::NetworkKind;

/// It is held in memory while it is checked.
const MAX_FILE_BYTES: u64 = 1 << 30;

enum Origin<'a> {
    Address(&'a str),
    File(&'a Path),
}

impl<'a> Origin<'a> {
    /// With nothing `asked` for, it is the recommended network.
    fn of(asked: Option<&'a str>, catalogue: &'a [Listed]) -> anyhow::Result<Self> {
        let Some(asked) = asked else { return Ok(Self::Address(&catalogue[0].url)) };
        if asked.contains("://") {
            return Ok(Self::Address(asked));
        }
        let path = Path::new(asked);
        match catalogue.iter().find(|listed| listed.name().eq_ignore_ascii_case(asked)) {
            Some(listed) if !path.is_file() => Ok(Self::Address(&listed.url)),
            _ if path.exists() => Ok(Self::File(path)),
            _ => {
                let names: Vec<_> = catalogue.iter().map(Listed::name).collect();
                bail!("{asked} is no file, no address, and none of these networks: {}", names.join(", "))
            }
        }
    }

    fn file_name(&self) -> String {
        match self {
            Self::Address(url) => file_name_in(url),
            Self::File(path) => plain_name(&path.file_name().unwrap_or_default().to_string_lossy()),
        }
    }

    fn read(&self, limit: u64) -> anyhow::Result<Vec<u8>> {
        match self {
            Self::Address(url) => {
                print(&format!("downloading {url}\n"))?;
                download(url, limit).context("cannot download the network")
            }
            Self::File(path) => {
                read_limited(path, limit).with_context(|| format!("cannot read {}", path.display()))
            }
        }
    }
}

fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether the network with this sum is there already. Fails if another has its name, unless that one is damaged.
fn is_installed(folder: &NetworkFolder, name: &str, sum: &str, force: bool) -> anyhow::Result<bool> {
    let Some(old) = folder.find(name).and_then(|old| read_limited(&old.path, MAX_FILE_BYTES).ok()) else {
        return Ok(false);
    };
    let is_same = sha256(&old).eq_ignore_ascii_case(sum);
    ensure!(
        is_same || force || NetworkKind::check(&old).is_err(),
        "another network is installed as {name}. To replace it, give --force"
    );
    Ok(is_same)
}

pub fn run(
    asked: Option<&str>,
    folder: &NetworkFolder,
    catalogue: &[Listed],
    force: bool,
) -> anyhow::Result<()> {
    let origin = Origin::of(asked, catalogue)?;
    let file_name = origin.file_name();
    let there_already = |name: &str| Ok(print(&format!("{name} is installed already\n"))?);
    // A file with the name of a listed network is held to its sum, wherever it comes from.
    let expected = catalogue.iter().find(|listed| listed.file_name() == file_name);
    if let Some(listed) = expected.filter(|_| matches!(origin, Origin::Address(_)))
        && is_installed(folder, &listed.name(), &listed.sha256, force)?
    {
        return there_already(&listed.name());
    }
    folder.check_writable()?;

    let bytes = origin.read(expected.map_or(MAX_FILE_BYTES, |listed| listed.bytes.min(MAX_FILE_BYTES)))?;
    let sum = sha256(&bytes);
    let has_sum = |listed: &&Listed| listed.sha256.eq_ignore_ascii_case(&sum);
    if let Some(Listed { bytes: length, sha256, .. }) = expected.filter(|listed| !has_sum(listed)) {
        bail!(
            "{file_name} should have {length} bytes and the SHA-256 sum {sha256}, but this has {} and {sum}",
            bytes.len()
        );
    }
    let kind = NetworkKind::check(&bytes).with_context(|| format!("cannot install {file_name}"))?;

    // A listed network gets its own name, whatever a browser has saved it as.
    let listed = expected.or(catalogue.iter().find(has_sum));
    let file_name = listed.map_or(file_name, Listed::file_name);
    let name = network_name(&file_name);
    ensure!(
        !name.is_empty() && engine_options::model_word(name).is_none(),
        "a network cannot be called \"{name}\": install it from a file with another name"
    );
    if is_installed(folder, name, &sum, force)? {
        return there_already(name);
    }
    // From here on, Ctrl-C would leave a hidden draft, so the first one waits for the end.
    interrupt::watch();
    let path = folder.save(&file_name, &bytes)?;

    let remark = listed.map_or(format!("SHA-256: {sum}"), |listed| format!("licence: {}", listed.licence));
    let job = match kind {
        NetworkKind::Human => "KataGo's clients can now set a humanSLProfile",
        _ => "`kalpa networks` shows what it is used for",
    };
    Ok(print(&format!("installed {name} in {}\n{remark}\n{job}\n", path.display()))?)
}
