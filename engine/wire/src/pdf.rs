//! The conversation with a worker that reads one PDF: a [`PdfJob`] in, [`PdfEvent`]s out, and then it exits.
//!
//! Pages are sent one by one, so those that came before a crash or the time limit still count.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// The file to read.
#[derive(Debug, Serialize, Deserialize)]
pub struct PdfJob {
    /// Its bytes.
    pub file: Bytes,
    /// The memory that reading it may take.
    pub memory: usize,
}

/// What the worker has found.
#[derive(Debug, Serialize, Deserialize)]
pub enum PdfEvent {
    /// The file cannot be opened without a password.
    Locked,
    /// The file is open, and its pages follow.
    Opened {
        /// The title in its metadata.
        title: String,
        /// The number of pages.
        pages: u32,
    },
    /// The next page.
    Page(PdfPage),
}

/// The text of one page.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PdfPage {
    /// In reading order.
    pub blocks: Vec<PdfBlock>,
    /// Whether it draws an image.
    pub has_image: bool,
    /// Whether its content is broken, or much of its text is in fonts that do not say what their glyphs mean.
    pub is_damaged: bool,
}

/// A paragraph or a heading.
#[derive(Debug, Serialize, Deserialize)]
pub struct PdfBlock {
    /// It has a line break only where a line ended early.
    pub text: String,
    /// The size of its type, in points.
    pub size: f32,
}
