//! Sorts a list's lines into those for the `adblock` crate and those that it lacks, or would take without effect.

use std::collections::{HashMap, HashSet};

use adblock::lists::{ParseOptions, parse_filter};
use gleaner_dom::select::Selector;
use gleaner_dom::style::split_rules;

use super::{Tally, pattern};

/// The crate accepts these options, but a rule that has one blocks nothing.
const INERT: [&str; 5] = ["csp", "removeparam", "redirect-rule", "tag", "to"];
const TYPES: [&str; 9] =
    ["document", "other", "ping", "script", "stylesheet", "subdocument", "websocket", "xhr", "xmlhttprequest"];
/// What holds here, of the things that `!#if` asks about.
const FACTS: [&str; 3] = ["cap_user_stylesheet", "env_chromium", "true"];

#[derive(Default)]
pub struct Sorted<'a> {
    /// Selectors for every site that are more than a class or an id. The crate misfiles some of those.
    pub generic: Vec<&'a str>,
    /// Selectors that an exception for every site has switched off.
    pub spared: HashSet<String>,
    /// Exceptions with `$document`, written as rules that block those pages.
    pub unfiltered: String,
    /// The same for `$elemhide`.
    pub unhidden: String,
    /// For each rule that has been rewritten, its line.
    pub originals: HashMap<String, String>,
}

impl<'a> Sorted<'a> {
    /// Gives the lines that are left for the crate, and the tally of the others.
    pub fn take_in(&mut self, text: &'a str) -> (String, Tally) {
        let (mut plain, mut tally) = (String::with_capacity(text.len()), Tally::default());
        // Lists that have been joined have a byte-order mark where each began.
        let lines = text.split(['\n', '\r']).map(|line| line.trim().trim_start_matches('\u{feff}'));
        let mut conditions = Vec::new();
        for line in lines.filter(|line| is_in_force(line, &mut conditions) && !is_remark(line)) {
            match cosmetic(line) {
                Some((.., selector)) if !is_selector(selector) => tally.skip(line),
                Some(("" | "*", marks, selector)) if marks.contains('@') => {
                    self.spared.insert(selector.to_owned());
                    tally.rules += 1;
                }
                Some(("" | "*", _, selector)) if selector.strip_prefix(['.', '#']).is_some_and(is_name) => {
                    plain.extend(["##", selector, "\n"]);
                }
                Some(("" | "*", _, selector)) => {
                    self.generic.push(selector);
                    tally.rules += 1;
                }
                Some(_) => plain.extend([line, "\n"]),
                None => match self.take_in_network_rule(line, &mut plain) {
                    Some(own) => tally.rules += own,
                    None => tally.skip(line),
                },
            }
        }
        (plain, tally)
    }

    /// Gives how many rules it has made that the crate will not count, or `None` if the line is of no use.
    fn take_in_network_rule(&mut self, line: &str, plain: &mut String) -> Option<usize> {
        let (mark, rule) = line.split_at(if line.starts_with("@@") { 2 } else { 0 });
        let is_regex_alone = rule.starts_with('/') && rule.ends_with('/');
        let (pattern, options) = rule.rsplit_once('$').filter(|_| !is_regex_alone).unwrap_or((rule, ""));
        // A line of a hosts file, or one that was cut short and would match everything.
        if pattern.contains([' ', '\t', '\0']) || (options.is_empty() && pattern.trim_matches(['|', '*']).is_empty()) {
            return None;
        }
        let regex = pattern::as_regex(pattern, options.contains("match-case"));
        if regex.is_none() && options.is_empty() {
            plain.extend([line, "\n"]);
            return Some(0);
        }

        let mut options = Vec::from_iter(options.split(',').filter(|option| !option.is_empty()));
        let has = |options: &[&str], names: &[&str]| {
            options.iter().any(|option| names.contains(&option.split('=').next().unwrap_or_default()))
        };
        if has(&options, &INERT) || regex.as_ref().is_some_and(|it| regex_syntax::parse(it).is_err()) {
            return None;
        } else if has(&options, &TYPES) {
            options.retain(|option| *option != "popup");
        }
        options.extend((regex.is_some() && !has(&options, &["match-case"])).then_some("match-case"));
        let pattern = regex.map_or(pattern.to_owned(), |regex| format!("/{regex}/"));
        let (frees, unhides) = (has(&options, &["document", "doc"]), has(&options, &["elemhide", "ehide"]));
        if !mark.is_empty() && (frees || unhides) {
            let others = options.iter().filter(|it| !matches!(**it, "document" | "doc" | "elemhide" | "ehide"));
            let page_rule = others.fold(format!("{pattern}$document"), |rule, option| rule + "," + option);
            parse_filter(&page_rule, false, ParseOptions::default()).ok()?;
            if frees { &mut self.unfiltered } else { &mut self.unhidden }.extend([&page_rule, "\n"]);
            if unhides {
                return Some(1);
            }
        }
        let written = format!("{mark}{pattern}${}", options.join(","));
        plain.extend([&written, "\n"]);
        self.originals.extend((written != line).then(|| (written, line.to_owned())));
        Some(0)
    }
}

/// Follows `!#if`, `!#else` and `!#endif`. `conditions` says of each open one whether its branch is taken.
fn is_in_force(line: &str, conditions: &mut Vec<bool>) -> bool {
    match line.strip_prefix("!#").map(|rest| rest.split_once(' ').unwrap_or((rest, ""))) {
        Some(("if", test)) => conditions.push(holds(test)),
        Some(("else", _)) => conditions.last_mut().into_iter().for_each(|is_taken| *is_taken = !*is_taken),
        Some(("endif", _)) => _ = conditions.pop(),
        _ => {}
    }
    // No list nests them deeply, and a line must not cost as much as all that are open.
    conditions.iter().rev().take(16).all(|is_taken| *is_taken)
}

/// Works out each pair of parentheses as it closes.
fn holds(test: &str) -> bool {
    let term_holds = |term: &str| {
        let name = term.trim_matches(['!', ' ']);
        FACTS.contains(&name) != term.trim_start().starts_with('!')
    };
    let plain_holds = |plain: &str| plain.split("||").any(|all| all.split("&&").all(term_holds));
    let (mut plain, mut starts) = (String::new(), Vec::new());
    for character in test.chars() {
        match character {
            '(' => starts.push(plain.len()),
            ')' if let Some(start) = starts.pop() => {
                let group = plain.split_off(start);
                plain += if plain_holds(&group) { "true" } else { "false" };
            }
            _ => plain.push(character),
        }
    }
    plain_holds(&plain)
}

fn is_remark(line: &str) -> bool {
    let is_title = line.starts_with('[') && line.ends_with(']');
    line.is_empty() || line.starts_with('!') || line.starts_with("# ") || line == "#" || is_title
}

/// The sites, the marks and the selector of a cosmetic rule. Its separator is `##`, or has marks in between.
fn cosmetic(line: &str) -> Option<(&str, &str, &str)> {
    let (sites, rest) = line.split_once('#').filter(|(sites, _)| !sites.contains(['/', '|', '$', '@']))?;
    let (marks, body) = rest.split_once('#').filter(|(marks, _)| marks.bytes().all(|mark| b"@?$%".contains(&mark)))?;
    // What follows the others is a script or a style.
    Some((sites, marks, if marks.contains(['$', '%']) { "" } else { body }))
}

pub fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
}

fn is_selector(text: &str) -> bool {
    // The parser closes what is left open, but in a sheet that would swallow the rules that follow.
    let is_closed = || split_rules(&format!("{text}{{}}a{{}}")).len() == 2;
    is_name(text.strip_prefix(['.', '#']).unwrap_or(text)) || (Selector::parse(text).is_ok() && is_closed())
}
