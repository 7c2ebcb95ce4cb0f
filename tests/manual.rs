//! The commands that the manual shows work, and its links lead somewhere.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use tempfile::TempDir;

use crate::harness::{PROSE, Response, Run, Site, command, json, page};
use crate::reading::pdf;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A command line with one of these words would listen, or needs NATS, Chrome, a search engine or files that others
/// publish. It is only parsed.
const NOT_RUN: &str = "auth doctor search serve worker --browser --cdp-endpoint --cdp-host --cdp-port --check --extension \
    --filter-list --launch --metrics-listen --nats-url --proxy --user-data-dir";

/// What the tests need of one Markdown file.
#[derive(Default)]
struct Document {
    /// The language and the text of each block of code.
    blocks: Vec<(String, String)>,
    links: Vec<String>,
    anchors: HashSet<String>,
}

impl Document {
    fn read(path: &Path) -> Document {
        let (markdown, mut document, mut text) =
            (fs::read_to_string(path).unwrap(), Document::default(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    document.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = if let CodeBlockKind::Fenced(language) = &kind { &**language } else { "" };
                    document.blocks.push((language.to_owned(), String::new()));
                    text.clear();
                }
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::End(TagEnd::Heading(_)) => document.add_anchor(&text),
                Event::End(TagEnd::CodeBlock) => document.blocks.last_mut().unwrap().1 = text.clone(),
                _ => {}
            }
        }
        document
    }

    /// As GitHub names it.
    fn add_anchor(&mut self, heading: &str) {
        let mut name = heading.to_lowercase().replace(' ', "-");
        name.retain(|it| it.is_alphanumeric() || "-_".contains(it));
        let numbered = (1..).map(|number| format!("{name}-{number}"));
        let free = [name.clone()].into_iter().chain(numbered).find(|it| !self.anchors.contains(it));
        self.anchors.extend(free);
    }

    fn calls(&self) -> Vec<Call> {
        let mut calls = Vec::new();
        for (language, text) in &self.blocks {
            let Some(prompt) = [("sh", ""), ("console", "$ ")].iter().find(|it| it.0 == language) else { continue };
            let joined = text.replace("\\\n", " ");
            calls.extend(joined.lines().filter_map(|line| line.strip_prefix(prompt.1)).flat_map(Call::all_in));
        }
        calls
    }
}

fn documents() -> Vec<(PathBuf, Document)> {
    let files = ["", "docs"].into_iter().flat_map(|folder| fs::read_dir(Path::new(ROOT).join(folder)).unwrap());
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), Document::read(&path))).collect()
}

/// One start of gleaner.
struct Call {
    variables: Vec<(String, String)>,
    arguments: Vec<String>,
}

impl Call {
    fn all_in(line: &str) -> Vec<Call> {
        let words = shlex::split(line).unwrap_or_else(|| panic!("a shell could not read {line}"));
        words.split(|word| ["|", "&&", ">", ">>", "<"].contains(&&**word)).filter_map(Call::of).collect()
    }

    /// After `--`, another program is told how to start it.
    fn of(words: &[String]) -> Option<Call> {
        let variables = Vec::from_iter(words.iter().map_while(|word| word.split_once('=')));
        let words = Vec::from_iter(words[variables.len()..].iter().map(String::as_str));
        let is_gleaner = |word: &str| word.rsplit('/').next() == Some("gleaner");
        let arguments = match (&words[..], words.iter().position(|&word| word == "--").map(|at| &words[at + 1..])) {
            ([program, rest @ ..], _) | (_, Some([program, rest @ ..])) if is_gleaner(program) => rest,
            (["cargo", "run", own @ ..], Some(rest)) if !own.contains(&"-p") => rest,
            _ => return None,
        };
        Some(Call {
            variables: variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            arguments: arguments.iter().map(|&word| word.into()).collect(),
        })
    }

    fn can_run(&self) -> bool {
        !self.arguments.iter().any(|word| NOT_RUN.split(' ').any(|own| word.split('=').next() == Some(own)))
    }
}

/// A site in place of every example host, and a folder with the files that the manual names.
struct Stage {
    site: Site,
    folder: TempDir,
}

impl Stage {
    fn new(document: &Document) -> Stage {
        let (site, folder) = (crate::sites::orchard(), tempfile::tempdir().unwrap());
        let html = page(&format!("<main><p>{PROSE}</p><table><tr><th>Row<tr><td>1</table></main>"));
        site.serve("/", Response::html(html.clone()));
        let settings = document.blocks.iter().find(|(_, text)| text.starts_with("# gleaner.toml"));
        let authority = rcgen::generate_simple_self_signed(["roots.test".into()]).unwrap();
        fs::create_dir(folder.path().join("examples")).unwrap();
        for (name, text) in [
            ("ada.json", json!({"cookies": [], "origins": []}).to_string()),
            ("examples/tides.html", include_str!("../examples/tides.html").into()),
            ("gleaner.toml", settings.map(|(_, text)| text.clone()).unwrap_or_default()),
            ("list.txt", site.url("/")),
            ("manual.pdf", pdf::saying("In winter storage, pears keep until March.")),
            ("roots.pem", authority.cert.pem()),
            ("saved.html", html),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Stage { site, folder }
    }

    /// Whatever the manual says, it reaches only loopback, and writes only in the folder.
    fn command(&self) -> Command {
        let (mut command, folder) = (command(), self.folder.path());
        command.current_dir(folder).env("HOME", folder).env("GLEANER_STATE_DIR", folder.join("state"));
        command.envs([("GLEANER_ALLOW_PRIVATE", "true"), ("GLEANER_JS_ALLOW_PRIVATE", "true")]);
        command.envs([("GLEANER_ONLY_HOSTS", "127.0.0.1"), ("GLEANER_JS_TIMEOUT", "30s")]);
        command
    }

    /// The site's home page, if `word` is an address on an example host.
    fn localised(&self, word: &str) -> String {
        let host = word.trim_start_matches("https://").split('/').next().unwrap();
        let is_example = !host.contains(['=', ',']) && (host.ends_with("example.com") || host.ends_with(".example"));
        if is_example { self.site.url("/") } else { word.to_owned() }
    }

    fn run(&self, call: &Call) -> Run {
        if call.arguments.first().is_some_and(|name| name == "routes") {
            let learn = ["get", "list the trees", "--url", &self.site.url("/search?q=Comice")];
            Run::of(self.command().args(learn)).output();
        }
        let mut command = self.command();
        command.envs(call.variables.clone()).args(call.arguments.iter().map(|word| self.localised(word)));
        Run::fed(&mut command, if call.arguments.contains(&"-".into()) { page(PROSE) } else { String::new() })
    }

    /// The file of settings is looked for only once all the words are accepted, and before anything starts.
    fn accepts(&self, call: &Call) -> Result<(), Run> {
        let mut command = self.command();
        command.envs(call.variables.clone()).env("GLEANER_CONFIG", "absent.toml");
        let named = call.arguments.iter().position(|word| word == "--config").map_or(0..0, |at| at..at + 2);
        let run = Run::of(command.args(&call.arguments[..named.start]).args(&call.arguments[named.end..]));
        if run.code == Some(2) && run.stderr.contains("absent.toml") { Ok(()) } else { Err(run) }
    }
}

#[test]
fn the_commands_work() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for (path, document) in documents() {
        let stage = Stage::new(&document);
        for call in document.calls() {
            let fault = match call.can_run() {
                true => Some(stage.run(&call)).filter(|run| run.code != Some(0)),
                false => stage.accepts(&call).err(),
            };
            faults.extend(fault.map(|run| format!("{}: {:?}\n{}", path.display(), call.arguments, run.stderr)));
            count += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 20, "only {count} commands were found");
}

#[test]
fn a_wrong_command_line_would_be_noticed() {
    let stage = Stage::new(&Document::default());
    for (line, is_right) in [
        ("curl a | A=1 gleaner serve --listen 127.0.0.1:0 # a remark", true),
        ("claude mcp add gleaner -- /bin/gleaner --launch --headles", false),
        ("cargo run --release -- serve --listen nowhere", false),
        ("gleaner auth", false),
    ] {
        let [call] = &Call::all_in(line)[..] else { panic!("{line}") };
        assert_eq!((call.can_run(), stage.accepts(call).is_ok()), (false, is_right), "{line}");
    }
}

#[test]
fn the_links_lead_somewhere() {
    let mut faults = Vec::new();
    for (path, document) in documents() {
        for link in document.links.iter().filter(|link| url::Url::parse(link).is_err()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || Document::read(&target).anchors.contains(anchor)) {
                faults.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
