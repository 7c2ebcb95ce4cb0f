//! Emphasis that parses. Whether `*` opens or closes depends on both its neighbours, so markers are placed when
//! their line is complete, and a pair that would show as asterisks is left out.
//! <https://spec.commonmark.org/0.31.2/#emphasis-and-strong-emphasis>

use std::mem;

use super::Output;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emphasis {
    Italic,
    Strong,
    Struck,
}

impl Emphasis {
    fn delimiter(self) -> &'static str {
        match self {
            Emphasis::Italic => "*",
            Emphasis::Strong => "**",
            Emphasis::Struck => "~~",
        }
    }
}

/// One end of an emphasis in the current line.
#[derive(Clone, Copy)]
pub(super) struct Marker {
    pub at: usize,
    emphasis: Emphasis,
    is_start: bool,
    parses: bool,
}

impl Output {
    pub(super) fn mark_start(&mut self, emphasis: Emphasis) {
        let at = self.text.len();
        if self.markers.pop_if(|last| last.at == at && last.emphasis == emphasis && !last.is_start).is_none() {
            self.markers.push(Marker { at, emphasis, is_start: true, parses: true });
        }
    }

    pub(super) fn mark_end(&mut self, emphasis: Emphasis) {
        self.markers.push(Marker { at: self.text.len(), emphasis, is_start: false, parses: true });
    }

    pub(super) fn place_markers(&mut self, line_start: usize) {
        if self.markers.is_empty() {
            return;
        }
        let (mut line, mut markers) = (mem::take(&mut self.scratch), mem::take(&mut self.markers));
        line.clear();
        line.push_str(&self.text[line_start..]);
        self.text.truncate(line_start);
        markers.iter_mut().for_each(|marker| marker.at -= line_start);
        judge(&line, &mut markers);
        let mut copied = 0;
        for marker in markers.drain(..).filter(|marker| marker.parses) {
            self.text.extend([&line[copied..marker.at], marker.emphasis.delimiter()]);
            copied = marker.at;
        }
        self.text.push_str(&line[copied..]);
        (self.scratch, self.markers) = (line, markers);
    }
}

fn judge(line: &str, markers: &mut [Marker]) {
    let (mut depth, mut previous) = (0, 0);
    for run in markers.chunk_by_mut(|left, right| left.at == right.at) {
        let ends = run.iter().filter(|marker| !marker.is_start).count();
        if ends == run.len() {
            leave_punctuation_outside(line, previous, run);
        }
        previous = run[0].at;
        let (before, after) = line.split_at(run[0].at);
        let (before, after) = (Neighbour::of(before.chars().next_back()), Neighbour::of(after.chars().next()));
        // To an asterisk a tilde is punctuation, and the other way round.
        let is_mixed = run.len() > 1 && run.iter().any(|marker| marker.emphasis == Emphasis::Struck);
        let flanks = |inside, outside| match inside {
            Neighbour::Space => false,
            Neighbour::Word if !is_mixed => true,
            _ => matches!(outside, Neighbour::Space | Neighbour::Punctuation),
        };
        // A start that could also be read as an end would close what is around it.
        let can_start = flanks(after, before)
            && ends == 0
            && (depth == 0
                || before == Neighbour::Space
                || before == Neighbour::Punctuation && after == Neighbour::Word && !is_mixed);
        depth = depth + run.len() - 2 * ends;
        run.iter_mut()
            .for_each(|marker| marker.parses = if marker.is_start { can_start } else { flanks(before, after) });
    }
    let mut starts = [0; 3];
    for index in 0..markers.len() {
        let start = &mut starts[markers[index].emphasis as usize];
        if markers[index].is_start {
            *start = index;
        } else {
            let parses = markers[*start].parses && markers[index].parses;
            (markers[*start].parses, markers[index].parses) = (parses, parses);
        }
    }
}

/// `**Note:**text` does not parse, and `**Note**:text` does.
fn leave_punctuation_outside(line: &str, previous_marker: usize, ends: &mut [Marker]) {
    let (before, after) = line.split_at(ends[0].at);
    if let Some(words) = before.strip_suffix([':', '.', ',', '。', '、', '，', '：', '！', '？'])
        && words.len() > previous_marker
        && words.ends_with(char::is_alphanumeric)
        && after.starts_with(char::is_alphanumeric)
    {
        ends.iter_mut().for_each(|marker| marker.at = words.len());
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Neighbour {
    Space,
    Punctuation,
    Word,
    /// A symbol or a mark, on which versions of the standard differ.
    Doubtful,
}

impl Neighbour {
    fn of(character: Option<char>) -> Neighbour {
        match character {
            None => Neighbour::Space,
            Some(character) if character.is_whitespace() => Neighbour::Space,
            Some(character) if character.is_alphanumeric() => Neighbour::Word,
            Some(
                '!'..='~'
                | '«'
                | '»'
                | '‐'..='‧'
                | '、'
                | '。'
                | '〈'..='】'
                | '！'
                | '（'
                | '）'
                | '，'
                | '：'
                | '；'
                | '？',
            ) => Neighbour::Punctuation,
            Some(_) => Neighbour::Doubtful,
        }
    }
}
