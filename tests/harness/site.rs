//! A web site on a free loopback port, with a log of what it was asked.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// Speaks HTTP/1.1 on threads of its own until it is dropped. A path with no route is a 404.
pub struct Site {
    address: SocketAddr,
    shared: Arc<Shared>,
}

type Route = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Default)]
struct Shared {
    routes: Mutex<HashMap<String, Route>>,
    log: Mutex<Vec<Request>>,
    abandoned: AtomicUsize,
    is_closed: AtomicBool,
}

impl Site {
    /// A site with no routes. Two sites differ in their port, and so are two origins.
    pub fn start() -> Site {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let site = Site { address: listener.local_addr().unwrap(), shared: Arc::default() };
        let shared = site.shared.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.is_closed.load(Ordering::SeqCst)) {
                let shared = shared.clone();
                thread::spawn(move || shared.converse(&stream));
            }
        });
        site
    }

    /// A site with this HTML at `/`.
    pub fn of(html: impl Into<Vec<u8>>) -> Site {
        let site = Site::start();
        site.serve("/", Response::html(html));
        site
    }

    /// Answers `path` with the same response each time, in place of any earlier route.
    pub fn serve(&self, path: &str, response: Response) -> &Site {
        self.route(path, move |_| response.clone())
    }

    /// Answers `path` by calling `route`, which may block. The path `*` catches the rest.
    pub fn route(&self, path: &str, route: impl Fn(&Request) -> Response + Send + Sync + 'static) -> &Site {
        self.shared.routes.lock().unwrap().insert(path.to_owned(), Arc::new(route));
        self
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The address of `path`, or with an empty one the origin.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// The same under the name `localhost`, which to a browser is another site.
    pub fn named_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.address.port())
    }

    /// Every request so far, in order of arrival.
    pub fn log(&self) -> Vec<Request> {
        self.shared.log.lock().unwrap().clone()
    }

    /// The requests for `path`.
    pub fn hits(&self, path: &str) -> Vec<Request> {
        self.log().into_iter().filter(|request| request.path == path).collect()
    }

    /// The one request for `path`.
    #[track_caller]
    pub fn hit(&self, path: &str) -> Request {
        let mut hits = self.hits(path);
        assert_eq!(hits.len(), 1, "expected one request for {path} in {:#?}", self.log());
        hits.remove(0)
    }

    /// How often a client has hung up on a response that was held or being streamed.
    pub fn abandoned(&self) -> usize {
        self.shared.abandoned.load(Ordering::SeqCst)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn converse(&self, mut stream: &TcpStream) -> Option<()> {
        stream.set_nodelay(true).ok()?;
        let mut reader = BufReader::new(stream);
        loop {
            let request = Request::read(&mut reader).filter(|_| !self.is_closed.load(Ordering::SeqCst))?;
            self.log.lock().unwrap().push(request.clone());
            let routes = self.routes.lock().unwrap();
            let route = routes.get(&request.path).or_else(|| routes.get("*")).cloned();
            drop(routes);
            let response = route.map_or_else(|| Response::text("Not found").status(404), |route| route(&request));
            thread::sleep(response.delay);
            let sent = match &response.body {
                Body::Whole(body) => {
                    let head = response.head(&format!("Content-Length: {}", body.len()));
                    stream.write_all(&[&head[..], if request.method == "HEAD" { &[] } else { body }].concat()).ok()?;
                    if request.header("connection") == Some("close") {
                        return None;
                    }
                    continue;
                }
                Body::Stream(write) => {
                    stream.write_all(&response.head("Connection: close")).and_then(|()| write(&mut stream))
                }
                Body::Switch(talk) => stream.write_all(&response.head("Connection: Upgrade")).map(|()| talk(stream)),
                Body::Raw(bytes) => stream.write_all(bytes),
                Body::Never => io::copy(&mut reader, &mut io::sink()).and(Err(io::ErrorKind::BrokenPipe.into())),
            };
            self.abandoned.fetch_add(usize::from(sent.is_err()), Ordering::SeqCst);
            return None;
        }
    }
}

/// What a site was asked.
#[derive(Clone, Debug)]
pub struct Request {
    /// The method.
    pub method: String,
    /// The target up to any `?`. A client that takes the site for a proxy sends a whole URL.
    pub path: String,
    /// What follows the `?`.
    pub query: String,
    /// Names in lower case, and values.
    pub headers: Vec<(String, String)>,
    /// The body, which must have had a `Content-Length`.
    pub body: Vec<u8>,
}

impl Request {
    /// The first value of the header `name`, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    fn read(reader: &mut impl BufRead) -> Option<Request> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            reader.read_until(b'\n', &mut head).ok().filter(|&read| read > 0)?;
        }
        let mut headers = [httparse::EMPTY_HEADER; 256];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).ok()?;
        let (path, query) = parsed.path?.split_once('?').unwrap_or((parsed.path?, ""));
        let headers = parsed.headers.iter();
        let mut request = Request {
            method: parsed.method?.to_owned(),
            path: path.to_owned(),
            query: query.to_owned(),
            headers: headers.map(|it| (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into())).collect(),
            body: Vec::new(),
        };
        let length = request.header("content-length").map_or(Ok(0), str::parse).ok()?;
        reader.take(length).read_to_end(&mut request.body).ok()?;
        Some(request)
    }
}

/// What a site answers.
#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Body,
    delay: Duration,
}

type Writer = dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync;

#[derive(Clone)]
enum Body {
    Whole(Vec<u8>),
    Stream(Arc<Writer>),
    Switch(Arc<dyn Fn(&TcpStream) + Send + Sync>),
    Raw(Vec<u8>),
    Never,
}

impl Response {
    /// A 200 of this type. An empty type sends no `Content-Type`.
    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Response {
        let response = Response::with(Body::Whole(body.into()));
        if content_type.is_empty() { response } else { response.header("Content-Type", content_type) }
    }

    /// A 200 with HTML.
    pub fn html(body: impl Into<Vec<u8>>) -> Response {
        Response::new("text/html; charset=utf-8", body)
    }

    /// A 200 with plain text.
    pub fn text(body: impl Into<Vec<u8>>) -> Response {
        Response::new("text/plain; charset=utf-8", body)
    }

    /// A 200 with JavaScript.
    pub fn script(body: impl Into<Vec<u8>>) -> Response {
        Response::new("text/javascript; charset=utf-8", body)
    }

    /// A 200 with JSON.
    pub fn json(value: serde_json::Value) -> Response {
        Response::new("application/json", value.to_string())
    }

    /// A 302.
    pub fn redirect(location: &str) -> Response {
        Response::new("", "").status(302).header("Location", location)
    }

    /// A 200 with a body of no declared length, which ends when `write` returns.
    pub fn stream(
        content_type: &str,
        write: impl Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Response {
        Response::with(Body::Stream(Arc::new(write))).header("Content-Type", content_type)
    }

    /// A 101, after which the connection is `talk`'s.
    pub fn switch(talk: impl Fn(&TcpStream) + Send + Sync + 'static) -> Response {
        Response::with(Body::Switch(Arc::new(talk))).status(101)
    }

    /// Exactly these bytes, HTTP or not, and then a closed connection.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Response {
        Response::with(Body::Raw(bytes.into()))
    }

    /// No answer, for as long as the client waits.
    pub fn never() -> Response {
        Response::with(Body::Never)
    }

    /// Sets the status.
    pub fn status(self, status: u16) -> Response {
        Response { status, ..self }
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Response {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Waits before the first byte.
    pub fn delay(self, delay: Duration) -> Response {
        Response { delay, ..self }
    }

    fn with(body: Body) -> Response {
        Response { status: 200, headers: Vec::new(), body, delay: Duration::ZERO }
    }

    fn head(&self, framing: &str) -> Vec<u8> {
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        format!("HTTP/1.1 {} Status\r\n{headers}{framing}\r\n\r\n", self.status).into()
    }
}
