//! A message on a pipe: its length in four bytes, then its body.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The size of the length that comes before each body.
pub const HEADER_BYTES: usize = 4;

/// No body is longer.
pub const MAX_FRAME_BYTES: usize = 256 << 20;

/// The whole frame for a message.
pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = postcard::to_extend(message, vec![0; HEADER_BYTES]).map_err(io::Error::other)?;
    let length = checked(frame.len() - HEADER_BYTES)? as u32;
    frame[..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

/// The length of the body that follows a header.
pub fn body_length(header: [u8; HEADER_BYTES]) -> io::Result<usize> {
    checked(u32::from_le_bytes(header) as usize)
}

/// The message in a frame's body.
pub fn decode<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    postcard::from_bytes(body).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// Blocks for the next message.
pub fn read<T: DeserializeOwned>(input: &mut impl io::Read) -> io::Result<T> {
    let mut header = [0; HEADER_BYTES];
    input.read_exact(&mut header)?;
    let mut body = vec![0; body_length(header)?];
    input.read_exact(&mut body)?;
    decode(&body)
}

fn checked(length: usize) -> io::Result<usize> {
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, format!("a message of {length} bytes is too long")));
    }
    Ok(length)
}
