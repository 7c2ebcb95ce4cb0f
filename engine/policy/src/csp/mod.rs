//! What a page's own policy lets it run and reach. <https://w3c.github.io/webappsec-csp/>
//!
//! Only enforced policies are kept. Nothing is reported to a site, and styles are not restricted.

mod source;
#[cfg(test)]
mod tests;

use std::fmt;

use url::Url;

use crate::digest::Algorithm;
use crate::integrity;

/// Of all the policies of one document. Further ones are ignored, so that a check stays cheap.
pub const MOST_BYTES: usize = 128 << 10;

/// What a directive can govern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A `script` element, a module or a `javascript:` URL.
    Script,
    /// An attribute such as `onclick`.
    Handler,
    /// `eval`, `Function` and a timer that is given text.
    Eval,
    /// A worker's own script.
    Worker,
    /// `fetch`, `XMLHttpRequest`, beacons, event sources and sockets.
    Connection,
    /// What a frame shows.
    Frame,
    /// Who may show the document in a frame.
    Ancestor,
    /// The `base` element.
    Base,
    /// Where a form is sent.
    Form,
}

impl Subject {
    /// The directives that govern it. Of those that a policy has, only the first does.
    pub fn directives(self) -> &'static [&'static str] {
        match self {
            Subject::Script => &["script-src-elem", "script-src", "default-src"],
            Subject::Handler => &["script-src-attr", "script-src", "default-src"],
            Subject::Eval => &["script-src", "default-src"],
            Subject::Worker => &["worker-src", "child-src", "script-src", "default-src"],
            Subject::Connection => &["connect-src", "default-src"],
            Subject::Frame => &["frame-src", "child-src", "default-src"],
            Subject::Ancestor => &["frame-ancestors"],
            Subject::Base => &["base-uri"],
            Subject::Form => &["form-action"],
        }
    }
}

/// All the policies of a document. What one of them forbids is forbidden.
#[derive(Clone, Debug, Default)]
pub struct Policies {
    list: Vec<Vec<Directive>>,
    bytes: usize,
    has_header: bool,
}

impl Policies {
    /// Adds the policies in a `Content-Security-Policy` header.
    pub fn add_header(&mut self, value: &str) {
        self.has_header |= !value.trim_ascii().is_empty();
        for policy in value.split(',') {
            self.add(policy, &[]);
            let sandbox = policy.split(';').filter_map(Directive::parse).find(|directive| directive.name == "sandbox");
            if sandbox.is_some_and(|sandbox| !sandbox.has("allow-scripts")) {
                self.add("script-src", &[]);
            }
        }
    }

    /// Adds the policy of a `meta` element.
    pub fn add_meta(&mut self, content: &str) {
        content.split(',').for_each(|policy| self.add(policy, Subject::Ancestor.directives()));
    }

    fn add(&mut self, policy: &str, ignored: &[&str]) {
        self.bytes += policy.len() + 1;
        if self.bytes <= MOST_BYTES {
            let directives = policy.split(';').filter_map(Directive::parse);
            self.list.push(directives.filter(|directive| !ignored.contains(&&*directive.name)).collect());
        }
    }

    /// Whether any came in a header, which is when nonces are hidden from the page.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The directive of each policy that governs `subject`.
    pub fn governing(&self, subject: Subject) -> impl Iterator<Item = &Directive> {
        self.list.iter().filter_map(move |policy| {
            subject.directives().iter().find_map(|name| policy.iter().find(|directive| directive.name == *name))
        })
    }

    /// The directives that every address of a request for `subject` has to meet, as [`check_limits`] takes them.
    pub fn limits(&self, subject: Subject) -> Vec<String> {
        self.governing(subject).map(Directive::to_string).collect()
    }

    /// The same for an external script.
    pub fn script_limits(&self, voucher: &Voucher) -> Vec<String> {
        let directives = self.governing(Subject::Script).filter_map(|directive| directive.for_script(voucher));
        directives.map(|directive| directive.to_string()).collect()
    }

    /// Whether the page's requests go over TLS even where it asks for plain HTTP.
    pub fn upgrades_requests(&self) -> bool {
        self.list.iter().flatten().any(|directive| directive.name == "upgrade-insecure-requests")
    }
}

/// Whether a page at `page` may ask for `url`, under directives that are given as text.
pub fn check_limits(limits: &[String], url: &Url, page: &Url, is_redirected: bool) -> Result<(), String> {
    let mut directives = limits.iter().filter_map(|text| Directive::parse(text));
    directives
        .find(|directive| !directive.allows_url(url, page, is_redirected))
        .map_or(Ok(()), |own| Err(own.refusal()))
}

/// What a script has to show for itself, besides its address or its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Voucher {
    /// That of its element, or of the script that imports it.
    pub nonce: String,
    /// Its `integrity` attribute.
    pub integrity: String,
    /// Whether a script asked for it, and not the markup.
    pub is_dynamic: bool,
}

/// One rule of a policy, such as `script-src 'self'`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    name: String,
    sources: Vec<String>,
}

impl fmt::Display for Directive {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)?;
        self.sources.iter().try_for_each(|source| write!(out, " {source}"))
    }
}

impl Directive {
    /// `None` for text that is blank or not ASCII.
    pub fn parse(text: &str) -> Option<Directive> {
        let mut words = text.is_ascii().then_some(text)?.split_ascii_whitespace();
        Some(Directive { name: words.next()?.to_ascii_lowercase(), sources: words.map(str::to_owned).collect() })
    }

    /// Why something is refused, for the console. The sources are left out, as they may hold the nonce.
    pub fn refusal(&self) -> String {
        format!("blocked by the page's Content-Security-Policy ({})", self.name)
    }

    /// Whether it lists `url` for a page at `page`. Once a request has been redirected, paths do not count.
    pub fn allows_url(&self, url: &Url, page: &Url, is_redirected: bool) -> bool {
        self.sources.iter().any(|source| source::matches(source, url, page, is_redirected))
    }

    /// What the addresses of an external script are held to: nothing if it is vouched for.
    /// <https://w3c.github.io/webappsec-csp/#script-pre-request>
    fn for_script(&self, voucher: &Voucher) -> Option<Directive> {
        let mut hashes = integrity::hashes(&voucher.integrity).peekable();
        let is_listed =
            |(algorithm, digest)| self.hashes().any(|own| own.0 == algorithm && integrity::same(own.1, digest));
        if self.has_nonce(&voucher.nonce) || (hashes.peek().is_some() && hashes.all(is_listed)) {
            return None;
        }
        if !self.has("'strict-dynamic'") {
            return Some(self.clone());
        }
        (!voucher.is_dynamic).then(|| Directive { name: self.name.clone(), sources: Vec::new() })
    }

    /// Whether a `script` element with this text may run. <https://w3c.github.io/webappsec-csp/#match-element-to-source-list>
    pub fn allows_inline(&self, text: &str, voucher: &Voucher) -> bool {
        self.allows_all_inline()
            || self.has_nonce(&voucher.nonce)
            || (voucher.is_dynamic && self.has("'strict-dynamic'"))
            || self.has_hash_of(text)
    }

    /// The same for a handler attribute or a `javascript:` URL, which no nonce can vouch for.
    pub fn allows_attribute(&self, text: &str) -> bool {
        self.allows_all_inline() || (self.has("'unsafe-hashes'") && self.has_hash_of(text))
    }

    /// Whether a script may turn text into code.
    pub fn allows_eval(&self) -> bool {
        self.has("'unsafe-eval'")
    }

    fn allows_all_inline(&self) -> bool {
        let is_strict =
            self.nonces().next().is_some() || self.hashes().next().is_some() || self.has("'strict-dynamic'");
        self.has("'unsafe-inline'") && !is_strict
    }

    fn has(&self, keyword: &str) -> bool {
        self.sources.iter().any(|source| source.eq_ignore_ascii_case(keyword))
    }

    /// Whether it lists this nonce.
    pub fn has_nonce(&self, nonce: &str) -> bool {
        self.nonces().any(|own| own == nonce)
    }

    fn has_hash_of(&self, text: &str) -> bool {
        [Algorithm::Sha256, Algorithm::Sha384, Algorithm::Sha512].into_iter().any(|algorithm| {
            let mut listed = self.hashes().filter(|hash| hash.0 == algorithm).peekable();
            let digest = listed.peek().map(|_| algorithm.digest_text(text.as_bytes())).unwrap_or_default();
            listed.any(|hash| integrity::same(hash.1, &digest))
        })
    }

    fn quoted(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().filter_map(|source| source.strip_prefix('\'')?.strip_suffix('\''))
    }

    fn nonces(&self) -> impl Iterator<Item = &str> {
        let nonces = self.quoted().filter_map(|word| word.split_once('-'));
        nonces
            .filter(|(kind, value)| kind.eq_ignore_ascii_case("nonce") && integrity::is_base64(value))
            .map(|(_, value)| value)
    }

    fn hashes(&self) -> impl Iterator<Item = (Algorithm, &str)> {
        self.quoted().filter_map(integrity::hash)
    }
}
