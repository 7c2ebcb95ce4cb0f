//! Tables of data become pipe tables. Tables that lay out a page or a listing give way to what they hold.

use std::ops::Range;

use gleaner_dom::{Edge, NodeId, Tree, local_name};

use super::code::is_gutter;
use super::grid::{Grid, Part, Row};
use super::{Step, Writer};
use crate::output::Gap;
use crate::view::View;

/// A cell that spans is repeated in each of its slots, if it is no longer than this.
const LONGEST_REPEATED: usize = 200;

/// A cell with more text is a part of the page: without headers, and even with them.
const LONGEST_CELL: usize = 600;
const LONGEST_HEADED_CELL: usize = 4000;

impl Writer<'_> {
    pub(super) fn table(&mut self, node: NodeId) -> Step {
        if self.out.is_one_line() || self.is_in_caption {
            return self.boxed(Gap::Paragraph);
        }
        let grid = Grid::of(self.view, node);
        if is_listing(self.view, &grid) {
            return self.code_block(node);
        }
        if !holds_data(self.view, node, &grid) {
            return self.boxed(Gap::Paragraph);
        }
        self.out.separate(Gap::Paragraph);
        if let Some(caption) = grid.caption {
            self.is_in_caption = true;
            self.walk(caption);
            self.is_in_caption = false;
            self.out.separate(Gap::Paragraph);
        }
        let mut text = String::new();
        let ranges: Vec<_> = grid.cells.iter().map(|cell| self.cell(cell.node, &mut text)).collect();
        let cells: Vec<&str> = ranges.into_iter().map(|range| &text[range]).collect();
        self.pipe_table(&grid, &cells);
        Step::Skip
    }

    /// A cell of a table that is not written as one. Short ones share their row's line.
    pub(super) fn layout_cell(&mut self, node: NodeId) -> Step {
        let is_short = self.out.is_one_line() || self.view.short_text(node, 100).is_some();
        self.boxed(if is_short { Gap::Space } else { Gap::Paragraph })
    }

    fn cell(&mut self, node: NodeId, cells: &mut String) -> Range<usize> {
        let cell = self.out.open_cell();
        self.is_in_wordless_cell = !self.is_markdown() && self.view.short_text(node, 0).is_some();
        self.walk(node);
        self.is_in_wordless_cell = false;
        self.out.take_cell(cell, cells)
    }

    fn pipe_table(&mut self, grid: &Grid, cells: &[&str]) {
        let slots = grid.slots();
        let head_rows = head_rows(self.view, grid, cells);
        let mut is_written = vec![false; cells.len()];
        let mut is_used = vec![false; slots.iter().map(Vec::len).max().unwrap_or(0)];
        let mut rows: Vec<Vec<&str>> = Vec::with_capacity(slots.len());
        for (number, row) in slots.iter().enumerate() {
            let is_banner =
                grid.rows[number].cells.len() == 1 && row.iter().all(|slot| slot.is_none() || *slot == row[0]);
            let texts = row.iter().enumerate().map(|(column, slot)| {
                let Some(index) = *slot else { return "" };
                let is_repeat = std::mem::replace(&mut is_written[index], true);
                is_used[column] |= !is_repeat && !cells[index].is_empty();
                if is_repeat && (is_banner || cells[index].len() > LONGEST_REPEATED) { "" } else { cells[index] }
            });
            rows.push(texts.collect());
        }
        let columns: Vec<usize> = (0..is_used.len()).filter(|&column| is_used[column]).collect();
        if columns.is_empty() {
            return;
        }
        let (head, body) = rows.split_at(head_rows);
        let mut header = vec![String::new(); is_used.len()];
        for (column, text) in head.iter().flat_map(|row| row.iter().enumerate()) {
            if !header[column].ends_with(text) {
                let separator = if header[column].is_empty() { "" } else { " " };
                header[column].extend([separator, text]);
            }
        }
        let header: Vec<String> = columns.iter().map(|&column| std::mem::take(&mut header[column])).collect();
        let is_padded = columns.len() * body.len() <= grid.most_slots();
        let body = body.iter().filter(|row| row.iter().any(|text| !text.is_empty())).map(|row| {
            let present = columns.iter().take_while(move |&&column| is_padded || column < row.len());
            present.map(|&column| row.get(column).copied().unwrap_or_default())
        });
        self.out.table(&header, body);
    }
}

/// How many of the first rows are headers. They are merged, as a pipe table has only one.
pub fn head_rows(view: View, grid: &Grid, texts: &[&str]) -> usize {
    let is_head = |row: &&Row| {
        row.is_in_head || row.cells.clone().all(|index| grid.cells[index].is_header || texts[index].is_empty())
    };
    let is_bold = |row: &Row| {
        row.cells.clone().all(|index| {
            let text = texts[index];
            text.is_empty()
                || text.starts_with("**") && text.ends_with("**")
                || view.attribute(grid.cells[index].node, local_name!("scope")) == "col"
        })
    };
    // A later row of one cell names the section below it.
    let rows = grid.rows.iter().enumerate().take(4);
    match rows.take_while(|(number, row)| is_head(row) && (*number == 0 || row.cells.len() > 1)).count() {
        0 => usize::from(grid.rows.len() > 1 && is_bold(&grid.rows[0])),
        all if all == grid.rows.len() => 1,
        count => count,
    }
}

/// Code beside its line numbers, in one row or in a row for each line.
fn is_listing(view: View, grid: &Grid) -> bool {
    let Some([numbers, code]) = grid.rows.first().map(|row| &grid.cells[row.cells.clone()]) else { return false };
    let is_preformatted = |cell| view.glance(cell).take(8).any(|inner| view.dom.is(inner, &local_name!("pre")));
    let is_code = is_preformatted(code.node) || view.attribute(code.node, local_name!("class")).contains("code");
    is_code && view.glance(numbers.node).take(8).any(|inner| is_gutter(view, inner))
}

pub fn holds_data(view: View, table: NodeId, grid: &Grid) -> bool {
    let is_layout = matches!(view.attribute(table, local_name!("role")), "presentation" | "none");
    if is_layout || grid.has_strays || grid.rows.iter().all(|row| row.cells.len() < 2) {
        return false;
    }
    let has_headers = grid.cells.iter().filter(|cell| cell.is_header).nth(1).is_some() || grid.rows[0].is_in_head;
    if !has_headers && grid.caption.is_none() && grid.rows.len() < 2 {
        return false;
    }
    grid.cells.iter().all(|cell| fits_a_line(view, cell.node, has_headers))
}

fn fits_a_line(view: View, cell: NodeId, has_headers: bool) -> bool {
    let (mut length, mut walk) = (0, view.page.walk(cell));
    while let Some(edge) = walk.next() {
        let Edge::Open(node) = edge else { continue };
        let text = view.text(node).unwrap_or_default().trim_ascii();
        length += text.len();
        if view.skips(node) {
            walk.skip_node();
        } else if matches!(Part::of(view, node), Part::Table) {
            // Each table looks at its own cells only, which keeps nested tables linear.
            walk.skip_node();
            if !has_headers || view.short_text(node, LONGEST_CELL).is_none() {
                return false;
            }
        } else if view.dom.is(node, &local_name!("pre")) {
            if !has_headers || view.short_text(node, LONGEST_CELL).is_none_or(|code| code.contains('\n')) {
                return false;
            }
        } else if view.heading_level(node).is_some_and(|level| level == 1 || !has_headers && level < 4) {
            return false;
        }
    }
    length <= if has_headers { LONGEST_HEADED_CELL } else { LONGEST_CELL }
}
