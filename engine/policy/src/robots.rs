//! What a robots.txt asks of one crawler. <https://www.rfc-editor.org/rfc/rfc9309>

use std::fmt::Write;
use std::time::Duration;

use url::{Position, Url};

/// Where the file is, on every origin.
pub const PATH: &str = "/robots.txt";

/// The least that the RFC lets a crawler read.
const MOST_BYTES: usize = 500 << 10;

/// The rules for one crawler. The default allows everything.
#[derive(Clone, Debug, Default)]
pub struct Robots {
    rules: Vec<Rule>,
    /// The pause between requests, from `Crawl-delay`.
    pub crawl_delay: Option<Duration>,
    /// The addresses on `Sitemap` lines, as they are written.
    pub sitemaps: Vec<String>,
}

#[derive(Clone, Debug)]
struct Rule {
    allows: bool,
    /// In [`normal`] form, where `*` and a last `$` are never literal.
    pattern: String,
}

/// Whom the lines that are being read are for.
#[derive(Clone, Copy, Default)]
struct Group {
    is_ours: bool,
    is_everyones: bool,
    /// After a rule, a `User-agent` line starts the next group.
    has_rules: bool,
}

impl Robots {
    /// Reads the groups that name `product`, or if there are none, those for `*`. Lines that make no sense are skipped.
    pub fn parse(text: &str, product: &str) -> Robots {
        let (mut ours, mut everyones, mut sitemaps) = (None::<Robots>, Robots::default(), Vec::new());
        let mut group = Group::default();
        for (key, value) in records(text) {
            match &*key {
                "useragent" => {
                    group = if group.has_rules { Group::default() } else { group };
                    let name = value.split(|it: char| !it.is_ascii_alphabetic() && !matches!(it, '-' | '_')).next();
                    group.is_ours |= name.is_some_and(|name| name.eq_ignore_ascii_case(product));
                    group.is_everyones |= value.split_ascii_whitespace().next() == Some("*");
                    if group.is_ours {
                        ours.get_or_insert_default();
                    }
                }
                "sitemap" if !value.is_empty() => sitemaps.push(value.to_owned()),
                "allow" | "disallow" | "crawldelay" => {
                    // Sites give one crawler nothing but a delay, and do not mean it to share the next one's rules.
                    group.has_rules = true;
                    match &mut ours {
                        Some(ours) if group.is_ours => ours.add(&key, value),
                        _ if group.is_everyones => everyones.add(&key, value),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        Robots { sitemaps, ..ours.unwrap_or(everyones) }
    }

    /// The rules when the file was answered with `status` and no content. A file that is missing allows everything, and
    /// a server that is failing or overloaded allows nothing.
    pub fn for_status(status: u16) -> Robots {
        let closed = (status == 429 || status >= 500).then(|| Rule { allows: false, pattern: "/".into() });
        Robots { rules: Vec::from_iter(closed), ..Robots::default() }
    }

    /// Whether `url` may be fetched. The longest rule that matches decides, and `Allow` wins a tie.
    pub fn allows(&self, url: &Url) -> bool {
        let path = normal(&url[Position::BeforePath..Position::AfterQuery], false);
        let matching = self.rules.iter().filter(|rule| matches(&rule.pattern, &path));
        path == PATH || matching.max_by_key(|rule| (rule.pattern.len(), rule.allows)).is_none_or(|rule| rule.allows)
    }

    /// The patterns of the `Allow` rules, or of the `Disallow` rules, in the file's order.
    pub fn patterns(&self, allows: bool) -> impl Iterator<Item = &str> {
        self.rules.iter().filter(move |rule| rule.allows == allows).map(|rule| &*rule.pattern)
    }

    fn add(&mut self, key: &str, value: &str) {
        if key == "crawldelay" {
            let delay = value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            self.crawl_delay = self.crawl_delay.max(delay);
        } else if value.starts_with(['/', '*']) {
            self.rules.push(Rule { allows: key == "allow", pattern: normal(value, true) });
        }
    }
}

/// Each line's key, as its letters in lower case, and its value.
fn records(text: &str) -> impl Iterator<Item = (String, &str)> {
    // Half a rule would mean something else.
    let within_limit = match text.len() {
        ..=MOST_BYTES => text,
        _ => text[..text.floor_char_boundary(MOST_BYTES)].rsplit_once(['\n', '\r']).map_or("", |(lines, _)| lines),
    };
    within_limit.split(['\n', '\r']).filter_map(|line| {
        let (key, value) = line.split('#').next()?.split_once(':')?;
        Some((key.chars().filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase()).collect(), value.trim()))
    })
}

/// The one spelling of a path: letters, digits and `-._~` are bare, and whatever may not stand in a URL is encoded.
fn normal(text: &str, is_pattern: bool) -> String {
    let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
    let (mut normal, mut rest) = (String::with_capacity(text.len()), text.as_bytes());
    while let [first, after @ ..] = rest {
        let digit = |at: usize| char::from(*after.get(at)?).to_digit(16);
        let escaped = digit(0).zip(digit(1)).filter(|_| *first == b'%').map(|(high, low)| (high * 16 + low) as u8);
        let byte = escaped.unwrap_or(*first);
        rest = if escaped.is_some() { &after[2..] } else { after };
        let is_special = is_pattern && (byte == b'*' || byte == b'$' && rest.is_empty());
        if is_unreserved(byte) || escaped.is_none() && (is_special || b":/?[]@!&()+,;=".contains(&byte)) {
            normal.push(byte.into());
        } else {
            _ = write!(normal, "%{byte:02X}");
        }
    }
    normal
}

/// Taking each piece between wildcards at its first place never loses a match, so there is no backtracking.
fn matches(pattern: &str, path: &str) -> bool {
    let anchored = pattern.strip_suffix('$');
    let mut pieces = anchored.unwrap_or(pattern).split('*');
    let Some(rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let rest = match anchored.map(|_| pieces.next_back()) {
        None => Some(rest),
        Some(None) => return rest.is_empty(),
        Some(Some(last)) => rest.strip_suffix(last),
    };
    rest.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}
