//! The three ways to write a form's entries.

use encoding_rs::Encoding;
use url::form_urlencoded::byte_serialize;

use super::entries::{Entry, Value};

/// <https://url.spec.whatwg.org/#concept-urlencoded-serializer>
pub(super) fn url_encoded(entries: &[Entry], encoding: &'static Encoding) -> String {
    let escaped = |text: &str| byte_serialize(&bytes(text, encoding)).collect::<String>();
    let pairs = entries.iter().map(|(name, value)| format!("{}={}", escaped(name), escaped(value.text())));
    pairs.collect::<Vec<_>>().join("&")
}

/// <https://html.spec.whatwg.org/#plain-text-form-data>
pub(super) fn plain(entries: &[Entry], encoding: &'static Encoding) -> Vec<u8> {
    let line =
        |(name, value): &Entry| [bytes(name, encoding), b"=".into(), bytes(value.text(), encoding), b"\r\n".into()];
    entries.iter().flat_map(line).flatten().collect()
}

/// <https://html.spec.whatwg.org/#multipart-form-data>
pub(super) fn multipart(entries: &[Entry], encoding: &'static Encoding, boundary: &str) -> Vec<u8> {
    let mut body = Vec::new();
    for (name, value) in entries {
        body.extend(format!("--{boundary}\r\nContent-Disposition: form-data; name=").bytes());
        quote(&bytes(name, encoding), &mut body);
        match value {
            Value::Text(text) => {
                body.extend(b"\r\n\r\n");
                body.extend(bytes(text, encoding));
            }
            Value::File(file) => {
                body.extend(b"; filename=");
                quote(&encoding.encode(&file.name).0, &mut body);
                let is_usable = !file.mime.is_empty() && file.mime.bytes().all(|byte| (b' '..=b'~').contains(&byte));
                let mime = if is_usable { &file.mime } else { "application/octet-stream" };
                body.extend(format!("\r\nContent-Type: {mime}\r\n\r\n").bytes());
                body.extend(&file.bytes);
            }
        }
        body.extend(b"\r\n");
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    body
}

/// Every line break becomes CRLF, and what the encoding cannot hold a character reference.
fn bytes(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(&text.replace("\r\n", "\n").replace(['\r', '\n'], "\r\n")).0.into_owned()
}

fn quote(name: &[u8], body: &mut Vec<u8>) {
    body.push(b'"');
    for &byte in name {
        match byte {
            b'"' | b'\r' | b'\n' => body.extend(format!("%{byte:02X}").bytes()),
            _ => body.push(byte),
        }
    }
    body.push(b'"');
}
