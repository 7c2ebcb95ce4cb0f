//! The rules of `declarativeNetRequest`.
//! <https://developer.chrome.com/docs/extensions/reference/api/declarativeNetRequest>

mod action;
mod condition;
mod index;
mod url_filter;

use std::sync::Arc;

use action::{Action, ActionType};
pub use action::{HeaderChange, Operation};
use condition::{Condition, Subject};
use index::Index;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::value::RawValue;
use url::Url;

use crate::Tally;
use crate::request::{Kind, Request};

/// One rule. Its text is kept by whoever has to give it back.
#[derive(Deserialize)]
pub struct Rule {
    id: u32,
    #[serde(default = "lowest_priority")]
    priority: u32,
    action: Action,
    condition: Condition,
}

fn lowest_priority() -> u32 {
    1
}

/// Rules, filed so that a request meets only those that could match it.
pub struct RuleSet {
    /// Such as `_dynamic`.
    pub id: String,
    rules: Vec<Rule>,
    index: Index,
}

/// A rule that has matched.
#[derive(Clone, Copy)]
pub struct Matched<'a> {
    rule: &'a Rule,
    /// The id of its set.
    pub set: &'a str,
}

/// What one extension's rules make of a request.
pub enum Verdict<'a> {
    /// It goes out, with the header changes of these rules, the strongest first.
    Send(Vec<Matched<'a>>),
    /// It does not go out.
    Block(Matched<'a>),
    /// It goes elsewhere.
    Redirect(Matched<'a>, Url),
}

impl Rule {
    /// Reads a rule and checks it as Chrome would. Unless that `is_thorough`, a regular expression is parsed but not compiled.
    pub fn parse(json: &str, is_thorough: bool) -> Result<Rule, String> {
        let mut rule: Rule = serde_json::from_str(json).map_err(|error| format!("A rule is malformed: {error}"))?;
        let flaw = if rule.id == 0 || rule.priority == 0 { Err("has an id or a priority below 1") } else { Ok(()) };
        let flaw = flaw.and(rule.condition.prepare(is_thorough)).and(rule.action.check(&rule.condition));
        flaw.map_err(|flaw| format!("Rule with id {} {flaw}.", rule.id)).map(|()| rule)
    }

    /// What tells it from the others of its set.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The greater of two rules decides.
    fn rank(&self) -> (u32, ActionType) {
        (self.priority, self.action.r#type)
    }
}

impl RuleSet {
    /// Files the rules.
    pub fn new(id: &str, rules: Vec<Rule>) -> RuleSet {
        RuleSet { id: id.to_owned(), index: Index::new(&rules), rules }
    }

    /// Reads a file of rules. As in Chrome, one that is not valid is skipped.
    pub fn parse(id: &str, json: &str) -> Result<(RuleSet, Tally), serde_json::Error> {
        let (texts, mut tally) = (serde_json::from_str::<Vec<&RawValue>>(json)?, Tally::default());
        let mut ids = FxHashSet::default();
        let mut unique = |rule: Rule| match ids.insert(rule.id) {
            true => Ok(rule),
            false => Err(format!("Rule with id {} does not have a unique ID.", rule.id)),
        };
        let rules = texts.iter().map(|text| Rule::parse(text.get(), false).and_then(&mut unique));
        let rules = rules.filter_map(|rule| rule.map_err(|why| tally.skip(&why)).ok());
        let set = RuleSet::new(id, rules.collect());
        tally.rules = set.rules.len();
        Ok((set, tally))
    }

    /// How many rules it has.
    pub fn count(&self) -> usize {
        self.rules.len()
    }
}

impl<'a> Matched<'a> {
    /// The rule's id.
    pub fn id(&self) -> u32 {
        self.rule.id
    }

    /// What it looks for in an address, if anything.
    pub fn filter(&self) -> Option<&'a str> {
        self.rule.condition.filter()
    }

    /// Its changes to the request's headers.
    pub fn request_changes(&self) -> &'a [HeaderChange] {
        &self.rule.action.request_headers
    }

    /// Its changes to the reply's.
    pub fn response_changes(&self) -> &'a [HeaderChange] {
        &self.rule.action.response_headers
    }
}

/// Decides by all of an extension's sets. `home` is the extension's own address. Without `has_access` to the request's
/// host, it can only block, allow and upgrade.
pub fn decide<'a>(sets: &'a [Arc<RuleSet>], request: &Request, home: &Url, has_access: bool) -> Verdict<'a> {
    let mut matched = matching(sets, request);
    if let Some(page) = request.initiator.filter(|_| request.kind != Kind::MainFrame && !matched.is_empty()) {
        let of_page = matching(sets, &Request::for_page(page, request.tab));
        matched.extend(of_page.into_iter().filter(|it| it.rule.action.r#type == ActionType::AllowAllRequests));
    }
    matched.sort_by_key(|it| std::cmp::Reverse(it.rule.rank()));
    let mut changes = Vec::new();
    for it in matched {
        let Rule { action, condition, .. } = it.rule;
        match action.r#type {
            ActionType::Allow | ActionType::AllowAllRequests => break,
            ActionType::Block => return Verdict::Block(it),
            ActionType::ModifyHeaders | ActionType::Redirect if !has_access => {}
            ActionType::ModifyHeaders => changes.push(it),
            ActionType::Redirect | ActionType::UpgradeScheme => {
                if let Some(target) = action.target(request.url, condition, home).filter(|url| url != request.url) {
                    return Verdict::Redirect(it, target);
                }
            }
        }
    }
    Verdict::Send(changes)
}

/// Whether a rule could use this regular expression.
pub fn is_regex_supported(source: &str) -> bool {
    condition::compile(source, false).is_some()
}

fn matching<'a>(sets: &'a [Arc<RuleSet>], request: &Request) -> Vec<Matched<'a>> {
    let subject = Subject::new(request);
    let of_set = |set: &'a Arc<RuleSet>| {
        let candidates = set.index.candidates(&subject).into_iter().map(|place| &set.rules[place as usize]);
        candidates.filter(|rule| rule.condition.holds(&subject)).map(|rule| Matched { rule, set: &set.id })
    };
    sets.iter().flat_map(of_set).collect()
}
