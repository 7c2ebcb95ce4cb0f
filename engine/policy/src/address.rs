//! The address guard: which IP addresses are not the public internet.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

/// A kind of address that a page from the internet has no business with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Special {
    Loopback,
    Private,
    LinkLocal,
    Cgnat,
    Multicast,
    Reserved,
}

/// From IANA's registry of special-purpose addresses.
const IPV4_RANGES: [([u8; 4], u32, Special); 15] = [
    ([0, 0, 0, 0], 8, Special::Reserved),
    ([10, 0, 0, 0], 8, Special::Private),
    ([100, 64, 0, 0], 10, Special::Cgnat),
    ([127, 0, 0, 0], 8, Special::Loopback),
    ([169, 254, 0, 0], 16, Special::LinkLocal),
    ([172, 16, 0, 0], 12, Special::Private),
    ([192, 0, 0, 0], 24, Special::Reserved),
    ([192, 0, 2, 0], 24, Special::Reserved),
    ([192, 88, 99, 0], 24, Special::Reserved),
    ([192, 168, 0, 0], 16, Special::Private),
    ([198, 18, 0, 0], 15, Special::Reserved),
    ([198, 51, 100, 0], 24, Special::Reserved),
    ([203, 0, 113, 0], 24, Special::Reserved),
    ([224, 0, 0, 0], 4, Special::Multicast),
    ([240, 0, 0, 0], 4, Special::Reserved),
];

/// Azure serves its virtual machines' agent here, from a public range.
const AZURE_HOST: Ipv4Addr = Ipv4Addr::new(168, 63, 129, 16);

/// What is special about `address`, or `None` if it is public.
pub fn classify(address: IpAddr) -> Option<Special> {
    match address {
        IpAddr::V4(address) => classify_v4(address),
        IpAddr::V6(address) => classify_v6(address),
    }
}

/// The same for a URL whose host is an address. A name passes, and must be checked on what it resolves to.
pub fn classify_literal(url: &Url) -> Option<Special> {
    match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(address) => classify_v4(address),
        Host::Ipv6(address) => classify_v6(address),
    }
}

/// Whether `port` belongs to a protocol, such as mail, that a page could abuse with a well-shaped request.
/// <https://fetch.spec.whatwg.org/#port-blocking>
pub fn is_bad_port(port: u16) -> bool {
    const BAD_PORTS: [u16; 83] = [
        0, 1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102, 103, 104,
        109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465, 512, 513, 514, 515, 526,
        530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993, 995, 1719, 1720, 1723, 2049, 3659, 4045,
        4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
    ];
    BAD_PORTS.contains(&port)
}

fn classify_v4(address: Ipv4Addr) -> Option<Special> {
    let mut ranges = IPV4_RANGES.iter();
    let range = ranges.find(|(start, bits, _)| (address.to_bits() ^ u32::from_be_bytes(*start)) >> (32 - bits) == 0);
    range.map(|&(.., special)| special).or((address == AZURE_HOST).then_some(Special::Reserved))
}

fn classify_v6(address: Ipv6Addr) -> Option<Special> {
    let inner = |high: u16, low: u16| classify_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        [0, 0, 0, 0, 0, 0, 0, 1] => Some(Special::Loopback),
        // NAT64 is how a network with only IPv6 reaches the rest, so the inner address decides.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] => inner(high, low),
        // No site lives at a mapped, compatible, 6to4 or Teredo address, so the inner address only names the reason.
        [0, 0, 0, 0, 0, 0xffff | 0, high, low] | [0x2002, high, low, ..] => {
            inner(high, low).or(Some(Special::Reserved))
        }
        [0x2001, 0, .., high, low] => inner(!high, !low).or(Some(Special::Reserved)),
        [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] => Some(Special::Private),
        [0xfe80..=0xfebf, ..] => Some(Special::LinkLocal),
        [0xff00..=0xffff, ..] => Some(Special::Multicast),
        // Protocol assignments, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => Some(Special::Reserved),
        // ISATAP.
        [0x2000..=0x3fff, _, _, _, 0 | 0x200, 0x5efe, high, low] => inner(high, low),
        [0x2000..=0x3fff, ..] => None,
        _ => Some(Special::Reserved),
    }
}

impl fmt::Display for Special {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Special::Loopback => "loopback",
            Special::Private => "private",
            Special::LinkLocal => "link-local",
            Special::Cgnat => "carrier-grade NAT",
            Special::Multicast => "multicast",
            Special::Reserved => "reserved",
        })
    }
}
