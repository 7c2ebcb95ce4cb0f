//! The patterns that the `adblock` crate only matches rightly as regular expressions that heed case. It lowers the case
//! of any other, and so turns `\D` into `\d`, and it takes a port for a part of the host's name.

/// `None` for a pattern that it can have as it is.
pub fn as_regex(pattern: &str, heeds_case: bool) -> Option<String> {
    let flags = if heeds_case { "" } else { "(?i)" };
    if let Some(regex) = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        return Some(format!("{flags}{regex}"));
    }
    let rest =
        pattern.strip_prefix("||").filter(|rest| rest.split(['/', '^']).next().is_some_and(|it| it.contains(':')))?;
    let (body, end) = rest.strip_suffix('|').map_or((rest, ""), |body| (body, "$"));
    let body = regex_syntax::escape(body).replace(r"\*", ".*").replace(r"\^", r"([^\w.%-]|$)");
    Some(format!(r"{flags}^\w+://([^/?#]*\.)?{body}{end}"))
}
