//! What the load tests and the stage benchmarks read.

use std::error::Error;
use std::process::Command;

use serde_json::{Value, json};

const PROSE: &str = "The orchard lies on a slope above the river, where late frosts seldom settle. ";

/// About 18 kB, with headings, links, a table and a form.
pub fn article() -> String {
    let section = |number| {
        format!("<h2>Row {number}</h2><p>{}<a href=/rows/{number}>More on row {number}</a></p>", PROSE.repeat(9))
    };
    let row = |number| format!("<tr><td>Row {number}<td>{}", number * 17);
    format!(
        "<!doctype html><title>Orchard</title><form><input name=q><button>Search</button></form>\
         <main><h1>Orchard</h1>{}<table><tr><th>Row<th>Baskets{}</table></main>",
        (0..22).map(section).collect::<String>(),
        (0..22).map(row).collect::<String>(),
    )
}

/// About 350 kB: an index, and 300 functions with highlighted code.
pub fn manual() -> String {
    let entry = |number| format!("<li><a href=\"#prune_{number}\">prune_{number}</a></li>");
    let section = |number| {
        let line = |line| {
            format!(
                "<span class=\"k\">let</span> <span class=\"v\">tree</span> = \
                 row.<span class=\"f\">prune_{number}</span>(<span class=\"n\">{line}</span>);\n"
            )
        };
        format!(
            "<section id=\"prune_{number}\"><h2>prune_{number}</h2><p>{}It gives a <a href=\"/tree\"><code>Tree</code></a>.\
             </p><pre><code>{}</code></pre></section>",
            PROSE.repeat(5),
            (0..4).map(line).collect::<String>()
        )
    };
    format!(
        "<!doctype html><title>Pruning</title><nav><ul>{}</ul></nav><main><h1>Pruning</h1>{}</main>",
        (0..300).map(entry).collect::<String>(),
        (0..300).map(section).collect::<String>(),
    )
}

/// What the applications in `apps/` fetch: 100 trees with this many baskets in all.
pub fn trees(baskets: u64) -> Value {
    let own = |id| if id == 99 { baskets - 99 } else { 1 };
    (0..100).map(|id| json!({"id": id, "name": format!("Comice {id}"), "row": id % 7, "baskets": own(id)})).collect()
}

/// An application as it is built for production, from its path in the project.
pub fn bundle(entry: &str) -> Result<String, Box<dyn Error>> {
    let mut esbuild = Command::new("npx");
    esbuild.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).args(["--no", "--", "esbuild", entry, "--bundle"]);
    esbuild.args(["--minify", "--jsx=automatic", r#"--define:process.env.NODE_ENV="production""#]);
    let output = esbuild.output()?;
    let failed = format!("{entry} could not be bundled; run npm ci\n{}", String::from_utf8_lossy(&output.stderr));
    if output.status.success() { Ok(String::from_utf8(output.stdout)?) } else { Err(failed.into()) }
}
