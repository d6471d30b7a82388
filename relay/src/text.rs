//! Reads text from a file or a pipe, in the encoding that its byte order mark names.

use std::io::{self, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Windows editors and shells write byte order marks, and UTF-16.
pub fn read(source: impl Read) -> io::Result<String> {
    read_as(source, None)
}

/// `encoding` is for a text that has no byte order mark and is not UTF-8.
pub fn read_as(source: impl Read, encoding: Option<&'static Encoding>) -> io::Result<String> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    io::read_to_string(decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(source))
}
