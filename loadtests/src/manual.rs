//! A real site: Python's manual, served by nginx.

use std::collections::BTreeSet;
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;

use crate::client::{Client, gleaner, project};
use crate::{Outcome, Size, comes_up, run};

const MANUAL: &str = "/usr/share/doc/python3.11/html";

/// A page and a question that it answers, on each line. A model wrote them before any was tried.
const QUESTIONS: &str = include_str!("questions.txt");

const LEAST_ANSWERED: usize = 16;
const LEAST_SPEED_UP: f64 = 10.0;

/// It stops when this drops.
struct Nginx {
    process: Child,
    root: String,
    folder: TempDir,
}

impl Nginx {
    fn start() -> Outcome<Nginx> {
        let (address, folder) = (TcpListener::bind("127.0.0.1:0")?.local_addr()?, tempfile::tempdir()?);
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path {it};")).concat();
        let settings = format!(
            "daemon off; master_process off; pid pid; events {{}} http {{ include /etc/nginx/mime.types; access_log off; \
             log_not_found off; {temporary} server {{ listen {address}; root {MANUAL}; }} }}"
        );
        fs::write(folder.path().join("nginx.conf"), settings)?;
        let process =
            Command::new("nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()).spawn()?;
        let nginx = Nginx { process, root: format!("http://{address}/"), folder };
        let is_up = comes_up(address, 5);
        if is_up { Ok(nginx) } else { Err("nginx did not start".into()) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Crawls the site into a folder. Gives the paths of its HTML pages and the time that it took.
    fn crawl(&self, flags: &[&str]) -> Outcome<(BTreeSet<String>, Duration)> {
        let (mut command, start) = (gleaner()?, Instant::now());
        command.current_dir(self.folder.path()).args(["crawl", &format!("{}index.html", self.root)]).args(flags);
        run(command.args(["--out", "gleaner", "--state-dir", "state"]).stderr(Stdio::null()))?;
        let (took, site) = (start.elapsed(), fs::read_dir(self.path("gleaner"))?.next().ok_or("no page")??.path());
        let source = |file: &PathBuf| {
            Some(fs::read_to_string(file).ok()?.lines().nth(1)?.split('"').nth(1)?.replace(&self.root, ""))
        };
        Ok((files(&site).iter().filter_map(source).filter(|path| path.ends_with(".html")).collect(), took))
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Whether a crawl finds all that wget does, and whether a job's search finds the right pages.
pub fn measure_answers(_: Size) -> Outcome {
    let nginx = Nginx::start()?;
    let (seed, theirs) = (format!("{}index.html", nginx.root), nginx.path("wget"));
    // It fails if any link is broken.
    Command::new("wget")
        .args(["--quiet", "--recursive", "--level=inf", "--no-proxy", "-nH", "-P"])
        .arg(&theirs)
        .arg(&seed)
        .status()?;
    let relative = |file: &PathBuf| Some(file.strip_prefix(&theirs).ok()?.to_str()?.to_owned());
    let wanted: BTreeSet<_> =
        files(&theirs).iter().filter_map(relative).filter(|path| path.ends_with(".html")).collect();
    let (found, _) = nginx.crawl(&[])?;
    let missing: Vec<_> = wanted.difference(&found).collect();
    println!("  HTML pages: wget {}, gleaner {}; missing {missing:?}", wanted.len(), found.len());

    let (mut client, start) =
        (Client::start_from(gleaner()?.arg("--state-dir").arg(nginx.path("state")))?, Instant::now());
    let job = client.record("crawl_job", json!({ "action": "start", "url": seed, "max_pages": 5000 }))?["job"].take();
    while client.record("crawl_job", json!({ "action": "status", "job": job }))?["state"] == "running" {
        sleep(Duration::from_millis(50));
    }
    println!("  crawled and indexed in {:.1?}", start.elapsed());
    let (mut answered, start) = (0, Instant::now());
    for (page, query) in QUESTIONS.lines().filter_map(|line| line.split_once('\t')) {
        let found =
            client.record("crawl_job", json!({ "action": "search", "job": job, "query": query, "count": 3 }))?;
        let urls = Vec::from_iter(found["hits"].as_array().into_iter().flatten().filter_map(|hit| hit["url"].as_str()));
        match urls.iter().any(|url| url.ends_with(page)) {
            true => answered += 1,
            false => println!("  not in the top three: {page} for {query:?}, but {urls:?}"),
        }
    }
    let asked = QUESTIONS.lines().count();
    println!(
        "  {answered} of {asked} questions answered in the top three, {:.1?} each",
        start.elapsed() / asked as u32
    );
    Ok(missing.is_empty() && !wanted.is_empty() && answered >= LEAST_ANSWERED)
}

/// Pages a second beside Scrapy with trafilatura, each writing a Markdown file for every HTML page.
pub fn measure_speed(_: Size) -> Outcome {
    let (peers, environment) = (project().join("loadtests/peers"), project().join("target/scrapy"));
    if !environment.join("bin/scrapy").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
        run(Command::new(environment.join("bin/pip"))
            .args(["install", "--quiet", "-r"])
            .arg(peers.join("requirements.txt")))?;
    }
    let nginx = Nginx::start()?;
    let (found, took) = nginx.crawl(&["--include-paths", "*.html"])?;
    let (mut scrapy, start) = (Command::new(environment.join("bin/python")), Instant::now());
    run(scrapy
        .arg("-B")
        .arg(peers.join("spider.py"))
        .arg(format!("{}index.html", nginx.root))
        .arg(nginx.path("scrapy")))?;
    let runs = [("gleaner", found.len(), took), ("Scrapy", files(&nginx.path("scrapy")).len(), start.elapsed())];
    let [ours, theirs] = runs.map(|(name, pages, took)| {
        let rate = pages as f64 / took.as_secs_f64();
        println!("  {name}: {pages} pages in {took:.1?}, {rate:.1} a second");
        rate
    });
    println!("  {:.1} times as fast", ours / theirs);
    Ok(theirs > 0.0 && ours >= LEAST_SPEED_UP * theirs)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}
