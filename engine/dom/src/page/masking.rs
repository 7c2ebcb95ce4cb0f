//! A page without its secrets. Masking a reply comes too late: a selector or a search could spell one out, and an
//! excerpt could cut one in two.

use url::Url;

use super::{Page, Source};

impl Page {
    /// A copy in which `mask` has been applied to all text, or `None` if it changes nothing. `mask` gives `None` for a
    /// text that it leaves alone. Every node keeps its id.
    pub fn masked(&self, mask: &dyn Fn(&str) -> Option<String>) -> Option<Page> {
        let mut is_changed = false;
        let mut apply = |text: &str| mask(text).inspect(|_| is_changed = true);
        let mut render = self.render.clone();
        if let Some(report) = &mut render {
            let requests = report.requests.iter_mut().map(|request| &mut request.url);
            let console = report.console.iter_mut().map(|message| &mut message.text);
            for text in requests.chain(console).chain(&mut report.errors) {
                *text = apply(text).unwrap_or_else(|| std::mem::take(text));
            }
        }
        let mut stopped_sheets = self.stopped_sheets.clone();
        stopped_sheets.iter_mut().for_each(|sheet| sheet.url = apply(&sheet.url).unwrap_or_else(|| sheet.url.clone()));
        let html = apply(&self.source.html).map_or_else(|| self.source.html.clone(), Into::into);
        let mut address = |url: &Url| apply(url.as_str()).and_then(|it| it.parse().ok()).unwrap_or_else(|| url.clone());
        let source = Source { url: address(&self.source.url), html, ..self.source.clone() };
        let (base_url, pending_navigation) = (address(&self.base_url), self.pending_navigation.as_ref().map(address));
        let dom = self.dom.masked(mask).or_else(|| is_changed.then(|| self.dom.clone()))?;
        let (composed, styles, shown_text) = (self.composed.clone(), self.styles.clone(), self.shown_text);
        Some(Page { source, render, pending_navigation, stopped_sheets, dom, composed, styles, base_url, shown_text })
    }
}
