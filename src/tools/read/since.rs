//! `since_last`: a reading as its difference from an earlier one.

use gleaner_actors::{Call, Earlier, Error};
use gleaner_distill::{ReadOptions, Reading};

use super::snapshot::Snapshot;
use crate::server::Server;

const UNCHANGED: &str = "unchanged";

/// Keeps the text of `snapshot` under `key`, and puts in its place what has changed since the reading with the fingerprint
/// `since`, or without that since the last.
pub async fn compare(
    mut snapshot: Snapshot,
    key: [u8; 32],
    since: Option<String>,
    server: &Server,
    call: &Call,
) -> Result<Snapshot, Error> {
    // An error page is not the page, and must not become what the next reading is compared with.
    if snapshot.status >= 400 {
        return Ok(snapshot);
    }
    let (fingerprint, text) = (format!("{:016x}", snapshot.fingerprint()), snapshot.reading.text().to_owned());
    let now = Earlier { fingerprint: fingerprint.clone(), text };
    let earlier = server.browser.swap_reading(key, since.clone(), now, call).await?;
    let compare = move || {
        let known = since.as_ref().or(earlier.as_ref().map(|earlier| &earlier.fingerprint));
        snapshot.about.fields.insert("fingerprint".into(), fingerprint.as_str().into());
        snapshot.about.fields.insert("changed".into(), (known != Some(&fingerprint)).into());
        let note = match &earlier {
            _ if known == Some(&fingerprint) => {
                return snapshot.saying(Reading::of_markdown(UNCHANGED.into(), &ReadOptions::default()));
            }
            Some(earlier) => match snapshot.reading.changes_since(&earlier.text) {
                Some(changes) => {
                    snapshot = snapshot.saying(changes);
                    "These lines were removed (-) and added (+), under these headings (@@)."
                }
                None => "Most of the page has changed, so this is all of it.",
            },
            None => "There is no earlier reading to compare with, so this is the whole page.",
        };
        snapshot.about.notes.push(note.into());
        snapshot
    };
    server.browser.cpu().run(call, compare).await
}
