//! Recognises pages that stand in front of the one that was asked for.

use gleaner_dom::{Dom, Tree, local_name};

use crate::view::View;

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
            has_password |=
                view.shows(node) && view.attribute(node, local_name!("type")).eq_ignore_ascii_case("password");
        } else {
            let names =
                [local_name!("id"), local_name!("class"), local_name!("src")].map(|name| view.attribute(node, name));
            has_challenge |=
                names.iter().any(|name| ["captcha", "challenge", "turnstile"].iter().any(|word| name.contains(word)));
        }
    }
    let is_bare = text.len() < MOST_TEXT / 3;
    let words = (text + &view.dom.title(Dom::DOCUMENT)).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let is_refusal = matches!(view.page.source.status, 202 | 403 | 405 | 429 | 503);
    let is_challenge = is_refusal && (has_challenge || says(&REFUSAL_PHRASES))
        || says(&BOT_PHRASES) && (is_refusal || has_challenge || is_bare);
    if is_challenge && !has_password {
        Some(Wall::Bot)
    } else {
        (has_password || is_bare && says(&LOGIN_PHRASES)).then_some(Wall::Login)
    }
}
