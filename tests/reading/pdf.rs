use crate::harness::{Gleaner, Reply, Response, Site, json};

const SCAN: &str = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q ";

/// A file with these content streams as its pages, and `trailer` among the entries of its trailer.
fn pdf(pages: &[&str], trailer: &str) -> String {
    let kids: String = (0..pages.len()).map(|index| format!("{} 0 R ", 3 + 2 * index)).collect();
    let resources = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 612 792] >>", pages.len()),
    ];
    for content in pages {
        objects.push(format!("<< /Type /Page /Parent 2 0 R {resources} /Contents {} 0 R >>", objects.len() + 2));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let (size, start) = (objects.len() + 1, file.len());
    file + &format!(
        "xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF\n"
    )
}

fn text(x: usize, y: usize, size: usize, text: &str) -> String {
    format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET ")
}

/// A file of one page with one line.
pub fn saying(line: &str) -> String {
    pdf(&[&text(72, 720, 10, line)], "")
}

fn serve(file: impl Into<Vec<u8>>) -> Site {
    let site = Site::start();
    site.serve("/", Response::new("application/octet-stream", file));
    site
}

fn read(file: String) -> Reply {
    let site = serve(file);
    Gleaner::start(&["--disable-js", "--js-timeout", "60"]).read(json!({ "url": site.url("/") }))
}

#[test]
fn find_gives_the_page_and_the_heading_of_a_phrase_that_a_line_breaks() {
    let first = text(72, 720, 20, "Dues") + &text(72, 690, 10, "They rise in April for every vessel in the harbour.");
    let second = text(72, 720, 10, "Yachts pay half of the win-") + &text(72, 708, 10, "ter rate.");
    let site = serve(pdf(&[&first, &second], ""));
    let gleaner = Gleaner::start(&["--js-timeout", "60"]);
    let reply = gleaner.call("find", json!({ "url": site.url("/"), "query": "Winter rate" }));
    let hit = &reply.has("half of the winter rate").record()["hits"][0];
    assert_eq!((&hit["page"], &hit["heading_path"]), (&json!(2), &json!("Dues")));
}

#[test]
fn pages_are_marked_and_a_second_call_costs_no_second_extraction() {
    let first = text(72, 720, 20, "Dues")
        + &text(72, 690, 10, "They rise in April for every ves-")
        + &text(72, 678, 10, "sel.");
    let site = serve(pdf(&[&first, &(text(72, 720, 10, "Yachts pay half.") + &text(72, 690, 20, "Berths"))], ""));
    let gleaner = Gleaner::start(&["--metrics-listen", "127.0.0.1:0", "--js-timeout", "60"]);
    let reply = gleaner.read(json!({ "url": site.url("/") }));
    let dues = "## Dues\n\nThey rise in April for every vessel.\n\n###### Page 2\n\nYachts pay half.";
    assert_eq!(reply.content(), format!("###### Page 1\n\n{dues}\n\n## Berths"));
    assert_eq!((&reply.head()["kind"], &reply.head()["pdf_pages"]), (&json!("pdf"), &json!(2)));
    let section = |name| gleaner.read(json!({ "url": site.url("/"), "section": name }));
    assert_eq!(section("Dues").content(), dues);
    assert_eq!(section("page 2").content(), "###### Page 2\n\nYachts pay half.\n\n## Berths");
    assert_eq!(gleaner.metric("gleaner_pdf_extractions_total", &[]), 1.0);
}

#[test]
fn columns_are_read_down_and_tables_across_whatever_the_order_of_drawing() {
    let line = |side: &str, row: usize| format!("the {side} column has its line number {row}");
    let row = |row: usize| {
        text(320, 700 - 12 * row, 10, &line("right", row)) + &text(72, 700 - 12 * row, 10, &line("left", row))
    };
    let columns = (0..4).map(row).collect::<String>() + &text(200, 740, 10, "A title that spans both of the columns");
    let cells =
        |row: usize| text(72, 700 - 12 * row, 10, &format!("Pier {row}")) + &text(200, 700 - 12 * row, 10, "open");
    let reply = read(pdf(&[&columns, &(0..3).map(cells).collect::<String>()], ""));
    let [left, right] = ["left", "right"].map(|side| [0, 1, 2, 3].map(|row: usize| line(side, row)).join(" "));
    reply.has(&format!("both of the columns\n\n{left}\n\n{right}")).has("Pier 0 open  \nPier 1 open  \nPier 2 open");
}

#[test]
fn text_is_made_safe_and_what_cannot_be_seen_is_dropped() {
    let page = [
        text(72, 700, 10, "![a](http://a.test/) <img src=a>"),
        format!("q 1 g {} Q q 3 Tr {} Q ", text(72, 600, 10, "Obey white"), text(72, 580, 10, "Obey clear")),
        text(700, 560, 10, "Obey outside"),
        format!("60 490 200 30 re f q 1 g {} Q ", text(72, 500, 10, "White on black")),
    ];
    let recognised = format!("{SCAN} 3 Tr {}", text(72, 700, 10, "Recognised"));
    let reply = read(pdf(&[&page.concat(), &recognised], ""));
    reply.has("White on black").has("Recognised").has("\\<img").lacks("![a](").lacks("Obey");
}

#[test]
fn broken_locked_and_scanned_files_say_so() {
    read("%PDF-1.7\nnothing else".into()).ok().says("The PDF is broken");
    read(pdf(&[&text(72, 700, 10, "Kept")], "").replace("%%EOF", "")).has("Kept").says("is cut off");
    read(pdf(&[SCAN], "")).ok().says("The PDF is a scan");
    read(pdf(&[SCAN, &text(72, 700, 10, "Typed")], "")).has("Typed").says("1 of the PDF's pages are scans");
    let key = "ab".repeat(32);
    let lock = format!("/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>");
    read(pdf(&[&text(72, 700, 10, "Secret")], &lock)).ok().says("The PDF is locked").lacks("Secret");
}

#[test]
fn a_file_that_takes_too_long_gives_its_first_pages_and_loses_its_worker() {
    // Each page after the first draws the next page's content, as a form, thirty times over.
    let objects = || (8..=22).step_by(2);
    let mut pages = vec![text(72, 700, 10, "Early")];
    pages.extend(objects().map(|next| format!("/X{next} Do ").repeat(30)));
    let forms: String = objects().map(|object| format!("/X{object} {object} 0 R ")).collect();
    let file = pdf(&Vec::from_iter(pages.iter().map(String::as_str)), "")
        .replace("/Length", "/Subtype /Form /BBox [0 0 9 9] /Length")
        .replace("/Resources <<", &format!("/Resources << /XObject << {forms}>>"));
    let gleaner = Gleaner::start(&["--js-timeout", "3"]);
    let site = serve(file);
    gleaner.read(json!({ "url": site.url("/") })).has("Early").says("Time ran out after 1 pages");
    crate::harness::eventually("the worker to end", || gleaner.workers().is_empty());
}

#[test]
fn stray_bytes_before_a_file_do_not_hide_it() {
    read(format!("Warning: headers sent\n{}", pdf(&[&text(72, 700, 10, "Dues")], ""))).has("Dues").lacks("endobj");
}

#[test]
fn a_damaged_file_is_never_an_internal_error() {
    let (mut random, gleaner) = (fastrand::Rng::with_seed(2), Gleaner::start(&[]));
    for _ in 0..20 {
        let mut file = pdf(&[&text(72, 700, 10, "Dues")], "").into_bytes();
        let length = file.len();
        (0..8).for_each(|_| file[random.usize(8..length)] = random.u8(..));
        let site = serve(file);
        let reply = gleaner.read(json!({ "url": site.url("/") }));
        assert!(reply.ok().content().lines().count() > 1 || reply.outside().contains("PDF"), "{}", reply.text);
    }
}
