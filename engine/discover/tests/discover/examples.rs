//! The descriptions in npm's `@readme/oas-examples`, which `scripts/test` installs.

use std::fs;
use std::path::Path;

use gleaner_discover::SiteTool;
use gleaner_discover::published::openapi;
use serde_json::Value;
use url::Url;

/// As if the description came from its own first server.
fn home(document: &Value) -> Url {
    let named = document["servers"][0]["url"]
        .as_str()
        .map(str::to_owned)
        .or(document["host"].as_str().map(|host| format!("http://{host}")));
    named.and_then(|url| Url::parse(&url).ok()).unwrap_or_else(|| "https://example.test".parse().unwrap())
}

#[test]
fn each_example_has_the_same_tools_in_json_and_in_yaml() {
    let (root, mut counts) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules/@readme/oas-examples"), [0; 3]);
    for version in ["2.0", "3.0", "3.1"] {
        let files = fs::read_dir(root.join(version).join("json")).expect("run npm ci").map(|file| file.unwrap().path());
        for json in files.filter(|path| path.is_file()) {
            let yaml = root.join(version).join("yaml").join(json.file_name().unwrap()).with_extension("yaml");
            let texts = [&json, &yaml].map(|path| fs::read_to_string(path).unwrap());
            let document: Value = serde_json::from_str(&texts[0]).unwrap();
            let [left, right] = texts
                .map(|text| openapi::read(&text, &home(&document)).unwrap_or_else(|why| panic!("{json:?}: {why}")));
            // The prose of a few pairs differs in the files themselves.
            let essence = |tool: &SiteTool| (tool.name.clone(), tool.action.clone(), tool.example());
            assert_eq!(
                Vec::from_iter(left.tools.iter().map(essence)),
                Vec::from_iter(right.tools.iter().map(essence)),
                "{json:?}"
            );
            assert_eq!(left.skipped, right.skipped, "{json:?}");

            let reads =
                document["paths"].as_object().into_iter().flatten().filter(|(_, item)| item["get"].is_object()).count();
            assert!(left.tools.len() + left.skipped.len() >= reads, "{json:?} has lost an operation");
            for tool in &left.tools {
                let request = tool.conform(&tool.example()).and_then(|values| tool.template().unwrap().fill(&values));
                assert_eq!(
                    request.unwrap_or_else(|misfit| panic!("{json:?}, {}: {misfit:?}", tool.name)).method,
                    "GET"
                );
            }
            counts = [counts[0] + 1, counts[1] + left.tools.len(), counts[2] + left.skipped.len()];
        }
    }
    println!("descriptions, tools and skipped operations: {counts:?}");
    assert!(counts[0] > 40 && counts[1] > 40, "{counts:?}");
}
