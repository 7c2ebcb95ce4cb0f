//! Whether a value that nothing explains may be kept in a route. It must be the site's own choice: the same for every
//! visitor, on every day, in every build.

use std::collections::HashSet;

use gleaner_policy::mask::is_secret_name;
use memchr::memmem;

use super::slots::{Place, Slot};
use crate::{effects, words};

const ONE_TIME: &str = "a request depends on a one-time value, a token or a build's hash";
const UNEXPLAINED: &str = "a request has a value that comes from neither the address, a reply nor the code";

/// Where a value may have come from.
pub struct Origins<'a> {
    /// The page's scripts.
    pub code: &'a str,
    pub html: &'a str,
    /// The values in the replies so far, in lower case.
    pub replied: HashSet<String>,
    pub is_signed_in: bool,
}

impl Origins<'_> {
    pub fn is_in_code(&self, text: &str) -> bool {
        memmem::find(self.code.as_bytes(), text.as_bytes()).is_some()
    }

    /// Whether the code has it together with its name, as a programmer would write it.
    pub fn is_written_out(&self, Slot { place, name, text, .. }: &Slot) -> bool {
        match place {
            Place::Path => [format!("/{text}"), format!("{text}/")].iter().any(|it| self.is_in_code(it)),
            _ => {
                let joints = ["=", ":\"", ":'", ": \"", ": '", "\":\"", "\": \"", "\",\"", "\", \"", "', '"];
                let is_joint = |at: usize| {
                    let before = &self.code[..at];
                    joints.iter().any(|joint| before.strip_suffix(joint).is_some_and(|start| start.ends_with(name)))
                };
                !text.is_empty() && memmem::find_iter(self.code.as_bytes(), text).any(is_joint)
            }
        }
    }

    /// Whether a constant might have been worked out from the address, as by a table.
    pub fn is_doubtful(&self, slot: &Slot) -> bool {
        let is_word = slot.text.contains(char::is_alphabetic) && effects::of_graphql(slot.text).is_none();
        is_word
            && matches!(slot.place, Place::Query | Place::Body)
            && slot.name != "operationName"
            && !self.is_written_out(slot)
    }

    pub fn check(&self, slot: &Slot) -> Result<(), &'static str> {
        let &Slot { place, name, text, .. } = slot;
        if name == "query" && effects::of_graphql(text).is_some() {
            let mut strings = text.split('"').skip(1).step_by(2);
            return strings.try_for_each(|text| self.check(&Slot { name: "", text, ..*slot }));
        } else if matches!(text, "" | "true" | "false") || (place == Place::Path && words::is_version(text)) {
            return Ok(());
        }
        let (is_named, is_small) = (place != Place::Path, words::is_number(text) && text.len() <= 3);
        let is_in = |source| words::find_whole(source, text).is_some();
        // What the HTML brings may be this visitor's alone.
        let may_be_own = self.is_signed_in || place == Place::Header || is_in(self.html);
        let is_guarded = words::has_any(name, "token nonce csrf xsrf authorization signature hash build")
            || (is_secret_name(name) && (words::has_digit(text) || may_be_own) && !is_small)
            || (is_small && words::has_any(name, "day week month hour minute"));
        if words::is_opaque(text) || (is_named && is_guarded) {
            return Err(ONE_TIME);
        } else if is_named && may_be_own && words::is_personal(name) {
            return Err("a request has a value that may be personal");
        }
        let (is_written_out, is_replied) = (self.is_written_out(slot), self.replied.contains(&text.to_lowercase()));
        let is_own = match () {
            () if is_written_out => {
                !(self.is_signed_in && is_replied && place == Place::Path && words::has_digit(text))
            }
            () if is_small => is_named && !words::has_any(name, "id"),
            () if words::has_digit(text) => is_in(self.code) && !is_in(self.html) && !is_replied,
            () if self.is_signed_in => is_named && is_in(self.code) && !is_replied,
            () => is_in(self.code) || !(is_in(self.html) || is_replied),
        };
        is_own.then_some(()).ok_or(UNEXPLAINED)
    }
}
