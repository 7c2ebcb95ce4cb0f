use base64::prelude::{BASE64_STANDARD, Engine};

use crate::harness::{Gleaner, Response, Site, json};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x40\0\0\0\xf0\x08\x02\0\0\0";

#[test]
fn an_image_is_described_by_its_bytes_and_attached_on_request() {
    let (site, gleaner) = (Site::start(), Gleaner::start(&[]));
    site.serve("/north%20quay.jpg", Response::new("text/html", PNG));
    let url = site.url("/north%20quay.jpg");
    let reply = gleaner.read(json!({ "url": url }));
    assert_eq!(
        reply.content(),
        "- Name: north quay.jpg\n- Type: image/png\n- Size: 29 bytes\n- Dimensions: 320x240 pixels"
    );
    assert_eq!((&reply.head()["kind"], &reply.head()["width"], reply.image), (&json!("image"), &json!(320), None));
    let attached = gleaner.read(json!({ "url": url, "include_bytes": true })).image;
    assert_eq!(attached, Some(("image/png".into(), BASE64_STANDARD.encode(PNG))));
    gleaner.read(json!({ "url": url, "selector": "p" })).refused("unsupported_type");
}

#[test]
fn other_files_are_described_and_never_attached() {
    let (site, gleaner) = (Site::start(), Gleaner::start(&[]));
    site.serve("/a.svg", Response::new("image/svg+xml", "<svg viewBox='0 0 24 12'><script>1</script></svg>"));
    site.serve("/a.bin", Response::new("application/octet-stream", *b"PK\x03\x04\0\0"));
    for (path, line) in [("/a.svg", "24x12 pixels"), ("/a.bin", "Type: application/zip\n- Size: 6 bytes")] {
        let reply = gleaner.read(json!({ "url": site.url(path), "include_bytes": true }));
        assert_eq!(reply.has(line).says("not attached").image, None);
    }
}

#[test]
fn a_malformed_feed_says_so() {
    let site = Site::start();
    site.serve("/", Response::new("text/xml", "<rss><channel><item><title>Fog</title></item><item><ti"));
    let reply = Gleaner::start(&[]).read(json!({ "url": site.url("/") }));
    assert_eq!(reply.has("## Fog").says("The feed is malformed").head()["kind"], "feed");
}
