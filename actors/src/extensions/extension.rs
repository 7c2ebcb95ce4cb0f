//! One extension: its package, and the rules and content scripts that are in force.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gleaner_addons::rules::RuleSet;
use gleaner_addons::{ContentScript, Package, PackageError, Ruleset, RunAt, World};
use gleaner_dom::style::Sheet;
use gleaner_policy::match_pattern::MatchPattern;
use gleaner_wire::{self as wire, ExtensionId, Injection, Moment, Role};
use parking_lot::{Mutex, RwLock};
use tokio::sync::oneshot;
use url::Url;

use super::background::Background;
use crate::{Config, Error, filter_lists};

const MOST_EXTENSIONS: usize = 64;

pub struct Extension {
    pub index: ExtensionId,
    pub package: Package,
    pub background: Background,
    hosts: Vec<MatchPattern>,
    declared: Vec<Arc<Script>>,
    pub registered: RwLock<Vec<Arc<Script>>>,
    /// The static sets that are enabled, and `_dynamic` and `_session`.
    pub rules: RwLock<Arc<[Arc<RuleSet>]>>,
    /// Whether its content scripts may use `storage.session`.
    pub shares_session: AtomicBool,
    /// Closes when the last use of its storage has ended.
    pub last_turn: Mutex<Option<oneshot::Receiver<()>>>,
}

/// A content script with its files read.
pub struct Script {
    entry: ContentScript,
    pub sheets: Vec<Arc<Sheet>>,
    pub code: Option<wire::ContentScript>,
}

/// Those of `--extension`, then those in `--extensions-dir` by name.
pub fn open_all(config: &Config) -> Result<Vec<Arc<Extension>>, Error> {
    let mut paths = config.addons.extensions.clone();
    if let Some(folder) = &config.addons.extensions_dir {
        paths.extend(listed(folder).map_err(|error| {
            let cause = format!("--extensions-dir {} cannot be read ({error})", folder.display());
            Error::bad_input(cause, "give a folder that holds extensions")
        })?);
    }
    if config.render.disable_js && (!paths.is_empty() || config.addons.extensions_dir.is_some()) {
        return Err(Error::bad_input(
            "extensions cannot run under --disable-js",
            "drop one of them, or use --filter-list",
        ));
    } else if paths.len() > MOST_EXTENSIONS {
        return Err(Error::bad_input(format!("there are more than {MOST_EXTENSIONS} extensions"), "load fewer"));
    }
    let language = config.fetch.accept_language.split([',', ';']).next().unwrap_or_default().trim();
    let unusable = |error: PackageError| {
        Error::bad_input(
            format!("the extension at {error}"),
            "mend it, or give a folder, .zip, .xpi or .crx with a manifest.json",
        )
    };
    let mut all: Vec<Arc<Extension>> = Vec::new();
    for path in paths {
        let package = Package::open(&path, language).map_err(unusable)?;
        if all.iter().all(|it| it.package.id != package.id) {
            all.push(Arc::new(Extension::new(all.len() as ExtensionId, package).map_err(unusable)?));
        }
    }
    Ok(all)
}

/// Other files, such as a README, are passed over.
fn listed(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_archive = |path: &Path| {
        path.extension().is_some_and(|own| ["zip", "xpi", "crx"].iter().any(|it| own.eq_ignore_ascii_case(it)))
    };
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| if path.is_dir() { path.join("manifest.json").exists() } else { is_archive(path) });
    paths.sort();
    if paths.is_empty() {
        tracing::warn!(folder = %folder.display(), "--extensions-dir holds no extension");
    }
    Ok(paths)
}

impl Extension {
    fn new(index: ExtensionId, package: Package) -> Result<Extension, PackageError> {
        let manifest = &package.manifest;
        let declared = manifest.content_scripts.iter().map(|entry| Script::read(index, &package, entry.clone()));
        let enabled = manifest.rulesets().iter().filter(|ruleset| ruleset.enabled);
        Ok(Extension {
            index,
            background: Background::new(!manifest.background.files().is_empty()),
            hosts: manifest.hosts(),
            declared: declared.collect::<Result<_, _>>()?,
            registered: RwLock::default(),
            rules: RwLock::new(enabled.map(|ruleset| read_ruleset(&package, ruleset)).collect::<Result<_, _>>()?),
            shares_session: AtomicBool::new(false),
            last_turn: Mutex::default(),
            package,
        })
    }

    pub fn has_background(&self) -> bool {
        !self.package.manifest.background.files().is_empty()
    }

    pub fn role(&self) -> Role {
        let background = &self.package.manifest.background;
        let worker = background.service_worker.as_ref().map(|path| (self.package.url(path), background.is_module()));
        Role::Background { worker }
    }

    /// Whether its manifest asks for `url`'s host.
    pub fn has_access(&self, url: &Url) -> bool {
        self.hosts.iter().any(|pattern| pattern.matches_origin(url))
    }

    /// Those for the document at `url`. `framer` is the page around it, if it is in a frame.
    pub fn content_scripts(&self, url: &Url, framer: Option<&Url>) -> Vec<Arc<Script>> {
        let registered = self.registered.read();
        let registered = registered.iter().filter(|_| self.has_access(framer.unwrap_or(url)));
        self.declared.iter().chain(registered).filter(|script| script.entry.is_for(url, framer)).cloned().collect()
    }
}

impl Script {
    pub fn read(extension: ExtensionId, package: &Package, entry: ContentScript) -> Result<Arc<Script>, PackageError> {
        let sheet = |path: &String| package.css(path).map_err(|error| package.error(path, error));
        let sheets = entry.css.iter().map(|path| Ok(Arc::new(Sheet::imposed(&sheet(path)?))));
        let injection =
            Injection { scripts: sources(package, &entry.js)?, is_in_main_world: entry.world == World::Main };
        let code =
            (!entry.js.is_empty()).then(|| wire::ContentScript { extension, moment: moment(entry.run_at), injection });
        Ok(Arc::new(Script { sheets: sheets.collect::<Result<_, _>>()?, code, entry }))
    }
}

pub fn moment(run_at: RunAt) -> Moment {
    match run_at {
        RunAt::DocumentStart => Moment::Start,
        RunAt::DocumentEnd => Moment::End,
        RunAt::DocumentIdle => Moment::Idle,
    }
}

/// The address and the text of each file.
pub fn sources(package: &Package, paths: &[String]) -> Result<Vec<(String, String)>, PackageError> {
    let text = |path: &String| package.text(path).map_err(|error| package.error(path, error));
    paths.iter().map(|path| Ok((package.url(path).into(), text(path)?))).collect()
}

pub fn read_ruleset(package: &Package, Ruleset { id, path, .. }: &Ruleset) -> Result<Arc<RuleSet>, PackageError> {
    let text = package.text(path).map_err(|error| package.error(path, error))?;
    let (set, tally) = RuleSet::parse(id, &text).map_err(|error| package.error(path, error))?;
    filter_lists::log(&package.path.join(path.trim_start_matches('/')), &tally);
    Ok(Arc::new(set))
}
