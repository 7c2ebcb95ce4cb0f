//! The text of a PDF, in reading order. It runs only in workers.
//!
//! `canvas` collects the glyphs that a person would see, `fragments` joins them into pieces of lines, `columns` puts
//! those in order, and `paragraphs` makes blocks of them.

mod canvas;
mod columns;
mod fragments;
mod paragraphs;
mod spelling;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use gleaner_wire::{self as wire, PdfEvent, PdfJob, PdfPage};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page};

use crate::canvas::Canvas;

/// Does the one job on standard input. The process must be sealed already.
pub fn run_worker(limit_memory: fn(usize)) -> ExitCode {
    let work = || {
        let job: PdfJob = wire::read(&mut io::stdin().lock())?;
        limit_memory(job.memory);
        let mut output = io::stdout().lock();
        extract(job.file.into(), |event| output.write_all(&wire::encode(&event)?).and_then(|()| output.flush()))
    };
    if work().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn extract(file: Vec<u8>, mut send: impl FnMut(PdfEvent) -> io::Result<()>) -> io::Result<()> {
    let pdf = match Pdf::new(file) {
        Ok(pdf) => pdf,
        Err(LoadPdfError::Decryption(_)) => return send(PdfEvent::Locked),
        Err(LoadPdfError::Invalid) => return Err(io::ErrorKind::InvalidData.into()),
    };
    let title = pdf.metadata().title.as_deref().map(spelling::text_string).unwrap_or_default();
    send(PdfEvent::Opened { title, pages: pdf.pages().len() as u32 })?;
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    pdf.pages().iter().try_for_each(|page| {
        let read = catch_unwind(AssertUnwindSafe(|| read_page(page, &cache, settings.clone())));
        send(PdfEvent::Page(read.unwrap_or(PdfPage { is_damaged: true, ..PdfPage::default() })))
    })
}

fn read_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, settings: InterpreterSettings) -> PdfPage {
    let (width, height) = page.render_dimensions();
    let paper = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut canvas = Canvas::new(paper);
    let mut context = Context::new(page.initial_transform(true).to_kurbo(), paper, cache, page.xref(), settings);
    interpret_page(page, &mut context, &mut canvas);

    let lacks_content = page.raw().contains_key(b"Contents") && page.page_stream().is_none();
    let is_damaged = lacks_content || canvas.is_illegible();
    let regions = canvas.fragments.by_direction().into_iter().flat_map(columns::regions);
    PdfPage { blocks: regions.flat_map(paragraphs::blocks).collect(), has_image: canvas.has_image, is_damaged }
}
