//! Snapshots and their diffs. Roles and names are compared with Chromium's in the tests of the binary.

use fastrand::Rng;
use gleaner_distill::accessibility::{Layout, Mode, Outline, Refs, changes, diff};
use gleaner_dom::{Dom, Page};

fn lines(html: &str, mode: Mode) -> String {
    let page = Page::from_html(&format!("<!doctype html>{html}"));
    Outline::of(&page, Dom::DOCUMENT, true, &|| false).lines(Layout { mode, ..Layout::default() }, &mut Refs::default())
}

#[test]
fn a_diff_holds_both_texts() {
    let mut random = Rng::with_seed(9);
    for _ in 0..2000 {
        let kinds = random.usize(1..30);
        let [old, new] =
            [(); 2].map(|()| Vec::from_iter((0..random.usize(..20)).map(|_| random.usize(..kinds).to_string())));
        let whole = diff(&old.join("\n"), &new.join("\n"), usize::MAX);
        let without =
            |mark| Vec::from_iter(whole.lines().filter(|line| !line.starts_with(mark)).map(|line| &line[2..]));
        match old == new {
            true => assert_eq!(whole, ""),
            false => assert!(without('+') == old && without('-') == new, "{old:?} to {new:?} gave\n{whole}"),
        }
    }
}

#[test]
fn a_huge_table_that_is_turned_round_can_be_compared() {
    let rows = Vec::from_iter((0..200_000).map(|row| format!("- row [ref=e{row}]")));
    let turned = Vec::from_iter(rows.iter().rev().map(String::as_str));
    assert_eq!(
        diff(&rows.join("\n"), &turned.join("\n"), 0).lines().filter(|line| line.starts_with('+')).count(),
        199_999
    );
}

#[test]
fn changes_say_each_thing_once() {
    let old = "- form [ref=e1]\n  - textbox [ref=e2]\n  - list [ref=e3]\n    - listitem [ref=e4]";
    assert_eq!(
        changes(old, "- form [ref=e1]\n  - textbox [ref=e2]: Bosc"),
        "- - list [ref=e3]\n+ - textbox [ref=e2]: Bosc"
    );
}

#[test]
fn changes_leave_labels_and_options_to_their_controls() {
    let form = |value, [north, west]: [&str; 2]| {
        format!("- combobox [ref=e1]: {value}\n  - option \"North\"{north}\n  - option \"West\"{west}")
    };
    let old = form("North", [" [selected]", ""]) + "\n- text: Name\n- textbox \"Name\" [required] [ref=e2]: Bosc";
    assert_eq!(changes(&old, &form("West", ["", " [selected]"])), "- - textbox \"Name\"\n+ - combobox [ref=e1]: West");
}

#[test]
fn the_short_snapshot_has_what_dialogs_and_live_regions_say() {
    let html =
        "<p>Prose</p><dialog open><p>Fell it?</p></dialog><div aria-live=polite>Felled</div><textarea>a\nb</textarea>";
    assert_eq!(
        lines(html, Mode::Interactive),
        "- dialog\n  - paragraph: Fell it?\n- generic: Felled\n- textbox: a\\nb"
    );
}

#[test]
fn a_page_cannot_write_a_line_of_its_own() {
    const PARTS: [&str; 16] = [
        "<button>",
        "<h2>",
        "<a href='/\n- forged'>",
        "<textarea>",
        "</textarea>",
        "<pre>",
        "<br>",
        "<input aria-label='\n- forged' value='&#10;- forged'>",
        "<div role=slider aria-valuetext='\n- forged' aria-level='\n- forged' aria-current='\n- forged'>",
        "<div role='\n- forged' contenteditable>",
        "<select><option>",
        "<td>",
        "\n- forged",
        "&#13;- forged",
        "\u{2028}- forged",
        "\"",
    ];
    let mut random = Rng::with_seed(9);
    for _ in 0..1500 {
        let html: String = (0..random.usize(1..10)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
        let snapshot = lines(&html, Mode::Full);
        let is_forged = |line: &str| line.trim_start().starts_with("- forged");
        assert!(!snapshot.split(['\n', '\r', '\u{2028}']).any(is_forged), "{html:?} gave\n{snapshot}");
    }
}

#[test]
fn names_that_refer_to_each_other_end() {
    let html =
        "<button id=a aria-labelledby='b a'>One</button><button id=b aria-labelledby=a aria-owns='a b'>Two</button>";
    assert_eq!(lines(html, Mode::Minimal), "- button \"Two One\": One\n- button \"One\": Two");
}

#[test]
fn a_snapshot_grows_no_faster_than_its_page() {
    let shapes: [fn(usize) -> String; 3] = [
        |count| "<div role=button>word ".repeat(count),
        |count| {
            format!("<p id=all>{}</p>{}", "<i>word </i>".repeat(count), "<input aria-labelledby=all>".repeat(count))
        },
        |count| format!("{}<input id=one>", "<label for=one>word</label>".repeat(count)),
    ];
    for shape in shapes {
        let [small, large] = [500, 5000].map(|count| lines(&shape(count), Mode::Full).len());
        assert!(large <= 12 * small, "{small} and {large} bytes for {}", shape(1));
    }
}

#[test]
fn refs_are_told_from_selectors() {
    let read = ["e7", " ref=e7", "aria-ref=e7", "f1e7", "em", "e", "#e7", "e7 > a"].map(Refs::parse);
    assert_eq!(read, [Some(7), Some(7), Some(7), Some(0), None, None, None, None]);
}
