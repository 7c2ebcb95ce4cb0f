//! The checks that need no running server.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gleaner_actors::{Browser, Ready, find_chrome_program, find_state_dir, try_worker};
use rustls_platform_verifier::Verifier;
use url::{Position, Url};

use super::Finding;
use crate::settings::BrowserSettings;

pub async fn sandbox(patience: Duration) -> Finding {
    match tokio::time::timeout(patience, try_worker()).await.unwrap_or_else(|late| Err(late.into())) {
        Ok(Ready { seccomp: true, landlock: true }) => Finding::Works("seccomp and Landlock".into()),
        Ok(Ready { seccomp: true, .. }) => Finding::Works("seccomp; this kernel has no Landlock".into()),
        Ok(_) if cfg!(target_os = "linux") => Finding::broken(
            "seccomp is not available, so only a process boundary confines scripts",
            "use an x86-64 or AArch64 kernel and a container that allow seccomp filters",
        ),
        Ok(_) => Finding::Absent("outside Linux, only a process boundary confines scripts".into()),
        Err(error) => Finding::broken(
            format!("a worker did not start ({error})"),
            "let gleaner run its own file, and check the limits on processes and memory",
        ),
    }
}

pub fn state_folder(chosen: Option<&Path>) -> Finding {
    let Some(folder) = find_state_dir(chosen).and_then(|it| std::path::absolute(it).ok()) else {
        return Finding::broken("there is no folder for state", "name one with --state-dir");
    };
    // It is made on first need, and a check leaves nothing behind.
    let nearest = folder.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&folder);
    match tempfile::tempfile_in(nearest) {
        Ok(_) => Finding::Works(folder.display().to_string()),
        Err(error) => Finding::broken(
            format!("{} cannot be written ({})", folder.display(), error.kind()),
            "name another folder with --state-dir",
        ),
    }
}

/// The server refuses to start with a `ca_file` that holds no certificate.
pub fn certificates(ca_file: Option<&Path>) -> Finding {
    #[expect(deprecated, reason = "it is the provider that the fetcher uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    match (Verifier::new(provider), ca_file.map(Path::display)) {
        (Ok(_), None) => Finding::Works("the system's".into()),
        (Ok(_), Some(file)) => Finding::Works(format!("the system's, and {file}")),
        (Err(_), Some(file)) => Finding::Works(format!("only {file}")),
        (Err(_), None) => Finding::broken(
            "the system has no root certificates, so HTTPS cannot work",
            "install ca-certificates, or pass --ca-file",
        ),
    }
}

/// Whether `--launch` would find a program. A Chrome that is running is `--check`'s business.
pub fn chrome(settings: &BrowserSettings) -> Finding {
    let named = settings.executable_path.as_deref();
    match find_chrome_program(named) {
        Some(program) => Finding::Works(program.display().to_string()),
        None if settings.launch || named.is_some() => Finding::broken(
            format!("{} was not found", named.unwrap_or("Chrome".as_ref()).display()),
            "install Chrome, Chromium, Edge or Brave, or name it with --executable-path",
        ),
        None => Finding::Absent("not on PATH; only --launch needs it".into()),
    }
}

/// Those that requests take by default. The server refuses to start with one that makes no sense.
pub fn proxies(browser: &Browser) -> Finding {
    let proxy_for = |site: &str| browser.proxy_for(&site.parse().ok()?);
    let address = |proxy: Url| proxy[Position::BeforeHost..Position::AfterPort].to_owned();
    let mut shown =
        Vec::from_iter(["https://example.com", "http://example.com"].into_iter().filter_map(proxy_for).map(address));
    shown.dedup();
    match shown[..] {
        [] => Finding::Absent("connections are direct".into()),
        _ => Finding::Works(format!("{} (not contacted)", shown.join(", "))),
    }
}
