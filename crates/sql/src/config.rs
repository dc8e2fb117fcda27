//! The session settings that planning applies.

use std::time::Duration;

use weir_core::options::{OptionReader, Options};
use weir_core::{Diagnostic, Result, option_enum, options};
use weir_expr::Context;
use weir_plan::Builder;

options! {
    pub struct TableConfig {
        /// `batch` needs bounded input. It gives only final rows, and no row is late.
        "execution.runtime-mode" => runtime_mode: RuntimeMode = "streaming",
        /// The zone of `TIMESTAMP_LTZ` values and their windows. `default` is the machine's.
        "table.local-time-zone" => time_zone: String = "default",
        /// How long the state of an unchanged key is kept. Zero is for ever.
        "table.exec.state.ttl" => state_ttl: Duration = "0 ms",
        /// How long a quiet partition may hold the watermark. Zero is for ever.
        "table.exec.source.idle-timeout" => idle_timeout: Duration = "0 ms",
        /// Counts a repeated change once, in changelog tables with a primary key.
        "table.exec.source.cdc-events-duplicate" => cdc_events_duplicate: bool = "false",
        /// Shows the results of windows that are still open.
        "table.exec.emit.early-fire.enabled" => early_fire: bool = "false",
        /// How often open windows are shown. Zero is after every row.
        "table.exec.emit.early-fire.delay" => early_fire_delay: Option<Duration>,
        /// What happens to a row with NULL for a `NOT NULL` column.
        "table.exec.sink.not-null-enforcer" => not_null: NotNullEnforcer = "ERROR",
        /// What happens to text or bytes that do not fit their column's length. `IGNORE` only casts values of another type.
        "table.exec.sink.type-length-enforcer" => length: LengthEnforcer = "IGNORE",
        /// When an upsert sink remembers all rows of a key. `AUTO`: if its key is not the query's.
        "table.exec.sink.upsert-materialize" => materialize: Materialize = "AUTO",
        /// In batch mode, the `LIMIT` of an `ORDER BY` that has none. Negative is no limit.
        "table.exec.sort.default-limit" => default_limit: i64 = "-1",
        /// Allows the `OPTIONS` hint.
        "table.dynamic-table-options.enabled" => options_hint: bool = "true",
        /// The virtual metadata columns that `SELECT *` leaves out.
        "table.column-expansion-strategy" => expansion: Vec<Expansion> = "",
        /// The catalog that a session starts in. Not for `SET`.
        "table.builtin-catalog-name" => catalog: String = "default_catalog",
        /// The database that a session starts in. Not for `SET`.
        "table.builtin-database-name" => database: String = "default_database",
        /// Only the default is supported.
        "table.sql-dialect" => dialect: String = "default",
        /// Casts as before Flink 1.15: one that fails gives NULL.
        "table.exec.legacy-cast-behaviour" => legacy_casts: Switch = "DISABLED",
        /// Only the default is supported.
        "table.legacy-nested-row-nullability" => legacy_rows: bool = "false",
        /// Only the default is supported.
        "table.exec.sink.nested-constraint-enforcer" => nested_enforcer: String = "IGNORE",
        /// Only the default is supported.
        "table.exec.emit.late-fire.enabled" => late_fire: bool = "false",
        /// Only the default is supported.
        "table.exec.emit.allow-lateness" => lateness: Duration = "0 ms",
    }
}

option_enum! {
    pub enum RuntimeMode { "streaming" => Streaming, "batch" => Batch }
}

option_enum! {
    pub enum Switch { "ENABLED" => Enabled, "DISABLED" => Disabled }
}

option_enum! {
    pub enum NotNullEnforcer { "ERROR" => Error, "DROP" => Drop }
}

option_enum! {
    pub enum LengthEnforcer { "IGNORE" => Ignore, "TRIM_PAD" => TrimPad, "ERROR" => Error }
}

option_enum! {
    pub enum Materialize { "NONE" => Never, "AUTO" => Auto, "FORCE" => Always }
}

option_enum! {
    pub enum Expansion {
        "EXCLUDE_DEFAULT_VIRTUAL_METADATA_COLUMNS" => ExcludeDefault,
        "EXCLUDE_ALIASED_VIRTUAL_METADATA_COLUMNS" => ExcludeAliased,
    }
}

impl TableConfig {
    /// Reads the keys that it declares, and refuses the values that Weir cannot honour.
    pub fn new(options: &Options) -> Result<Self> {
        let config: Self = OptionReader::new(options).read("")?;
        let differs = |value: &str, default| !value.trim().eq_ignore_ascii_case(default);
        let changed = [
            ("table.sql-dialect", differs(&config.dialect, "default")),
            ("table.legacy-nested-row-nullability", config.legacy_rows),
            (
                "table.exec.sink.nested-constraint-enforcer",
                differs(&config.nested_enforcer, "IGNORE"),
            ),
            ("table.exec.emit.late-fire.enabled", config.late_fire),
            ("table.exec.emit.allow-lateness", !config.lateness.is_zero()),
        ];
        if let Some((key, _)) = changed.into_iter().find(|(_, changed)| *changed) {
            let setting = format!("'{key}' = '{}'", options.get(key).unwrap_or_default());
            let hint = "It would change results, so it cannot be ignored. Remove the setting.";
            return Err(Diagnostic::unsupported(setting).at(options.span(key)).hint(hint));
        }
        config.context().map_err(|error| error.at(options.span("table.local-time-zone")))?;
        Ok(config)
    }

    fn context(&self) -> Result<Context> {
        let time_zone = match self.time_zone.as_str() {
            "default" => jiff::tz::TimeZone::system(),
            name => weir_expr::time_zone(name)?,
        };
        Ok(Context { time_zone })
    }

    pub(crate) fn builder(&self) -> Result<Builder> {
        if self.early_fire && self.early_fire_delay.is_none() {
            return Err(Diagnostic::new("early firing is enabled, but has no delay")
                .hint("Add SET 'table.exec.emit.early-fire.delay' = '1 min'."));
        }
        Ok(Builder {
            context: self.context()?,
            batch: self.runtime_mode == RuntimeMode::Batch,
            state_ttl: self.state_ttl,
            repeated_changes: self.cdc_events_duplicate,
            early_fire: self.early_fire_delay.filter(|_| self.early_fire),
        })
    }
}
