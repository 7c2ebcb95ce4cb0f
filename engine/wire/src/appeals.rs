//! What a page that is being driven asks of the browser around it.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Navigation, Prompt};

/// All that one turn has asked for, but another document in the same tab.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Appeals {
    /// The dialog that its script waits in. The page takes no errand but the answer.
    pub dialog: Option<Prompt>,
    /// Set if it has opened a file chooser: whether that takes several files.
    pub chooser: Option<bool>,
    /// The documents that it wants in new tabs.
    pub pop_ups: Vec<Navigation>,
    /// What it wants saved.
    pub downloads: Vec<Download>,
    /// Which way it wants to go through the tab's history, past its own entries.
    pub traversal: i8,
    /// What an evaluated function gave or threw.
    pub result: Option<Result<String, String>>,
    /// Whether the script that the errand itself set off was stopped at the time limit.
    pub is_overdue: bool,
}

/// The target of a link with a `download` attribute.
#[derive(Debug, Serialize, Deserialize)]
pub struct Download {
    /// Its address.
    pub url: Url,
    /// The attribute's value.
    pub name: String,
    /// The file, if the page made it.
    pub bytes: Option<Bytes>,
}
