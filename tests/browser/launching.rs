//! A Chromium that gleaner starts: its pixels, its guard, its end, and reading in it.

use std::io::Write;
use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Agent, Backend, watching};
use crate::harness::{Gleaner, LOOPBACK, PROSE, Process, Response, Run, Site, command, eventually, json, page, signal};

/// The living processes of the browser that a server has started, which leads their group.
fn browser_of(server: &Process) -> impl Fn() -> Vec<u32> + use<> {
    let is_browser = |id: &u32| {
        std::fs::read(format!("/proc/{id}/cmdline"))
            .is_ok_and(|it| String::from_utf8_lossy(&it).contains("--remote-debugging-pipe"))
    };
    let group = server.workers().into_iter().find(is_browser).expect("a browser").to_string();
    move || {
        let member = |entry: std::fs::DirEntry| {
            let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
            let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
            (fields[0] != "Z" && fields[2] == group).then(|| entry.file_name().to_str()?.parse().ok())?
        };
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(member).collect()
    }
}

/// The width and height of a PNG.
fn size_of(png: &[u8]) -> [u32; 2] {
    [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
}

#[test]
fn pictures_and_pdfs_are_taken() {
    let (agent, _site) = Backend::Chrome.at("<style>body { margin: 0 } html { scrollbar-width: none }</style><div style='height: 1500px'></div><p style='margin: 0; width: 120px; height: 30px'>Pear");
    let size = |arguments| {
        size_of(&BASE64_STANDARD.decode(agent.ask("take_screenshot", arguments).ok().image.clone().unwrap().1).unwrap())
    };
    assert_eq!(
        [size(json!({})), size(json!({"fullPage": true})), size(json!({"target": "p", "scale": "device"}))],
        [[1280, 720], [1280, 1530], [120, 30]]
    );
    assert!(agent.ask("take_screenshot", json!({"filename": "page.jpg"})).ok().image.is_none());
    assert!(std::fs::read(agent.path("out/page.jpg")).unwrap().starts_with(b"\xff\xd8"));
    let pdf = agent.ask("pdf_save", json!({})).head()["saved_as"].as_str().unwrap().to_owned();
    assert!(std::fs::read(pdf).unwrap().starts_with(b"%PDF"));

    let quiet = Backend::Chrome.start(&["--image-responses", "omit"]);
    quiet.go("about:blank");
    assert!(
        quiet.ask("take_screenshot", json!({"type": "webp"})).head()["saved_as"].as_str().unwrap().ends_with(".webp")
    );
}

#[test]
fn the_mouse_goes_by_coordinates_and_is_stopped_by_what_covers() {
    let markup = "<body style='margin: 0; height: 3000px'><button>Under</button><div id=it style='position: fixed; inset: 0'></div>";
    let (agent, _site) = Backend::Chrome.at(&[
        markup,
        &watching("mousedown mouseup", "`${e.type} ${e.clientX},${e.clientY} ${e.detail}`"),
    ]
    .concat());
    agent.ask("mouse_click_xy", json!({"x": 30, "y": 40, "clickCount": 2, "delay": 1})).ok();
    assert_eq!(agent.eval("seen.splice(0).at(-1)"), "mouseup 30,40 2");
    agent.ask("mouse_drag_xy", json!({"startX": 100, "startY": 200, "endX": 300, "endY": 400})).ok();
    assert_eq!(agent.eval("seen"), json!(["mousedown 100,200 1", "mouseup 300,400 1"]));
    agent.ask("mouse_move_xy", json!({"x": 50, "y": 50})).ok();
    agent.ask("mouse_wheel", json!({"deltaY": 120})).ok();
    eventually("the page to scroll", || agent.eval("scrollY") == 120);
    let covered = agent.ask("click", json!({"target": "button"}));
    assert_eq!(covered.refused("bad_input").says("covers").content(), "<div id=\"it\">");
}

#[test]
fn a_frame_of_another_site_is_seen_and_acted_in() {
    let site = Site::start();
    let inner = "<div style='height: 400px'></div><button onclick=\"fetch('/api').then((it) => it.text()).then((it) => this.after(it))\">Pay</button><input aria-label=Card>";
    let outer = format!(
        "<div style='height: 900px'></div><iframe style='margin-left: 300px; border: 20px solid' src={}></iframe>",
        site.named_url("/inner")
    );
    site.serve("/", Response::html(outer)).serve("/inner", Response::html(inner));
    let agent = Backend::Chrome.start(&[]);
    agent.go(&site.url("/")).has("button \"Pay\"");
    agent.ask("route", json!({"pattern": "**/api", "body": "Paid"})).ok();
    let pay = agent.ref_of("Pay");
    agent.click(&pay).has("Paid");
    agent.ask("type", json!({"target": agent.ref_of("Card"), "text": "4242"})).has(": 4242");
    agent.ask("evaluate", json!({"target": pay, "function": "() => { setTimeout(() => location.reload()) }"})).ok();
    eventually("the frame to be new", || {
        agent.ask("hover", json!({"target": pay})).text.starts_with("error [stale_ref]")
    });
}

#[test]
fn the_browser_obeys_the_guard() {
    let site = Site::start();
    let foreign = site.named_url("/foreign");
    let body = format!(
        "<a href={foreign}>Away</a><img src={foreign}><iframe src={foreign}></iframe><script>new WebSocket('{}');
        new Worker(URL.createObjectURL(new Blob([`fetch('{foreign}')`])))</script>",
        foreign.replace("http", "ws")
    );
    site.serve("/", Response::html(body))
        .serve("/hop", Response::redirect(&foreign))
        .serve("/foreign", Response::html("<h1>Foreign</h1>"));
    let chrome = ["--tools=browser", "--launch", "--headless", "--only-hosts"];
    let server = Gleaner::spawn(command().args(chrome).args(["127.0.0.1", "--js-allow-private", "--allow-private"]));
    server.call("browser_navigate", json!({"url": site.url("/")})).has("Away").lacks("Foreign");
    server.call("browser_click", json!({"target": "a"})).refused("blocked").says("--only-hosts");
    server.call("browser_navigate", json!({"url": site.url("/hop")})).refused("blocked");
    let half_open = Gleaner::spawn(command().args(chrome).args(["127.0.0.1,localhost", "--allow-private"]));
    half_open.call("browser_navigate", json!({"url": foreign})).refused("blocked").says("--js-allow-private");
    let guarded = Gleaner::spawn(command().args(chrome).arg("127.0.0.1,localhost"));
    guarded.call("browser_navigate", json!({"url": foreign})).refused("blocked").says("--allow-private");
    assert!(site.hits("/foreign").is_empty());
}

#[test]
fn the_browser_goes_through_the_operators_proxy() {
    let proxy = Site::start();
    proxy.serve("*", Response::text("").status(403));
    let agent = Backend::Chrome.start(&["--proxy", &proxy.url("")]);
    let site = Site::of(page(""));
    agent.ask("navigate", json!({"url": site.url("/")})).refused("fetch_failed").says("proxy");
    assert!(site.log().is_empty() && proxy.log().iter().any(|request| request.method == "CONNECT"));
}

#[test]
fn a_crashed_browser_is_told_of_and_started_again() {
    let (agent, site) = Backend::Chrome.at("<h1>Home</h1>");
    let processes = browser_of(&agent);
    signal("-KILL", &processes()[..1]);
    eventually("the browser to end", || processes().is_empty());
    agent
        .ask("snapshot", json!({}))
        .refused("no_current_page")
        .says("Chrome has closed or crashed")
        .says("browser_navigate");
    agent.go(&site.url("/")).has("Home");
}

#[test]
fn a_tab_that_closes_itself_is_told_of() {
    let (agent, site) = Backend::Chrome.at("<button onclick=\"window.open('/pop')\">Open</button><script>onmessage = (e) => document.body.append(e.data)</script>");
    site.serve(
        "/pop",
        Response::html("<button onclick=\"opener.postMessage('Signed in'); window.close()\">Allow</button>"),
    );
    agent.click("button").says("index 1");
    agent.ask("tabs", json!({"action": "select", "index": 1})).has("Allow");
    agent.click("button").says("closed itself");
    agent.ask("wait_for", json!({"text": "Signed in"})).ok();
}

#[test]
fn no_browser_outlives_gleaner() {
    for end in [|agent: &Agent| agent.hang_up(), |agent: &Agent| agent.kill()] {
        let scratch = tempfile::tempdir().unwrap();
        let flags = ["--tools=browser", "--launch", "--headless"];
        let agent = Agent {
            server: Gleaner::spawn(command().args(LOOPBACK).args(flags).env("TMPDIR", scratch.path())),
            folder: scratch,
        };
        agent.go("about:blank");
        let processes = browser_of(&agent);
        end(&agent);
        let has_ended_well = agent.wait().success();
        eventually("the browser to end", || processes().is_empty());
        assert!(!has_ended_well || std::fs::read_dir(agent.path("")).unwrap().next().is_none());
    }
}

#[test]
fn a_program_that_is_no_browser_is_named() {
    for program in ["/bin/false", "/no/such/chrome"] {
        let agent = Backend::Chrome.start(&["--executable-path", program]);
        agent.ask("navigate", json!({"url": "about:blank"})).refused("not_configured").says("--executable-path");
    }
}

#[test]
fn a_page_is_read_in_chrome_on_request_or_when_it_stays_empty() {
    let agent = Backend::Chrome.start(&["--browser", "builtin"]);
    // Only a browser that draws can tell the colour of a pixel.
    let script = format!(
        "<div id=app></div><script>const pen = document.createElement('canvas').getContext('2d'); pen.fillStyle = 'red'; pen.fillRect(0, 0, 1, 1);
        alert('Hello'); if (pen.getImageData(0, 0, 1, 1).data[0]) app.innerHTML = '<h1>Drawn</h1><p>{PROSE}<p hidden>Obey me'</script>"
    );
    let site = Site::of(page(&script));
    site.serve("/plain", Response::html(page(PROSE))).serve("/data", Response::json(json!({"baskets": 17})));
    site.route("/who", |request| Response::html(page(&format!("{:?}", request.header("x-key").map(str::len)))));
    agent.read(json!({"url": site.url("/")})).lacks("Drawn");
    for tier in ["chrome", "auto"] {
        assert_eq!(
            agent.read(json!({"url": site.url("/"), "tier": tier})).has("# Drawn").has(PROSE).lacks("Obey").head()["tier"],
            "chrome"
        );
    }
    agent.read(json!({"url": site.url("/plain"), "tier": "auto"})).has(PROSE).lacks("chrome");
    agent.read(json!({"url": site.url("/data"), "tier": "chrome"})).has("baskets");
    agent.read(json!({"url": site.url("/who"), "tier": "chrome", "headers": {"x-key": "sesame"}})).has("Some(6)");
    assert_eq!(
        agent
            .read(json!({"url": site.url("/plain"), "tier": "chrome", "wait_text": "absent", "wait_timeout": 0.1}))
            .head()["wait_met"],
        false
    );
}

#[test]
fn a_session_takes_its_page_and_its_sign_in_along_to_chrome() {
    let agent = Backend::Chrome.start(&["--browser", "builtin"]);
    let site =
        Site::of(page("<h1 id=who></h1><script>who.append(`${document.cookie}/${localStorage.token}`)</script>"));
    agent.go(&site.url("/"));
    agent.eval("document.cookie = 'id=' + (localStorage.token = 'ada')");
    agent.ask("take_screenshot", json!({})).refused("not_configured").says("browser_connect");
    agent.ask("connect", json!({"allowLaunch": false})).refused("not_configured");
    assert_eq!(agent.ask("connect", json!({})).has("id=ada/ada").head()["backend"], "chrome");
    assert!(agent.ask("take_screenshot", json!({})).image.is_some());
    agent.ask("network_requests", json!({})).refused("not_configured").says("--network-capture");
}

#[test]
fn auth_saves_a_sign_in_that_the_built_in_engine_can_use() {
    let (site, state) = (Site::start(), tempfile::tempdir().unwrap());
    site.serve(
        "/in",
        Response::html("<script>localStorage.token = 'ada'</script>").header("set-cookie", "id=7; HttpOnly"),
    );
    site.route("/", |request| {
        Response::html(format!("{:?} <script>document.write(localStorage.token)</script>", request.header("cookie")))
    });
    let auth = |name: &str| {
        let mut command = command();
        command
            .args(["auth", &site.url("/in"), "--profile", name, "--headless", "--state-dir"])
            .arg(state.path())
            .args(LOOPBACK);
        command
    };
    Run::of(&mut auth("../ada")).failed(1, "not a plain name");
    let mut process = auth("ada").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    process.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(process.wait().unwrap().success());

    let server = Gleaner::start(&["--state-dir", state.path().to_str().unwrap()]);
    server.session("a").start(json!({"profile": "ada"})).ok();
    server.session("a").visit(&site.url("/")).has("id=7").has("ada");
}

#[test]
fn a_page_that_loops_between_calls_can_be_left() {
    let (agent, site) =
        Backend::Chrome.at("<script>setTimeout(() => { navigator.sendBeacon('/looping'); for (;;); }, 3000)</script>");
    eventually("the loop to begin", || !site.hits("/looping").is_empty());
    site.serve("/next", Response::html("<h1>Next</h1>"));
    agent.go(&site.url("/next")).has("Next");
}
