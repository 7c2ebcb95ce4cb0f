//! A job's pages, a budget at a time. A cursor is a page's number and a position in it, so a long page comes in parts.

use gleaner_actors::{Call, CrawledPage, Error, Job, JobState, Record as JobRecord};
use gleaner_distill::{ReadOptions, Reading, tokens};

use crate::tools::page::Record;

/// No token stands for more.
const MOST_BYTES_A_TOKEN: usize = 16;

/// What JSON's escapes may add to the tokens of a text.
const ESCAPES: f64 = 1.15;

pub async fn give(
    job: &Job,
    stored: &JobRecord,
    cursor: Option<&str>,
    max_tokens: usize,
    record: &mut Record,
    call: &Call,
) -> Result<(), Error> {
    let start = cursor.map_or(Some((0, 0)), |cursor| {
        let (number, position) = cursor.trim().split_once('-')?;
        Some((number.parse::<u64>().ok()?, position.parse().ok()?))
    });
    let (first, position) =
        start.ok_or_else(|| Error::bad_input("cursor is not one that results gave", "pass next_cursor as it is"))?;
    let (next, has_more) = if stored.plan.keeps_pages {
        let (pages, safe) = (job.pages(first, MOST_BYTES_A_TOKEN * max_tokens, call).await?, stored.plan.is_safe);
        let fit = move || fit(pages, (first, position), (max_tokens as f64 / ESCAPES) as usize, safe);
        let (pages, next) = job.browser().cpu().run(call, fit).await?;
        job.delivered(first..next.0, call).await?;
        record.set("pages", pages);
        (next, next.0 < stored.counts.pages)
    } else {
        let listed = job.listed(first, max_tokens + 1, false, call).await?;
        let urls: Vec<_> = listed.iter().map_while(|listed| record.fit(&listed.url)).collect();
        let (last, has_more) =
            (listed[..urls.len()].last().map_or(first, |last| last.number), urls.len() < listed.len());
        record.set("map", urls);
        ((last, 0), has_more)
    };
    if has_more || stored.state == JobState::Running {
        record.set("next_cursor", format!("{}-{}", next.0, next.1));
    }
    Ok(())
}

/// The pages that fit, from `at`, and where the next reply starts. Only a page that does not fit alone is divided.
fn fit(
    stored: Vec<CrawledPage>,
    mut at: (u64, usize),
    mut room: usize,
    safe: bool,
) -> (Vec<CrawledPage>, (u64, usize)) {
    let mut pages = Vec::new();
    for page in stored {
        let labels = tokens::estimate(&page.url) + tokens::estimate(&page.title) + 12;
        let reading = Reading::of_markdown(page.content, &ReadOptions { safe, ..ReadOptions::default() });
        if !pages.is_empty() && labels + reading.total_tokens() > room {
            break;
        }
        let part = reading.page(at.1, room.saturating_sub(labels).max(1));
        room = room.saturating_sub(labels + tokens::estimate(&part.text));
        pages.push(CrawledPage { content: part.text, ..page });
        at = part.next.map_or((at.0 + 1, 0), |position| (at.0, position));
        if part.next.is_some() {
            break;
        }
    }
    (pages, at)
}
