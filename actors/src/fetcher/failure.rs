//! The wording of every way in which a fetch fails. Addresses go in the detail, as a site may have chosen them.

use gleaner_policy::mask::masked;
use url::Url;

use crate::{Code, Error};

pub fn scheme(url: &Url) -> Error {
    Error::new(Code::Blocked, "the address is not http or https", "only web addresses are fetched")
        .with_detail(masked(url))
}

pub fn bad_redirect(location: &str) -> Error {
    Error::new(Code::FetchFailed, "the site redirects to an invalid address", "try another page of the site")
        .with_detail(location)
}

pub fn too_many_redirects(url: &Url, is_loop: bool, limit: usize) -> Error {
    let cause = if is_loop {
        format!("the site redirects in a loop (stopped after {limit} redirects)")
    } else {
        format!("the site redirects more than {limit} times")
    };
    Error::new(Code::FetchFailed, cause, "it may want a sign-in; pass credentials or try another page")
        .with_detail(masked(url))
}
