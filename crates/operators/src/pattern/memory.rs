//! What a partial match remembers of its rows: just enough to give the pattern's operands.

use serde::{Deserialize, Serialize};
use weir_core::{Changes, ColumnReader, HeapSize, Result, SqlType, Value};
use weir_expr::aggregate::Accumulator;
use weir_plan::{Operand, Pattern, Reading};

use crate::aggregate::{Arguments, Calls};

/// One for each operand. The order of the variants is part of the stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Register {
    /// The value, once `awaited` more rows have come.
    Nth {
        awaited: usize,
        value: Value,
    },
    /// The latest values, oldest first.
    Recent(Vec<Value>),
    Latest(Value),
    Total(Accumulator),
}

impl HeapSize for Register {
    fn heap_size(&self) -> usize {
        match self {
            Self::Nth { value, .. } | Self::Latest(value) => value.heap_size(),
            Self::Recent(values) => values.heap_size(),
            Self::Total(total) => total.heap_size(),
        }
    }
}

pub struct Memory {
    operands: Vec<Operand>,
    names: Vec<Value>,
    calls: Calls,
    /// For each operand, the number of aggregates before it.
    call_numbers: Vec<usize>,
}

/// A batch, as the registers read it.
pub struct Rows<'a> {
    pub columns: Vec<ColumnReader<'a>>,
    arguments: Arguments<'a>,
}

impl Memory {
    pub fn new(pattern: &Pattern, input: &[SqlType]) -> Self {
        let (mut calls, mut call_numbers) = (vec![], vec![]);
        for operand in &pattern.operands {
            call_numbers.push(calls.len());
            if let Reading::Aggregate(call) = &operand.reading {
                calls.push(call.clone());
            }
        }
        let names =
            pattern.variables.iter().map(|variable| variable.name.as_str().into()).collect();
        Self {
            operands: pattern.operands.clone(),
            names,
            calls: Calls::new(&calls, input, false),
            call_numbers,
        }
    }

    pub fn rows<'a>(&'a self, batch: &'a Changes) -> Rows<'a> {
        Rows { columns: ColumnReader::all(batch.columns()), arguments: self.calls.arguments(batch) }
    }

    /// The registers of a match without rows.
    pub fn blank(&self) -> Vec<Register> {
        let blank = |(operand, call): (&Operand, &usize)| match operand.reading {
            Reading::First { offset, .. } => {
                Register::Nth { awaited: offset + 1, value: Value::Null }
            }
            Reading::Last { offset: 0, .. } | Reading::Classifier => Register::Latest(Value::Null),
            Reading::Last { .. } => Register::Recent(vec![]),
            Reading::Aggregate(_) => Register::Total(self.calls.calls[*call].aggregate.empty()),
        };
        self.operands.iter().zip(&self.call_numbers).map(blank).collect()
    }

    pub fn record(&self, registers: &mut [Register], variable: usize, rows: &Rows, row: usize) {
        for ((register, operand), call) in
            registers.iter_mut().zip(&self.operands).zip(&self.call_numbers)
        {
            match (register, &operand.reading) {
                _ if operand.variable.is_some_and(|own| own != variable) => {}
                (
                    Register::Nth { awaited: awaited @ 1.., value },
                    Reading::First { column, .. },
                ) => {
                    *awaited -= 1;
                    if *awaited == 0 {
                        *value = rows.columns[*column].get(row);
                    }
                }
                (Register::Recent(values), Reading::Last { column, offset }) => {
                    values.drain(..values.len().saturating_sub(*offset));
                    values.push(rows.columns[*column].get(row));
                }
                (Register::Latest(value), Reading::Last { column, .. }) => {
                    *value = rows.columns[*column].get(row)
                }
                (Register::Latest(value), _) => value.clone_from(&self.names[variable]),
                (Register::Total(total), _) => {
                    let input = &rows.arguments.inputs[*call];
                    if input.counts(row) {
                        input.call.aggregate.add(total, input.value(row), 1);
                    }
                }
                _ => {}
            }
        }
    }

    /// Passes an operand's value on.
    pub fn read(
        &self,
        registers: &[Register],
        operand: usize,
        to: impl FnOnce(&Value),
    ) -> Result<()> {
        match (&registers[operand], &self.operands[operand].reading) {
            (Register::Nth { value, .. } | Register::Latest(value), _) => to(value),
            (Register::Recent(values), Reading::Last { offset, .. }) if values.len() > *offset => {
                to(&values[0])
            }
            (Register::Recent(_), _) => to(&Value::Null),
            (Register::Total(total), _) => {
                to(&self.calls.calls[self.call_numbers[operand]].aggregate.result(total)?)
            }
        }
        Ok(())
    }
}
