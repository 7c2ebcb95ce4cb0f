//! Has PDFs read by workers, and keeps the results. Each file gets a sealed process of its own, which ends with it.

use std::io;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::Duration;

use bytes::Bytes;
use gleaner_dom::Page;
use gleaner_wire::{self as wire, PdfEvent, PdfJob, PdfPage};
use metrics::counter;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::renderer::launch;
use crate::tenancy::Gate;
use crate::{Budget, Cache, Call, Cpu, Error, RenderConfig, Tenant};

/// The argument that makes the binary a worker that reads a PDF.
pub const PDF_WORKER_ARGUMENT: &str = "__pdf-worker";

const CACHE_BYTES: usize = 64 << 20;
const LIFETIME: Duration = Duration::from_mins(5);
/// All that a worker may say of one file.
const MOST_BYTES: u64 = 16 << 20;
const MOST_PAGES: u32 = 50_000;

/// What could be read of a PDF.
pub struct Pdf {
    /// The text, with a heading of the lowest level before each page.
    pub page: Arc<Page>,
    /// How many pages the file has.
    pub pages: u32,
    /// What is missing and why, in the server's own words.
    pub notes: Vec<String>,
}

pub struct Pdfs {
    /// By a digest of the file, so only a caller that holds the very bytes finds their text.
    cache: Cache<(Tenant, blake3::Hash), Arc<Pdf>>,
    workers: Gate,
    timeout: Duration,
    memory: usize,
}

/// What a worker has said so far.
#[derive(Default)]
struct Extraction {
    is_locked: bool,
    lacks_end: bool,
    title: String,
    total: u32,
    pages: Vec<PdfPage>,
}

impl Pdfs {
    pub fn new(config: &RenderConfig, budget: &Budget) -> Pdfs {
        let by_cores = || available_parallelism().map_or(1, usize::from).clamp(4, 16);
        Pdfs {
            cache: Cache::new("pdf", budget, CACHE_BYTES),
            workers: Gate::new(config.concurrency.filter(|&count| count > 0).unwrap_or_else(by_cores)),
            timeout: config.timeout,
            memory: Some(config.memory_limit).filter(|&bytes| bytes > 0).unwrap_or(usize::MAX),
        }
    }

    /// Ends a little before the call does, with the pages that there are by then.
    pub async fn read(&self, file: Bytes, cpu: &Cpu, call: &Call) -> Result<Arc<Pdf>, Error> {
        let hashed = file.clone();
        let key = (call.tenant.clone(), cpu.run(call, move || blake3::hash(&hashed)).await?);
        if let Some(pdf) = self.cache.get(&key) {
            return Ok(pdf);
        }
        let place = call.run(self.workers.enter(&call.tenant)).await?;
        let time = self.timeout.min(call.remaining().mul_f32(0.8));
        let mut extraction = Extraction { lacks_end: lacks_end(&file), ..Extraction::default() };
        let outcome = call.within(time).run(extraction.run(PdfJob { file, memory: self.memory })).await;
        drop(place);
        call.check()?;
        let is_overdue = match outcome {
            Ok(Err(error)) => return Err(Error::busy(format!("no worker could be started for the PDF ({error})"))),
            outcome => outcome.is_err(),
        };
        counter!("gleaner_pdf_extractions_total").increment(1);

        let building = call.clone();
        let pdf = Arc::new(cpu.run(call, move || extraction.finish(is_overdue, &|| building.check().is_err())).await?);
        // A call with more time might get further.
        if !is_overdue || time == self.timeout {
            self.cache.insert(key, pdf.clone(), pdf.page.bytes(), LIFETIME);
        }
        Ok(pdf)
    }
}

impl Extraction {
    /// Fails only if no worker starts. However else it ends, the pages that are missing tell. Dropping it kills the worker.
    async fn run(&mut self, job: PdfJob) -> io::Result<()> {
        let mut worker = launch(PDF_WORKER_ARGUMENT).await?;
        let (mut input, output) = worker.stdin.take().zip(worker.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        drop(worker.stderr.take());
        if input.write_all(&wire::encode(&job)?).await.is_ok() {
            let mut output = BufReader::new(output).take(MOST_BYTES);
            while let Ok(event) = next_event(&mut output).await {
                match event {
                    PdfEvent::Locked => self.is_locked = true,
                    PdfEvent::Opened { title, pages } => (self.title, self.total) = (title, pages),
                    PdfEvent::Page(page) => self.pages.push(page),
                }
                if self.pages.len() >= self.total.min(MOST_PAGES) as usize {
                    break;
                }
            }
        }
        Ok(())
    }

    fn finish(self, is_overdue: bool, should_stop: &dyn Fn() -> bool) -> Pdf {
        let mut notes = self.notes(is_overdue);
        let blocks = |page: PdfPage| page.blocks.into_iter().map(|block| (block.text, block.size)).collect();
        let pages: Vec<_> = self.pages.into_iter().map(blocks).collect();
        let page = gleaner_distill::pdf_page(&self.title, &pages, should_stop);
        notes.extend(page.source.is_cut.then(|| "The PDF has too much text, so its end is missing.".to_owned()));
        Pdf { page: Arc::new(page), pages: self.total, notes }
    }

    fn notes(&self, is_overdue: bool) -> Vec<String> {
        let (read, total) = (self.pages.len(), self.total as usize);
        let count = |is_such: fn(&PdfPage) -> bool| self.pages.iter().filter(|page| is_such(page)).count();
        let (scans, damaged) = (count(|page| page.has_image && page.blocks.is_empty()), count(|page| page.is_damaged));
        let mut notes = Vec::new();
        if self.is_locked {
            notes.push("The PDF is locked: it is encrypted, and cannot be read without its password.".into());
        } else if is_overdue {
            notes.push(format!("Time ran out after {read} pages of the PDF. Raise --js-timeout or deadline_ms."));
        } else if total == 0 {
            notes.push("The PDF is broken: no page of it could be read.".into());
        } else if read < total {
            notes.push(format!("The PDF is broken or too large after page {read} of {total}, so the rest is missing."));
        } else if self.lacks_end {
            notes.push("The PDF is broken: the file is cut off, so text may be missing or wrong.".into());
        }
        if scans > 0 && count(|page| !page.blocks.is_empty()) == 0 {
            notes.push("The PDF is a scan: its pages are images with no text, and reading them needs OCR.".into());
        } else if scans > 0 {
            notes.push(format!("{scans} of the PDF's pages are scans or pictures, with no text."));
        }
        if damaged > 0 {
            notes.push(format!("{damaged} of the PDF's pages are broken or in unreadable fonts, so text is missing."));
        } else if notes.is_empty() && count(|page| !page.blocks.is_empty()) == 0 {
            notes.push("The PDF has no text: its pages are blank, drawn or broken.".into());
        }
        notes
    }
}

/// The parser mends what it can of a file that is cut off, and does not say so.
fn lacks_end(file: &[u8]) -> bool {
    let end = file.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    !file[end.saturating_sub(1024)..end].windows(5).any(|bytes| bytes == b"%%EOF")
}

async fn next_event(output: &mut (impl AsyncRead + Unpin)) -> io::Result<PdfEvent> {
    let (mut header, mut body) = ([0; wire::HEADER_BYTES], Vec::new());
    output.read_exact(&mut header).await?;
    output.take(wire::body_length(header)? as u64).read_to_end(&mut body).await?;
    wire::decode(&body)
}
