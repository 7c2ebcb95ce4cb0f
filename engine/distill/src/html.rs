//! Reads a Page: decides which parts to write, and under what title.

use gleaner_dom::select::Path;
use gleaner_dom::serialize::{self, Shadows};
use gleaner_dom::{Dom, Edge, NodeId, Page, Tree};

use crate::extract::Model;
use crate::reading::Syntax;
use crate::title::Title;
use crate::view::View;
use crate::write::Writer;
use crate::{Format, Mode, ReadError, ReadOptions, Reading, extract, safety, wall};

/// Reads an HTML page.
pub fn read(page: &Page, options: &ReadOptions) -> Result<Reading, ReadError> {
    let view = View::new(page, options);
    let mut reading = match (&options.selector, options.format, options.mode) {
        (Some(selector), ..) => return selected(view, selector),
        (None, Format::RawHtml, _) => Reading::new(raw_html(page), Syntax::Plain, options),
        (None, _, Mode::Full) => whole(view),
        (None, _, Mode::Article) => article(view, &Model::BUILT_IN),
    };
    reading.wall = wall::recognise(view);
    Ok(reading)
}

/// Reads a Page that [`pdf_page`](crate::pdf_page) made. All of it is content.
pub fn read_pdf(page: &Page, options: &ReadOptions) -> Reading {
    let view = View::new(page, options);
    let mut writer = Writer::new(view);
    writer.write(Dom::DOCUMENT);
    finish(view, writer)
}

fn raw_html(page: &Page) -> String {
    match &page.render {
        Some(render) if !render.discarded => serialize::inner_html(page.dom(), Dom::DOCUMENT, Shadows::Declare),
        _ => page.source.html.to_string(),
    }
}

fn whole(view: View) -> Reading {
    let (mut writer, title) = (Writer::new(view), Title::of(view));
    match title.headline {
        Some(headline) => writer.headline(headline),
        None => writer.title(title.unseen(view)),
    }
    writer.write(Dom::DOCUMENT);
    finish(view, writer)
}

pub fn article(view: View, model: &Model) -> Reading {
    let title = Title::of(view);
    let content = extract::main_content_by(model, view, title.headline);
    let mut writer = Writer::new(view);
    match title.headline {
        Some(headline) => {
            writer.headline(headline);
            writer.write(headline);
        }
        None => writer.title(title.unseen(view)),
    }
    let title_end = writer.position();
    writer.narrow(view.without(&content.left_out));
    writer.write(content.root);
    let is_empty = writer.position() == title_end;
    let mut reading = if is_empty { whole(view) } else { finish(view, writer) };
    reading.article_fallback = is_empty || content.is_doubtful;
    reading
}

fn selected(view: View, selector: &str) -> Result<Reading, ReadError> {
    let path = Path::parse(selector).map_err(|error| ReadError::BadSelector(error.to_string()))?;
    let mut is_match = vec![false; view.dom.node_count()];
    if path.select_everywhere(view.dom).into_iter().map(|node| is_match[node.index()] = true).count() == 0 {
        return Err(ReadError::NoMatch);
    }
    let roots = outermost(view.page, &is_match);
    if view.options.format == Format::RawHtml {
        let parts: Vec<String> =
            roots.iter().map(|&root| serialize::outer_html(view.dom, root, Shadows::Declare)).collect();
        return Ok(Reading::new(parts.join("\n"), Syntax::Plain, view.options));
    }
    if roots.iter().all(|&root| view.skips(root)) {
        return Err(ReadError::OnlyHidden);
    }
    let mut writer = Writer::new(view);
    roots.iter().for_each(|&root| writer.write(root));
    Ok(finish(view, writer))
}

/// The matches that are inside no other, in the order they are shown.
fn outermost(page: &Page, is_match: &[bool]) -> Vec<NodeId> {
    let (mut roots, mut walk) = (Vec::new(), page.walk(Dom::DOCUMENT));
    while let Some(edge) = walk.next() {
        if let Edge::Open(node) = edge
            && is_match[node.index()]
        {
            roots.push(node);
            walk.skip_node();
        }
    }
    roots
}

fn finish(view: View, writer: Writer) -> Reading {
    let (text, frames) = writer.finish();
    match view.options.format {
        Format::Markdown => Reading::new(text, Syntax::Markdown(frames), view.options),
        _ if view.options.safe => Reading::new(safety::defang_text(&text).into_owned(), Syntax::Plain, view.options),
        _ => Reading::new(text, Syntax::Plain, view.options),
    }
}
