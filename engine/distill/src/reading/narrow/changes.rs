//! What has changed in a text since an earlier reading.

use std::time::Duration;

use similar::{DiffTag, TextDiff};

use crate::Reading;

/// After this long, the rest counts as changed.
const PATIENCE: Duration = Duration::from_millis(500);

impl Reading {
    /// The lines that were removed (`-`) and added (`+`), each run under the heading above it (`@@`). `None` if that
    /// would be longer than the text.
    pub fn changes_since(&self, earlier: &str) -> Option<Reading> {
        let [old, new] = [earlier, &self.text].map(|text| Vec::from_iter(text.lines().filter(|line| !line.is_empty())));
        let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
        let (mut changes, mut heading) = (String::new(), None);
        for (tag, removed, added) in diff.ops().iter().map(|operation| operation.as_tag_tuple()) {
            if tag == DiffTag::Equal {
                heading = new[added].iter().rfind(|line| line.starts_with('#')).or(heading);
                continue;
            }
            changes.extend(if changes.is_empty() { None } else { Some("\n") });
            let lines = [
                ("@@ ", heading.take().map_or(&[][..], std::slice::from_ref)),
                ("- ", &old[removed]),
                ("+ ", &new[added]),
            ];
            changes
                .extend(lines.iter().flat_map(|&(mark, lines)| lines.iter().flat_map(move |line| [mark, line, "\n"])));
        }
        let is_of_use = !changes.is_empty() && changes.len() < self.text.len().max(2000);
        is_of_use.then(|| self.with_plain_text(changes.trim_end().to_owned()))
    }
}
