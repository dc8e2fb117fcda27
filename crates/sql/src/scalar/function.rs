//! Calls by name.

use sqlparser::ast::{
    self, DuplicateTreatment, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, NullTreatment,
};
use weir_core::{Diagnostic, Result, Span};
use weir_expr::Expr;

use super::{Binder, Operands, covering, is_aggregate, over, placed};

/// Names from other dialects, and what Flink SQL has for them.
const ELSEWHERE: [(&str, &str); 10] = [
    ("LENGTH LEN", "CHAR_LENGTH(text)"),
    ("NVL ISNULL", "COALESCE(a, b)"),
    ("DATEDIFF DATE_DIFF", "TIMESTAMPDIFF(DAY, earlier, later)"),
    ("DATE_ADD DATE_SUB DATEADD", "TIMESTAMPADD(DAY, count, time)"),
    ("DATE_TRUNC", "FLOOR(time TO DAY)"),
    ("GET_JSON_OBJECT JSON_EXTRACT", "JSON_VALUE(json, path) or JSON_QUERY(json, path)"),
    ("STRING_AGG GROUP_CONCAT", "LISTAGG(text, separator)"),
    ("COLLECT_LIST COLLECT_SET", "ARRAY_AGG([DISTINCT] value)"),
    ("SIZE ARRAY_LENGTH", "CARDINALITY(collection)"),
    ("REGEXP_LIKE RLIKE", "REGEXP(text, pattern)"),
];

/// In upper case, since the names of functions ignore case.
pub fn function_name(function: &ast::Function) -> String {
    let parts = function.name.0.iter().filter_map(ast::ObjectNamePart::as_ident);
    parts.map(|part| part.value.to_uppercase()).collect::<Vec<_>>().join(".")
}

/// What a call may have. Whatever else the parser allows is refused on the way here.
pub(super) struct Invocation<'a> {
    pub name: String,
    pub args: Vec<&'a ast::Expr>,
    /// The one argument is `*`.
    pub star: bool,
    pub distinct: bool,
    pub filter: Option<&'a ast::Expr>,
    pub nulls: Option<NullTreatment>,
    /// From `ORDER BY` among the arguments, or `WITHIN GROUP`.
    pub order: &'a [ast::OrderByExpr],
    pub over: Option<&'a ast::WindowType>,
    pub span: Option<Span>,
}

impl<'a> Invocation<'a> {
    fn new(function: &'a ast::Function, span: Option<Span>) -> Result<Self> {
        let mut call = Self {
            name: function_name(function),
            args: vec![],
            star: false,
            distinct: false,
            filter: function.filter.as_deref(),
            nulls: function.null_treatment,
            order: &function.within_group,
            over: function.over.as_ref(),
            span,
        };
        let list = match (&function.parameters, &function.args) {
            (FunctionArguments::None, FunctionArguments::None) => return Ok(call),
            (FunctionArguments::None, FunctionArguments::List(list)) => list,
            _ => return Err(call.refuse("a query as the argument")),
        };
        call.distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
        for clause in &list.clauses {
            match clause {
                FunctionArgumentClause::IgnoreOrRespectNulls(nulls) => call.nulls = Some(*nulls),
                FunctionArgumentClause::OrderBy(keys) if call.order.is_empty() => call.order = keys,
                _ => return Err(call.refuse(&format!("`{clause}`"))),
            }
        }
        for arg in &list.args {
            match arg {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(arg)) => call.args.push(arg),
                FunctionArg::Unnamed(
                    FunctionArgExpr::Wildcard | FunctionArgExpr::QualifiedWildcard(_),
                ) if list.args.len() == 1 && call.name == "COUNT" && !call.distinct => {
                    call.star = true;
                }
                FunctionArg::Unnamed(_) => return Err(call.refuse("`*`")),
                _ => return Err(call.refuse("a named argument")),
            }
        }
        Ok(call)
    }

    pub fn refuse(&self, what: &str) -> Diagnostic {
        Diagnostic::unsupported(format!("{what} in a call of {}", self.name)).at(self.span.clone())
    }

    /// Refuses what only aggregates take.
    pub fn check_plain(&self) -> Result<()> {
        match self {
            Self { distinct: true, .. } => Err(self.refuse("DISTINCT")),
            Self { order: [_, ..], .. } => Err(self.refuse("ORDER BY")),
            Self { filter: Some(_), .. } => Err(self.refuse("FILTER")),
            Self { nulls: Some(NullTreatment::IgnoreNulls), .. } => {
                Err(self.refuse("IGNORE NULLS"))
            }
            _ => Ok(()),
        }
    }

    pub fn mismatch(&self, args: &[Expr], usage: &str) -> Diagnostic {
        let given: Vec<_> = args.iter().map(|arg| arg.ty.kind.to_string()).collect();
        let fact = format!("`{}` cannot be applied to ({})", self.name, given.join(", "));
        Operands::of(args)
            .explain(Diagnostic::new(fact))
            .at(self.span.clone())
            .hint(format!("It takes {usage}."))
    }
}

/// The arguments of a call that has no other clause.
pub fn plain_arguments(function: &ast::Function) -> Result<Vec<&ast::Expr>> {
    let call = Invocation::new(function, None)?;
    call.check_plain()?;
    if call.over.is_some() { Err(call.refuse("OVER")) } else { Ok(call.args) }
}

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn function(&mut self, function: &ast::Function) -> Result<Expr> {
        let name = function.name.0.iter().filter_map(ast::ObjectNamePart::as_ident);
        let span = self.scope.span(sqlparser::tokenizer::Span::union_iter(name.map(|p| p.span)));
        let call = Invocation::new(function, span.clone())?;
        if is_aggregate(&call.name) {
            return placed(self.aggregate(&call), span);
        }
        call.check_plain()?;
        if over::needs_window(&call.name) {
            return placed(self.over_function(&call), span);
        } else if call.over.is_some() {
            return Err(call.refuse("OVER"));
        }
        let args = self.bind_all(call.args)?;
        let whole = covering(args.iter().map(|arg| &arg.span).chain([&span])).map(with_closing);
        if !weir_expr::is_function(&call.name) {
            return Err(unknown(&call.name).at(span));
        }
        let bound = self.call(&call.name, args);
        bound.map(|expr| expr.at(whole.clone())).map_err(|error| error.at(whole))
    }
}

fn unknown(name: &str) -> Diagnostic {
    let typed_for = [("BITMAP", "BITMAP"), ("PARSE_JSON", "VARIANT"), ("OBJECT_", "STRUCTURED")];
    if let Some((_, ty)) = typed_for.iter().find(|(part, _)| name.contains(part)) {
        return Diagnostic::unsupported(format!("`{name}`, a function of the {ty} type,"));
    }
    let known = weir_expr::function_names().into_iter().chain(super::aggregate::NAMES);
    let error = Diagnostic::new(format!("there is no function `{name}`"));
    match ELSEWHERE.iter().find(|(names, _)| names.split(' ').any(|known| known == name)) {
        Some((_, ours)) => error.hint(format!("Use {ours}.")),
        None => error.suggest(name, known),
    }
}

/// Takes in the bracket that ends a call.
fn with_closing(span: Span) -> Span {
    let text = span.file().masked_text();
    let open = |text: &str| text.matches('(').count() > text.matches(')').count();
    match text[span.bytes().end..].trim_start().strip_prefix(')') {
        Some(after) if open(&text[span.bytes()]) => {
            span.file().span(span.bytes().start..text.len() - after.len())
        }
        _ => span,
    }
}
