//! A GTP engine run as a child process, which may hang, crash or babble without harming us.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use nom::Parser;
use nom::character::complete::{digit0, one_of};

/// The longest reply, in bytes. Every pair of points on the largest board fits.
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// How much of an engine's standard error is kept to explain its death, in bytes.
const LAST_WORDS_BYTES: usize = 400;
/// How long an engine has to leave after `quit`.
const QUIT_GRACE: Duration = Duration::from_secs(2);

/// An engine's command line.
#[derive(Clone, Debug)]
pub struct Program {
    path: PathBuf,
    arguments: Vec<String>,
}

impl Program {
    /// Splits a command line as a shell would, without expanding anything.
    pub fn parse(line: &str) -> Result<Program, String> {
        // On Windows a backslash separates folders; it escapes nothing.
        let line = if cfg!(windows) { line.replace('\\', "\\\\") } else { line.to_owned() };
        let mut words = match Path::new(&line).is_file() {
            true => vec![line],
            false => shell_words::split(&line).map_err(|error| error.to_string())?,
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

    /// The running kalpa itself.
    pub fn own() -> io::Result<Program> {
        Ok(Program { path: std::env::current_exe()?, arguments: Vec::new() })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(formatter)
    }
}

/// The text after `=`, or the text after `?`.
pub type Reply = Result<String, String>;

/// An engine stopped speaking GTP. It has been killed.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot start {0}: {1}")]
    Start(Program, io::Error),
    #[error("no answer to `{command}` within {:.1} s", waited.as_secs_f64())]
    Silent { command: String, waited: Duration },
    #[error("the engine exited on `{command}`{last_words}")]
    Exited { command: String, last_words: String },
    #[error("the answer to `{command}` is not GTP: {text}")]
    Babbled { command: String, text: String },
}

/// A running engine. Dropping it ends the process.
pub struct Controller {
    child: Child,
    commands: Sender<String>,
    replies: Receiver<io::Result<Reply>>,
    last_words: Arc<Mutex<VecDeque<u8>>>,
}

impl Controller {
    /// Starts the engine in `folder`.
    pub fn start(program: &Program, folder: &Path) -> Result<Controller, Fault> {
        let mut child = Command::new(&program.path)
            .args(&program.arguments)
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| Fault::Start(program.clone(), error))?;
        let mut input = child.stdin.take().expect("standard input is piped");
        let mut output = BufReader::new(child.stdout.take().expect("standard output is piped"));
        let errors = child.stderr.take().expect("standard error is piped");

        // Writing can block as well as reading, so both are left to a thread that we need not wait for.
        let (commands, orders) = mpsc::channel::<String>();
        let (answers, replies) = mpsc::channel();
        thread::spawn(move || {
            for command in orders {
                let reply = input.write_all(command.as_bytes()).and_then(|()| read_reply(&mut output));
                if answers.send(reply).is_err() {
                    break;
                }
            }
        });
        let last_words = Arc::default();
        let kept = Arc::clone(&last_words);
        thread::spawn(move || keep_last_words(errors, &kept));
        Ok(Controller { child, commands, replies, last_words })
    }

    /// Sends one command and waits for its reply, for no longer than `patience`.
    pub fn ask(&mut self, command: &str, patience: Duration) -> Result<Reply, Fault> {
        log::debug!("to engine {}: {command}", self.child.id());
        // If the thread has gone, receiving says so.
        let _ = self.commands.send(format!("{command}\n"));
        let fault = match self.replies.recv_timeout(patience) {
            Ok(Ok(reply)) => {
                log::debug!("from engine {}: {reply:?}", self.child.id());
                return Ok(reply);
            }
            Err(RecvTimeoutError::Timeout) => Fault::Silent { command: excerpt(command), waited: patience },
            Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Fault::Babbled { command: excerpt(command), text: error.to_string() }
            }
            _ => Fault::Exited { command: excerpt(command), last_words: self.obituary() },
        };
        self.kill();
        Err(fault)
    }

    /// The exit status and the end of standard error.
    fn obituary(&mut self) -> String {
        let mut text = String::new();
        wait_until(Duration::from_millis(300), || {
            Arc::strong_count(&self.last_words) == 1 && matches!(self.child.try_wait(), Ok(Some(_)))
        });
        if let Ok(Some(status)) = self.child.try_wait() {
            text = format!(" ({status})");
        }
        if let Ok(mut bytes) = self.last_words.lock()
            && !bytes.is_empty()
        {
            let words = String::from_utf8_lossy(bytes.make_contiguous()).into_owned();
            text += &format!(": {}", words.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        text
    }

    fn kill(&mut self) {
        // Both fail only if the process has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        let _ = self.commands.send("quit\n".to_owned());
        // Dropping the sender closes the engine's input once `quit` is answered.
        self.commands = mpsc::channel().0;
        wait_until(QUIT_GRACE, || !matches!(self.child.try_wait(), Ok(None)));
        self.kill();
    }
}

fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(2));
    }
}

/// The start of a text of any length, fit for one line of a message.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 200;
    let start: String = text.chars().take(LENGTH).collect();
    let cut = if start.len() < text.len() { "..." } else { "" };
    format!("{}{cut}", start.replace('\n', "\\n").replace(char::is_control, " "))
}

fn keep_last_words(mut errors: ChildStderr, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = errors.read(&mut buffer) {
        let Ok(mut kept) = kept.lock() else { return };
        kept.extend(&buffer[..length]);
        let excess = kept.len().saturating_sub(LAST_WORDS_BYTES);
        kept.drain(..excess);
    }
}

fn read_reply(output: &mut impl BufRead) -> io::Result<Reply> {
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
    fn an_endless_reply_is_refused() {
        let mut endless = BufReader::new(io::repeat(b'='));
        assert_eq!(read_reply(&mut endless).unwrap_err().kind(), io::ErrorKind::InvalidData);
    }
}
