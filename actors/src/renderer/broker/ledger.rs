//! What a page has asked for, and what that has cost.

use std::time::{Duration, Instant};

use gleaner_dom::RequestRecord;
use gleaner_wire::Request;

use crate::renderer::vetting::shorten;

const MAX_RECORDS: usize = 2000;
const MAX_RECORDED_BYTES: usize = 2000;
pub const OUT_OF_BYTES: &str = "the page has used up its bytes (--js-max-bytes)";

pub struct Ledger {
    log: Vec<RequestRecord>,
    /// How many records have been dropped from the front of the log.
    forgotten: usize,
    requests_left: usize,
    bytes_left: usize,
    is_over_budget: bool,
    pending: usize,
    last_change: Instant,
}

/// A request's place in the log. It has none once the log is full.
#[derive(Clone, Copy)]
pub struct Entry(Option<usize>);

impl Ledger {
    /// 0 is no cap.
    pub fn new(max_requests: usize, max_bytes: usize) -> Ledger {
        let [requests_left, bytes_left] = allowances(max_requests, max_bytes);
        Ledger {
            log: Vec::new(),
            forgotten: 0,
            requests_left,
            bytes_left,
            is_over_budget: false,
            pending: 0,
            last_change: Instant::now(),
        }
    }

    /// Gives a live page's next turn its own allowances, and room in the log.
    pub fn renew(&mut self, max_requests: usize, max_bytes: usize) {
        [self.requests_left, self.bytes_left] = allowances(max_requests, max_bytes);
        self.is_over_budget = false;
        self.forgotten += self.log.drain(..self.log.len().saturating_sub(MAX_RECORDS / 2)).count();
    }

    pub fn open(&mut self, request: &Request) -> Entry {
        self.pending += 1;
        self.last_change = Instant::now();
        let entry = Entry((self.log.len() < MAX_RECORDS).then(|| self.forgotten + self.log.len()));
        if entry.0.is_some() {
            let (method, url) = (recorded(&request.method), recorded(request.url.as_str()));
            self.log.push(RequestRecord {
                method,
                url,
                resource: request.resource,
                status: None,
                error: None,
                rule: None,
            });
        }
        entry
    }

    pub fn note_status(&mut self, entry: Entry, status: u16) {
        if let Some(record) = self.record(entry) {
            record.status = Some(status);
        }
    }

    pub fn note_rule(&mut self, entry: Entry, rule: &str) {
        if let Some(record) = self.record(entry) {
            record.rule = Some(recorded(rule));
        }
    }

    pub fn close(&mut self, entry: Entry, error: Option<&str>) {
        self.pending -= 1;
        self.last_change = Instant::now();
        if let Some(record) = self.record(entry) {
            record.error = error.map(recorded);
        }
    }

    pub fn charge_request(&mut self, request: &Request) -> Result<(), String> {
        if self.requests_left == 0 {
            self.is_over_budget = true;
            return Err("the page has made too many requests (--js-max-requests)".to_owned());
        }
        self.requests_left -= 1;
        let headers = request.headers.iter().map(|(name, value)| size_of::<[String; 2]>() + name.len() + value.len());
        let body = request.body.as_ref().map_or(0, |body| body.len());
        self.charge_bytes(
            request.url.as_str().len() + request.method.len() + request.integrity.len() + headers.sum::<usize>() + body,
        )
    }

    /// The charge that does not fit empties the budget, so every later request fails too.
    pub fn charge_bytes(&mut self, bytes: usize) -> Result<(), String> {
        let fits = bytes <= self.bytes_left;
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        self.is_over_budget |= !fits;
        if fits { Ok(()) } else { Err(OUT_OF_BYTES.to_owned()) }
    }

    pub fn has_waited(&self, time: Duration) -> bool {
        self.pending > 0 && self.last_change.elapsed() >= time
    }

    pub fn is_over_budget(&self) -> bool {
        self.is_over_budget
    }

    pub fn take_log(&mut self) -> Vec<RequestRecord> {
        std::mem::take(&mut self.log)
    }

    pub fn log(&self) -> &[RequestRecord] {
        &self.log
    }

    fn record(&mut self, Entry(place): Entry) -> Option<&mut RequestRecord> {
        self.log.get_mut(place?.checked_sub(self.forgotten)?)
    }
}

fn allowances(max_requests: usize, max_bytes: usize) -> [usize; 2] {
    [max_requests, max_bytes].map(|cap| if cap == 0 { usize::MAX } else { cap })
}

fn recorded(text: &str) -> String {
    let mut text = text.to_owned();
    shorten(&mut text, MAX_RECORDED_BYTES);
    text
}
