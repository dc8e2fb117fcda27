//! `VALUES`, as a source like any other.

use std::sync::Arc;

use weir_core::connector::*;
use weir_core::{Changes, ColumnBuilder, Diagnostic, Result};
use weir_expr::Expr;
use weir_plan::{Node, Op, Scan};

const SPLIT: &str = "values";

pub fn as_scan(node: &Node) -> Result<Scan> {
    let rows = match &node.op {
        Op::Scan(scan) => return Ok(scan.clone()),
        Op::Values(rows) => rows,
        other => return Err(Diagnostic::internal(format!("{other:?} is no source"))),
    };
    let fields = || node.fields.iter().enumerate();
    let columns = fields()
        .map(|(index, field)| ColumnBuilder::array(&field.ty, rows.iter().map(|row| &row[index])));
    let table = TableSpec {
        name: "VALUES".into(),
        columns: node.fields.clone(),
        primary_key: None,
        partitioned_by: vec![],
        options: Default::default(),
        time_zone: jiff::tz::TimeZone::UTC,
        span: None,
    };
    Ok(Scan {
        table: Arc::new(table),
        source: Arc::new(Values(Changes::inserts(columns.collect::<Result<_>>()?, rows.len()))),
        request: ReadRequest { columns: node.fields.clone(), metadata: vec![] },
        columns: fields().map(|(index, field)| Expr::column(index, field.ty.clone())).collect(),
        watermark: None,
    })
}

struct Values(Changes);

impl Source for Values {
    fn identity(&self) -> String {
        SPLIT.into()
    }

    fn changelog(&self) -> ChangelogMode {
        ChangelogMode::InsertOnly
    }

    fn is_bounded(&self) -> bool {
        true
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        vec![]
    }

    fn open(&self, context: ReaderContext) -> Result<Box<dyn SourceReader>> {
        let is_done = context.restored.is_some_and(|positions| positions.contains_key(SPLIT));
        let is_owner = context.worker == 0;
        Ok(Box::new(Reader { is_owner, unread: (is_owner && !is_done).then(|| self.0.clone()) }))
    }
}

struct Reader {
    is_owner: bool,
    unread: Option<Changes>,
}

impl SourceReader for Reader {
    fn poll(&mut self, _: usize, events: &mut Vec<SourceEvent>) -> Result<NextPoll> {
        events.extend(self.unread.take().map(|changes| SourceEvent::Rows {
            runs: vec![(SPLIT.into(), changes.len())],
            decoded: Decoded { changes, rejected: vec![] },
        }));
        Ok(NextPoll::Finished)
    }

    fn positions(&self) -> Positions {
        (self.is_owner && self.unread.is_none())
            .then(|| (SPLIT.into(), "read".into()))
            .into_iter()
            .collect()
    }

    fn progress(&self) -> ReadProgress {
        ReadProgress::default()
    }
}
