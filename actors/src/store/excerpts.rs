//! The full-text index of a job. Each job has a table of its own, so that a term is as rare as it is on that site.

use std::collections::HashSet;

use gleaner_distill::{excerpts, index_terms, query_terms, without_targets};
use rusqlite::{Connection, params};
use serde::Serialize;

use super::{Record, StoredJob};
use crate::crawler::CrawledPage;
use crate::{Call, Error};

/// A row's id is its page's number, then in this many bits where in the page it starts.
const START_BITS: u32 = 30;

/// How many excerpts are weighed for one query.
const MOST_CANDIDATES: usize = 300;

/// What each further excerpt of a page adds to the page's score, as a share of what the one before it added.
const FURTHER_SHARE: f64 = 0.3;

/// A passage that answers a query.
#[derive(Serialize)]
pub struct Hit {
    /// Its page.
    pub url: String,
    /// The headings above it, outermost first.
    pub heading_path: String,
    /// What it says.
    pub snippet: String,
}

pub fn create(db: &Connection, job: i64) -> rusqlite::Result<()> {
    let options = "content = '', tokenize = \"porter ascii tokenchars '_'\"";
    db.execute_batch(&format!("CREATE VIRTUAL TABLE excerpts_{job} USING fts5(above, heading, body, {options})"))
}

pub fn delete(db: &Connection, job: i64) -> rusqlite::Result<()> {
    db.execute_batch(&format!("DROP TABLE IF EXISTS excerpts_{job}"))
}

pub fn add(db: &Connection, job: i64, number: i64, page: &CrawledPage) -> rusqlite::Result<()> {
    let sql = format!("INSERT INTO excerpts_{job} (rowid, above, heading, body) VALUES (?, ?, ?, ?)");
    let (mut insert, mut last_start) = (db.prepare_cached(&sql)?, None);
    for excerpt in excerpts(&page.content).into_iter().take_while(|excerpt| excerpt.start < 1 << START_BITS) {
        let (heading, outer) = excerpt.headings.split_last().unwrap_or((&page.title, &[]));
        let [outer, heading, body] = [&outer.join(" "), heading, &excerpt.text()].map(|text| index_terms(text));
        if last_start.replace(excerpt.start) != Some(excerpt.start) {
            insert.execute(params![number << START_BITS | excerpt.start as i64, outer, heading, body])?;
        }
    }
    Ok(())
}

impl StoredJob {
    /// Adds those of `pages`, which are from number `first` on, that it lacks. Gives how many it has then.
    pub(crate) async fn append(&self, first: u64, pages: Vec<CrawledPage>, call: &Call) -> Result<u64, Error> {
        let job = self.clone();
        let append = move |db: &Connection, record: &mut Record| {
            for page in pages.iter().skip(record.counts.pages.saturating_sub(first) as usize) {
                job.add_page(db, record, 0, page)?;
            }
            Ok(record.counts.pages)
        };
        self.change(call, append).await
    }

    /// The best passage of each of the `most` best pages. If there are fewer, their next best follow.
    pub async fn search(&self, query: &str, most: usize, call: &Call) -> Result<Vec<Hit>, Error> {
        // A term has only letters, digits and underscores.
        let terms: Vec<_> = query_terms(query).iter().map(|term| format!("\"{term}\"")).collect();
        if terms.is_empty() {
            return Err(Error::bad_input("query has no words", "pass words that the answer would have"));
        }
        let job = self.id;
        let search = move |db: &Connection| {
            let sql = format!(
                "SELECT rowid, -bm25(excerpts_{job}, 1, 2, 1) AS score FROM excerpts_{job}(?) \
                ORDER BY score DESC LIMIT {MOST_CANDIDATES}"
            );
            let found: rusqlite::Result<_> =
                db.prepare(&sql)?.query_map([terms.join(" OR ")], |row| row.try_into())?.collect();
            // A passage that several pages share is given once, from the best of them.
            let (hits, mut seen) = (by_page(found?).into_iter().map(|id| hit(db, job, id)), HashSet::new());
            let is_new =
                |hit: &Result<Hit, _>| hit.as_ref().map_or(true, |hit| seen.insert(without_targets(&hit.snippet)));
            hits.filter(is_new).take(most).collect()
        };
        self.store.read(call, search).await
    }
}

/// From the excerpts with their scores, best first, to the order in which they are given.
fn by_page(found: Vec<(i64, f64)>) -> Vec<i64> {
    let (mut pages, mut further) = (Vec::<(i64, f64, f64)>::new(), Vec::new());
    for (id, score) in found {
        match pages.iter_mut().find(|(best, ..)| best >> START_BITS == id >> START_BITS) {
            Some((_, sum, share)) => {
                *share *= FURTHER_SHARE;
                *sum += *share * score;
                further.push(id);
            }
            None => pages.push((id, score, 1.0)),
        }
    }
    pages.sort_by(|left, right| right.1.total_cmp(&left.1));
    pages.into_iter().map(|(best, ..)| best).chain(further).collect()
}

fn hit(db: &Connection, job: i64, id: i64) -> rusqlite::Result<Hit> {
    let mut select = db.prepare_cached("SELECT url, content FROM pages WHERE job = ? AND number = ?")?;
    let (url, content): (String, String) = select.query_one([job, id >> START_BITS], |row| row.try_into())?;
    let start = (id % (1 << START_BITS)) as usize;
    let excerpt = excerpts(&content).into_iter().rfind(|excerpt| excerpt.start <= start);
    let (heading_path, snippet) =
        excerpt.map(|it| (it.headings.join(" > "), it.text().trim().to_owned())).unwrap_or_default();
    Ok(Hit { url, heading_path, snippet })
}
