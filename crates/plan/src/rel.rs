//! A plan while it is being built: operators that share their inputs.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::rc::Rc;

use weir_core::{Field, Result, SqlType, Value};
use weir_expr::Expr;

use crate::properties::{self, Role};
use crate::{Calc, Op, Ttl};

/// An operator with its inputs, and what is known of its output. Cheap to clone.
#[derive(Clone)]
pub struct Rel(Rc<RelNode>);

pub struct RelNode {
    pub op: Op,
    pub inputs: Vec<Rel>,
    pub fields: Vec<Field>,
    pub roles: Vec<Role>,
    /// Sets of columns, each of which no two rows share.
    pub keys: Vec<Vec<usize>>,
    pub updating: bool,
    /// The longest chain of operators that ends here.
    pub depth: usize,
    /// For each input, the time to live that a hint gave.
    pub(crate) ttl_hints: Ttl,
}

impl Deref for Rel {
    type Target = RelNode;

    fn deref(&self) -> &RelNode {
        &self.0
    }
}

pub(crate) type RelId = *const RelNode;

impl Rel {
    /// `names` are for the columns that the operator makes, as opposed to those it passes on.
    pub(crate) fn build(op: Op, inputs: Vec<Rel>, names: &[String], ttl_hints: Ttl) -> Self {
        let mut fields = properties::fields(&op, &inputs);
        let own = fields.iter_mut().skip(crate::columns::passed_on(&op, &inputs));
        own.zip(names).for_each(|(field, name)| field.name.clone_from(name));
        Self::with_fields(op, inputs, fields, ttl_hints)
    }

    /// Values do not tell their own types.
    pub(crate) fn values(rows: Vec<Vec<Value>>, types: Vec<SqlType>) -> Self {
        Self::with_fields(Op::Values(rows), vec![], properties::unnamed(0, types), [None; 2])
    }

    fn with_fields(op: Op, inputs: Vec<Rel>, fields: Vec<Field>, ttl_hints: Ttl) -> Self {
        Self(Rc::new(RelNode {
            roles: properties::roles(&op, &inputs, fields.len()),
            keys: properties::keys(&op, &inputs),
            updating: properties::is_updating(
                &op,
                &Vec::from_iter(inputs.iter().map(|i| i.updating)),
            ),
            depth: 1 + inputs.iter().map(|input| input.depth).max().unwrap_or(0),
            op,
            inputs,
            fields,
            ttl_hints,
        }))
    }

    pub fn new(op: Op, inputs: Vec<Rel>, names: &[String]) -> Self {
        Self::build(op, inputs, names, [None; 2])
    }

    /// An operator that reads this one.
    #[must_use]
    pub fn then(&self, op: Op) -> Self {
        Self::new(op, vec![self.clone()], &[])
    }

    /// Another operator in this one's place, making the same columns.
    pub(crate) fn rebuilt(&self, op: Op, inputs: Vec<Rel>) -> Self {
        let own = crate::columns::passed_on(&self.op, &self.inputs);
        Self::build(op, inputs, &self.names()[own..], self.ttl_hints)
    }

    pub(crate) fn with_inputs(&self, inputs: Vec<Rel>) -> Self {
        let unchanged = inputs.iter().map(Self::id).eq(self.inputs.iter().map(Self::id));
        if unchanged { self.clone() } else { self.rebuilt(self.op.clone(), inputs) }
    }

    pub(crate) fn id(&self) -> RelId {
        Rc::as_ptr(&self.0)
    }

    pub fn width(&self) -> usize {
        self.fields.len()
    }

    pub fn names(&self) -> Vec<String> {
        self.fields.iter().map(|field| field.name.clone()).collect()
    }

    pub fn column(&self, index: usize) -> Expr {
        Expr::column(index, self.fields[index].ty.clone())
    }

    pub fn columns(&self) -> Vec<Expr> {
        (0..self.width()).map(|index| self.column(index)).collect()
    }

    /// Columns beyond `names` keep the name they had, or get one.
    #[must_use]
    pub fn project(&self, columns: Vec<Expr>, names: &[String]) -> Self {
        Self::new(Op::Calc(Calc { filter: None, columns }), vec![self.clone()], names)
    }

    #[must_use]
    pub fn select(&self, columns: impl IntoIterator<Item = usize>) -> Self {
        self.project(columns.into_iter().map(|index| self.column(index)).collect(), &[])
    }

    /// Makes each expression a column, appending those that are not, and gives their places.
    pub fn extended(&self, exprs: impl IntoIterator<Item = Expr>) -> (Self, Vec<usize>) {
        let mut columns = self.columns();
        let place = |expr: Expr| {
            crate::exprs::as_column(&expr)
                .unwrap_or_else(|| crate::exprs::intern(&mut columns, expr))
        };
        let places = exprs.into_iter().map(place).collect();
        let grown = columns.len() > self.width();
        (if grown { self.project(columns, &[]) } else { self.clone() }, places)
    }

    /// Filters right here. [`Builder::filter`](crate::Builder::filter) looks further.
    pub(crate) fn guarded(&self, conditions: Vec<Expr>) -> Self {
        match crate::exprs::conjunction(conditions) {
            None => self.clone(),
            filter => self.then(Op::Calc(Calc { filter, columns: self.columns() })),
        }
    }

    /// Whether no two rows agree on all of these columns.
    pub fn is_unique_by(&self, columns: &[usize]) -> bool {
        self.keys.iter().any(|key| key.iter().all(|column| columns.contains(column)))
    }
}

/// Every operator once, each after its inputs.
pub(crate) fn in_order(roots: &[Rel]) -> Vec<Rel> {
    fn visit(rel: &Rel, seen: &mut HashSet<RelId>, order: &mut Vec<Rel>) {
        if seen.insert(rel.id()) {
            rel.inputs.iter().for_each(|input| visit(input, seen, order));
            order.push(rel.clone());
        }
    }
    let (mut seen, mut order) = (HashSet::new(), vec![]);
    roots.iter().for_each(|root| visit(root, &mut seen, &mut order));
    order
}

/// The operators that read each one.
pub(crate) fn readers(roots: &[Rel]) -> HashMap<RelId, Vec<Rel>> {
    let mut readers: HashMap<_, Vec<Rel>> = HashMap::new();
    for rel in in_order(roots) {
        rel.inputs
            .iter()
            .for_each(|input| readers.entry(input.id()).or_default().push(rel.clone()));
    }
    readers
}

/// Replaces every operator once, given what has replaced its inputs.
pub(crate) fn transform<T: Clone>(
    roots: &[Rel],
    mut replace: impl FnMut(&Rel, Vec<T>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut done: HashMap<RelId, T> = HashMap::new();
    for rel in in_order(roots) {
        let inputs = rel.inputs.iter().map(|input| done[&input.id()].clone()).collect();
        done.insert(rel.id(), replace(&rel, inputs)?);
    }
    Ok(roots.iter().map(|root| done[&root.id()].clone()).collect())
}
