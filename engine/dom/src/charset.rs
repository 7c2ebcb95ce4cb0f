//! Bytes to text, as the HTML standard says. <https://html.spec.whatwg.org/#determining-the-character-encoding>

use std::borrow::Cow;
use std::cell::Cell;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::{Encoding, UTF_8};
use encoding_rs::{WINDOWS_1252, X_USER_DEFINED};
use html5ever::buffer_queue::BufferQueue;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::{LocalName, local_name};

/// A `<meta>` counts anywhere in the head, and anywhere at all in this many first bytes.
const PRESCAN: usize = 1024;

/// The detector has made up its mind after this much.
const DETECTED: usize = 64 << 10;

/// Undeclared text is UTF-8 with a few stray bytes if it has this many whole characters beyond ASCII for each. Other
/// encodings make such characters by chance, but not so many.
const WHOLE_FOR_EACH_STRAY: usize = 8;

/// Decodes HTML by its byte order mark, the `Content-Type`, a `<meta>`, an XML declaration, or failing those its bytes.
pub fn decode_html<'a>(bytes: &'a [u8], content_type: Option<&str>) -> (Cow<'a, str>, &'static Encoding) {
    decode(bytes, content_type.and_then(labelled).or_else(|| declared(bytes)).or_else(|| xml_declared(bytes)))
}

/// As [`decode_html`], for a frame, which has its parent's encoding unless it declares one.
pub fn decode_framed_html<'a>(
    bytes: &'a [u8],
    content_type: Option<&str>,
    parent: &'static Encoding,
) -> (Cow<'a, str>, &'static Encoding) {
    decode(bytes, content_type.and_then(labelled).or_else(|| declared(bytes)).or(Some(parent.output_encoding())))
}

/// Decodes any other text from the web: as [`decode_html`], but without a look for a `<meta>`.
pub fn decode_text<'a>(bytes: &'a [u8], content_type: Option<&str>) -> (Cow<'a, str>, &'static Encoding) {
    decode(bytes, content_type.and_then(labelled).or_else(|| xml_declared(bytes)))
}

fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> (Cow<'a, str>, &'static Encoding) {
    let (text, encoding, _) = declared.unwrap_or_else(|| detected(bytes)).decode(bytes);
    (text, encoding)
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    match std::str::from_utf8(bytes) {
        Err(_) if is_mostly_utf_8(bytes) => UTF_8,
        Err(error) if error.error_len().is_some() => {
            let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[start..bytes.len().min(start + DETECTED)], false);
            detector.guess(None, Utf8Detection::Deny)
        }
        // Text that is cut in the middle of its last character is UTF-8 still, if it has others to show for it.
        Err(error) if bytes[..error.valid_up_to()].is_ascii() => WINDOWS_1252,
        _ => UTF_8,
    }
}

fn is_mostly_utf_8(bytes: &[u8]) -> bool {
    let (mut whole, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        whole += chunk.valid().chars().filter(|letter| !letter.is_ascii()).count();
        strays += usize::from(!chunk.invalid().is_empty());
    }
    whole >= WHOLE_FOR_EACH_STRAY * strays
}

/// <https://html.spec.whatwg.org/#concept-get-xml-encoding-when-sniffing>
fn xml_declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes[..bytes.len().min(PRESCAN)].strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, after) = std::str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let label = after.trim_ascii_start().strip_prefix('=')?.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

/// The encoding that `charset=…` names in a header or a `content` attribute.
pub fn labelled(value: &str) -> Option<&'static Encoding> {
    let value = value.to_ascii_lowercase();
    let after = value.split("charset").skip(1).find_map(|after| after.trim_ascii_start().strip_prefix('='))?;
    let label = after.trim_ascii_start().trim_start_matches(['"', '\'']);
    Encoding::for_label(label.split(['"', '\'', ';', ' ', '\t', ',']).next()?.as_bytes())
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let tokenizer = Tokenizer::new(Prescan::default(), Default::default());
    let queue = BufferQueue::default();
    // No real head is longer, and the tokenizer is not safe to leave alone with a hostile one.
    for chunk in bytes.chunks(PRESCAN).take(256) {
        queue.push_back(WINDOWS_1252.decode_without_bom_handling(chunk).0.as_ref().into());
        let _ = tokenizer.feed(&queue);
        if tokenizer.sink.found.get().is_some() || tokenizer.sink.is_past_head.get() {
            break;
        }
    }
    // A document that could be read as ASCII is not UTF-16, whatever it says.
    tokenizer.sink.found.get().map(|found| if found == X_USER_DEFINED { WINDOWS_1252 } else { found.output_encoding() })
}

#[derive(Default)]
struct Prescan {
    found: Cell<Option<&'static Encoding>>,
    is_past_head: Cell<bool>,
}

impl TokenSink for Prescan {
    type Handle = ();

    fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<()> {
        let Token::TagToken(tag @ Tag { kind: TagKind::StartTag, .. }) = token else {
            return TokenSinkResult::Continue;
        };
        match tag.name {
            local_name!("meta") if self.found.get().is_none() => self.found.set(meta_encoding(&tag)),
            local_name!("script") => return TokenSinkResult::RawData(RawKind::ScriptData),
            local_name!("style") => return TokenSinkResult::RawData(RawKind::Rawtext),
            local_name!("title") => return TokenSinkResult::RawData(RawKind::Rcdata),
            local_name!("body") => self.is_past_head.set(true),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

fn meta_encoding(meta: &Tag) -> Option<&'static Encoding> {
    let value =
        |name: LocalName| meta.attrs.iter().find(|attribute| attribute.name.local == name).map(|found| &*found.value);
    match value(local_name!("charset")) {
        Some(label) => Encoding::for_label(label.as_bytes()),
        None => value(local_name!("http-equiv"))
            .filter(|name| name.eq_ignore_ascii_case("content-type"))
            .and(value(local_name!("content")))
            .filter(|content| content.matches(['"', '\'']).count() != 1)
            .and_then(labelled),
    }
}
