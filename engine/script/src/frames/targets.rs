//! Which window a link, a form or a script navigates. <https://html.spec.whatwg.org/#navigable-target-names>

use std::rc::Rc;

use gleaner_dom::{Tree, local_name};
use gleaner_wire::Navigation;
use url::{Position, Url};

use super::Frame;
use crate::quickjs::{Context, Result, Script, Value};
use crate::realm::Realm;

pub enum Target {
    Top,
    Frame(Rc<Frame>),
    /// A window that is not open.
    PopUp,
}

impl Target {
    pub fn window(&self) -> Result<Value> {
        match self {
            Target::Top => Ok(Context::FIRST.global()),
            Target::Frame(frame) => frame.window(),
            Target::PopUp => Ok(Value::NULL),
        }
    }
}

impl Realm {
    /// An empty name means the one that the document's `base` gives, or else this window.
    pub fn choose_target(&self, name: &str) -> Target {
        let name = if name.is_empty() { self.base_target().unwrap_or_default() } else { name.to_owned() };
        match name.to_ascii_lowercase().as_str() {
            "" | "_self" => self.own_target(),
            "_parent" => self.frame().map_or(Target::Top, |frame| frame.parent.enter(Realm::own_target)),
            "_top" => Target::Top,
            "_blank" => Target::PopUp,
            _ if *self.window_name().borrow() == name => self.own_target(),
            _ if *self.frames.top_name.borrow() == name => Target::Top,
            _ => {
                let frames = self.frames.by_element.borrow();
                let named = frames.values().filter(|frame| *frame.name.borrow() == name);
                let nearest = named.min_by_key(|frame| (frame.parent != self.context, frame.depth, frame.element));
                nearest.cloned().map_or(Target::PopUp, Target::Frame)
            }
        }
    }

    fn own_target(&self) -> Target {
        self.frame().cloned().map_or(Target::Top, Target::Frame)
    }

    fn base_target(&self) -> Option<String> {
        let dom = self.dom();
        let mut bases = dom.subtree(self.document()).filter(|&node| dom.is(node, &local_name!("base")));
        bases.find_map(|base| dom.attribute(base, &local_name!("target"))).map(str::to_owned)
    }

    /// <https://html.spec.whatwg.org/#navigate>
    pub fn navigate(&self, target: &Target, navigation: Navigation) -> Result<()> {
        let url = &navigation.url;
        let shown = match target {
            _ if self.is_discarded() => return Ok(()),
            Target::PopUp if self.may_appeal() && url.scheme() != "javascript" => {
                self.driving.open_pop_up(navigation);
                return Ok(());
            }
            // Unless the page is driven no window opens, but one that a person asked for is reported as a navigation.
            Target::PopUp if !self.environment.is_acted_on() => return Ok(()),
            Target::PopUp if url.scheme() != "javascript" => None,
            Target::PopUp | Target::Top => Some(Context::FIRST),
            Target::Frame(frame) if url.scheme() == "javascript" => frame.realm(),
            Target::Frame(frame) => frame.existing_realm(),
        };
        let is_fragment_of = |realm: &Realm| {
            let is_same = realm.environment.url()[..Position::AfterQuery] == url[..Position::AfterQuery];
            is_same && url.fragment().is_some() && navigation.post.is_none()
        };
        match (shown, target) {
            (Some(shown), _) if url.scheme() == "javascript" => shown.enter(|realm| realm.queue_script_url(url)),
            (Some(shown), _) if shown.enter(is_fragment_of) => {
                let url = Value::string(url.as_str())?;
                shown.enter(|realm| realm.call_library("html/history.js", "goToFragment", &[url]))?;
            }
            (_, Target::Frame(_)) if url.scheme() == "javascript" => {}
            (_, Target::Frame(frame)) => self.navigate_frame(frame, navigation),
            _ => self.environment.navigate(navigation),
        }
        Ok(())
    }

    pub fn reload(&self) -> Result<()> {
        let navigation = Navigation { url: self.environment.url(), post: None };
        match self.frame() {
            Some(frame) if navigation.url.as_str() == "about:srcdoc" => {
                return frame.parent.enter(|parent| parent.follow_attributes(frame, false));
            }
            Some(frame) => self.navigate_frame(frame, navigation),
            None => self.environment.navigate(navigation),
        }
        Ok(())
    }

    /// <https://html.spec.whatwg.org/#navigate-to-a-javascript:-url>
    fn queue_script_url(&self, url: &Url) {
        let source = percent_encoding::percent_decode_str(&url.as_str()["javascript:".len()..]).decode_utf8_lossy();
        let source = source.into_owned();
        let navigations = self.frame().map(|frame| frame.navigations.get());
        self.queue_task(move |realm| {
            let may_run = realm.runs_scripts() && realm.may_run_script_url(&source);
            let run = || Script::compile(source, realm.environment.url().as_str())?.run();
            let result = if may_run { realm.enter(run)? } else { Value::UNDEFINED };
            match realm.frame().filter(|frame| Some(frame.navigations.get()) == navigations) {
                Some(frame) if result.is_string() => realm.show_script_result(frame, result.to_text()?),
                Some(_) if realm.ready_state() == "complete" => realm.end_blank_load(),
                _ => Ok(()),
            }
        });
    }
}
