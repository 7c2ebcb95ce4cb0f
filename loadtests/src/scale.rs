//! Whether a crawl's rate and memory hold as a site grows tenfold.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::client::gleaner;
use crate::{Outcome, Size};

const MOST_MEBIBYTES: f64 = 200.0;
const LEAST_RATIO: f64 = 0.75;

pub fn measure(size: Size) -> Outcome {
    let pages = size.pick(100_000, 500);
    let ((small, small_peak), (large, large_peak)) = (crawl(pages)?, crawl(10 * pages)?);
    let ratio = small.min(large) / small.max(large);
    println!("  the slower rate is {:.0}% of the faster", 100.0 * ratio);
    Ok(ratio >= LEAST_RATIO && small_peak.max(large_peak) < MOST_MEBIBYTES)
}

/// Pages a second, and the peak resident memory in MiB.
fn crawl(pages: usize) -> Outcome<(f64, f64)> {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0")?, tempfile::tempdir()?);
    let seed = format!("http://{}/0", listener.local_addr()?);
    // The tests' site would log every request.
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| _ = thread::spawn(move || serve(&stream, pages)))
    });

    let (mut command, start, mut peak) = (gleaner()?, Instant::now(), 0.0);
    command.current_dir(folder.path()).args(["crawl", &seed, "--jsonl", "pages.jsonl", "--state-dir", "state"]);
    let mut process = command.stderr(Stdio::null()).spawn()?;
    while process.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", process.id()))?;
        let kibibytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak = kibibytes.map_or(peak, |kibibytes: f64| kibibytes / 1024.0);
        thread::sleep(Duration::from_millis(50));
    }
    let rate = pages as f64 / start.elapsed().as_secs_f64();

    let title = |line: io::Result<String>| Ok(serde_json::from_str::<Value>(&line?)?["title"].take());
    let lines = BufReader::new(File::open(folder.path().join("pages.jsonl"))?).lines();
    check_each_once(lines.map(title).collect::<Outcome<_>>()?, pages)?;
    println!("  {pages} pages, each once: {rate:.0} a second, {peak:.0} MiB at the peak");
    Ok((rate, peak))
}

/// Whether these are the titles of all the site's `pages`.
pub fn check_each_once(titles: Vec<Value>, pages: usize) -> Outcome<()> {
    let mut times = vec![0; pages];
    for title in titles {
        times[title.as_str().unwrap_or_default().trim_start_matches("Row ").parse::<usize>()?] += 1;
    }
    match times.iter().position(|&times| times != 1) {
        Some(number) => Err(format!("page {number} is there {} times", times[number]).into()),
        None => Ok(()),
    }
}

fn serve(mut stream: &TcpStream, pages: usize) -> io::Result<()> {
    stream.set_nodelay(true)?;
    for line in BufReader::new(stream).lines() {
        let line = line?;
        let Some(path) = line.strip_prefix("GET /").and_then(|rest| rest.split(' ').next()) else { continue };
        let (status, body) =
            path.parse().map_or((404, String::new()), |number| (200, page(number, pages, |it| format!("/{it}"))));
        let head = format!("HTTP/1.1 {status} \r\nContent-Type: text/html\r\nContent-Length: {}\r\n\r\n", body.len());
        stream.write_all((head + &body).as_bytes())?;
    }
    Ok(())
}

/// About 2 kB, with ten links that are on every page, up to eight that are on no other, and two to anywhere.
pub fn page(number: usize, pages: usize, address: impl Fn(usize) -> String) -> String {
    let link = |target: usize| format!("<li><a href={}>Row {target}</a>", address(target));
    let own = (8 * number + 1..pages.min(8 * number + 9)).chain([7919, 104_729].map(|prime| number * prime % pages));
    format!(
        "<!doctype html><title>Row {number}</title><nav><ul>{}</ul></nav><main><h1>Row {number}</h1><p>{}<ul>{}</ul></main>",
        String::from_iter((0..10).map(link)),
        "The orchard lies on a slope above the river, where late frosts seldom settle. ".repeat(18),
        String::from_iter(own.map(link)),
    )
}
