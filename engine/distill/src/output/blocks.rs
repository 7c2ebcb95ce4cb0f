//! Headings, quotes, list items, notes, code blocks and tables.

use std::fmt::Write;
use std::mem;
use std::ops::Range;

use super::inline::longest_backtick_run;
use super::{Gap, OneLine, Output};
use crate::reading::Frame;

impl Output {
    pub fn open_quote(&mut self) {
        let marker = if self.is_markdown { "> " } else { "" };
        self.open(Gap::Paragraph, marker, marker);
    }

    /// Opens a list item. `follows_item` is for all but the first item of an outermost list.
    pub fn open_item(&mut self, number: Option<u32>, follows_item: bool) {
        if !self.is_markdown {
            return self.open(if follows_item { Gap::Line } else { Gap::Paragraph }, "", "");
        }
        // Of the numbers, only 1 can interrupt a paragraph.
        let is_tight = follows_item && (matches!(number, None | Some(1)) || self.last_indent > self.indent.len());
        let mut marker = mem::take(&mut self.scratch);
        marker.clear();
        match number {
            Some(number) => _ = write!(marker, "{number}. "),
            None => marker.push_str("- "),
        }
        self.open(if is_tight { Gap::Line } else { Gap::Paragraph }, &marker, &"            "[..marker.len()]);
        self.scratch = marker;
    }

    pub fn open_heading(&mut self, level: usize) {
        self.open(Gap::Paragraph, if self.is_markdown { &"###### "[6 - level..] } else { "" }, "");
        self.one_line = Some(OneLine::Heading);
    }

    pub fn open_note(&mut self, label: &str) {
        self.open(Gap::Paragraph, &format!("[^{label}]: "), "");
        self.one_line = Some(OneLine::Note);
    }

    /// Closes a heading or a note.
    pub fn close_line(&mut self) {
        self.one_line = None;
        self.close();
    }

    /// A thematic break. Inside a list its dashes would read as part of the marker.
    pub fn rule(&mut self) {
        self.separate(Gap::Paragraph);
        if self.is_markdown && self.containers.is_empty() && !self.is_one_line() && self.line.is_some() {
            self.start_block();
            self.text.push_str("---");
            self.end_block();
        }
    }

    /// A block of code, in which every line ends in `\n` alone.
    pub fn code_block(&mut self, language: &str, code: &str) {
        if self.is_one_line() {
            self.separate(Gap::Space);
            self.code(code);
            return self.separate(Gap::Space);
        }
        let start = self.start_block();
        if self.is_markdown {
            let fence = "`".repeat(longest_backtick_run(code).max(2) + 1);
            self.text.extend([&fence, language]);
            let head = start..self.text.len() + 1;
            code.split('\n').for_each(|line| self.push_line(line));
            let tail = self.text.len();
            self.push_line(&fence);
            self.frames.push(Frame { head, tail: tail..self.text.len() });
        } else {
            self.text.push_str(code);
        }
        self.end_block();
    }

    /// Starts a table cell. What is written up to [`Output::take_cell`] is not part of the text.
    pub fn open_cell(&mut self) -> OpenCell {
        self.end_line();
        self.one_line = Some(OneLine::Cell);
        let empty_containers = mem::take(&mut self.empty_containers);
        OpenCell { start: self.text.len(), gap: mem::take(&mut self.gap), empty_containers }
    }

    /// Moves the cell's text to the end of `cells`.
    pub fn take_cell(&mut self, cell: OpenCell, cells: &mut String) -> Range<usize> {
        self.end_line();
        let start = cells.len();
        cells.push_str(&self.text[cell.start..]);
        self.text.truncate(cell.start);
        (self.one_line, self.gap, self.empty_containers) = (None, cell.gap, cell.empty_containers);
        start..cells.len()
    }

    /// A table of cells from [`Output::take_cell`]. No row may be longer than the header.
    pub fn table<'a>(&mut self, header: &[String], rows: impl Iterator<Item = impl Iterator<Item = &'a str>>) {
        let start = self.start_block();
        self.push_row(header.iter().map(String::as_str));
        if self.is_markdown {
            self.push_line("|");
            header.iter().for_each(|_| self.text.push_str("---|"));
        }
        let head = start..self.text.len() + 1;
        for row in rows {
            self.text.extend(["\n", &self.indent]);
            self.push_row(row);
        }
        if self.is_markdown && head.end < self.text.len() {
            self.frames.push(Frame { head, tail: self.text.len()..self.text.len() });
        }
        self.end_block();
    }

    fn push_row<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if self.is_markdown {
            self.text.push('|');
            cells.for_each(|cell| self.text.extend([" ", cell, if cell.is_empty() { "|" } else { " |" }]));
        } else {
            cells.for_each(|cell| self.text.extend([cell, "\t"]));
            self.text.truncate(self.text.trim_end_matches('\t').len());
        }
    }

    /// Returns where the block's first line starts, indent included.
    fn start_block(&mut self) -> usize {
        self.separate(Gap::Paragraph);
        let lead = self.lead.len();
        self.start_line();
        self.empty_containers = 0;
        self.text.len() - lead
    }

    fn end_block(&mut self) {
        (self.line, self.gap) = (None, Gap::Paragraph);
    }

    fn push_line(&mut self, line: &str) {
        self.text.extend(["\n", if line.is_empty() { self.indent.trim_end() } else { &self.indent }, line]);
    }
}

/// What a cell has set aside.
pub struct OpenCell {
    start: usize,
    gap: Gap,
    empty_containers: usize,
}
