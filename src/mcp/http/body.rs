//! Takes in a request's body, within limits on its size, its pace and the memory of all bodies together.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use gleaner_actors::{Code, Error, Share, Tenant};
use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use tokio::time::{Instant, timeout_at};

use crate::http::ARRIVAL;
use crate::server::Server;

pub const MOST_BYTES: usize = 4 << 20;

/// A body gains a second for each this many bytes that have come.
const BYTES_A_SECOND: f64 = 65_536.0;

/// A body up to this size costs no more than its connection does.
const SMALL_BYTES: u64 = 16 << 10;

/// The body, and its part of the memory, which is to be held until its call has ended.
pub async fn read(
    mut body: Incoming,
    tenant: &Tenant,
    server: &Server,
) -> Result<(Bytes, Option<Share>), (StatusCode, Error)> {
    let too_large = || {
        let cause = format!("the request is larger than {} MiB", MOST_BYTES >> 20);
        (StatusCode::PAYLOAD_TOO_LARGE, Error::new(Code::TooLarge, cause, "send less in one call"))
    };
    let too_slow = |_| {
        let error = Error::new(Code::Timeout, "the request's body came too slowly", "send it all at once");
        (StatusCode::REQUEST_TIMEOUT, error)
    };
    let broken = |_| (StatusCode::BAD_REQUEST, Error::bad_input("the request's body broke off", "send it again"));
    let no_room = || (StatusCode::SERVICE_UNAVAILABLE, Error::busy("too many large requests are under way"));

    let declared = body.size_hint().exact();
    if declared.is_some_and(|bytes| bytes > MOST_BYTES as u64) {
        return Err(too_large());
    }
    let (started, mut bytes, mut memory) = (Instant::now(), BytesMut::new(), None);
    let deadline = |received: usize| started + ARRIVAL + Duration::from_secs_f64(received as f64 / BYTES_A_SECOND);
    while let Some(frame) = timeout_at(deadline(bytes.len()), body.frame()).await.map_err(too_slow)? {
        bytes.extend_from_slice(&frame.map_err(broken)?.into_data().unwrap_or_default());
        if bytes.len() > MOST_BYTES {
            return Err(too_large());
        } else if bytes.len() as u64 > SMALL_BYTES && memory.is_none() {
            let most = declared.map_or(MOST_BYTES, |bytes| bytes as usize);
            memory = Some(server.request_memory.take(tenant, most).ok_or_else(no_room)?);
        }
    }
    Ok((bytes.freeze(), memory))
}
