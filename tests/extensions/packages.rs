//! Folders, archives, and what is wrong with them.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Extension, plain_site};
use crate::harness::{Gleaner, Run, command, json};

fn archive(folder: &str, word: &str, more: &[(&str, &[u8])]) -> Vec<u8> {
    let manifest = r#"{ // Chrome allows this.
        "manifest_version": 3, "name": "A", "version": "1", "content_scripts": [{"matches": ["<all_urls>"], "js": ["a.js"]}]}"#;
    let (script, mut zip) = (format!("document.body.append(' {word}')"), ZipWriter::new(Cursor::new(Vec::new())));
    for (name, bytes) in [("manifest.json", manifest.as_bytes()), ("a.js", script.as_bytes())].iter().chain(more) {
        zip.start_file(format!("{folder}{name}"), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn each_kind_of_package_in_a_folder_is_loaded() {
    let extension = Extension::of("", "say(' folder')");
    let crx = [&b"Cr24\x03\0\0\0\x02\0\0\0ab"[..], &archive("", "crx", &[])].concat();
    let files = [
        ("a.zip", archive("wrapped/", "zip", &[])),
        ("b.XPI", archive("", "xpi", &[])),
        ("c.crx", crx),
        ("README", Vec::new()),
    ];
    files.iter().for_each(|(name, bytes)| std::fs::write(extension.0.path().join(name), bytes).unwrap());
    let folder = extension.0.path().to_str().unwrap();
    let gleaner = Gleaner::start(&["--extensions-dir", folder, "--state-dir", &format!("{folder}/state")]);
    gleaner.read_full(&plain_site().url("/")).has("zip xpi crx folder");
}

#[test]
fn a_bad_manifest_stops_the_start_with_the_file_and_the_cause() {
    let script = |entry| json!({"content_scripts": [entry]});
    let rules =
        json!({"declarative_net_request": {"rule_resources": [{"id": "a", "enabled": true, "path": "bad.json"}]}});
    for (fields, file, cause) in [
        (json!({"manifest_version": 1}), "manifest.json", "neither 2 nor 3"),
        (json!({"name": null}), "manifest.json", "expected a string"),
        (script(json!({"matches": ["example.com"]})), "manifest.json", "not a match pattern"),
        (script(json!({"matches": ["<all_urls>"], "js": ["absent.js"]})), "manifest.json", "absent.js"),
        (json!({"background": {"scripts": ["../extension/bad.json"]}}), "manifest.json", "does not hold"),
        (json!({"default_locale": "en"}), "messages.json", "no such file"),
        (rules, "bad.json", "line 1"),
    ] {
        let extension = Extension::new(fields, &[("bad.json", "[{")]);
        Run::of(command().arg("--extension").arg(extension.path()))
            .failed(2, &format!("{file} cannot be used"))
            .failed(2, cause);
    }
    Run::of(command().args(["--extension", "absent"])).failed(2, "absent cannot be used");
    Run::of(command().args(["--disable-js", "--extension"]).arg(Extension::of("", "").path()))
        .failed(2, "--disable-js");
}

#[test]
fn a_bad_archive_is_refused() {
    let mut bomb = archive("", "a", &[("zeros", &[0; 1000])]);
    // The size that the last entry of the directory claims.
    let entry = bomb.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(1u32 << 30).to_le_bytes());
    let folder = tempfile::tempdir().unwrap();
    for (bytes, cause) in [
        (archive("", "a", &[("../escaped.js", b"")]), "lies outside its folder"),
        (archive("", "a", &[("/escaped.js", b"")]), "lies outside its folder"),
        (bomb, "more than 256 MiB"),
        (b"Cr24\x03\0\0\0\xff\xff\xff\xff".to_vec(), "CRX header"),
        (b"not an archive".to_vec(), "Zip"),
    ] {
        let path = folder.path().join("bad.zip");
        std::fs::write(&path, bytes).unwrap();
        Run::of(command().arg("--extension").arg(path)).failed(2, "bad.zip cannot be used").failed(2, cause);
    }
}
