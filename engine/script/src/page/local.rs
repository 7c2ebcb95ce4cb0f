//! The addresses that a worker answers for itself: `data:` and `blob:`.

use std::cell::RefCell;

use bytes::Bytes;
use gleaner_wire::{Request, Response};
use rustc_hash::FxHashMap;
use url::Position;

use super::Outcome;
use crate::quickjs::Context;

/// What is behind each `blob:` URL of a tab.
#[derive(Default)]
pub struct Blobs(RefCell<FxHashMap<String, Blob>>);

struct Blob {
    /// The URL lasts no longer than the realm that made it.
    owner: Context,
    content_type: String,
    bytes: Bytes,
}

impl Blobs {
    pub fn publish(&self, url: String, content_type: String, bytes: Bytes) {
        self.0.borrow_mut().insert(url, Blob { owner: Context::current(), content_type, bytes });
    }

    pub fn revoke(&self, url: &str) {
        self.0.borrow_mut().remove(url);
    }

    pub(super) fn revoke_all_of(&self, owner: Context) {
        self.0.borrow_mut().retain(|_, blob| blob.owner != owner);
    }

    /// `None` for a request that is the server's to answer. <https://fetch.spec.whatwg.org/#scheme-fetch>
    pub(super) fn answer(&self, Request { url, method, .. }: &Request) -> Option<Outcome> {
        let header = |name: &str, value: String| (name.to_owned(), value);
        let found = match url.scheme() {
            "data" => data_url::DataUrl::process(url.as_str()).ok().and_then(|data| {
                Some((vec![header("content-type", data.mime_type().to_string())], data.decode_to_vec().ok()?.0.into()))
            }),
            "blob" => self.0.borrow().get(&url[..Position::AfterQuery]).filter(|_| method == "GET").map(|blob| {
                let length = header("content-length", blob.bytes.len().to_string());
                (vec![length, header("content-type", blob.content_type.clone())], blob.bytes.clone())
            }),
            _ => return None,
        };
        Some(
            found
                .ok_or_else(|| "the address holds nothing".to_owned())
                .map(|(headers, body)| Response::local(url.clone(), headers, body)),
        )
    }
}
