//! A tab's console and requests, within bounds. The oldest give way.

use std::collections::VecDeque;

use bytes::Bytes;
use gleaner_dom::ConsoleMessage;

use crate::renderer::shorten;
use crate::{Budget, Reservation, Tenant};

const MOST_ENTRIES: usize = 1000;
const MOST_BYTES: usize = 4 << 20;
const LONGEST_TEXT: usize = 2000;

/// One request and its reply. A redirect is one of its own. All its text comes from the web.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs)]
pub struct Exchange {
    /// It counts from 1, and stays the same for the life of the tab.
    pub number: usize,
    pub method: String,
    pub url: String,
    /// Whether it is for a script, a sheet, an image or the like.
    pub is_static: bool,
    pub request_headers: Vec<(String, String)>,
    pub request_body: Option<Bytes>,
    pub status: Option<u16>,
    pub response_headers: Vec<(String, String)>,
    pub response_body: Option<Bytes>,
    pub error: Option<String>,
    /// The session and the id by which Chrome can be asked for the reply's body.
    pub(crate) in_chrome: Option<(String, String)>,
}

pub struct Journal {
    budget: Budget,
    tenant: Tenant,
    /// Each with the number of its document.
    messages: VecDeque<(usize, ConsoleMessage)>,
    exchanges: VecDeque<(usize, Exchange)>,
    document: usize,
    last_number: usize,
    bytes: usize,
    most_bytes: usize,
    memory: Option<Reservation>,
}

impl Exchange {
    /// The start of a body is kept, and no more than this.
    pub const LONGEST_BODY: usize = 256 << 10;

    fn bytes(&self) -> usize {
        let headers = self.request_headers.iter().chain(&self.response_headers);
        let bodies = self.request_body.iter().chain(&self.response_body).map(Bytes::len);
        size_of::<Exchange>()
            + self.url.len()
            + headers.map(|(name, value)| name.len() + value.len()).chain(bodies).sum::<usize>()
    }
}

impl Journal {
    pub fn new(budget: &Budget, tenant: &Tenant, scale: usize) -> Journal {
        let (budget, tenant, messages, exchanges) = (budget.clone(), tenant.clone(), VecDeque::new(), VecDeque::new());
        Journal {
            budget,
            tenant,
            messages,
            exchanges,
            document: 0,
            last_number: 0,
            bytes: 0,
            most_bytes: scale * MOST_BYTES,
            memory: None,
        }
    }

    pub fn begin_document(&mut self) {
        self.document += 1;
    }

    pub fn messages(&mut self, all: bool) -> Vec<ConsoleMessage> {
        self.listed(&self.messages, all)
    }

    pub fn exchanges(&mut self, all: bool) -> Vec<Exchange> {
        self.listed(&self.exchanges, all)
    }

    pub fn log(&mut self, mut message: ConsoleMessage) {
        shorten(&mut message.text, LONGEST_TEXT);
        self.bytes += message.text.len();
        self.messages.push_back((self.document, message));
        self.make_room();
    }

    pub fn begin(&mut self, mut exchange: Exchange) -> usize {
        shorten(&mut exchange.url, LONGEST_TEXT);
        self.last_number += 1;
        self.bytes += exchange.bytes();
        self.exchanges.push_back((self.document, Exchange { number: self.last_number, ..exchange }));
        self.make_room();
        self.last_number
    }

    pub fn amend(&mut self, number: usize, change: impl FnOnce(&mut Exchange)) {
        if let Ok(place) = self.exchanges.binary_search_by_key(&number, |(_, exchange)| exchange.number) {
            let (_, exchange) = &mut self.exchanges[place];
            self.bytes -= exchange.bytes();
            change(exchange);
            self.bytes += exchange.bytes();
            self.make_room();
        }
    }

    fn listed<T: Clone>(&self, entries: &VecDeque<(usize, T)>, all: bool) -> Vec<T> {
        entries
            .iter()
            .filter(|(document, _)| all || *document == self.document)
            .map(|(_, entry)| entry.clone())
            .collect()
    }

    /// When the server's memory is short, it keeps less.
    fn make_room(&mut self) {
        self.trim(self.most_bytes);
        if self.bytes > self.memory.as_ref().map_or(0, Reservation::bytes) {
            match self.budget.pin(&self.tenant, self.bytes.next_power_of_two()) {
                Ok(memory) => self.memory = Some(memory),
                Err(_) => self.trim(self.memory.as_ref().map_or(0, Reservation::bytes)),
            }
        }
    }

    fn trim(&mut self, most_bytes: usize) {
        while (self.exchanges.len() > MOST_ENTRIES || self.bytes > most_bytes)
            && let Some((_, exchange)) = self.exchanges.pop_front()
        {
            self.bytes -= exchange.bytes();
        }
        while (self.messages.len() > MOST_ENTRIES || self.bytes > most_bytes)
            && let Some((_, message)) = self.messages.pop_front()
        {
            self.bytes -= message.text.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use gleaner_dom::ConsoleLevel;

    use super::*;

    #[test]
    fn it_keeps_the_latest_within_its_own_bound_and_the_servers() {
        for limit in [1 << 30, 1 << 20] {
            let (budget, mut random) = (Budget::new(limit), fastrand::Rng::with_seed(3));
            let mut journal = Journal::new(&budget, &Tenant::default(), 1);
            for step in 0..3000 {
                let number = journal.begin(Exchange::default());
                let body =
                    vec![0; if step % 20 == 0 { random.usize(..400 << 10).min(Exchange::LONGEST_BODY) } else { 0 }];
                journal.amend(number, |exchange| exchange.response_body = Some(body.into()));
                journal.log(ConsoleMessage { level: ConsoleLevel::Log, text: step.to_string() });
                assert!(journal.bytes <= MOST_BYTES.min(budget.used()) && journal.exchanges.len() <= MOST_ENTRIES);
            }
            assert_eq!(journal.exchanges(true).last().unwrap().number, 3000);
            journal.begin_document();
            assert!(journal.messages(false).is_empty() && journal.messages(true).last().unwrap().text == "2999");
        }
    }
}
