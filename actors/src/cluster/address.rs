//! The value of `--nats-url`.

use std::fmt;
use std::str::FromStr;

use async_nats::ConnectOptions;
use percent_encoding::percent_decode_str;
use url::Url;

/// A NATS server's address, perhaps with a password or a token, which it never shows.
#[derive(Clone)]
pub struct NatsUrl(Url);

impl NatsUrl {
    pub(super) fn sign_in(&self, options: ConnectOptions) -> ConnectOptions {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        match (self.0.username(), self.0.password()) {
            ("", None) => options,
            (token, None) => options.token(decoded(token)),
            (user, Some(password)) => options.user_and_password(decoded(user), decoded(password)),
        }
    }
}

impl FromStr for NatsUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<NatsUrl, &'static str> {
        let url = Url::parse(&[if text.contains("://") { "" } else { "nats://" }, text.trim()].concat()).ok();
        let url = url.filter(|url| matches!(url.scheme(), "nats" | "tls") && url.has_host());
        url.map(NatsUrl).ok_or("expected an address such as nats://127.0.0.1:4222 or tls://user:password@host")
    }
}

impl fmt::Display for NatsUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}://{}", self.0.scheme(), &self.0[url::Position::BeforeHost..url::Position::AfterPort])
    }
}

impl fmt::Debug for NatsUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
