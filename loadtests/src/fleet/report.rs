//! A run's table, and its plot of latency against load.

use std::path::Path;

use plotters::prelude::*;

use super::agent::Verdict;
use super::crowd::Stage;
use super::service::Service;
use crate::{Outcome, results_folder};

const HEAD: &str = "| Stage | Calls/s | Right/s | p50 ms | p99 ms | Busy | Its p99 ms | Failed | Wrong | Lost | MiB |\n\
    | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |";

pub struct Report {
    name: &'static str,
    table: String,
    stages: Vec<Stage>,
    /// Of all replies, in the table or not: each one that was not right, and whether it was a render's.
    faults: Vec<(Verdict, bool)>,
}

impl Report {
    pub fn new(name: &'static str) -> Report {
        Report { name, table: String::new(), stages: Vec::new(), faults: Vec::new() }
    }

    /// Counts the replies of a stage that gets no row.
    pub fn check(&mut self, stage: &Stage) {
        let faults = stage.samples.iter().filter(|sample| sample.verdict != Verdict::Right);
        self.faults.extend(faults.map(|sample| (sample.verdict, sample.renders)));
    }

    /// Adds a row, and gives the memory that it shows.
    pub fn add(&mut self, label: String, stage: Stage, service: &Service) -> Outcome<f64> {
        let (Stage { offered, goodput, .. }, memory) = (&stage, service.usage()?.mebibytes);
        let (median, tail) = (stage.percentile(0.5), stage.percentile(0.99));
        let refusal = stage.percentile_of(Verdict::Busy, 0.99).map_or(String::new(), |time| format!("{time:.1}"));
        let [busy, failed, wrong, lost] =
            [Verdict::Busy, Verdict::Failed, Verdict::Wrong, Verdict::Lost].map(|verdict| stage.count(verdict));
        let head = if self.stages.is_empty() { format!("{HEAD}\n") } else { String::new() };
        let lines = format!(
            "{head}| {label} | {offered:.0} | {goodput:.0} | {median:.1} | {tail:.1} | {busy} | {refusal} | {failed} \
            | {wrong} | {lost} | {memory:.0} |\n"
        );
        lines.lines().for_each(|line| println!("  {line}"));
        self.table += &lines;
        self.check(&stage);
        self.stages.push(stage);
        Ok(memory)
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.stages.iter()
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.faults.iter().filter(|fault| fault.0 == verdict).count()
    }

    pub fn only_renders_failed(&self) -> bool {
        !self.faults.contains(&(Verdict::Failed, false))
    }

    /// Writes both files, and says whether no reply was wrong or lost.
    pub fn write(&self) -> Outcome {
        let folder = results_folder()?;
        std::fs::write(folder.join(self.name).with_extension("md"), &self.table)?;
        self.plot(&folder.join(self.name).with_extension("svg"))?;
        println!("  wrote target/loadtests/{0}.md and {0}.svg", self.name);
        Ok(self.count(Verdict::Wrong) + self.count(Verdict::Lost) == 0)
    }

    fn plot(&self, path: &Path) -> Outcome<()> {
        let points = |verdict, share| {
            let points = self.stages().filter_map(|it| Some((it.offered, it.percentile_of(verdict, share)?)));
            let mut points = Vec::from_iter(points);
            points.sort_by(|left, right| left.0.total_cmp(&right.0));
            points
        };
        let lines = [
            ("p99", points(Verdict::Right, 0.99), RGBColor(213, 94, 0)),
            ("p50", points(Verdict::Right, 0.5), RGBColor(0, 114, 178)),
            ("p99 of busy", points(Verdict::Busy, 0.99), RGBColor(110, 110, 110)),
        ];
        let range = |part: fn(&(f64, f64)) -> f64| {
            let values = || lines.iter().flat_map(|(_, points, _)| points).map(part);
            (values().fold(1e9, f64::min) / 1.3..values().fold(1.0, f64::max) * 1.3).log_scale()
        };
        let area = SVGBackend::new(path, (720, 400)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(range(|point| point.0), range(|point| point.1))?;
        let (whole, font) = (|value: &f64| format!("{value:.0}"), ("sans-serif", 16));
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("Calls a second").y_desc("Latency in ms").label_style(font).light_line_style(BLACK.mix(0.04));
        // The others would overlap.
        let sparse = |value: &f64| Some(whole(value)).filter(|it| it.starts_with(['1', '2', '5'])).unwrap_or_default();
        mesh.x_label_formatter(&sparse).y_label_formatter(&whole).draw()?;
        for (name, points, colour) in lines.into_iter().filter(|(_, points, _)| !points.is_empty()) {
            let style = colour.filled().stroke_width(2);
            let sample = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
            chart.draw_series(LineSeries::new(points, style).point_size(3))?.label(name).legend(sample);
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperLeft).label_font(font).background_style(WHITE).draw()?;
        Ok(area.present()?)
    }
}
