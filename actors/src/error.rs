//! Failures, worded for the agent that has to act on them.

use std::borrow::Cow;
use std::fmt;

use gleaner_wire::FILTERED;

const MAX_DETAIL_BYTES: usize = 500;

/// A code for programs, then the cause and the fix. It shows only words that the server wrote; whatever a site can
/// influence, an address too, is kept apart in [`Error::detail`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("error [{code}]: {cause}; {fix}")]
pub struct Error {
    code: Code,
    cause: Cow<'static, str>,
    fix: Cow<'static, str>,
    detail: Option<String>,
    is_lasting: bool,
}

impl Error {
    /// An error whose `cause` and `fix` hold no text from the web.
    pub fn new(code: Code, cause: impl Into<Cow<'static, str>>, fix: impl Into<Cow<'static, str>>) -> Error {
        Error { code, cause: cause.into(), fix: fix.into(), detail: None, is_lasting: false }
    }

    /// Adds text that a site may have chosen, cut to a length fit for a reply.
    pub fn with_detail(mut self, detail: impl Into<String>) -> Error {
        let mut detail = detail.into();
        if detail.len() > MAX_DETAIL_BYTES {
            detail.truncate(detail.floor_char_boundary(MAX_DETAIL_BYTES));
            detail.push('…');
        }
        self.detail = Some(detail);
        self
    }

    /// Replaces the fix, for a caller that knows better.
    pub fn with_fix(self, fix: impl Into<Cow<'static, str>>) -> Error {
        Error { fix: fix.into(), ..self }
    }

    /// Marks a failed fetch that would fail again however long one waited.
    pub(crate) fn lasting(self) -> Error {
        Error { is_lasting: true, ..self }
    }

    /// Whether it may be a host's or the server's trouble of the moment.
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self.code, Code::Timeout | Code::FetchFailed | Code::Busy) && !self.is_lasting
    }

    /// The caller asked for something that makes no sense.
    pub fn bad_input(cause: impl Into<Cow<'static, str>>, fix: impl Into<Cow<'static, str>>) -> Error {
        Error::new(Code::BadInput, cause, fix)
    }

    /// The server has no room for the work just now.
    pub fn busy(cause: impl Into<Cow<'static, str>>) -> Error {
        Error::new(Code::Busy, cause, "try again in a moment")
    }

    /// A filter list or an extension has stopped a request, by this rule.
    pub(crate) fn filtered(rule: String) -> Error {
        Error::new(Code::Blocked, FILTERED, "ask the operator to change the rule").with_detail(rule)
    }

    /// That rule, if it is such an error.
    pub(crate) fn rule(&self) -> Option<&str> {
        self.detail().filter(|_| self.cause == FILTERED)
    }

    /// `what` cannot be done by our own engine.
    pub fn needs_chrome(what: &str) -> Error {
        let fix = "ask the operator to start gleaner with --browser chrome, or with --launch";
        Error::new(Code::NotConfigured, format!("{what} needs Chrome, and none is configured"), fix)
    }

    /// A script did not end, or a promise was not kept.
    pub fn script_overdue() -> Error {
        let fix = "the tab still works, so avoid endless loops and promises that are never kept, or raise --js-timeout";
        Error::new(Code::Timeout, "a script did not finish in time, and was given up", fix)
    }

    /// A bug of ours.
    pub fn internal(cause: impl Into<Cow<'static, str>>) -> Error {
        Error::new(Code::Internal, cause, "try again, and report it as a bug in gleaner")
    }

    /// The call's deadline has passed.
    pub fn deadline() -> Error {
        Error::new(Code::Timeout, "the call ran out of time", "try again, or raise --timeout-tool")
    }

    /// The caller has left.
    pub fn cancelled() -> Error {
        Error::new(Code::Timeout, "the call was cancelled", "call again if the result is still wanted")
    }

    /// The failure of a crawl's seed, from the text that its job's record keeps.
    pub(crate) fn parse(text: &str) -> Error {
        let (name, rest) = text.trim_start_matches("error [").split_once("]: ").unwrap_or(("", text));
        let (cause, fix) = rest.split_once("; ").unwrap_or((rest, "try again"));
        let codes = [Code::Blocked, Code::RobotsDisallowed, Code::Timeout, Code::TooLarge, Code::UnsupportedType];
        let code = codes.into_iter().find(|code| code.as_str() == name).unwrap_or(Code::FetchFailed);
        Error::new(code, cause.to_owned(), fix.to_owned())
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What went wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.fix
    }

    /// Untrusted text that says more. It must be fenced before an agent sees it.
    pub fn detail(&self) -> Option<&str> {
        self.detail.as_deref()
    }
}

/// The kinds of failure. Programs match on their names: add codes, never rename one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Code {
    BadInput,
    UnknownSession,
    SessionExpired,
    NoCurrentPage,
    JsRequired,
    NotConfigured,
    Blocked,
    RobotsDisallowed,
    CursorExpired,
    StaleRef,
    Timeout,
    FetchFailed,
    TooLarge,
    UnsupportedType,
    Busy,
    Internal,
}

impl Code {
    /// The name in replies and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Code::BadInput => "bad_input",
            Code::UnknownSession => "unknown_session",
            Code::SessionExpired => "session_expired",
            Code::NoCurrentPage => "no_current_page",
            Code::JsRequired => "js_required",
            Code::NotConfigured => "not_configured",
            Code::Blocked => "blocked",
            Code::RobotsDisallowed => "robots_disallowed",
            Code::CursorExpired => "cursor_expired",
            Code::StaleRef => "stale_ref",
            Code::Timeout => "timeout",
            Code::FetchFailed => "fetch_failed",
            Code::TooLarge => "too_large",
            Code::UnsupportedType => "unsupported_type",
            Code::Busy => "busy",
            Code::Internal => "internal",
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
