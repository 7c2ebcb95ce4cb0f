//! The limits that a page sets itself: Content-Security-Policy and `integrity`.

use gleaner_policy::digest::Algorithm;

use crate::harness::{Gleaner, Reply, Response, Site, json, page};

/// With this nonce, a script can `say` a line and `show` what a fetch gives or that it was refused.
const TOOLS: &str = "<script nonce=n1>
    const say = text => document.body.appendChild(document.createElement('p')).append(text);
    const show = (name, url, options) =>
        fetch(url, options).then(reply => reply.text()).catch(() => 'refused').then(text => say(`${name} ${text}.`));
    </script>";

fn serve(site: &Site, policy: &str, body: &str) {
    site.serve("/", Response::html(page(&format!("{TOOLS}{body}"))).header("Content-Security-Policy", policy));
}

fn read(flags: &[&str], site: &Site) -> Reply {
    Gleaner::start(flags).read_full(&site.url("/"))
}

fn hash(text: &str) -> String {
    format!("sha384-{}", Algorithm::Sha384.digest_text(text.as_bytes()))
}

#[test]
fn inline_code_runs_only_if_it_is_vouched_for() {
    let site = Site::start();
    let body = "<script>say('hashed')</script><script>say('bare')</script><script nonce=n2>say('guessed')</script>
        <script title='<script' nonce=n1>say('dangling')</script>
        <button onclick=\"say('handler')\"></button><a href=\"javascript:say('link')\"></a>
        <iframe srcdoc=\"<script>parent.document.body.append('framed')</script>\"></iframe>
        <script nonce=n1>
            addEventListener('securitypolicyviolation', event => say(`${event.effectiveDirective} ${event.blockedURI}.`));
            for (const control of document.querySelectorAll('button, a')) control.click();
            setTimeout(`say('timer')`);
            for (const make of [eval, Function, (async () => {}).constructor])
                try { make(`say('evaluated')`) } catch (error) { say(`${make.name} ${error.name}.`) }
            const {currentScript} = document;
            say(`nonce ${currentScript.nonce}, attribute ${currentScript.getAttribute('nonce').length}.`);
        </script>";
    serve(&site, &format!("script-src 'unsafe-inline' 'nonce-n1' '{}'", hash("say('hashed')")), body);
    let (strict, lifted) = (read(&[], &site), read(&["--no-csp"], &site));
    strict.has("hashed").has("nonce n1, attribute 0.").has("script-src-attr inline.").has("script-src eval.");
    strict.has("eval EvalError.").has("Function EvalError.").has("AsyncFunction EvalError.");
    for word in ["bare", "guessed", "dangling", "handler", "link", "framed", "timer", "evaluated"] {
        strict.lacks(word);
        lifted.has(word);
    }
    lifted.has("attribute 2.");
}

#[test]
fn a_trusted_script_passes_its_trust_on() {
    let site = Site::start();
    for name in ["inserted", "imported", "parsed"] {
        site.serve(&format!("/{name}.js"), Response::script(format!("say('{name} ran')")));
    }
    let body = "<script src=/parsed.js></script><script nonce=n1>
        document.head.append(Object.assign(document.createElement('script'), {src: '/inserted.js'}));
        import('/imported.js')</script>";
    serve(&site, "script-src 'self' 'nonce-n1' 'strict-dynamic'", body);
    read(&[], &site).has("inserted ran").has("imported ran").lacks("parsed ran");
    serve(&site, "default-src 'nonce-n1'", body);
    read(&[], &site).has("imported ran").lacks("inserted ran");
    assert!(site.hits("/parsed.js").is_empty());
}

#[test]
fn requests_keep_to_the_listed_sources_across_redirects() {
    let (site, other) = (Site::start(), Site::start());
    site.serve("/own", Response::text("alder")).serve("/away", Response::redirect(&other.url("/")));
    let body = format!(
        "<script nonce=n1>show('own', '/own'); show('away', '/away'); show('other', '{0}'); show('data', 'data:,x');
        new WebSocket('{0}').onerror = () => say('socket refused.');
        new Worker('/own').onerror = () => say('worker refused.')</script>",
        other.url("/")
    );
    serve(&site, "script-src 'nonce-n1', connect-src 'self'", &body);
    let gleaner = Gleaner::start(&[]);
    let reply = gleaner.read_full(&site.url("/"));
    reply.has("own alder.").has("away refused.").has("other refused.").has("data refused.");
    reply.has("socket refused.").has("worker refused.");
    assert!(other.log().is_empty());
    gleaner.call("requests", json!({"url": site.url("/")})).has(&other.url("/")).has("connect-src");
}

#[test]
fn a_meta_policy_holds_from_where_it_stands() {
    let site = Site::start();
    site.serve("/late.js", Response::script("say('late')"));
    let policy = "<meta http-equiv=Content-Security-Policy content=\"script-src 'nonce-n1'; base-uri 'none'\">";
    let html = format!(
        "<head>{TOOLS}<script>const early = 'early'</script>{policy}<base href=/elsewhere/></head>
        <body><script src=/late.js></script><script nonce=n1>say(early); show('base', 'late.js')</script>"
    );
    site.serve("/", Response::html(html));
    read(&[], &site).has("early").has("base say('late').");
    assert_eq!(site.hits("/late.js").len(), 1);
}

#[test]
fn a_script_or_a_reply_must_have_its_hash() {
    let (site, other) = (Site::start(), Site::start());
    let (source, wrong) = ("say('cedar')", hash("other"));
    for name in ["hazel", "larch", "maple"] {
        site.serve(&format!("/{name}.js"), Response::script(format!("say('{name}')")));
    }
    site.serve("/cedar.js", Response::script(source));
    other.serve("/", Response::script("say('rowan')"));
    let body = format!(
        r#"<script type=importmap>{{"integrity": {{"/maple.js": "{wrong}"}}}}</script>
        <script src=/cedar.js integrity="md5-x {}"></script><script src=/hazel.js integrity={wrong} onerror="say('failed')"></script>
        <script type=module src=/larch.js integrity={wrong}></script><script type=module>import '/maple.js'</script>
        <script src={} integrity={}></script>
        <script>show('fetched', 'data:,willow', {{integrity: '{wrong}'}})</script>"#,
        hash(source),
        other.url("/"),
        hash("say('rowan')")
    );
    serve(&site, "", &body);
    let (strict, lifted) = (read(&[], &site), read(&["--no-sri"], &site));
    strict.has("cedar").has("failed").has("fetched refused.");
    for word in ["hazel", "larch", "maple", "rowan", "willow"] {
        assert!(!strict.content().contains(word), "{word}");
        lifted.has(word);
    }
}
