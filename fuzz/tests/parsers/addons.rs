//! Extensions' archives, manifests and rules, and filter lists.

use std::io::{Cursor, Write};
use std::sync::Arc;

use gleaner_addons::rules::{RuleSet, decide};
use gleaner_addons::{FilterLists, Kind, Package, Request};
use gleaner_dom::Page;
use gleaner_dom::style::{Imposed, LinkedSheets};
use gleaner_fuzz::{fuzz, fuzz_text};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{dom, source, url};

const MANIFEST: &str = include_str!("../../seeds/manifest.json");
const MESSAGES: &str = include_str!("../../seeds/messages.json");

fn archive(folder: &str, manifest: &str, messages: &str, options: SimpleFileOptions) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let files =
        [("manifest.json", manifest), ("_locales/en/messages.json", messages), ("a.js", ""), ("a.css", "__MSG_side__")];
    for (name, text) in files {
        zip.start_file(format!("{folder}{name}"), options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn stored() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
}

fn opens(archive: &[u8]) -> bool {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(archive).unwrap();
    let Ok(package) = Package::open(file.path(), "en-US") else { return false };
    let (manifest, page) = (&package.manifest, url("/rows/1"));
    manifest.hosts();
    manifest.shows("a.css", &page);
    manifest.content_scripts.iter().for_each(|script| _ = script.is_for(&page, None));
    let sheets = manifest.content_scripts.iter().flat_map(|script| &script.css);
    sheets.for_each(|file| _ = (package.url(file), package.css(file)));
    package.fingerprint();
    true
}

#[test]
fn archives() {
    let manifest = r#"{"manifest_version": 2, "name": "a", "version": "1"}"#;
    let zip = archive("", manifest, "{}", SimpleFileOptions::default());
    let crx2 = [b"Cr24\x02\0\0\0\x01\0\0\0\x02\0\0\0kss", &zip[..]].concat();
    let crx3 = [b"Cr24\x03\0\0\0\x02\0\0\0hh", &zip[..]].concat();
    fuzz(3000, &[zip, crx2, crx3, archive("wrapper/", manifest, "{}", stored().large_file(true))], opens);
}

#[test]
fn manifests() {
    fuzz_text(1000, &[MANIFEST], |manifest| opens(&archive("", manifest, MESSAGES, stored())));
}

#[test]
fn locale_messages() {
    fuzz_text(1000, &[MESSAGES], |messages| opens(&archive("", MANIFEST, messages, stored())));
}

fn each_request(mut judge: impl FnMut(&Request)) {
    let page = url("/");
    for address in
        ["//ads.test/banner1.js", "//ads.test/ad12.png", "/rows/é?utm=1&q=%zz", "ws://[::1]:81", "//hosts.test."]
    {
        let url = url(address);
        judge(&Request::for_page(&url, 1));
        judge(&Request { initiator: Some(&page), kind: Kind::Script, ..Request::for_page(&url, 1) });
    }
}

#[test]
fn filter_lists() {
    fuzz_text(400, &[include_str!("../../seeds/filters.txt")], |text| {
        let ((lists, _), dom, mut stopped) = (FilterLists::new(&[text.to_owned()]), dom(), 0);
        each_request(|request| stopped += lists.rule_against(request).iter().count());
        let imposed = Imposed { top: lists.sheets_for(&url("/"), &dom), framed: Vec::new() };
        Page::filtered(source(), dom, &LinkedSheets::default(), &imposed, &|| false);
        stopped > 0 && !imposed.top.is_empty()
    });
}

#[test]
fn declarative_rules() {
    fuzz_text(1500, &[include_str!("../../seeds/rules.json")], |json| {
        let Ok((set, tally)) = RuleSet::parse("rules", json) else { return false };
        let sets = [Arc::new(set)];
        each_request(|request| _ = decide(&sets, request, &url("chrome-extension://abc/"), true));
        tally.skipped == 0
    });
}
