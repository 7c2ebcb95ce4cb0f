//! A keyboard with the US layout. <https://w3c.github.io/uievents-code/>

use gleaner_wire::Gesture;
use serde_json::json;

use super::Inner;
use crate::chrome::connection::Sent;
use crate::{Code, Error};

/// In the order of their bits.
const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];
const SHIFT: u8 = 8;

#[rustfmt::skip]
const NAMED: [(&str, u8); 18] = [
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Shift", 16), ("Control", 17), ("Alt", 18), ("Escape", 27),
    ("PageUp", 33), ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39),
    ("ArrowDown", 40), ("Insert", 45), ("Delete", 46), ("Meta", 91),
];

#[rustfmt::skip]
const PUNCTUATION: [(&str, &str, u8); 12] = [
    (" ", "Space", 32), (";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188), ("-_", "Minus", 189),
    (".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192), ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222),
];

const DIGITS: &str = "0123456789)!@#$%^&*(";

/// The bits of the modifiers that are held.
pub fn bits<S: AsRef<str>>(held: &[S]) -> u8 {
    held.iter()
        .filter_map(|name| MODIFIERS.iter().position(|own| *own == name.as_ref()))
        .fold(0, |bits, place| bits | 1 << place)
}

impl Inner {
    /// The keys go to whatever has the focus.
    pub(super) async fn use_keys(&self, gesture: &Gesture) -> Result<(), Error> {
        match gesture {
            Gesture::KeyDown(chord) | Gesture::KeyPress(chord) => self.press_key(chord).await,
            Gesture::KeyUp(chord) => self.key_event(false, keys_of(chord).0, bits(&keys_of(chord).1)).await.map(drop),
            Gesture::Typing(text) => {
                for character in text.chars() {
                    self.press_key(if character == '\n' { "Enter".to_owned() } else { character.to_string() }.as_str())
                        .await?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Presses and releases a key such as `Enter` or `Control+a`.
    pub(super) async fn press_key(&self, chord: &str) -> Result<(), Error> {
        let (key, held) = keys_of(chord);
        let pastes = match key {
            "v" | "V" => held.contains(&"Control") || held.contains(&"Meta"),
            _ => key == "Insert" && held.contains(&"Shift"),
        };
        if pastes && !self.has_own_clipboard() {
            return Err(Error::new(
                Code::Blocked,
                "the clipboard is the user's or other tenants' too",
                "type the text",
            ));
        }
        let keys = [&held[..], &[key]].concat();
        (0..keys.len()).for_each(|place| _ = self.key_event(true, keys[place], bits(&keys[..=place])));
        let releases = (0..keys.len()).rev().map(|place| self.key_event(false, keys[place], bits(&keys[..place])));
        match releases.collect::<Vec<_>>().pop() {
            Some(last) => last.await.map(drop),
            None => Ok(()),
        }
    }

    /// A browser has one, which with windows is the desktop's.
    fn has_own_clipboard(&self) -> bool {
        let connection = &self.context.connection;
        connection.launched.is_some() && connection.is_headless() && self.context.config.tenants <= 1
    }

    fn key_event(&self, is_down: bool, key: &str, modifiers: u8) -> Sent {
        let (code, number, is_shifted) = place_of(key);
        let text = match key {
            _ if !is_down || modifiers & !SHIFT != 0 => "",
            "Enter" => "\r",
            _ if key.chars().count() == 1 => key,
            _ => "",
        };
        let kind = if !is_down {
            "keyUp"
        } else if text.is_empty() {
            "rawKeyDown"
        } else {
            "keyDown"
        };
        // On macOS it is the menu that does this, which these events pass by.
        let selects_all = is_down && code == "KeyA" && [bits(&["Control"]), bits(&["Meta"])].contains(&modifiers);
        let event = json!({
            "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": number, "text": text,
            "modifiers": modifiers | if is_shifted { SHIFT } else { 0 }, "commands": Vec::from_iter(selects_all.then_some("selectAll")),
        });
        self.send("Input.dispatchKeyEvent", event)
    }
}

/// The key, and the modifiers before it.
fn keys_of(mut chord: &str) -> (&str, Vec<&str>) {
    let mut held = Vec::new();
    while let Some((modifier, rest)) =
        chord.split_once('+').filter(|(first, rest)| MODIFIERS.contains(first) && !rest.is_empty())
    {
        held.push(modifier);
        chord = rest;
    }
    (chord, held)
}

/// A key's code and number, and whether it takes Shift.
fn place_of(key: &str) -> (String, u8, bool) {
    if let Some(&(name, number)) = NAMED.iter().find(|(name, _)| *name == key) {
        return ([name, if MODIFIERS.contains(&name) { "Left" } else { "" }].concat(), number, false);
    }
    match (key.as_bytes(), key.strip_prefix('F').and_then(|number| number.parse::<u8>().ok())) {
        (_, Some(number @ 1..=12)) => (key.to_owned(), 111 + number, false),
        (&[letter], _) if letter.is_ascii_alphabetic() => {
            (format!("Key{}", key.to_uppercase()), letter.to_ascii_uppercase(), letter < b'a')
        }
        ([_], _) if let Some(place) = DIGITS.find(key) => {
            (format!("Digit{}", place % 10), b'0' + place as u8 % 10, place >= 10)
        }
        _ => {
            let found = PUNCTUATION
                .iter()
                .find_map(|&(pair, code, number)| Some((code.to_owned(), number, pair.find(key)? == 1)));
            found.unwrap_or_default()
        }
    }
}
