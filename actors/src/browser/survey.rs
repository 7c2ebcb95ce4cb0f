//! What a tree says about the work that its document needs.

use std::collections::HashSet;

use gleaner_dom::style::linked_urls;
use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};
use memchr::{memchr, memmem};
use url::Url;

/// Handlers that run with no person at the page.
const HANDLERS_ON_LOAD: &[&str] = &["onload", "onerror", "onpageshow", "onreadystatechange", "ontoggle", "onfocus"];
/// <https://mimesniff.spec.whatwg.org/#javascript-mime-type>, after `text/`, `application/` and `x-`.
const SCRIPT_TYPES: &[&str] = &["javascript", "ecmascript", "jscript", "livescript"];
/// The ids of the elements that applications draw themselves into.
const MOUNT_POINTS: &[&str] = &["app", "root", "main", "content", "__next", "__nuxt", "___gatsby", "svelte"];

/// A page with less of its own text than this is a shell, and so is one with an empty mount point and less than that.
const SHELL_TEXT: usize = 250;
const SHELL_TEXT_BESIDE_MOUNT: usize = 2000;

pub struct Survey {
    /// Whether loading the page runs any code, or shows a frame of its own origin.
    pub has_scripts: bool,
    /// The scripts that the markup names.
    pub script_urls: HashSet<Url>,
    pub sheets: Vec<Url>,
    /// The content of the first `<meta http-equiv=refresh>`. One in `<noscript>` is only text.
    pub refresh: Option<String>,
}

impl Survey {
    pub fn of(dom: &Dom, url: &Url) -> Survey {
        let base_url = dom.base_url(url);
        let sheets = linked_urls(dom, &base_url);
        let mut survey = Survey { has_scripts: false, script_urls: HashSet::new(), sheets, refresh: None };
        let mut roots = vec![Dom::DOCUMENT];
        while let Some(root) = roots.pop() {
            for element in dom.subtree(root).filter(|&node| dom.is_element(node)) {
                survey.note(dom, element, url, &base_url);
                roots.extend(dom.shadow_root(element));
            }
        }
        survey
    }

    fn note(&mut self, dom: &Dom, element: NodeId, url: &Url, base_url: &Url) {
        let attribute = |name| dom.attribute(element, &name);
        match dom.name(element).map(|name| &name.local) {
            Some(&local_name!("script")) if is_code(dom, element) => {
                let source = attribute(local_name!("src")).or_else(|| attribute(local_name!("href")));
                self.script_urls.extend(source.and_then(|source| base_url.join(source).ok()));
                self.has_scripts = self.has_scripts || source.is_some() || !dom.child_text(element).trim().is_empty();
            }
            // Frames are loaded by the script engine.
            Some(&local_name!("iframe") | &local_name!("frame")) => {
                let source = attribute(local_name!("src")).and_then(|source| base_url.join(source).ok());
                let is_own = source.is_some_and(|source| source.origin() == url.origin() && source != *base_url);
                self.has_scripts |= is_own || attribute(local_name!("srcdoc")).is_some();
            }
            Some(&local_name!("meta")) if self.refresh.is_none() => {
                let is_refresh =
                    attribute(local_name!("http-equiv")).is_some_and(|name| name.eq_ignore_ascii_case("refresh"));
                self.refresh = attribute(local_name!("content")).filter(|_| is_refresh).map(str::to_owned);
            }
            _ => {}
        }
        let mut names = dom.attributes(element).map(|(name, _)| &*name.local);
        self.has_scripts =
            self.has_scripts || names.any(|name| name.starts_with("on") && HANDLERS_ON_LOAD.contains(&name));
    }
}

/// <https://html.spec.whatwg.org/#prepare-the-script-element>
fn is_code(dom: &Dom, script: NodeId) -> bool {
    let kind = match (dom.attribute(script, &local_name!("type")), dom.attribute(script, &local_name!("language"))) {
        (Some(kind), _) => kind.trim_ascii().to_ascii_lowercase(),
        (None, Some(language)) if !language.is_empty() => format!("text/{}", language.to_ascii_lowercase()),
        _ => String::new(),
    };
    let name = kind.strip_prefix("text/").or_else(|| kind.strip_prefix("application/"));
    let name = name
        .map(|name| name.trim_start_matches("x-").trim_end_matches(|last: char| last.is_ascii_digit() || last == '.'));
    let is_classic = kind.is_empty() || name.is_some_and(|name| SCRIPT_TYPES.contains(&name));
    kind == "module" || (is_classic && dom.attribute_named(script, "nomodule").is_none())
}

/// A guess, before the parse, at whether there is a script to run. Either mistake costs only time.
pub fn may_have_scripts(html: &[u8]) -> bool {
    const SEARCHED: usize = 1 << 20;
    const LONGEST_TAG: usize = 512;
    let html = &html[..html.len().min(SEARCHED)];
    let holds = |text: &[u8], part: &[u8]| memmem::find(text, part).is_some();
    memmem::find_iter(html, b"<script").take(64).any(|start| {
        let is_in_comment =
            memmem::rfind(&html[..start], b"<!--").is_some_and(|open| !holds(&html[open..start], b"-->"));
        let tag = &html[start..html.len().min(start + LONGEST_TAG)];
        let tag = &tag[..memchr(b'>', tag).unwrap_or(tag.len())];
        let is_code = !holds(tag, b"type=") || holds(tag, b"javascript") || holds(tag, b"module");
        is_code && !is_in_comment && !holds(tag, b"nomodule")
    })
}

/// Whether the HTML looks like the frame of an application, with the content still to come.
pub fn is_shell(dom: &Dom) -> bool {
    let (mut text, mut has_empty_mount) = (0, false);
    // For each open mount point, how much text came before it.
    let mut mounts = Vec::new();
    let mut walk = dom.walk(dom.body(Dom::DOCUMENT).unwrap_or(Dom::DOCUMENT));
    while let Some(edge) = walk.next().filter(|_| text < SHELL_TEXT_BESIDE_MOUNT) {
        match edge {
            Edge::Open(node) if is_furniture(dom, node) => walk.skip_node(),
            Edge::Open(node) if is_mount_point(dom, node) => mounts.push((node, text)),
            Edge::Open(node) => text += dom.text(node).map_or(0, letters),
            Edge::Close(node) => {
                let closed = mounts.pop_if(|(mount, _)| *mount == node);
                has_empty_mount |= closed.is_some_and(|(_, before)| text - before < SHELL_TEXT / 5);
            }
        }
    }
    text < if has_empty_mount { SHELL_TEXT_BESIDE_MOUNT } else { SHELL_TEXT }
}

fn is_furniture(dom: &Dom, node: NodeId) -> bool {
    is_never_shown(dom, node)
        || matches!(dom.tag(node), Some(&local_name!("nav") | &local_name!("header") | &local_name!("footer")))
}

fn is_mount_point(dom: &Dom, node: NodeId) -> bool {
    dom.tag(node).is_some_and(|tag| *tag == local_name!("main") || tag.ends_with("-root") || tag.ends_with("-app"))
        || dom.attribute(node, &local_name!("id")).is_some_and(|id| MOUNT_POINTS.contains(&id))
}

/// Whether the element's text is not for reading, whatever the sheets say.
pub fn is_never_shown(dom: &Dom, node: NodeId) -> bool {
    dom.name(node).is_some_and(|name| {
        matches!(
            name.local,
            local_name!("head") | local_name!("script") | local_name!("style") | local_name!("noscript")
        )
    })
}

/// The length of `text` without its white space, in bytes: dense scripts take more of them for fewer characters.
pub fn letters(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// Whether loading the page would run any code.
pub fn has_scripts(page: &gleaner_dom::Page) -> bool {
    Survey::of(page.dom(), &page.source.url).has_scripts
}

/// Whether its content is left to scripts.
pub fn needs_scripts(page: &gleaner_dom::Page) -> bool {
    is_shell(page.dom()) && has_scripts(page)
}

#[cfg(test)]
mod tests {
    use gleaner_dom::parse;

    use super::*;

    fn tree(html: &str) -> Dom {
        parse::document(html, &|| false).dom
    }

    #[test]
    fn only_code_that_runs_on_load_counts() {
        let cases = [
            ("<script>go()</script>", true),
            ("<script type=' Text/JavaScript ' src=a.js></script>", true),
            ("<script language=JavaScript1.2>go()</script>", true),
            ("<script type=module nomodule>go()</script>", true),
            ("<svg><script>go()</script></svg>", true),
            ("<body onload=go()>", true),
            ("<div><template shadowrootmode=open><script>go()</script></template></div>", true),
            ("<script type=application/ld+json>{}</script><script type=importmap>{}</script>", false),
            ("<script nomodule src=old.js></script><!-- <script>go()</script> -->", false),
            ("<button onclick=go()>Go</button>", false),
        ];
        let url = Url::parse("https://page.example/").unwrap();
        for (html, expected) in cases {
            assert_eq!(Survey::of(&tree(html), &url).has_scripts, expected, "{html}");
            assert!(expected || !may_have_scripts(html.as_bytes()), "{html}");
        }
    }

    #[test]
    fn a_shell_has_little_text_of_its_own() {
        let prose = "<p>The ferry leaves the north quay at dawn.</p>".repeat(12);
        assert!(is_shell(&tree(&format!("<nav>{prose}</nav><p>Loading…</p><noscript>{prose}</noscript>"))));
        assert!(is_shell(&tree(&format!("<div id=root><p>Loading…</p></div><div>{prose}</div>"))));
        assert!(!is_shell(&tree(&format!("<div id=root>{prose}</div>"))));
        assert!(!is_shell(&tree(&format!("<div id=root></div>{}", prose.repeat(8)))));
    }
}
