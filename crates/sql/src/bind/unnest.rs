//! `UNNEST`.

use weir_core::{Diagnostic, Result, TypeKind};
use weir_plan::exprs::{conjunction, conjuncts, renumber};
use weir_plan::{JoinKind, Op, Unnest};

use super::block::{Block, Clause};
use super::relation::apply_alias;
use super::{Binder, Relation};
use crate::ast::{Alias, Expr, Join, JoinCondition};

impl Binder<'_> {
    /// Joins each row of `input` with the items of a collection in it.
    pub(super) fn unnest(
        &mut self,
        input: &Relation,
        collection: &Expr,
        ordinality: bool,
        alias: Option<&Alias>,
        join: Option<&Join>,
    ) -> Result<Relation> {
        let bound = self.plain(input, "UNNEST", collection)?;
        if !matches!(bound.ty.kind, TypeKind::Array(_) | TypeKind::Map(..) | TypeKind::Multiset(_))
        {
            let message = format!("UNNEST needs an array, map or multiset, not {}", bound.ty.kind);
            return Err(Diagnostic::new(message).at(self.span_of(collection)));
        }
        let (extended, places) = input.rel.extended([bound]);
        let outer = join.is_some_and(|join| join.kind == JoinKind::Left);
        let unnest = Unnest { collection: places[0], outer, ordinality, condition: None };
        let rel = extended.then(Op::Unnest(unnest.clone()));
        let mut items = self.columns(&rel, rel.width(), &[]).split_off(extended.width());
        // `UNNEST(tags) AS tag` names the only column too.
        if let (Some(alias), [item]) = (alias, &mut items[..]) {
            item.name.clone_from(&alias.name.name);
        }
        apply_alias(&mut items, alias)?;
        let shown: Vec<_> = (0..input.rel.width()).chain(extended.width()..rel.width()).collect();
        let columns = [input.columns.clone(), items].concat();
        let mut block = Block::new(Relation { rel: rel.select(shown.clone()), columns });
        let on = match join.map(|join| &join.condition) {
            None | Some(JoinCondition::None) => return Ok(block.input),
            Some(JoinCondition::On(on)) => on,
            Some(_) => return Err(Diagnostic::unsupported("USING or NATURAL with UNNEST")),
        };
        let on = self.scoped(&mut block, Clause::plain("the ON of UNNEST")).condition(on)?;
        let rel = if outer {
            let condition = conjunction(conjuncts(&renumber(&on, |column| shown[column])));
            extended.then(Op::Unnest(Unnest { condition, ..unnest })).select(shown)
        } else {
            self.builder.filter(&block.input.rel, vec![on])?
        };
        Ok(Relation { rel, ..block.input })
    }
}
