//! The `data` tool.

use gleaner_actors::{Call, Error};
use gleaner_distill::inspect::{Inspector, Table};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Survey;
use super::record::Record;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::Target;
use crate::tools::{Effect, Preset, Tool};

/// Gives a page's JSON-LD, tables and microdata.
#[derive(Deserialize, JsonSchema)]
pub struct Data {
    #[serde(flatten)]
    target: Target,
    kind: Option<Kind>,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    All,
    Jsonld,
    Tables,
    Microdata,
}

/// Goes through all items and all rows of tables as one sequence, so that one offset can stand anywhere in it.
struct Walk<'a> {
    record: &'a mut Record,
    /// The first that has not been taken.
    next: usize,
    /// How many there have been, taken or not.
    total: usize,
}

impl Tool for Data {
    const NAME: &str = "data";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let Data { target, kind, offset } = self;
        let wants = move |part| kind.is_none_or(|kind| kind == Kind::All || kind == part);
        let list = Survey::new(&server.settings).run(target, server, call, move |inspector, record| {
            let (mut walk, mut counts) = (Walk { record, next: offset, total: 0 }, Map::new());
            if wants(Kind::Jsonld) {
                let found = inspector.json_ld();
                if found.broken > 0 {
                    walk.record.note(format!("JSON-LD blocks that are not JSON were left out: {}.", found.broken));
                }
                counts.insert("jsonld".into(), found.items.len().into());
                walk.items("jsonld", &found.items);
            }
            if wants(Kind::Tables) {
                let tables = inspector.tables();
                counts.insert("tables".into(), tables.len().into());
                let tables: Vec<_> = tables.iter().filter_map(|table| walk.table(inspector, table)).collect();
                walk.record.set("tables", tables);
            }
            if wants(Kind::Microdata) {
                let (items, is_cut) = inspector.microdata();
                if is_cut {
                    walk.record.note("The microdata refers to itself too often to be given in full.");
                }
                counts.insert("microdata".into(), items.len().into());
                walk.items("microdata", &items);
            }
            walk.record.set("counts", counts);
            walk.record.cut_at(walk.next, walk.total);
            Ok(())
        });
        list.await
    }
}

impl Walk<'_> {
    fn items(&mut self, name: &str, items: &[Value]) {
        let taken: Vec<_> = items.iter().filter_map(|item| self.step(|record| record.fit(item))).collect();
        self.record.set(name, taken);
    }

    /// The rows that fit, under their headers. A table without rows counts as one.
    fn table(&mut self, inspector: &Inspector, table: &Table) -> Option<Value> {
        let mut listed: Option<Value> = None;
        for row in 0..table.rows.len().max(1) {
            self.step(|record| {
                let cells = (row < table.rows.len()).then(|| inspector.cells(table, row));
                match listed.as_mut().and_then(|listed| listed.get_mut("rows")?.as_array_mut()) {
                    Some(rows) => rows.push(record.fit(cells)?),
                    None => {
                        let mut start = Map::new();
                        start.extend((!table.caption.is_empty()).then(|| ("caption".into(), json!(table.caption))));
                        start.insert("headers".into(), json!(table.headers));
                        start.extend((row > 0).then(|| ("first_row".into(), row.into())));
                        start.insert("rows".into(), json!(Vec::from_iter(cells)));
                        listed = Some(record.fit(start)?);
                    }
                }
                Some(())
            });
        }
        listed
    }

    /// Counts one, and takes it if its turn has come. Once one has not fitted, no later one gets a turn.
    fn step<T>(&mut self, take: impl FnOnce(&mut Record) -> Option<T>) -> Option<T> {
        let taken = if self.total == self.next { take(self.record) } else { None };
        self.total += 1;
        self.next += usize::from(taken.is_some());
        taken
    }
}
