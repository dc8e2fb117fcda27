//! Compiles expressions into nodes, one for each distinct part.

use std::collections::HashMap;

use arrow::array::ArrayRef;
use weir_core::{ColumnBuilder, Diagnostic, Result};

use crate::function::Body;
use crate::kernel::{Kernel, Site};
use crate::{Context, Expr, ExprKind, catalog};

pub type NodeId = usize;

pub struct Node {
    pub step: Step,
    pub inputs: Vec<NodeId>,
    /// The expression, with each argument replaced by a column of its position.
    pub outline: Expr,
    pub varies: bool,
    /// More than one expression uses the node.
    pub shared: bool,
    /// Every row reaches the node, by one way or another.
    pub unconditional: bool,
}

pub enum Step {
    Column(usize),
    Literal(ArrayRef),
    Field(usize),
    /// `AND` or `OR`: one `decisive` operand settles the result.
    Connective {
        decisive: bool,
    },
    Case,
    Coalesce,
    Kernel(Kernel),
}

/// The nodes, and which of them gives each expression.
pub fn build(exprs: &[Expr], context: &Context) -> Result<(Vec<Node>, Vec<NodeId>)> {
    let mut graph = Graph { nodes: vec![], ids: HashMap::new(), context };
    let roots = exprs.iter().map(|expr| graph.add(expr, true)).collect::<Result<_>>()?;
    Ok((graph.nodes, roots))
}

struct Graph<'a> {
    nodes: Vec<Node>,
    ids: HashMap<(Expr, Vec<NodeId>), NodeId>,
    context: &'a Context,
}

impl Graph<'_> {
    fn add(&mut self, expr: &Expr, unconditional: bool) -> Result<NodeId> {
        let function = catalog::declaration(expr);
        let guards = function.is_some_and(|function| matches!(function.body, Body::Control));
        let inputs = (expr.children().iter().enumerate())
            .map(|(position, child)| self.add(child, unconditional && (position == 0 || !guards)))
            .collect::<Result<Vec<_>>>()?;
        let varies = function.is_some_and(|function| function.varies);
        let key = (outline(expr), inputs);
        if let Some(&id) = self.ids.get(&key).filter(|_| !varies) {
            self.nodes[id].shared = true;
            self.nodes[id].unconditional |= unconditional;
            return Ok(id);
        }
        let step = self.step(expr, function.map(|function| &function.body));
        let step = step.map_err(|error| error.at(expr.span.clone()))?;
        let (outline, inputs) = key.clone();
        self.nodes.push(Node { step, inputs, outline, varies, shared: false, unconditional });
        self.ids.insert(key, self.nodes.len() - 1);
        Ok(self.nodes.len() - 1)
    }

    fn step(&self, expr: &Expr, body: Option<&Body>) -> Result<Step> {
        Ok(match (&expr.kind, body) {
            (ExprKind::Column(index), _) => Step::Column(*index),
            (ExprKind::Literal(value), _) => {
                Step::Literal(ColumnBuilder::array(&expr.ty, [value])?)
            }
            (ExprKind::Field(_, index), _) => Step::Field(*index),
            (ExprKind::Call { args, .. }, Some(Body::Kernel(build))) => {
                Step::Kernel(build(&Site { args, ty: &expr.ty, context: self.context })?)
            }
            (ExprKind::Call { name, .. }, _) => match *name {
                "AND" | "OR" => Step::Connective { decisive: *name == "OR" },
                "CASE" => Step::Case,
                "COALESCE" => Step::Coalesce,
                _ => return Err(Diagnostic::internal(format!("no kernel for {expr}"))),
            },
        })
    }
}

fn outline(expr: &Expr) -> Expr {
    let stand_in = |(position, child): (usize, &Expr)| Expr::column(position, child.ty.clone());
    let kind = match &expr.kind {
        ExprKind::Field(row, index) => ExprKind::Field(Box::new(stand_in((0, row))), *index),
        ExprKind::Call { name, args } => {
            ExprKind::Call { name, args: args.iter().enumerate().map(stand_in).collect() }
        }
        leaf => leaf.clone(),
    };
    Expr { kind, ty: expr.ty.clone(), span: expr.span.clone() }
}
