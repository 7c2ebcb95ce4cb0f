//! All that was fetched for one reading.

use std::sync::Arc;

use gleaner_actors::{Call, Code, Content, Error, Pdf};
use gleaner_distill::{Format, Kind, ReadError, ReadOptions, Reading};

use super::archive::Archived;
use super::stitch::Sequel;
use crate::server::Server;
use crate::tools::target::Found;

pub struct Document {
    pub found: Found,
    pub archived: Option<Archived>,
    pub sequel: Option<Sequel>,
    pub pdf: Option<Arc<Pdf>>,
}

impl Document {
    pub fn new(found: Found) -> Document {
        Document { found, archived: None, sequel: None, pdf: None }
    }

    /// Has the text extracted, if it is a PDF and `options` ask for text.
    pub async fn extract(&mut self, options: &ReadOptions, server: &Server, call: &Call) -> Result<(), Error> {
        if let Content::Bytes { kind: Kind::Pdf, body, .. } = &self.found.opened.content
            && options.selector.is_none()
            && options.format != Format::RawHtml
        {
            self.pdf = Some(server.browser.pdf(body.clone(), call).await?);
        }
        Ok(())
    }

    /// Its whole text.
    pub fn read(&self, options: &ReadOptions, call: &Call) -> Result<Reading, Error> {
        let opened = &self.found.opened;
        let reading = match (&self.pdf, &opened.content) {
            (Some(pdf), _) => Ok(gleaner_distill::read_pdf(&pdf.page, options)),
            (None, Content::Page(page)) => gleaner_distill::read(page, options),
            (None, Content::Bytes { kind, url, body, .. }) => {
                // It stops early enough to give what it has.
                let reading = call.within(call.remaining().mul_f32(0.8));
                let content_type = opened.content_type.as_deref();
                gleaner_distill::read_bytes(*kind, body, content_type, url, options, &|| reading.check().is_err())
            }
        };
        // A later part need not have what the selector asks for.
        let later = self.sequel.iter().flat_map(|sequel| &sequel.pages);
        let later: Vec<_> = later.filter_map(|page| gleaner_distill::read(page, options).ok()).collect();
        Ok(reading.map_err(unreadable)?.followed_by(&later))
    }
}

fn unreadable(error: ReadError) -> Error {
    let code = match error {
        ReadError::NeedsHtml(_) | ReadError::Unsupported(_) => Code::UnsupportedType,
        _ => Code::BadInput,
    };
    Error::new(code, error.to_string(), error.fix())
}
