//! All that was fetched for one reading.

use std::sync::Arc;

use gleaner_actors::{Call, Code, Content, Error, Pdf};
use gleaner_distill::inspect::Inspector;
use gleaner_distill::{Format, Kind, ReadError, ReadOptions, Reading};

use super::archive::Archived;
use super::shaping::Plan;
use super::stitch::{self, Sequel};
use crate::server::Server;
use crate::tools::page::selectors;
use crate::tools::target::{Aim, Found};

pub struct Document {
    pub found: Found,
    pub archived: Option<Archived>,
    pub sequel: Option<Sequel>,
    pub pdf: Option<Arc<Pdf>>,
    /// That of the address that was asked for.
    pub fragment: Option<String>,
    pub is_in_session: bool,
}

impl Document {
    pub fn new(found: Found) -> Document {
        Document { found, archived: None, sequel: None, pdf: None, fragment: None, is_in_session: false }
    }

    /// The document or its capture, with all that `plan` needs of it.
    pub async fn fetch(aim: &Aim, plan: &Plan, server: &Server, call: &Call) -> Result<Document, Error> {
        let mut document = plan.archive.open(aim, server, call).await?;
        document.fragment = aim.url().and_then(|url| url.fragment()).map(str::to_owned);
        document.is_in_session = aim.has_session();
        document.extract(&plan.options, server, call).await?;
        if let Content::Page(first) = &document.found.opened.content
            && plan.stitches
            && document.archived.is_none()
        {
            document.sequel = Some(Box::pin(stitch::follow(first, aim, server, call)).await?);
        }
        Ok(document)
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
            (None, Content::Page(page)) => match (gleaner_distill::read(page, options), &options.selector) {
                (Err(ReadError::NoMatch), Some(source)) => {
                    return Err(selectors::no_match("selector", source, &Inspector::new(page, options.safe)));
                }
                (reading, _) => reading,
            },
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
