//! What only a test inside the crate can cause: crashes, a second tenant, a small budget and any method.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use url::Url;

use super::*;
use crate::{Code, Profile, Root, Tenant};

const PATIENCE: Duration = Duration::from_secs(60);

struct Rig {
    fetcher: Fetcher,
    url: Url,
    hits: Arc<AtomicUsize>,
    budget: Budget,
    _root: Root,
}

impl Rig {
    /// A Fetcher, and a server that answers every request with `head`, which starts at the status, and `body`.
    async fn start(head: &str, body: &str) -> Rig {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
        let reply = format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n{body}");
        let hits = Arc::new(AtomicUsize::new(0));
        let counter = hits.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let _ = stream.read(&mut [0; 4096]).await;
                counter.fetch_add(1, SeqCst);
                let _ = stream.write_all(reply.as_bytes()).await;
            }
        });
        let config = FetchConfig { allow_private: true, js_allow_private: true, ..FetchConfig::default() };
        let budget = Budget::new(1 << 20);
        let (fetcher, child) = Fetcher::with_proxies(config, Proxies::new(None, |_| None).unwrap(), &budget).unwrap();
        Rig { fetcher, url, hits, budget, _root: Root::start(vec![child]).unwrap() }
    }

    async fn get(&self, tenant: &str, profile: &Profile) -> Result<Response, Error> {
        let call = Call { tenant: Tenant::new(tenant), ..Call::new(PATIENCE) };
        self.fetcher.fetch(Request::new(self.url.clone(), Purpose::Document, profile), &call).await
    }

    async fn id_for(&self, tenant: &str) -> ResponseId {
        self.get(tenant, &Profile::default()).await.unwrap().id
    }
}

#[tokio::test]
async fn fetching_goes_on_after_the_actor_or_a_limiter_dies() {
    let rig = Rig::start("200 OK\r\nCache-Control: no-store", "Hello").await;
    rig.id_for("red").await;

    let actor = rig.fetcher.address.current().unwrap();
    let [limiter] = &actor.get_children()[..] else { panic!("one host has one limiter") };
    limiter.kill();
    rig.id_for("red").await;

    // An exchange that may not be shared is one that the actor cannot handle.
    let request = Request::new(rig.url.clone(), Purpose::Data, &Profile::default());
    let (headers, reach, asker, deadline) =
        (header::HeaderMap::new(), Reach::Any, (Tenant::default(), None), after(PATIENCE));
    let fatal = Arc::new(Exchange {
        request,
        headers,
        reach,
        asker,
        deadline,
        key: None,
        stale: None,
        span: tracing::Span::none(),
    });
    let call = Call::new(PATIENCE);
    let (crash, _) = tokio::join!(rig.fetcher.address.ask(&call, |port| Message::Join(fatal, port)), rig.id_for("red"));
    assert_eq!(crash.err().map(|error| error.code()), Some(Code::Internal));
    assert_ne!(rig.fetcher.address.current().unwrap().get_id(), actor.get_id());
    assert_eq!(rig.hits.load(SeqCst), 3);
}

#[tokio::test]
async fn tenants_share_a_public_reply() {
    let rig = Rig::start("200 OK", "Hello").await;
    let (red, blue) = tokio::join!(rig.id_for("red"), rig.id_for("blue"));
    assert_eq!([blue, rig.id_for("green").await], [red, red]);
    assert_eq!(rig.hits.load(SeqCst), 1);
}

#[tokio::test]
async fn a_reply_that_sets_cookies_stays_with_its_tenant() {
    let rig = Rig::start("200 OK\r\nSet-Cookie: id=1", "Hello").await;
    let (red, blue) = tokio::join!(rig.id_for("red"), rig.id_for("blue"));
    let green = rig.id_for("green").await;
    assert!(red != blue && green != red && green != blue);

    let profile = Profile::default();
    assert_eq!(rig.get("green", &profile).await.unwrap().id, green);
    assert_eq!(profile.script_cookies(&rig.url), "id=1");
}

#[tokio::test]
async fn a_download_past_the_memory_budget_is_busy_and_gives_its_bytes_back() {
    let rig = Rig::start("200 OK", &"x".repeat(2 << 20)).await;
    assert_eq!(rig.get("red", &Profile::default()).await.unwrap_err().code(), Code::Busy);
    assert_eq!(rig.budget.used(), 0);
}

#[tokio::test]
async fn only_reads_are_retried_and_a_script_sees_each_status() {
    for (method, purpose, tries) in
        [(Method::HEAD, Purpose::Document, 3), (Method::POST, Purpose::Document, 1), (Method::GET, Purpose::Data, 1)]
    {
        let rig = Rig::start("503 Busy\r\nRetry-After: 0", "").await;
        let request = Request { method, ..Request::new(rig.url.clone(), purpose, &Profile::default()) };
        assert_eq!(rig.fetcher.fetch(request, &Call::new(PATIENCE)).await.unwrap().status, 503);
        assert_eq!(rig.hits.load(SeqCst), tries);
    }
}

#[tokio::test]
async fn a_post_survives_only_the_redirects_that_say_so() {
    for (status, survives) in [(301, false), (302, false), (303, false), (307, true), (308, true)] {
        let rig = Rig::start(&format!("{status} Moved\r\nLocation: http://other.invalid/"), "").await;
        let mut request = Request::new(rig.url.clone(), Purpose::Document, &Profile::default());
        (request.method, request.body, request.follow_redirects) = (Method::POST, Some("a=1".into()), false);
        request.headers.insert(header::CONTENT_TYPE, "text/plain".parse().unwrap());
        request.headers.insert(header::AUTHORIZATION, "Bearer made-up".parse().unwrap());

        let response = rig.fetcher.fetch(request.clone(), &Call::new(PATIENCE)).await.unwrap();
        assert!(request.follow(&response).unwrap());
        let kept =
            [request.method == Method::POST, request.body.is_some(), request.headers.contains_key("content-type")];
        assert_eq!(kept, [survives; 3], "{status}");
        assert!(!request.headers.contains_key(header::AUTHORIZATION));
    }
}
