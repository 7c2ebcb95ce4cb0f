//! Compiles the library in `js/` to bytecode, so that no page pays for parsing it.

#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::{CStr, CString};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rquickjs::qjs;

/// The language's own globals that the library uses. Each file gets them as they were before any page script ran.
const PRIMORDIALS: &[&str] = &[
    "Array",
    "ArrayBuffer",
    "BigInt",
    "DOMException",
    "DataView",
    "Date",
    "Error",
    "JSON",
    "Map",
    "Math",
    "Number",
    "Object",
    "Promise",
    "Proxy",
    "RangeError",
    "Reflect",
    "RegExp",
    "Set",
    "String",
    "Symbol",
    "TypeError",
    "Uint8Array",
    "WeakMap",
    "WeakSet",
    "btoa",
    "globalThis",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=js");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut index = format!("const PRIMORDIALS: &[&str] = &{PRIMORDIALS:?};\nconst FILES: &[(&str, &[u8])] = &[\n");
    for path in scripts(Path::new("js"))? {
        let name = path.strip_prefix("js")?.to_string_lossy().replace('\\', "/");
        let target = out.join(name.replace('/', "-")).with_extension("bytecode");
        fs::write(&target, compile(&name, &fs::read_to_string(&path)?)?)?;
        writeln!(index, "    ({name:?}, include_bytes!({target:?})),")?;
    }
    Ok(fs::write(out.join("library.rs"), index + "];\n")?)
}

fn scripts(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => found.extend(scripts(&path)?),
            path if path.extension().is_some_and(|extension| extension == "js") => found.push(path),
            _ => {}
        }
    }
    found.sort();
    Ok(found)
}

/// Wraps a CommonJS file in a function. Its source is left out, so its functions print as native code does.
fn compile(name: &str, source: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let source = CString::new(format!("(function (require, module, {}) {{{source}\n}})", PRIMORDIALS.join(", ")))?;
    let file = CString::new(format!("gleaner:{name}"))?;
    let compile = (qjs::JS_EVAL_FLAG_COMPILE_ONLY | qjs::JS_EVAL_FLAG_STRICT) as i32;
    let write = (qjs::JS_WRITE_OBJ_BYTECODE | qjs::JS_WRITE_OBJ_STRIP_SOURCE) as i32;
    // SAFETY: both inputs are C strings, and results are read only when they are not exceptions. This process is
    // short-lived, so nothing is freed.
    unsafe {
        let context = qjs::JS_NewContext(qjs::JS_NewRuntime());
        let code = qjs::JS_Eval(context, source.as_ptr(), source.count_bytes() as _, file.as_ptr(), compile);
        if qjs::JS_IsException(code) {
            let message = CStr::from_ptr(qjs::JS_ToCString(context, qjs::JS_GetException(context)));
            return Err(format!("js/{name}: {}", message.to_string_lossy()).into());
        }
        let mut length = 0;
        let start = qjs::JS_WriteObject(context, &mut length, code, write);
        assert!(!start.is_null(), "memory for bytecode");
        Ok(std::slice::from_raw_parts(start, length as usize).to_vec())
    }
}
