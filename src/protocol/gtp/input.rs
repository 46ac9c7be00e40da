//! Lines of input, read on a thread of their own so that a search can see what is waiting.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};

use super::parse;

/// The longest line, in bytes. A game of 5,000 moves in one `gogui-play_sequence` needs 40,000.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// Lines cross between the threads in batches, one for each read, which makes a piped script fast.
const READ_BYTES: usize = 16 << 10;

/// How far the reader may run ahead. This bounds the memory that a long script takes.
const QUEUED_BATCHES: usize = 64;

/// One line, without its end.
#[derive(Debug, PartialEq, Eq)]
pub enum InputLine {
    Text(Vec<u8>),
    /// The start of a line that passed `MAX_LINE_BYTES`; enough to hold its id.
    TooLong(Vec<u8>),
    /// GoGui's `# interrupt`.
    Interrupt,
}

/// The lines of one stream, in order.
pub struct Input {
    batches: Receiver<Vec<InputLine>>,
    batch: std::vec::IntoIter<InputLine>,
    /// Interrupts read but not yet reached. Each applies to the commands before it and no others.
    interrupts: Arc<AtomicUsize>,
}

impl Input {
    /// Starts to read. The thread ends with the stream, or at its first line after this is dropped.
    pub fn spawn(stream: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, batches) = mpsc::sync_channel(QUEUED_BATCHES);
        let interrupts = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&interrupts);
        std::thread::Builder::new()
            .name("input".into())
            .spawn(move || read_lines(stream, &sender, &counter))?;
        Ok(Self { batches, batch: Vec::new().into_iter(), interrupts })
    }

    /// Waits for the next line. `None` once every line has been taken and the stream has ended.
    pub fn next_line(&mut self) -> Option<InputLine> {
        self.wait();
        let line = self.batch.next()?;
        if line == InputLine::Interrupt {
            self.interrupts.fetch_sub(1, Ordering::Relaxed);
        }
        Some(line)
    }

    /// Waits until the next line or the end has come, and leaves it for `next_line`.
    pub fn wait(&mut self) {
        if self.batch.len() == 0 {
            self.batch = self.batches.recv().unwrap_or_default().into_iter();
        }
    }

    /// Whether `next_line` would return at once, with a line or with the end.
    pub fn is_ready(&mut self) -> bool {
        if self.batch.len() == 0 {
            match self.batches.try_recv() {
                Ok(batch) => self.batch = batch.into_iter(),
                Err(error) => return error == TryRecvError::Disconnected,
            }
        }
        true
    }

    /// Whether the client has asked for the running command to finish early.
    pub fn is_interrupted(&self) -> bool {
        self.interrupts.load(Ordering::Relaxed) > 0
    }

    /// `is_interrupted`, for code that runs while the session is borrowed or on another thread.
    pub fn interruption(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        let interrupts = Arc::clone(&self.interrupts);
        move || interrupts.load(Ordering::Relaxed) > 0
    }
}

/// Never sends an empty batch.
fn read_lines(mut stream: impl Read, batches: &SyncSender<Vec<InputLine>>, interrupts: &AtomicUsize) {
    let mut buffer = vec![0; READ_BYTES];
    let mut splitter = LineSplitter::default();
    loop {
        let length = match stream.read(&mut buffer) {
            Ok(length) => length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => {
                log::error!("cannot read commands: {error}");
                return;
            }
        };
        let batch = if length == 0 { splitter.finish() } else { splitter.split(&buffer[..length]) };
        interrupts
            .fetch_add(batch.iter().filter(|line| **line == InputLine::Interrupt).count(), Ordering::Relaxed);
        let is_unwanted = !batch.is_empty() && batches.send(batch).is_err();
        if is_unwanted || length == 0 {
            return;
        }
    }
}

#[derive(Default)]
struct LineSplitter {
    line: Vec<u8>,
    /// The line has passed the limit and been dealt with, so the rest of it is dropped.
    skipping: bool,
}

impl LineSplitter {
    fn split(&mut self, bytes: &[u8]) -> Vec<InputLine> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            if !self.skipping {
                self.line.extend_from_slice(text.unwrap_or(piece));
                // An endless line is refused without waiting for its end.
                self.skipping = self.line.len() > MAX_LINE_BYTES;
                if self.skipping || text.is_some() {
                    lines.push(self.take_line());
                }
            }
            self.skipping &= text.is_none();
        }
        lines
    }

    /// The last line needs no line end.
    fn finish(&mut self) -> Vec<InputLine> {
        if self.line.is_empty() { Vec::new() } else { vec![self.take_line()] }
    }

    fn take_line(&mut self) -> InputLine {
        let line = std::mem::take(&mut self.line);
        if parse::is_interrupt(&line) {
            InputLine::Interrupt
        } else if line.len() > MAX_LINE_BYTES && parse::split_comment(&line).0.len() >= MAX_LINE_BYTES {
            InputLine::TooLong(line[..64].to_vec())
        } else {
            InputLine::Text(line)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: Vec<u8>) -> Vec<InputLine> {
        let mut input = Input::spawn(io::Cursor::new(bytes)).unwrap();
        std::iter::from_fn(|| input.next_line()).collect()
    }

    fn text(line: &str) -> InputLine {
        InputLine::Text(line.into())
    }

    #[test]
    fn blank_lines_and_an_unended_last_line_are_delivered() {
        assert_eq!(lines(b"a\n\nb".to_vec()), [text("a"), text(""), text("b")]);
    }

    #[test]
    fn a_line_past_the_limit_is_refused_once_and_the_next_is_read() {
        let bytes = ["x".repeat(MAX_LINE_BYTES), "y".repeat(3 * MAX_LINE_BYTES), "name".into()].join("\n");
        let lines = lines(bytes.into());
        assert!(
            lines == [text(&"x".repeat(MAX_LINE_BYTES)), InputLine::TooLong(vec![b'y'; 64]), text("name")]
        );
    }

    #[test]
    fn an_endless_line_is_refused_before_its_end() {
        let mut input =
            Input::spawn(io::repeat(b'x').take(MAX_LINE_BYTES as u64 + 1).chain(Silence)).unwrap();
        assert!(matches!(input.next_line(), Some(InputLine::TooLong(_))));
    }

    struct Silence;

    impl Read for Silence {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            loop {
                std::thread::park();
            }
        }
    }

    #[test]
    fn an_interrupt_applies_only_to_the_commands_before_it() {
        let mut input = Input::spawn(&b"genmove b\n# interrupt\ngenmove w\n"[..]).unwrap();
        input.next_line();
        assert!(input.is_interrupted());
        assert_eq!(input.next_line(), Some(InputLine::Interrupt));
        assert!(!input.is_interrupted());
    }
}
