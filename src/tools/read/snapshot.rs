//! One reading of a document with all there is to say about it, from which each page's reply is made.

use std::sync::OnceLock;

use gleaner_actors::{Call, Content, Error};
use gleaner_distill::{Kind, Mode, Part, Reading};
use serde_json::{Map, Value};

use super::about::About;
use super::cursor::Cursor;
use super::document::Document;
use super::pointers::Pointers;
use super::shaping::Plan;
use crate::reply::Reply;

/// It holds no Page, so keeping it costs little more than its text.
pub struct Snapshot {
    pub reading: Reading,
    pub status: u16,
    kind: Kind,
    mode: Mode,
    /// The fields, details and notes that every page repeats.
    pub about: Reply,
    pointers: Pointers,
    fingerprint: OnceLock<u64>,
}

impl Snapshot {
    /// Reads `document`. None of its secrets is left in the result.
    pub fn take(document: &Document, plan: &Plan, call: &Call) -> Result<Snapshot, Error> {
        let secrets = &document.found.secrets;
        let (kind, status) = match &document.found.opened.content {
            Content::Page(page) => (Kind::Html, page.source.status),
            Content::Bytes { kind, status, .. } => (*kind, *status),
        };
        let mut reading = document.read(&plan.options, call)?;
        // Before the text is searched or divided, or a regex or a small budget would hand a secret out in pieces.
        reading.blank(&secrets.find(reading.text()));
        let mut about = About::new(document, &reading, plan);
        let pointers = Pointers::of(document, &reading, plan);
        let mut reading = plan.narrowing.apply(reading, &mut about, call).map_err(|error| secrets.mask_error(error))?;
        // Without markup, pieces may have come together.
        reading.blank(&secrets.find(reading.text()));
        Ok(Snapshot {
            reading,
            status,
            kind,
            mode: plan.options.mode,
            about: about.reply,
            pointers,
            fingerprint: OnceLock::new(),
        })
    }

    /// The same, with another text.
    pub fn saying(self, reading: Reading) -> Snapshot {
        Snapshot { reading, pointers: Pointers::default(), fingerprint: OnceLock::new(), ..self }
    }

    /// Identifies the text. Most readings fit in one reply, and never need it.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let hash = blake3::hash(self.reading.text().as_bytes());
            u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
        })
    }

    /// The memory that it takes, with a generous allowance for all but the text and the image.
    pub fn bytes(&self) -> usize {
        self.reading.bytes() + self.about.image.as_ref().map_or(0, |image| image.base64.len()) + (8 << 10)
    }

    /// The reply for one page of the reading.
    pub fn reply(&self, part: Part, next: Option<Cursor>, next_offset: Option<usize>) -> Reply {
        let mut reply = self.about.clone();
        self.pointers.tell(part.page == 1, next.is_none(), &mut reply);
        let always: [(&str, Value); _] = [
            ("status", self.status.into()),
            ("kind", self.kind.name().into()),
            ("mode", if self.mode == Mode::Full { "full" } else { "article" }.into()),
            ("page", part.page.into()),
            ("total_pages", part.total_pages.into()),
            ("total_tokens", self.reading.total_tokens().into()),
            ("truncated", next.is_some().into()),
        ];
        let mut fields: Map<_, _> = always.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        if let Some(next) = next {
            fields.insert("next_cursor".into(), next.to_string().into());
            fields.extend(next_offset.map(|offset| ("next_offset".into(), offset.into())));
            let Part { page, total_pages, .. } = part;
            reply.notes.push(format!("Page {page} of {total_pages}: call read again with cursor \"{next}\"."));
        }
        fields.append(&mut reply.fields);
        Reply { fields, content: part.text, ..reply }
    }
}
