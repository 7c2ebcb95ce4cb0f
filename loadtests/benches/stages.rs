//! The stages of a read, and the floors that no tuning of ours can go below. `cargo bench -p gleaner-loadtests`

#[path = "../src/pages.rs"]
mod pages;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use divan::{Bencher, black_box};
use gleaner_distill::{Mode, ReadOptions};
use gleaner_dom::snapshot::Snapshot;
use gleaner_dom::style::LinkedSheets;
use gleaner_dom::{Dom, Page, parse};
use gleaner_quickjs::{Context, Runtime};
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};

const PAGES: [&str; 2] = ["article", "manual"];
const APPS: [&str; 2] = ["react.jsx", "vue.js"];

fn main() {
    divan::main();
}

fn html(page: &str) -> String {
    if page == "article" { pages::article() } else { pages::manual() }
}

fn tree(html: &str) -> Dom {
    parse::document(html, &|| false).dom
}

fn options(mode: Mode) -> ReadOptions {
    ReadOptions { mode, ..ReadOptions::default() }
}

mod stage {
    use super::*;

    #[divan::bench(args = PAGES)]
    fn parse(bencher: Bencher, page: &str) {
        let html = html(page);
        bencher.bench_local(|| tree(&html));
    }

    #[divan::bench(args = PAGES)]
    fn cascade(bencher: Bencher, page: &str) {
        let (source, sheets) = (Page::from_html(&html(page)).source, LinkedSheets::default());
        bencher
            .with_inputs(|| tree(&source.html))
            .bench_local_values(|dom| Page::new(source.clone(), dom, &sheets, &|| false));
    }

    #[divan::bench(args = PAGES)]
    fn write_all(bencher: Bencher, page: &str) {
        let (page, options) = (Page::from_html(&html(page)), options(Mode::Full));
        bencher.bench_local(|| gleaner_distill::read(&page, &options));
    }

    #[divan::bench(args = PAGES)]
    fn extract_and_write(bencher: Bencher, page: &str) {
        let (page, options) = (Page::from_html(&html(page)), options(Mode::Article));
        bencher.bench_local(|| gleaner_distill::read(&page, &options));
    }

    /// What a rendered page pays to leave its worker.
    #[divan::bench(args = PAGES)]
    fn snapshot(bencher: Bencher, page: &str) {
        let dom = tree(&html(page));
        bencher.bench_local(|| {
            let frame = gleaner_wire::encode(&Snapshot::of(&dom)).expect("it fits a frame");
            gleaner_wire::read::<Snapshot>(&mut &frame[..]).expect("it is whole").restore()
        });
    }
}

mod floor {
    use super::*;

    /// One byte there, and the page back.
    #[divan::bench(args = PAGES)]
    fn loopback(bencher: Bencher, page: &str) {
        let (html, listener) = (html(page), TcpListener::bind("127.0.0.1:0").expect("a free port"));
        let mut client = TcpStream::connect(listener.local_addr().expect("an address")).expect("it listens");
        let (mut server, mut received) = (listener.accept().expect("a connection").0, vec![0; html.len()]);
        server.set_nodelay(true).expect("it is TCP");
        std::thread::spawn(move || {
            while server.read_exact(&mut [0]).and_then(|()| server.write_all(html.as_bytes())).is_ok() {}
        });
        bencher.bench_local(|| {
            client.write_all(b"?").and_then(|()| client.read_exact(&mut received)).expect("it answers")
        });
    }

    /// With no tree builder behind it.
    #[divan::bench(args = PAGES)]
    fn html5ever_tokenizer(bencher: Bencher, page: &str) {
        struct Empty;
        impl TokenSink for Empty {
            type Handle = ();
            fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<()> {
                black_box(token);
                TokenSinkResult::Continue
            }
        }
        let html = html(page);
        bencher.bench_local(|| {
            let input = BufferQueue::default();
            input.push_back(html.as_str().into());
            Tokenizer::new(Empty, Default::default()).feed(&input)
        });
    }

    #[divan::bench(args = APPS, sample_count = 20, sample_size = 1)]
    fn quickjs_compiling(bencher: Bencher, app: &str) {
        let source = as_function(app);
        bencher.with_inputs(bare_context).bench_local_refs(|context| define(context, &source));
    }

    /// From compiled code to the finished table, with nothing behind the DOM's calls.
    #[divan::bench(args = APPS, sample_count = 20, sample_size = 1)]
    fn quickjs_running(bencher: Bencher, app: &str) {
        let source = as_function(app);
        let prepare = || {
            let context = bare_context();
            define(&context, &source);
            context
        };
        bencher.with_inputs(prepare).bench_local_refs(|context| {
            let is_true =
                |source: &str| context.with(|context| context.eval::<bool, _>(source).expect("nothing throws"));
            is_true("application(), true");
            while context.with(|context| context.drain_jobs().is_ok()) && is_true("runTask()") {}
            assert!(is_true("isReady"), "the table is rendered");
        });
    }

    fn as_function(app: &str) -> String {
        let bundle = pages::bundle(&format!("loadtests/apps/{app}")).expect("it bundles");
        format!("function application() {{ {bundle} }}")
    }

    fn bare_context() -> Context {
        let runtime = Runtime::new().expect("memory");
        runtime.set_gc_threshold(32 << 20);
        let context = Context::full(&runtime).expect("memory");
        context.with(|context| context.globals().set("trees", pages::trees(1000).to_string())).expect("memory");
        define(&context, include_str!("no_dom.js"));
        context
    }

    fn define(context: &Context, source: &str) {
        context.with(|context| context.eval::<(), _>(source)).expect("the source is sound");
    }
}
