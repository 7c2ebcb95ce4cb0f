//! From a form to the request that a browser would send. <https://html.spec.whatwg.org/#form-submission-algorithm>

mod encode;
mod entries;
mod fill;

use encoding_rs::{Encoding, UTF_8};
pub use entries::{Entry, Value};
pub use fill::{Choice, FillError};
use html5ever::local_name;
pub use sanitize::{example, is_well_formed};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::forms::sanitize;
use crate::{Dom, NodeId};

/// What a submission depends on beside the tree.
#[derive(Clone, Copy)]
pub struct Sender<'a> {
    /// The document's address.
    pub url: &'a Url,
    /// The document's encoding.
    pub encoding: &'static Encoding,
    /// The files that have been chosen, each with its `input`.
    pub files: &'a [(NodeId, File)],
    /// Divides the parts of a multipart body. It must be random, so that no value can hold it.
    pub boundary: &'a str,
}

/// A file to upload.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct File {
    pub name: String,
    pub mime: String,
    pub bytes: Vec<u8>,
}

/// What a form sends.
#[derive(Debug, PartialEq, Eq)]
pub struct Submission {
    /// Where to, with the entries as its query if it is a GET.
    pub url: Url,
    /// The content type and body of a POST.
    pub post: Option<(String, Vec<u8>)>,
}

/// Why a form sends nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Unsendable {
    #[error("the form only closes a dialog")]
    Dialog,
    #[error("the form's action is not a web address")]
    Action,
}

/// How the entries of a POST are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enctype {
    UrlEncoded,
    Multipart,
    Plain,
}

impl Dom {
    /// The request for `form` in its present state.
    pub fn submission(
        &self,
        form: NodeId,
        submitter: Option<NodeId>,
        sender: Sender,
    ) -> Result<Submission, Unsendable> {
        let entries = self.entry_list(form, submitter, self.form_encoding(form, sender.encoding), sender.files);
        let submission = self.submission_of(form, submitter, sender, &entries)?;
        matches!(submission.url.scheme(), "http" | "https").then_some(submission).ok_or(Unsendable::Action)
    }

    /// The request with these entries, which a page's scripts may have changed. Only the web's addresses get them.
    pub fn submission_of(
        &self,
        form: NodeId,
        submitter: Option<NodeId>,
        sender: Sender,
        entries: &[Entry],
    ) -> Result<Submission, Unsendable> {
        let method = self.submit_setting(form, submitter, "method");
        if method.eq_ignore_ascii_case("dialog") {
            return Err(Unsendable::Dialog);
        }
        let mut url = match self.submit_setting(form, submitter, "action").trim_ascii() {
            "" => sender.url.clone(),
            action => resolve(
                action,
                &self.frame_base_url(self.document_of(form)).unwrap_or_else(|| self.base_url(sender.url)),
                sender.encoding,
            )
            .ok_or(Unsendable::Action)?,
        };
        if !matches!(url.scheme(), "http" | "https") {
            return Ok(Submission { url, post: None });
        }
        let encoding = self.form_encoding(form, sender.encoding);
        if !method.eq_ignore_ascii_case("post") {
            url.set_query(Some(&encode::url_encoded(entries, encoding)));
            return Ok(Submission { url, post: None });
        }
        let post = match self.enctype(form, submitter) {
            Enctype::UrlEncoded => {
                ("application/x-www-form-urlencoded".to_owned(), encode::url_encoded(entries, encoding).into())
            }
            Enctype::Multipart => (
                format!("multipart/form-data; boundary={}", sender.boundary),
                encode::multipart(entries, encoding, sender.boundary),
            ),
            Enctype::Plain => ("text/plain".to_owned(), encode::plain(entries, encoding)),
        };
        Ok(Submission { url, post: Some(post) })
    }

    /// Whether the form sends the contents of its files, and not just their names.
    pub fn sends_files(&self, form: NodeId, submitter: Option<NodeId>) -> bool {
        self.submit_setting(form, submitter, "method").eq_ignore_ascii_case("post")
            && self.enctype(form, submitter) == Enctype::Multipart
    }

    /// The buttons that submit a form. The first is the one that Enter presses.
    pub fn submit_buttons(&self, form: NodeId) -> impl Iterator<Item = NodeId> {
        self.form_controls(form).filter(|&control| matches!(self.control_type(control), "submit" | "image"))
    }

    /// An attribute of the form, unless the submitter overrides it.
    fn submit_setting(&self, form: NodeId, submitter: Option<NodeId>, name: &str) -> &str {
        let overridden = submitter.and_then(|button| self.attribute_named(button, &format!("form{name}")));
        overridden.or_else(|| self.attribute_named(form, name)).unwrap_or_default()
    }

    fn enctype(&self, form: NodeId, submitter: Option<NodeId>) -> Enctype {
        match self.submit_setting(form, submitter, "enctype").to_ascii_lowercase().as_str() {
            "multipart/form-data" => Enctype::Multipart,
            "text/plain" => Enctype::Plain,
            _ => Enctype::UrlEncoded,
        }
    }

    /// <https://html.spec.whatwg.org/#picking-an-encoding-for-the-form>
    pub fn form_encoding(&self, form: NodeId, of_document: &'static Encoding) -> &'static Encoding {
        let first_known = |labels: &str| {
            // Browsers take commas too, which the standard does not.
            let mut labels = labels.split(|it: char| it.is_ascii_whitespace() || it == ',');
            labels.find_map(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8)
        };
        let accepted = self.attribute(form, &local_name!("accept-charset")).filter(|labels| !labels.trim().is_empty());
        accepted.map_or(of_document, first_known).output_encoding()
    }
}

/// An address in a document, whose query is sent in that document's `encoding`.
pub fn resolve(address: &str, base: &Url, encoding: &'static Encoding) -> Option<Url> {
    Url::options().base_url(Some(base)).encoding_override(Some(&|text| encoding.encode(text).0)).parse(address).ok()
}
