//! The words of names, and what a value looks like.

/// The words of a name or a path in lower case, parted at capitals too: `listAPIKeys` has three.
pub fn of(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (vec![String::new()], ' ');
    let mut letters = name.chars().take(400).peekable();
    while let Some(letter) = letters.next() {
        let begins =
            letter.is_uppercase() && (!previous.is_uppercase() || letters.peek().is_some_and(|it| it.is_lowercase()));
        if begins || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
        previous = letter;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether `word` is in a list with spaces between.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|own| own == word)
}

/// Whether any word of `name` is in such a list.
pub fn has_any(name: &str, list: &str) -> bool {
    of(name).iter().any(|word| is_among(word, list))
}

/// Whether all of `name` is in such a list, however its words are joined.
pub fn is_one_of(name: &str, list: &str) -> bool {
    is_among(&of(name).concat(), list)
}

/// Whether a parameter of this name says how many records to give.
pub fn is_page_size(name: &str) -> bool {
    is_one_of(name, "first last limit perpage pagesize take size count top rows max maxresults hitsperpage")
}

/// Whether a parameter of this name takes the words of a search.
pub fn is_query(name: &str) -> bool {
    is_one_of(name, "q s query search term terms keyword keywords text searchterms")
}

/// Whether a value of this name is likely to be about a person.
pub fn is_personal(name: &str) -> bool {
    has_any(name, "user username uid account customer member owner email mail phone address birth dob ssn login")
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn is_number(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as `v2`.
pub fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.len() <= 8 && rest.starts_with(|it: char| it.is_ascii_digit()))
}

/// Whether a value looks like a token, a hash, a time or a mail address, and not like anything a programmer wrote.
pub fn is_opaque(value: &str) -> bool {
    let is_scrambled = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= 40 || digits >= 9 || (run.len() >= 8 && digits >= 2 && digits < run.len())
    };
    let is_mail = value.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    is_mail || value.contains("%40") || value.split(|it: char| !it.is_ascii_alphanumeric()).any(is_scrambled)
}

/// Where `value` stands in `text` as a whole, with no letter or digit beside it.
pub fn find_whole(text: &str, value: &str) -> Option<usize> {
    let is_whole = |&at: &usize| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + value.len()..].starts_with(char::is_alphanumeric)
    };
    memchr::memmem::find_iter(text.as_bytes(), value).find(is_whole).filter(|_| !value.is_empty())
}
