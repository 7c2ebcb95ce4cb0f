//! The medians as a table, and the times as a plot.

use std::path::Path;
use std::time::Duration;

use plotters::prelude::*;

use super::contender::Contender;
use crate::{Outcome, median, milliseconds, results_folder};

/// A slow server gets no more samples in a row once they add up to this.
const MOST_MILLISECONDS: f64 = 3000.0;

const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(110, 110, 110)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Milliseconds,
    Mebibytes,
    PerSecond,
    Count,
}

#[derive(Default)]
pub struct Table(Vec<Row>);

struct Row {
    name: String,
    unit: Unit,
    samples: [Vec<f64>; Contender::ALL.len()],
}

impl Row {
    fn median(&self, contender: Contender) -> Option<f64> {
        let samples = &self.samples[contender as usize];
        (!samples.is_empty()).then(|| median(samples.clone()))
    }

    fn markdown(&self) -> String {
        let cell = |contender| match self.median(contender) {
            Some(value) => format!("{value:.*}", usize::from(value < 100.0 && self.unit != Unit::Count)),
            None => "–".to_owned(),
        };
        let unit = [", ms", ", MiB", ", a second", ""][self.unit as usize];
        format!("| {}{unit} | {} |\n", self.name, Contender::ALL.map(cell).join(" | "))
    }
}

impl Table {
    pub fn add(&mut self, name: &str, unit: Unit, contender: Contender, sample: f64) {
        let row = match self.0.iter().position(|row| row.name == name) {
            Some(index) => &mut self.0[index],
            None => self.0.push_mut(Row { name: name.to_owned(), unit, samples: Default::default() }),
        };
        row.samples[contender as usize].push(sample);
    }

    pub fn add_time(&mut self, name: &str, contender: Contender, time: Duration) {
        self.add(name, Unit::Milliseconds, contender, milliseconds(time));
    }

    pub fn wants_more(&self, name: &str, contender: Contender) -> bool {
        let samples = self.0.iter().filter(|row| row.name == name).flat_map(|row| &row.samples[contender as usize]);
        samples.sum::<f64>() < MOST_MILLISECONDS
    }

    /// In every row but the counts.
    pub fn is_led_by(&self, leader: Contender) -> bool {
        self.0.iter().filter(|row| row.unit != Unit::Count).all(|row| {
            let cost = |contender| row.median(contender).map(|it| if row.unit == Unit::PerSecond { -it } else { it });
            Contender::ALL.into_iter().filter_map(cost).all(|theirs| cost(leader).is_some_and(|own| own <= theirs))
        })
    }

    pub fn write(&self) -> Outcome<()> {
        let names = Contender::ALL.map(Contender::name);
        let head = format!("| | {} |\n{}|\n", names.join(" | "), "| --- ".repeat(names.len() + 1));
        let table = head + &String::from_iter(self.0.iter().map(Row::markdown));
        table.lines().for_each(|line| println!("  {line}"));
        std::fs::write(results_folder()?.join("side-by-side.md"), table)?;
        self.plot(&results_folder()?.join("side-by-side.svg"))?;
        println!("  wrote target/loadtests/side-by-side.md and side-by-side.svg");
        Ok(())
    }

    fn plot(&self, path: &Path) -> Outcome<()> {
        let rows = Vec::from_iter(self.0.iter().rev().filter(|row| row.unit == Unit::Milliseconds));
        let times = || rows.iter().flat_map(|row| Contender::ALL.into_iter().filter_map(|it| row.median(it)));
        let range = times().fold(1e9, f64::min) / 1.5..times().fold(1.0, f64::max) * 1.5;
        let area = SVGBackend::new(path, (760, 420)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(190)
            .build_cartesian_2d(range.log_scale(), -1..rows.len() as i32)?;
        let name = |&index: &i32| rows.get(index as usize).map_or(String::new(), |row| row.name.clone());
        let (whole, font) = (|value: &f64| format!("{value:.0}"), ("sans-serif", 16));
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("Milliseconds").label_style(font).y_labels(rows.len() + 2).light_line_style(BLACK.mix(0.04));
        mesh.x_label_formatter(&whole).y_label_formatter(&name).draw()?;
        for (contender, colour) in Contender::ALL.into_iter().zip(COLOURS) {
            let points = rows.iter().zip(0..).filter_map(|(row, index)| Some((row.median(contender)?, index)));
            let series = chart.draw_series(points.map(|point| Circle::new(point, 6, colour.filled())))?;
            series.label(contender.name()).legend(move |(x, y)| Circle::new((x + 10, y), 6, colour.filled()));
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerRight).label_font(font).background_style(WHITE).draw()?;
        Ok(area.present()?)
    }
}
