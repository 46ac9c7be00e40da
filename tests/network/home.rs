//! A `KALPA_HOME` for one test. Other tests have no data folder at all.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{Gtp, KALPA};

/// While this is set, as it is by Cargo, kalpa has no data folder.
pub const IN_TESTS: &str = "CARGO_BIN_EXE_kalpa";
const PROXY_VARIABLES: [&str; 4] = ["all_proxy", "https_proxy", "http_proxy", "no_proxy"];

/// A working folder, which holds the home and a catalogue. So no test can reach a real address.
pub struct Home(TempDir);

pub fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Home {
    pub fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.list(&[("nowhere:///listed.bin", b"")]);
        home
    }

    /// Writes a catalogue, in which these addresses should hold these files.
    pub fn list(&self, networks: &[(&str, &[u8])]) {
        let entry = |&(url, file): &(&str, &[u8])| json!({"url": url, "bytes": file.len(), "sha256": sha256(file), "licence": "CC0", "about": "a test"});
        self.write("catalogue.json", networks.iter().map(entry).collect::<Value>().to_string().as_bytes());
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn install(&self, name: &str, bytes: &[u8]) {
        self.write(name, bytes);
        self.succeed(&format!("networks install {name}"));
    }

    /// Everything in the home, hidden or not, apart from a folder of networks that holds any.
    pub fn contents(&self) -> Vec<String> {
        let names = |folder| -> Vec<String> {
            let entries = self.path(folder).read_dir().into_iter().flatten();
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
        };
        let (mut all, networks) = (names("home"), names("home/networks"));
        all.retain(|name| name != "networks" || networks.is_empty());
        all.extend(networks);
        all.sort();
        all
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(KALPA);
        command.args(shell_words::split(line).unwrap()).current_dir(&self.0).stdin(Stdio::null());
        command.env("KALPA_HOME", self.path("home")).env("KALPA_CATALOGUE", self.path("catalogue.json"));
        for variable in PROXY_VARIABLES {
            command.env_remove(variable).env_remove(variable.to_uppercase());
        }
        // On Windows there may be a proxy in the system's settings too.
        command.env("NO_PROXY", "127.0.0.1").env_remove(IN_TESTS).env_remove("RUST_LOG");
        command
    }

    /// Returns standard output.
    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// It must fail with this `cause`, and change nothing.
    #[track_caller]
    pub fn fail(&self, line: &str, cause: &str) {
        let (before, output) = (self.contents(), self.command(line).output().unwrap());
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{line}: {message}");
        assert_eq!(self.contents(), before, "{line}");
    }

    pub fn gtp(&self, arguments: &str) -> Gtp {
        Gtp::spawn(&mut self.command(&format!("{arguments} --threads 1 --seed 1")))
    }

    /// The replies of `kalpa analysis` to queries with these fields, in their order.
    pub fn analyse(&self, arguments: &str, queries: &[Value]) -> Vec<Value> {
        let line = |(id, fields): (usize, &Value)| {
            let mut query = json!({"id": id.to_string(), "rules": "chinese", "moves": [], "maxVisits": 3});
            query.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            format!("{query}\n")
        };
        let command = self.command(&format!("analysis --threads 1 --seed 1 {arguments}"));
        let input: String = queries.iter().enumerate().map(line).collect();
        let output = assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap().stdout;
        let mut replies: Vec<Value> =
            serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect();
        replies.sort_by_key(|reply| reply["id"].to_string());
        assert_eq!(replies.len(), queries.len(), "{replies:?}");
        replies
    }
}
