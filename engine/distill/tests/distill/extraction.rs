//! Main content, and walls.

use gleaner_distill::{ReadOptions, Wall};

use crate::reading;

const PROSE: &str = "The ferry leaves the north quay at dawn, and on calm days the crossing takes under an hour, \
    which leaves time for breakfast before the market opens on the far side.";

fn paragraphs(word: &str, count: usize) -> String {
    format!("<p>{word}. {PROSE}</p>").repeat(count)
}

fn teasers(word: &str, count: usize) -> String {
    format!("<div class=x><h3><a href=/a>{word} opens on the quay</a></h3><p>It took two years to build.</p></div>")
        .repeat(count)
}

/// Between a site's menu and footer, every `KEEP` must be read, and no `DROP`.
#[track_caller]
fn check(main: &str) {
    let menu = "<li><a href=/a>DROP fares</a></li>".repeat(8);
    let html =
        format!("<title>Crossing</title><div><ul>{menu}</ul></div>{main}<footer>DROP Run by the trust.</footer>");
    let reading = reading(&html, &ReadOptions::default());
    let text = reading.text().replace(PROSE, "");
    assert!(text.starts_with("# Crossing\n\n") && !text.contains("DROP") && !reading.article_fallback, "{text}");
    assert_eq!(text.matches("KEEP").count(), main.matches("KEEP").count(), "{text}");
}

#[test]
fn a_story_comes_without_what_surrounds_it() {
    let story = format!("<h1>Crossing</h1>{}", paragraphs("KEEP", 6));
    check(&format!("<form><div class=has-sidebar>{story}</div></form>"));
    check(&format!(
        "<main><div>{story}<p class=shareBar>DROP</div><div><h2>DROP</h2>{}</div></main>",
        teasers("DROP", 9)
    ));
    let brief = format!("<article><h1>Crossing</h1>{}</article>", paragraphs("KEEP", 4));
    check(&format!("<main>{brief}<div><h2>DROP</h2>{}</div></main>", teasers("DROP", 40)));
    let related = format!("<div class=teaser><h3><a href=/a>DROP Quay</a></h3><p>{PROSE}</p></div>").repeat(24);
    check(&format!("<main>{brief}<div class=related><h2>DROP</h2>{related}</div></main>"));
    check(&format!("<div>{story}</div><div id=comments>{}</div>", paragraphs("DROP", 20)));
    check(&format!("<div>{story}</div><div role=dialog>{}</div>", paragraphs("DROP", 20)));
    check(&format!(
        "<div><h1>Crossing</h1>{}</div>",
        "<p>KEEP 渡轮每天清晨从北岸码头出发，风平浪静的时候不到一个小时就能到达对岸。".repeat(5)
    ));
}

#[test]
fn documentation_keeps_every_section() {
    let section = "<section id=cookies><h2>KEEP</h2><pre><span class=comment>KEEP</span></pre>\
        <table><tr><th>KEEP<th>b<tr><td><a href=/a>KEEP</a><td>d</table><aside role=note>KEEP</aside></section>";
    check(&format!("<main><h1>Crossing</h1><div>{}</div>{section}</main>", paragraphs("KEEP", 30)));
    check(&format!(
        "<main><h1>Crossing</h1>{0}<h2>KEEP</h2><ul>{1}</ul>{0}</main>",
        paragraphs("KEEP", 5),
        "<li><a href=/a>KEEP</a>".repeat(3)
    ));
}

#[test]
fn a_reference_keeps_its_signatures_and_its_last_bare_entries() {
    let entry = |text: &str| format!("<div class=entry><h3>KEEP</h3><div class=about>{text}</div></div>");
    let row = "<div class=name><code><a href=/a>KEEP</a></code></div><div class=about>KEEP Gives the fare.</div>";
    let explained = entry(&format!("{}<pre>KEEP</pre>", paragraphs("KEEP", 2))).repeat(3);
    check(&format!(
        "<main><h1>Crossing</h1>{explained}<div>{}</div>{explained}{}</main>",
        row.repeat(4),
        entry("KEEP").repeat(6)
    ));
}

#[test]
fn a_thread_keeps_every_post() {
    for class in ["answer", "comment"] {
        let post = |body: &str| format!("<div class={class}><div>{body}</div><a href=/flag>Flag</a></div>");
        let posts = [post("<p>KEEP Yes."), post(&paragraphs("KEEP", 12)), post("<p>KEEP It costs extra.")].concat();
        check(&format!("<div><h1>Crossing</h1><p>KEEP Can I take a canoe?</p><div>{posts}</div></div>"));
    }
}

#[test]
fn a_listing_keeps_its_records() {
    check(&format!("<div><h1>Crossing</h1><div>{}</div></div>", teasers("KEEP", 12)));
}

#[test]
fn a_product_keeps_its_price_and_details() {
    check(&format!(
        "<main><div><h1>Crossing</h1><div>KEEP £9</div></div><div>{}<ul><li>KEEP oak</ul></div></main>",
        paragraphs("KEEP", 3)
    ));
}

#[test]
fn a_page_with_text_never_reads_as_nothing() {
    let chrome = ["<nav><a href=/a>Fares</a></nav>", "<footer>Fares</footer>"];
    for html in chrome.into_iter().chain(["Fares", "<dialog open>Fares</dialog>"]) {
        let reading = reading(html, &ReadOptions::default());
        assert!(reading.text().contains("Fares"), "{html}");
        assert!(reading.article_fallback || !chrome.contains(&html), "{html} has no main content, and must say so");
    }
}

#[test]
fn walls_are_recognised_and_pages_about_them_are_not() {
    let long = paragraphs("Fares", 12);
    for (html, wall) in [
        ("<h1>One moment</h1><p>Verify you are human.", Some(Wall::Bot)),
        ("<form>Members<input type=password></form>", Some(Wall::Login)),
        ("<p>Sign in to continue.", Some(Wall::Login)),
        (&format!("<p>Verify you are human.<input type=password>{long}"), None),
        (
            "<header><form><input type=password></form></header><p>The ferry leaves at noon on every day but Sunday.",
            None,
        ),
        ("<form><input type=password></form><main><p>The ferry leaves at noon on every day but Sunday.", None),
        (&format!("<div><input type=password></div>{}", "<p>The ferry leaves at noon.".repeat(20)), None),
        ("<p>Signed in as Ada.<a href=/out>Log out</a><form><input type=password></form>", None),
        ("<h1>Account</h1><form><input type=password autocomplete=new-password></form>", None),
        ("<h1>Account</h1><form><input type=password><input type=password></form>", None),
        (
            "<form><input type=password></form><form><input type=password><input type=password></form>",
            Some(Wall::Login),
        ),
        ("<a href=/out>Log out</a><h1>Sign in</h1><form><input type=password></form>", Some(Wall::Login)),
        (
            &format!("<title>Port | Member login</title><input type=password>{}", "<p>Join us today.".repeat(40)),
            Some(Wall::Login),
        ),
        ("<form>Write to us<div class=captcha></div></form>", None),
    ] {
        assert_eq!(reading(html, &ReadOptions::default()).wall, wall, "{html}");
    }
}

#[test]
fn a_button_in_a_sentence_is_read() {
    let html =
        format!("<article><h1>Fares</h1>{}<p>Press <button>Pay</button> to finish.</article>", paragraphs("Fares", 4));
    assert!(reading(&html, &ReadOptions::default()).text().ends_with("Press Pay to finish."));
}

#[test]
fn a_post_keeps_its_author() {
    let post = |name: &str| {
        format!(
            "<div class=post><div class=user><a class=username href=/u/{name}>KEEP {name}</a></div><div>{}</div></div>",
            paragraphs("KEEP", 2)
        )
    };
    check(&format!("<main><h1>Crossing</h1>{}</main>", ["ana", "bo", "cy"].map(post).concat()));
}

#[test]
fn a_story_keeps_its_captions_and_whole_tables() {
    let rows = "<tr><td><a href=/a>KEEP</a><td>1<td>KEEP".repeat(30);
    check(&format!(
        "<article><h1>Crossing</h1>{0}<figure><img src=a.png><figcaption>KEEP (Image: the trust)</figcaption></figure>\
         {0}<table><tr><th>Port<th>Hours<th>Boat{rows}</table>{0}</article>",
        paragraphs("KEEP", 3)
    ));
}

#[test]
fn a_page_that_is_all_links_or_one_text_is_read() {
    let links = String::from_iter((0..500).map(|number| format!("<li><a href=/{number}>Quay {number}</a>")));
    assert_eq!(reading(&format!("<ul>{links}</ul>"), &ReadOptions::default()).text().matches("Quay").count(), 500);
    let text = format!("{PROSE} ").repeat(5000);
    assert_eq!(reading(&text, &ReadOptions::default()).text(), text.trim_end());
    assert_eq!(reading("", &ReadOptions::default()).text(), "");
}
