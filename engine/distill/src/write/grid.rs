//! The rows and cells of a table, and where each cell lies once spans are expanded.

use gleaner_dom::style::{Hidden, Visibility};
use gleaner_dom::{Edge, LocalName, NodeId, Tree, local_name};

use crate::view::View;

/// Spans may multiply a table's cells by this much. Past it they are ignored.
const MOST_GROWTH: usize = 8;

/// An HTML or ARIA table as it was written.
#[derive(Default)]
pub struct Grid {
    pub caption: Option<NodeId>,
    pub cells: Vec<Cell>,
    pub rows: Vec<Row>,
    /// Whether there is text that belongs to no cell.
    pub has_strays: bool,
}

pub struct Cell {
    pub node: NodeId,
    pub is_header: bool,
    pub columns: usize,
    rows: usize,
}

pub struct Row {
    pub cells: std::ops::Range<usize>,
    pub is_in_head: bool,
    /// A span ends with its group of rows.
    group: Option<NodeId>,
}

impl Grid {
    pub fn of(view: View, table: NodeId) -> Grid {
        let (mut grid, mut walk) = (Grid::default(), view.page.walk(table));
        walk.next();
        while let Some(edge) = walk.next() {
            let Edge::Open(node) = edge else { continue };
            let part = Part::of(view, node);
            // A cell that is merely invisible still holds its column.
            let holds_place = matches!(part, Part::Cell { .. })
                && view.page.style(node).visibility != Visibility::Hidden(Hidden::Display)
                && !view.dom.has_attribute(node, &local_name!("hidden"));
            match (part, grid.rows.last_mut()) {
                _ if view.skips(node) && !holds_place => {}
                (Part::Row, _) => {
                    let group = view.page.parent(node);
                    let is_in_head = group.is_some_and(|group| view.dom.is(group, &local_name!("thead")));
                    grid.rows.push(Row { cells: grid.cells.len()..grid.cells.len(), is_in_head, group });
                    continue;
                }
                (Part::Cell { is_header }, Some(row)) => {
                    let columns =
                        span(view, node, [local_name!("colspan"), local_name!("aria-colspan")]).clamp(1, 1000);
                    let rows = span(view, node, [local_name!("rowspan"), local_name!("aria-rowspan")]);
                    grid.cells.push(Cell { node, is_header, columns, rows: if rows == 0 { usize::MAX } else { rows } });
                    row.cells.end += 1;
                }
                (Part::Caption, _) if grid.caption.is_none() => grid.caption = Some(node),
                (Part::Table, _) => grid.has_strays = true,
                _ => {
                    grid.has_strays |= view.text(node).is_some_and(|text| !text.trim().is_empty());
                    continue;
                }
            }
            walk.skip_node();
        }
        // A browser draws the first head above the body and the first foot below it, wherever they are written.
        let first = |tag| grid.rows.iter().filter_map(|row| row.group).find(|&group| view.dom.is(group, &tag));
        let (head, foot) = (first(local_name!("thead")), first(local_name!("tfoot")));
        grid.rows.sort_by_key(|row| (row.group != head, row.group == foot));
        grid
    }

    /// For each row, the index of the cell in each of its columns.
    pub fn slots(&self) -> Vec<Vec<Option<usize>>> {
        self.expanded().unwrap_or_else(|| self.rows.iter().map(|row| row.cells.clone().map(Some).collect()).collect())
    }

    /// How many slots the table may fill.
    pub fn most_slots(&self) -> usize {
        MOST_GROWTH * (self.cells.len() + 8)
    }

    fn expanded(&self) -> Option<Vec<Vec<Option<usize>>>> {
        let widest_row = self.rows.iter().map(|row| row.cells.len()).max()?;
        let mut allowance = self.most_slots();
        // By column: the cell that reaches down, and the row before which it ends.
        let mut reaching: Vec<(usize, usize)> = Vec::new();
        let mut slots = Vec::with_capacity(self.rows.len());
        for (number, row) in self.rows.iter().enumerate() {
            if number > 0 && self.rows[number - 1].group != row.group {
                reaching.clear();
            }
            let mut column = 0;
            for index in row.cells.clone() {
                while reaching.get(column).is_some_and(|&(_, end)| end > number) {
                    column += 1;
                }
                // Authors write a huge span to mean the whole row.
                let cell = &self.cells[index];
                let columns = if row.cells.len() == 1 { cell.columns.min(widest_row) } else { cell.columns };
                reaching.resize(reaching.len().max(column + columns), (0, 0));
                reaching[column..column + columns].fill((index, number.saturating_add(cell.rows)));
                column += columns;
                if column > allowance {
                    return None;
                }
            }
            allowance = allowance.checked_sub(reaching.len())?;
            slots.push(reaching.iter().map(|&(index, end)| (end > number).then_some(index)).collect());
        }
        Some(slots)
    }
}

fn span(view: View, cell: NodeId, names: [LocalName; 2]) -> usize {
    names.into_iter().find_map(|name| view.dom.attribute(cell, &name)?.trim().parse().ok()).unwrap_or(1)
}

#[derive(Clone, Copy)]
pub enum Part {
    Table,
    Caption,
    Row,
    Cell { is_header: bool },
    Other,
}

impl Part {
    pub fn of(view: View, node: NodeId) -> Part {
        match view.dom.tag(node) {
            None => Part::Other,
            Some(&local_name!("table")) => Part::Table,
            Some(&local_name!("caption")) => Part::Caption,
            Some(&local_name!("tr")) => Part::Row,
            Some(&local_name!("td")) => Part::Cell { is_header: false },
            Some(&local_name!("th")) => Part::Cell { is_header: true },
            Some(_) => match view.attribute(node, local_name!("role")) {
                "table" | "grid" | "treegrid" => Part::Table,
                "caption" => Part::Caption,
                "row" => Part::Row,
                "cell" | "gridcell" | "rowheader" => Part::Cell { is_header: false },
                "columnheader" => Part::Cell { is_header: true },
                _ => Part::Other,
            },
        }
    }
}
