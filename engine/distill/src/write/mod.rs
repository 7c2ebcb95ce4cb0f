//! Walks a page and says what each element means. [`Output`] knows how that is spelt.

mod code;
mod controls;
pub mod grid;
mod links;
mod lists;
mod math;
mod mathml;
mod media;
mod notes;
mod scripts;
pub mod tables;

use gleaner_dom::style::{Display, WhiteSpace};
use gleaner_dom::{Edge, LocalName, NodeId, Tree, local_name, ns};

use crate::Format;
use crate::output::{Emphasis, Gap, Output};
use crate::reading::Frame;
use crate::targets::Targets;
use crate::view::View;

/// Writes parts of one page.
pub struct Writer<'a> {
    view: View<'a>,
    out: Output,
    title: Title,
    /// The open elements that have something to do as they close.
    open: Vec<(NodeId, Ending)>,
    lists: Vec<lists::List>,
    links: links::Links,
    targets: Targets<'a>,
    notes: notes::Notes<'a>,
    is_in_caption: bool,
    /// Whether the open cell has no text, so that its icons are all that it says.
    is_in_wordless_cell: bool,
    /// For the text of one element at a time.
    buffer: String,
}

/// Where the one `#` heading comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Title {
    /// There is no such rule: headings keep their levels.
    Free,
    /// This element, when the walk reaches it.
    Due(NodeId),
    /// It has been written, from this element if any.
    Written(Option<NodeId>),
}

/// What to do with an element's children.
enum Step {
    Enter,
    /// Enter, and do this after them.
    Until(Ending),
    /// They are dealt with, or not wanted.
    Skip,
}

#[derive(Clone, Copy)]
enum Ending {
    Gap(Gap),
    Emphasis,
    Link,
    Line,
    Quote,
    List,
    Item,
    Text(&'static str),
}

impl<'a> Writer<'a> {
    pub fn new(view: View<'a>) -> Writer<'a> {
        let is_markdown = view.options.format == Format::Markdown;
        Writer {
            view,
            out: Output::new(is_markdown, view.options.safe, view.page.source.html.len().min(1 << 20) / 2),
            title: Title::Free,
            open: Vec::new(),
            lists: Vec::new(),
            links: links::Links::default(),
            targets: Targets::new(view.page.base_url(), view.dom.bytes()),
            notes: notes::Notes::default(),
            is_in_caption: false,
            is_in_wordless_cell: false,
            buffer: String::new(),
        }
    }

    /// Writes a title that no element shows.
    pub fn title(&mut self, title: &str) {
        self.out.open_heading(1);
        self.out.text(title);
        self.out.close_line();
        self.title = Title::Written(None);
    }

    /// Makes this element the title, where it stands or wherever it is first written.
    pub fn headline(&mut self, element: NodeId) {
        self.title = Title::Due(element);
    }

    /// Goes on with a narrower view of the same page.
    pub fn narrow(&mut self, view: View<'a>) {
        self.view = view;
    }

    /// Grows with whatever is written.
    pub fn position(&self) -> usize {
        self.out.position()
    }

    /// Writes `root` and all under it as blocks of their own.
    pub fn write(&mut self, root: NodeId) {
        self.out.separate(Gap::Paragraph);
        self.walk(root);
    }

    pub fn finish(self) -> (String, Vec<Frame>) {
        self.out.finish()
    }

    /// A table calls this for its caption and cells. Tables in those are unwrapped, so it nests no further.
    fn walk(&mut self, root: NodeId) {
        let mut walk = self.view.page.walk(root);
        while let Some(edge) = walk.next() {
            match edge {
                Edge::Open(node) => match self.open(node) {
                    Step::Enter => {}
                    Step::Until(ending) => self.open.push((node, ending)),
                    Step::Skip => walk.skip_node(),
                },
                Edge::Close(node) => {
                    while let Some((_, ending)) = self.open.pop_if(|(open, _)| *open == node) {
                        self.close(node, ending);
                    }
                }
            }
        }
    }

    fn open(&mut self, node: NodeId) -> Step {
        let Some(name) = self.view.dom.name(node) else {
            return match self.view.text(node) {
                Some(text) if !self.view.skips(node) => self.text(node, text),
                _ => Step::Enter,
            };
        };
        if name.local == local_name!("script") {
            return self.tex_script(node);
        }
        if self.view.skips(node) || self.title == Title::Written(Some(node)) {
            return Step::Skip;
        }
        match name.ns {
            ns!(svg) => self.drawing(node, &name.local),
            _ if self.formula(node, &name.local) => Step::Skip,
            _ => self.element(node, &name.local),
        }
    }

    fn text(&mut self, node: NodeId, text: &str) -> Step {
        if self.view.page.style(node).white_space == WhiteSpace::Collapse {
            self.out.text(text);
        } else {
            for line in text.split_inclusive('\n') {
                self.out.text(line);
                if line.ends_with('\n') {
                    self.out.line_break();
                }
            }
        }
        Step::Skip
    }

    fn element(&mut self, node: NodeId, tag: &LocalName) -> Step {
        if self.title == Title::Due(node) {
            return self.heading(node, 1);
        }
        if let Some(step) = self.note(node, tag) {
            return step;
        }
        if self.links.waits_for(node) {
            self.start_waiting_link(node);
        }
        if let Some(level) = self.view.heading_level(node) {
            return self.heading(node, if self.title == Title::Free { level } else { level.max(2) });
        }
        let display = self.view.page.style(node).display;
        match *tag {
            local_name!("p") | local_name!("dd") | local_name!("figcaption") | local_name!("summary") => {
                self.boxed(Gap::Paragraph)
            }
            local_name!("br") => {
                self.out.line_break();
                Step::Skip
            }
            local_name!("hr") => {
                self.out.rule();
                Step::Skip
            }
            local_name!("blockquote") => {
                self.out.open_quote();
                Step::Until(Ending::Quote)
            }
            local_name!("ul") | local_name!("ol") | local_name!("menu") | local_name!("dir") => self.list(node),
            local_name!("li") => self.item(node),
            local_name!("dt") => self.term(node),
            local_name!("pre") if self.is_drawn(node) => self.boxed(Gap::Paragraph),
            local_name!("pre") | local_name!("listing") | local_name!("xmp") | local_name!("plaintext") => {
                self.code_block(node)
            }
            local_name!("table") => self.table(node),
            local_name!("td") | local_name!("th") => self.layout_cell(node),
            local_name!("img") => self.image(node),
            local_name!("iframe") | local_name!("frame") if self.view.has_framed_text(node) => {
                self.boxed(Gap::Paragraph)
            }
            local_name!("video")
            | local_name!("audio")
            | local_name!("iframe")
            | local_name!("frame")
            | local_name!("embed") => self.embedded(node, tag),
            local_name!("input") | local_name!("select") | local_name!("textarea") => self.control(node, tag),
            local_name!("button") if self.is_copy_button(node) => Step::Skip,
            local_name!("button") => self.boxed(Gap::Space),
            local_name!("rp") | local_name!("datalist") => Step::Skip,
            local_name!("rt") => self.enclosed("(", ")"),
            local_name!("q") => self.enclosed("“", "”"),
            _ => {
                if display != Display::Inline {
                    let gap = if display == Display::Block { Gap::Paragraph } else { Gap::Edge };
                    self.out.separate(gap);
                    self.open.push((node, Ending::Gap(gap)));
                }
                let step = self.phrase(node, tag);
                if matches!(step, Step::Skip)
                    && let Some((_, ending)) = self.open.pop_if(|(open, _)| *open == node)
                {
                    self.close(node, ending);
                }
                step
            }
        }
    }

    /// An element whose box is for the page's style to decide.
    fn phrase(&mut self, node: NodeId, tag: &LocalName) -> Step {
        match *tag {
            local_name!("a") => self.link(node),
            local_name!("b") | local_name!("strong") => self.emphasis(Emphasis::Strong),
            local_name!("i") | local_name!("em") => self.emphasis(Emphasis::Italic),
            local_name!("s") | local_name!("del") | local_name!("strike") => self.emphasis(Emphasis::Struck),
            local_name!("code") | local_name!("kbd") | local_name!("samp") | local_name!("tt") => self.code(node),
            local_name!("sup") => self.superscript(node),
            local_name!("sub") => self.subscript(node),
            _ if self.is_styled_listing(node) => self.code_block(node),
            _ => match self.view.attribute(node, local_name!("role")) {
                "table" | "grid" | "treegrid" => self.table(node),
                "list" => self.list(node),
                "listitem" => self.item(node),
                "img" => self.picture(node),
                _ => Step::Enter,
            },
        }
    }

    fn close(&mut self, node: NodeId, ending: Ending) {
        match ending {
            Ending::Gap(gap) => self.out.separate(gap),
            Ending::Emphasis => self.out.close_span(),
            Ending::Link => self.end_link(node),
            Ending::Line => {
                self.out.close_line();
                self.notes.is_open = false;
            }
            Ending::Quote => self.out.close(),
            Ending::List => self.end_list(),
            Ending::Item => self.end_item(node),
            Ending::Text(text) => self.out.text(text),
        }
    }

    fn heading(&mut self, node: NodeId, level: usize) -> Step {
        if self.title == Title::Due(node) {
            self.title = Title::Written(Some(node));
        }
        if self.out.is_one_line() {
            return self.boxed(Gap::Space);
        }
        self.out.open_heading(level);
        Step::Until(Ending::Line)
    }

    fn boxed(&mut self, gap: Gap) -> Step {
        self.out.separate(gap);
        Step::Until(Ending::Gap(gap))
    }

    fn emphasis(&mut self, emphasis: Emphasis) -> Step {
        if self.out.open_emphasis(emphasis) { Step::Until(Ending::Emphasis) } else { Step::Enter }
    }

    fn enclosed(&mut self, before: &str, after: &'static str) -> Step {
        self.out.text(before);
        Step::Until(Ending::Text(after))
    }

    fn is_markdown(&self) -> bool {
        self.view.options.format == Format::Markdown
    }
}
