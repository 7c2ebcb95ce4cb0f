//! Applies `patches/` to the QuickJS that rquickjs ships, and compiles it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

const PATCHED: &str = "quickjs.c";
const UNCHANGED: [&str; 3] = ["dtoa.c", "libregexp.c", "libunicode.c"];

/// GCC stops inlining into a function as large as the interpreter's loop. Without its limits, scripts run 6% faster.
const GCC_FLAGS: [&str; 4] = [
    "-fno-semantic-interposition",
    "--param=large-function-growth=1000",
    "--param=large-function-insns=100000",
    "--param=inline-unit-growth=100",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=patches");
    let original = published_sources().ok_or("rquickjs-sys has left no sources in its build folder")?;
    let patched = Path::new(&env::var("OUT_DIR")?).join(PATCHED);
    let mut source = fs::read_to_string(original.join(PATCHED))?;
    let mut patches = fs::read_dir("patches")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    patches.retain(|path| path.extension().is_some_and(|it| it == "patch"));
    patches.sort();
    for path in patches {
        // Git may have checked it out with CRLF.
        let text = fs::read_to_string(&path)?.replace("\r\n", "\n");
        source = diffy::apply(&source, &diffy::Patch::from_str(&text)?)
            .map_err(|error| format!("{} does not fit this QuickJS: {error}", path.display()))?;
    }
    fs::write(&patched, source)?;

    let mut build = cc::Build::new();
    build.include(&original).file(patched).files(UNCHANGED.map(|name| original.join(name))).warnings(false);
    build.define("_GNU_SOURCE", None).define("NDEBUG", None).define("WIN32_LEAN_AND_MEAN", None);
    let compiler = build.get_compiler();
    if compiler.is_like_msvc() {
        build.std("c11").flag("/experimental:c11atomics");
    } else if compiler.is_like_gnu() {
        build.flags(GCC_FLAGS);
    }
    // If the linker ever took the unpatched library first, it would then fail on duplicate symbols.
    build.link_lib_modifier("+whole-archive").compile("quickjs_patched");
    Ok(())
}

/// rquickjs-sys copies them to its own build folder, and Cargo has built it for this script, in a folder beside ours.
/// An older version may have left one too.
fn published_sources() -> Option<PathBuf> {
    let own = env::current_exe().ok()?;
    let builds = glob::Pattern::escape(own.ancestors().filter(|it| it.ends_with("build")).find_map(Path::to_str)?);
    let copied_last = glob::glob(&format!("{builds}/rquickjs-sys*/**/quickjs.bind.h")).ok()?.flatten();
    Some(copied_last.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok())?.parent()?.to_owned())
}
