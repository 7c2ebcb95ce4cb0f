//! How each word leans: how much more of the text that it is about is content than is usual.

use gleaner_distill::training::{KINDS, Leaning, Model, ROLE_SHIFT, SLOTS, Word};
use rustc_hash::FxHashMap;

use crate::corpus::Example;

/// A word on fewer sites than this says something of those sites only.
const FEWEST_SITES: f32 = 3.0;

/// Every word starts with this many votes for what is usual.
const DOUBT: f32 = 4.0;

/// How many blocks on either side tell whether content is all around.
const AROUND: usize = 4;

/// The votes on a word: anywhere, amid content, and for each kind of page.
const SORTS: usize = 2 + KINDS;

/// The labels' types in each kind of page.
const TYPES: [&[&str]; KINDS] = [&["article", "documentation"], &["forum"], &["product"], &["listing", "collection"]];

/// Each site has one vote of each sort on each word.
pub struct Lexicon {
    all: FxHashMap<Word, [Votes; SORTS]>,
    by_site: FxHashMap<u64, FxHashMap<Word, [Votes; SORTS]>>,
    /// By a word's role.
    usual: [[f32; SORTS]; 4],
}

#[derive(Clone, Copy, Default)]
struct Votes {
    content: f32,
    count: f32,
}

impl Lexicon {
    pub fn of(examples: &[&Example]) -> Lexicon {
        let mut by_site: FxHashMap<u64, FxHashMap<Word, [Votes; SORTS]>> = FxHashMap::default();
        for example in examples {
            vote(example, by_site.entry(example.site).or_default());
        }
        let (mut all, mut roles) = (FxHashMap::<Word, [Votes; SORTS]>::default(), [[Votes::default(); SORTS]; 4]);
        for (&word, votes) in by_site.values_mut().flatten() {
            for (sort, vote) in votes.iter_mut().enumerate().filter(|(_, vote)| vote.count > 0.0) {
                *vote = Votes { content: vote.content / vote.count, count: 1.0 };
                all.entry(word).or_default()[sort].add(vote.content, 1.0);
                roles[role(word)][sort].add(vote.content, 1.0);
            }
        }
        all.retain(|_, votes| votes[0].count >= FEWEST_SITES);
        let usual = roles.map(|votes| votes.map(|it| it.content / it.count.max(1.0)));
        Lexicon { all, by_site, usual }
    }

    /// The leanings by the other sites' votes, as they are for a page that was not seen.
    pub fn without(&self, site: u64) -> impl Fn(Word) -> Leaning {
        let own = &self.by_site[&site];
        move |word| self.leaning(word, own.get(&word).copied().unwrap_or_default())
    }

    /// The model's slots. Where two words want one, the one that says more gets it.
    pub fn bytes(&self) -> Vec<u8> {
        let weight = |word: Word| {
            let Leaning { anywhere, amid_content, .. } = self.leaning(word, Default::default());
            (
                self.all[&word][0].count as u32 * u32::from(anywhere.unsigned_abs().max(amid_content.unsigned_abs())),
                word,
            )
        };
        let mut words: Vec<Word> = self.all.keys().copied().collect();
        words.sort_by_cached_key(|&word| weight(word));
        let mut slots = vec![[0; 2 + SORTS]; SLOTS];
        for word in words {
            let ((slot, [low, high]), leaning) = (Model::place(word), self.leaning(word, Default::default()));
            let [article, thread, product, list] = leaning.kinds;
            slots[slot][..2].copy_from_slice(&[low, high]);
            slots[slot][2..].copy_from_slice(
                &[leaning.anywhere, leaning.amid_content, article, thread, product, list].map(i8::cast_unsigned),
            );
        }
        slots.into_flattened()
    }

    fn leaning(&self, word: Word, left_out: [Votes; SORTS]) -> Leaning {
        let Some(votes) = self.all.get(&word).filter(|votes| votes[0].count - left_out[0].count >= FEWEST_SITES) else {
            return Leaning::default();
        };
        let [anywhere, amid_content, kinds @ ..]: [i8; SORTS] = std::array::from_fn(|sort| {
            let (content, count) =
                (votes[sort].content - left_out[sort].content, votes[sort].count - left_out[sort].count);
            let usual = self.usual[role(word)][sort].clamp(0.01, 0.99);
            let excess = (content - usual * count) / (count + DOUBT);
            // Coarse steps, so that a site's own vote cannot be told from what its absence changes.
            (excess / if excess > 0.0 { 1.0 - usual } else { usual } * 15.0).round() as i8 * 8
        });
        Leaning { anywhere, amid_content, kinds }
    }
}

fn vote(example: &Example, votes: &mut FxHashMap<Word, [Votes; SORTS]>) {
    // The sums of the blocks before each.
    let mut sums = vec![Votes::default()];
    for target in &example.targets {
        let mut sum = sums[sums.len() - 1];
        sum.add(target.content * target.words, target.words);
        sums.push(sum);
    }
    let content = |start: usize, end: usize| {
        let (start, end) = (sums[start], sums[end.min(sums.len() - 1)]);
        (end.content - start.content) / (end.count - start.count).max(1.0)
    };
    for usage in example.blocks.usages().filter(|usage| !usage.words.is_empty()) {
        let (start, end) = (usage.blocks.start, usage.blocks.end);
        let is_amid_content = content(start.saturating_sub(AROUND), start).max(content(end, end + AROUND)) > 0.6;
        for &word in usage.words {
            let [anywhere, amid_content, kinds @ ..] = votes.entry(word).or_default();
            for (kind, types) in kinds.iter_mut().zip(TYPES) {
                kind.add(f32::from(types.contains(&&*example.label.kind)), 1.0);
            }
            anywhere.add(content(start, end), 1.0);
            if is_amid_content {
                amid_content.add(content(start, end), 1.0);
            }
        }
    }
}

fn role(word: Word) -> usize {
    (word >> ROLE_SHIFT) as usize
}

impl Votes {
    fn add(&mut self, content: f32, count: f32) {
        self.content += content;
        self.count += count;
    }
}
