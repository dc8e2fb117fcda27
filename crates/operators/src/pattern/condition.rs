//! The part of a variable's definition that depends on the match so far. Questions are gathered
//! from many partial matches and answered as one batch.

use arrow::array::{AsArray, BooleanArray};
use weir_core::{Result, RowKind, SqlType};
use weir_expr::{Context, Evaluator, Expr};
use weir_plan::exprs::{columns_of, renumber};

use super::memory::{Memory, Register};
use crate::row::RowBuilder;

pub struct Condition {
    /// The operands that it reads, in ascending order.
    pub operands: Vec<usize>,
    questions: RowBuilder,
    evaluator: Evaluator,
    answers: BooleanArray,
}

impl Condition {
    pub fn new(expr: &Expr, operand_types: &[SqlType], context: &Context) -> Result<Self> {
        let operands: Vec<_> = columns_of(expr).into_iter().collect();
        let types: Vec<_> =
            operands.iter().map(|operand| operand_types[*operand].clone()).collect();
        let expr = renumber(expr, |operand| operands.partition_point(|earlier| *earlier < operand));
        let evaluator = Evaluator::new(&[expr], context)?;
        Ok(Self {
            operands,
            questions: RowBuilder::new(&types),
            evaluator,
            answers: BooleanArray::new_null(0),
        })
    }

    /// Gives the number under which [`Self::holds`] will have the answer.
    pub fn ask(&mut self, memory: &Memory, registers: &[Register]) -> Result<usize> {
        for operand in &self.operands {
            memory.read(registers, *operand, |value| _ = self.questions.value(value))?;
        }
        self.questions.end_row(RowKind::Insert);
        Ok(self.questions.len() - 1)
    }

    pub fn answer_all(&mut self) -> Result<()> {
        if self.questions.len() > 0 {
            self.answers =
                self.evaluator.evaluate(&self.questions.finish()?)?[0].as_boolean().clone();
        }
        Ok(())
    }

    pub fn holds(&self, question: usize) -> bool {
        arrow::array::Array::is_valid(&self.answers, question) && self.answers.value(question)
    }
}
