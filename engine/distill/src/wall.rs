//! Recognises pages that stand in front of the one that was asked for.

use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};

use crate::view::View;
use crate::without_targets;

/// What keeps the reader from the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wall {
    /// A challenge or a refusal aimed at programs.
    Bot,
    /// A demand to sign in.
    Login,
}

/// A page with more text has something to read, whatever else it asks.
const MOST_TEXT: usize = 1500;
const BARE_TEXT: usize = MOST_TEXT / 3;

/// What a sign-in page that does not call itself one may say beside its labels.
const MOST_PROSE: usize = 400;
/// With this much to read elsewhere, a form in a page's margins is only an offer.
const LEAST_CONTENT: usize = 40;
const LONGEST_LABEL: usize = 80;

/// What challenges and refusals say.
const BOT_PHRASES: [&str; 20] = [
    "verify you are human",
    "verify that you are human",
    "verifying you are human",
    "confirm you are human",
    "you are a human",
    "are you a robot",
    "not a robot",
    "not a bot",
    "checking your browser",
    "checking if the site connection is secure",
    "enable javascript and cookies to continue",
    "unusual traffic",
    "automated access",
    "automated requests",
    "you have been blocked",
    "complete the security check",
    "solve the captcha",
    "complete the captcha",
    "press & hold",
    "press and hold",
];

/// These count only in a refusal.
const REFUSAL_PHRASES: [&str; 5] =
    ["just a moment", "attention required", "captcha", "request blocked", "request unsuccessful"];

const LOGIN_PHRASES: [&str; 8] = [
    "log in to continue",
    "sign in to continue",
    "log in to view",
    "sign in to view",
    "must be logged in",
    "must be signed in",
    "login required",
    "sign in required",
];

const SIGN_IN: [&str; 7] = ["sign in", "sign-in", "signin", "log in", "log-in", "login", "log on"];
const SIGN_OUT: [&str; 5] = ["sign out", "signout", "log out", "logout", "log off"];

/// A wall is a page with little text, and words, controls or a status that ask for something first.
pub(crate) fn recognise(view: View) -> Option<Wall> {
    let (mut text, mut has_password, mut has_challenge) = (String::new(), false, false);
    for node in view.page.subtree(Dom::DOCUMENT) {
        if let Some(own) = view.text(node) {
            text.extend(own.split_whitespace().take(MOST_TEXT).flat_map(|word| [word, " "]));
            if text.len() > MOST_TEXT {
                return None;
            }
        } else if view.dom.is(node, &local_name!("input")) {
            has_password |= is_password(view, node);
        } else {
            let names =
                [local_name!("id"), local_name!("class"), local_name!("src")].map(|name| view.attribute(node, name));
            has_challenge |=
                names.iter().any(|name| ["captcha", "challenge", "turnstile"].iter().any(|word| name.contains(word)));
        }
    }
    let is_bare = text.len() < BARE_TEXT;
    let words = (text + &view.dom.title(Dom::DOCUMENT)).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let status = view.page.source.status;
    let is_refusal = matches!(status, 202 | 403 | 405 | 429 | 503);
    let is_challenge = is_refusal && (has_challenge || says(&REFUSAL_PHRASES))
        || says(&BOT_PHRASES) && (is_refusal || has_challenge || is_bare);
    if is_challenge && !has_password {
        return Some(Wall::Bot);
    }
    let is_login = is_bare && says(&LOGIN_PHRASES)
        || has_password && (matches!(status, 401 | 403) || asks_to_sign_in(view, MOST_PROSE));
    is_login.then_some(Wall::Login)
}

/// Whether a page of which only the title and the Markdown are left was a login wall.
pub fn reads_as_login_wall(title: &str, markdown: &str) -> bool {
    // Addresses may be most of it.
    let Some(text) = (markdown.len() <= 8 * MOST_TEXT).then(|| without_targets(markdown).to_lowercase()) else {
        return false;
    };
    let heading = text.lines().next().and_then(|line| line.strip_prefix("# ")).unwrap_or_default();
    let is_named = names_sign_in(title) || names_sign_in(heading);
    let is_bare = text.len() < BARE_TEXT;
    is_named && (is_bare || text.len() <= MOST_TEXT && text.contains("password"))
        || is_bare && LOGIN_PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// Whether signing in is what the page is for: it has a password field, and either calls itself a sign-in, or has a
/// form for one in the place of its content with no more than `most_prose` bytes around it.
pub(crate) fn asks_to_sign_in(view: View, most_prose: usize) -> bool {
    let (mut is_named, mut is_signed_in) = (names_sign_in(&view.dom.title(Dom::DOCUMENT)), false);
    let (mut passwords, mut prose, mut main_prose) = (Vec::new(), 0, 0);
    let mut places = vec![Place::default()];
    for edge in view.page.walk(Dom::DOCUMENT) {
        let Edge::Open(node) = edge else {
            places.pop();
            continue;
        };
        let place = places.last().copied().unwrap_or_default().within(view, node);
        places.push(place);
        let label = || view.short_text(node, LONGEST_LABEL).unwrap_or_default().to_lowercase();
        match view.dom.tag(node) {
            _ if is_password(view, node) => passwords.push((node, place)),
            Some(&local_name!("h1")) => is_named |= names_sign_in(&label()),
            Some(&local_name!("a") | &local_name!("button")) => is_signed_in |= SIGN_OUT.contains(&label().as_str()),
            _ if place.is_aside || place.is_label => {}
            _ => {
                let length = view.text(node).map_or(0, |text| text.split_whitespace().map(|it| it.len() + 1).sum());
                prose += length;
                main_prose += if place.is_main { length } else { 0 };
            }
        }
    }
    let is_beside_content = |place: &Place| match place.is_aside {
        true => prose >= LEAST_CONTENT,
        false => !place.is_main && main_prose >= LEAST_CONTENT,
    };
    // A form that sets a password asks for it twice, or says that it is a new one.
    let mut forms = passwords.chunk_by(|left, right| left.1.form == right.1.form);
    let has_form = forms
        .any(|fields| matches!(fields, [(field, place)] if !is_new(view.dom, *field) && !is_beside_content(place)));
    is_named && !passwords.is_empty() || has_form && !is_signed_in && prose <= most_prose
}

/// Whether `form` asks for one password that its user already has.
pub fn is_sign_in_form(dom: &Dom, form: NodeId) -> bool {
    let mut passwords = dom.form_controls(form).filter(|&control| dom.control_type(control) == "password");
    passwords.next().is_some_and(|field| !is_new(dom, field)) && passwords.next().is_none()
}

/// What a node is inside.
#[derive(Clone, Copy, Default)]
struct Place {
    form: Option<NodeId>,
    is_main: bool,
    /// In what surrounds the content.
    is_aside: bool,
    /// In a link, a heading or the words of a control.
    is_label: bool,
}

impl Place {
    fn within(self, view: View, node: NodeId) -> Place {
        match (view.dom.tag(node).map_or("", |tag| tag), view.attribute(node, local_name!("role"))) {
            ("form", _) => Place { form: Some(node), ..self },
            ("main" | "article", _) | (_, "main") => Place { is_main: true, ..self },
            ("header" | "footer" | "nav" | "aside", _)
            | (_, "banner" | "contentinfo" | "navigation" | "complementary") => Place { is_aside: true, ..self },
            ("a" | "button" | "label" | "legend" | "select" | "h1" | "h2" | "h3", _) => {
                Place { is_label: true, ..self }
            }
            _ => self,
        }
    }
}

fn is_password(view: View, node: NodeId) -> bool {
    view.dom.is(node, &local_name!("input")) && view.dom.control_type(node) == "password" && view.shows(node)
}

fn is_new(dom: &Dom, field: NodeId) -> bool {
    dom.attribute_named(field, "autocomplete").is_some_and(|it| it.contains("new-password"))
}

/// Such as `Sign in to Acme` or `Acme | Member login`, but not `How to log in faster`.
fn names_sign_in(title: &str) -> bool {
    let title = title.to_lowercase().replace(" - ", "|");
    title.split(['|', '·', '–', '—', ':']).map(str::trim).any(|part| {
        SIGN_IN.iter().any(|name| {
            let is_first = part.strip_prefix(name).is_some_and(|rest| {
                rest.is_empty()
                    || [" to ", " with ", " or ", " page", " required"].iter().any(|it| rest.starts_with(it))
            });
            let before = part.strip_suffix(name).filter(|before| before.ends_with(' '));
            is_first || before.is_some_and(|before| before.split_whitespace().count() <= 2)
        })
    })
}
