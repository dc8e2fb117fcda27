//! Numbers a pattern's variables, and checks what the clause says of them.

use weir_core::{Diagnostic, Result};
use weir_plan::exprs::intern;
use weir_plan::{Shape, Skip};

use crate::ast::Ident;
use crate::parser::{AfterMatch, MatchRecognize, RowPattern};

/// Variables, once counted repetitions are spelt out.
const LARGEST_PATTERN: u64 = 2000;

pub struct Outline {
    pub names: Vec<String>,
    pub shape: Shape,
    pub absent: Option<usize>,
    pub skip: Skip,
}

impl Outline {
    pub fn of(clause: &MatchRecognize) -> Result<Self> {
        let refuse = |fact: &str| Diagnostic::new(fact).at(clause.span.clone());
        if written_size(&clause.pattern) > LARGEST_PATTERN {
            return Err(too_large().at(clause.span.clone()));
        }
        let mut names = vec![];
        let shape = shape(&clause.pattern, &mut names)?;
        if shape.size() > LARGEST_PATTERN {
            return Err(too_large().at(clause.span.clone()));
        } else if shape.can_be_empty() {
            return Err(refuse("PATTERN allows an empty match, of no rows at all")
                .hint("Make one variable required."));
        }
        let skip = match &clause.after_match {
            AfterMatch::PastLastRow => Skip::PastLastRow,
            AfterMatch::ToNextRow => Skip::ToNextRow,
            AfterMatch::ToFirst(target) => Skip::ToFirst(number(target, &names)?),
            AfterMatch::ToLast(target) => Skip::ToLast(number(target, &names)?),
        };
        let absent = clause.absent.as_ref().map(|absent| intern(&mut names, absent.name.clone()));
        if absent.is_some() && clause.within.is_none() {
            return Err(refuse("a pattern that ends with NOT needs WITHIN")
                .hint("Say how long to wait, as in PATTERN (...) WITHIN INTERVAL '15' MINUTE."));
        }
        for (defined, _) in &clause.definitions {
            number(defined, &names)?;
        }
        crate::catalog::check_distinct(&Vec::from_iter(
            clause.definitions.iter().map(|it| it.0.clone()),
        ))?;
        Ok(Self { names, shape, absent, skip })
    }
}

fn too_large() -> Diagnostic {
    Diagnostic::new(format!("the pattern is over the limit of {LARGEST_PATTERN} variables"))
        .detail("A repetition counts as often as its upper bound says.")
        .hint("Use + and limit the count in DEFINE.")
}

fn written_size(pattern: &RowPattern) -> u64 {
    match pattern {
        RowPattern::Variable(_) => 1,
        RowPattern::Sequence(parts) | RowPattern::Alternatives(parts) => {
            parts.iter().map(written_size).sum()
        }
        RowPattern::Repeat { pattern, .. } => written_size(pattern),
    }
}

fn number(variable: &Ident, names: &[String]) -> Result<usize> {
    names.iter().position(|name| *name == variable.name).ok_or_else(|| {
        Diagnostic::new(format!("`{}` is not a variable of the pattern", variable.name))
            .at(variable.span.clone())
            .hint(format!("Its variables are: {}.", names.join(", ")))
    })
}

fn shape(pattern: &RowPattern, names: &mut Vec<String>) -> Result<Shape> {
    let mut all =
        |parts: &[RowPattern]| parts.iter().map(|part| shape(part, names)).collect::<Result<_>>();
    Ok(match pattern {
        RowPattern::Sequence(parts) => Shape::Sequence(all(parts)?),
        RowPattern::Alternatives(parts) => Shape::Alternatives(all(parts)?),
        RowPattern::Variable(variable) => Shape::Variable(intern(names, variable.name.clone())),
        &RowPattern::Repeat { ref pattern, least, most, greedy, ref span } => {
            let shape = Box::new(shape(pattern, names)?);
            let fact = match most {
                Some(most) if most < least.max(1) => {
                    "the upper bound must be at least 1, and at least the lower"
                }
                _ if most != Some(1) && shape.can_be_empty() => {
                    "what is repeated must match at least one row"
                }
                _ => return Ok(Shape::Repeat { shape, least, most, greedy }),
            };
            return Err(Diagnostic::new(fact).at(span.clone()));
        }
    })
}
