//! Which requests a rule is for.

use std::iter::successors;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Position;

use super::url_filter;
use crate::request::{Kind, Request, host_of};

const METHODS: [&str; 9] = ["connect", "delete", "get", "head", "options", "other", "patch", "post", "put"];
const LARGEST_REGEX: usize = 256 << 10;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub url_filter: Option<String>,
    pub regex_filter: Option<String>,
    is_url_filter_case_sensitive: bool,
    pub request_domains: Option<Domains>,
    excluded_request_domains: Domains,
    #[serde(alias = "domains")]
    pub initiator_domains: Option<Domains>,
    #[serde(alias = "excludedDomains")]
    excluded_initiator_domains: Domains,
    top_domains: Option<Domains>,
    excluded_top_domains: Domains,
    domain_type: Option<Party>,
    pub resource_types: Option<Vec<Kind>>,
    excluded_resource_types: Option<Vec<Kind>>,
    request_methods: Option<Vec<String>>,
    excluded_request_methods: Vec<String>,
    tab_ids: Option<Vec<i32>>,
    excluded_tab_ids: Vec<i32>,
    response_headers: Option<IgnoredAny>,
    excluded_response_headers: Option<IgnoredAny>,
    /// Made when a request first gets this far.
    #[serde(skip)]
    regex: OnceLock<Option<Box<Regex>>>,
}

/// Sorted, since one rule may list tens of thousands.
#[derive(Default, Deserialize)]
pub struct Domains(pub Vec<Box<str>>);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Party {
    FirstParty,
    ThirdParty,
}

/// A request, with what many rules ask about it.
pub struct Subject<'a> {
    request: &'a Request<'a>,
    pub lowered: String,
    pub host: &'a str,
    pub initiator: Option<&'a str>,
    party: Party,
}

impl<'a> Subject<'a> {
    pub fn new(request: &'a Request) -> Subject<'a> {
        Subject {
            request,
            lowered: request.url.as_str().to_ascii_lowercase(),
            host: host_of(request.url),
            initiator: request.initiator.map(host_of),
            party: if request.is_third_party() { Party::ThirdParty } else { Party::FirstParty },
        }
    }
}

impl Domains {
    fn cover(&self, host: Option<&str>) -> bool {
        let has = |domain: &str| self.0.binary_search_by(|own| (**own).cmp(domain)).is_ok();
        !self.0.is_empty() && host.is_some_and(|host| domains_of(host).any(has))
    }
}

/// A host and each domain above it.
pub fn domains_of(host: &str) -> impl Iterator<Item = &str> {
    successors(Some(host), |name| Some(name.split_once('.')?.1))
}

pub fn compile(source: &str, is_case_sensitive: bool) -> Option<Regex> {
    RegexBuilder::new(source).unicode(false).case_insensitive(!is_case_sensitive).size_limit(LARGEST_REGEX).build().ok()
}

impl Condition {
    /// Puts it in the form that is matched, or says what is wrong with it.
    pub fn prepare(&mut self, is_thorough: bool) -> Result<(), &'static str> {
        let listed = [&mut self.request_domains, &mut self.initiator_domains, &mut self.top_domains];
        let has_empty_list = listed.iter().any(|list| list.as_ref().is_some_and(|it| it.0.is_empty()));
        let excluded =
            [&mut self.excluded_request_domains, &mut self.excluded_initiator_domains, &mut self.excluded_top_domains];
        for Domains(list) in listed.into_iter().flatten().chain(excluded) {
            list.iter_mut().for_each(|domain| domain.make_ascii_lowercase());
            list.sort_unstable();
        }
        if let Some(filter) = self.url_filter.as_mut().filter(|_| !self.is_url_filter_case_sensitive) {
            filter.make_ascii_lowercase();
        }
        if self.url_filter.is_some() && self.regex_filter.is_some() {
            Err("has both urlFilter and regexFilter")
        } else if self.filter().is_some_and(|it| it.is_empty() || !it.is_ascii() || it.starts_with("||*")) {
            Err("has a filter that is empty, is not ASCII or begins with ||*")
        } else if has_empty_list || self.resource_types.as_ref().is_some_and(Vec::is_empty) {
            Err("has an empty list of domains or types")
        } else if self.response_headers.is_some() || self.excluded_response_headers.is_some() {
            Err("has a condition on the reply's headers, which is not supported")
        } else if self.request_methods.iter().flatten().any(|method| !METHODS.contains(&method.as_str())) {
            Err("names a method that is not known")
        } else if self
            .resource_types
            .iter()
            .flatten()
            .any(|kind| self.excluded_resource_types.iter().flatten().any(|it| it == kind))
        {
            Err("both includes and excludes a type")
        } else if self.regex_filter.as_ref().is_some_and(|source| match is_thorough {
            true => self.regex().is_none(),
            false => regex_syntax::ast::parse::Parser::new().parse(source).is_err(),
        }) {
            Err("has a regexFilter that is not valid or is too large")
        } else {
            Ok(())
        }
    }

    pub fn filter(&self) -> Option<&str> {
        self.url_filter.as_deref().or(self.regex_filter.as_deref())
    }

    pub fn regex(&self) -> Option<&Regex> {
        let make = || compile(self.regex_filter.as_ref()?, self.is_url_filter_case_sensitive).map(Box::new);
        self.regex.get_or_init(make).as_deref()
    }

    pub fn holds(&self, subject: &Subject) -> bool {
        let Subject { request: &Request { kind, method, tab, .. }, host, initiator, party, .. } = *subject;
        let has_kind = match (&self.resource_types, &self.excluded_resource_types) {
            (Some(kinds), _) => kinds.contains(&kind),
            (None, Some(excluded)) => !excluded.contains(&kind),
            (None, None) => kind != Kind::MainFrame,
        };
        let has_method = |methods: &Vec<String>| methods.iter().any(|own| own.eq_ignore_ascii_case(method));
        let allows = |listed: &Option<Domains>, excluded: &Domains, host| {
            listed.as_ref().is_none_or(|listed| listed.cover(host)) && !excluded.cover(host)
        };
        has_kind
            && self.domain_type.is_none_or(|own| own == party)
            && self.request_methods.as_ref().is_none_or(has_method)
            && !has_method(&self.excluded_request_methods)
            && self.tab_ids.as_ref().is_none_or(|tabs| tabs.contains(&tab))
            && !self.excluded_tab_ids.contains(&tab)
            && allows(&self.request_domains, &self.excluded_request_domains, Some(host))
            && allows(&self.initiator_domains, &self.excluded_initiator_domains, initiator)
            && allows(
                &self.top_domains,
                &self.excluded_top_domains,
                initiator.filter(|_| kind != Kind::MainFrame).or(Some(host)),
            )
            && self.fits_address(subject)
    }

    fn fits_address(&self, Subject { request, lowered, .. }: &Subject) -> bool {
        let url = request.url;
        if let Some(filter) = &self.url_filter {
            let host = url[..Position::BeforeHost].len()..url[..Position::AfterHost].len();
            let text = if self.is_url_filter_case_sensitive { url.as_str() } else { lowered };
            return url_filter::matches(filter, text.as_bytes(), host);
        }
        self.regex_filter.is_none() || self.regex().is_some_and(|regex| regex.is_match(url.as_str().as_bytes()))
    }
}
