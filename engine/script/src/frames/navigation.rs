//! How a frame comes by its documents. <https://html.spec.whatwg.org/#process-the-iframe-attributes>

use std::rc::Rc;
use std::time::Duration;

use gleaner_dom::{DocumentMode, NodeId, ResourceType, Tree, local_name};
use gleaner_policy::csp::{Directive, Subject};
use gleaner_policy::refresh::Refresh;
use gleaner_wire::{Credentials, Mode, Navigation, Request, Response};
use url::{Position, Url};

use super::content::Content;
use super::targets::Target;
use super::{Frame, Shown};
use crate::page::{Address, Handler, plain_request};
use crate::quickjs::{Context, Result, Value};
use crate::realm::{Place, Realm};

fn about(name: &str) -> Url {
    Url::parse(&format!("about:{name}")).expect("the address is valid")
}

fn is_blank(url: &Url) -> bool {
    url.scheme() == "about" && url.path() == "blank"
}

impl Frame {
    /// Begins a navigation, and gives a way to ask whether it is still the latest.
    fn begin_navigation(self: &Rc<Frame>) -> impl Fn() -> bool + use<> {
        self.navigations.update(|count| count + 1);
        self.be_awaited();
        let (frame, own) = (self.clone(), self.navigations.get());
        move || frame.navigations.get() == own
    }

    fn be_awaited(&self) {
        if !self.is_awaited.replace(true) {
            self.parent.enter(Realm::delay_load_event);
        }
    }
}

impl Realm {
    /// For the realm of the frame's element.
    pub(super) fn follow_attributes(&self, frame: &Rc<Frame>, is_new: bool) -> Result<()> {
        let attribute = |name| self.dom().attribute(frame.element, &name).map(str::to_owned);
        let sandbox = attribute(local_name!("sandbox")).map(|tokens| tokens.to_ascii_lowercase());
        let allows = |token| sandbox.as_ref().is_none_or(|own| own.split_ascii_whitespace().any(|own| own == token));
        frame.runs_scripts.set(self.runs_scripts() && allows("allow-scripts"));
        if !allows("allow-same-origin") {
            self.leave_unloaded(frame);
            return Ok(());
        }
        if let Some(html) = attribute(local_name!("srcdoc")) {
            self.show_later(frame, Content::html(self.inherited(about("srcdoc")), html));
            return Ok(());
        }
        let source = attribute(local_name!("src")).filter(|source| !source.trim_ascii().is_empty());
        let url = source.and_then(|source| self.resolve(&source)).unwrap_or_else(|| about("blank"));
        if is_new && is_blank(&url) {
            return self.fire(self.wrap(frame.element)?, "load", false);
        }
        if is_new && url.scheme() == "javascript" && frame.realm().is_some() {
            frame.be_awaited();
        }
        self.navigate(&Target::Frame(frame.clone()), Navigation { url, post: None })
    }

    /// The address of a document that this realm's gives its base to.
    fn inherited(&self, url: Url) -> Address {
        Address { url, base: Some(self.base_url()), referrer: self.as_referrer(), encoding: encoding_rs::UTF_8 }
    }

    fn as_referrer(&self) -> String {
        let url = self.environment.url();
        if url.scheme() == "about" { self.environment.referrer() } else { url[..Position::AfterQuery].to_owned() }
    }

    /// For the realm that asks for the navigation.
    pub(super) fn navigate_frame(&self, frame: &Rc<Frame>, Navigation { url, post }: Navigation) {
        if frame.shown.get() == Shown::Discarded {
            return;
        }
        if is_blank(&url) {
            return self.show_later(frame, Content::html(self.inherited(url), String::new()));
        }
        if url.origin() != self.environment.origin() || frame.parent.enter(|parent| parent.times_shown(&url)) > 1 {
            return frame.parent.enter(|parent| parent.leave_unloaded(frame));
        }
        let mut request = plain_request(url.clone(), ResourceType::Frame, Mode::SameOrigin, Credentials::Include);
        if let Some((content_type, body)) = post {
            request.headers.push(("content-type".to_owned(), content_type));
            request = Request { method: "POST".to_owned(), body: Some(body.into()), ..request };
        }
        let (is_latest, referrer, own) = (frame.begin_navigation(), self.as_referrer(), frame.clone());
        frame.parent.enter(|parent| {
            parent.fetch(request, move |parent, outcome| {
                if !is_latest() {
                    return Ok(());
                }
                let is_error_page = outcome.as_ref().is_ok_and(|response| response.status >= 400);
                match outcome.and_then(|response| parent.content_of(&response, &url, referrer)) {
                    Ok(Some(content)) => {
                        parent.show_content(&own, content)?;
                        if is_error_page {
                            parent.tree.borrow_mut().mark_error_page(own.element);
                        }
                    }
                    Ok(None) => own.stop_being_awaited(),
                    Err(why) => {
                        parent.log_failed_request(&url, &why);
                        parent.leave_unloaded(&own);
                    }
                }
                Ok(())
            })
        });
    }

    /// For the realm of the frame's element.
    fn content_of(
        &self,
        response: &Response,
        asked: &Url,
        referrer: String,
    ) -> std::result::Result<Option<Content>, String> {
        let policies = self.policies_for(response);
        let page = &self.environment.load().url;
        let refuses = |directive: &&Directive| response.url.has_host() && !directive.allows_url(page, page, true);
        if let Some(directive) = policies.governing(Subject::Ancestor).find(refuses) {
            return Err(directive.refusal());
        }
        let content = Content::of(response, asked, referrer, self.environment.encoding())?;
        Ok(content.map(|content| Content { policies: Some(policies), ..content }))
    }

    /// How many of this realm and those around it show `url`. As in browsers, a page may frame itself once.
    fn times_shown(&self, url: &Url) -> usize {
        let is_same = self.environment.url()[..Position::AfterQuery] == url[..Position::AfterQuery];
        usize::from(is_same) + self.frame().map_or(0, |frame| frame.parent.enter(|parent| parent.times_shown(url)))
    }

    /// The element still fires `load`, as it would in a browser, where that tells nothing either.
    fn leave_unloaded(&self, frame: &Frame) {
        frame.navigations.update(|count| count + 1);
        self.show(frame, Shown::Foreign);
        frame.stop_being_awaited();
        self.timers.set(Handler::Load(frame.element), Duration::ZERO, false);
    }

    fn show_later(&self, frame: &Rc<Frame>, content: Content) {
        let (is_latest, own) = (frame.begin_navigation(), frame.clone());
        frame.parent.enter(|parent| {
            parent.queue_task(move |parent| if is_latest() { parent.show_content(&own, content) } else { Ok(()) })
        });
    }

    /// For the frame's own realm, in which a `javascript:` URL gave this text.
    pub(super) fn show_script_result(&self, frame: &Rc<Frame>, html: String) -> Result<()> {
        let address = Address { referrer: self.environment.referrer(), ..self.inherited(self.environment.url()) };
        self.show_later(frame, Content::html(address, html));
        Ok(())
    }

    /// For a frame's own realm, in which a `javascript:` URL gave nothing to show.
    pub(super) fn end_blank_load(&self) -> Result<()> {
        let is_first = |frame: &Rc<Frame>| frame.navigations.get() == 0 && frame.is_awaited.get();
        if self.frame().is_some_and(is_first) { self.announce_frame_load() } else { Ok(()) }
    }

    /// For the realm of the frame's element.
    fn show_content(
        &self,
        frame: &Rc<Frame>,
        Content { address, markup, content_type, policies }: Content,
    ) -> Result<()> {
        let navigations = frame.navigations.get();
        if let Shown::Document(before) = frame.shown.get() {
            before.enter(|realm| {
                realm.fire_page_transition("pagehide")?;
                realm.fire(Value::global(), "unload", false)
            })?;
        }
        if frame.navigations.get() != navigations {
            return Ok(());
        }
        let Some(context) = self.open_document_in(frame, address, markup.mode(), Shown::Document) else {
            self.leave_unloaded(frame);
            return Ok(());
        };
        let policies = policies.unwrap_or_else(|| self.policies().clone());
        context.enter(|realm| {
            realm.set_policies(policies)?;
            realm.tree.borrow_mut().set_content_type(realm.document(), &content_type);
            realm.load_markup(markup)
        })
    }

    /// <https://html.spec.whatwg.org/#creating-a-new-browsing-context>
    pub(super) fn make_initial_document(&self, frame: &Rc<Frame>) {
        let address = self.inherited(about("blank"));
        match self.open_document_in(frame, address, DocumentMode::Quirks, Shown::Initial) {
            Some(context) => context.enter(|realm| {
                realm.fill_blank_document();
                realm.set_policies(self.policies().clone()).unwrap_or_else(|_| realm.close());
            }),
            None => self.show(frame, Shown::Foreign),
        }
    }

    /// Gives the frame an empty document, and a window unless it can keep its own. `None` if there is no room for one.
    fn open_document_in(
        &self,
        frame: &Rc<Frame>,
        address: Address,
        mode: DocumentMode,
        shown: fn(Context) -> Shown,
    ) -> Option<Context> {
        let document = self.tree.borrow_mut().create_document(mode);
        let context = match frame.shown.get() {
            Shown::Initial(context) => context,
            _ => self
                .add_window(frame, document)
                .inspect_err(|why| self.log_exception("A frame was not loaded:", why))
                .ok()?,
        };
        self.frames.are_in_use.set(true);
        self.frames.realms.borrow_mut().insert(document, context);
        self.show(frame, shown(context));
        context.enter(|realm| {
            realm.replace_document(document);
            realm.environment.set_address(address);
            realm.publish_document();
        });
        Some(context)
    }

    fn add_window(&self, frame: &Rc<Frame>, document: NodeId) -> Result<Context> {
        let context = self.add_sibling(Place::Frame(frame.clone()), document)?;
        context.enter(|realm| realm.prepare().inspect_err(|_| realm.close())).map(|()| context)
    }

    /// Tells the tree which document this realm's frame shows, and where that is.
    fn publish_document(&self) {
        if let Some(frame) = self.frame().filter(|_| !self.is_closed()) {
            let content = (self.document(), self.environment.fallback_base_url());
            self.tree.borrow_mut().set_content_document(frame.element, Some(content));
        }
    }

    /// Changes the address without leaving the document.
    pub fn set_url(&self, url: Url) {
        self.environment.set_url(url);
        self.publish_document();
    }

    /// What a script writes to a frame's document takes the place of what was on its way.
    pub fn cancel_frame_navigation(&self) {
        if let Some(frame) = self.frame().filter(|_| !self.is_closed()) {
            frame.navigations.update(|count| count + 1);
            frame.shown.set(Shown::Document(self.context));
            // A blank document takes the address of the one that writes to it, which is nearly always its parent.
            if is_blank(&self.environment.url()) {
                self.set_url(frame.parent.enter(|parent| parent.environment.url()));
            }
            frame.stop_being_awaited();
        }
    }

    /// Fires `load` at this realm's frame element.
    pub fn announce_frame_load(&self) -> Result<()> {
        let Some(frame) = self.frame().filter(|_| !self.is_closed()) else { return Ok(()) };
        frame.stop_being_awaited();
        self.schedule_refresh();
        frame.parent.enter(|parent| parent.fire(parent.wrap(frame.element)?, "load", false))
    }

    /// Follows a frame's `<meta http-equiv=refresh>` to another address. One that reloads would only repeat itself.
    fn schedule_refresh(&self) -> Option<()> {
        let dom = self.dom();
        let is_refresh = |&node: &NodeId| {
            let name = dom.attribute(node, &local_name!("http-equiv")).unwrap_or_default();
            name.eq_ignore_ascii_case("refresh") && dom.is(node, &local_name!("meta"))
        };
        let content = dom.attribute(dom.subtree(self.document()).find(is_refresh)?, &local_name!("content"))?;
        let Refresh { seconds, url } = Refresh::parse(content, &self.base_url())?;
        let url = url.filter(|url| *url != self.environment.url() && url.scheme() != "javascript")?;
        self.timers.set(Handler::Navigate(url), Duration::from_secs(seconds.into()), false);
        Some(())
    }
}
