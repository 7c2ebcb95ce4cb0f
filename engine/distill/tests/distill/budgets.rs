//! Token estimates and pages.

use gleaner_distill::tokens::estimate;
use gleaner_distill::{Part, Reading};

use crate::{assert_inert, full, reading};

#[test]
fn the_estimate_is_near_measured_counts() {
    // Counted with the `o200k_base` tokenizer.
    let samples = [
        (
            34,
            "The ferry leaves the north quay at dawn, and on calm days the crossing takes under an hour, which leaves time for breakfast before the market opens on the far side.",
        ),
        (44, "渡轮每天清晨从北岸码头出发，风平浪静的时候不到一个小时就能到达对岸，乘客还来得及在集市开门之前吃早饭。"),
        (37, "フェリーは夜明けに北の埠頭を出発し、穏やかな日には一時間もかからずに対岸へ着きます。"),
        (36, "Η διαδρομή του πλοίου διαρκεί λιγότερο από μία ώρα και το πρωινό σερβίρεται πριν ανοίξει η αγορά."),
        (
            54,
            "fn fare(age: u32, zones: &[Zone]) -> Option<u32> {\n    let base = zones.iter().map(|zone| zone.price).max()?;\n    Some(if age < 12 { 0 } else { base * 2 })\n}",
        ),
        (
            61,
            "[Tides](https://example.com/guide/v2/tides.html?day=2024-03-17&id=9f8a7c6e5d4b3a21) and [Map](https://maps.example.org/north-quay/index.php#z=14)",
        ),
        (
            62,
            "| Route | Day | Fare |\n|---|---|---|\n| North | 2024-03-17 | 9.50 |\n| South | 2024-03-18 | 114.25 |\n| East | 2024-11-02 | 1,300 |",
        ),
    ];
    for (measured, text) in samples {
        let ratio = estimate(text) as f64 / f64::from(measured);
        assert!((0.8..1.2).contains(&ratio), "{ratio:.2} for {text}");
    }
}

fn parts(reading: &Reading, max_tokens: usize) -> Vec<Part> {
    std::iter::successors(Some(reading.page(0, max_tokens)), |part| Some(reading.page(part.next?, max_tokens)))
        .collect()
}

fn pages(html: &str, max_tokens: usize) -> Vec<String> {
    let pages: Vec<String> = parts(&reading(html, &full()), max_tokens).into_iter().map(|part| part.text).collect();
    assert!(pages.len() > 2, "{pages:?}");
    pages
}

#[test]
fn pages_break_between_blocks_and_before_headings() {
    for page in pages(&"<h2>Tides</h2><p>The tide turns twice a day. Boats wait for it.</p>".repeat(30), 70) {
        assert!(page.starts_with("## Tides") && page.ends_with("wait for it."), "{page}");
    }
}

#[test]
fn a_split_table_repeats_its_header() {
    for page in pages(&format!("<table><tr><th>Day<th>Boat{}</table>", "<tr><td>Monday<td>Heron".repeat(60)), 80) {
        assert!(page.starts_with("| Day | Boat |\n|---|---|\n| Monday") && page.ends_with("Heron |"), "{page}");
    }
}

#[test]
fn a_split_code_block_is_reopened() {
    for page in pages(&format!("<pre class=language-sh>{}</pre>", "pump --fast\n".repeat(80)), 60) {
        assert!(page.starts_with("```sh\npump") && page.ends_with("fast\n```"), "{page}");
    }
}

#[test]
fn a_huge_paragraph_is_cut_between_sentences_then_words_then_characters() {
    for (unit, end) in [("The tide turns twice. ", "twice."), ("slack water ", ""), ("港の朝は早く👩\u{200d}🔧", "")]
    {
        let text = unit.repeat(100);
        let pages = pages(&format!("<p>{text}"), 50);
        assert_eq!(pages.concat(), text.trim_end());
        for page in &pages[..pages.len() - 1] {
            assert!(page.trim_end().ends_with(end) && page.ends_with(' ') == unit.contains(' '), "{page}");
            assert!(!page.ends_with(['\u{200d}', '👩']), "{page}");
        }
    }
}

#[test]
fn a_cut_through_inline_code_frees_nothing() {
    for page in pages(&format!("<p><code>{}</code>", "![a](//b) &lt;img src=c&gt; ".repeat(50)), 40) {
        assert_inert(&page);
    }
}

#[test]
fn pages_are_the_whole_text_once_whatever_the_budgets() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut html, mut count) = (String::new(), 0);
        for _ in 0..random.usize(1..20) {
            let shapes = [
                ("<p>", " ", "</p>"),
                ("<h2>", " ", "</h2>"),
                ("<pre>", "\n", "</pre>"),
                ("<pre>", "\n\n", "</pre>"),
                ("<ul>", "<li>", "</ul>"),
                ("<ul><li><pre>", "\n", "</pre></ul>"),
                ("<blockquote>", "<p>", "</blockquote>"),
                ("<table><tr><th>A<th>B", "<tr><td>x<td>", "</table>"),
            ];
            let (open, separator, close) = shapes[random.usize(..shapes.len())];
            let words: String =
                (count..count + random.usize(1..40)).map(|number| format!("{separator}w{number}")).collect();
            count += words.matches('w').count();
            html.extend([open, &words, close]);
        }
        let reading = reading(&html, &full());
        let (mut position, mut seen) = (Some(0), Vec::new());
        while let Some(start) = position {
            let max_tokens = random.usize(40..300);
            let part = reading.page(start, max_tokens);
            assert!(estimate(&part.text) <= max_tokens, "seed {seed}: {}", part.text);
            assert_eq!(part.text.matches("```").count() % 2, 0, "seed {seed}: {}", part.text);
            seen.extend(part.text.split_whitespace().filter_map(|word| word.strip_prefix('w')?.parse::<usize>().ok()));
            position = part.next;
        }
        assert_eq!(seen, (0..count).collect::<Vec<_>>(), "seed {seed}");
        let parts = parts(&reading, 100);
        assert!(parts.iter().zip(1..).all(|(part, number)| (part.page, part.total_pages) == (number, parts.len())));
    }
}

#[test]
fn any_position_and_any_budget_make_progress() {
    let reading = reading("<h1>港</h1><table><tr><th>é<th>b<tr><td>🌊<td>2</table><pre>a\n\nb</pre><p>x. y", &full());
    for position in 0..reading.text().len() + 3 {
        for max_tokens in (0..30).chain([usize::MAX]) {
            let start = reading.text().floor_char_boundary(position);
            assert!(reading.page(position, max_tokens).next.is_none_or(|next| next > start));
        }
    }
}
