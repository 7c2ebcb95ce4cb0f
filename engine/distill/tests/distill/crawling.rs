//! Sitemaps, links and excerpts.

use gleaner_distill::{Sitemap, SitemapFlaw, excerpts, leads};
use gleaner_dom::Page;
use url::Url;

fn parse(text: &str) -> Sitemap {
    Sitemap::parse(text, &Url::parse("https://example.com/").unwrap())
}

#[test]
fn a_sitemap_cut_anywhere_gives_only_whole_addresses_in_order() {
    let whole = "<?xml version='1.0'?><!-- x --><s:urlset><s:url><s:loc> /a?b=1&amp;c=&#50; </s:loc>\
        <image:image><image:loc>/no.png</image:loc></image:image></s:url><s:url><s:loc><![CDATA[/é&]]></s:loc></s:url></s:urlset>";
    let all = parse(whole);
    assert_eq!(Vec::from_iter(all.pages.iter().map(|url| &url.as_str()[19..])), ["/a?b=1&c=2", "/%C3%A9&"]);
    assert_eq!(all.flaw, None);
    for (end, _) in whole.char_indices().skip(1) {
        let part = parse(&whole[..end]);
        assert!(all.pages.starts_with(&part.pages) && part.flaw == Some(SitemapFlaw::Malformed), "{end}");
    }
}

#[test]
fn any_text_is_a_sitemap_or_says_why_not() {
    let mut random = fastrand::Rng::with_seed(6);
    let pieces =
        ["<urlset>", "<url>", "<loc>", "</loc>", "</url>", "/a", "&x;", "&#0;", "<", "é", "\n", "http://a/", "[a](b)"];
    for _ in 0..3000 {
        let text = String::from_iter((0..random.usize(1..12)).map(|_| random.choice(pieces).unwrap()));
        let sitemap = parse(&text);
        assert!(
            sitemap.pages.len() <= text.len()
                && (sitemap.flaw.is_some()
                    || !sitemap.pages.is_empty()
                    || text.contains("</")
                    || text.trim().is_empty()),
            "{text}"
        );
    }
}

#[test]
fn links_in_closed_menus_and_frames_lead_on_and_anchors_do_not() {
    let page = Page::from_html(
        "<base href=https://example.com/><link rel=Canonical href=self><link rel=next href=next><link rel=stylesheet href=s>\
         <ul hidden><li><a href=menu#a>Menu</a></ul><a href=menu#b></a><a href=#top></a><a href=#/route></a><iframe src=frame>",
    );
    let (leads, canonical) = leads(&page);
    assert_eq!(Vec::from_iter(leads.iter().map(|lead| &lead.url.as_str()[20..])), ["next", "menu", "#/route", "frame"]);
    assert_eq!(canonical.unwrap().path(), "/self");
}

#[test]
fn excerpts_are_short_and_hold_every_word() {
    let mut random = fastrand::Rng::with_seed(6);
    let long = "梨".repeat(900);
    let pieces = ["\n\n# Head\n\n", "\n\n### Sub\n\n", "pear ", "pear\n", "\n\n", &long];
    for _ in 0..200 {
        let text = String::from_iter((0..random.usize(..60)).map(|_| random.choice(pieces).unwrap()));
        let texts = Vec::from_iter(excerpts(&text).iter().map(|excerpt| excerpt.text()));
        assert!(texts.iter().all(|text| text.len() <= 1400));
        assert_eq!(
            ["pear", "梨"].map(|it| texts.concat().matches(it).count()),
            ["pear", "梨"].map(|it| text.matches(it).count())
        );
    }
}

#[test]
fn a_list_gives_its_pages_and_nothing_else() {
    for list in ["[A](/a?b&c) <ann@example.com> [Top](#top)", "<feed><entry><link href='/a?b&c'/></entry></feed>"] {
        assert_eq!(Vec::from_iter(parse(list).pages.iter().map(Url::as_str)), ["https://example.com/a?b&c"], "{list}");
    }
}
