//! A field's `pattern`, outside the script engine.
//!
//! A page's expression must not backtrack in the server, so it is rewritten for an engine that cannot. One that has no
//! exact counterpart there is not checked, and neither is one that a browser would ignore: the site has the last word.

use std::iter::Peekable;
use std::str::Chars;

use regex_automata::meta::Regex;

const LONGEST_PATTERN: usize = 1000;
const LONGEST_VALUE: usize = 4096;
const MOST_PROGRAM_BYTES: usize = 256 << 10;

type Source<'a> = Peekable<Chars<'a>>;

/// Whether a browser would certainly refuse `value`.
pub fn refuses(pattern: &str, value: &str) -> bool {
    let is_checked = pattern.len() <= LONGEST_PATTERN && (1..=LONGEST_VALUE).contains(&value.len());
    is_checked && compile(pattern).is_some_and(|whole| !whole.is_match(value))
}

fn compile(pattern: &str) -> Option<Regex> {
    let (mut source, mut rewritten) = (pattern.chars().peekable(), String::new());
    while let Some(next) = source.next() {
        match next {
            '\\' => rewritten += &escape(&mut source, "")?.written(),
            '[' => rewritten += &class(&mut source)?,
            '?' if rewritten.ends_with('(') && !matches!(source.peek(), Some(':' | '<')) => return None,
            ']' => return None,
            _ => rewritten.push(next),
        }
    }
    // It must hold up by itself, before it is anchored.
    regex_syntax::parse(&rewritten).ok()?;
    let limits = Regex::config().nfa_size_limit(Some(MOST_PROGRAM_BYTES));
    Regex::builder().configure(limits).build(&format!("^(?:{rewritten})$")).ok()
}

enum Atom {
    Character(char),
    Set(String),
}

impl Atom {
    fn written(self) -> String {
        match self {
            Atom::Character(character) => format!("\\x{{{:x}}}", u32::from(character)),
            Atom::Set(set) => set,
        }
    }
}

/// What follows a backslash. JavaScript's digits and word characters are ASCII.
fn escape(source: &mut Source, also_literal: &str) -> Option<Atom> {
    let set = |set: &str| Some(Atom::Set(set.to_owned()));
    match source.next()? {
        'd' => set("[0-9]"),
        'D' => set("[^0-9]"),
        'w' => set("[0-9A-Za-z_]"),
        'W' => set("[^0-9A-Za-z_]"),
        's' => set(r"[\s\x{feff}--\x{85}]"),
        'S' => set(r"[^\s\x{feff}--\x{85}]"),
        letter @ ('p' | 'P') if source.peek() == Some(&'{') => {
            set(&format!("\\{letter}{}}}", source.take_while(|&it| it != '}').collect::<String>()))
        }
        letter @ ('x' | 'u') => {
            let digits: String = source.take(if letter == 'x' { 2 } else { 4 }).collect();
            char::from_u32(u32::from_str_radix(&digits, 16).ok()?).map(Atom::Character)
        }
        other => (r"^$\.*+?()[]{}|/".contains(other) || also_literal.contains(other)).then_some(Atom::Character(other)),
    }
}

/// What follows a `[`. The flag `v`, which browsers use, refuses much there that is common, such as a last `-`.
fn class(source: &mut Source) -> Option<String> {
    let mut class = String::from(if source.next_if_eq(&'^').is_some() { "[^" } else { "[" });
    loop {
        let first = member(source)?;
        let is_range = matches!(first, Atom::Character(_)) && source.next_if_eq(&'-').is_some();
        class += &first.written();
        if is_range {
            let last @ Atom::Character(_) = member(source)? else { return None };
            class.extend(["-", &last.written()]);
        }
        if source.next_if_eq(&']').is_some() {
            return Some(class + "]");
        }
    }
}

fn member(source: &mut Source) -> Option<Atom> {
    match source.next()? {
        '\\' => escape(source, "&-!#%,:;<=>@`~"),
        '(' | ')' | '[' | ']' | '{' | '}' | '/' | '-' | '|' => None,
        mark if "&!#$%*+,.:;<=>?@^`~".contains(mark) && source.peek() == Some(&mark) => None,
        character => Some(Atom::Character(character)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_value_must_fit_by_javascripts_rules() {
        for (pattern, fitting, unfitting) in [
            (r"\d{5}(-\d{4})?", "12345-6789", "123456"),
            (r"\d+", "12", "١٢"),
            ("pear|plum", "plum", "pearl"),
            (r"[\w\-.]+", "a-b.c", "é"),
            (r"[^\s\d]\S", "ab", " b"),
            (r"^\p{L}+\u0021$", "Zoë!", "Z0ë!"),
            (r"\(?[A-Z]\)", "(A)", "(a)"),
        ] {
            assert!(!refuses(pattern, fitting) && !refuses(pattern, "") && refuses(pattern, unfitting), "{pattern}");
        }
    }

    #[test]
    fn a_pattern_that_is_invalid_or_needs_backtracking_refuses_nothing() {
        for pattern in ["[a-z-]", r"[\w-.]", "[(]", "a)(b", r"a\-b", "(?i)a", "[", r"(?=a)a", r"(a)\1", "(a{999}){999}"]
        {
            assert!(!refuses(pattern, "!"), "{pattern}");
        }
        assert!(refuses("(a+)+b", &"a".repeat(LONGEST_VALUE)));
    }
}
