//! The words and arrays that a network file is made of, read as a stream so that it is never held whole.

use std::io::{self, BufRead};
use std::str::FromStr;

use crate::network::error::LoadError;

/// The longest word, and the longest run of white space, in bytes.
const LONGEST_WORD: usize = 1024;
/// Over twice the size of the largest published network.
const MAX_WEIGHTS: usize = 600_000_000;
/// Weights read at a time.
const PIECE: usize = 1 << 16;
/// Smaller weights are read as zero, because arithmetic on subnormal numbers is very slow.
const NEGLIGIBLE: f32 = 1e-12;
/// No trained weight comes near this, and sums of larger ones would overflow.
const ENORMOUS: f32 = 1e12;

pub struct Tokens<R> {
    reader: R,
    word: Vec<u8>,
    /// The name of the layer being read, for messages.
    place: String,
    pub weights: usize,
}

impl<R: BufRead> Tokens<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, word: Vec::new(), place: "the header".to_owned(), weights: 0 }
    }

    pub fn damaged(&self, cause: impl Into<String>) -> LoadError {
        LoadError::Damaged { place: self.place.clone(), cause: cause.into() }
    }

    fn failed(&self, error: io::Error) -> LoadError {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => self.damaged("the file ends too soon"),
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => self.damaged(error.to_string()),
            _ => error.into(),
        }
    }

    /// Reads into `word` for as long as bytes are white space, or are not. Returns the byte that follows.
    fn run(&mut self, of_space: bool) -> Result<Option<u8>, LoadError> {
        self.word.clear();
        loop {
            let buffer = match self.reader.fill_buf() {
                Ok(buffer) => buffer,
                Err(error) => return Err(self.failed(error)),
            };
            let end = buffer.iter().position(|byte| byte.is_ascii_whitespace() != of_space);
            let (length, next) = (end.unwrap_or(buffer.len()), end.map(|end| buffer[end]));
            if self.word.len() + length > LONGEST_WORD {
                return Err(self.damaged(format!("a word or gap is longer than {LONGEST_WORD} bytes")));
            }
            self.word.extend_from_slice(&buffer[..length]);
            self.reader.consume(length);
            if next.is_some() || length == 0 {
                return Ok(next);
            }
        }
    }

    pub fn word(&mut self) -> Result<&str, LoadError> {
        if self.run(true)?.is_none() {
            return Err(self.damaged("the file ends too soon"));
        }
        self.run(false)?;
        match str::from_utf8(&self.word) {
            Ok(word) if !word.contains(char::is_control) => Ok(word),
            _ => Err(self.damaged("binary data stands where a word should")),
        }
    }

    /// Reads the name that starts a layer.
    pub fn name(&mut self) -> Result<(), LoadError> {
        self.place = format!("layer {:.80}", self.word()?);
        Ok(())
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T, LoadError> {
        let word = self.word()?;
        let number = word.parse().map_err(|_| format!("\"{word:.40}\" stands where a number should"));
        number.map_err(|cause| self.damaged(cause))
    }

    pub fn positive(&mut self) -> Result<f32, LoadError> {
        let value: f32 = self.number()?;
        if value > 0.0 && value < ENORMOUS {
            Ok(value)
        } else {
            Err(self.damaged(format!("{value} stands where a positive number should")))
        }
    }

    pub fn flag(&mut self) -> Result<bool, LoadError> {
        match self.number::<usize>()? {
            value @ (0 | 1) => Ok(value == 1),
            value => Err(self.damaged(format!("{value} stands where 0 or 1 should"))),
        }
    }

    /// Reads a number of `things`, from 1 to `limit`.
    pub fn count(&mut self, things: &'static str, limit: usize) -> Result<usize, LoadError> {
        match self.number()? {
            0 => Err(self.damaged(format!("it has no {things}"))),
            count if count > limit => Err(LoadError::TooLarge { things, limit }),
            count => Ok(count),
        }
    }

    /// Reads `count` weights: decimal words, or `@BIN@` and little-endian floats.
    pub fn weights(&mut self, count: usize) -> Result<Vec<f32>, LoadError> {
        self.weights = self.weights.saturating_add(count);
        if self.weights > MAX_WEIGHTS {
            return Err(LoadError::TooLarge { things: "weights", limit: MAX_WEIGHTS });
        }
        let mut values = Vec::new();
        values.try_reserve_exact(count).map_err(|_| LoadError::OutOfMemory)?;
        if self.run(true)? == Some(b'@') {
            let mut mark = [0; 5];
            self.reader.read_exact(&mut mark).map_err(|error| self.failed(error))?;
            if &mark != b"@BIN@" {
                return Err(self.damaged("the mark before its weights is not @BIN@"));
            }
            // In pieces, so that a short file cannot make us fill the memory that it only claims to need.
            for start in (0..count).step_by(PIECE) {
                values.resize(count.min(start + PIECE), 0.0);
                let bytes = bytemuck::cast_slice_mut(&mut values[start..]);
                self.reader.read_exact(bytes).map_err(|error| self.failed(error))?;
            }
            for value in &mut values {
                *value = f32::from_bits(u32::from_le(f32::to_bits(*value)));
            }
        } else {
            for _ in 0..count {
                values.push(self.number()?);
            }
        }
        let mut sound = true;
        for value in &mut values {
            sound &= value.abs() < ENORMOUS;
            *value = if value.abs() < NEGLIGIBLE { 0.0 } else { *value };
        }
        if sound { Ok(values) } else { Err(self.damaged("a weight is enormous or not a number")) }
    }

    /// Checks that nothing follows. Reaching the end also verifies a compressed file's checksum.
    pub fn end(&mut self) -> Result<(), LoadError> {
        self.place = "its end".to_owned();
        match self.run(true)? {
            None => Ok(()),
            Some(_) => Err(self.damaged("data follows the last layer")),
        }
    }
}
