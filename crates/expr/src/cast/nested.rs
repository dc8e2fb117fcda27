//! Casts of rows and collections, part by part.

use std::cell::RefCell;
use std::sync::Arc;

use arrow::array::{Array, AsArray, ListArray, StructArray};
use weir_core::{Result, SqlType, TypeKind};

use crate::Expr;
use crate::kernel::{Call, Fault, Kernel, Operand, Outcome, Site, kernel};

pub fn conversion(site: &Site) -> Result<Kernel> {
    let part = |from: &SqlType, ty: &SqlType| {
        super::conversion(&Site { args: &[Expr::column(0, from.clone())], ty, ..*site })
    };
    if let (TypeKind::Row(from), TypeKind::Row(to)) = (site.kind(0), &site.ty.kind) {
        let parts = from.iter().zip(to.iter()).map(|(from, to)| part(&from.ty, &to.ty));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        let fields = SqlType::arrow_fields(to);
        return kernel(move |call| {
            let rows = call.args[0].array.as_struct();
            let columns = (parts.iter_mut().zip(rows.columns()))
                .map(|(part, column)| convert(part, column, call, Some))
                .collect::<Outcome<_>>()?;
            let nulls = rows.nulls().cloned();
            Ok(Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                columns,
                nulls,
                call.len,
            )?))
        });
    }
    let [from, to] = [&site.args[0].ty, site.ty].map(|ty| ty.list_item().expect("a collection"));
    let (mut part, field) = (part(&from, &to)?, to.arrow_item());
    kernel(move |call| {
        let lists = call.args[0].array.as_list::<i32>();
        let owner = |item: usize| {
            let after = lists.offsets().partition_point(|offset| *offset as usize <= item);
            after.checked_sub(1).filter(|row| *row < call.len)
        };
        let items = convert(&mut part, lists.values(), call, owner)?;
        let (offsets, nulls) = (lists.offsets().clone(), lists.nulls().cloned());
        Ok(Arc::new(ListArray::try_new(field.clone(), offsets, items, nulls)?))
    })
}

/// Converts one part, and fails the row that owns any value that does not convert.
fn convert(
    part: &mut Kernel,
    values: &Arc<dyn Array>,
    call: &Call,
    owner: impl Fn(usize) -> Option<usize>,
) -> Outcome<Arc<dyn Array>> {
    let (args, failed) = ([Operand::column(values.clone())], RefCell::default());
    let tolerated = Some(&failed);
    let array = part(&Call { args: &args, len: values.len(), active: None, tolerated, ..*call })?;
    for row in failed.take().into_iter().filter_map(owner) {
        if call.args[0].array.is_valid(row) {
            call.fail(row, Fault::invalid("a part that is malformed or out of range"))?;
        }
    }
    Ok(array)
}
