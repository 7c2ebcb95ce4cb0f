//! What every tool says when a document is not the one that was meant, or not all of it.

use gleaner_distill::Wall;
use hyper::StatusCode;

pub const CUT: &str = "The document broke off or hit a limit, so its end is missing.";
pub const DISCARDED: &str = "The scripts left no usable page, so this is the HTML as it was sent.";
pub const PENDING_NAVIGATION: &str =
    "The page asked to move on to pending_navigation, and has not. To go there, read that address.";

/// Nothing, for a success.
pub fn status(status: u16) -> Option<String> {
    let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let reason = reason.map(|reason| format!(" {reason}")).unwrap_or_default();
    (status >= 300).then(|| format!("The site answered {status}{reason}, so this is not the page that was asked for."))
}

pub fn wall(wall: Wall) -> &'static str {
    match wall {
        Wall::Bot => "This is a bot wall: the site refuses programs. Look for another source.",
        Wall::Login => {
            "This is a login wall. If you have an account, open it in a session and sign in with submit_form, or pass auth or a Cookie in headers."
        }
    }
}
