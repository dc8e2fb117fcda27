//! Runs scripts against connectors that can be planned with and never opened.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use weir_core::connector::{
    ChangelogMode, Connectors, MetadataColumn, ReaderContext, Sink, SinkEncoder, Source,
    SourceReader, TableSpec, Writer, WriterContext,
};
use weir_core::options::Options;
use weir_core::{Diagnostic, Result, TypeKind};
use weir_sql::{Outcome, Session};

/// A table's `changelog` option is `retract` or `upsert`, if it has more than inserts.
struct Described(TableSpec);

struct Describing;

impl Connectors for Describing {
    fn source(&self, table: &TableSpec) -> Result<Arc<dyn Source>> {
        Ok(Arc::new(Described(table.clone())))
    }

    fn sink(&self, table: &TableSpec) -> Result<Arc<dyn Sink>> {
        Ok(Arc::new(Described(table.clone())))
    }

    fn results(&self, table: &TableSpec, _: bool) -> Result<Arc<dyn Sink>> {
        self.sink(table)
    }
}

fn never_opened<T>() -> Result<T> {
    Err(Diagnostic::internal("planning opened a connector"))
}

impl Source for Described {
    fn identity(&self) -> String {
        self.0.name.clone()
    }

    fn changelog(&self) -> ChangelogMode {
        match (self.0.options.get("changelog"), self.0.options.get("connector")) {
            (Some("upsert"), _) => ChangelogMode::Upsert,
            (Some("retract"), _) | (_, Some("print")) => ChangelogMode::Retract,
            _ => ChangelogMode::InsertOnly,
        }
    }

    fn is_bounded(&self) -> bool {
        self.0.options.get("endless").is_none()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        vec![MetadataColumn { key: "timestamp".into(), ty: TypeKind::TimestampLtz(3).nullable() }]
    }

    fn open(&self, _: ReaderContext) -> Result<Box<dyn SourceReader>> {
        never_opened()
    }
}

impl Sink for Described {
    fn identity(&self) -> String {
        Source::identity(self)
    }

    fn accepts(&self) -> ChangelogMode {
        self.changelog()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        Source::metadata(self)
    }

    fn encoder(&self, _: &[String]) -> Result<Box<dyn SinkEncoder>> {
        never_opened()
    }

    fn open(&self, _: WriterContext) -> Result<Writer> {
        never_opened()
    }
}

/// Each statement's outcome, with its text if it could be parsed.
pub fn run(name: &str, script: &str) -> Vec<(String, Result<Outcome>)> {
    let config = Options::from_iter([("table.local-time-zone", "UTC")]);
    let mut session = Session::new(Arc::new(Describing), config);
    let run = |statement: Result<weir_sql::Statement>| match statement {
        Ok(statement) => {
            let span = statement.span();
            (span.file().masked_text()[span.bytes()].to_owned(), session.execute(&statement))
        }
        Err(error) => (String::new(), Err(error)),
    };
    weir_sql::parse(name, script).into_iter().map(run).collect()
}

pub fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(weir_sql::STACK_BYTES).spawn(test);
    if let Err(panic) = thread.unwrap().join() {
        std::panic::resume_unwind(panic);
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Every `.sql` file under a folder of the repository, with its text.
pub fn scripts(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = std::fs::read_dir(repository().join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let within = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "sql" => {
            vec![(path.clone(), std::fs::read_to_string(path).unwrap())]
        }
        _ if path.is_dir() => scripts(&path),
        _ => vec![],
    };
    paths.into_iter().flat_map(within).collect()
}

/// Whether the file has this text. `WEIR_BLESS=1` writes it there.
pub fn is_current(path: &Path, text: &str) -> bool {
    if std::env::var_os("WEIR_BLESS").is_some() {
        std::fs::write(path, text).unwrap();
    }
    std::fs::read_to_string(path).is_ok_and(|stored| stored == text)
}
