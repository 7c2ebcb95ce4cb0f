//! What the agent wants sent, checked before any page is looked at.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gleaner_actors::{Code, Error, Session};
use gleaner_distill::inspect::Inspector;
use gleaner_dom::submission::{File, FillError};
use gleaner_dom::{Dom, NodeId, Page, Tree, local_name};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use crate::secrets::Secrets;
use crate::server::Server;
use crate::tools::session::journey::offer;
use crate::tools::session::placeholder;

const MOST_VALUES: usize = 1000;
const MOST_FILES: usize = 8;
/// For all values together, and again for all files.
const MOST_BYTES: usize = 4 << 20;
/// With more forms than this, the agent has to name one.
const MOST_FORMS_TRIED: usize = 50;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    field: String,
    #[schemars(length(min = 1))]
    filename: Option<String>,
    #[schemars(length(min = 1))]
    mime: Option<String>,
    content: Option<String>,
    #[schemars(length(min = 1))]
    content_base64: Option<String>,
}

pub struct Order {
    form: Option<String>,
    pub fields: Vec<Field>,
    pub submitter: Option<String>,
    /// The values that stood for secrets.
    placeholders: Vec<String>,
}

/// What goes into the controls of one name.
pub struct Field {
    pub name: String,
    pub content: Content,
}

pub enum Content {
    Values(Vec<String>),
    Files(Vec<File>),
}

impl Order {
    pub fn new(
        form: Option<String>,
        values: Map<String, Value>,
        submitter: Option<String>,
        uploads: Vec<Upload>,
    ) -> Result<Order, Error> {
        let (mut fields, mut count, mut bytes) = (Vec::new(), 0, 0);
        for (name, value) in values.into_iter().filter(|(_, value)| !value.is_null()) {
            let values = texts(value).ok_or_else(|| {
                let cause = format!("the value of {:?} is not text", format!("{name:.64}"));
                Error::bad_input(cause, "pass a string, a number, true or false, or a list of them")
            })?;
            count += values.len().max(1);
            bytes += name.len() + values.iter().map(String::len).sum::<usize>();
            fields.push(Field { name, content: Content::Values(values) });
        }
        if count > MOST_VALUES || bytes > MOST_BYTES {
            return Err(Error::new(
                Code::TooLarge,
                format!("values may be {MOST_VALUES}, of 4 MiB in all"),
                "pass less",
            ));
        }
        fields.extend(files(uploads)?);
        Ok(Order { form: form.filter(|form| !form.trim().is_empty()), fields, submitter, placeholders: Vec::new() })
    }

    /// Replaces each `{{NAME}}` for the page at `url`.
    pub fn fill_in_secrets(&mut self, url: &Url, session: &mut Session, server: &Server) -> Result<(), Error> {
        for field in &mut self.fields {
            let Content::Values(values) = &mut field.content else { continue };
            for value in values {
                if let Some(secret) = placeholder::fill_in(value, url, session, server)? {
                    self.placeholders.push(std::mem::replace(value, secret));
                }
            }
        }
        Ok(())
    }

    pub fn has_secrets(&self) -> bool {
        !self.placeholders.is_empty()
    }

    /// Fails if one of its secrets may not go to `url`.
    pub fn check_destination(&self, url: &Url, server: &Server) -> Result<(), Error> {
        let may_go = |value: &String| placeholder::is_for(value.trim_matches(['{', '}']), url, server);
        if self.placeholders.iter().all(may_go) { Ok(()) } else { Err(placeholder::wrong_origin()) }
    }

    /// The form that it names. If it names none, that is the only one, or the only one with all of its fields.
    pub fn form_in(&self, page: &Page, is_safe: bool, secrets: &Secrets) -> Result<NodeId, Error> {
        let (dom, shown) = (page.dom(), Inspector::new(page, is_safe).forms());
        let found = match (self.form.as_deref().map(str::trim), &shown[..]) {
            (Some(wanted), _) => named(page, &shown, wanted),
            (None, [only]) => Some(*only),
            (None, _) => self.only_fitting(dom, &shown),
        };
        found.ok_or_else(|| {
            if shown.is_empty() {
                return Error::bad_input("the page shows no form", "see controls, and use interact");
            }
            let cause = match self.form {
                Some(_) => "the page has no such form".to_owned(),
                None => format!("the page has {} forms, and the values do not tell which is meant", shown.len()),
            };
            let fix =
                format!("pass as form an index from 0 to {}, or an id or name; forms lists them", shown.len() - 1);
            let names = shown.iter().flat_map(|&form| ["id", "name"].map(|it| dom.attribute_named(form, it)));
            let detail = offer(self.form.as_deref().unwrap_or_default(), names.flatten(), secrets);
            Error::bad_input(cause, fix).with_detail(detail)
        })
    }

    /// Pages repeat a form for small screens, so those that go to one place count as one.
    fn only_fitting(&self, dom: &Dom, forms: &[NodeId]) -> Option<NodeId> {
        let has = |form, field: &Field| !matches!(dom.field(form, &field.name), Err(FillError::NoField(_)));
        let mut fitting = forms.iter().copied().filter(|&form| self.fields.iter().all(|field| has(form, field)));
        let first = (forms.len() <= MOST_FORMS_TRIED).then(|| fitting.next())??;
        let purpose = |form| (dom.attribute_named(form, "action"), dom.form_entries(form, None));
        fitting.all(|other| purpose(other) == purpose(first)).then_some(first)
    }
}

/// An index counts the forms that are shown. An id or a name finds a hidden one too.
fn named(page: &Page, shown: &[NodeId], wanted: &str) -> Option<NodeId> {
    let dom = page.dom();
    let with = |attribute, value| {
        let all = page.subtree(Dom::DOCUMENT).filter(|&node| dom.is(node, &local_name!("form")));
        shown.iter().copied().chain(all).find(|&form| dom.attribute_named(form, attribute) == Some(value))
    };
    let by_index = wanted.parse().ok().and_then(|index: usize| shown.get(index).copied());
    by_index
        .or_else(|| with("id", wanted))
        .or_else(|| with("name", wanted))
        .or_else(|| with("id", wanted.strip_prefix('#')?))
}

fn texts(value: Value) -> Option<Vec<String>> {
    let text = |value| match value {
        Value::String(text) => Some(text),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    match value {
        Value::Array(items) => items.into_iter().map(text).collect(),
        value => Some(vec![text(value)?]),
    }
}

fn files(uploads: Vec<Upload>) -> Result<Vec<Field>, Error> {
    let too_large = || Error::new(Code::TooLarge, format!("files may be {MOST_FILES}, of 4 MiB in all"), "pass less");
    if uploads.len() > MOST_FILES {
        return Err(too_large());
    }
    let (mut fields, mut total) = (Vec::<(String, Vec<File>)>::new(), 0);
    for (index, upload) in uploads.into_iter().enumerate() {
        let refuse = |fault, fix| Error::bad_input(format!("files[{index}] {fault}"), fix);
        let (bytes, usual_mime) = match (upload.content, upload.content_base64) {
            (Some(text), None) => (text.into_bytes(), "text/plain"),
            (text, Some(mut encoded)) if text.as_ref().is_none_or(String::is_empty) => {
                encoded.retain(|character| !character.is_ascii_whitespace());
                let fault = |_| refuse("has a content_base64 that is not Base64", "encode it anew");
                (BASE64.decode(encoded).map_err(fault)?, "application/octet-stream")
            }
            _ => return Err(refuse("needs either content or content_base64", "pass one; no file is read from disk")),
        };
        total += bytes.len();
        if total > MOST_BYTES {
            return Err(too_large());
        }
        // A browser tells no folder.
        let name = upload.filename.as_deref().and_then(|path| path.rsplit(['/', '\\']).find(|it| !it.is_empty()));
        let name = name.unwrap_or("upload").to_owned();
        let guessed = || mime_guess::from_path(&name).first_raw().unwrap_or(usual_mime).to_owned();
        let file = File { mime: upload.mime.unwrap_or_else(guessed), name, bytes };
        match fields.iter_mut().find(|(name, _)| *name == upload.field) {
            Some((_, files)) => files.push(file),
            None => fields.push((upload.field, vec![file])),
        }
    }
    Ok(fields.into_iter().map(|(name, files)| Field { name, content: Content::Files(files) }).collect())
}
