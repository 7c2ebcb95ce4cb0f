//! Tables of data, on their real grid.

use gleaner_dom::{NodeId, Tree};

use crate::inspect::{Inspector, clip};
use crate::write::grid::{Grid, Part};
use crate::write::tables::{head_rows, holds_data};

const MOST_COLUMNS: usize = 256;
const LONGEST_CELL: usize = 2000;
const LONGEST_HEADER: usize = 200;

/// A table with its spans expanded. The text of a row is made only when it is asked for.
pub struct Table {
    /// Its caption or label.
    pub caption: String,
    /// The name of each column, if it has any.
    pub headers: Vec<String>,
    /// The cell in each column of each row.
    pub rows: Vec<Vec<Option<NodeId>>>,
    /// How many columns its widest row has.
    pub width: usize,
}

impl Inspector<'_> {
    /// The tables that hold data. Those that lay out a page are left out.
    pub fn tables(&self) -> Vec<Table> {
        let tables =
            self.elements().filter(|&node| matches!(Part::of(self.view, node), Part::Table) && self.shows(node));
        tables.filter_map(|node| self.table(node)).collect()
    }

    /// The text in each column of one of a table's rows.
    pub fn cells(&self, table: &Table, row: usize) -> Vec<String> {
        let cell = |column: usize| table.rows[row].get(column).copied().flatten();
        (0..table.width)
            .map(|column| cell(column).map(|it| self.text_or_icon(it, LONGEST_CELL)).unwrap_or_default())
            .collect()
    }

    fn table(&self, node: NodeId) -> Option<Table> {
        let grid = Grid::of(self.view, node);
        let is_one_column = grid.rows.len() > 1 && grid.cells.len() == grid.rows.len() && grid.cells[0].is_header;
        if !is_one_column && !holds_data(self.view, node, &grid) {
            return None;
        }
        let texts: Vec<&str> = grid.cells.iter().map(|cell| self.transcript().of(cell.node)).collect();
        let is_bold = |cell: usize| {
            let mut inner = self.view.page.subtree(grid.cells[cell].node).take(4);
            let is_all = |node| matches!(self.tag(node), "b" | "strong") && self.transcript().of(node) == texts[cell];
            texts[cell].is_empty() || inner.any(is_all)
        };
        let head = match head_rows(self.view, &grid, &texts) {
            0 => usize::from(grid.rows.len() > 1 && grid.rows[0].cells.clone().all(is_bold)),
            count => count,
        };
        let nodes = |row: Vec<Option<usize>>| -> Vec<Option<NodeId>> {
            row.into_iter().take(MOST_COLUMNS).map(|slot| Some(grid.cells[slot?].node)).collect()
        };
        let mut heads: Vec<_> = grid.slots().into_iter().map(nodes).collect();
        let width = heads.iter().map(Vec::len).max()?;
        let mut rows = heads.split_off(head);
        rows.retain(|row| row.iter().flatten().any(|&cell| !self.text_or_icon(cell, 1).is_empty()));
        let header = |column: usize| {
            let mut cells: Vec<NodeId> = heads.iter().filter_map(|row| *row.get(column)?).collect();
            cells.dedup();
            let parts: Vec<String> = cells.into_iter().map(|cell| self.text_or_icon(cell, LONGEST_HEADER)).collect();
            clip(&parts.join(" "), LONGEST_HEADER)
        };
        let headers: Vec<String> = (0..if head > 0 { width } else { 0 }).map(header).collect();
        let caption = grid.caption.map_or_else(|| self.label(node), |caption| self.text(caption, LONGEST_HEADER));
        (!rows.is_empty() || headers.iter().any(|text| !text.is_empty())).then_some(Table {
            caption,
            headers,
            rows,
            width,
        })
    }
}
