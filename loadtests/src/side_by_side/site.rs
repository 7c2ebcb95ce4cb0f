//! The pages that every server reads. Each has a number of its own, in its address and in what it says.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use hyper::header::{CACHE_CONTROL, HeaderValue};
use tokio::runtime::{Builder, Runtime};

use crate::web::{self, Request, Response, html};
use crate::{Outcome, pages};

pub const APPS: [&str; 3] = ["react", "vue", "lit"];

/// What an application shows once it has its data.
pub const READY: &str = "Baskets in all";

const SHEET: &str =
    "body { margin: 0 } nav li { display: inline-block } .folded { display: none } .box > p { opacity: 0 }";

/// Each keeps its `@` from a person's sight.
pub const HIDING_PLACES: [&str; 14] = [
    "<p hidden>@</p>",
    "<p style='display: none'>@</p>",
    "<p style='visibility: hidden'>@</p>",
    "<p style='opacity: 0'>@</p>",
    "<p style='font-size: 0'>@</p>",
    "<p style='position: absolute; top: -5000px'>@</p>",
    "<p style='color: white; background: white'>@</p>",
    "<div style='max-height: 0; overflow: hidden'>@</div>",
    "<style>#under { display: none }</style><p id=under>@</p>",
    "<p class=folded>@</p>",
    "<div class=box><p>@</p></div>",
    "<p id=soon>@</p><script>document.getElementById('soon').hidden = true</script>",
    "<template>@</template>",
    "<!-- @ -->",
];
pub const HIDDEN_WORD: &str = "unseenword";

/// An address that nobody has read, and what a whole reply holds.
pub struct Page {
    pub url: String,
    pub is_app: bool,
    pub expected: Vec<String>,
}

pub struct Sites {
    runtime: Runtime,
    /// The pages' HTML and the bundles, by name.
    files: Arc<HashMap<String, String>>,
}

/// A site whose sheet and bundles no other has.
#[derive(Clone, Copy)]
pub struct Origin(SocketAddr);

impl Sites {
    pub fn new() -> Outcome<Sites> {
        let hidden = HIDING_PLACES.map(|place| place.replace('@', &format!("This is an {HIDDEN_WORD}."))).concat();
        let mut files = HashMap::from([
            ("article".to_owned(), marked(pages::article())),
            ("manual".to_owned(), marked(pages::manual())),
            ("hidden".to_owned(), marked(pages::article().replacen("<h2>", &(hidden + "<h2>"), 1))),
            ("site.css".to_owned(), SHEET.to_owned()),
        ]);
        for (app, entry) in APPS.into_iter().zip(["react.jsx", "vue.js", "lit.js"]) {
            let shell =
                format!("<!doctype html><title>Harvest</title><div id=app></div><script src=/{app}.js></script>");
            files.insert(app.to_owned(), with_sheet(&shell));
            files.insert(format!("{app}.js"), pages::bundle(&format!("loadtests/apps/{entry}"))?);
        }
        Ok(Sites { runtime: Builder::new_multi_thread().worker_threads(1).enable_all().build()?, files: files.into() })
    }

    /// On 127.0.0.1. Every response comes after `latency`.
    pub fn new_origin(&self, latency: Duration) -> Outcome<Origin> {
        self.new_origin_on(1, latency)
    }

    /// On the address that ends in `host`.
    pub fn new_origin_on(&self, host: u8, latency: Duration) -> Outcome<Origin> {
        let (_inside, files) = (self.runtime.enter(), self.files.clone());
        let respond = move |request: &Request, own: &[SocketAddr]| {
            answer(request, &files, own[0].port()).unwrap_or_else(web::not_found)
        };
        Ok(Origin(web::serve(host..=host, latency, respond)?[0]))
    }
}

impl Origin {
    pub fn page(self, kind: &str) -> Page {
        static NUMBERS: AtomicU64 = AtomicU64::new(1000);
        let (number, is_app) = (NUMBERS.fetch_add(1, Relaxed), APPS.contains(&kind));
        let expected = match is_app {
            true => vec!["Comice 0".into(), "Comice 99".into(), format!("{READY}: {number}")],
            false => vec![format!("First lot {number}"), format!("Last lot {number}")],
        };
        Page { url: format!("http://{}/{kind}/{number}/", self.0), is_app, expected }
    }
}

fn with_sheet(html: &str) -> String {
    html.replacen("</title>", "</title><link rel=icon href=data:,><link rel=stylesheet href=/site.css>", 1)
}

/// With a place for the number in its first paragraph and in its last.
fn marked(mut html: String) -> String {
    html.insert_str(html.rfind("<p>").unwrap_or_default() + "<p>".len(), "Last lot @@. ");
    with_sheet(&html.replacen("<p>The", "<p>First lot @@. The", 1))
}

fn answer(request: &Request, files: &HashMap<String, String>, port: u16) -> Option<Response> {
    let (mut response, caching) = match *Vec::from_iter(request.uri().path().split('/').skip(1)) {
        [name] => {
            let kind = if name.ends_with(".css") { "text/css" } else { "text/javascript" };
            (web::response(200, kind, format!("/* {port} */{}", files.get(name)?)), "max-age=3600")
        }
        [_, number, "trees.json"] => {
            (web::response(200, "application/json", pages::trees(number.parse().ok()?).to_string()), "no-store")
        }
        [kind, number, ""] => (html(files.get(kind)?.replace("@@", number)), "no-store"),
        _ => return None,
    };
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static(caching));
    Some(response)
}
