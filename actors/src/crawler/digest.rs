//! What a crawl takes from a document.

use gleaner_distill::inspect::clip;
use gleaner_distill::{Kind, Lead, ReadOptions, Reading, Wall, leads, markdown_leads, safety, without_targets};
use gleaner_dom::Dom;
use url::Url;

use super::fetch::Miss;
use super::frontier::hash;
use super::{Memo, Plan};
use crate::{Browser, Call, Content, Opened};

const LONGEST_TITLE: usize = 300;

pub struct Digest {
    pub url: Url,
    pub title: String,
    pub text: String,
    pub leads: Vec<Lead>,
    pub canonical: Option<Url>,
    /// The hashes of a [`Memo`].
    pub markdown: i64,
    pub content: i64,
    pub with_links: i64,
    /// Whether no script had a part in it.
    pub is_from_html_alone: bool,
}

impl Digest {
    pub async fn of(opened: Opened, plan: &Plan, browser: &Browser, call: &Call) -> Result<Digest, Miss> {
        let pdf = match &opened.content {
            _ if opened.status() >= 400 => return Err(Miss::Status(opened.status())),
            Content::Bytes { kind: Kind::Image | Kind::Binary, .. } => {
                return Err(Miss::Skipped("it is a file without text".into()));
            }
            Content::Bytes { kind: Kind::Pdf, body, .. } if plan.keeps_pages => {
                Some(browser.pdf(body.clone(), call).await?)
            }
            _ => None,
        };
        let (options, own_call) = (ReadOptions { safe: plan.is_safe, ..ReadOptions::default() }, call.clone());
        let most_chars = plan.most_chars_a_page;
        let read = move || {
            let reading = match (&pdf, &opened.content) {
                (Some(pdf), _) => Ok(gleaner_distill::read_pdf(&pdf.page, &options)),
                (None, Content::Page(page)) => gleaner_distill::read(page, &options),
                (None, Content::Bytes { kind, url, body, .. }) => {
                    let (content_type, should_stop) = (opened.content_type.as_deref(), || own_call.check().is_err());
                    gleaner_distill::read_bytes(*kind, body, content_type, url, &options, &should_stop)
                }
            };
            match reading.map_err(|error| Miss::Skipped(error.to_string()))? {
                reading if reading.wall == Some(Wall::Bot) => Err(Miss::Skipped("it is a bot wall".into())),
                reading => {
                    let digest = Digest::new(&opened, &reading, options.safe);
                    let cut = most_chars
                        .filter(|&most| most < digest.text.len())
                        .map(|most| reading.chars(0, most, usize::MAX));
                    Ok(Digest { text: cut.map_or(digest.text, |part| part.text), ..digest })
                }
            }
        };
        browser.cpu().run(call, read).await?
    }

    fn new(opened: &Opened, reading: &Reading, is_safe: bool) -> Digest {
        let (url, text, page) = (opened.url().clone(), reading.text().to_owned(), opened.page().ok());
        let (leads, canonical) = match &opened.content {
            Content::Page(page) => leads(page),
            Content::Bytes { kind: Kind::Markdown | Kind::Feed, .. } => (markdown_leads(&text, &url), None),
            Content::Bytes { .. } => (Vec::new(), None),
        };
        let declared = page.map(|page| page.dom().title(Dom::DOCUMENT)).filter(|title| !title.is_empty());
        let heading = || text.lines().next().and_then(|line| line.strip_prefix("# ")).unwrap_or_default();
        let title = clip(declared.as_deref().unwrap_or_else(heading), LONGEST_TITLE);
        // The same text resolves its links differently at each address.
        let content = hash(without_targets(&text).as_bytes());
        let words = leads.iter().flat_map(|lead| lead.text.bytes().chain(last_segment(&lead.url).bytes()).chain([0]));
        Digest {
            markdown: hash(text.as_bytes()),
            with_links: hash(&Vec::from_iter(content.to_le_bytes().into_iter().chain(words))),
            title: if is_safe { safety::clean(&title) } else { title },
            is_from_html_alone: page.is_none_or(|page| page.render.is_none()),
            url,
            text,
            leads,
            canonical,
            content,
        }
    }

    /// A page that the site says is as it was.
    pub fn recalled(url: Url, memo: &Memo) -> Digest {
        Digest {
            url,
            title: String::new(),
            text: String::new(),
            leads: memo.links.iter().cloned().map(|(url, text)| Lead { url, text }).collect(),
            canonical: None,
            markdown: memo.markdown,
            content: memo.content,
            with_links: memo.with_links,
            is_from_html_alone: true,
        }
    }
}

/// What a relative link has in common at every address.
fn last_segment(url: &Url) -> &str {
    url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
