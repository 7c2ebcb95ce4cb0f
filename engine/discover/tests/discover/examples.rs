//! The descriptions in npm's `@readme/oas-examples`, which `scripts/test` installs.

use std::fs;
use std::path::Path;

use gleaner_discover::published::openapi;
use serde_json::Value;
use url::Url;

/// Their YAML files say something else, to any parser.
const UNLIKE_TWINS: [&str; 2] = ["2.0/json/petstore-expanded.json", "3.1/json/parameters-style.json"];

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
    for folder in ["2.0/json", "3.0/json", "3.0/json/openapi-workshop", "3.1/json"] {
        let files = fs::read_dir(root.join(folder)).expect("run npm ci").map(|file| file.unwrap().path());
        for json in files.filter(|path| path.extension().is_some_and(|it| it == "json")) {
            // A few have no twin.
            let yaml = root.join(folder.replace("json", "yaml")).join(json.file_name().unwrap()).with_extension("yaml");
            let texts =
                [&json, if yaml.exists() { &yaml } else { &json }].map(|path| fs::read_to_string(path).unwrap());
            let document: Value = serde_json::from_str(&texts[0]).unwrap();
            let [left, right] = texts
                .map(|text| openapi::read(&text, &home(&document)).unwrap_or_else(|why| panic!("{json:?}: {why}")));
            let differs = UNLIKE_TWINS.iter().any(|name| json.ends_with(name));
            assert_eq!((&left.tools, &left.skipped) != (&right.tools, &right.skipped), differs, "{json:?}");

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
