//! What forms send.

use gleaner_dom::charset::Encoding;
use gleaner_dom::snapshot::Snapshot;
use gleaner_dom::submission::{File, FillError, Sender, Submission, Unsendable};
use gleaner_dom::{Dom, NodeId, Page, Tree, local_name};

const ADDRESS: &str = "https://example.com/order?old=1#top";

fn form_of(dom: &Dom) -> NodeId {
    dom.subtree(Dom::DOCUMENT).find(|&node| dom.is(node, &local_name!("form"))).unwrap()
}

/// Presses the first button, in a document of this encoding.
fn send(dom: &Dom, encoding: &str, files: &[(NodeId, File)]) -> Result<Submission, Unsendable> {
    let (url, encoding) = (ADDRESS.parse().unwrap(), Encoding::for_label(encoding.as_bytes()).unwrap());
    let form = form_of(dom);
    dom.submission(form, dom.submit_buttons(form).next(), Sender { url: &url, encoding, files, boundary: "B" })
}

fn filled(controls: &str, name: &str, values: &[&str]) -> Result<String, FillError> {
    let mut dom = Page::from_html(&format!("<form>{controls}</form>")).dom().clone();
    dom.fill(form_of(&dom), name, &values.iter().map(|&value| value.to_owned()).collect::<Vec<_>>())?;
    Ok(send(&dom, "utf-8", &[]).unwrap().url.query().unwrap().to_owned())
}

#[track_caller]
fn check(html: &str, query: &str) {
    let page = Page::from_html(html);
    for dom in [page.dom(), &Snapshot::of(page.dom()).restore().unwrap().dom] {
        assert_eq!(send(dom, "utf-8", &[]).unwrap().url.query(), Some(query), "{html}");
    }
}

#[test]
fn only_successful_controls_are_sent() {
    check("<form><input name=a disabled><input value=1><datalist><input name=b></datalist><output name=c>", "");
    check("<form><fieldset disabled><legend><input name=a></legend><legend><input name=b></legend>", "a=");
    check("<form><select name=a><option selected disabled>x</select><select name=b size=2><option>y</select>", "");
    check("<form><select name=a><optgroup disabled><option>x</optgroup><option>y</select>", "a=y");
    check("<form><input type=radio name=a value=1 checked><input type=radio name=a value=2 checked>", "a=2");
    check("<form><input type=submit name=go><button name=no></button><input type=file name=f>", "go=Submit&f=");
    check("<form><input type=image name=map value=v>", "map.x=0&map.y=0");
    check("<form><input type=image>", "x=0&y=0");
    check("<form><input type=hidden name=_charset_><input name=_charset_>", "_charset_=UTF-8&_charset_=");
    check("<form dir=rtl><input name=a dirname=d><input name=b dirname=e dir=auto value=x>", "a=&d=rtl&b=x&e=ltr");
}

#[test]
fn a_form_owns_controls_outside_itself() {
    check("<input name=a form=f><form id=f><input name=b form=g></form>", "a=");
    check("<table><form><input name=a><tr><td><input name=b></td></tr></form></table><input name=c>", "a=&b=");
    check("<div><form></div><input name=a></form><input name=b>", "a=");
}

#[test]
fn values_are_cleaned_as_their_types_ask() {
    check("<form><input name=a value='x\ny'><textarea name=b>x\ny&#13;z</textarea>", "a=xy&b=x%0D%0Ay%0D%0Az");
    check("<form><input name=a type=url value=' x '><input name=b type=color>", "a=x&b=%23000000");
    check("<form><input name=a type=number value=x><input name=b type=date value=2023-02-29>", "a=&b=");
    check("<form><input name=a type=range><input name=b type=range min=0 max=.6 step=.1>", "a=50&b=0.3");
    check("<form><input name=a type=range min=1 max=10 step=2 value=99>", "a=9");
}

#[test]
fn the_address_follows_the_action_and_the_button() {
    let address = |html: &str| send(Page::from_html(html).dom(), "cp1251", &[]).map(|it| it.url.to_string());
    assert_eq!(address("<base href=/b/><form>").unwrap(), "https://example.com/order?#top");
    assert_eq!(address("<base href=/b/><form action=a?q=1><input name=я>").unwrap(), "https://example.com/b/a?%FF=");
    assert_eq!(address("<form><button formmethod=POST formaction=/?я>").unwrap(), "https://example.com/?%FF");
    assert_eq!(
        address("<form accept-charset='x,koi8-r' action=/><input name=я>").unwrap(),
        "https://example.com/?%D1="
    );
    assert_eq!(address("<form method=dialog>"), Err(Unsendable::Dialog));
    assert_eq!(address("<form action=javascript:go()>"), Err(Unsendable::Action));
}

#[test]
fn each_enctype_has_its_body() {
    let body = |enctype: &str| {
        let controls = "<input name='a\"\n' value='é ☕'><input type=file name=f><input type=file name=g>";
        let page = Page::from_html(&format!("<form method=post enctype={enctype}>{controls}"));
        let input = page.dom().field(form_of(page.dom()), "f").unwrap()[0];
        let file = File { name: "n\".txt".into(), mime: "text/plain".into(), bytes: b"1\n2".into() };
        let (kind, bytes) = send(page.dom(), "latin1", &[(input, file)]).unwrap().post.unwrap();
        format!("{kind}|{}", bytes.into_iter().map(char::from).collect::<String>())
    };
    assert_eq!(body("other"), "application/x-www-form-urlencoded|a%22%0D%0A=%E9+%26%239749%3B&f=n%22.txt&g=");
    assert_eq!(body("TEXT/plain"), "text/plain|a\"\r\n=é &#9749;\r\nf=n\".txt\r\ng=\r\n");
    assert_eq!(
        body("multipart/form-data"),
        "multipart/form-data; boundary=B|\
         --B\r\nContent-Disposition: form-data; name=\"a%22%0D%0A\"\r\n\r\né &#9749;\r\n\
         --B\r\nContent-Disposition: form-data; name=\"f\"; filename=\"n%22.txt\"\r\n\
         Content-Type: text/plain\r\n\r\n1\n2\r\n\
         --B\r\nContent-Disposition: form-data; name=\"g\"; filename=\"\"\r\n\
         Content-Type: application/octet-stream\r\n\r\n\r\n--B--\r\n"
    );
}

#[test]
fn fields_are_filled_by_value_or_by_label() {
    let boxes =
        "<label><input type=checkbox name=a value=1 checked> Red</label><input type=checkbox name=a value=2 id=b>
        <label for=b>Blue</label>";
    let paired = "<input type=hidden name=a value=none><input type=checkbox name=a value=yes checked>";
    let other = "<input type=radio name=a value=1 checked><input name=a>";
    for (controls, values, query) in [
        (boxes, &["blue"][..], "a=2"),
        (boxes, &["2", "RED"], "a=1&a=2"),
        (boxes, &[], ""),
        (paired, &["true"], "a=none&a=yes"),
        (paired, &["false"], "a=none"),
        (paired, &["none"], "a=none"),
        (other, &["mauve"], "a=mauve"),
        ("<select name=a><option value=x>y<option value=y>x</select>", &["y"], "a=y"),
        ("<select name=a multiple><option selected>x<option>y<option>z</select>", &["z", "y"], "a=y&a=z"),
        ("<input name=a><input name=a><input name=a value=3>", &["1", "2"], "a=1&a=2&a=3"),
        ("<input id=a name=b>", &["1"], "b=1"),
    ] {
        assert_eq!(filled(controls, "a", values).as_deref(), Ok(query), "{controls}");
    }
}

#[test]
fn what_nobody_could_enter_is_refused() {
    assert_eq!(filled("<input name=b>", "a", &["1"]), Err(FillError::NoField(vec!["b".into()])));
    assert_eq!(filled("<input name=a disabled>", "a", &["1"]), Err(FillError::Disabled));
    assert_eq!(filled("<input name=a type=file>", "a", &["1"]), Err(FillError::TakesFiles));
    assert_eq!(filled("<input name=a>", "a", &["1", "2"]), Err(FillError::TooMany(1)));
    assert_eq!(filled("<input name=a type=date>", "a", &["1/2/30"]), Err(FillError::Malformed("2030-12-31")));
    let refused = filled("<select name=a><option>x<option disabled>y</select>", "a", &["y"]);
    assert!(matches!(refused, Err(FillError::NoChoice(choices)) if choices.len() == 1));
}

#[test]
fn any_text_arrives_as_it_was_entered() {
    const PIECES: [&str; 12] = ["a", "é", "☕", "&", "=", "+", "%41", " ", "\r\n", "#", "\0", "\""];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let text: String = (0..random.usize(..10)).map(|_| random.choice(PIECES).unwrap()).collect();
        let query = filled("<textarea name=a></textarea>", "a", &[&text]).unwrap();
        let entries: Vec<_> = url::form_urlencoded::parse(query.as_bytes()).collect();
        assert_eq!(entries, [("a".into(), text.into())]);
    }
}

#[test]
fn a_masked_page_has_no_trace_of_the_secret() {
    let mask = |text: &str| text.contains("sesame").then(|| text.replace("sesame", "***"));
    assert!(Page::from_html("<p>Open").masked(&mask).is_none());
    let page = Page::from_html("<form><input name=a value=ses&#97;me></form><p>Open sesame").masked(&mask).unwrap();
    assert_eq!(page.dom().form_entries(form_of(page.dom()), None), [("a".into(), "***".into())]);
    assert_eq!(page.dom().text_content(Dom::DOCUMENT), "Open ***");
    assert!(!page.source.html.contains("sesame"));
}
