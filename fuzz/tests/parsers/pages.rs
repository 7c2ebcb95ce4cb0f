//! What a worker sends, style sheets, and places in a reading.

use std::sync::Arc;

use gleaner_distill::accessibility::{Layout, Outline, Refs};
use gleaner_distill::inspect::Inspector;
use gleaner_distill::{Format, Mode, ReadOptions, read};
use gleaner_dom::snapshot::Snapshot;
use gleaner_dom::style::{LinkedSheets, Live, Sheet, Viewport};
use gleaner_dom::{Dom, Page, ResourceType, Tree};
use gleaner_fuzz::{fuzz, fuzz_text};
use gleaner_wire::{
    Appeals, Call, Credentials, HEADER_BYTES, Navigation, Piece, Redirect, Rendered, Request, StorageArea, ToServer,
    Topic, decode, encode,
};

use crate::{HTML, dom, page, url};

const CSS: &str = include_str!("../../seeds/sheet.css");

fn body(message: ToServer) -> Vec<u8> {
    encode(&message).unwrap().split_off(HEADER_BYTES)
}

fn rendered(snapshot: Option<Snapshot>) -> ToServer {
    let navigation = Navigation { url: url("/next"), post: Some(("text/plain".into(), b"a=1".into())) };
    ToServer::Rendered(Box::new(Rendered {
        snapshot,
        url: url("/"),
        navigation: Some(navigation.clone()),
        storage: Some(StorageArea { local: vec![("a".into(), "é".into())], session: Vec::new() }),
        console: Vec::new(),
        errors: vec!["TypeError".into()],
        prompts: Vec::new(),
        appeals: Appeals { pop_ups: vec![navigation], ..Appeals::default() },
        framework: None,
        wait_met: Some(true),
        budget_hit: false,
        net_pending: 1,
        is_spent: false,
    }))
}

#[test]
fn worker_messages() {
    let fetch = ToServer::Fetch(Request {
        id: 1,
        url: url("/rows?q=1"),
        method: "POST".into(),
        headers: vec![("accept".into(), "*/*".into())],
        body: Some("pears".into()),
        resource: ResourceType::Fetch,
        mode: gleaner_wire::Mode::Cors,
        credentials: Credentials::Omit,
        redirect: Redirect::Follow,
        integrity: String::new(),
        limits: vec!["default-src 'self'".into()],
        hides_referrer: false,
        may_stream: true,
    });
    let messages = [
        fetch,
        rendered(None),
        ToServer::Call(Call { id: 2, frame: 0, topic: Topic::Api(0, "storage.get".into(), "[]".into()) }),
        ToServer::Send(0, Piece::Close(Some(1000), "done".into())),
        ToServer::PutBytecode([0; 32], "code".into()),
    ];
    fuzz(40_000, &messages.map(body), |bytes| decode::<ToServer>(bytes).is_ok());
}

/// A worker can send trees that no parser makes, so the page is also read in each way.
#[test]
fn worker_snapshots() {
    let mut dom = dom();
    let field = dom.subtree(Dom::DOCUMENT).find(|&node| dom.attribute_named(node, "name") == Some("q")).unwrap();
    dom.control_state_mut(field).value = Some("typed".into());
    dom.focused = Some(field);
    dom.set_scripted_sheets(Dom::DOCUMENT, Some(vec![":focus + *, .ad { display: none }".into()]));
    fuzz(800, &[body(rendered(Some(Snapshot::of(&dom))))], |bytes| {
        let Ok(ToServer::Rendered(rendered)) = decode(bytes) else { return false };
        let Some(Ok(restored)) = rendered.snapshot.map(Snapshot::restore) else { return false };
        let page = page(restored.dom, &LinkedSheets::default());
        for format in [Format::Markdown, Format::Text, Format::RawHtml] {
            let _ = read(&page, &ReadOptions { format, ..ReadOptions::default() });
        }
        Outline::of(&page, Dom::DOCUMENT, true, &|| false).lines(Layout::default(), &mut Refs::default());
        let inspector = Inspector::new(&page, true);
        inspector.describe_forms(0).for_each(drop);
        inspector.controls().into_iter().for_each(|control| _ = inspector.control(control));
        true
    });
}

#[test]
fn css_in_the_server() {
    fuzz_text(600, &[CSS], |css| {
        let sheet = Sheet::parse(css, &url("/sheet.css"), Viewport::default());
        !page(dom(), &LinkedSheets::from([(url("/sheet.css"), Arc::new(sheet))])).source.is_cut
    });
}

#[test]
fn css_in_a_worker() {
    fuzz_text(200, &[CSS], |css| {
        let (dom, mut live) = (dom(), Live::new(url("/")));
        live.add_linked(url("/sheet.css"), Arc::new(Sheet::parse_whole(css, &url("/sheet.css"), Viewport::default())));
        for element in dom.subtree(Dom::DOCUMENT).filter(|&node| dom.is_element(node)).step_by(2) {
            live.size(&dom, element);
            for property in ["color", "font", "margin", "transform", "--a"] {
                live.value(&dom, element, None, property);
            }
        }
        true
    });
}

/// The position in a cursor is the agent's to change, so it may be anywhere, even within a character.
#[test]
fn cursor_positions() {
    fuzz_text(200, &[HTML], |html| {
        let options = ReadOptions { mode: Mode::Full, ..ReadOptions::default() };
        let reading = read(&Page::from_html(html), &options).unwrap();
        let length = reading.text().len();
        let within_characters = (0..length).filter(|&at| !reading.text().is_char_boundary(at)).take(4);
        for start in (0..length).step_by(length / 8 + 1).chain(within_characters) {
            for next in [reading.page(start, 20).next, reading.chars(start, 7, 20).next].into_iter().flatten() {
                assert!(start < next && next < length, "from {start} to {next} of {length}");
            }
        }
        true
    });
}
