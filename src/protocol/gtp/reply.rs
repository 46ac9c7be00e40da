//! Failures, and the one writer of every response.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

/// What a command answers: the text after `=`, or a failure.
pub type Reply = Result<String, Failure>;

/// Why a command failed. The game is then as it was.
#[derive(Debug)]
pub struct Failure {
    /// GTP's fixed wording for this kind of failure, if it has one.
    kind: Option<&'static str>,
    cause: String,
}

impl Failure {
    /// A failure for which GTP has no wording.
    pub fn new(cause: impl Display) -> Self {
        Self { kind: None, cause: cause.to_string() }
    }

    /// A failure that GTP words as `kind`, such as `illegal move`.
    pub fn of_kind(kind: &'static str, cause: impl Display) -> Self {
        Self { kind: Some(kind), cause: cause.to_string() }
    }

    /// An argument that cannot be read.
    pub fn syntax(cause: impl Display) -> Self {
        Self::of_kind("syntax error", cause)
    }

    /// The same cause, as another kind of failure.
    pub fn reworded(self, kind: &'static str) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// GTP's wording alone, which clients compare with.
    pub fn standard_text(&self) -> &str {
        self.kind.unwrap_or(&self.cause)
    }

    /// The wording and the cause, cut short if it quotes a great deal of input.
    pub fn full_text(&self) -> String {
        const LONGEST: usize = 1000;
        let mut text = match self.kind {
            Some(kind) => format!("{kind}: {}", self.cause),
            None => self.cause.clone(),
        };
        if text.len() > LONGEST {
            text.truncate(text.floor_char_boundary(LONGEST));
            text.push_str("...");
        }
        text
    }
}

/// Writes responses. After its first error it writes nothing, and keeps the error for `close`.
pub struct ResponseWriter<'a> {
    stream: BufWriter<Box<dyn Write + 'a>>,
    id: Vec<u8>,
    /// The response's first line is out already.
    streaming: bool,
    error: Option<io::Error>,
}

impl<'a> ResponseWriter<'a> {
    pub fn new(stream: impl Write + 'a) -> Self {
        Self { stream: BufWriter::new(Box::new(stream)), id: Vec::new(), streaming: false, error: None }
    }

    /// Sets the id that the next response echoes.
    pub fn set_id(&mut self, id: &[u8]) {
        self.id.clear();
        self.id.extend_from_slice(id);
    }

    /// Reports success at once, for a command that goes on to `stream` its lines.
    pub fn begin_stream(&mut self) {
        self.respond_first(b"=", "");
        self.streaming = true;
        self.flush();
    }

    /// Sends more of a response that has begun.
    pub fn stream(&mut self, text: &str) {
        self.write_lines(text);
        self.flush();
    }

    pub fn succeed(&mut self, text: &str) {
        self.respond(b"=", text);
    }

    pub fn fail(&mut self, text: &str) {
        self.respond(b"?", text);
    }

    pub fn flush(&mut self) {
        if self.error.is_none() {
            self.error = self.stream.flush().err();
        }
    }

    /// Whether a write has failed, as when the client has exited.
    pub fn is_broken(&self) -> bool {
        self.error.is_some()
    }

    /// Sends what is left. A client that has gone away is not an error.
    pub fn close(mut self) -> io::Result<()> {
        self.flush();
        crate::files::unless_closed(self.error.map_or(Ok(()), Err))
    }

    fn respond(&mut self, status: &[u8], text: &str) {
        if std::mem::take(&mut self.streaming) {
            self.write_lines(text);
        } else {
            let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
            self.respond_first(status, first);
            self.write_lines(rest);
        }
        self.write(b"\n");
    }

    /// The space is written even before an empty text: GoGui reads from the first space on.
    fn respond_first(&mut self, status: &[u8], text: &str) {
        let id = std::mem::take(&mut self.id);
        for part in [status, &id, b" "] {
            self.write(part);
        }
        self.id = id;
        self.write_line(text);
    }

    /// A blank line would end the response early, so none is written.
    fn write_lines(&mut self, text: &str) {
        let has_text = |line: &&str| line.chars().any(|c| !c.is_whitespace() && !c.is_control());
        text.split('\n').filter(has_text).for_each(|line| self.write_line(line));
    }

    fn write_line(&mut self, line: &str) {
        for piece in line.split(|c: char| c.is_control() && c != '\t') {
            self.write(piece.as_bytes());
        }
        self.write(b"\n");
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.error.is_none() {
            self.error = self.stream.write_all(bytes).err();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(write: impl FnOnce(&mut ResponseWriter)) -> String {
        let mut bytes = Vec::new();
        let mut output = ResponseWriter::new(&mut bytes);
        output.set_id(b"7");
        write(&mut output);
        output.close().unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn an_empty_reply_keeps_its_space() {
        assert_eq!(written(|output| output.succeed("")), "=7 \n\n");
    }

    #[test]
    fn no_text_can_end_a_response_early() {
        assert_eq!(written(|output| output.fail("a\r\n\r\n \n\x1b\n= b\n\n")), "?7 a\n= b\n\n");
    }

    #[test]
    fn a_streamed_response_has_one_head() {
        let text = written(|output| {
            output.begin_stream();
            output.stream("info");
            output.succeed("play D4");
        });
        assert_eq!(text, "=7 \ninfo\nplay D4\n\n");
    }
}
