//! Where links lead: absolute addresses that survive Markdown.

use std::fmt::Write;

use url::{Position, Url};

/// Schemes that lead somewhere, and neither run nor embed anything.
const SCHEMES: [&str; 12] =
    ["http", "https", "mailto", "tel", "sms", "ftp", "file", "geo", "irc", "ircs", "magnet", "xmpp"];

/// Resolves the addresses of one document.
pub struct Targets<'a> {
    base: &'a Url,
    /// The bytes left for targets. A long base would otherwise multiply the document by its number of links.
    allowance: usize,
}

impl<'a> Targets<'a> {
    pub fn new(base: &'a Url, document_bytes: usize) -> Targets<'a> {
        Targets { base, allowance: (1 << 20) + 2 * document_bytes }
    }

    /// The absolute form of an address, fit to stand in parentheses.
    pub fn resolve(&mut self, address: &str) -> Option<String> {
        let address = self.admit(address)?;
        if is_plain_path(address) && self.base.has_host() && self.base.scheme().starts_with("http") {
            return Some(
                [self.base.scheme(), "://", &self.base[Position::BeforeHost..Position::AfterPort], address].concat(),
            );
        }
        self.join(address).map(|url| encoded(&url))
    }

    /// The absolute form of an address, as it is.
    pub fn absolute(&mut self, address: &str) -> Option<Url> {
        let address = self.admit(address)?;
        self.join(address)
    }

    /// Charges for an address that leads somewhere.
    fn admit<'b>(&mut self, address: &'b str) -> Option<&'b str> {
        let address = Some(address.trim_ascii()).filter(|address| !matches!(*address, "" | "#"))?;
        self.allowance = self.allowance.checked_sub(self.base.as_str().len() + address.len())?;
        Some(address)
    }

    fn join(&self, address: &str) -> Option<Url> {
        let mut url = self.base.join(address).ok().filter(|url| SCHEMES.contains(&url.scheme()))?;
        // They may be the caller's own, from the address that was read.
        let _ = (url.set_username(""), url.set_password(None));
        Some(url)
    }

    /// The same, fit to stand between backticks, where no viewer makes a link of it.
    pub fn resolve_inert(&mut self, address: &str) -> Option<String> {
        self.resolve(address).map(|target| target.replace("\\&", "&"))
    }
}

/// Whether the address needs only an origin before it. Most do, and so are never parsed.
fn is_plain_path(address: &str) -> bool {
    address.starts_with('/')
        && address.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'-' | b'_' | b'.' | b'#'))
        && !address.as_bytes().windows(2).any(|pair| matches!(pair, b"//" | b"/."))
}

fn encoded(url: &Url) -> String {
    let (text, path) = (url.as_str(), url[..Position::BeforePath].len());
    let depth = text.bytes().try_fold(0, |depth, byte| match (byte, depth) {
        (b'(', 0) => Some(1),
        (b')', 1) => Some(0),
        (b'(' | b')', _) => None,
        _ => Some(depth),
    });
    let mut target = String::with_capacity(text.len());
    for (at, byte) in text.bytes().enumerate() {
        let is_reference =
            || text[at + 1..].bytes().find(|&next| !next.is_ascii_alphanumeric() && next != b'#') == Some(b';');
        match byte {
            b'(' | b')' if depth == Some(0) => target.push(char::from(byte)),
            b'[' | b']' if at < path => target.push(char::from(byte)),
            b'&' if is_reference() => target.push_str("\\&"),
            b'(' | b')' | b'[' | b']' | b'<' | b'>' | b'\\' | b'`' | b'|' | b'"' | ..=b' ' => {
                _ = write!(target, "%{byte:02X}")
            }
            _ => target.push(char::from(byte)),
        }
    }
    target
}
