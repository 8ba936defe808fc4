//! A file read a line at a time, with errors that say where.

use super::io_error;
use crate::error::{Error, Result};
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

/// The longest line, in bytes.
const MAX_LINE: usize = 1 << 24;
/// The bytes of a line that are read at a time.
const CHUNK: usize = 1 << 12;

pub struct Lines<'a> {
    path: &'a Path,
    reader: BufReader<File>,
    line: Vec<u8>,
    /// The current line's number, from 1.
    pub number: usize,
}

impl<'a> Lines<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let reader = BufReader::new(File::open(path).map_err(io_error(path))?);
        Ok(Self { path, reader, line: Vec::new(), number: 0 })
    }

    /// An error in the current line.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        self.error_at(self.number.max(1), cause)
    }

    pub fn error_at(&self, line: usize, cause: impl Into<String>) -> Error {
        Error::BadFile { path: self.path.to_owned(), line, cause: cause.into() }
    }

    /// Makes room for `more` items. Unlike a growing `Vec`, it does not abort if memory runs out.
    pub fn reserve<T>(&self, items: &mut Vec<T>, more: usize, purpose: &str) -> Result<()> {
        items.try_reserve(more).map_err(|_| {
            let bytes = items.len().saturating_add(more).saturating_mul(size_of::<T>());
            let cause = format!("not enough memory for {purpose} (at least {bytes} bytes)");
            io_error(self.path)(std::io::Error::new(ErrorKind::OutOfMemory, cause))
        })
    }

    /// Parses the next line that is not blank.
    pub fn parse_next<T>(&mut self, parse: impl Parser<T>) -> Result<Option<T>> {
        self.parse_up_to(None, parse)
    }

    /// Parses the next line that is neither blank nor a comment.
    pub fn parse_next_data<T>(&mut self, parse: impl Parser<T>) -> Result<Option<T>> {
        self.parse_up_to(Some(b'%'), parse)
    }

    fn parse_up_to<T>(&mut self, comment: Option<u8>, parse: impl Parser<T>) -> Result<Option<T>> {
        while self.advance()? {
            // A comment may be in any encoding, so it is cut off before the line is decoded.
            let kept = self.line.split(|&byte| Some(byte) == comment).next().unwrap_or_default();
            let text = str::from_utf8(kept).map_err(|_| {
                self.error("the line is not text (a Matrix Market file must be uncompressed ASCII or UTF-8)")
            })?;
            match text.trim_start_matches('\u{feff}').trim() {
                "" => {}
                text => return parse(text).map(Some).map_err(|cause| self.error(cause)),
            }
        }
        Ok(None)
    }

    /// Reads the next line, and says whether there was one.
    fn advance(&mut self) -> Result<bool> {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        while line.last() != Some(&b'\n') && line.len() < MAX_LINE {
            self.reserve(&mut line, CHUNK, "a line")?;
            let mut chunk = self.reader.by_ref().take(CHUNK as u64);
            if chunk.read_until(b'\n', &mut line).map_err(io_error(self.path))? == 0 {
                break;
            }
        }
        self.line = line;
        self.number += usize::from(!self.line.is_empty());
        if self.line.len() >= MAX_LINE {
            return Err(
                self.error(format!("the line is longer than the limit of {MAX_LINE} bytes"))
            );
        }
        Ok(!self.line.is_empty())
    }
}

/// Reads a line's text, or gives the cause of its error.
pub trait Parser<T>: FnOnce(&str) -> std::result::Result<T, String> {}
impl<T, F: FnOnce(&str) -> std::result::Result<T, String>> Parser<T> for F {}
