//! A GTP engine run as a child process, which may hang, crash or write nonsense without harming us.

mod process;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStderr, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use nom::Parser;
use nom::character::complete::{digit0, one_of};

use process::ProcessTree;

/// The longest reply, in bytes. Every pair of points on the largest board fits.
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// How much of an engine's standard error is kept to explain its death, in bytes.
const STDERR_TAIL_BYTES: usize = 400;
/// How long an engine has to leave after `quit`.
const QUIT_GRACE: Duration = Duration::from_secs(2);
/// How soon a wait for a reply notices that it is cancelled.
const STOP_INTERVAL: Duration = Duration::from_millis(50);

/// An engine's command line.
#[derive(Clone, Debug)]
pub struct Program {
    path: PathBuf,
    arguments: Vec<String>,
}

impl Program {
    /// Splits a command line as a shell would, without expanding anything.
    pub fn parse(line: &str) -> Result<Program, String> {
        let mut words = match Path::new(line).is_file() {
            true => vec![line.to_owned()],
            false => split(line, !cfg!(windows)).map_err(|error| error.to_string())?,
        };
        if words.is_empty() {
            return Err("the command is empty".to_owned());
        }
        let mut path = PathBuf::from(words.remove(0));
        // The engine may be started in another folder.
        if path.components().count() > 1 {
            path = std::path::absolute(&path).map_err(|error| error.to_string())?;
        }
        Ok(Program { path, arguments: words })
    }

    /// The same with a seed: in place of each `{seed}`, or else after `--seed` at the end.
    pub fn with_seed(&self, seed: u64) -> Program {
        let mut arguments: Vec<_> =
            self.arguments.iter().map(|word| word.replace("{seed}", &seed.to_string())).collect();
        if arguments == self.arguments {
            arguments.extend(["--seed".to_owned(), seed.to_string()]);
        }
        Program { path: self.path.clone(), arguments }
    }

    /// The running kalpa itself.
    pub fn own() -> io::Result<Program> {
        Ok(Program { path: std::env::current_exe()?, arguments: Vec::new() })
    }
}

/// On Windows a backslash separates folders and escapes nothing, inside quotes or out.
fn split(line: &str, backslash_escapes: bool) -> Result<Vec<String>, shell_words::ParseError> {
    // No argument can hold a NUL, so a NUL can stand in for a backslash.
    let hidden = if backslash_escapes { line.to_owned() } else { line.replace('\\', "\0") };
    Ok(shell_words::split(&hidden)?.iter().map(|word| word.replace('\0', "\\")).collect())
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(formatter)
    }
}

/// The text after `=`, or the text after `?`.
pub type EngineReply = Result<String, String>;

/// An engine stopped speaking GTP. It has been killed.
#[derive(Debug, thiserror::Error)]
pub enum EngineFault {
    #[error("cannot start {0}: {1}")]
    Start(Program, io::Error),
    #[error("no answer to `{command}` within {:.1} s", waited.as_secs_f64())]
    Timeout { command: String, waited: Duration },
    #[error("the engine exited on `{command}`{stderr_tail}")]
    Exited { command: String, stderr_tail: String },
    #[error("the answer to `{command}` is not GTP: {text}")]
    NotGtp { command: String, text: String },
    #[error("interrupted")]
    Interrupted,
}

/// A running engine. Dropping it ends the process, and all that it has started.
pub struct Controller {
    process: ProcessTree,
    commands: Sender<String>,
    replies: Receiver<io::Result<EngineReply>>,
    stderr_tail: Arc<Mutex<VecDeque<u8>>>,
}

impl Controller {
    /// Starts the engine in `folder`.
    pub fn start(program: &Program, folder: &Path) -> Result<Controller, EngineFault> {
        let mut command = Command::new(&program.path);
        command.args(&program.arguments).current_dir(folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process =
            ProcessTree::start(&mut command).map_err(|error| EngineFault::Start(program.clone(), error))?;
        let mut input = process.root.stdin.take().expect("standard input is piped");
        let mut output = BufReader::new(process.root.stdout.take().expect("standard output is piped"));
        let errors = process.root.stderr.take().expect("standard error is piped");

        // Writing can block as well as reading, so both are left to a thread that we need not wait for.
        let (commands, requests) = mpsc::channel::<String>();
        let (answers, replies) = mpsc::channel();
        thread::spawn(move || {
            for command in requests {
                let reply = input.write_all(command.as_bytes()).and_then(|()| read_reply(&mut output));
                if answers.send(reply).is_err() {
                    break;
                }
            }
        });
        let stderr_tail = Arc::default();
        let kept = Arc::clone(&stderr_tail);
        thread::spawn(move || keep_stderr_tail(errors, &kept));
        Ok(Controller { process, commands, replies, stderr_tail })
    }

    /// Sends one command and waits for its reply, for no longer than `timeout`, or until `stop` is set.
    pub fn ask(
        &mut self,
        command: &str,
        timeout: Duration,
        stop: &AtomicBool,
    ) -> Result<EngineReply, EngineFault> {
        log::debug!("to engine {}: {command}", self.process.root.id());
        // If the thread has gone, receiving says so.
        let _ = self.commands.send(format!("{command}\n"));
        let asked = Instant::now();
        let received = loop {
            let left = timeout.saturating_sub(asked.elapsed());
            match self.replies.recv_timeout(left.min(STOP_INTERVAL)) {
                Err(RecvTimeoutError::Timeout) if left > STOP_INTERVAL && !stop.load(Ordering::Relaxed) => {}
                received => break received,
            }
        };
        let fault = match received {
            Ok(Ok(reply)) => {
                log::debug!("from engine {}: {reply:?}", self.process.root.id());
                return Ok(reply);
            }
            _ if stop.load(Ordering::Relaxed) => EngineFault::Interrupted,
            Err(RecvTimeoutError::Timeout) => {
                EngineFault::Timeout { command: excerpt(command), waited: timeout }
            }
            Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                EngineFault::NotGtp { command: excerpt(command), text: error.to_string() }
            }
            _ => EngineFault::Exited { command: excerpt(command), stderr_tail: self.describe_exit() },
        };
        self.process.kill();
        Err(fault)
    }

    /// The exit status and the end of standard error.
    fn describe_exit(&mut self) -> String {
        let mut text = String::new();
        self.await_exit(Duration::from_millis(300));
        if let Ok(Some(status)) = self.process.root.try_wait() {
            text = format!(" ({status})");
        }
        if let Ok(mut bytes) = self.stderr_tail.lock()
            && !bytes.is_empty()
        {
            let words = String::from_utf8_lossy(bytes.make_contiguous()).into_owned();
            text += &format!(": {}", words.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        text
    }

    /// Waits for the engine to exit and for its standard error to close: a helper may still be writing a log.
    fn await_exit(&mut self, limit: Duration) {
        let start = Instant::now();
        while (Arc::strong_count(&self.stderr_tail) > 1 || matches!(self.process.root.try_wait(), Ok(None)))
            && start.elapsed() < limit
        {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        let _ = self.commands.send("quit\n".to_owned());
        // Dropping the sender closes the engine's input once `quit` is answered.
        self.commands = mpsc::channel().0;
        self.await_exit(QUIT_GRACE);
    }
}

/// The start of a text of any length, fit for one line of a message.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 200;
    let start: String = text.chars().take(LENGTH).collect();
    let cut = if start.len() < text.len() { "..." } else { "" };
    format!("{}{cut}", start.replace('\n', "\\n").replace(char::is_control, " "))
}

fn keep_stderr_tail(mut errors: ChildStderr, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = errors.read(&mut buffer) {
        let Ok(mut kept) = kept.lock() else { return };
        kept.extend(&buffer[..length]);
        let excess = kept.len().saturating_sub(STDERR_TAIL_BYTES);
        kept.drain(..excess);
    }
}

fn read_reply(output: &mut impl BufRead) -> io::Result<EngineReply> {
    let invalid = |text: String| io::Error::new(io::ErrorKind::InvalidData, text);
    let mut output = output.take(MAX_REPLY_BYTES);
    let mut reply: Option<(char, String)> = None;
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        output.read_until(b'\n', &mut bytes)?;
        if output.limit() == 0 {
            return Err(invalid(format!("more than {MAX_REPLY_BYTES} bytes")));
        }
        if bytes.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_end_matches(['\r', '\n']);
        match &mut reply {
            None if line.trim().is_empty() => {}
            None => {
                let head: nom::IResult<_, _> = (one_of("=?"), digit0).parse(line);
                let (text, (status, _)) = head.map_err(|_| invalid(excerpt(line)))?;
                reply = Some((status, text.to_owned()));
            }
            Some((status, text)) if line.is_empty() => {
                let text = text.trim().to_owned();
                return Ok(if *status == '=' { Ok(text) } else { Err(text) });
            }
            Some((_, text)) => text.extend(["\n", line]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_lose_their_ids_and_carriage_returns() {
        let mut output = &b"\n=12 two\r\nlines\r\n\r\n? illegal move\n\n= 7\n\nhello\n= cut"[..];
        assert_eq!(read_reply(&mut output).unwrap(), Ok("two\nlines".to_owned()));
        assert_eq!(read_reply(&mut output).unwrap(), Err("illegal move".to_owned()));
        assert_eq!(read_reply(&mut output).unwrap(), Ok("7".to_owned()));
        assert_eq!(read_reply(&mut output).unwrap_err().kind(), io::ErrorKind::InvalidData);
        assert_eq!(read_reply(&mut output).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }

    #[test]
    fn windows_paths_keep_their_backslashes() {
        let words = [r"\\server\my share\x.exe", r"C:\nets\"];
        let quoted = r"'\\server\my share\x.exe' 'C:\nets\'";
        assert_eq!(split(quoted, true).unwrap(), words);
        for line in [quoted, r#""\\server\my share\x.exe" "C:\nets\""#, r"\\server\'my share'\x.exe C:\nets\"]
        {
            assert_eq!(split(line, false).unwrap(), words, "{line}");
        }
        assert_eq!(split(r"my\ engine", true).unwrap(), ["my engine"]);
    }

    #[test]
    fn an_endless_reply_is_refused() {
        let mut endless = BufReader::new(io::repeat(b'='));
        assert_eq!(read_reply(&mut endless).unwrap_err().kind(), io::ErrorKind::InvalidData);
    }
}
