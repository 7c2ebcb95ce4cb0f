//! An extension's own code: its APIs, its limits and its supervision.

use super::{Extension, plain_site};
use crate::harness::{Gleaner, Response, Site, command, eventually, json, page, signal};

const RESTARTS: &str = "gleaner_actor_restarts_total";
const ECHO: &str = "chrome.runtime.onMessage.addListener((text, _, reply) => reply(`${text} back`));";
const ASK: &str = "chrome.runtime.sendMessage('there and').then(say, error => say(error.message));";

#[test]
fn messages_and_ports_go_both_ways() {
    let background = "importScripts('/twice.js');
        chrome.runtime.onMessage.addListener((number, sender, reply) => {
            chrome.tabs.sendMessage(sender.tab.id, 'who', name => setTimeout(reply, 300, [twice(number), name, sender.frameId]));
            return true;
        });
        chrome.runtime.onConnect.addListener(port => {
            port.onMessage.addListener(async text => {
                await chrome.storage.session.set({ text });
                port.postMessage(`${port.name} ${text} ${typeof window}`);
                port.disconnect();
            });
            chrome.tabs.connect(port.sender.tab.id, { name: 'down' }).postMessage('stream');
        });";
    let content = "chrome.runtime.onMessage.addListener((text, _, reply) => reply(`${text}:me`));
        chrome.runtime.onConnect.addListener(port => port.onMessage.addListener(text => say(port.name, text)));
        chrome.runtime.sendMessage(21, answer => say(...answer));
        const port = browser.runtime.connect({ name: 'up' });
        port.onMessage.addListener(text => say(text));
        port.onDisconnect.addListener(() => say('closed'));
        port.postMessage('hill');
        chrome.storage.session.get(() => say(chrome.runtime.lastError.message, typeof chrome.tabs));";
    let extension = Extension::of(background, content);
    extension.write("twice.js", "const twice = number => number * 2;");
    let reply = extension.start(&[]).read_full(&plain_site().url("/"));
    reply.has("42 who:me 0").has("up hill undefined closed").has("down stream").has("this context. undefined");
    Extension::of("", ASK).start(&[]).read_full(&plain_site().url("/")).has("Receiving end does not exist");
}

#[test]
fn a_page_is_not_kept_for_a_response_that_nothing_works_on_and_still_gets_a_late_one() {
    let background = "let owed;
        chrome.runtime.onMessage.addListener((text, _, reply) => text === 'first' ? !!(owed = reply) : void owed('late'));
        chrome.runtime.onMessage.addListener(text => text === 'fail' && Promise.reject(new Error('ALDER')));
        chrome.runtime.onConnect.addListener(port => setTimeout(() => port.postMessage('tick'), 50));";
    // The page's clock is wound on only once it waits for nothing.
    let content = "chrome.runtime.sendMessage('first').then(say);
        setTimeout(() => chrome.runtime.sendMessage('fail').catch(error => say(error.message)), 500);
        chrome.runtime.connect().onMessage.addListener(text => say(text));";
    let extension = Extension::of(background, content);
    extension.start(&[]).read_full(&plain_site().url("/")).has("late").has("ALDER").has("tick");
}

#[test]
fn alarms_outlast_the_server_and_a_wait_hears_them() {
    let background = "chrome.runtime.onInstalled.addListener(({ reason }) =>
            reason === chrome.runtime.OnInstalledReason.INSTALL && chrome.alarms.create('bell', { periodInMinutes: 0.005 }));
        chrome.alarms.onAlarm.addListener(async ({ name }) => {
            const [tab] = await chrome.tabs.query({ active: true });
            if (tab) chrome.tabs.sendMessage(tab.id, `${name} in ${tab.title}`).catch(() => {});
        });";
    let extension = Extension::of(background, "chrome.runtime.onMessage.addListener(text => say(text));");
    let site = Site::of("<title>Harbour</title><p>Ferries run.");
    for _ in 0..2 {
        let arguments = json!({"url": site.url("/"), "mode": "full", "wait_text": "bell in Harbour"});
        extension.start(&[]).read(arguments).has("run.\n\nbell in Harbour");
    }
}

#[test]
fn the_active_tab_is_the_one_that_spoke_and_its_ports_close_with_it() {
    let background = "let closed = 0;
        chrome.runtime.onMessage.addListener((_, { tab }, reply) => {
            chrome.tabs.connect(tab.id).onDisconnect.addListener(() => closed++);
            chrome.tabs.query({ active: true }, tabs => reply(`${tabs.map(it => it.id === tab.id)} after ${closed}`));
            return true;
        });";
    let content = "chrome.runtime.onConnect.addListener(() => {});
        onclick = () => chrome.runtime.sendMessage('').then(say);";
    let (extension, site) = (Extension::of(background, content), Site::of(page("<button>Ask</button>")));
    let gleaner = extension.start(&[]);
    let open = |session| gleaner.read(json!({"url": site.url("/"), "session": session}));
    let click = |session| gleaner.call("interact", json!({"session": session, "selector": "button", "event": "click"}));
    open("older");
    open("newer");
    click("older").has("true after 0").lacks("false");
    open("older");
    eventually("a closed port", || !click("newer").content().contains("after 0"));
}

#[test]
fn storage_lasts_and_tells_both_sides_of_changes() {
    let background =
        "chrome.runtime.onInstalled.addListener(({ reason }) => chrome.storage.sync.set({ start: reason }));
        chrome.runtime.onStartup.addListener(() => chrome.storage.sync.set({ start: 'again' }));
        chrome.storage.onChanged.addListener(({ visits }, area) => visits &&
            chrome.storage.local.set({ echo: `${area} ${visits.oldValue} to ${visits.newValue}` }));";
    let content = "chrome.storage.local.onChanged.addListener(({ echo }) => echo && say(echo.newValue));
        chrome.storage.sync.get('start', ({ start }) => say(start));
        chrome.storage.local.get({ visits: 0 }).then(({ visits }) => chrome.storage.local.set({ visits: visits + 1 }));
        chrome.storage.sync.set({ large: 'x'.repeat(11 << 20) }).catch(error => say(error.message));";
    let (extension, site) = (Extension::of(background, content), plain_site());
    extension.start(&[]).read_full(&site.url("/")).has("install").has("local undefined to 1").has("quota exceeded");
    extension.start(&[]).read_full(&site.url("/")).has("again").has("local 1 to 2");
    extension.write("background.js", &format!("{background}\n"));
    extension.start(&[]).read_full(&site.url("/")).has("update").has("local 2 to 3");
}

#[test]
fn it_hears_of_pages_and_puts_code_and_sheets_into_them() {
    let background = "import { word } from './word.js';
        const heard = [];
        for (const name of ['onBeforeNavigate', 'onCommitted', 'onDOMContentLoaded', 'onCompleted'])
            chrome.webNavigation[name].addListener(() => heard.push(name), { url: [{ hostEquals: '127.0.0.1' }] });
        chrome.webNavigation.onCommitted.addListener(() => heard.push('NEVER'), { url: [{ pathPrefix: '/other' }] });
        chrome.alarms.create('soon', { when: Date.now() });
        chrome.alarms.onAlarm.addListener(({ name }) => heard.push(name));
        chrome.action.setBadgeText({ text: '1' });
        chrome.contextMenus.create({ id: 'a' });
        chrome.runtime.onInstalled.addListener(() =>
            chrome.scripting.registerContentScripts([{ id: 'a', matches: ['<all_urls>'], js: ['registered.js'] }]));
        chrome.tabs.onUpdated.addListener(async (tabId, { status }) => {
            if (status !== 'complete') return;
            const [target, [tab]] = [{ tabId }, await chrome.tabs.query({ url: 'http://127.0.0.1/*' })];
            for (const name of 'ab') await chrome.scripting.insertCSS({ target, css: `.${name} { display: none }` });
            await chrome.scripting.removeCSS({ target, css: '.b { display: none }' });
            const [{ result }] = await chrome.scripting.executeScript({ target, world: 'MAIN', func: async () => ({ own }) });
            const args = [[...heard, word, result.own, tab.id === tabId].join(' ')];
            chrome.scripting.executeScript({ target, func: text => document.body.append(text), args });
        });";
    let extension = Extension::new(
        json!({"background": {"service_worker": "background.js", "type": "module"}}),
        &[
            ("background.js", background),
            ("word.js", "export const word = 'module';"),
            ("registered.js", "document.body.append('registered ')"),
        ],
    );
    let site = Site::of(page("<p class=a>ALDER<p class=b>BIRCH</p><script>var own = 7</script>"));
    for _ in 0..2 {
        let reply = extension.start(&[]).read_full(&site.url("/"));
        reply.has("registered soon onBeforeNavigate onCommitted onDOMContentLoaded onCompleted module 7 true");
        reply.has("BIRCH").lacks("ALDER");
    }
}

#[test]
fn a_live_tab_keeps_its_content_scripts_and_their_ports() {
    let background =
        "chrome.runtime.onConnect.addListener(port => port.onMessage.addListener(n => port.postMessage(n + 1)));";
    let content = "let count = 0;
        const port = chrome.runtime.connect();
        port.onMessage.addListener(next => say('count', count = next));
        document.querySelector('button').addEventListener('click', () => port.postMessage(count));";
    let (extension, site) = (Extension::of(background, content), Site::of(page("<button>More</button>")));
    let gleaner = extension.start(&[]);
    gleaner.session("a").visit(&site.url("/")).ok();
    for count in ["count 1", "count 2"] {
        gleaner.call("interact", json!({"session": "a", "selector": "button"})).has(count);
    }
}

#[test]
fn its_requests_meet_the_guard_and_need_no_consent_from_its_own_hosts() {
    let site = plain_site();
    site.serve("/data", Response::text("fetched"));
    let background = format!(
        "const get = url => fetch(url).then(reply => reply.text(), error => error.name);
        chrome.runtime.onMessage.addListener(() => Promise.all({}.map(get)));",
        json!([site.url("/data"), site.named_url("/data"), "own.txt"]),
    );
    let extension = Extension::new(
        json!({
            "host_permissions": [],
            "background": {"scripts": ["background.js"]},
            "content_scripts": [{"matches": ["http://127.0.0.1/*"], "js": ["content.js"]}],
        }),
        &[
            ("background.js", &background),
            ("own.txt", "packaged"),
            ("content.js", "chrome.runtime.sendMessage(0).then(all => document.body.append(all.join(' ')))"),
        ],
    );
    extension.start(&[]).read_full(&site.url("/")).has("fetched TypeError packaged");
    let asked = site.hits("/data").len();
    extension.start(&["--js-allow-private=false"]).read_full(&site.url("/")).has("TypeError TypeError packaged");
    assert_eq!(site.hits("/data").len(), asked);
}

#[test]
fn a_listener_that_hangs_is_passed_over_and_restarted() {
    let hang = "chrome.webRequest.onBeforeRequest.addListener(({ url }) => { while (url.endsWith('/hang')); }, { urls: ['<all_urls>'] }, ['blocking']);";
    let (extension, site) = (Extension::of(&format!("{ECHO}{hang}"), ASK), plain_site());
    site.serve("/hang", Response::html("<p>Still here"));
    let gleaner = extension.start(&["--js-timeout", "3s"]);
    gleaner.read_full(&site.url("/hang")).has("Still here");
    eventually("a restart", || gleaner.metric(RESTARTS, &[r#"actor="extension""#]) >= 1.0);
    eventually("an answer", || gleaner.read_full(&site.url("/")).content().contains("there and back"));
    gleaner.says("a task ran out of time");
}

#[test]
fn one_that_cannot_start_or_is_killed_holds_no_page_up() {
    let site = plain_site();
    for (background, said) in [("for (;;);", "ran out of time"), ("throw new Error('ALDER')", "ALDER")] {
        let extension = Extension::of(background, ASK);
        let gleaner = extension.start(&["--js-timeout", "1s"]);
        gleaner.read_full(&site.url("/")).has("Ferries");
        gleaner.says(said);
    }
    let slow = Extension::of(&format!("for (const end = Date.now() + 2000; Date.now() < end; ); {ECHO}"), ASK);
    slow.start(&["--timeout", "1s"]).read_full(&site.url("/")).has("there and back");
    let extension = Extension::of(ECHO, ASK);
    let gleaner = extension.start(&[]);
    gleaner.read_full(&site.url("/")).has("there and back");
    signal("-KILL", &gleaner.workers());
    gleaner.says("its worker died");
    eventually("an answer", || gleaner.read_full(&site.url("/")).content().contains("there and back"));
}

#[test]
fn a_panic_of_its_actor_restarts_it() {
    let (extension, site) = (Extension::of(ECHO, ASK), plain_site());
    let faults = tempfile::tempdir().unwrap();
    std::fs::write(faults.path().join("extension"), "").unwrap();
    let mut command = command();
    command.args(crate::harness::LOOPBACK).env("GLEANER_TEST_FAULTS", faults.path());
    let gleaner = Gleaner::spawn(
        command.arg("--extension").arg(extension.path()).arg("--state-dir").arg(faults.path().join("state")),
    );
    gleaner.read_full(&site.url("/")).has("there and back");
    gleaner.says("a test struck the extension");
}

#[test]
fn a_state_file_of_version_3_keeps_an_extension_s_items_and_rules() {
    let manifest = json!({"key": "dGlkeQ==", "background": {"scripts": ["a.js"]}, "content_scripts": [{"matches": ["<all_urls>"], "js": ["b.js"]}]});
    let content = "chrome.storage.local.get('tide', ({ tide }) => document.body.append(`tide ${tide.height}`))";
    let (extension, site) =
        (Extension::new(manifest, &[("a.js", ""), ("b.js", content)]), Site::of(page("<script src=/ad.js></script>")));
    let state = extension.0.path().join("state");
    std::fs::create_dir(&state).unwrap();
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/state-v3.sqlite"), state.join("state.sqlite"))
        .unwrap();
    extension.start(&[]).read_full(&site.url("/")).has("tide 4.9");
    assert!(site.hits("/ad.js").is_empty());
}
