//! What a frame makes of a response. <https://html.spec.whatwg.org/#loading-a-document>

use gleaner_dom::DocumentMode;
use gleaner_dom::charset::{self, Encoding};
use gleaner_dom::parse::{Parser, Scripting};
use gleaner_policy::csp::Policies;
use gleaner_wire::Response;
use url::Url;

use crate::loader::{content_type, is_javascript};
use crate::page::Address;
use crate::quickjs::Result;
use crate::realm::Realm;

/// A document that a frame is about to show.
pub(super) struct Content {
    pub address: Address,
    pub markup: Markup,
    pub content_type: String,
    /// `None` if it has those of the document around it.
    pub policies: Option<Policies>,
}

pub(super) enum Markup {
    Html(String),
    Xml(String),
}

impl Markup {
    pub fn mode(&self) -> DocumentMode {
        if matches!(self, Markup::Xml(_)) { DocumentMode::Xml } else { DocumentMode::Standard }
    }
}

impl Content {
    pub fn html(address: Address, html: String) -> Content {
        Content { address, markup: Markup::Html(html), content_type: "text/html".to_owned(), policies: None }
    }

    /// `None` for a response that leaves the frame as it was.
    pub fn of(
        response: &Response,
        asked: &Url,
        referrer: String,
        parent_encoding: &'static Encoding,
    ) -> std::result::Result<Option<Content>, String> {
        let header = |name| {
            let value = response.headers.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value);
            value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
        };
        if header("x-frame-options") == "deny" {
            return Err("X-Frame-Options forbids showing it in a frame".to_owned());
        }
        let policies = response.headers.iter().filter(|(name, _)| name == "content-security-policy");
        let mut directives = policies.flat_map(|(_, policy)| policy.split([';', ',']));
        if directives.any(|directive| directive.split_ascii_whitespace().eq(["frame-ancestors", "'none'"])) {
            return Err("its Content-Security-Policy forbids showing it in a frame".to_owned());
        }
        if matches!(response.status, 204 | 205) || header("content-disposition") == "attachment" {
            return Ok(None);
        }
        let (body, declared) = (&response.body, Some(content_type(response)));
        let content_type =
            Some(header("content-type")).filter(|own| !own.is_empty()).unwrap_or_else(|| "text/html".to_owned());
        let (markup, encoding) = match content_type.as_str() {
            kind if kind.ends_with("/xml") || kind.ends_with("+xml") => {
                let (text, encoding) = charset::decode_text(body, declared);
                (Markup::Xml(text.into_owned()), encoding)
            }
            "text/html" => {
                let (html, encoding) = charset::decode_framed_html(body, declared, parent_encoding);
                (Markup::Html(html.into_owned()), encoding)
            }
            kind if kind.starts_with("text/") || kind.ends_with("json") || is_javascript(kind) => {
                let (text, encoding) = charset::decode_text(body, declared);
                (Markup::Html(format!("<pre>\n{}", escaped(&text))), encoding)
            }
            kind if kind.starts_with("image/") => {
                (Markup::Html(format!("<img src=\"{}\">", escaped(response.url.as_str()))), parent_encoding)
            }
            _ => return Ok(None),
        };
        let mut url = response.url.clone();
        if url.fragment().is_none() {
            url.set_fragment(asked.fragment());
        }
        Ok(Some(Content {
            address: Address { url, base: None, referrer, encoding },
            markup,
            content_type,
            policies: None,
        }))
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

impl Realm {
    pub(super) fn load_markup(&self, markup: Markup) -> Result<()> {
        match markup {
            Markup::Html(html) => self.load_document(&html),
            Markup::Xml(text) => self.load_xml(&text),
        }
    }

    /// Runs none of the page's code: nobody can be watching a document that is this new.
    pub(super) fn fill_blank_document(&self) {
        Parser::for_document(self.tree.clone(), self.document(), Scripting::On).finish();
        self.mark_complete();
    }
}
