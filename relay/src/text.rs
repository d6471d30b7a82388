//! Reads text from a file or a pipe, in the encoding that its byte order mark names.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Windows editors and shells write byte order marks, and UTF-16.
pub fn read(source: impl Read) -> io::Result<String> {
    io::read_to_string(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source))
}
