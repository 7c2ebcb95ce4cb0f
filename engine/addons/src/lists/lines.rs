//! Sorts a list's lines into those for the `adblock` crate and those that it lacks, or would take without effect.

use gleaner_dom::select::Selector;

use super::Tally;

/// Options that change a request or its reply. The crate accepts them, but they block nothing.
const MODIFIERS: [&str; 4] = ["csp", "removeparam", "redirect-rule", "tag"];

#[derive(Default)]
pub struct Sorted<'a> {
    /// Selectors for every site that begin with no class or id.
    pub generic: Vec<&'a str>,
    /// Exceptions with `$document`, written as rules that block those pages.
    pub unfiltered: String,
    /// The same for `$elemhide`.
    pub unhidden: String,
}

impl<'a> Sorted<'a> {
    /// Gives the lines that are left for the crate, and the tally of the others.
    pub fn take_in(&mut self, text: &'a str) -> (String, Tally) {
        let (mut plain, mut tally) = (String::with_capacity(text.len()), Tally::default());
        for line in text.split(['\n', '\r']).map(str::trim).filter(|line| !is_remark(line)) {
            match cosmetic(line) {
                Some((_, selector)) if !is_selector(selector) => tally.skip(line),
                Some(("", selector)) if line.starts_with("##") && !selector.starts_with(['.', '#']) => {
                    self.generic.push(selector);
                    tally.rules += 1;
                }
                Some(_) => plain.extend([line, "\n"]),
                None if line.contains(' ') && !line.contains('$') => tally.skip(line),
                None => self.take_in_network_rule(line, &mut plain, &mut tally),
            }
        }
        (plain, tally)
    }

    fn take_in_network_rule(&mut self, line: &str, plain: &mut String, tally: &mut Tally) {
        let Some((pattern, options)) = line.rsplit_once('$') else { return plain.extend([line, "\n"]) };
        let has = |names: &[&str]| options.split(',').any(|it| names.contains(&it.split('=').next().unwrap_or(it)));
        let (frees, unhides) = (has(&["document", "doc"]), has(&["elemhide", "ehide"]));
        match pattern.strip_prefix("@@") {
            _ if has(&MODIFIERS) => tally.skip(line),
            Some(pattern) if frees || unhides => {
                let pages = if frees { &mut self.unfiltered } else { &mut self.unhidden };
                pages.extend([pattern, "$document"]);
                pages.extend(options.split(',').filter(|it| it.starts_with("domain=")).flat_map(|it| [",", it]));
                pages.push('\n');
                // It may be an exception for other types of request too.
                if unhides { tally.rules += 1 } else { plain.extend([line, "\n"]) }
            }
            _ => plain.extend([line, "\n"]),
        }
    }
}

fn is_remark(line: &str) -> bool {
    let is_title = line.starts_with('[') && line.ends_with(']');
    line.is_empty() || line.starts_with('!') || line.starts_with("# ") || line == "#" || is_title
}

/// The sites and the body of a cosmetic rule. Their separator is `##`, or has up to three marks in between.
fn cosmetic(line: &str) -> Option<(&str, &str)> {
    let (sites, rest) = line.split_once('#').filter(|(sites, _)| !sites.contains(['/', '|', '$', '@']))?;
    let (marks, body) = rest.split_once('#').filter(|(marks, _)| marks.bytes().all(|mark| b"@?$%".contains(&mark)))?;
    // What follows the others is a script or a style.
    Some((sites, if marks.contains(['$', '%']) { "" } else { body }))
}

fn is_selector(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
    };
    // The parser would close what is left open, but in a sheet that swallows the rules that follow.
    let is_closed = || Selector::parse(&format!("{text},a:root")).is_ok() && !text.contains("/*");
    is_name(text.strip_prefix(['.', '#']).unwrap_or(text)) || (is_closed() && is_balanced(text))
}

fn is_balanced(text: &str) -> bool {
    let count = |mark| text.matches(mark).count();
    count('(') == count(')') && count('[') == count(']') && count('"').is_multiple_of(2)
}
