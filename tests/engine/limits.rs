//! Scripts that fail or never stop cost their own work and nothing else.

use crate::harness::{Gleaner, Response, Site, json, page};

fn around(script: &str) -> Site {
    Site::of(page(&format!(
        "<p id=a></p><script>a.append('Drawn ' + 'first')</script><script>{script}</script><p>Written last</p>"
    )))
}

#[test]
fn a_runaway_script_is_interrupted_and_the_page_kept() {
    let gleaner = Gleaner::start(&["--js-timeout", "1s", "--js-memory-limit", "64"]);
    for script in [
        "for (;;) try { for (;;); } catch {}",
        "(function fork() { queueMicrotask(fork); queueMicrotask(fork) })()",
        "const { port1, port2 } = new MessageChannel(); (port1.onmessage = () => port2.postMessage(0))()",
        "new MutationObserver(() => a.title += '').observe(a, { attributes: true }); a.title = ''",
        "/(a+)+b/.test('a'.repeat(60))",
        "const kept = []; for (;;) kept.push({ list: [kept.length] })",
        "const text = 'x'.repeat(1 << 20); for (;;) document.createTextNode(text)",
    ] {
        let reply = gleaner.read_full(&around(script).url("/"));
        assert_eq!(reply.has("Drawn first").has("Written last").head()["render_budget_hit"], true, "{script}");
    }
}

#[test]
fn webassembly_keeps_to_the_same_limits() {
    let gleaner = Gleaner::start(&["--js-timeout", "1s", "--js-memory-limit", "64"]);
    let read =
        |script: &str| gleaner.read_full(&around(&format!("{}{script}", include_str!("pages/assemble.js"))).url("/"));
    // Its start function is `loop br 0 end`.
    let endless = "assemble({ types: [[0x60, 0, 0]], functions: [[0]], start: 0, code: [[3, 0x40, 0x0c, 0, 0x0b]] })";
    let reply =
        read(&format!("for (;;) try {{ new WebAssembly.Instance(new WebAssembly.Module({endless})) }} catch {{}}"));
    assert_eq!(reply.has("Drawn first").has("Written last").head()["render_budget_hit"], true);
    let hoard = "let count = 0; try { for (;; count++) new WebAssembly.Memory({ initial: 160 }) } catch (error) {";
    read(&format!("{hoard} a.append(` ${{count}} and a ${{error.name}}`) }}")).has("3 and a RangeError");
    // A browser refuses the transfer. Here the memory can no longer move, so its new buffer stays valid.
    let theft =
        "const memory = new WebAssembly.Memory({ initial: 1 }); try { memory.buffer.transfer(); memory.grow(9) }";
    read(&format!("{theft} catch (error) {{ a.append(' and a ' + error.name) }}")).has("and a TypeError");
}

#[test]
fn an_error_stops_one_script_and_is_reported() {
    let gleaner = Gleaner::start(&[]);
    for (script, error) in [
        ("missing()", "missing is not defined"),
        ("let = = 1", "SyntaxError"),
        ("(function deep() { deep() })()", "RangeError"),
        ("Promise.reject(new Error('unheard'))", "unheard"),
        ("onerror = () => { throw 1 }; throw new Error('first')", "first"),
        ("throw { toString() { throw 1 } }", "an exception"),
        ("import('bare')", "bare"),
    ] {
        let reply = gleaner.read_full(&around(script).url("/"));
        assert!(
            reply.has("Drawn first").has("Written last").details()["js_errors"].to_string().contains(error),
            "{script}"
        );
    }
}

#[test]
fn a_script_that_never_comes_does_not_cost_the_text_after_it() {
    let site = Site::of(page("<p>Before</p><script src=/never.js></script><p>After</p>"));
    site.serve("/never.js", Response::never());
    Gleaner::start(&["--js-timeout", "1s"]).read_full(&site.url("/")).has("Before").has("After");
}

#[test]
fn appending_to_inner_html_does_not_use_up_the_memory() {
    let site =
        around("for (let row = 1; row <= 300; row++) a.innerHTML += `<b><i>${'wide '.repeat(100)}${row}.</i></b>`");
    let reply = Gleaner::start(&["--js-timeout", "40s", "--js-memory-limit", "48"])
        .read(json!({"url": site.url("/"), "max_tokens": 100_000, "mode": "full"}));
    assert!(reply.has("wide 300.").head().get("render_budget_hit").is_none());
}

#[test]
fn a_tree_that_scripts_nest_very_deep_keeps_its_text() {
    let site = around(
        "let node = a; for (let depth = 0; depth < 20000; depth++) node = node.appendChild(document.createElement('div')); node.append('Bottom')",
    );
    Gleaner::start(&["--js-timeout", "40s"]).read_full(&site.url("/")).has("Bottom").has("Written last");
}
