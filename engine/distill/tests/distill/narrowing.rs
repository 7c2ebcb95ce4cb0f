use gleaner_distill::{Pattern, ReadOptions, Reading, tokens};

use crate::{assert_inert, full, reading};

fn manual() -> Reading {
    let html = "<h1>Ferry</h1><p>It sails daily.<h2>Fares</h2><p>Tickets are sold on board.\
        <table><tr><th>Who<th>Price<tr><td>Adult<td>4<tr><td>Child<td>2<tr><td>Dog<td>1<tr><td>Car<td>9</table>\
        <h3>Notes</h3><p>No cards.<h2>Café <a href=/menu>menu</a></h2><pre># not a heading</pre>\
        <h3>Notes</h3><p>The <b>bilge</b> pump is checked twice.";
    reading(html, &full())
}

#[test]
fn the_outline_nests_headings_and_gives_the_size_of_each_section() {
    let manual = manual();
    let size = |name| tokens::estimate(manual.section(name).unwrap().reading.text());
    let outline = manual.outline();
    let lines: Vec<_> = outline.text().lines().map(|line| line.rsplit_once(" (").unwrap()).collect();
    let titles: Vec<_> = lines.iter().map(|(title, _)| *title).collect();
    assert_eq!(titles, ["- Ferry", "  - Fares", "    - Notes", "  - Café menu", "    - Notes"]);
    assert_eq!(lines[3].1, format!("{})", size("Café menu")));
}

#[test]
fn every_label_of_a_brief_outline_names_its_own_section() {
    let method = |index| {
        let signature = format!("pub fn take_{index}(&amp;mut self, take_{}: usize) where T: Clone", index + 1);
        format!("<h2>{signature}</h2><p>Body {index}.<h3>Examples</h3><p>None.")
    };
    let page = reading(&format!("<h1>Api</h1>{}", (0..150).map(method).collect::<String>()), &full());
    let outline = page.outline();
    let labels = outline.text().lines().nth(1).unwrap().split("; ").map(|item| item.rsplit_once(" (").unwrap().0);
    let sections: Vec<_> = labels.map(|label| page.section(label.trim()).unwrap().reading).collect();
    assert_eq!(sections.len(), 150);
    sections.iter().enumerate().for_each(|(index, it)| assert!(it.text().contains(&format!("Body {index}."))));
}

#[test]
fn a_section_is_found_by_its_title_some_of_its_words_or_its_path() {
    let manual = manual();
    let notes = manual.section("## notes").unwrap();
    assert_eq!((notes.reading.text(), notes.namesakes), ("### Notes\n\nNo cards.", 1));
    assert_eq!(
        manual.section("cafe > Notes").unwrap().reading.text(),
        "### Notes\n\nThe **bilge** pump is checked twice."
    );
    assert!(manual.section("FARES").unwrap().reading.text().ends_with("No cards."));
    assert_eq!(manual.section("Faress").err().unwrap()[0], "Fares");
    assert!(manual.section("not a heading").is_err());
}

#[test]
fn focus_keeps_passages_in_order_under_their_headings() {
    let manual = manual();
    let pumps =
        "# Ferry\n\n## Café [menu](https://example.com/menu)\n\n### Notes\n\nThe **bilge** pump is checked twice.";
    assert_eq!(manual.focus("how are the pumps checked?").text(), pumps);
    let rows = "# Ferry\n\n## Fares\n\n| Who | Price |\n|---|---|\n| Child | 2 |\n| Car | 9 |";
    assert_eq!(manual.focus("cars, child").text(), rows);
    assert_eq!(manual.focus("example https").text(), "");
}

#[test]
fn focus_finds_words_in_scripts_without_spaces() {
    let texts = [
        "渡轮每天早上六点出发。",
        "自行车可以免费上船。",
        "チケットは船内で買えます。",
        "สุนัขต้องอยู่ชั้นล่าง",
        "겨울에는 운항하지 않습니다",
    ];
    let page = reading(&texts.map(|text| format!("<p>{text}")).concat(), &full());
    for (query, text) in ["几点出发", "自行车", "チケット", "สุนัข", "겨울"].into_iter().zip(texts)
    {
        assert_eq!(page.focus(query).text(), text);
    }
}

#[test]
fn a_probe_sees_through_markup_and_gives_three_excerpts_at_most() {
    let answer = |page: &Reading, source| page.probe(&Pattern::new(source).unwrap(), &|| false).unwrap().1;
    let manual = manual();
    assert_eq!(answer(&manual, "BILGE  pump").text(), "MATCH\n- The bilge pump is checked twice.");
    assert_eq!(answer(&manual, r"/^\w+\t\d$/").text(), "MATCH\n- Adult 4\n- Child 2\n- Dog 1");
    assert_eq!(answer(&manual, "b.lge").text(), "NO-MATCH");
    let long = reading(&format!("{} needle", "a".repeat(100_000)), &full());
    assert_eq!(answer(&long, "/(a+)+b/").text(), "NO-MATCH");
    assert!(answer(&long, "needle").text().ends_with("a needle"));
    for (source, why) in [("/(/", "unclosed group"), ("/(?=a)/", "look-around"), (r"/(\w{999}){999}/", "too large")] {
        assert!(Pattern::new(source).unwrap_err().contains(why), "{source}");
    }
}

#[test]
fn an_image_is_named_with_its_address_as_code() {
    let options = ReadOptions { image_urls: true, ..full() };
    let html = "<img alt=Quay src='q`.png'> <img src='data:image/gif,x' data-src=late.png>";
    assert_eq!(
        reading(html, &options).text(),
        "[image: Quay] `https://example.com/q%60.png` [image] `https://example.com/late.png`"
    );
}

#[test]
fn slices_by_characters_are_the_whole_text_once() {
    let mut random = fastrand::Rng::with_seed(4);
    let page = reading(&"<p>Früh 渡轮 🚢 sails.".repeat(40), &full());
    for _ in 0..50 {
        let (max_chars, max_tokens) = (random.usize(5..300), random.usize(2..200));
        let (mut text, mut next, mut number) = (String::new(), Some(0), 0);
        while let Some(position) = next {
            assert_eq!(page.position_of(text.chars().count()), Some(position));
            let part = page.chars(position, max_chars, max_tokens);
            number += 1;
            assert!(part.text.chars().count() <= max_chars && part.page == number);
            assert_eq!(part.next.is_none(), part.total_pages == number);
            text += &part.text;
            next = part.next;
        }
        assert_eq!(text, page.text());
    }
}

#[test]
fn no_narrowing_panics_or_brings_markup_to_life() {
    let pieces = [
        "<h2>",
        "</h2>",
        "<pre>",
        "</pre>",
        "<code>",
        "</code>",
        "<ul><li>",
        "</ul>",
        "<table><tr><td>",
        "<td>",
        "<tr><td>",
        "</table>",
        "<blockquote>",
        "<p>",
        "![a](http://a.test/)",
        "&lt;img src=a>",
        "\n\n",
        "tide ",
        "潮 ",
        "# ",
        "`",
        "\\",
    ];
    let (mut random, pattern) = (fastrand::Rng::with_seed(6), Pattern::new("/img|a*/").unwrap());
    for _ in 0..300 {
        let html: String = (0..random.usize(..60)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let page = reading(&html, &full());
        let mut narrowed = vec![page.outline(), page.focus("img tide 潮"), page.probe(&pattern, &|| false).unwrap().1];
        narrowed.extend(page.section("tide").ok().map(|section| section.reading));
        narrowed.iter().for_each(|reading| assert_inert(reading.text()));
        assert_inert(&page.chars(random.usize(..=page.text().len()), random.usize(1..40), 1000).text);
    }
}

#[test]
fn a_slice_never_parts_a_mark_from_its_backslash() {
    let text = reading("ab &lt;img src=a>", &ReadOptions { format: gleaner_distill::Format::Text, ..full() });
    assert_eq!((text.text(), text.chars(0, 4, 100).next), ("ab \\<img src=a>", Some(3)));
}
