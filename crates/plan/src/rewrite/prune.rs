//! Carries only the columns that are used, and of a `ROW` only the fields, down to the decoder.

use std::collections::{BTreeSet, HashMap};

use weir_core::connector::{ChangelogMode, ReadRequest};
use weir_core::{Field, Result, SqlType, TypeKind};
use weir_expr::Expr;

use crate::columns::{column_numbers, passed_on};
use crate::exprs::{Path, as_path, columns_of, replace};
use crate::rel::{RelId, in_order, transform};
use crate::{Builder, Calc, Join, Op, Rel, Scan, Unnest};

/// Paths, none of which lies within another.
#[derive(Clone, Default)]
struct Need(BTreeSet<Path>);

impl Need {
    fn add(&mut self, path: Path) {
        if (1..=path.len()).any(|length| self.0.contains(&path[..length])) {
            return;
        }
        let within = self.0.range(path.clone()..).take_while(|inner| inner.starts_with(&path));
        within.cloned().collect::<Vec<_>>().iter().for_each(|inner| _ = self.0.remove(inner));
        self.0.insert(path);
    }

    fn add_from(&mut self, expr: &Expr) {
        match as_path(expr) {
            Some(path) => self.add(path),
            None => expr.children().iter().for_each(|child| self.add_from(child)),
        }
    }

    fn has_column(&self, column: usize) -> bool {
        self.0.range(vec![column]..vec![column + 1]).next().is_some()
    }
}

/// An operator that makes only part of the columns that it did.
#[derive(Clone)]
struct Pruned {
    rel: Rel,
    /// What each column was.
    paths: Vec<Path>,
}

impl Pruned {
    /// Exactly what is needed, in order.
    fn narrowed(&self, need: &Need) -> Self {
        let paths: Vec<_> = need.0.iter().cloned().collect();
        if paths == self.paths {
            return self.clone();
        }
        let locator = Locator::new(&self.paths, &self.rel.fields);
        let columns = paths.iter().filter_map(|path| locator.find(path)).collect();
        Self { rel: self.rel.project(columns, &[]), paths }
    }
}

/// Finds old paths among new columns.
struct Locator<'a> {
    places: HashMap<&'a [usize], usize>,
    fields: &'a [Field],
}

impl<'a> Locator<'a> {
    fn new(paths: &'a [Path], fields: &'a [Field]) -> Self {
        Self { places: paths.iter().map(Vec::as_slice).zip(0..).collect(), fields }
    }

    fn find(&self, path: &[usize]) -> Option<Expr> {
        (1..=path.len()).find_map(|length| {
            let place = *self.places.get(&path[..length])?;
            let column = Expr::column(place, self.fields[place].ty.clone());
            Some(descend(column, &path[length..]))
        })
    }

    fn rewrite(&self, expr: &Expr) -> Expr {
        replace(expr, &mut |part| self.find(&as_path(part)?))
    }
}

fn descend(row: Expr, fields: &[usize]) -> Expr {
    fields.iter().fold(row, |row, field| row.field(*field))
}

/// An operator without the work that nothing needs, still over its old inputs.
struct Trimmed {
    /// `None` if nothing is left of it.
    op: Option<Op>,
    /// What the columns that it makes itself were.
    own: Vec<Path>,
    inputs: Vec<Need>,
}

pub fn prune(builder: &Builder, roots: &[Rel]) -> Result<Vec<Rel>> {
    let mut needs: HashMap<RelId, Need> = HashMap::new();
    let mut trimmed = HashMap::new();
    for rel in in_order(roots).iter().rev() {
        let trim = trim(builder, rel, &needs.remove(&rel.id()).unwrap_or_default());
        for (input, need) in rel.inputs.iter().zip(&trim.inputs) {
            let all = needs.entry(input.id()).or_default();
            need.0.iter().for_each(|path| all.add(path.clone()));
        }
        trimmed.insert(rel.id(), trim);
    }
    let pruned = transform(roots, |rel, inputs| Ok(rebuild(rel, &trimmed[&rel.id()], inputs)))?;
    Ok(pruned.into_iter().map(|pruned| pruned.rel).collect())
}

fn trim(builder: &Builder, rel: &Rel, need: &Need) -> Trimmed {
    let passed = passed_on(&rel.op, &rel.inputs);
    let mut own: Vec<Path> = (passed..rel.width()).map(|column| vec![column]).collect();
    let mut op = rel.op.clone();
    // What is needed of the inputs' columns, numbered as if they lay side by side.
    let mut read = Need(need.0.iter().filter(|path| path[0] < passed).cloned().collect());
    match &mut op {
        Op::Scan(Scan { columns, .. }) => own = trim_projection(columns, need),
        Op::Calc(calc) => {
            own = trim_projection(&mut calc.columns, need);
            calc.columns.iter().chain(&calc.filter).for_each(|expr| read.add_from(expr));
        }
        Op::Union => {
            let own = need.0.iter().cloned().collect();
            return Trimmed { op: Some(op), own, inputs: vec![need.clone(); rel.inputs.len()] };
        }
        Op::Aggregate(aggregate) => {
            trim_calls(&mut aggregate.calls, aggregate.keys.len(), need, &mut own);
        }
        Op::WindowAggregate(aggregate) => {
            trim_calls(&mut aggregate.calls, aggregate.keys.len(), need, &mut own);
        }
        Op::Over(over) => trim_calls(&mut over.calls, passed, need, &mut own),
        Op::Rank(rank) if !need.has_column(passed) => (rank.emit_place, own) = (false, vec![]),
        Op::Join(join) => join.residual.iter().for_each(|residual| read.add_from(residual)),
        Op::Unnest(unnest) => {
            unnest.condition.iter().for_each(|condition| read.add_from(condition));
            read.0.retain(|path| path[0] < passed);
        }
        Op::Write(_) => (0..rel.inputs[0].width()).for_each(|column| read.add(vec![column])),
        _ => {}
    }
    let width = rel.inputs.first().map_or(0, Rel::width);
    let mut op = Some(op).filter(|op| match op {
        Op::Over(over) => !over.calls.is_empty(),
        Op::Normalize { .. } => builder.repeated_changes || !retracts_exactly(&rel.inputs[0], need),
        _ => true,
    });
    let numbers = op.iter_mut().flat_map(column_numbers);
    numbers.for_each(|(side, column)| read.add(vec![side * width + *column]));
    let mut inputs = vec![Need::default(); rel.inputs.len()];
    for mut path in read.0 {
        let side = usize::from(path[0] >= width);
        path[0] -= side * width;
        inputs[side].0.insert(path);
    }
    Trimmed { op, own, inputs }
}

/// Whether a table's own retractions repeat the needed columns. Metadata belongs to the change,
/// and so differs between a row and its retraction.
fn retracts_exactly(rel: &Rel, need: &Need) -> bool {
    let Op::Scan(scan) = &rel.op else { return false };
    let mut read = need.0.iter().flat_map(|path| columns_of(&scan.columns[path[0]]));
    scan.source.changelog() == ChangelogMode::Retract
        && read.all(|column| column < scan.request.columns.len())
}

/// A column that copies a `ROW` becomes one column for each field that is needed.
fn trim_projection(columns: &mut Vec<Expr>, need: &Need) -> Vec<Path> {
    let mut made = Need::default();
    for path in &need.0 {
        made.add(if as_path(&columns[path[0]]).is_some() { path.clone() } else { vec![path[0]] });
    }
    *columns = made.0.iter().map(|path| descend(columns[path[0]].clone(), &path[1..])).collect();
    made.0.into_iter().collect()
}

fn trim_calls<T>(calls: &mut Vec<T>, first: usize, need: &Need, own: &mut Vec<Path>) {
    let mut columns = first..first + calls.len();
    own.retain(|path| !columns.contains(&path[0]) || need.has_column(path[0]));
    calls.retain(|_| columns.next().is_some_and(|column| need.has_column(column)));
}

fn rebuild(rel: &Rel, trimmed: &Trimmed, inputs: Vec<Pruned>) -> Pruned {
    let Trimmed { op, own, inputs: needs } = trimmed;
    let inputs: Vec<_> =
        inputs.iter().zip(needs).map(|(input, need)| input.narrowed(need)).collect();
    let Some(op) = op else { return inputs[0].clone() };
    let width = rel.inputs.first().map_or(0, Rel::width);
    let (mut paths, mut fields) = (vec![], vec![]);
    for (side, input) in inputs.iter().enumerate().take(2) {
        let shifted = |path: &Path| [&[side * width + path[0]], &path[1..]].concat();
        paths.extend(input.paths.iter().map(shifted));
        fields.extend(input.rel.fields.iter().cloned());
    }
    if matches!(op, Op::Unnest(_)) {
        paths.extend(own.iter().cloned());
        fields.extend(rel.fields[width..].iter().cloned());
    }
    let locator = Locator::new(&paths, &fields);
    let mut op = op.clone();
    for (side, column) in column_numbers(&mut op) {
        *column = locator.places[&[side * width + *column][..]] - side * inputs[0].paths.len();
    }
    match &mut op {
        Op::Values(_) => return Pruned { rel: rel.clone(), paths: own.clone() },
        Op::Scan(scan) => narrow_request(scan),
        Op::Calc(Calc { filter, columns }) => {
            columns.iter_mut().chain(filter).for_each(|expr| *expr = locator.rewrite(expr));
        }
        Op::Join(Join { residual: Some(expr), .. })
        | Op::Unnest(Unnest { condition: Some(expr), .. }) => {
            *expr = locator.rewrite(expr);
        }
        _ => {}
    }
    let passed = passed_on(&rel.op, &rel.inputs);
    paths.retain(|path| path[0] < passed);
    paths.extend(own.iter().cloned());
    let names: Vec<_> = own.iter().map(|path| names_along(&rel.fields, path).join(".")).collect();
    let inputs = inputs.into_iter().map(|input| input.rel).collect();
    Pruned { rel: Rel::build(op, inputs, &names, rel.ttl_hints), paths }
}

fn inner_fields(field: &Field) -> &[Field] {
    if let TypeKind::Row(fields) = &field.ty.kind { fields } else { &[] }
}

fn names_along<'a>(mut fields: &'a [Field], path: &[usize]) -> Vec<&'a str> {
    let step = |index: &usize| {
        let field = &fields[*index];
        fields = inner_fields(field);
        field.name.as_str()
    };
    path.iter().map(step).collect()
}

/// The fields that the paths lead into, with their places.
fn needed_fields<'a>(
    fields: &[Field],
    paths: impl Iterator<Item = &'a [usize]>,
) -> Vec<(usize, Field)> {
    let paths: Vec<_> = paths.collect();
    let field = |paths: &[&[usize]]| {
        let index = paths[0][0];
        let mut field = fields[index].clone();
        if paths[0].len() > 1 {
            let inner: Vec<_> = paths.iter().map(|path| &path[1..]).collect();
            let inner = needed_fields(inner_fields(&field), inner.into_iter());
            let kind = TypeKind::Row(inner.into_iter().map(|(_, field)| field).collect());
            field.ty = SqlType { kind, nullable: field.ty.nullable };
        }
        (index, field)
    };
    paths.chunk_by(|a, b| a[0] == b[0]).map(field).collect()
}

fn narrow_request(scan: &mut Scan) {
    let old = scan.read_fields();
    let physical = scan.request.columns.len();
    let watermark = scan.watermark.iter_mut().flat_map(|w| [&mut w.event_time, &mut w.expr]);
    let exprs: Vec<&mut Expr> = scan.columns.iter_mut().chain(watermark).collect();
    let mut need = Need::default();
    exprs.iter().for_each(|expr| need.add_from(expr));
    // Metadata comes whole, in the type that the source gives it.
    let metadata = (physical..old.len()).filter(|column| need.has_column(*column));
    metadata.collect::<Vec<_>>().into_iter().for_each(|column| need.add(vec![column]));
    let new = needed_fields(&old, need.0.iter().map(Vec::as_slice));
    let relocate = |path: Path| {
        let place = new.binary_search_by_key(&path[0], |(index, _)| *index).ok()?;
        let mut expr = Expr::column(place, new[place].1.ty.clone());
        for name in &names_along(&old, &path)[1..] {
            let TypeKind::Row(fields) = &expr.ty.kind else { return None };
            let index = fields.iter().position(|field| field.name == *name)?;
            expr = expr.field(index);
        }
        Some(expr)
    };
    for expr in exprs {
        *expr = replace(expr, &mut |part| relocate(as_path(part)?));
    }
    let (columns, metadata): (Vec<_>, Vec<_>) = new.into_iter().partition(|(n, _)| *n < physical);
    scan.request = ReadRequest {
        columns: columns.into_iter().map(|(_, field)| field).collect(),
        metadata: metadata.into_iter().map(|(_, field)| field.name).collect(),
    };
}
