//! How ready a site is for agents.

use gleaner_distill::inspect::Inspector;
use gleaner_dom::{Dom, Page, Tree, local_name};
use serde::{Deserialize, Serialize};

use crate::json;

/// What was found, each with where. Nothing counts before it has been parsed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Findings {
    pub mcp: Option<String>,
    /// Whether that server is behind OAuth.
    pub is_mcp_closed: bool,
    pub api: Option<String>,
    pub opensearch: Option<String>,
    pub sitemap: Option<String>,
    pub structured_data: Option<String>,
    pub html_content: Option<String>,
    pub no_bot_wall: Option<String>,
    pub llms_txt: Option<String>,
    pub manifest: Option<String>,
}

/// One line of the score card.
#[derive(Debug, Serialize)]
#[expect(missing_docs)]
pub struct Signal {
    pub name: &'static str,
    pub points: u32,
    pub max: u32,
    pub found: bool,
    /// Where, if it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// What would earn the rest of the points, if any are missing.
    pub fix: Option<&'static str>,
}

const CLOSED_MCP: u32 = 20;

impl Findings {
    /// The score is the sum of their points.
    pub fn signals(&self) -> Vec<Signal> {
        let mcp_fix = match self.is_mcp_closed {
            true => "Let clients list and call the read-only tools without signing in.",
            false => "Serve MCP over streamable HTTP at /mcp, and mark the tools that only read with readOnlyHint.",
        };
        let lines = [
            ("mcp", 25, &self.mcp, mcp_fix),
            (
                "api",
                20,
                &self.api,
                "Publish OpenAPI at /openapi.json with an example for each required parameter, or allow introspection at /graphql.",
            ),
            (
                "opensearch",
                10,
                &self.opensearch,
                "Describe the site's search in an OpenSearch file, and link to it with rel=search.",
            ),
            ("sitemap", 10, &self.sitemap, "Publish a sitemap, and name it on a Sitemap: line of /robots.txt."),
            ("structured_data", 10, &self.structured_data, "Describe what the page is about in JSON-LD."),
            (
                "html_content",
                10,
                &self.html_content,
                "Render the content on the server, so that it is there without scripts.",
            ),
            (
                "no_bot_wall",
                10,
                &self.no_bot_wall,
                "Serve public pages without a challenge, and limit the rate instead.",
            ),
            ("llms_txt", 5, &self.llms_txt, "Publish a guide in Markdown at /llms.txt."),
            (
                "manifest",
                5,
                &self.manifest,
                "Publish /.well-known/unbrowse.json with \"version\": 1 and pointers to the above.",
            ),
        ];
        let signal = |(name, max, at, fix): (_, u32, &Option<String>, _)| {
            let earned = if name == "mcp" && self.is_mcp_closed { CLOSED_MCP } else { max };
            let points = if at.is_some() { earned } else { 0 };
            Signal { name, points, max, found: at.is_some(), at: at.clone(), fix: (points < max).then_some(fix) }
        };
        lines.into_iter().map(signal).collect()
    }
}

/// Whether the page has JSON-LD, or data as JSON in its HTML.
pub fn has_structured_data(page: &Page) -> bool {
    let dom = page.dom();
    let is_data = |&node: &_| {
        dom.is(node, &local_name!("script"))
            && dom.attribute_named(node, "type").is_some_and(|it| it.trim().eq_ignore_ascii_case("application/json"))
    };
    let has_values = |node| {
        json::parse(&dom.child_text(node)).is_ok_and(|it| json::leaves(&it).iter().any(|leaf| !leaf.path.is_empty()))
    };
    !Inspector::new(page, true).json_ld().items.is_empty() || dom.subtree(Dom::DOCUMENT).filter(is_data).any(has_values)
}
