//! URLs and encodings, for the library.

use std::cell::Cell;
use std::rc::Rc;

use bytes::Bytes;
use encoding_rs::Encoding;
use url::Url;

use crate::bridge::Table;
use crate::quickjs::Value;
use crate::web::html;

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("parseUrl", |_, _, (address, base): (String, Option<String>)| {
        let base = base.map(|base| Url::parse(&base)).transpose().ok()?;
        Url::options().base_url(base.as_ref()).parse(&address).ok().map(String::from)
    });
    host.method("urlPart", |_, _, (url, part): (Url, String)| html::url_part(&url, &part));
    host.method("withUrlPart", |_, _, (mut url, part, value): (Url, String, String)| {
        html::set_url_part(&mut url, &part, &value);
        String::from(url)
    });
    host.method("parseQuery", |_, _, query: String| {
        url::form_urlencoded::parse(query.as_bytes()).into_owned().collect::<Vec<_>>()
    });
    host.method("encodeQuery", |_, _, text: String| {
        url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
    });
    host.method("encode", |_, _, text: String| Value::buffer(text.as_bytes()));
    host.method("encodingName", |_, _, label: String| {
        Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::name)
    });
    host.method("decode", |_, _, (bytes, label): (Bytes, Option<String>)| {
        let encoding = label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(encoding_rs::UTF_8);
        Value::string(&encoding.decode(&bytes).0)
    });
    host.method("decodeUtf8", |_, _, (bytes, keeps_mark): (Bytes, bool)| {
        let rest = bytes.strip_prefix(b"\xEF\xBB\xBF").filter(|_| !keeps_mark).unwrap_or(&bytes);
        Value::string(&encoding_rs::UTF_8.decode_without_bom_handling(rest).0)
    });
    host.method("binaryString", |_, _, bytes: Bytes| Value::string(&encoding_rs::mem::decode_latin1(&bytes)));
    host.method("newDecoder", |_, _, (label, keeps_mark): (String, bool)| {
        let encoding = Encoding::for_label(label.as_bytes()).unwrap_or(encoding_rs::UTF_8);
        let decoder = if keeps_mark {
            encoding.new_decoder_without_bom_handling()
        } else {
            encoding.new_decoder_with_bom_removal()
        };
        Value::with_data(&Value::NULL, Rc::new(Decoder::new(Some(decoder))), false)
    });
    host.method("decodeMore", |_, _, (decoder, bytes, is_last): (Rc<Decoder>, Bytes, bool)| {
        let mut own = decoder.take()?;
        let mut text = String::with_capacity(own.max_utf8_buffer_length(bytes.len())?);
        let (_, _, had_errors) = own.decode_to_string(&bytes, &mut text, is_last);
        decoder.set(Some(own).filter(|_| !is_last));
        Some((text, had_errors))
    });
}

/// Empty once its last bytes have been decoded.
type Decoder = Cell<Option<encoding_rs::Decoder>>;
