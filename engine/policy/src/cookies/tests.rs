use std::time::Duration;

use super::*;

const NOW: SystemTime = SystemTime::UNIX_EPOCH;
const HOME: &str = "https://www.example.com/docs/page";
const PLAIN: &str = "http://www.example.com/docs/page";

impl CookieJar {
    fn set(&mut self, url: &str, cookie: &str, access: Access) {
        self.store(&url.parse().unwrap(), cookie.as_bytes(), access, NOW);
    }

    fn get(&mut self, url: &str, access: Access) -> String {
        String::from_utf8(self.header(&url.parse().unwrap(), access, NOW).unwrap_or_default()).unwrap()
    }
}

fn jar(url: &str, cookies: &[&str]) -> CookieJar {
    let mut jar = CookieJar::default();
    cookies.iter().for_each(|cookie| jar.set(url, cookie, Access::SameSite));
    jar
}

#[track_caller]
fn check(from: &str, cookies: &[&str], to: &str, expected: &str) {
    assert_eq!(jar(from, cookies).get(to, Access::SameSite), expected);
}

#[test]
fn values_come_back_as_they_were_set() {
    check(HOME, &[" a = \"x y\" ; Other", "b=c=d", "bare", "é=ü", "=", "e=\u{1}"], HOME, "a=\"x y\"; b=c=d; bare; é=ü");
    check(HOME, &[&format!("a={}", "x".repeat(4096))], HOME, "");
}

#[test]
fn longer_paths_come_first_and_a_replacement_keeps_its_place() {
    let cookies = ["a=1; Path=/", "b=1", "c=1; Path=relative", "b=2", "d=1; Path=/doc"];
    check(HOME, &cookies, HOME, "b=2; c=1; a=1");
    check(HOME, &cookies, "https://www.example.com/docsets", "a=1");
}

#[test]
fn a_domain_reaches_no_further_than_the_site() {
    check(HOME, &["a=1", "b=1; Domain=.EXAMPLE.com"], "https://sub.www.example.com/docs", "b=1");
    check(HOME, &["a=1; Domain=com", "b=1; Domain=ample.com", "c=1; Domain=api.example.com"], HOME, "");
    check("https://one.github.io", &["a=1; Domain=github.io"], "https://one.github.io", "");
    check("http://127.0.0.1", &["a=1; Domain=0.0.1", "b=1; Domain=127.0.0.1"], "http://127.0.0.1:81", "b=1");
    check("http://localhost", &["a=1; Domain=localhost"], "http://localhost", "a=1");
}

#[test]
fn cookies_expire_and_max_age_beats_expires() {
    check(HOME, &["a=1", "a=; Max-Age=0", "b=1", "b=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"], HOME, "");
    check(HOME, &["a=1; Max-Age=9; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "b=1; Max-Age=-1"], HOME, "a=1");
    let mut jar = jar(HOME, &["a=1; Max-Age=9", "b=1; Max-Age=99999999999999999999999", "c=1"]);
    let mut after = |seconds| jar.header(&HOME.parse().unwrap(), Access::SameSite, NOW + Duration::from_secs(seconds));
    assert_eq!(after(9).unwrap(), b"b=1; c=1");
    assert_eq!(after(400 * 86_400).unwrap(), b"c=1");
}

#[test]
fn plain_http_can_neither_read_set_nor_shadow_a_secure_cookie() {
    let mut jar = jar(HOME, &["a=1; Secure"]);
    for cookie in ["a=2", "a=3; Path=/docs/page; Domain=example.com", "b=1; Secure"] {
        jar.set(PLAIN, cookie, Access::SameSite);
    }
    assert_eq!([jar.get(PLAIN, Access::SameSite), jar.get(HOME, Access::SameSite)], ["", "a=1"]);
}

#[test]
fn prefixes_keep_their_promises() {
    let broken = [
        "__Secure-a=1",
        "__host-b=1; Secure",
        "__Host-c=1; Secure; Path=/; Domain=example.com",
        "=__Host-d=1; Secure; Path=/",
    ];
    check(HOME, &broken, HOME, "");
    check(HOME, &["__Secure-a=1; Secure", "__Host-b=1; Secure; Path=/"], HOME, "__Secure-a=1; __Host-b=1");
}

#[test]
fn same_site_decides_what_other_sites_can_send_and_set() {
    let cookies = ["s=1; SameSite=Strict", "l=1", "n=1; SameSite=None; Secure", "insecure=1; SameSite=None"];
    let mut jar = jar(HOME, &cookies);
    jar.set(HOME, "planted=1", Access::CrossSite);
    assert_eq!(jar.get(HOME, Access::SameSite), "s=1; l=1; n=1");
    assert_eq!(jar.get(HOME, Access::CrossSiteNavigation { is_safe_method: true }), "l=1; n=1");
    assert_eq!(jar.get(HOME, Access::CrossSiteNavigation { is_safe_method: false }), "n=1");
    assert_eq!(jar.get(HOME, Access::CrossSite), "n=1");
}

#[test]
fn a_script_can_neither_see_change_nor_crowd_out_an_http_only_cookie() {
    let mut jar = jar(HOME, &["id=1; HttpOnly"]);
    for cookie in ["id=2", "id=; Max-Age=0", "other=1; HttpOnly"] {
        jar.set(HOME, cookie, Access::Script);
    }
    assert_eq!(jar.get(HOME, Access::Script), "");
    (0..400).for_each(|number| jar.set(HOME, &format!("c{number}=1"), Access::Script));
    assert_eq!(jar.count(), MAX_COOKIES_PER_SITE);
    assert!(jar.get(HOME, Access::SameSite).starts_with("id=1; c221=1;"));
}

#[test]
fn a_flood_from_many_sites_spares_a_modest_one() {
    let mut jar = jar(HOME, &["id=1"]);
    for number in 0..MAX_COOKIES + 200 {
        jar.set(&format!("https://site{}.test", number % 40), &format!("c{number}=1"), Access::SameSite);
    }
    assert_eq!((jar.count(), jar.get(HOME, Access::SameSite).as_str()), (MAX_COOKIES, "id=1"));
}
