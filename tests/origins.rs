//! What a page's scripts may send and read.

use std::fs;

use crate::harness::{Gleaner, Reply, Response, Site, command, json, page};

/// A page whose script can `say` a line, and `show` what a fetch gives or that it was refused.
fn probe(script: &str) -> String {
    page(&format!(
        "<script>
        const say = text => document.body.appendChild(document.createElement('p')).append(text);
        const show = (name, url, options) =>
            fetch(url, options).then(reply => reply.text()).catch(() => 'refused').then(text => say(`${{name}} ${{text}}.`));
        </script>{script}"
    ))
}

fn run(flags: &[&str], home: &Site, script: &str) -> Reply {
    home.serve("/", Response::html(probe(&format!("<script type=module>{script}</script>"))));
    Gleaner::start(flags).read_full(&home.url("/"))
}

fn open(text: &str, origin: &str) -> Response {
    Response::text(text).header("Access-Control-Allow-Origin", origin)
}

fn methods(site: &Site, path: &str) -> Vec<String> {
    site.hits(path).into_iter().map(|request| request.method).collect()
}

#[test]
fn another_origin_is_read_only_with_its_consent() {
    let (home, other) = (Site::start(), Site::start());
    other.serve("/open", open("alder", "*")).serve("/shut", Response::text("birch"));
    let script = format!(
        "const other = '{}';
        await show('open', other + '/open');
        await show('shut', other + '/shut');
        await show('opaque', other + '/shut', {{mode: 'no-cors'}});
        await show('wildcard', other + '/open', {{credentials: 'include'}});
        await show('confined', other + '/open', {{mode: 'same-origin'}});
        await show('delete', other + '/shut', {{method: 'DELETE'}});",
        other.url("")
    );
    let reply = run(&[], &home, &script);
    reply.has("open alder.").has("shut refused.").has("opaque .").has("wildcard refused.").has("confined refused.");
    reply.has("delete refused.").lacks("birch");
    assert_eq!(methods(&other, "/shut"), ["GET", "GET", "OPTIONS"]);
    assert_eq!(other.hits("/open")[0].header("origin"), Some(&*home.url("")));

    run(&["--js-allow-cross-origin"], &home, &script).has("shut birch.").has("delete birch.");
}

#[test]
fn a_preflight_is_asked_once_and_only_exposed_headers_show() {
    let (home, other) = (Site::start(), Site::start());
    let reply =
        open("", "*").header("Access-Control-Allow-Methods", "PUT").header("Access-Control-Allow-Headers", "x-crate");
    other.serve(
        "/",
        reply.header("Access-Control-Expose-Headers", "x-shown").header("X-Shown", "a").header("X-Kept", "b"),
    );
    let script = format!(
        "const put = () => fetch('{}', {{method: 'PUT', headers: {{'X-Crate': '7', Cookie: 'forged=1'}}, body: 'pears'}});
        await put();
        const {{headers}} = await put();
        say(`${{headers.get('x-shown')}} and ${{headers.get('x-kept')}}`);",
        other.url("/")
    );
    run(&[], &home, &script).has("a and null");
    assert_eq!(methods(&other, "/"), ["OPTIONS", "PUT", "PUT"]);
    let [question, put, _] = &other.hits("/")[..] else { unreachable!() };
    assert_eq!(question.header("access-control-request-headers"), Some("x-crate"));
    assert_eq!((put.header("x-crate"), put.header("cookie"), &put.body[..]), (Some("7"), None, &b"pears"[..]));
}

#[test]
fn redirects_do_not_launder_an_origin() {
    let (home, other) = (Site::start(), Site::start());
    home.serve("/away", Response::redirect(&other.url("/shut"))).serve("/own", Response::text("cedar"));
    other.serve("/shut", Response::text("birch"));
    other.serve("/back", Response::redirect(&home.url("/own")).header("Access-Control-Allow-Origin", "*"));
    let script = format!(
        "await show('away', '/away');
        await show('back', '{}');
        await show('strict', '/away', {{redirect: 'error'}});
        say((await fetch('/away', {{redirect: 'manual'}})).type);",
        other.url("/back")
    );
    run(&[], &home, &script).has("away refused.").has("back refused.").has("strict refused.").has("opaqueredirect");
    assert_eq!(home.hit("/own").header("origin"), Some("null"));
    other.hit("/shut");
}

#[test]
fn secrets_are_sent_but_never_shown() {
    let (home, other) = (Site::start(), Site::start());
    let html = probe(&format!(
        "<script type=module>
        say('header ' + (await fetch('/own')).headers.get('set-cookie'));
        say(document.cookie);
        await fetch('/bare', {{credentials: 'omit'}});
        await fetch('{}');
        </script>",
        other.url("/")
    ));
    home.serve(
        "/",
        Response::html(html).header("Set-Cookie", "plain=larch").header("Set-Cookie", "kept=maple; HttpOnly"),
    );
    home.serve("/own", Response::text("").header("Set-Cookie", "late=hazel"));
    other.serve("/", open("", "*"));
    let arguments = json!({"url": home.url("/"), "mode": "full", "auth": {"type": "bearer", "token": "made-up"}});
    Gleaner::start(&[]).read(arguments).has("header null").has("plain=larch; late=hazel").lacks("maple");

    let own = home.hit("/own");
    assert_eq!(own.header("cookie"), Some("plain=larch; kept=maple"));
    assert_eq!(own.header("authorization"), Some("Bearer made-up"));
    for request in [home.hit("/bare"), other.hit("/")] {
        assert_eq!((request.header("cookie"), request.header("authorization")), (None, None));
    }
}

#[test]
fn another_origins_scripts_run_but_its_data_is_no_script() {
    let other = Site::start();
    other.serve("/library.js", Response::script("say('library')"));
    other.serve("/module.js", Response::script("say('module')"));
    other.serve("/data", Response::new("application/json", "[say('data')]"));
    let origin = other.url("");
    let home = Site::of(probe(&format!(
        "<script src={origin}/library.js></script><script src={origin}/data onerror=\"say('blocked')\"></script>
        <script type=module src={origin}/module.js></script>"
    )));
    assert_eq!(Gleaner::start(&[]).read_full(&home.url("/")).content(), "# Orchard\n\nlibrary\n\nblocked");
}

#[test]
fn a_pages_requests_have_their_own_address_guard() {
    let home = Site::of(probe("<script>show('own', '/data')</script>"));
    let server = Gleaner::spawn(command().args(["--allow-private", "--only-hosts", "127.0.0.1"]));
    server.read_full(&home.url("/")).has("own refused.");
    assert!(home.hits("/data").is_empty());
}

#[test]
fn without_the_network_only_the_markups_scripts_load() {
    let home = Site::of(probe("<script src=/app.js></script>"));
    let script = "show('data', '/data'); navigator.sendBeacon('/beacon');
        document.head.appendChild(document.createElement('script')).src = '/app.js?leak';";
    home.serve("/app.js", Response::script(script));
    Gleaner::start(&["--js-no-network"]).read_full(&home.url("/")).has("data refused.");
    assert_eq!(home.log().len(), 2, "{:#?}", home.log());
}

#[test]
fn requests_and_bytes_are_capped() {
    let home = Site::start();
    home.serve("/small", Response::text("pear")).serve("/large", Response::text("x".repeat(2 << 20)));
    let script = "await show('first', '/small'); await show('second', '/large'); await show('third', '/small');";
    for flag in ["--js-max-requests", "--js-max-bytes"] {
        let reply = run(&[flag, "1"], &home, script);
        reply.has("first pear.").has("second refused.").has("third refused.");
        assert_eq!(reply.head()["render_budget_hit"], true);
    }
    assert_eq!(home.hits("/small").len(), 2);
}

#[cfg(unix)]
#[test]
fn a_local_page_loads_only_scripts_and_sheets_from_its_folder() {
    let root = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("origins-{}", std::process::id()));
    fs::create_dir_all(root.join("site/lib")).unwrap();
    let html = probe(
        "<link rel=stylesheet href=lib/look.css><p class=tucked>Tucked away</p><script src=lib/app.js></script>
        <script src=../outside.js></script><script src=..%2Foutside.js></script><script src=link.js></script>
        <script src=notes.txt></script><script>show('fetch', 'lib/app.js')</script>",
    );
    let files = [
        ("site/index.html", &*html),
        ("site/lib/app.js", "say('inside')"),
        ("site/lib/look.css", ".tucked { display: none }"),
        ("site/notes.txt", "say('notes')"),
        ("outside.js", "say('outside')"),
    ];
    files.iter().for_each(|(name, text)| fs::write(root.join(name), text).unwrap());
    std::os::unix::fs::symlink(root.join("outside.js"), root.join("site/link.js")).unwrap();

    let output = command().args(["read", "--mode", "full"]).arg(root.join("site/index.html")).output().unwrap();
    let web = Site::of(probe(&format!("<p>Web</p><script src=file://{}/site/lib/app.js></script>", root.display())));
    let from_web = Gleaner::start(&[]).read_full(&web.url("/"));
    fs::remove_dir_all(root).unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "# Orchard\n\ninside\n\nfetch refused.");
    assert_eq!(from_web.content(), "# Orchard\n\nWeb");
}

#[test]
fn a_reply_can_keep_itself_from_other_origins() {
    let (home, other) = (Site::start(), Site::start());
    let script =
        |text: &str, policy| Response::script(format!("say('{text}')")).header("Cross-Origin-Resource-Policy", policy);
    other.serve("/own.js", script("alder", "same-origin")).serve("/site.js", script("birch", "same-site"));
    home.serve("/text.js", Response::text("say('cedar')").header("X-Content-Type-Options", "nosniff"));
    let tags = [other.url("/own.js"), other.url("/site.js"), home.url("/text.js")]
        .map(|url| format!("<script src={url}></script>"));
    home.serve("/", Response::html(probe(&tags.concat())));
    Gleaner::start(&[]).read_full(&home.url("/")).has("birch").lacks("alder").lacks("cedar");
}

#[test]
fn a_preflight_holds_no_longer_than_it_says() {
    let (home, other) = (Site::start(), Site::start());
    other.serve("/", open("", "*").header("Access-Control-Allow-Methods", "PUT").header("Access-Control-Max-Age", "0"));
    let put = format!("await fetch('{}', {{method: 'PUT'}});", other.url("/"));
    run(&[], &home, &put.repeat(2)).ok();
    assert_eq!(methods(&other, "/"), ["OPTIONS", "PUT", "OPTIONS", "PUT"]);
}

#[test]
fn a_login_given_to_xhr_stays_with_the_pages_origin() {
    let (site, other) = (Site::start(), Site::start());
    let script = format!(
        "for (const url of ['/own', '{}']) {{
            const request = new XMLHttpRequest();
            request.open('GET', url, true, 'ann', 'pear');
            request.send();
            await new Promise(resolve => request.onloadend = resolve);
        }}",
        other.url("/")
    );
    run(&[], &site, &script).ok();
    assert_eq!(site.hit("/own").header("authorization"), Some("Basic YW5uOnBlYXI="));
    assert_eq!(other.hit("/").header("authorization"), None);
}
