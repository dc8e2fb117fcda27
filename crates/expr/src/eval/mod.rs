//! Evaluates expressions a batch at a time.
//!
//! Equal parts become one node. A node that only conditions lead to is evaluated with the set of
//! rows that reach it, so that the other rows cost little and cannot fail.

mod control;
mod graph;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::BooleanBuffer;
use smallvec::SmallVec;
use weir_core::{Changes, ColumnReader, Diagnostic, Result, TypeKind};

use crate::kernel::{
    Call, Clocks, Failure, Fault, Kernel, Operand, Outcome, check_sizes, with_nulls,
};
use crate::{Context, Expr, simplify};
use graph::{Node, NodeId, Step};

/// The rows of the batch that matter. `None` is all of them.
type Rows<'a> = Option<&'a BooleanBuffer>;

pub struct Evaluator {
    nodes: Vec<Node>,
    roots: Vec<NodeId>,
    /// Each shared node's value in this batch, and the rows for which it holds.
    known: Vec<Option<(Operand, Option<BooleanBuffer>)>>,
    reads_clock: bool,
    clocks: Clocks,
    failed_row: Option<usize>,
}

impl Evaluator {
    pub fn new(exprs: &[Expr], context: &Context) -> Result<Self> {
        let exprs: Vec<_> = exprs.iter().map(|expr| simplify(expr.clone(), context)).collect();
        Self::verbatim(&exprs, context)
    }

    /// Without folding constants first.
    pub(crate) fn verbatim(exprs: &[Expr], context: &Context) -> Result<Self> {
        let (nodes, roots) = graph::build(exprs, context)?;
        let reads_clock = nodes.iter().any(|node| node.varies);
        let known = vec![None; nodes.len()];
        Ok(Self { nodes, roots, known, reads_clock, clocks: Clocks::default(), failed_row: None })
    }

    /// One array for each expression, of exactly its type.
    pub fn evaluate(&mut self, batch: &Changes) -> Result<Vec<ArrayRef>> {
        self.failed_row = None;
        if self.reads_clock {
            self.clocks.now = jiff::Timestamp::now().as_millisecond();
        }
        let arrays = (0..self.roots.len())
            .map(|root| self.operand(self.roots[root], batch, None)?.expand(batch.len()))
            .collect();
        self.known.fill(None);
        arrays
    }

    /// Sets what `CURRENT_WATERMARK` gives, in milliseconds.
    pub fn set_watermark(&mut self, watermark: Option<i64>) {
        self.clocks.watermark = watermark;
    }

    /// The row that the last call of [`Self::evaluate`] failed on, if one row was at fault.
    pub fn failed_row(&self) -> Option<usize> {
        self.failed_row
    }

    fn operand(&mut self, id: NodeId, batch: &Changes, rows: Rows) -> Result<Operand> {
        let node = &self.nodes[id];
        let (shared, rows) = (node.shared, rows.filter(|_| !node.unconditional));
        if let Some((operand, known_rows)) = &self.known[id]
            && covers(known_rows.as_ref(), rows)
        {
            return Ok(operand.clone());
        }
        let operand = match node.step {
            Step::Column(index) => return Ok(Operand::column(batch.column(index).clone())),
            Step::Literal(ref array) => {
                return Ok(Operand { array: array.clone(), constant: true });
            }
            _ if batch.is_empty() || rows.is_some_and(|rows| rows.count_set_bits() == 0) => {
                let array = arrow::array::new_null_array(&node.outline.ty.arrow(), 1);
                Operand { array, constant: true }
            }
            Step::Field(index) => {
                let Operand { array, constant } = self.operand(node.inputs[0], batch, rows)?;
                let field = array.as_struct().column(index).clone();
                Operand { array: with_nulls(field, array.nulls())?, constant }
            }
            Step::Connective { decisive } => self.connective(id, decisive, batch, rows)?,
            Step::Case => self.case(id, batch, rows)?,
            Step::Coalesce => self.coalesce(id, batch, rows)?,
            Step::Kernel(_) => self.run_kernel(id, batch, rows)?,
        };
        if shared {
            self.known[id] = Some((operand.clone(), rows.cloned()));
        }
        Ok(operand)
    }

    fn run_kernel(&mut self, id: NodeId, batch: &Changes, rows: Rows) -> Result<Operand> {
        let args = (0..self.nodes[id].inputs.len())
            .map(|position| self.operand(self.nodes[id].inputs[position], batch, rows))
            .collect::<Result<SmallVec<[Operand; 4]>>>()?;
        let Node { step: Step::Kernel(kernel), outline, varies, .. } = &mut self.nodes[id] else {
            unreachable!("called for kernels only")
        };
        let constant = !*varies && args.iter().all(|arg| arg.constant);
        let (len, active) = if constant { (1, None) } else { (batch.len(), rows) };
        let call = Call { args: &args, len, active, clocks: self.clocks, tolerated: None };
        match within_size_limit(kernel, &call, &outline.ty.kind, constant) {
            Ok(result) => Ok(result),
            Err(Failure::Batch(error)) => Err(error.at(outline.span.clone())),
            Err(Failure::Row(row, fault)) => {
                let first_active = || rows.and_then(|rows| rows.set_indices().next());
                self.failed_row = Some(constant.then(first_active).flatten().unwrap_or(row));
                Err(explain(fault, outline, &args, row).at(outline.span.clone()))
            }
        }
    }
}

fn within_size_limit(
    kernel: &mut Kernel,
    call: &Call,
    result: &TypeKind,
    constant: bool,
) -> Outcome<Operand> {
    let grows = result.is_text() || result.is_binary() || result.is_nested();
    // A call with a long list of arguments could use up the memory before it returns.
    if grows && call.args.len() > 3 {
        check_sizes(call, call.args)?;
    }
    let result = Operand { array: kernel(call)?, constant };
    if grows {
        check_sizes(call, std::slice::from_ref(&result))?;
    }
    Ok(result)
}

fn covers(known: Rows, wanted: Rows) -> bool {
    known.is_none_or(|known| wanted.is_some_and(|wanted| &(wanted & known) == wanted))
}

/// Spells out the call with the values that it failed on.
fn explain(fault: Fault, outline: &Expr, args: &[Operand], row: usize) -> Diagnostic {
    const LONGEST_VALUE: usize = 120;
    let call = outline.to_sql(&|position| {
        let arg = &args[position];
        let value = ColumnReader::new(&arg.array).get(row & arg.index_mask());
        let sql = Expr::literal(value, outline.children()[position].ty.clone()).to_string();
        match sql.char_indices().nth(LONGEST_VALUE) {
            Some((end, _)) => format!("{}...", &sql[..end]),
            None => sql,
        }
    });
    let is_cast = outline.as_call("CAST").is_some();
    let error = match fault {
        Fault::Explained(error) => return error,
        Fault::Invalid(cause) => Diagnostic::new(format!("{cause} in {call}")),
        Fault::DivisionByZero => Diagnostic::new(format!("division by zero in {call}"))
            .hint("Divide by NULLIF(divisor, 0) to get NULL for such rows."),
        Fault::Overflow => Diagnostic::new(format!("overflow in {call}"))
            .detail(format!("The result does not fit {}.", outline.ty.kind))
            .hint("CAST an argument to a wider type."),
    };
    if is_cast { error.hint("Use TRY_CAST to get NULL for such values.") } else { error }
}
