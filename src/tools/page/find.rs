//! The `find` tool.

use gleaner_actors::{Call, Code, Content, Error, Pdf};
use gleaner_distill::inspect::Haystack;
use gleaner_distill::{Kind, ReadOptions, Reading, read_bytes, read_pdf, safety};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Survey;
use super::record::Record;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::read::pattern;
use crate::tools::target::{Found, Needs, Target};
use crate::tools::{Effect, Preset, Tool};

const DEFAULT_HITS: usize = 10;

/// Finds a phrase in a page or PDF, with the text around it and the headings above.
#[derive(Deserialize, JsonSchema)]
pub struct Find {
    #[serde(flatten)]
    target: Target,
    query: String,
    #[schemars(range(min = 1, max = 100))]
    max_hits: Option<usize>,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

impl Tool for Find {
    const NAME: &str = "find";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Core;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let Find { target, query, max_hits, offset } = self;
        let query = pattern("query", Some(&query))?;
        let query = query.ok_or_else(|| Error::bad_input("query is empty", "pass the phrase to look for"))?;
        let found = target.aim(Needs::default(), server)?.open(server, call).await?;
        let pdf = match &found.opened.content {
            Content::Bytes { kind: Kind::Pdf, body, .. } => Some(server.browser.pdf(body.clone(), call).await?),
            _ => None,
        };
        let search = move |haystack: &Haystack, mut record: Record| {
            let (total, hits) = haystack.find(&query, offset);
            record.list("hits", total, offset, hits.take(max_hits.unwrap_or(DEFAULT_HITS)));
            if total == 0 && query.trim().contains(' ') {
                record.note("The words were looked for as one phrase. For a topic, use read with focus.");
            }
            record.into_reply()
        };
        let (survey, own_call) = (Survey::up_to(max_hits, &server.settings), call.clone());
        let answer = move |found: &Found| {
            let mut record = survey.record_of_content(&found.opened.content);
            record.notes.extend(pdf.iter().flat_map(|pdf| pdf.notes.clone()));
            Ok(match &found.opened.content {
                Content::Page(page) => search(&survey.inspector(page).haystack(), record),
                Content::Bytes { kind, .. } => {
                    let reading = text_of(found, pdf.as_deref(), survey.is_safe, &own_call)?;
                    match kind {
                        Kind::Pdf => search(&Haystack::markdown(reading.text()).paged(), record),
                        Kind::Markdown | Kind::Feed => search(&Haystack::markdown(reading.text()), record),
                        _ if survey.is_safe => {
                            search(&Haystack::plain(&safety::strip_invisible(reading.text())), record)
                        }
                        _ => search(&Haystack::plain(reading.text()), record),
                    }
                }
            })
        };
        found.answer(server, call, answer).await
    }
}

/// A document that is not HTML, without the secrets, which a search could otherwise spell out.
fn text_of(found: &Found, pdf: Option<&Pdf>, is_safe: bool, call: &Call) -> Result<Reading, Error> {
    let options = ReadOptions { safe: is_safe, ..ReadOptions::default() };
    let no_text = || Error::new(Code::UnsupportedType, "the document has no text to search", "use read");
    let mut reading = match (pdf, &found.opened.content) {
        (Some(pdf), _) => read_pdf(&pdf.page, &options),
        (None, Content::Bytes { kind, url, body, .. }) if !matches!(kind, Kind::Image | Kind::Binary) => {
            // The escapes that make plain text safe would part a phrase. The snippets get theirs with the reply.
            let options = ReadOptions { safe: is_safe && !matches!(kind, Kind::Text | Kind::Json), ..options };
            let content_type = found.opened.content_type.as_deref();
            read_bytes(*kind, body, content_type, url, &options, &|| call.check().is_err()).map_err(|_| no_text())?
        }
        _ => return Err(no_text()),
    };
    reading.blank(&found.secrets.find(reading.text()));
    Ok(reading)
}
