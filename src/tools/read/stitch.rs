//! `stitch`: the further parts of a document that `rel=next` leads through.

use std::sync::Arc;

use gleaner_actors::{Call, Content, Error};
use gleaner_dom::Page;
use url::{Position, Url};

use crate::server::Server;
use crate::tools::target::{Aim, loading};

/// With the first.
const MOST_PARTS: usize = 6;

pub struct Sequel {
    pub pages: Vec<Arc<Page>>,
    /// The next part that was not read, and why.
    pub rest: Option<(Url, String)>,
}

/// A part that fails ends the sequel, and costs nothing that came before.
pub async fn follow(first: &Arc<Page>, aim: &Aim, server: &Server, call: &Call) -> Result<Sequel, Error> {
    let (mut pages, mut seen, loading) = (Vec::new(), vec![first.source.url.clone()], loading(call));
    seen.extend(aim.url().cloned());
    let is_among =
        |url: &Url, seen: &[Url]| seen.iter().any(|it| it[..Position::AfterQuery] == url[..Position::AfterQuery]);
    let rest = loop {
        let last = pages.last().unwrap_or(first).clone();
        let next = server.browser.cpu().run(call, move || gleaner_distill::next_part(&last)).await?;
        let Some(next) = next.filter(|next| !is_among(next, &seen)) else { break None };
        if pages.len() + 1 == MOST_PARTS {
            break Some((next, format!("stitch takes {MOST_PARTS} parts at most")));
        }
        let page = match aim.open_aside(next.clone(), None, server, &loading).await.map(|found| found.opened.content) {
            Ok(Content::Page(page)) if page.source.status < 300 => page,
            Ok(Content::Page(page)) => break Some((next, format!("the site answered {}", page.source.status))),
            Ok(Content::Bytes { status: status @ 300.., .. }) => {
                break Some((next, format!("the site answered {status}")));
            }
            Ok(Content::Bytes { kind, .. }) => break Some((next, format!("it is {}", kind.name()))),
            Err(error) => break Some((next, error.cause().to_owned())),
        };
        if page.source.url.host() != first.source.url.host() {
            break Some((next, "it leads to another host".into()));
        } else if is_among(&page.source.url, &seen) {
            break None;
        }
        seen.extend([next, page.source.url.clone()]);
        pages.push(page);
    };
    Ok(Sequel { pages, rest })
}
