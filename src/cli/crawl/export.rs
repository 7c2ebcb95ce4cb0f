//! Copies a job's pages to the output. The store notes how far that has got only once it is written, and what a crash
//! left beyond that mark is written over, so each page is there exactly once.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gleaner_actors::{Call, Code, CrawledPage, Error, Job, Plan};
use gleaner_policy::mirror;
use serde_json::{Value, json};

use crate::cli::foreground;

const BATCH_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub enum Output {
    Folder(PathBuf),
    Lines(PathBuf),
}

impl Output {
    /// A file holds one crawl, and a folder one for each start.
    pub fn job_name(&self, plan: &Plan) -> String {
        let path = std::path::absolute(self.path()).unwrap_or_else(|_| self.path().into());
        let path = PathBuf::from_iter(path.components());
        let start = matches!(self, Output::Folder(_)).then(|| json!([plan.seed, plan.list_digest]).to_string());
        foreground::name(&[path.as_os_str().as_encoded_bytes(), start.unwrap_or_default().as_bytes()])
    }

    /// Whether what was written earlier seems to be there still.
    pub fn holds(&self, (pages, bytes): (u64, u64)) -> bool {
        match self {
            _ if pages == 0 => true,
            Output::Folder(path) => fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()),
            Output::Lines(path) => fs::metadata(path).is_ok_and(|file| file.len() >= bytes),
        }
    }

    fn path(&self) -> &Path {
        let (Output::Folder(path) | Output::Lines(path)) = self;
        path
    }

    /// Adds pages to an output of `length` bytes, and gives its new length.
    fn write(&self, pages: &[CrawledPage], length: u64) -> io::Result<u64> {
        match self {
            Output::Folder(folder) => {
                fs::create_dir_all(folder)?;
                pages.iter().try_for_each(|page| write_file(folder, page)).map(|()| 0)
            }
            Output::Lines(path) => {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                let mut file = OpenOptions::new().create(true).append(true).open(path)?;
                let line =
                    |page: &CrawledPage| json!({ "url": page.url, "title": page.title, "content": page.content });
                let lines = String::from_iter(pages.iter().map(|page| line(page).to_string() + "\n"));
                // What another crawl has left there goes only once there is a page to take its place.
                if length > 0 || !pages.is_empty() {
                    cut(&file, length)?;
                }
                // A full disk must not leave half a line.
                file.write_all(lines.as_bytes()).inspect_err(|_| _ = cut(&file, length))?;
                Ok(length + lines.len() as u64)
            }
        }
    }
}

/// A pipe has no length to set.
fn cut(file: &File, length: u64) -> io::Result<()> {
    if file.metadata()?.is_file() { file.set_len(length) } else { Ok(()) }
}

fn write_file(folder: &Path, page: &CrawledPage) -> io::Result<()> {
    let path = folder.join(mirror::path_of(&page.url.parse().map_err(io::Error::other)?));
    // A JSON string is a YAML string too.
    let [url, title] = [&page.url, &page.title].map(|text| Value::from(text.as_str()));
    let text = format!("---\nurl: {url}\ntitle: {title}\n---\n\n{}\n", page.content);
    fs::write(&path, &text)
        .or_else(|_| path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, &text)))
}

pub struct Export {
    job: Job,
    output: Output,
    /// The pages and bytes that are written. It is read once this process has the job to itself.
    mark: Option<(u64, u64)>,
}

impl Export {
    pub fn new(job: Job, output: Output) -> Export {
        Export { job, output, mark: None }
    }

    /// Writes the pages that the job has by now.
    pub async fn catch_up(&mut self, call: &Call) -> Result<(), Error> {
        let record = self.job.record(call).await?;
        // The first time it writes even nothing, to learn at once whether it can.
        while self.mark.is_none_or(|(pages, _)| pages < record.counts.pages) {
            let (first, length) = self.mark.unwrap_or(record.exported);
            let (pages, output) = (self.job.pages(first, BATCH_BYTES, call).await?, self.output.clone());
            let next = first + pages.len() as u64;
            let written = tokio::task::spawn_blocking(move || output.write(&pages, length)).await;
            let length = written.map_err(io::Error::other).flatten().map_err(|error| {
                let cause = format!("cannot write to {}: {}", self.output.path().display(), error.kind());
                Error::new(Code::NotConfigured, cause, "correct that, then run the same command to go on")
            })?;
            self.mark = Some((next, length));
            self.job.exported(next, length, call).await?;
        }
        Ok(())
    }
}
