//! Lays the binary out so that a start touches few of its pages.

use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs, io};

const FIRST_GLIBC_WITH_PACKING: (u32, u32) = (2, 36);

/// Which of their functions a read needs depends on the page, so all of them follow the listed ones.
const READING_CRATES: [&str; 5] = ["gleaner_dom", "gleaner_distill", "html5ever", "cssparser", "selectors"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=hot_functions.txt");
    let variable = |name| env::var(name).unwrap_or_default();
    if variable("HOST") != variable("TARGET") || !variable("TARGET").ends_with("linux-gnu") {
        return Ok(());
    }
    // Unpacked, the relocations are 2 MB that the server and each worker would read.
    if glibc() >= Some(FIRST_GLIBC_WITH_PACKING) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // GNU ld and LLD take such a script. Other linkers may not.
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let has_own_linker = flags.contains("fuse-ld") || flags.contains("ld-path") || env::var("RUSTC_LINKER").is_ok();
    let hot_functions = fs::read_to_string("hot_functions.txt")?;
    if variable("PROFILE") == "release" && !has_own_linker && !hot_functions.is_empty() {
        let script = format!("{}/hot_functions.ld", variable("OUT_DIR"));
        fs::write(&script, linker_script(&hot_functions))?;
        println!("cargo::rustc-link-arg-bins=-T{script}");
    }
    Ok(())
}

/// Puts the functions of a first read side by side. Scattered, they have the kernel map most of the binary.
fn linker_script(hot_functions: &str) -> String {
    let sections = |symbol: &str| format!(".text.{symbol}* .text.unlikely.{symbol}*\n");
    let exact = String::from_iter(hot_functions.lines().map(sections));
    let crates = READING_CRATES.map(|name| format!(".text.*{name}*\n")).concat();
    // Another compiler or lock file gives other hashes. Without them, a name stands for all instances of a generic.
    let names = BTreeSet::from_iter(hot_functions.lines().filter_map(|symbol| Some(symbol.rsplit_once("17h")?.0)));
    let similar = String::from_iter(names.into_iter().map(|name| sections(&format!("{name}17h"))));
    format!("SECTIONS {{ .text.hot : {{ *(\n{exact}) *(\n{crates}) *(\n{similar}) }} }} INSERT BEFORE .text;\n")
}

fn glibc() -> Option<(u32, u32)> {
    let said = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    let mut numbers = said.trim().strip_prefix("glibc ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
