//! The coders behind `CompressionStream` and `DecompressionStream`. <https://compression.spec.whatwg.org/>

use std::cell::RefCell;
use std::rc::Rc;

use bytes::Bytes;
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

const WINDOW_BITS: u8 = 15;
const PIECE_BYTES: usize = 64 << 10;

struct Coder {
    direction: Direction,
    has_ended: bool,
}

enum Direction {
    Packing(Compress),
    Unpacking(Decompress),
}

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("newCoder", |_, _, (format, packs): (String, bool)| {
        let direction = match (format.as_str(), packs) {
            ("gzip", true) => Direction::Packing(Compress::new_gzip(Compression::default(), WINDOW_BITS)),
            ("gzip", false) => Direction::Unpacking(Decompress::new_gzip(WINDOW_BITS)),
            (format, true) => Direction::Packing(Compress::new(Compression::default(), format == "deflate")),
            (format, false) => Direction::Unpacking(Decompress::new(format == "deflate")),
        };
        Value::with_data(&Value::NULL, Rc::new(RefCell::new(Coder { direction, has_ended: false })), false)
    });
    host.method("code", |realm, _, (coder, input): (Rc<RefCell<Coder>>, Option<Bytes>)| {
        coder.borrow_mut().code(realm, input.as_deref())
    });
}

impl Coder {
    /// With no input, finishes. Each piece goes to the script heap at once, so that its limit stops a bomb.
    fn code(&mut self, realm: &Realm, input: Option<&[u8]>) -> Result<Vec<Value>> {
        let (mut rest, mut pieces, mut piece) =
            (input.unwrap_or_default(), Vec::new(), Vec::with_capacity(PIECE_BYTES));
        while !self.has_ended {
            realm.charge_call()?;
            piece.clear();
            let (status, taken) = self.direction.step(rest, &mut piece, input.is_none())?;
            (rest, self.has_ended) = (&rest[taken..], status == Status::StreamEnd);
            if !piece.is_empty() {
                pieces.push(Value::buffer(&piece)?);
            } else if taken == 0 {
                break;
            }
        }
        match input {
            Some(_) if !rest.is_empty() => {
                Err(Exception::type_error("The compressed data has something after its end."))
            }
            None if !self.has_ended => Err(Exception::type_error("The compressed data is cut off.")),
            _ => Ok(pieces),
        }
    }
}

impl Direction {
    /// Gives how many bytes it took, too.
    fn step(&mut self, input: &[u8], output: &mut Vec<u8>, is_last: bool) -> Result<(Status, usize)> {
        let before = self.taken();
        let status = match self {
            Direction::Packing(coder) => coder
                .compress_vec(input, output, if is_last { FlushCompress::Finish } else { FlushCompress::None })
                .ok(),
            Direction::Unpacking(coder) => coder.decompress_vec(input, output, FlushDecompress::None).ok(),
        };
        let status = status.ok_or_else(|| Exception::type_error("The compressed data is not valid."))?;
        Ok((status, (self.taken() - before) as usize))
    }

    fn taken(&self) -> u64 {
        match self {
            Direction::Packing(coder) => coder.total_in(),
            Direction::Unpacking(coder) => coder.total_in(),
        }
    }
}
