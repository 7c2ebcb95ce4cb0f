//! What a site publishes about itself.

use gleaner_discover::Catalog;
use gleaner_discover::published::graphql::Schema;
use gleaner_discover::published::{is_own, openapi, pages};
use gleaner_distill::Sitemap;
use gleaner_fuzz::fuzz_text;
use gleaner_policy::robots::Robots;

use crate::url;

#[test]
fn robots_txt() {
    fuzz_text(6000, &[include_str!("../../seeds/robots.txt")], |text| {
        let robots = Robots::parse(text, "gleaner");
        assert!(robots.allows(&url("/robots.txt")));
        robots.allows(&url("/rows/a.html")) && !robots.allows(&url("/rows/~old/é?q=1&a"))
    });
}

#[test]
fn sitemaps() {
    fuzz_text(3000, &[include_str!("../../seeds/sitemap.xml"), include_str!("../../seeds/llms.txt")], |text| {
        Sitemap::parse(text, &url("/sitemap.xml")).flaw.is_none()
    });
}

/// Whether it has a tool that can be called. None may lead away from the site.
fn has_tools(catalog: Catalog) -> bool {
    let requests = catalog.tools.iter().filter_map(|tool| {
        tool.input_schema();
        tool.template()?.fill(&tool.conform(&tool.example()).ok()?).ok()
    });
    requests.inspect(|request| assert!(is_own(&url("/"), &request.url), "{}", request.url)).count() > 0
}

#[test]
fn openapi_descriptions() {
    fuzz_text(1500, &[include_str!("../../seeds/openapi.json"), include_str!("../../seeds/swagger.yaml")], |text| {
        openapi::read(text, &url("/openapi.json")).is_ok_and(has_tools)
    });
}

#[test]
fn graphql_schemas() {
    fuzz_text(3000, &[include_str!("../../seeds/graphql.json")], |text| {
        serde_json::from_str(text).ok().and_then(Schema::of).is_some_and(|schema| {
            schema.missing();
            has_tools(schema.tools(&url("/graphql")))
        })
    });
}

#[test]
fn opensearch_descriptions() {
    fuzz_text(4000, &[include_str!("../../seeds/opensearch.xml")], |text| {
        pages::opensearch(text, &url("/search.xml")).is_ok_and(has_tools)
    });
}
