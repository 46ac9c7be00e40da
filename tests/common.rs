//! Drives the `kalpa` binary over GTP.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// The binary under test.
pub const KALPA: &str = env!("CARGO_BIN_EXE_kalpa");

/// Flags for short, repeatable searches.
pub const QUICK: &[&str] = &["--threads", "1", "--visits", "40", "--seed", "1", "--no-resign"];

/// Only a hang takes this long, however busy the machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running engine, which is stopped when this is dropped.
pub struct Gtp {
    child: Child,
    commands: ChildStdin,
    lines: Receiver<String>,
}

impl Gtp {
    /// Starts the binary with these arguments.
    pub fn start(arguments: &[&str]) -> Self {
        Self::spawn(Command::new(KALPA).args(arguments))
    }

    /// Starts a command that runs the binary.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("kalpa starts");
        let commands = child.stdin.take().expect("stdin is piped");
        let replies = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            replies.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, commands, lines }
    }

    /// Starts the binary with [`QUICK`] and these further flags.
    pub fn quick(flags: &[&str]) -> Self {
        Self::start(&[QUICK, flags].concat())
    }

    /// The process's number.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Sends one line without waiting for its reply.
    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.commands.write_all(&[line.as_ref(), b"\n"].concat()).expect("kalpa is listening");
    }

    /// Waits for one line of output.
    #[track_caller]
    pub fn line(&mut self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("kalpa answers")
    }

    /// Waits for one response: the trimmed text after `=`, or as an error the text after `?`.
    #[track_caller]
    pub fn receive(&mut self) -> Result<String, String> {
        let mut lines = vec![self.line()];
        while !lines[lines.len() - 1].is_empty() {
            lines.push(self.line());
        }
        let response = lines.join("\n");
        let (head, text) = response.split_once(' ').unwrap_or_default();
        match head.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "=" => Ok(text.trim().to_owned()),
            "?" => Err(text.trim().to_owned()),
            _ => panic!("not a GTP response: {response:?}"),
        }
    }

    /// Sends one command and waits for its response.
    #[track_caller]
    pub fn try_ask(&mut self, command: &str) -> Result<String, String> {
        self.send(command);
        self.receive()
    }

    /// The reply to a command that must succeed.
    #[track_caller]
    pub fn ask(&mut self, command: &str) -> String {
        match self.try_ask(command) {
            Ok(text) => text,
            Err(text) => panic!("`{command}` failed: {text}"),
        }
    }

    /// The message of a command that must fail.
    #[track_caller]
    pub fn refusal(&mut self, command: &str) -> String {
        self.try_ask(command).expect_err(command)
    }

    /// Runs commands separated by `;`, which must all succeed, and gives the last reply.
    #[track_caller]
    pub fn run(&mut self, commands: &str) -> String {
        let mut reply = String::new();
        for command in commands.split(';').filter(|command| !command.trim().is_empty()) {
            reply = self.ask(command);
        }
        reply
    }

    /// Lets an analysis command run until its best move has had `visits`, and gives that line.
    #[track_caller]
    pub fn analysis(&mut self, command: &str, visits: u64) -> String {
        self.send(command);
        assert_eq!(self.line(), "= ", "{command}");
        let mut line = self.line();
        while line.split(' ').nth(4).and_then(|word| word.parse().ok()).is_some_and(|seen: u64| seen < visits)
        {
            line = self.line();
        }
        self.send("");
        while !self.line().is_empty() {}
        line
    }

    /// The words of a reply, sorted and joined by spaces, for lists that come in any order.
    #[track_caller]
    pub fn sorted(&mut self, command: &str) -> String {
        let reply = self.ask(command);
        let mut words: Vec<_> = reply.split_whitespace().collect();
        words.sort_unstable();
        words.join(" ")
    }
}

impl Drop for Gtp {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A rules string for each preset, on a small board where it allows one.
pub fn small_games() -> Vec<String> {
    let on_small_board = |preset: &str| {
        let small = match preset {
            "tibetan" | "alak" => "",
            "sunjang" => "board=square:5 setup=cross",
            "toroidal" => "board=torus:4",
            "medusa" => "board=medusa:4",
            "rosette" | "three_liberty" => "board=honeycomb:2",
            "trigo" | "anchor" => "board=hex:3",
            hex if hex.contains("hex") => "board=hex:3",
            _ => "board=square:5",
        };
        format!("{preset} {small}")
    };
    let presets = Gtp::start(&[]).ask("kalpa-variants");
    presets.lines().filter_map(|line| line.split_whitespace().next()).map(on_small_board).collect()
}

/// An engine on one thread, with these flags.
pub fn player(flags: &str) -> Gtp {
    Gtp::start(&format!("--threads 1 {flags}").split(' ').collect::<Vec<_>>())
}
