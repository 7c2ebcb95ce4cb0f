//! The files of `submit_form`.

use super::{SCRIPT, body, form_site, titled};
use crate::harness::{Gleaner, Response, Site, json, page};

fn upload_site(script: &str) -> Site {
    let site = Site::of(page(&format!(
        "<form id=order method=post action=/send enctype=multipart/form-data><input name=who>
        <input type=file name=photo required><input type=file name=papers multiple></form><p id=out></p>{script}"
    )));
    site.serve("/send", titled("Thanks", ""));
    site
}

#[test]
fn files_arrive_whole_under_their_names_and_types() {
    let files = json!([
        {"field": "photo", "filename": "C:\\pictures\\pear.png", "content_base64": "AP8NCoA="},
        {"field": "papers", "filename": "a\"\r\nb.csv", "mime": "text/x-list\r\nX-Forged: 1", "content": "é\n"},
        {"field": "papers", "filename": "empty.txt", "content": ""},
    ]);
    let gleaner = Gleaner::start(&[]);
    for script in ["", SCRIPT] {
        let (site, session) = (upload_site(script), gleaner.session("a"));
        session.visit(&site.url("/")).ok();
        session.call("submit_form", json!({"values": {"who": "Ada"}, "files": files})).has("Thanks");
        let request = site.hit("/send");
        let boundary = request.header("content-type").unwrap().split_once("boundary=").unwrap().1;
        let part = format!(r"--{boundary}\r\nContent-Disposition: form-data; name=");
        assert_eq!(
            request.body.escape_ascii().to_string().replace(&part, "|").replace(boundary, "END").replace("\\\"", "'"),
            [
                r"|'who'\r\n\r\nAda\r\n",
                r"|'photo'; filename='pear.png'\r\nContent-Type: image/png\r\n\r\n\x00\xff\r\n\x80\r\n",
                r"|'papers'; filename='a%22%0D%0Ab.csv'\r\nContent-Type: application/octet-stream\r\n\r\n\xc3\xa9\n\r\n",
                r"|'papers'; filename='empty.txt'\r\nContent-Type: text/plain\r\n\r\n\r\n--END--\r\n",
            ]
            .concat()
        );
    }
}

#[test]
fn a_script_can_read_the_files_and_send_them_itself() {
    let site = upload_site(
        "<script>order.photo.onchange = async () => { out.textContent = await order.photo.files[0].text() };
        order.onsubmit = () => { fetch('/api', { method: 'POST', body: new FormData(order) }); return false }</script>",
    );
    site.serve("/api", Response::text(""));
    let gleaner = Gleaner::start(&[]);
    gleaner.session("a").visit(&site.url("/")).ok();
    let files = json!([{"field": "photo", "filename": "pear.txt", "content": "A ripe pear"}]);
    assert_eq!(gleaner.session("a").record("submit_form", json!({"files": files}))["added"], "A ripe pear");
    assert!(
        body(&site.hit("/api")).contains("filename=\"pear.txt\"\r\nContent-Type: text/plain\r\n\r\nA ripe pear\r\n")
    );
}

#[test]
fn files_that_cannot_go_are_refused_before_anything_is_sent() {
    let (site, gleaner) = (upload_site(""), Gleaner::start(&[]));
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    let file = |field| json!({"field": field, "content": "x"});
    for (files, code, hint) in [
        (json!([{"field": "photo", "filename": "pear.png"}]), "bad_input", "no file is read from disk"),
        (json!([{"field": "photo", "content_base64": "?!"}]), "bad_input", "not Base64"),
        (json!([file("who")]), "bad_input", "takes no files"),
        (json!([file("photo"), file("photo")]), "bad_input", "no more than 1"),
        (json!(vec![file("papers"); 9]), "too_large", "may be 8"),
        (json!([{"field": "photo", "content": "x".repeat((4 << 20) + 1)}]), "too_large", "4 MiB"),
    ] {
        session.call("submit_form", json!({"files": files})).refused(code).says(hint);
    }
    assert!(site.hits("/send").is_empty());

    let plain = form_site("<input type=file name=photo>");
    session.visit(&plain.url("/")).ok();
    session.call("submit_form", json!({"files": [file("photo")]})).refused("bad_input").says("no multipart POST");
}

#[test]
fn the_largest_upload_passes_through_a_live_page() {
    let (site, gleaner) = (upload_site(SCRIPT), Gleaner::start(&["--js-timeout", "30s"]));
    gleaner.session("a").visit(&site.url("/")).ok();
    let content = "x".repeat(4 << 20);
    gleaner.session("a").call("submit_form", json!({"files": [{"field": "photo", "content": content}]})).has("Thanks");
    assert!(body(&site.hit("/send")).contains(&content));
}
