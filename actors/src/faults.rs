//! Lets a test make an actor panic. Without the feature `faults`, which only `cargo test` turns on, it is nothing.

/// Panics if a file named `actor` is in the folder `GLEANER_TEST_FAULTS`, and removes that file.
#[cfg(feature = "faults")]
pub fn strike(actor: &str) {
    use std::path::PathBuf;
    use std::sync::LazyLock;

    static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| Some(std::env::var_os("GLEANER_TEST_FAULTS")?.into()));
    if FOLDER.as_ref().is_some_and(|folder| std::fs::remove_file(folder.join(actor)).is_ok()) {
        panic!("a test struck the {actor}");
    }
}

#[cfg(not(feature = "faults"))]
pub fn strike(_actor: &str) {}
