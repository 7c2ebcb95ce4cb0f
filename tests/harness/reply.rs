//! A tool's result, taken apart and asserted on.

use rmcp::model::CallToolResult;
use serde_json::Value;

/// One tool result. Its assertions can be chained.
#[derive(Debug)]
pub struct Reply {
    /// The one text block.
    pub text: String,
    /// Whether `isError` was set.
    pub is_error: bool,
    /// The `structuredContent`.
    pub structured: Option<Value>,
    /// Its `_meta`.
    pub meta: Option<Value>,
    /// The type and the Base64 of an image block after the text.
    pub image: Option<(String, String)>,
}

impl From<CallToolResult> for Reply {
    fn from(result: CallToolResult) -> Reply {
        let (block, image) = match &result.content[..] {
            [block] => (block, None),
            [block, image] if let Some(it) = image.as_image() => (block, Some((it.mime_type.clone(), it.data.clone()))),
            _ => panic!("expected one text block in {result:?}"),
        };
        let text = block.as_text().expect("a text block").text.clone();
        let meta = result.meta.map(|meta| serde_json::json!(meta));
        Reply { text, is_error: result.is_error == Some(true), structured: result.structured_content, meta, image }
    }
}

impl Reply {
    /// The fields on the first line.
    #[track_caller]
    pub fn head(&self) -> Value {
        serde_json::from_str(self.ok().text.lines().next().unwrap_or_default()).expect("JSON on the first line")
    }

    /// What stands in the first fence.
    pub fn content(&self) -> &str {
        self.parts().nth(1).unwrap_or_default().trim_matches('\n')
    }

    /// The one object with which a tool other than `read` answers.
    #[track_caller]
    pub fn record(&self) -> Value {
        serde_json::from_str(self.ok().content()).expect("JSON in the fence")
    }

    /// The JSON in the fence after `Details:`, or null.
    pub fn details(&self) -> Value {
        let mut from_label = self.parts().skip_while(|part| !part.ends_with("\nDetails:\n"));
        from_label.nth(1).map_or(Value::Null, |json| serde_json::from_str(json).expect("JSON in the details"))
    }

    /// All that stands outside the fences.
    pub fn outside(&self) -> String {
        self.parts().step_by(2).collect()
    }

    /// Asserts that the call succeeded.
    #[track_caller]
    pub fn ok(&self) -> &Reply {
        assert!(!self.is_error, "expected success, got:\n{}", self.text);
        self
    }

    /// Asserts that the call succeeded and that its content has `phrase`.
    #[track_caller]
    pub fn has(&self, phrase: &str) -> &Reply {
        assert!(self.ok().content().contains(phrase), "expected {phrase:?} in the content of:\n{}", self.text);
        self
    }

    /// Asserts that `phrase` is nowhere in the reply.
    #[track_caller]
    pub fn lacks(&self, phrase: &str) -> &Reply {
        assert!(!self.text.contains(phrase), "expected no {phrase:?} in:\n{}", self.text);
        self
    }

    /// Asserts that the server's own words, outside the fences, have `phrase`.
    #[track_caller]
    pub fn says(&self, phrase: &str) -> &Reply {
        assert!(self.outside().contains(phrase), "expected {phrase:?} outside the fence in:\n{}", self.text);
        self
    }

    /// Asserts that the call failed with `error [code]`.
    #[track_caller]
    pub fn refused(&self, code: &str) -> &Reply {
        let start = format!("error [{code}]: ");
        assert!(self.is_error && self.text.starts_with(&start), "expected {start:?}, got:\n{}", self.text);
        self
    }

    /// The text between markers: outside and inside by turns.
    fn parts(&self) -> impl Iterator<Item = &str> {
        let marker = self.text.lines().find(|line| line.starts_with("«untrusted:"));
        self.text.split(marker.unwrap_or("«untrusted:"))
    }
}
