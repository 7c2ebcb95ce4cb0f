//! What becomes of an exception that nothing caught. <https://html.spec.whatwg.org/#runtime-script-errors>

use gleaner_dom::ConsoleLevel;

use crate::bridge::record;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::{Place, Realm};

/// An exception, as an `error` event tells of it.
struct Uncaught {
    message: String,
    /// The first line of its stack that is in the page's own code, after a space.
    frame: String,
    error: Value,
}

impl Realm {
    /// <https://html.spec.whatwg.org/#report-an-exception>
    pub fn report(&self, exception: &Exception) {
        if let Some(message) = self.describe(exception) {
            self.console.reported.update(|count| count + 1);
            let error = exception.0.clone();
            self.raise(Uncaught { message: format!("Uncaught {message}"), frame: own_frame(&error), error });
        }
    }

    /// For a script of another origin, of which the page learns only that it failed.
    pub fn report_muted(&self, exception: &Exception) {
        let muted = Uncaught { message: "Script error.".to_owned(), frame: String::new(), error: Value::NULL };
        if !self.tell_window(&muted) {
            self.log_exception("Uncaught", exception);
        }
    }

    /// What a worker does not handle goes to its `Worker` object, and then to the realm that made that.
    fn raise(&self, uncaught: Uncaught) {
        if matches!(self.place, Place::World { .. }) {
            // It is no error of the page's, which must not hear of it either.
            return self.console.log(ConsoleLevel::Error, &(uncaught.message + &uncaught.frame));
        } else if self.tell_window(&uncaught) {
            return;
        }
        let Place::Worker { owner, object } = &self.place else {
            return self.console.error(&(uncaught.message + &uncaught.frame));
        };
        let (object, uncaught) = (object.clone(), Uncaught { error: Value::NULL, ..uncaught });
        owner.enter(|owner| {
            owner.queue_task(move |owner| {
                if !owner.tell(object, &uncaught)? {
                    owner.raise(uncaught);
                }
                Ok(())
            });
        });
    }

    /// True if the page handled it. An error in an error handler is only logged.
    fn tell_window(&self, uncaught: &Uncaught) -> bool {
        !self.is_reporting.replace(true) && {
            let is_handled = self.tell(Value::global(), uncaught).unwrap_or(false);
            self.is_reporting.set(false);
            is_handled
        }
    }

    fn tell(&self, target: Value, Uncaught { message, frame, error }: &Uncaught) -> Result<bool> {
        let own = String::from(self.environment.url());
        let (file, line, column) = position(frame).unwrap_or((if error.is_nullish() { "" } else { &own }, 0, 0));
        let init = record([
            ("message", Value::string(message)?),
            ("filename", Value::string(file)?),
            ("lineno", Value::number(line.into())),
            ("colno", Value::number(column.into())),
            ("error", error.clone()),
            ("cancelable", Value::boolean(true)),
        ])?;
        Ok(!self.fire_kind(target, "ErrorEvent", "error", init)?)
    }

    /// As [`Realm::report`], without telling the page.
    pub fn log_exception(&self, preface: &str, exception: &Exception) {
        if let Some(message) = self.describe(exception) {
            self.console.error(&format!("{preface} {message}{}", own_frame(&exception.0)));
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
fn own_frame(thrown: &Value) -> String {
    let stack = thrown.member::<Option<String>>("stack").ok().flatten().unwrap_or_default();
    let mut frames = stack.lines().map(str::trim).filter(|line| line.starts_with("at "));
    // A `DOMException` keeps the stack that QuickJS gave it.
    let frame = frames.find(|frame| !frame.contains("(native)") && !frame.contains("gleaner:"));
    frame.map(|frame| format!(" {frame}")).unwrap_or_default()
}

/// The file, line and column in `at name (file:1:2)` or `at file:1:2`.
fn position(frame: &str) -> Option<(&str, u32, u32)> {
    let named = frame.strip_suffix(')').and_then(|frame| frame.split_once(" ("));
    let (rest, column) = named.or_else(|| frame.split_once("at "))?.1.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, line.parse().ok()?, column.parse().ok()?))
}
