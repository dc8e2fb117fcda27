//! A retraction must carry the row that it removes, but `NOW()` or `RAND()` would give it other
//! values than the row had. So such rows are remembered by key, and retracted from memory.

use std::collections::HashMap;

use weir_core::Result;
use weir_expr::Expr;

use crate::rel::{RelId, readers, transform};
use crate::{Builder, Calc, Op, Rel};

pub fn varies(rel: &Rel) -> bool {
    matches!(&rel.op, Op::Calc(calc) if !calc.columns.iter().chain(&calc.filter).all(Expr::is_deterministic))
}

pub fn make_retractions_match(builder: &Builder, roots: &[Rel]) -> Result<Vec<Rel>> {
    let readers = readers(roots);
    transform(roots, |rel, inputs: Vec<Rel>| {
        Ok(match &rel.op {
            Op::Calc(calc)
                if varies(rel)
                    && builder.updates(rel)
                    && (calc.filter.as_ref().is_some_and(|filter| !filter.is_deterministic())
                        || !only_keys_matter(rel, &readers)) =>
            {
                remembered(builder, rel, calc, &inputs[0])
            }
            _ => rel.with_inputs(inputs),
        })
    })
}

fn only_keys_matter(rel: &Rel, readers: &HashMap<RelId, Vec<Rel>>) -> bool {
    readers[&rel.id()].iter().all(|reader| match &reader.op {
        Op::Upsert { unique, .. } => *unique,
        Op::Calc(Calc { filter: None, .. }) => only_keys_matter(reader, readers),
        _ => false,
    })
}

fn remembered(builder: &Builder, rel: &Rel, calc: &Calc, input: &Rel) -> Rel {
    let (input, key) = match input.keys.first() {
        Some(key) => (input.clone(), key.clone()),
        None => (builder.numbered(input), (0..=input.width()).collect()),
    };
    let remember = |columns: Vec<Expr>, filter: Option<Expr>, input: &Rel| {
        let places: Vec<_> = (columns.len()..columns.len() + key.len()).collect();
        let columns = columns.into_iter().chain(key.iter().map(|c| input.column(*c))).collect();
        let rows = input.then(Op::Calc(Calc { filter, columns }));
        rows.then(Op::Upsert { key: places.clone(), unique: true })
            .then(Op::Normalize { key: places })
    };
    let (input, filter) = match calc.filter.clone() {
        Some(filter) if !filter.is_deterministic() => {
            let judged = remember([input.columns(), vec![filter]].concat(), None, &input);
            let verdict = judged.column(input.width());
            (judged, Some(verdict))
        }
        filter => (input, filter),
    };
    if calc.columns.iter().all(Expr::is_deterministic) {
        return rel.rebuilt(Op::Calc(Calc { filter, columns: calc.columns.clone() }), vec![input]);
    }
    let rows = remember(calc.columns.clone(), filter, &input);
    rows.project(rows.columns()[..rel.width()].to_vec(), &rel.names())
}
