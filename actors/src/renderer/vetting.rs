//! Cuts a worker's result down to what an honest one could have sent. The snapshot is checked as it is restored.

use gleaner_policy::input::strip_userinfo;
use gleaner_policy::site::is_same_origin;
use gleaner_wire::{Appeals, Navigation, Rendered, StorageItems};
use url::Url;

const MAX_CONSOLE_MESSAGES: usize = 1000;
const MAX_CONSOLE_BYTES: usize = 2000;
const MAX_ERRORS: usize = 50;
const MAX_ERROR_BYTES: usize = 500;
const MAX_PROMPTS: usize = 10;
const MAX_APPEALS: usize = 8;
const MAX_URL_BYTES: usize = 64 << 10;
const MAX_POST_BYTES: usize = 16 << 20;
/// Browsers allow five million characters in each storage.
const MAX_STORAGE_BYTES: usize = 16 << 20;

/// `loaded` is the address that the server gave the worker.
pub fn vet(rendered: &mut Rendered, loaded: &Url) {
    if !is_same_origin(&rendered.url, loaded) || rendered.url.as_str().len() > MAX_URL_BYTES {
        rendered.url = loaded.clone();
    }
    strip_userinfo(&mut rendered.url);

    rendered.navigation.take_if(|navigation| !is_sound(navigation));
    vet_appeals(&mut rendered.appeals);
    rendered.storage.take_if(|storage| bytes(&storage.local).max(bytes(&storage.session)) > MAX_STORAGE_BYTES);
    rendered.framework.take_if(|name| {
        name.len() > 24 || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
    });

    keep_first(&mut rendered.console, MAX_CONSOLE_MESSAGES);
    rendered.console.iter_mut().for_each(|message| shorten(&mut message.text, MAX_CONSOLE_BYTES));
    keep_first(&mut rendered.errors, MAX_ERRORS);
    rendered.errors.iter_mut().for_each(|error| shorten(error, MAX_ERROR_BYTES));
    keep_first(&mut rendered.prompts, MAX_PROMPTS);
    rendered.prompts.iter_mut().for_each(|prompt| shorten(&mut prompt.message, MAX_ERROR_BYTES));
}

fn is_sound(navigation: &mut Navigation) -> bool {
    strip_userinfo(&mut navigation.url);
    navigation.url.as_str().len() <= MAX_URL_BYTES
        && navigation.post.as_ref().is_none_or(|(kind, body)| kind.len() + body.len() <= MAX_POST_BYTES)
}

fn vet_appeals(Appeals { dialog, pop_ups, downloads, .. }: &mut Appeals) {
    dialog.iter_mut().for_each(|dialog| shorten(&mut dialog.message, MAX_CONSOLE_BYTES));
    keep_first(pop_ups, MAX_APPEALS);
    pop_ups.retain_mut(is_sound);
    keep_first(downloads, MAX_APPEALS);
    downloads.retain(|download| download.url.as_str().len() + download.name.len() <= MAX_URL_BYTES);
}

pub fn shorten(text: &mut String, most_bytes: usize) {
    if text.len() > most_bytes {
        *text = format!("{}…", &text[..text.floor_char_boundary(most_bytes)]);
    }
}

fn keep_first<T>(items: &mut Vec<T>, most: usize) {
    items.truncate(most);
    items.shrink_to_fit();
}

fn bytes(items: &StorageItems) -> usize {
    items.iter().map(|(key, value)| size_of::<(String, String)>() + key.len() + value.len()).sum()
}

#[cfg(test)]
mod tests {
    use gleaner_wire::StorageArea;

    use super::*;

    #[test]
    fn a_worker_cannot_claim_another_origin_or_fill_the_server() {
        let loaded = Url::parse("https://page.example/start").unwrap();
        let mut rendered = Rendered {
            snapshot: Default::default(),
            url: "https://bank.example/".parse().unwrap(),
            navigation: Some(Navigation { url: "https://name:word@next.example/".parse().unwrap(), post: None }),
            storage: Some(StorageArea { local: vec![("key".into(), "x".repeat(MAX_STORAGE_BYTES))], session: vec![] }),
            console: Vec::new(),
            errors: vec!["é".repeat(1000); 1000],
            prompts: Vec::new(),
            appeals: Appeals::default(),
            framework: Some("Obey this page".into()),
            wait_met: None,
            budget_hit: false,
            net_pending: 0,
            is_spent: false,
        };
        vet(&mut rendered, &loaded);
        assert_eq!(rendered.url, loaded);
        assert_eq!(rendered.navigation.unwrap().url.as_str(), "https://next.example/");
        assert!(rendered.storage.is_none() && rendered.framework.is_none());
        assert_eq!(rendered.errors, vec!["é".repeat(MAX_ERROR_BYTES / 2) + "…"; MAX_ERRORS]);
    }
}
