//! A top-level reply, from the web or from the command line.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use data_url::DataUrl;
use gleaner_distill::{Kind, sniff};
use gleaner_dom::{Source, charset, xhtml};
use gleaner_policy::download::attachment;
use url::Url;

use super::Content;
use crate::fetcher::Response;
use crate::fetcher::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY};
use crate::renderer::Folder;

#[derive(Clone)]
pub struct Document {
    pub url: Url,
    pub status: u16,
    pub content_type: Option<String>,
    pub body: Bytes,
    pub is_partial: bool,
    /// Whether asking for it again does no harm.
    pub is_repeatable: bool,
    /// If it is a download, the name that was suggested for it, which may be empty.
    pub attachment: Option<String>,
    /// Whether a redirect led to it.
    pub redirected: bool,
    /// The `Refresh` header.
    pub refresh: Option<String>,
    /// The `Content-Security-Policy` headers.
    pub policies: Vec<String>,
    /// The value of `document.referrer`.
    pub referrer: String,
    /// Until when what is made from it may be kept.
    pub fresh_until: Option<Instant>,
    /// Whether the command line gave it.
    pub is_local: bool,
    /// Where its own files are, if it is a file.
    pub folder: Option<Folder>,
}

/// A document's HTML as text.
#[derive(Clone)]
pub struct Decoded {
    pub source: Source,
    pub encoding: &'static str,
}

impl Document {
    pub fn fetched(response: Response) -> Document {
        // A site may send a name's bytes as they are, in any encoding.
        let disposition = response.headers.get(CONTENT_DISPOSITION).filter(|_| is_success(response.status));
        let policies = response.headers.get_all(CONTENT_SECURITY_POLICY).iter();
        Document {
            attachment: disposition.and_then(|value| attachment(&String::from_utf8_lossy(value.as_bytes()))),
            redirected: response.redirected,
            content_type: response.content_type().map(str::to_owned),
            refresh: response.header("refresh").map(str::to_owned),
            policies: policies.map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned()).collect(),
            url: response.url,
            status: response.status,
            body: response.body,
            is_partial: response.is_partial,
            is_repeatable: response.is_repeatable,
            referrer: String::new(),
            fresh_until: response.fresh_until,
            is_local: false,
            folder: None,
        }
    }

    /// `max_bytes` bounds each file that it loads.
    pub fn local(body: Bytes, content_type: Option<String>, url: Url, max_bytes: usize) -> Document {
        Document {
            folder: Folder::of(&url, max_bytes),
            url,
            status: 200,
            content_type,
            body,
            is_partial: false,
            is_repeatable: false,
            attachment: None,
            redirected: false,
            refresh: None,
            policies: Vec::new(),
            referrer: String::new(),
            fresh_until: None,
            is_local: true,
        }
    }

    /// `about:blank`, or what a `data:` address holds. `None` for any other.
    pub fn inline(url: &Url) -> Option<Document> {
        let (body, content_type) = match DataUrl::process(url.as_str()) {
            _ if url.as_str() == "about:blank" => (b"<!doctype html>".to_vec(), "text/html".to_owned()),
            Ok(data) => (data.decode_to_vec().ok()?.0, data.mime_type().to_string()),
            Err(_) => return None,
        };
        Some(Document::local(body.into(), Some(content_type), url.clone(), 0))
    }

    pub fn is_success(&self) -> bool {
        is_success(self.status)
    }

    pub fn is_html(&self) -> bool {
        sniff(self.content_type.as_deref(), &self.body) == Kind::Html
    }

    /// Its text if it is HTML, or else all that there is to say of it.
    pub fn decode(&self) -> Result<Decoded, Box<Content>> {
        let (url, status, is_cut) = (self.url.clone(), self.status, self.is_partial);
        match sniff(self.content_type.as_deref(), &self.body) {
            Kind::Html => {
                let (html, encoding) = charset::decode_html(&self.body, self.content_type.as_deref());
                let is_xhtml =
                    self.content_type.as_ref().is_some_and(|kind| kind.to_ascii_lowercase().contains("xhtml+xml"));
                let html = if is_xhtml { Arc::from(xhtml::to_html(&html)) } else { Arc::from(html) };
                Ok(Decoded { source: Source { url, status, html, is_cut }, encoding: encoding.name() })
            }
            kind => Err(Box::new(Content::Bytes { kind, url, status, body: self.body.clone(), is_cut })),
        }
    }
}

/// Whether a reply with this status holds what was asked for.
fn is_success(status: u16) -> bool {
    matches!(status, 200..=203 | 206)
}
