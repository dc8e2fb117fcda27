//! Names each node's state after what the node computes.
//!
//! A column is known by its origin: the table and field that it came from, and what has been
//! computed from it since. Aliases, filters, sinks and other readers do not enter, so editing
//! those keeps the state. Only nodes that would otherwise share an id are told apart by filters.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use crate::explain::Describer;
use crate::{Node, Op};

fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

struct Origin {
    columns: Vec<String>,
    /// The tables that the rows come from.
    tables: String,
    /// Everything upstream, filters included.
    history: String,
}

pub fn assign(nodes: &mut [Node]) {
    let mut origins: Vec<Origin> = vec![];
    let mut ids = vec![];
    for node in nodes.iter() {
        let inputs: Vec<_> = node.inputs.iter().map(|input| &origins[*input]).collect();
        let (what, origin) = trace(node, &inputs);
        let kind = what.split('(').next().unwrap_or_default().to_lowercase();
        let layout = |input: &usize| layout(node, &nodes[*input], &origins[*input]);
        let layouts: Vec<_> = node.inputs.iter().map(layout).collect();
        ids.push(format!("{kind}-{}", digest(&format!("{what} {}", layouts.join(" ")))));
        origins.push(origin);
    }
    let mut counts: HashMap<&str, usize> = HashMap::new();
    ids.iter().for_each(|id| *counts.entry(id).or_default() += 1);
    let mut taken: HashMap<String, usize> = HashMap::new();
    for ((node, id), origin) in nodes.iter_mut().zip(&ids).zip(&origins) {
        let id = if counts[&id[..]] > 1 { format!("{id}-{}", origin.history) } else { id.clone() };
        let copies = taken.entry(id.clone()).or_default();
        *copies += 1;
        node.state_id = if *copies > 1 { format!("{id}-{copies}") } else { id };
    }
}

/// What of an input decides how `node` stores it.
fn layout(node: &Node, input: &Node, origin: &Origin) -> String {
    if matches!(node.op, Op::Write(_)) {
        return String::new();
    }
    let columns = origin.columns.iter().zip(&input.fields);
    let columns: Vec<_> =
        columns.map(|(name, field)| format!("{name} {}", field.ty.kind)).collect();
    format!("{} {} {}", origin.tables, input.updating, columns.join(","))
}

/// What the node does, and where its output comes from.
fn trace(node: &Node, inputs: &[&Origin]) -> (String, Origin) {
    let names: Vec<_> = match &node.op {
        Op::Scan(scan) => {
            scan.read_fields().iter().map(|f| format!("{}.{}", scan.table.name, f.name)).collect()
        }
        _ => inputs.iter().flat_map(|input| input.columns.clone()).collect(),
    };
    let left_width = inputs.first().map_or(0, |input| input.columns.len());
    let describer = Describer { names: &names, left_width };
    let what = match &node.op {
        Op::Scan(scan) => format!("Scan({} {})", scan.table.name, scan.source.identity()),
        Op::Write(write) => format!("Write({} {})", write.table.name, write.sink.identity()),
        Op::Calc(calc) => {
            format!("Calc({})", calc.filter.as_ref().map(|f| describer.expr(f)).unwrap_or_default())
        }
        Op::WindowAggregate(aggregate) if aggregate.early_fire.is_some() => {
            format!("{} early", describer.op(&node.op, &[]))
        }
        op => describer.op(op, &[]),
    };
    let made = |column: usize| digest(&format!("{what} {column}"));
    let width = node.fields.len();
    let columns = match &node.op {
        Op::Scan(crate::Scan { columns, .. }) | Op::Calc(crate::Calc { columns, .. }) => {
            let name = |expr| match describer.expr(expr) {
                text if crate::exprs::is_trivial(expr) => text,
                text => digest(&text),
            };
            columns.iter().map(name).collect()
        }
        Op::Union => {
            let all =
                |n: usize| inputs.iter().map(|input| &input.columns[n][..]).collect::<String>();
            (0..width).map(|column| digest(&all(column))).collect()
        }
        op if crate::columns::passes_columns_on(op) => {
            let own = (names.len()..width).map(|column| made(column - names.len()));
            names.iter().take(width).cloned().chain(own).collect()
        }
        _ => (0..width).map(made).collect(),
    };
    let tables = match inputs {
        [] => digest(&what),
        [only] => only.tables.clone(),
        _ => digest(&inputs.iter().map(|input| &input.tables[..]).collect::<String>()),
    };
    let earlier: String = inputs.iter().map(|input| &input.history[..]).collect();
    let history = digest(&format!("{earlier} {what}"));
    (what, Origin { columns, tables, history })
}
