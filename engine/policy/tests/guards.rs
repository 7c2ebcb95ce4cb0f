//! The guards and parsers against seeded random input.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::SystemTime;

use fastrand::Rng;
use gleaner_policy::address::{Special, classify, classify_literal};
use gleaner_policy::caching::{CacheHeaders, retry_after};
use gleaner_policy::cookies::{Access, CookieJar};
use gleaner_policy::hosts::HostPattern;
use gleaner_policy::input::parse_url;
use gleaner_policy::mask::masked;
use gleaner_policy::refresh::Refresh;
use gleaner_policy::site::Site;
use url::Url;

const ROUNDS: usize = 5000;

/// Up to a dozen of the `pieces`, which are separated by `|`.
fn soup(random: &mut Rng, pieces: &str) -> String {
    let pieces: Vec<_> = pieces.split('|').collect();
    (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

/// Half of them in or next to a special range.
fn some_ipv4(random: &mut Rng) -> Ipv4Addr {
    let starts = [[0, 0], [10, 0], [100, 64], [100, 128], [127, 0], [169, 254], [172, 16], [172, 32], [192, 168]];
    let [a, b] = if random.bool() { random.choice(starts).unwrap() } else { [random.u8(..), random.u8(..)] };
    Ipv4Addr::from_bits(u32::from_be_bytes([a, b, 0, 0]).wrapping_add_signed(random.i32(-70_000..70_000)))
}

#[test]
fn each_special_range_ends_where_it_should() {
    for (addresses, expected) in [
        ("127.0.0.0 127.255.255.255 ::1 ::ffff:127.0.0.1 2002:7f00:1::", Some(Special::Loopback)),
        ("10.0.0.0 172.16.0.0 172.31.255.255 192.168.255.255 fc00:: fd00:ec2::254 fec0::1", Some(Special::Private)),
        ("169.254.169.254 fe80::1 febf:: 64:ff9b::a9fe:a9fe", Some(Special::LinkLocal)),
        ("100.64.0.0 100.127.255.255", Some(Special::Cgnat)),
        ("224.0.0.0 239.255.255.255 ff02::1", Some(Special::Multicast)),
        ("0.0.0.0 192.0.0.192 192.0.2.1 198.19.255.255 203.0.113.9 255.255.255.255", Some(Special::Reserved)),
        (":: 100::1 2001:db8::1 3fff::1 5f00::1 64:ff9b:1::1 ::ffff:0:1.1.1.1", Some(Special::Reserved)),
        ("1.0.0.0 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0 223.255.255.255", None),
        ("2001:200:: 2606:4700::1 64:ff9b::1.1.1.1", None),
    ] {
        for address in addresses.split(' ') {
            assert_eq!(classify(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn no_spelling_or_wrapping_makes_a_special_address_public() {
    let mut random = Rng::with_seed(1);
    for _ in 0..ROUNDS {
        let address = some_ipv4(&mut random);
        let special = classify(address.into());
        let is_local = address.is_private() || address.is_loopback() || address.is_link_local();
        assert!(special.is_some() || !(is_local || address.is_multicast() || address.is_documentation()), "{address}");

        let (bits, [a, b, c, d]) = (address.to_bits(), address.octets());
        for host in [
            format!("{bits}"),
            format!("{bits:#x}"),
            format!("0{a:o}.{b:#x}.{c}.{d}."),
            format!("{a}.{}", bits & 0xff_ffff),
            format!("public.example@{a}%2E{b}。{c}.{d}"),
        ] {
            assert_eq!(classify_literal(&parse_url(&format!("http://{host}/")).unwrap()), special, "{host}");
        }

        let bits = u128::from(bits);
        let mapped = 0xffff << 32 | bits;
        let nat64 = 0x64_ff9b << 96 | bits;
        let six_to_four = 0x2002 << 112 | bits << 80 | u128::from(random.u64(..));
        let teredo = 0x2001 << 112 | u128::from(random.u64(..)) << 32 | (bits ^ 0xffff_ffff);
        let isatap = 0x2606 << 112 | 0x5efe << 32 | bits;
        for wrapped in [bits, mapped, nat64, six_to_four, teredo, isatap].map(Ipv6Addr::from_bits) {
            assert!(special.is_none() || classify(IpAddr::V6(wrapped)).is_some(), "{wrapped}");
        }
    }
}

#[test]
fn whatever_is_typed_becomes_a_web_url_or_is_refused() {
    let mut random = Rng::with_seed(2);
    let below: HostPattern = "*.a.test".parse().unwrap();
    for _ in 0..ROUNDS * 4 {
        let text = soup(&mut random, "http|https://|file|:|/|\\|@|.|a.test|.a.test|b|80|[|]|::1|?|#|%|é|\t| |<|>|*");
        let _ = text.parse::<HostPattern>();
        let Ok(url) = parse_url(&text) else { continue };
        assert!(matches!(url.scheme(), "http" | "https") && url.has_host(), "{text:?}");
        assert_eq!(parse_url(url.as_str()).as_ref(), Ok(&url), "{text:?}");
        let labels: Vec<_> = url.host_str().unwrap().split('.').collect();
        let is_below = matches!(labels[..], [_, .., "a", "test"] | [_, .., "a", "test", ""]);
        assert_eq!(below.matches(&url), is_below, "{text:?}");
    }
}

#[test]
fn a_secret_is_masked_wherever_it_stands() {
    let mut random = Rng::with_seed(3);
    for _ in 0..ROUNDS {
        let [before, after] = [(); 2].map(|()| soup(&mut random, "a|=|&|;|?|%|%3D|é|key"));
        let url = format!("https://me:HUSH@a.test/?{before}&Access_Token=HUSH&{after}#HUSH");
        assert!(!masked(&url.parse().unwrap()).contains("HUSH"), "{url}");
    }
}

#[test]
fn no_cookie_leaves_its_site_or_breaks_its_header() {
    const HOSTS: [&str; 7] = ["a.co.uk", "w.a.co.uk", "b.co.uk", "co.uk", "xa.co.uk", "10.0.0.1", "11.0.0.1"];
    const ATTRIBUTES: &str =
        "; Domain=|; Domain=co.uk|; Domain=a.co.uk|; Domain=0.0.1|.|uk|; Path=/|; Secure|\r\n|é|; Max-Age=9";
    let mut random = Rng::with_seed(4);
    let urls = HOSTS.map(|host| Url::parse(&format!("https://{host}/")).unwrap());
    let mut sent = 0;
    for _ in 0..ROUNDS {
        let (mut jar, from) = (CookieJar::default(), random.choice(&urls).unwrap());
        let cookie = format!("a=1{}", soup(&mut random, ATTRIBUTES));
        jar.store(from, cookie.as_bytes(), Access::SameSite, SystemTime::UNIX_EPOCH);
        for to in &urls {
            let Some(header) = jar.header(to, Access::SameSite, SystemTime::UNIX_EPOCH) else { continue };
            assert!(Site::of(from) == Site::of(to) && !header.contains(&b'\n'), "{cookie:?} went from {from} to {to}");
            sent += 1;
        }
    }
    assert!(sent > ROUNDS / 10);
}

#[test]
fn header_values_of_any_shape_give_bounded_answers() {
    const PIECES: &str = "0|31|9999|99999999999999999999|.|;|,| |url|=|'|\"|é|max-age|no-store|Feb|23:59:59|:|-|//";
    let mut random = Rng::with_seed(5);
    let (base, now) = (Url::parse("https://a.test/").unwrap(), SystemTime::UNIX_EPOCH);
    for _ in 0..ROUNDS * 4 {
        let [value, other] = [(); 2].map(|()| soup(&mut random, PIECES));
        if Refresh::parse(&value, &base).is_some() {
            assert!(value.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '.'), "{value:?}");
        }
        assert!(retry_after(&value, Some(&other), now).is_none_or(|wait| wait.as_secs() < 10_000 * 366 * 86_400));
        let headers = CacheHeaders { cache_control: &value, expires: Some(&other), ..CacheHeaders::default() };
        assert!(headers.asset_freshness(200, now).is_none_or(|freshness| freshness.as_secs() <= 86_400));
    }
}
