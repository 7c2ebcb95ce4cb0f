//! What a reply is: by its type, and by its bytes when the type is missing or lies.

/// No signature lies deeper than this.
const SNIFFED: usize = 1024;
/// A feed is parsed into a tree many times its size, so a longer one is left as JSON.
const LONGEST_JSON_FEED: usize = 8 << 20;

/// The kinds of reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Kind {
    Html,
    Json,
    Text,
    Markdown,
    Pdf,
    Feed,
    Image,
    Binary,
}

impl Kind {
    /// The name that replies use.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Html => "html",
            Kind::Json => "json",
            Kind::Text => "text",
            Kind::Markdown => "markdown",
            Kind::Pdf => "pdf",
            Kind::Feed => "feed",
            Kind::Image => "image",
            Kind::Binary => "binary",
        }
    }
}

/// Decides what a reply is from its `Content-Type` and its body.
pub fn sniff(content_type: Option<&str>, bytes: &[u8]) -> Kind {
    let declared = content_type.and_then(declared_kind);
    let head = &bytes[..bytes.len().min(SNIFFED)];
    if let Some(kind) = by_signature(head) {
        return kind;
    }
    let is_wide = head.starts_with(b"\xff\xfe")
        || head.starts_with(b"\xfe\xff")
        || content_type.is_some_and(|value| value.to_ascii_lowercase().contains("utf-16"));
    let narrowed: Vec<u8>;
    let head = if is_wide {
        narrowed = head.iter().copied().filter(|byte| (1..0x80).contains(byte)).collect();
        &narrowed
    } else {
        head
    };
    let start = without_bom(head).trim_ascii_start();
    let markup = by_root_element(start);
    // Viewers take a PDF that has stray bytes before it.
    if matches!(declared, None | Some(Kind::Pdf))
        && markup.is_none()
        && memchr::memmem::find(head, b"\n%PDF-").is_some()
    {
        return Kind::Pdf;
    }
    if !is_wide && markup.is_none() && is_binary(head) {
        return declared.filter(|kind| matches!(kind, Kind::Image | Kind::Pdf)).unwrap_or(Kind::Binary);
    }
    match (declared, markup) {
        (Some(Kind::Markdown), Some(Markup::Document)) if starts_with(start, "<!doctype") => Kind::Html,
        (Some(Kind::Markdown), _) => Kind::Markdown,
        (_, Some(Markup::Document)) => Kind::Html,
        (_, Some(Markup::Feed)) => Kind::Feed,
        (Some(Kind::Image), Some(Markup::Svg)) => Kind::Image,
        (None | Some(Kind::Json | Kind::Pdf | Kind::Image), Some(Markup::Fragment)) => Kind::Html,
        _ if matches!(start.first(), Some(b'{' | b'[')) && (declared == Some(Kind::Json) || is_json(bytes)) => {
            if bytes.len() <= LONGEST_JSON_FEED && is_json_feed(declared, head, bytes) {
                Kind::Feed
            } else {
                Kind::Json
            }
        }
        (Some(kind @ (Kind::Html | Kind::Json | Kind::Feed)), _) => kind,
        _ => Kind::Text,
    }
}

/// `None` for types that say nothing, such as `application/octet-stream`.
fn declared_kind(content_type: &str) -> Option<Kind> {
    let essence = content_type.split([';', ',']).next()?.trim().to_ascii_lowercase();
    let (family, subtype) = essence.split_once('/')?;
    Some(match (family, subtype.trim_start_matches("x-")) {
        (_, "html" | "xhtml+xml") => Kind::Html,
        (_, "markdown" | "mdx") => Kind::Markdown,
        (_, "rss+xml" | "atom+xml" | "feed+json") => Kind::Feed,
        (_, "pdf") => Kind::Pdf,
        ("image", _) => Kind::Image,
        (_, subtype) if subtype == "json" || subtype.ends_with("+json") => Kind::Json,
        ("text", _) | (_, "javascript" | "yaml" | "toml" | "ndjson") => Kind::Text,
        (_, subtype) if subtype.ends_with("xml") => Kind::Text,
        _ => return None,
    })
}

fn by_signature(head: &[u8]) -> Option<Kind> {
    match head {
        [0x89, b'P', b'N', b'G', ..]
        | [0xff, 0xd8, 0xff, ..]
        | [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..]
        | [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..]
        | [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..]
        | [0, 0, 0, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => Some(Kind::Image),
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, 8, ..] => Some(Kind::Binary),
        _ => without_bom(head).trim_ascii_start().starts_with(b"%PDF-").then_some(Kind::Pdf),
    }
}

/// Text has a stray control character at most. <https://mimesniff.spec.whatwg.org/#binary-data-byte>
fn is_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0b | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    controls > 1 && controls * 32 > head.len()
}

/// Where keys are sorted, the version comes last.
fn is_json_feed(declared: Option<Kind>, head: &[u8], bytes: &[u8]) -> bool {
    let names_version = |part: &[u8]| {
        let mut places = memchr::memmem::find_iter(part, b"jsonfeed.org");
        places.any(|at| part[at..].split(|&byte| byte == b'/').nth(1).is_some_and(|path| path.starts_with(b"version")))
    };
    declared == Some(Kind::Feed) || names_version(head) || names_version(&bytes[bytes.len().saturating_sub(SNIFFED)..])
}

fn is_json(bytes: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(without_bom(bytes)).is_ok()
}

#[derive(Clone, Copy)]
enum Markup {
    Document,
    Fragment,
    Feed,
    Svg,
}

fn by_root_element(mut start: &[u8]) -> Option<Markup> {
    while !starts_with(start, "<!doctype html") && (start.starts_with(b"<?") || start.starts_with(b"<!")) {
        let end: &[u8] = if start.starts_with(b"<!--") { b"-->" } else { b">" };
        start = start[memchr::memmem::find(start, end)? + end.len()..].trim_ascii_start();
    }
    let name = start.strip_prefix(b"<")?.split(|&byte| byte.is_ascii_whitespace() || byte == b'>').next()?;
    match &name.to_ascii_lowercase()[..] {
        b"!doctype" | b"html" | b"head" | b"body" => Some(Markup::Document),
        b"rss" | b"feed" | b"atom:feed" => Some(Markup::Feed),
        b"rdf:rdf" if memchr::memmem::find(start, b"/rss/").is_some() => Some(Markup::Feed),
        b"svg" => Some(Markup::Svg),
        b"a" | b"article" | b"b" | b"br" | b"div" | b"font" | b"h1" | b"h2" | b"iframe" | b"main" | b"meta" | b"p"
        | b"script" | b"section" | b"style" | b"table" | b"title" | b"ul" => Some(Markup::Fragment),
        _ => None,
    }
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

fn starts_with(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}
