//! What a page logs and throws, within bounds.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use gleaner_dom::{ConsoleLevel, ConsoleMessage};
use gleaner_wire::{FILTERED, Prompt, PromptKind};

const MOST_MESSAGES: usize = 200;
const MOST_ERRORS: usize = 20;
const MOST_PROMPTS: usize = 10;
const LONGEST_MESSAGE: usize = 1000;
const LONGEST_ERROR: usize = 300;

#[derive(Default)]
pub struct Console {
    /// How many exceptions have gone uncaught.
    pub reported: Cell<usize>,
    messages: RefCell<Vec<ConsoleMessage>>,
    errors: RefCell<Vec<String>>,
    prompts: RefCell<Vec<Prompt>>,
    missing: RefCell<BTreeMap<&'static str, usize>>,
}

impl Console {
    pub fn log(&self, level: ConsoleLevel, text: &str) {
        let mut messages = self.messages.borrow_mut();
        if messages.len() < MOST_MESSAGES {
            messages.push(ConsoleMessage { level, text: shortened(text, LONGEST_MESSAGE) });
        }
    }

    /// Logs a failure that may have cost the page some of its content, unless a filter meant it to.
    pub fn error(&self, text: &str) {
        self.log(ConsoleLevel::Error, text);
        if text.ends_with(FILTERED) {
            return;
        }
        let (mut errors, text) = (self.errors.borrow_mut(), shortened(text, LONGEST_ERROR));
        if errors.len() < MOST_ERRORS && !errors.contains(&text) {
            errors.push(text);
        }
    }

    /// Notes what a person would have been asked or told.
    pub fn prompt(&self, kind: PromptKind, message: &str) {
        let mut prompts = self.prompts.borrow_mut();
        if prompts.len() < MOST_PROMPTS {
            prompts.push(Prompt { kind, message: shortened(message, LONGEST_ERROR) });
        }
    }

    /// Counts a look for a standard API that this engine lacks.
    pub fn note_missing(&self, api: &'static str) {
        *self.missing.borrow_mut().entry(api).or_default() += 1;
    }

    pub fn finish(&self) -> (Vec<ConsoleMessage>, Vec<String>, Vec<Prompt>) {
        let mut messages = self.messages.take();
        let missing: Vec<_> = self.missing.take().iter().map(|(api, uses)| format!("{api} ({uses})")).collect();
        if !missing.is_empty() {
            let text = format!("The page looked for APIs that gleaner lacks: {}", missing.join(", "));
            messages.push(ConsoleMessage { level: ConsoleLevel::Warn, text });
        }
        (messages, self.errors.take(), self.prompts.take())
    }
}

fn shortened(text: &str, most_bytes: usize) -> String {
    text[..text.floor_char_boundary(most_bytes)].to_owned()
}
