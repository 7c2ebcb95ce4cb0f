//! Holds a page to its own Content-Security-Policy. The rules are `gleaner_policy::csp`'s. A request carries the
//! directives that limit it, so that the server can apply them to redirects and show a refusal in the log.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use gleaner_dom::{Change, ConsoleLevel, Dom, NodeId, QualName, ResourceType, Tree, local_name, ns};
use gleaner_policy::csp::{self, Directive, Policies, Subject, Voucher};
use gleaner_policy::integrity;
use gleaner_policy::site::upgrade;
use gleaner_wire::{Request, Response};
use rustc_hash::FxHashMap;
use url::Url;

use crate::bridge::record;
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

const FILE: &str = "html/security.js";

#[derive(Default)]
pub struct Security {
    policies: RefCell<Policies>,
    forbids_eval: Cell<bool>,
    /// The nonce that has vouched for a script here. `import()` has it too.
    trusted_nonce: RefCell<String>,
    /// The nonces that are not, or no longer, in their elements' attributes. The whole tab's.
    nonces: Rc<RefCell<FxHashMap<NodeId, String>>>,
}

impl Security {
    pub fn for_sibling(&self) -> Security {
        Security { nonces: self.nonces.clone(), ..Security::default() }
    }
}

/// The policy that an element gives, if it is a `meta` for that.
pub fn policy_in(dom: &Dom, element: NodeId) -> Option<&str> {
    let name = dom.attribute(element, &local_name!("http-equiv")).filter(|_| dom.is(element, &local_name!("meta")))?;
    dom.attribute(element, &local_name!("content")).filter(|_| name.eq_ignore_ascii_case("content-security-policy"))
}

impl Realm {
    pub fn policies(&self) -> Ref<'_, Policies> {
        self.security.policies.borrow()
    }

    pub fn heeds_policies(&self) -> bool {
        self.environment.load().heeds_policies
    }

    /// The policies in these `Content-Security-Policy` headers.
    pub fn policies_in<'a>(&self, headers: impl Iterator<Item = &'a String>) -> Policies {
        let mut policies = Policies::default();
        headers.filter(|_| self.heeds_policies()).for_each(|value| policies.add_header(value));
        policies
    }

    /// The policies of a frame or worker that this realm has fetched. One with no server of its own inherits.
    pub fn policies_for(&self, response: &Response) -> Policies {
        if !response.url.has_host() {
            return self.policies().clone();
        }
        let headers = response.headers.iter().filter(|(name, _)| name == "content-security-policy");
        self.policies_in(headers.map(|(_, value)| value))
    }

    pub fn set_policies(&self, policies: Policies) -> Result<()> {
        let forbids_eval = !policies.governing(Subject::Eval).all(Directive::allows_eval);
        self.security.policies.replace(policies);
        if self.security.forbids_eval.replace(forbids_eval) != forbids_eval {
            self.call_library(FILE, "forbidEval", &[Value::boolean(forbids_eval)])?;
        }
        Ok(())
    }

    /// Runs none of the page's code. Gives the element if [`Realm::secure_element`] is due.
    #[inline]
    pub(super) fn note_security_change(&self, change: &Change) -> Option<NodeId> {
        match *change {
            Change::Connected(element) => {
                let dom = self.dom();
                (dom.has_attribute(element, &local_name!("nonce")) || policy_in(&dom, element).is_some())
                    .then_some(element)
            }
            Change::Attribute { element, ref name, .. } if name.local == local_name!("nonce") && name.ns == ns!() => {
                self.security.nonces.borrow_mut().remove(&element);
                None
            }
            _ => None,
        }
    }

    /// Takes on a `meta` element's policy, and hides a nonce from selectors, through which it could leak.
    pub(super) fn secure_element(&self, element: NodeId) -> Result<()> {
        let dom = self.dom();
        if dom.document_of(element) != self.document() || !self.heeds_policies() {
            return Ok(());
        }
        let is_in_head = dom.parent(element).is_some_and(|parent| dom.is(parent, &local_name!("head")));
        let policy = policy_in(&dom, element).filter(|_| is_in_head).map(str::to_owned);
        let is_shown = dom.attribute(element, &local_name!("nonce")).is_some_and(|nonce| !nonce.is_empty());
        drop(dom);
        if is_shown && self.policies().has_header() {
            let nonce = self.nonce(element);
            self.edit(|dom| dom.set_attribute(element, QualName::new(None, ns!(), local_name!("nonce")), ""))?;
            self.set_nonce(element, nonce);
        }
        let Some(policy) = policy else { return Ok(()) };
        let mut policies = self.security.policies.take();
        policies.add_meta(&policy);
        self.set_policies(policies)
    }

    /// <https://html.spec.whatwg.org/#nonce-attributes>
    pub fn nonce(&self, element: NodeId) -> String {
        let hidden = self.security.nonces.borrow().get(&element).cloned();
        hidden.unwrap_or_else(|| self.dom().attribute(element, &local_name!("nonce")).unwrap_or_default().to_owned())
    }

    pub fn set_nonce(&self, element: NodeId, nonce: String) {
        self.pin(element);
        self.security.nonces.borrow_mut().insert(element, nonce);
    }

    /// What a script element has to show for itself.
    pub fn voucher_of(&self, script: NodeId, is_dynamic: bool) -> Voucher {
        let dom = self.dom();
        // Injected markup that is left open swallows the page's next script tag, and with it the nonce.
        let has_tag = |text: &str| ["<script", "<style"].iter().any(|tag| text.to_ascii_lowercase().contains(tag));
        let is_dangling = || dom.attributes(script).any(|(name, value)| has_tag(&name.local) || has_tag(value));
        let nonce = Some(self.nonce(script)).filter(|nonce| !nonce.is_empty() && !is_dangling()).unwrap_or_default();
        if self.policies().governing(Subject::Script).any(|directive| directive.has_nonce(&nonce)) {
            self.security.trusted_nonce.replace(nonce.clone());
        }
        let integrity = dom.attribute_named(script, "integrity").unwrap_or_default().to_owned();
        Voucher { nonce, integrity, is_dynamic }
    }

    /// What `import()` and `importScripts` have to show.
    pub fn voucher_for_import(&self) -> Voucher {
        Voucher { nonce: self.security.trusted_nonce.borrow().clone(), integrity: String::new(), is_dynamic: true }
    }

    pub fn may_run_inline(&self, script: NodeId, text: &str, voucher: &Voucher) -> bool {
        let allows = |directive: &Directive| directive.allows_inline(text, voucher) || self.is_called_by_extension();
        self.permits(Subject::Script, "inline", Some(script), allows)
    }

    pub fn may_run_handler(&self, element: NodeId, text: &str) -> bool {
        self.permits(Subject::Handler, "inline", Some(element), |directive| directive.allows_attribute(text))
    }

    pub fn may_run_script_url(&self, source: &str) -> bool {
        self.permits(Subject::Script, "inline", None, |directive| {
            directive.allows_attribute(&format!("javascript:{source}"))
        })
    }

    pub fn may_eval(&self) -> bool {
        self.permits(Subject::Eval, "eval", None, Directive::allows_eval)
    }

    /// For an address that is used without a request.
    pub fn may_use(&self, subject: Subject, url: &Url) -> bool {
        let page = &self.environment.load().url;
        self.permits(subject, url.as_str(), None, |directive| directive.allows_url(url, page, false))
    }

    /// A refusal is logged and announced.
    fn permits(
        &self,
        subject: Subject,
        what: &str,
        element: Option<NodeId>,
        allows: impl Fn(&Directive) -> bool,
    ) -> bool {
        let refusal = self.policies().governing(subject).find(|directive| !allows(directive)).map(Directive::refusal);
        let Some(refusal) = refusal else { return true };
        let text = format!("Refused {what}: {refusal}");
        // Libraries try `eval` to see whether they may, and go on without it.
        if subject == Subject::Eval {
            self.console.log(ConsoleLevel::Warn, &text)
        } else {
            self.console.error(&text)
        }
        self.announce_violation(subject, what, element);
        false
    }

    /// Puts a request under the page's policies. Gives the refusal if one of them forbids its first address.
    pub(super) fn confine(&self, request: &mut Request) -> Option<String> {
        let (policies, load) = (self.policies(), self.environment.load());
        if policies.upgrades_requests() {
            upgrade(&mut request.url);
        }
        if !load.checks_integrity {
            request.integrity.clear();
        }
        let subject = match request.resource {
            _ if request.url.scheme() == "chrome-extension" => return None,
            ResourceType::Stylesheet => return None,
            // A script's limits depend on what vouches for it, so its loader has set them.
            ResourceType::Script => Subject::Script,
            ResourceType::Frame => Subject::Frame,
            _ => Subject::Connection,
        };
        if subject != Subject::Script {
            request.limits = policies.limits(subject);
        }
        let refusal = csp::check_limits(&request.limits, &request.url, &load.url, false).err()?;
        self.announce_violation(subject, request.url.as_str(), None);
        Some(refusal)
    }

    fn announce_violation(&self, subject: Subject, what: &str, element: Option<NodeId>) {
        let what = what.to_owned();
        element.into_iter().for_each(|element| self.pin(element));
        self.queue_task(move |realm| {
            let directive = Value::string(subject.directives()[0])?;
            let init = record([("blockedURI", Value::string(&what)?), ("effectiveDirective", directive)])?;
            let element = element.map_or(Ok(Value::NULL), |element| realm.wrap(element))?;
            realm.call_library(FILE, "announceViolation", &[element, init]).map(drop)
        });
    }
}

/// For a response that the server has not seen.
pub(super) fn check_integrity(request: &Request, response: Response) -> super::Outcome {
    integrity::matches(&request.integrity, &response.body)
        .then_some(response)
        .ok_or_else(|| integrity::REFUSAL.to_owned())
}
