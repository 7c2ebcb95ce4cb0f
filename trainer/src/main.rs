//! Trains the model that finds a page's main content, or cross-validates it. See `docs/extraction.md`.

mod align;
mod boost;
mod corpus;
mod fit;
mod lexicon;
mod metadata;
mod scores;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use gleaner_distill::training::Model;

use crate::corpus::Example;
use crate::scores::Score;

/// Trains the model that finds a page's main content, and prints its scores.
#[derive(Parser)]
struct Arguments {
    /// Folders of labelled pages: `ID.html` in UTF-8, and `ID.json` with `url`, `type` and `text`.
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// Write the model, fitted to all the pages, to this file.
    #[arg(long, value_name = "FILE", required_unless_present = "folds")]
    out: Option<PathBuf>,
    /// Split the sites into this many folds, and score each by a model fitted to the others.
    #[arg(long, value_parser = clap::value_parser!(u64).range(2..=20))]
    folds: Option<u64>,
    /// List this many of the pages that score worst.
    #[arg(long, default_value_t = 0, value_name = "COUNT")]
    worst: usize,
    /// The same seed and pages give the same model.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error [bad_input]: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let examples = corpus::load(&arguments.folders)?;
    if let Some(folds) = arguments.folds {
        let mut all = Vec::new();
        for fold in 0..folds {
            let (held_out, rest): (Vec<_>, Vec<_>) = examples.iter().partition(|example| example.fold(folds) == fold);
            all.extend(score(&fit::fit(&rest, arguments.seed), held_out));
        }
        scores::print("cross-validated", &all, arguments.worst);
    }
    if let Some(out) = &arguments.out {
        let model = fit::fit(&Vec::from_iter(&examples), arguments.seed);
        std::fs::write(out, &model).map_err(|error| format!("cannot write {}: {error}", out.display()))?;
        scores::print("fitted", &score(&model, &examples), arguments.worst);
        metadata::print(&examples);
    }
    Ok(())
}

fn score<'a>(model: &[u8], examples: impl IntoIterator<Item = &'a Example>) -> Vec<Score<'a>> {
    let model = Model::new(model).expect("a fitted model is whole");
    examples.into_iter().map(|example| Score::of(&model, example)).collect()
}
