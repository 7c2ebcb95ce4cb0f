//! The opening handshake of a WebSocket. <https://websockets.spec.whatwg.org/#opening-handshake>

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use url::Url;

use crate::cors::{Headers, list, only};
use crate::digest::Algorithm;

const PROTOCOL: &str = "sec-websocket-protocol";

/// The address that a socket's handshake goes to, and that guards and cookies go by.
pub fn http_url(socket: &Url) -> Option<Url> {
    let scheme = match socket.scheme() {
        "ws" => "http",
        "wss" => "https",
        _ => return None,
    };
    let mut url = socket.clone();
    url.set_scheme(scheme).ok().map(|()| url)
}

/// What a client has asked for.
pub struct Handshake {
    key: String,
    protocols: Vec<String>,
}

impl Handshake {
    /// Of the page's `headers` only the protocols count. `nonce` must be random.
    pub fn new(headers: &Headers, nonce: [u8; 16]) -> Handshake {
        Handshake {
            key: BASE64_STANDARD.encode(nonce),
            protocols: list(headers, PROTOCOL).map(str::to_owned).collect(),
        }
    }

    /// The headers of the request.
    pub fn headers(&self, origin: &str) -> impl Iterator<Item = (&'static str, String)> {
        let headers = [
            ("connection", "Upgrade".to_owned()),
            ("upgrade", "websocket".to_owned()),
            ("origin", origin.to_owned()),
            ("sec-websocket-version", "13".to_owned()),
            ("sec-websocket-key", self.key.clone()),
            (PROTOCOL, self.protocols.join(", ")),
        ];
        headers.into_iter().filter(|(_, value)| !value.is_empty())
    }

    /// If the reply opens the socket, gives the headers that the page may see.
    pub fn check(&self, status: u16, reply: &Headers) -> Result<Vec<(String, String)>, String> {
        let has = |name, token: &str| list(reply, name).any(|own| own.eq_ignore_ascii_case(token));
        let proof = Algorithm::Sha1.digest_text(format!("{}258EAFA5-E914-47DA-95CA-C5AB0DC85B11", self.key).as_bytes());
        if status != 101 {
            return Err(format!("the handshake was answered with status {status}"));
        }
        if !has("upgrade", "websocket")
            || !has("connection", "upgrade")
            || only(reply, "sec-websocket-accept") != Some(&proof)
        {
            return Err("the reply is not that of a WebSocket server".to_owned());
        }
        if list(reply, "sec-websocket-extensions").any(|name| !name.is_empty()) {
            return Err("the server chose an extension that was not offered".to_owned());
        }
        match only(reply, PROTOCOL) {
            None if self.protocols.is_empty() => Ok(Vec::new()),
            Some(chosen) if self.protocols.iter().any(|own| own == chosen) => {
                Ok(vec![(PROTOCOL.into(), chosen.into())])
            }
            _ => Err("the server chose none of the protocols that were offered".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
        pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    /// The key and its proof are the example in RFC 6455.
    #[test]
    fn a_reply_opens_the_socket_only_with_every_part() {
        let handshake = Handshake::new(&headers(&[(PROTOCOL, "chat, tides")]), *b"the sample nonce");
        let reply = headers(&[
            ("upgrade", "WebSocket"),
            ("connection", "keep-alive, Upgrade"),
            ("sec-websocket-accept", "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="),
            (PROTOCOL, "tides"),
        ]);
        assert_eq!(handshake.check(101, &reply), Ok(headers(&[(PROTOCOL, "tides")])));
        assert!(handshake.check(200, &reply).is_err());
        for index in 0..reply.len() {
            let mut damaged = reply.clone();
            damaged[index].1.push('x');
            assert!(handshake.check(101, &damaged).is_err(), "{damaged:?}");
        }
    }
}
