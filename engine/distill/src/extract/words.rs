//! The words of a block's text and of an element's names, as hashes that the model's lexicon is keyed by.

/// A word in one role: the same letters in a class and in a text are different words.
pub type Word = u32;

/// The bits of a word from this one up are its role.
pub const ROLE_SHIFT: u32 = 30;

/// How many of a block's first words are looked at.
const MOST_WORDS: usize = 12;

/// A block is known by this many of its first words.
const OPENING: usize = 5;

/// In a block of no more words than this, such as a button's, they mean something else than in a sentence.
const LABEL: usize = 5;

/// An element's names have at most this many bytes read.
const LONGEST_NAMES: usize = 240;

const SEED: Word = 0x811c_9dc5;

/// Where a word stands.
#[derive(Clone, Copy)]
pub enum Role {
    Name,
    Label,
    Sentence,
    Heading,
}

impl Role {
    fn mark(self, hash: Word) -> Word {
        (hash ^ hash >> 15) & (Word::MAX >> 2) | (self as Word) << ROLE_SHIFT
    }
}

/// FNV-1a.
fn mix(hash: Word, more: impl Into<Word>) -> Word {
    (hash ^ more.into()).wrapping_mul(0x0100_0193)
}

/// Adds the words of a class list, an id or the like, which are parted by signs, digits or capitals.
pub fn of_names(names: &str, words: &mut Vec<Word>) {
    let names = &names[..names.floor_char_boundary(LONGEST_NAMES)];
    // Utility classes hold any word in their conditions and values.
    for name in names.split_ascii_whitespace().filter(|name| !name.contains([':', '[', '/'])) {
        let (mut hash, mut length, mut previous, mut last) = (SEED, 0, 0u8, None);
        for byte in name.bytes().chain([b' ']) {
            if !byte.is_ascii_alphabetic() || byte.is_ascii_uppercase() && previous.is_ascii_lowercase() {
                if length > 1 {
                    words.push(Role::Name.mark(hash));
                    words.extend(last.replace(hash).map(|last| Role::Name.mark(mix(mix(last, b'-'), hash))));
                }
                (hash, length) = (SEED, 0);
            }
            if byte.is_ascii_alphabetic() {
                (hash, length) = (mix(hash, byte.to_ascii_lowercase()), length + 1);
            }
            previous = byte;
        }
    }
}

/// The word for an element's tag.
pub fn of_tag(tag: &str) -> Word {
    Role::Name.mark(tag.bytes().fold(mix(SEED, b'<'), mix))
}

/// The first words of a text that comes in pieces. All numbers are one word.
#[derive(Clone, Copy, Default)]
pub struct Opening {
    hashes: [Word; MOST_WORDS],
    count: usize,
}

impl Opening {
    pub fn of(text: &str) -> Opening {
        let mut opening = Opening::default();
        opening.add(text);
        opening
    }

    pub fn add(&mut self, text: &str) {
        let (mut hash, mut bytes) = (SEED, text.trim_ascii_start().bytes().take(16 * MOST_WORDS).chain([b' ']));
        while self.count < MOST_WORDS
            && let Some(byte) = bytes.next()
        {
            match byte {
                b'0'..=b'9' => hash |= 2,
                b'A'..=b'Z' | b'a'..=b'z' => hash = mix(hash, byte | 0x20),
                0x80.. => hash = mix(hash, byte),
                _ if hash == SEED => {}
                _ => {
                    self.hashes[self.count] = std::mem::replace(&mut hash, SEED);
                    self.count += 1;
                }
            }
        }
    }

    pub fn words(&self) -> &[Word] {
        &self.hashes[..self.count]
    }

    /// The same for texts that begin alike.
    pub fn start(&self) -> Word {
        self.hashes[..OPENING].iter().copied().fold(SEED, mix)
    }

    /// The same for texts that are alike.
    pub fn fingerprint(&self, length: f32) -> Word {
        self.hashes.iter().copied().fold(mix(SEED, length.to_bits()), mix)
    }

    /// Adds each word, and for a label the whole of it as one more.
    pub fn write(&self, is_heading: bool, words: &mut Vec<Word>) {
        let role = match self.count {
            _ if is_heading => Role::Heading,
            ..=LABEL => Role::Label,
            _ => Role::Sentence,
        };
        words.extend(self.words().iter().map(|&hash| role.mark(hash)));
        if self.count > 0 {
            words.push(role.mark(self.hashes[..3].iter().copied().fold(SEED, mix)));
        }
    }
}
