//! The parts of a URL, as links, `location` and `URL` all expose them. <https://url.spec.whatwg.org/#api>

use gleaner_dom::{NodeId, local_name};
use url::{Url, quirks};

use crate::bridge::Table;
use crate::realm::Realm;
use crate::web::dom::plain_name;

const PARTS: &[&str] =
    &["origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];

pub fn define(table: &mut Table) {
    let mut link = table.on::<NodeId>();
    link.method("toString", |realm, link, ()| {
        let written = || realm.dom().attribute(link, &local_name!("href")).unwrap_or_default().to_owned();
        address(realm, link).map_or_else(written, String::from)
    });
    for &part in PARTS {
        link.attribute(
            part,
            move |realm, link| match address(realm, link) {
                Some(url) => url_part(&url, part),
                None => if part == "protocol" { ":" } else { "" }.to_owned(),
            },
            move |realm, link, value: String| {
                let Some(mut url) = address(realm, link) else { return Ok(()) };
                set_url_part(&mut url, part, &value);
                realm.edit(|dom| dom.set_attribute(link, plain_name(local_name!("href")), url.as_str()))
            },
        );
    }
}

fn address(realm: &Realm, link: NodeId) -> Option<Url> {
    realm.resolve(realm.dom().attribute(link, &local_name!("href"))?)
}

pub fn url_part(url: &Url, part: &str) -> String {
    match part {
        "origin" => return quirks::origin(url),
        "protocol" => quirks::protocol(url),
        "username" => quirks::username(url),
        "password" => quirks::password(url),
        "host" => quirks::host(url),
        "hostname" => quirks::hostname(url),
        "port" => quirks::port(url),
        "pathname" => quirks::pathname(url),
        "search" => quirks::search(url),
        "hash" => quirks::hash(url),
        _ => url.as_str(),
    }
    .to_owned()
}

/// A value that does not fit leaves the URL as it was, as the standard says.
pub fn set_url_part(url: &mut Url, part: &str, value: &str) {
    match part {
        "protocol" => quirks::set_protocol(url, value).unwrap_or(()),
        "username" => quirks::set_username(url, value).unwrap_or(()),
        "password" => quirks::set_password(url, value).unwrap_or(()),
        "host" => quirks::set_host(url, value).unwrap_or(()),
        "hostname" => quirks::set_hostname(url, value).unwrap_or(()),
        "port" => quirks::set_port(url, value).unwrap_or(()),
        "pathname" => quirks::set_pathname(url, value),
        "search" => quirks::set_search(url, value),
        "hash" => quirks::set_hash(url, value),
        _ => {}
    }
}
