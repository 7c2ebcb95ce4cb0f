//! Reads a reply's body and undoes its content codings as it arrives, within the limits.

use std::io::{self, Cursor};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use async_compression::tokio::bufread::{BrotliDecoder, DeflateDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use metrics::counter;
use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap, TRANSFER_ENCODING};
use tokio::io::{AsyncBufRead, AsyncRead, AsyncReadExt};
use tokio::time::timeout_at;
use tokio_util::io::StreamReader;

use super::failure;
use crate::{Error, Reservation};

/// The codings that [`Coding::named`] knows.
pub const ACCEPT_ENCODING: &str = "gzip, deflate, br, zstd";

/// Real servers stack two by mistake. Each costs a decoder's memory.
const MAX_CODINGS: usize = 4;
const PIECE_BYTES: usize = 64 << 10;
/// A layer lets other tasks run after this much, so that unpacking holds a thread for well under a millisecond.
const BYTES_PER_TURN: usize = 256 << 10;

/// What could be read.
#[derive(Default)]
pub struct Body {
    pub bytes: Bytes,
    pub cut: Option<Cut>,
    /// What the deadline has left unread.
    pub rest: Option<Pieces>,
}

/// The rest of a body, decoded and within the limit.
pub struct Pieces {
    layer: Layer,
    cut: FirstCut,
}

impl Pieces {
    /// `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Bytes>, &'static str> {
        match (self.layer.next().await, self.cut.get()) {
            (None, Some(Cut::TooLarge)) => Err("the reply is larger than --max-body"),
            (None, Some(_)) => Err("the reply broke off"),
            (piece, _) => Ok(piece),
        }
    }
}

/// Why a body ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    TooLarge,
    /// The connection failed.
    Broken,
    /// The deadline came.
    Stalled,
    /// A coding was truncated or corrupt.
    Undecodable,
}

/// The bytes of one layer. A layer that fails just ends, so that those above it give up all they hold, and notes why.
type Layer = BoxStream<'static, Bytes>;
type FirstCut = Arc<OnceLock<Cut>>;

/// Reads the body. Every layer counts against `max_bytes`, as an inner one can be huge while the last stays empty.
pub async fn read(
    incoming: reqwest::Response,
    headers: &HeaderMap,
    max_bytes: usize,
    mut memory: Reservation,
    deadline: Instant,
) -> Result<Body, Error> {
    let names = headers.get_all(CONTENT_ENCODING).iter().flat_map(|value| value.to_str().unwrap_or("").split(','));
    let codings: Vec<_> = names.filter_map(Coding::named).take(MAX_CODINGS + 1).collect();
    let declared = incoming.content_length().map_or(0, |length| usize::try_from(length).unwrap_or(usize::MAX));
    if declared > max_bytes || codings.len() > MAX_CODINGS {
        let cut = if declared > max_bytes { Cut::TooLarge } else { Cut::Undecodable };
        return Ok(Body { bytes: Bytes::new(), cut: Some(cut), rest: None });
    }

    let cut = FirstCut::default();
    let mut layer = limited(received(incoming, headers, cut.clone()), max_bytes, cut.clone());
    for coding in codings.into_iter().rev() {
        layer = limited(coding.decoded(layer, cut.clone()), max_bytes, cut.clone());
    }

    let mut bytes = Vec::with_capacity(declared.min(1 << 20));
    let collecting = async {
        while let Some(piece) = layer.next().await {
            memory.grow(piece.len())?;
            bytes.extend_from_slice(&piece);
        }
        Ok::<_, Error>(())
    };
    let has_ended = timeout_at(deadline.into(), collecting).await.ok().transpose()?.is_some();
    Ok(Body {
        bytes: bytes.into_boxed_slice().into(),
        cut: cut.get().copied().or((!has_ended).then_some(Cut::Stalled)),
        rest: (!has_ended).then_some(Pieces { layer, cut }),
    })
}

fn received(incoming: reqwest::Response, headers: &HeaderMap, cut: FirstCut) -> Layer {
    let ends_at_close = incoming.version() < reqwest::Version::HTTP_2
        && !headers.contains_key(CONTENT_LENGTH)
        && !headers.contains_key(TRANSFER_ENCODING);
    let next = move |(mut incoming, cut): (reqwest::Response, FirstCut)| async move {
        match incoming.chunk().await {
            Ok(piece) => {
                counter!("gleaner_fetch_bytes_total").increment(piece.as_ref()?.len() as u64);
                return Some((piece?, (incoming, cut)));
            }
            // Many servers close without TLS's goodbye, and browsers let them.
            Err(error) if ends_at_close && failure::io_kind(&error) == Some(io::ErrorKind::UnexpectedEof) => {}
            Err(_) => _ = cut.set(Cut::Broken),
        }
        None
    };
    stream::unfold((incoming, cut), next).boxed()
}

fn limited(layer: Layer, max_bytes: usize, cut: FirstCut) -> Layer {
    let next = move |(mut layer, before, cut): (Layer, usize, FirstCut)| async move {
        let piece = layer.next().await?;
        let total = before + piece.len();
        if total > max_bytes {
            let _ = cut.set(Cut::TooLarge);
            return None;
        }
        if total / BYTES_PER_TURN > before / BYTES_PER_TURN {
            tokio::task::yield_now().await;
        }
        Some((piece, (layer, total, cut)))
    };
    stream::unfold((layer, 0, cut), next).fuse().boxed()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    /// Other names, such as `identity` or a charset, are ignored, as browsers ignore them.
    fn named(name: &str) -> Option<Coding> {
        match name.trim().to_ascii_lowercase().as_str() {
            "gzip" | "x-gzip" => Some(Coding::Gzip),
            "deflate" => Some(Coding::Deflate),
            "br" => Some(Coding::Brotli),
            "zstd" => Some(Coding::Zstd),
            _ => None,
        }
    }

    fn decoded(self, coded: Layer, cut: FirstCut) -> Layer {
        let source = StreamReader::new(coded.map(io::Result::Ok));
        let next = move |(state, cut): (Decoding<_>, FirstCut)| async move {
            let step = state.next_piece(self).await.inspect_err(|_| _ = cut.set(Cut::Undecodable));
            step.ok()?.map(|(piece, state)| (piece, (state, cut)))
        };
        stream::unfold((Decoding::Start(source), cut), next).boxed()
    }

    /// Whether a gzip member or zstd frame starts with these bytes. Only those two can be told, or can follow another.
    fn starts(self, start: &[u8]) -> bool {
        matches!((self, start), (Coding::Gzip, [0x1f, 0x8b]) | (Coding::Zstd, [0x28, 0xb5] | [0x50..=0x5f, 0x2a]))
    }
}

/// The source, with the bytes that were taken to look at put back in front.
type Rewound<R> = tokio::io::Chain<Cursor<Vec<u8>>, R>;

enum Decoding<R> {
    Start(R),
    Running(Box<dyn Decoder<R>>),
}

impl<R: AsyncBufRead + Send + Unpin + 'static> Decoding<R> {
    async fn next_piece(self, coding: Coding) -> io::Result<Option<(Bytes, Decoding<R>)>> {
        let mut decoder = match self {
            Decoding::Running(decoder) => decoder,
            Decoding::Start(mut source) => match peek(&mut source).await? {
                start if start.is_empty() => return Ok(None),
                start => decoder(coding, start, source),
            },
        };
        let mut piece = Vec::with_capacity(PIECE_BYTES);
        while decoder.read_buf(&mut piece).await? == 0 {
            let mut source = decoder.into_source();
            let start = peek(&mut source).await?;
            if !coding.starts(&start) {
                // Padding, or nothing, in which case the connection has been read to its end and can be used again.
                return Ok(None);
            }
            // Each member costs a new decoder, and an empty one brings no bytes that would end the turn.
            tokio::task::yield_now().await;
            decoder = self::decoder(coding, start, source);
        }
        Ok(Some((piece.into(), Decoding::Running(decoder))))
    }
}

async fn peek(source: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    source.take(2).read_to_end(&mut start).await?;
    Ok(start)
}

fn decoder<R: AsyncBufRead + Send + Unpin + 'static>(coding: Coding, start: Vec<u8>, rest: R) -> Box<dyn Decoder<R>> {
    let is_zlib =
        matches!(start[..], [method, flags] if method & 0x8f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0);
    let has_magic = coding.starts(&start);
    let source = Cursor::new(start).chain(rest);
    match coding {
        Coding::Gzip if has_magic => Box::new(GzipDecoder::new(source)),
        Coding::Zstd if has_magic => Box::new(ZstdDecoder::new(source)),
        // A proxy has unpacked it and left the header.
        Coding::Gzip | Coding::Zstd => Box::new(source),
        Coding::Deflate if is_zlib => Box::new(ZlibDecoder::new(source)),
        Coding::Deflate => Box::new(DeflateDecoder::new(source)),
        Coding::Brotli => Box::new(BrotliDecoder::new(source)),
    }
}

/// A reader of decoded bytes that gives its source back.
trait Decoder<R>: AsyncRead + Send + Unpin {
    fn into_source(self: Box<Self>) -> R;
}

impl<R: AsyncRead + Send + Unpin> Decoder<R> for Rewound<R> {
    fn into_source(self: Box<Self>) -> R {
        self.into_inner().1
    }
}

macro_rules! decoders {
    ($($decoder:ident),*) => {$(
        impl<R: AsyncBufRead + Send + Unpin> Decoder<R> for $decoder<Rewound<R>> {
            fn into_source(self: Box<Self>) -> R {
                self.into_inner().into_inner().1
            }
        }
    )*};
}
decoders!(BrotliDecoder, DeflateDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder);
