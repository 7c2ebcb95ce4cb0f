//! Copies the locale data that `Intl` needs out of ICU4X, into a sorted text for each locale.
//!
//! ICU4X's own statics for it hold some 35,000 pointers, which the loader would have to patch at the start of every
//! process. Text holds none, so it stays on disk until a page asks. `src/data.rs` describes the format.

// ICU4X's data is written as unchecked constructors.
#![allow(unsafe_code)]

extern crate alloc;

mod dates;
mod numbers;
mod table;
mod words;

use std::io::Write;
use std::path::PathBuf;
use std::{env, fs, io};

use flate2::Compression;
use flate2::write::DeflateEncoder;

/// The paths that ICU4X's data macros expect.
mod icu {
    pub use icu_datetime as datetime;
    pub use icu_decimal as decimal;
    pub use icu_experimental as experimental;
    pub use icu_list as list;
    pub use icu_plurals as plurals;
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let mut table = table::Table::default();
    numbers::copy(&mut table);
    dates::copy(&mut table);
    words::copy(&mut table);
    table.supplement(include_str!("supplement.txt"));
    let (out, mut index) = (PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")), String::new());
    for (locale, text) in table.into_sections() {
        let path = out.join(&locale);
        // Most pages need these two, and should not wait for them to be unpacked.
        if matches!(locale.as_str(), "en" | "und") {
            fs::write(&path, text)?;
            index += &format!("({locale:?}, Section::Plain(include_str!({path:?}))),\n");
        } else {
            let mut packed = DeflateEncoder::new(Vec::new(), Compression::default());
            packed.write_all(text.as_bytes())?;
            fs::write(&path, packed.finish()?)?;
            index += &format!("({locale:?}, Section::Packed(include_bytes!({path:?}))),\n");
        }
    }
    fs::write(out.join("sections.rs"), format!("&[\n{index}]"))
}
