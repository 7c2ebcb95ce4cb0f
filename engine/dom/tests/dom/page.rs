//! What a Page puts right before it is read.

use gleaner_dom::Page;

use crate::support::check;

#[test]
fn streamed_segments_take_their_places() {
    let boundary = |id| format!("<!--$?--><template id=B:{id}></template>wait<!--$-->more<!--/$--><!--/$-->");
    check(&format!("a{}z<div hidden id=S:0>b{}</div><div hidden id=S:1>c</div>", boundary(0), boundary(1)), "a b c z");
    check("a<template id=B:1></template>z<div hidden id=S:1>b</div>", "a b z");
    check("a<template id=P:1></template>z<div hidden id=S:1>b</div>", "a b z");
    check("<table><tbody><template id=xP:1></template></table>z<table hidden><tbody id=xS:1><tr><td>a</table>", "a z");
    check(&format!("{}<div hidden id=S:7>b</div>", boundary(0)), "wait more");
    check(&format!("a<div hidden id=S:0>{}</div>", boundary(0)), "a");
}

#[test]
fn noscript_is_the_content_of_a_page_that_shows_nothing_else() {
    let story = "word ".repeat(100);
    check("<div></div><noscript><p>a<p hidden>b</noscript>", "a");
    check(&format!("Loading<noscript><p>{story}</noscript>"), &format!("Loading {}", story.trim()));
    check("Open at nine<noscript>Turn scripts on</noscript>", "Open at nine");
    check(&format!("{story}<noscript>{story}{story}</noscript>"), story.trim());
}

#[test]
fn shown_text_is_measured() {
    let measures = |html| [Page::shown_text, Page::shown_text_with_noscript].map(|of| of(&Page::from_html(html)));
    assert_eq!(measures("<p>a b</p> <p hidden>c</p><details>de</details><script>f</script>"), [4, 4]);
    assert_eq!(measures("<body><noscript>abc</noscript>"), [0, 3]);
}
