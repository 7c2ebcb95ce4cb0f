//! The address guard and `--only-hosts`. Every address here is one of the test's own sites, or cannot resolve.

use crate::harness::{Gleaner, Response, Site, command, page};

#[test]
fn loopback_is_blocked_under_any_name() {
    let gleaner = Gleaner::spawn(command().args([
        "--js-allow-private",
        "--only-hosts",
        "127.0.0.1,::ffff:127.0.0.1,localhost,*.localhost",
    ]));
    let site = Site::of("<p>Private");
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost", "LOCALHOST.", "app.localhost"]
    {
        let url = format!("http://{host}:{}/", site.address().port());
        gleaner.read_full(&url).refused("blocked").says("loopback").says("--allow-private");
    }
    assert!(site.log().is_empty());
}

#[test]
fn every_hop_of_a_redirect_is_checked() {
    // Through a proxy, a name that does not resolve here passes for public.
    let (proxy, private) = (Site::start(), Site::of("<p>Private"));
    proxy.route("*", |request| Response::redirect(&request.query));
    let flags = ["--proxy", &proxy.url(""), "--only-hosts", "public.invalid,127.0.0.1,localhost"];
    let gleaner = Gleaner::spawn(command().args(flags));
    for target in [private.url("/"), private.named_url("/")] {
        gleaner
            .read_full(&format!("http://public.invalid/?{target}"))
            .refused("blocked")
            .says("redirects to a loopback");
    }
    gleaner.read_full("http://public.invalid/?http://other.invalid/").refused("blocked").says("--only-hosts");
    gleaner.read_full("http://public.invalid/?file:///nothing").refused("blocked").says("not http or https");
    assert_eq!((proxy.log().len(), private.log().len()), (4, 0));
}

#[test]
fn only_hosts_is_checked_before_dns() {
    Gleaner::start(&[]).read_full("http://nowhere.invalid/").refused("blocked").says("--only-hosts");
}

#[test]
fn a_page_s_own_requests_gain_nothing_from_the_agent_s_connection_or_cache() {
    let gleaner = Gleaner::spawn(command().args(["--allow-private", "--only-hosts", "127.0.0.1,localhost"]));
    let site = Site::of(page("<p>Hello<link rel=stylesheet href=/a.css><script src=/a.js></script>"));
    site.serve("/a.js", Response::script("document.write('Ran')"));
    for url in [Site::url, Site::named_url] {
        gleaner.read_full(&url(&site, "/a.js")).has("document.write");
        gleaner.read_full(&url(&site, "/")).has("Hello").lacks("Ran");
    }
    assert_eq!((site.hits("/a.js").len(), site.hits("/a.css").len()), (2, 0));
}
