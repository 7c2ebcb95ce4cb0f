//! Debian's packages of uBlock Origin and Privacy Badger, unmodified.

use tempfile::TempDir;

use super::{BADGER, UBLOCK};
use crate::harness::{Gleaner, Response, Site, json, page};

const ANALYTICS: &str = "<script src=http://www.google-analytics.com/analytics.js></script>";

/// Its lists spare this machine's own addresses, so the site has a name. Nothing else can be reached.
fn start(path: &str, site: &Site, state: &TempDir) -> (Gleaner, String) {
    assert!(std::path::Path::new(path).exists(), "there is no {path}; see scripts/test");
    // Other tests take most of the cores meanwhile.
    let flags = ["--only-hosts", "*.localhost", "--js-timeout", "20s", "--log-level", "info", "--extension", path];
    let gleaner = Gleaner::start(&[&flags[..], &["--state-dir", state.path().to_str().unwrap()]].concat());
    gleaner.says("has started");
    (gleaner, site.named_url("/").replace("localhost", "shop.localhost"))
}

#[test]
fn ublock_origin_blocks_hides_and_stands_in() {
    let site = Site::of(page(&format!(
        r#"<p>Ferries run.</p><div class=ad-slot-top>ALDER</div><amp-ad>BIRCH</amp-ad><div id=late></div>{ANALYTICS}
        <script src=/needed.js></script><script src=/js/ads/prebid.js></script><script src=/piwik.php?a=1></script>
        <script>late.innerHTML = '<div id=AdBar>CEDAR</div>'; document.body.append(`ga is a ${{typeof ga}}`)</script>"#
    )));
    site.route("*", |_| Response::script(""));
    let state = TempDir::new().unwrap();
    let (gleaner, url) = start(UBLOCK, &site, &state);
    gleaner.read_full(&url).has("Ferries").has("ga is a function").lacks("ALDER").lacks("BIRCH").lacks("CEDAR");
    assert_eq!([site.hits("/needed.js").len(), site.hits("/piwik.php").len()], [1, 0]);
    gleaner.call("requests", json!({"url": url})).has("uBlock Origin: webRequest.onBeforeRequest");
    gleaner.call("console", json!({"url": url})).lacks("Uncaught");
    assert!(!gleaner.stderr().contains("WARN"), "{}", gleaner.stderr());
}

#[test]
fn privacy_badger_blocks_a_tracker_and_asks_not_to_be_tracked() {
    let script = "<script>setTimeout(() => document.body.append(`ga is a ${typeof ga}, DNT ${navigator.doNotTrack}`), 100)</script>";
    let (site, state) = (Site::of(page(&format!("{ANALYTICS}{script}"))), TempDir::new().unwrap());
    let (gleaner, url) = start(BADGER, &site, &state);
    gleaner.read_full(&url).has("ga is a function, DNT 1");
    assert_eq!(site.hit("/").header("dnt"), Some("1"));
    gleaner.call("console", json!({"url": url})).lacks("Uncaught");
    assert!(!gleaner.stderr().contains("WARN"), "{}", gleaner.stderr());
}
