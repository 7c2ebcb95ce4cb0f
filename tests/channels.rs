//! Replies that stay open: streamed bodies, event sources and sockets.

use std::io::Write;
use std::net::TcpStream;
use std::sync::{Mutex, mpsc};

use gleaner_policy::digest::Algorithm;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role};
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use crate::harness::{Gleaner, Reply, Response, Site, command, eventually, json, page};
use crate::tabs::Tab;

/// A page that can `say` a line, and `watch` a socket, which gives its close event.
fn probe(script: &str) -> Response {
    Response::html(page(&format!(
        "<script type=module>
        const say = text => document.body.appendChild(document.createElement('p')).append(text);
        const next = (target, type) => new Promise(resolve => target.addEventListener(type, resolve));
        const watch = socket => next(socket, 'close').then(({{code, reason}}) => say(`closed ${{code}} ${{reason}}.`));
        {script}</script>"
    )))
}

/// Reads the page once its script has run to the end.
fn run(flags: &[&str], site: &Site, script: &str) -> Reply {
    run_on(&Gleaner::start(flags), site, script)
}

fn run_on(gleaner: &Gleaner, site: &Site, script: &str) -> Reply {
    site.serve("/", probe(&format!("{script}; say('The end')")));
    let arguments = json!({"url": site.url("/"), "mode": "full", "wait_text": "The end", "wait_timeout": 30});
    gleaner.read(arguments)
}

/// Opens a socket at `path` for whoever asks, with the last protocol that is offered.
fn serve_socket(site: &Site, path: &str, talk: impl Fn(&mut WebSocket<&TcpStream>) + Clone + Send + Sync + 'static) {
    site.route(path, move |request| {
        let key = format!("{}258EAFA5-E914-47DA-95CA-C5AB0DC85B11", request.header("sec-websocket-key").unwrap());
        let talk = talk.clone();
        let response =
            Response::switch(move |stream| talk(&mut WebSocket::from_raw_socket(stream, Role::Server, None)))
                .header("Upgrade", "websocket")
                .header("Sec-WebSocket-Accept", &Algorithm::Sha1.digest_text(key.as_bytes()));
        match request.header("sec-websocket-protocol").and_then(|names| names.rsplit(", ").next()) {
            Some(name) => response.header("Sec-WebSocket-Protocol", name),
            None => response,
        }
    });
}

fn echo(socket: &mut WebSocket<&TcpStream>) {
    while let Ok(message) = socket.read() {
        if message.is_text() || message.is_binary() {
            let _ = socket.send(message);
        }
    }
}

#[test]
fn a_body_is_read_as_it_comes() {
    let (site, (release, released)) = (Site::start(), mpsc::channel());
    let released = Mutex::new(released);
    let slow = move |out: &mut dyn Write| {
        out.write_all(b"alder")?;
        let _ = released.lock().unwrap().recv();
        out.write_all(b"birch")
    };
    site.serve("/slow", Response::stream("text/plain", slow));
    site.route("/more", move |_| Response::text(format!("{:?}", release.send(()))));
    let script = "
        for await (const text of (await fetch('/slow')).body.pipeThrough(new TextDecoderStream())) {
            say(`fetched ${text}.`);
            if (text === 'alder') fetch('/more');
        }
        const request = new XMLHttpRequest();
        request.open('GET', '/slow');
        request.send();
        await next(request, 'progress');
        say(`first ${request.responseText}.`);
        fetch('/more');
        await next(request, 'load');
        say(`then ${request.responseText}.`)";
    run(&[], &site, script).has("fetched alder.").has("fetched birch.").has("first alder.").has("then alderbirch.");
}

#[test]
fn an_endless_body_ends_at_the_limit() {
    let site = Site::start();
    let endless = |out: &mut dyn Write| loop {
        out.write_all(&[b'x'; 4096])?;
        std::thread::sleep(std::time::Duration::from_millis(1));
    };
    site.serve("/endless", Response::stream("text/plain", endless));
    let script = "await fetch('/endless').then(reply => reply.text()).catch(error => say(error.name))";
    run(&["--max-body", "1MiB"], &site, script).has("TypeError");
    eventually("the connection to close", || site.abandoned() == 1);
}

#[test]
fn an_event_source_resumes_from_its_last_event() {
    let site = Site::start();
    site.route("/feed", |request| match request.header("last-event-id") {
        None => Response::new(
            "text/event-stream",
            "\u{feff}retry: 10\r\n: note\rid: 7\nevent: tide\ndata: a\ndata:b\n\ndata: cut",
        ),
        Some(id) => Response::new("text/event-stream; charset=utf-8", format!("data: after {id}\n\n")),
    });
    let script = "
        const source = new EventSource('/feed');
        source.addEventListener('tide', ({data, lastEventId}) => say(`${data.replace('\\n', ' and ')} at ${lastEventId}.`));
        say((await next(source, 'message')).data);
        source.close();
        const missing = new EventSource('/missing');
        await next(missing, 'error');
        say(`state ${missing.readyState}.`)";
    run(&[], &site, script).has("a and b at 7.").has("after 7").has("state 2.").lacks("cut");
    assert_eq!((site.hits("/feed").len(), site.hits("/missing").len()), (2, 1));
}

#[test]
fn a_page_settles_while_its_socket_stays_open() {
    let site = Site::start();
    serve_socket(&site, "/live", |socket| {
        let _ = socket.send(Message::text("The tide is at its height"));
        echo(socket);
    });
    site.serve("/", probe("new WebSocket('/live').onmessage = ({data}) => say(data)"));
    let reply = Gleaner::start(&["--js-timeout", "60"]).read_full(&site.url("/"));
    reply.has("The tide is at its height");
    assert!(!reply.outside().contains("budget_hit"), "{}", reply.outside());
}

#[test]
fn a_socket_carries_text_and_bytes_with_the_pages_cookies() {
    let site = Site::start();
    serve_socket(&site, "/echo", echo);
    serve_socket(&site, "/leave", |socket| {
        let _ = socket.close(Some(CloseFrame { code: 4001.into(), reason: "ebb".into() }));
        echo(socket);
    });
    let script = "
        document.cookie = 'berth=9';
        const socket = new WebSocket('/echo', ['old', 'new']);
        await next(socket, 'open');
        socket.send('héron');
        say(`${socket.protocol} ${(await next(socket, 'message')).data}.`);
        socket.send(Uint8Array.of(1, 255));
        say(`bytes ${await (await next(socket, 'message')).data.bytes()}.`);
        socket.close(3000, 'done');
        await watch(socket);
        await watch(new WebSocket('/leave'))";
    run(&[], &site, script).has("new héron.").has("bytes 1,255.").has("closed 3000 done.").has("closed 4001 ebb.");
    let handshake = site.hit("/echo");
    assert_eq!((handshake.header("cookie"), handshake.header("origin")), (Some("berth=9"), Some(&*site.url(""))));
}

#[test]
fn a_socket_is_held_to_the_guards() {
    let (site, other) = (Site::start(), Site::start());
    serve_socket(&other, "/echo", echo);
    site.serve("/moved", Response::redirect(&other.url("/echo"))).serve("/plain", Response::text("no socket"));
    let open = |url: &str| format!("await watch(new WebSocket('{url}'))");
    for (flags, url) in [
        ("--js-allow-private", other.named_url("/echo")),
        ("", other.url("/echo")),
        ("--js-allow-private --js-no-network", other.url("/echo")),
        ("--js-allow-private", site.url("/moved")),
        ("--js-allow-private", site.url("/plain")),
    ] {
        let flags = ["--allow-private", "--only-hosts", "127.0.0.1"].into_iter().chain(flags.split_whitespace());
        run_on(&Gleaner::spawn(command().args(flags)), &site, &open(&url)).has("closed 1006");
    }
    assert!(other.log().is_empty(), "{:?}", other.log());
}

#[test]
fn a_flood_of_messages_ends_at_the_pages_budget() {
    let site = Site::start();
    serve_socket(&site, "/flood", |socket| while socket.send(Message::text("wave")).is_ok() {});
    run(&["--js-max-bytes", "1"], &site, "await watch(new WebSocket('/flood'))").has("closed 1006");
}

#[test]
fn a_live_tab_keeps_its_socket_between_calls() {
    let site = Site::start();
    serve_socket(&site, "/echo", echo);
    let script = "
        const socket = new WebSocket('/echo');
        let presses = 0;
        socket.onmessage = ({data}) => say(`echo of ${data}`);
        document.body.appendChild(document.createElement('button')).onclick = () => socket.send(`press ${++presses}`)";
    site.serve("/", probe(script));
    let gleaner = Gleaner::start(&[]);
    let tab = Tab::open(&gleaner, "a", &site);
    tab.click("button");
    tab.click("button");
    eventually("both echoes", || tab.read().content().matches("echo of press").count() == 2);
    assert_eq!(site.hits("/echo").len(), 1);
}
