//! Names the expressions at fault, so that a message is clear without the script beside it.

use weir_core::{Diagnostic, Span, TypeKind};
use weir_expr::Expr;

const LONGEST_QUOTE: usize = 80;
const MOST_OPERANDS: usize = 4;

/// What is written at a place, between backticks, or "this" if that is long or unknown.
pub fn quoted(span: &Option<Span>) -> String {
    written(span).map_or_else(|| "this".into(), |text| format!("`{text}`"))
}

fn written(span: &Option<Span>) -> Option<&str> {
    let span = span.as_ref()?;
    let text = span.file().masked_text()[span.bytes()].trim_matches('`');
    (text.len() <= LONGEST_QUOTE && !text.contains('\n')).then_some(text)
}

/// The places and types of a call's first operands that are not literals.
pub struct Operands(Vec<(Option<Span>, TypeKind)>);

impl Operands {
    pub fn of(args: &[Expr]) -> Self {
        let named = args.iter().filter(|arg| arg.as_literal().is_none()).take(MOST_OPERANDS);
        Self(named.map(|arg| (arg.span.clone(), arg.ty.kind.clone())).collect())
    }

    pub fn explain(&self, error: Diagnostic) -> Diagnostic {
        let known = self.0.iter().filter_map(|(span, kind)| Some((written(span)?, kind)));
        let facts: Vec<_> = known.map(|(text, kind)| format!("`{text}` is {kind}")).collect();
        if facts.is_empty() { error } else { error.detail(facts.join("; ") + ".") }
    }
}
