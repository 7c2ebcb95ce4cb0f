//! What a page logs and throws, within bounds.

use std::cell::RefCell;
use std::collections::BTreeMap;

use gleaner_dom::{ConsoleLevel, ConsoleMessage};
use gleaner_wire::{Prompt, PromptKind};

use crate::quickjs::{Exception, Value};
use crate::realm::Realm;

const MOST_MESSAGES: usize = 200;
const MOST_ERRORS: usize = 20;
const MOST_PROMPTS: usize = 10;
const LONGEST_MESSAGE: usize = 1000;
const LONGEST_ERROR: usize = 300;

#[derive(Default)]
pub struct Console {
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

    /// Logs a failure that may have cost the page some of its content.
    pub fn error(&self, text: &str) {
        self.log(ConsoleLevel::Error, text);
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

    pub(super) fn finish(&self) -> (Vec<ConsoleMessage>, Vec<String>, Vec<Prompt>) {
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

impl Realm {
    /// <https://html.spec.whatwg.org/#report-an-exception>
    pub fn report(&self, exception: &Exception) {
        let Some(message) = self.describe(exception) else { return };
        let message = format!("Uncaught {message}");
        // An error in an error handler is only logged.
        let is_handled = !self.event_loop.is_reporting.replace(true) && {
            let arguments = [exception.0.clone(), Value::string(&message).unwrap_or(Value::NULL)];
            let is_handled =
                self.call_library("dom/events.js", "fireError", &arguments).is_ok_and(|handled| handled.to_bool());
            self.event_loop.is_reporting.set(false);
            is_handled
        };
        if !is_handled {
            self.console.error(&(message + &place(&exception.0)));
        }
    }

    /// As [`Realm::report`], without telling the page.
    pub fn log_exception(&self, preface: &str, exception: &Exception) {
        if let Some(message) = self.describe(exception) {
            self.console.error(&format!("{preface} {message}{}", place(&exception.0)));
        }
    }

    /// `None` for an exception that ends the render.
    fn describe(&self, exception: &Exception) -> Option<String> {
        if exception.is_interruption() {
            // Unless we asked for it, only a full heap throws what a script cannot catch.
            if !self.must_stop() {
                self.budget.note_out_of_memory();
            }
            return None;
        }
        let message = exception.0.to_text().unwrap_or_else(|_| "an exception".to_owned());
        if message == "InternalError: out of memory" || quickjs_is_starved(&exception.0) {
            self.budget.note_out_of_memory();
            return None;
        }
        Some(message)
    }
}

/// With no room left for an error object, QuickJS throws null.
fn quickjs_is_starved(thrown: &Value) -> bool {
    thrown.is_nullish() && Value::buffer(&[0; 1 << 16]).is_err()
}

/// The first frame of an error's stack that is in the page's own code.
fn place(thrown: &Value) -> String {
    let stack = thrown.member::<Option<String>>("stack").ok().flatten().unwrap_or_default();
    let mut frames = stack.lines().map(str::trim).filter(|line| line.starts_with("at "));
    let frame = frames.find(|frame| !frame.contains("(native)") && !frame.contains("gleaner:"));
    frame.map(|frame| format!(" {frame}")).unwrap_or_default()
}
