//! One of a session's tabs, as a person sees it in a browser: a history, and the document that it is at.

use std::sync::Arc;

use super::history::History;
use crate::{ChromeTab, Content, Opened, Profile, Reservation, Tab};

pub struct Window {
    pub history: History,
    pub profile: Profile,
    /// The name of the isolated context that it is in.
    pub context: Option<String>,
    /// Set if it is in Chrome. Its history then only follows Chrome's own.
    pub chrome: Option<ChromeTab>,
    /// Set while a file chooser is open: the run of its document, and whether it takes several files.
    pub chooser: Option<(Option<u64>, bool)>,
    pub sight: Sight,
    /// For the sight and the session's refs.
    pub memory: Option<Reservation>,
}

/// What the agent has been shown of a tab, as full snapshots.
#[derive(Clone, Default)]
pub struct Sight {
    /// The page at the last reply of any kind, with the run of its document. An action tells what has changed since.
    pub told: Option<(Option<u64>, Arc<str>)>,
    /// The page at the last snapshot, which a diff starts from.
    pub baseline: Option<Arc<str>>,
    /// The address and the title at the last reply.
    pub heading: String,
}

impl Window {
    pub fn new(history: History, profile: Profile, context: Option<String>) -> Window {
        Window { history, profile, context, chrome: None, chooser: None, sight: Sight::default(), memory: None }
    }

    /// Whether it has been nowhere, and so is not listed.
    pub fn is_blank(&self) -> bool {
        self.history.current().is_none()
    }

    /// From now on it shows `tab`, and what it showed before is forgotten.
    pub fn move_to_chrome(&mut self, tab: ChromeTab) {
        let (content, content_type) = (Content::Page(tab.page()), Some("text/html".into()));
        let opened = Opened {
            content,
            content_type,
            redirected: false,
            tab: Some(Tab::chrome(tab.clone())),
            is_repeatable: true,
            download: None,
        };
        self.history.begin_at(opened);
        self.chrome = Some(tab);
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // The registry may hold the document a little longer.
        self.history.current().and_then(|opened| opened.tab.as_ref()).inspect(|tab| tab.close());
        self.chrome.iter().for_each(ChromeTab::release);
    }
}
