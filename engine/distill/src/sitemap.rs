//! A site's lists of its own pages: sitemaps and their indexes, feeds, plain lists and llms.txt.
//! <https://www.sitemaps.org/protocol.html>

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use url::Url;

use crate::feed::{attribute, lenient};
use crate::leads::markdown_leads;

/// Twice what the protocol allows, which many a real file exceeds.
const MOST_ENTRIES: usize = 100_000;
const LONGEST_ENTRY: usize = 8192;
const MOST_DEPTH: usize = 64;

/// What one such file lists.
#[derive(Debug, Default)]
pub struct Sitemap {
    /// The pages.
    pub pages: Vec<Url>,
    /// The further sitemaps.
    pub sitemaps: Vec<Url>,
    /// Why there may be more than was read.
    pub flaw: Option<SitemapFlaw>,
}

/// What is wrong with a sitemap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum SitemapFlaw {
    #[error("the sitemap is malformed or cut off, and was read up to there")]
    Malformed,
    #[error("the sitemap has over {MOST_ENTRIES} entries, and the rest were not read")]
    TooLong,
    #[error("it is not a sitemap")]
    SomethingElse,
}

impl Sitemap {
    /// Reads as much as makes sense of the file at `url`.
    pub fn parse(text: &str, url: &Url) -> Sitemap {
        let (mut sitemap, text) = (Sitemap::default(), text.trim_start());
        let outcome = if text.starts_with('<') { sitemap.read_xml(text, url) } else { sitemap.read_text(text, url) };
        Sitemap { flaw: outcome.err(), ..sitemap }
    }

    fn read_text(&mut self, text: &str, url: &Url) -> Result<(), SitemapFlaw> {
        let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.contains(' '));
        let is_address = |line: &&str| line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("http"));
        lines.filter(is_address).try_for_each(|line| self.add(line, false, url))?;
        markdown_leads(text, url).iter().try_for_each(|lead| self.add(lead.url.as_str(), false, url))?;
        if self.pages.is_empty() && !text.is_empty() { Err(SitemapFlaw::SomethingElse) } else { Ok(()) }
    }

    fn read_xml(&mut self, source: &str, url: &Url) -> Result<(), SitemapFlaw> {
        let (mut reader, mut open, mut text) = (lenient(source), Vec::<String>::new(), String::new());
        loop {
            match reader.read_event().map_err(|_| SitemapFlaw::Malformed)? {
                Event::Start(element) => {
                    let name = element.local_name().into_inner().to_ascii_lowercase();
                    if open.is_empty() && !["urlset", "sitemapindex", "rss", "rdf", "feed"].contains(&&*name) {
                        return Err(SitemapFlaw::SomethingElse);
                    } else if open.len() == MOST_DEPTH {
                        return Err(SitemapFlaw::Malformed);
                    } else if name == "link" && open.last().is_some_and(|parent| parent == "entry") {
                        atom_target(&element).map_or(Ok(()), |target| self.add(&target, false, url))?;
                    }
                    open.push(name);
                    text.clear();
                }
                Event::Text(part) => text.push_str(&part),
                Event::CData(part) => text.push_str(&part),
                Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => text.push(character),
                    (_, Some(known)) => text.push_str(known),
                    _ => text.extend(["&", &name, ";"]),
                },
                Event::End(_) => {
                    let name = open.pop().unwrap_or_default();
                    match (open.last().map(String::as_str), &*name) {
                        (None, _) => return Ok(()),
                        (Some("url"), "loc") | (Some("item"), "link") => self.add(&text, false, url)?,
                        (Some("sitemap"), "loc") => self.add(&text, true, url)?,
                        _ => {}
                    }
                    text.clear();
                }
                Event::Eof => return Err(SitemapFlaw::Malformed),
                _ => {}
            }
        }
    }

    fn add(&mut self, address: &str, is_sitemap: bool, base: &Url) -> Result<(), SitemapFlaw> {
        if self.pages.len() + self.sitemaps.len() == MOST_ENTRIES {
            return Err(SitemapFlaw::TooLong);
        }
        let address = Some(address.trim()).filter(|address| (1..=LONGEST_ENTRY).contains(&address.len()));
        let list = if is_sitemap { &mut self.sitemaps } else { &mut self.pages };
        list.extend(address.and_then(|address| base.join(address).ok()));
        Ok(())
    }
}

fn atom_target(link: &BytesStart) -> Option<String> {
    matches!(&*attribute(link, "rel"), "" | "alternate").then(|| attribute(link, "href"))
}
