//! Sources and sinks, one folder for each connector. They know neither planner nor runtime.

mod common;
mod console;
mod datagen;
mod filesystem;
mod kafka;

use std::sync::Arc;

use weir_core::connector::{Connectors, Sink, Source, TableSpec};
use weir_core::options::{OptionReader, reference_table};
use weir_core::{Diagnostic, Result, nearest};

use common::CommonOptions;
use kafka::Flavour;

const NAMES: [&str; 6] = ["kafka", "upsert-kafka", "filesystem", "datagen", "print", "blackhole"];

/// The connectors that come with Weir.
pub struct Builtin;

impl Connectors for Builtin {
    fn source(&self, table: &TableSpec) -> Result<Arc<dyn Source>> {
        build(table, "read", |name, options| {
            Ok(Some(match name {
                "kafka" => kafka::source(table, Flavour::Plain, options)?,
                "upsert-kafka" => kafka::source(table, Flavour::Upsert, options)?,
                "filesystem" => filesystem::source(table, options)?,
                "datagen" => datagen::source(table, options)?,
                _ => return Ok(None),
            }))
        })
    }

    fn sink(&self, table: &TableSpec) -> Result<Arc<dyn Sink>> {
        build(table, "written", |name, options| {
            Ok(Some(match name {
                "kafka" => kafka::sink(table, Flavour::Plain, options)?,
                "upsert-kafka" => kafka::sink(table, Flavour::Upsert, options)?,
                "filesystem" => filesystem::sink(table, options)?,
                "print" => console::print(table, options)?,
                "blackhole" => console::blackhole(),
                _ => return Ok(None),
            }))
        })
    }

    fn results(&self, table: &TableSpec, updating: bool) -> Result<Arc<dyn Sink>> {
        Ok(console::results(table, updating))
    }
}

/// Makes a source or a sink with `make`, and refuses the options that it did not ask for.
fn build<T>(
    table: &TableSpec,
    use_of_table: &str,
    make: impl FnOnce(&str, &mut OptionReader<'_>) -> Result<Option<T>>,
) -> Result<T> {
    let checked = || {
        let mut options = OptionReader::new(&table.options);
        let name: String = options.value("", &["connector"], None)?;
        options.read::<CommonOptions>("")?;
        common::refuse_alignment(&options)?;
        let Some(made) = make(&name, &mut options)? else {
            return Err(refusal(&name, use_of_table).at(table.options.span("connector")));
        };
        options.finish().map(|()| made)
    };
    checked()
        .map_err(|error| error.context(format!("table `{}`", table.name)).at(table.span.clone()))
}

fn refusal(connector: &str, use_of_table: &str) -> Diagnostic {
    if NAMES.contains(&connector) {
        return Diagnostic::new(format!("a `{connector}` table cannot be {use_of_table}"));
    }
    Diagnostic::unsupported(format!("connector `{connector}`")).hint(
        match nearest(connector, NAMES) {
            Some(name) => format!("Did you mean `{name}`?"),
            None => format!("The connectors are: {}.", NAMES.join(", ")),
        },
    )
}

/// The generated tables of the manual, in Markdown, by name.
pub fn reference() -> Vec<(&'static str, String)> {
    let sets = [
        common::reference(),
        console::reference(),
        datagen::reference(),
        filesystem::reference(),
        kafka::reference(),
        weir_formats::reference(),
    ];
    let tables = sets.into_iter().flatten();
    let tables = tables.map(|(name, prefix, options)| (name, reference_table(prefix, &options)));
    tables.chain([("kafka-properties", kafka::properties_table())]).collect()
}
