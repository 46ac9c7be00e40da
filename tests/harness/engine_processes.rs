//! However `kalpa match` and `kalpa regress` end, no engine outlives them, nor anything that it started.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use tempfile::TempDir;

const KALPA: &str = env!("CARGO_BIN_EXE_kalpa");
/// Only a hang takes this long. The engines would stay for longer.
const PATIENCE: Duration = Duration::from_secs(60);

const MATCH: &[&str] =
    &["match", "--first", "sh wrapper.sh", "--second", "random", "--games", "1", "--out", "out"];
const REGRESS: &[&str] = &["regress", "a.tst", "--engine", "sh wrapper.sh"];

/// Deaf to polite signals, with a helper in the background. All its descendants hold the named pipe open.
const WRAPPER: &str = "trap '' HUP INT TERM\nexec 3>alive\nsleep 200 >/dev/null 2>&1 &\nsh engine.sh\nexit\n";

/// A job whose engine has been asked for a move.
struct Job {
    folder: TempDir,
    kalpa: Child,
    /// Disconnects when the last of the engine's processes has gone.
    alive: Receiver<String>,
}

impl Job {
    fn start(launcher: &[&str], arguments: &[&str], on_genmove: &str) -> Job {
        let folder = tempfile::tempdir().unwrap();
        let engine = format!(
            "while read -r line; do case $line in genmove*) echo asked >&3; {on_genmove};; *) printf '=\\n\\n';; esac; done"
        );
        for (name, text) in [("wrapper.sh", WRAPPER), ("engine.sh", &engine), ("a.tst", "genmove b\n")] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let pipe = folder.path().join("alive");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let (sender, alive) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(File::open(pipe).unwrap()).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        let words = [launcher, &[KALPA], arguments].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&folder).process_group(0);
        let kalpa = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert_eq!(alive.recv_timeout(PATIENCE).as_deref(), Ok("asked"), "{words:?}");
        Job { folder, kalpa, alive }
    }

    /// Signals kalpa alone or, as a terminal does, its process group.
    fn signal(&self, signal: &str, whole_group: bool) {
        let kill = format!("kill -s {signal} -- {}{}", if whole_group { "-" } else { "" }, self.kalpa.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Checks that nothing is left running, and gives the exit status.
    #[track_caller]
    fn end(&mut self) -> Option<i32> {
        assert_eq!(self.alive.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
        self.kalpa.wait().unwrap().code()
    }
}

#[test]
fn nothing_outlives_a_time_out() {
    for (arguments, limit, status) in [
        (MATCH, ["--timeout", "3"], 0),
        (MATCH, ["--clock", "absolute 0.1"], 0),
        (REGRESS, ["--timeout", "3"], 2),
    ] {
        assert_eq!(Job::start(&[], &[arguments, &limit].concat(), "sleep 200").end(), Some(status));
    }
}

#[test]
fn nothing_outlives_a_crash_or_an_ordinary_end() {
    for (arguments, on_genmove, status) in [
        (MATCH, "exit", 0),
        (MATCH, "echo babble", 0),
        (MATCH, "printf '= resign\\n\\n'", 0),
        (REGRESS, "exit", 2),
        (REGRESS, "printf '= A1\\n\\n'; sleep 200", 0),
    ] {
        assert_eq!(Job::start(&[], arguments, on_genmove).end(), Some(status), "{on_genmove}");
    }
}

#[test]
fn nothing_outlives_a_signal() {
    // Whoever runs the tests may have a signal ignored, and kalpa inherits that.
    let is_heeded = |signal: &&str| {
        Command::new("sh").args(["-c", &format!("kill -s {signal} $$")]).status().unwrap().code().is_none()
    };
    for signal in ["TERM", "HUP", "INT", "KILL"].into_iter().filter(is_heeded) {
        for (arguments, whole_group) in [(MATCH, false), (MATCH, true), (REGRESS, false), (REGRESS, true)] {
            let mut job = Job::start(&[], arguments, "sleep 200");
            job.signal(signal, whole_group);
            assert_eq!(job.end(), (arguments == MATCH && signal == "INT").then_some(130), "{signal}");
            assert!(!job.folder.path().join("out/game-0001.sgf").exists(), "{signal} is no forfeit");
        }
    }
}

#[test]
fn a_match_under_nohup_survives_a_hang_up() {
    let wait = "until [ -e go ]; do sleep 0.05; done; printf '= resign\\n\\n'";
    let mut job = Job::start(&["nohup"], MATCH, wait);
    job.signal("HUP", true);
    fs::write(job.folder.path().join("go"), "").unwrap();
    assert_eq!(job.end(), Some(0));
    assert!(fs::read_to_string(job.folder.path().join("out/game-0001.sgf")).unwrap().contains("RE[W+R]"));
}
