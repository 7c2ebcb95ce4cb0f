//! Makes paragraphs of the rows of one column.

use gleaner_wire::PdfBlock;

use crate::columns::Row;
use crate::fragments::{Fragment, WORD_GAP};
use crate::spelling;

/// In ems. The spacing of lines within a paragraph is taken to lie in this range.
const LEADING: (f64, f64) = (1.2, 2.2);

struct Line {
    text: String,
    left: f64,
    right: f64,
    baseline: f64,
    size: f64,
    /// Whether it has gaps as wide as those between the cells of a table.
    has_cells: bool,
}

pub fn blocks(rows: Vec<Row>) -> Vec<PdfBlock> {
    let lines: Vec<Line> = rows.into_iter().map(Line::of).collect();
    let margin = lines.iter().map(|line| line.right).fold(f64::NEG_INFINITY, f64::max);
    let leading = usual_leading(&lines);
    let (mut blocks, mut previous) = (Vec::<PdfBlock>::new(), None::<&Line>);
    for line in &lines {
        match previous.filter(|above| above.is_continued_by(line, leading, margin)).zip(blocks.last_mut()) {
            Some((above, block)) if above.wraps_to(line, margin) => spelling::join(&mut block.text, &line.text),
            Some((_, block)) => block.text.extend(["\n", &line.text]),
            None => blocks.push(PdfBlock { text: line.text.clone(), size: line.size as f32 }),
        }
        previous = Some(line);
    }
    blocks
}

fn usual_leading(lines: &[Line]) -> f64 {
    let mut steps: Vec<_> = lines.windows(2).map(|pair| (pair[1].baseline - pair[0].baseline) / pair[1].size).collect();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len() / 4).map_or(LEADING.0, |step| step.clamp(LEADING.0, LEADING.1))
}

impl Line {
    fn of(mut row: Row) -> Line {
        // A shadow, or an outline, repeats its text.
        row.dedup_by(|next, kept| next.text == kept.text && next.left - kept.left < kept.size / 5.0);
        let &Fragment { baseline, size, .. } = row.iter().max_by_key(|it| it.text.len()).expect("no row is empty");
        let (mut text, left, mut right, mut has_cells) = (String::new(), row[0].left, row[0].left, false);
        for fragment in &row {
            let gap = (fragment.left - right) / size;
            if !text.is_empty() && !(-0.5..WORD_GAP).contains(&gap) {
                text.push(' ');
            }
            has_cells |= gap > 2.0;
            text.push_str(&fragment.text);
            right = right.max(fragment.right);
        }
        Line { text: spelling::logical(text), left, right, baseline, size, has_cells }
    }

    fn is_continued_by(&self, next: &Line, leading: f64, margin: f64) -> bool {
        let is_indented = (0.7..3.0).contains(&((next.left - self.left) / self.size));
        let ends_paragraph = self.text.ends_with(['.', '!', '?', '。']) && self.right < margin - self.size;
        (next.size / self.size - 1.0).abs() < 0.12
            && next.baseline - self.baseline < 1.2 * leading * self.size
            && !(is_indented && ends_paragraph)
    }

    /// Whether it ended only because the next word had no room.
    fn wraps_to(&self, next: &Line, margin: f64) -> bool {
        let first_word = next.text.find(' ').unwrap_or(next.text.len()) as f64 / next.text.len().max(1) as f64;
        let needed = first_word * (next.right - next.left) + 2.0 * self.size;
        let is_item = next.text.starts_with(['•', '◦', '▪', '–']);
        !self.has_cells
            && !next.has_cells
            && !is_item
            && (self.right + needed > margin || spelling::is_broken(&self.text))
    }
}
