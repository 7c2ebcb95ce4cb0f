//! Keys as agents write them, to keys as browsers name them.

use gleaner_actors::Error;

use crate::tools::nearest;

const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];

const NAMED: &str = "Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft \
    ArrowRight F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 Alt Control Meta Shift";

const ALIASES: [(&str, &str); 11] = [
    ("space", " "),
    ("return", "Enter"),
    ("esc", "Escape"),
    ("del", "Delete"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("controlormeta", "Control"),
];

/// A key after any modifiers, such as `Control+a`.
pub fn chord(written: &str) -> Result<String, Error> {
    let (mut chord, mut rest) = (String::new(), written);
    for _ in MODIFIERS {
        let Some((first, key)) = rest.split_once('+').filter(|(_, key)| !key.is_empty()) else { break };
        let Some(modifier) = named(first).filter(|name| MODIFIERS.contains(name)) else { break };
        chord.extend([modifier, "+"]);
        rest = key;
    }
    let by_code = ["Key", "Digit"]
        .iter()
        .find_map(|start| rest.strip_prefix(start))
        .filter(|it| it.len() == 1)
        .map(str::to_lowercase);
    let rest = by_code.as_deref().unwrap_or(rest);
    let is_character = rest.chars().count() == 1 && !rest.starts_with(char::is_control);
    let key = if is_character { Some(rest) } else { named(rest) };
    key.map(|key| chord + key).ok_or_else(|| {
        let fix = match nearest(rest, NAMED.split(' ')) {
            Some(near) => format!("did you mean {near:?}?"),
            None => "pass one character, or a name such as Escape, ArrowDown or Control+a; text is typed, not pressed"
                .into(),
        };
        Error::bad_input("key is not the name of a key", fix)
    })
}

fn named(written: &str) -> Option<&'static str> {
    let mut known = NAMED.split(' ').map(|name| (name, name)).chain(ALIASES);
    known.find(|(name, _)| name.eq_ignore_ascii_case(written.trim())).map(|(_, key)| key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_get_their_standard_names() {
        let cases =
            [("enter", "Enter"), ("Space", " "), ("+", "+"), ("ctrl+shift+K", "Control+Shift+K"), ("alt++", "Alt++")];
        for (written, expected) in cases {
            assert_eq!(chord(written).unwrap(), expected);
        }
        assert_eq!(chord("Escap").unwrap_err().fix(), "did you mean \"Escape\"?");
        assert!(["hello", "a+b", "Control+", "\0"].iter().all(|written| chord(written).is_err()));
    }
}
