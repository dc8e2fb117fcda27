//! Names in `MEASURES` and `DEFINE`. Each use of a column becomes an operand of the pattern, and
//! the bound expression is over those.

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, FunctionArguments};
use weir_core::{Diagnostic, Result, Span, SqlType, TypeKind};
use weir_expr::aggregate::{AggregateCall, AggregateFunction};
use weir_expr::{Context, Expr};
use weir_plan::exprs::{as_column, intern, replace};
use weir_plan::{Clock, Operand, Pattern, Reading, Rel};

use crate::scalar::{self, OverFunctionCall, Scope};

/// Stands for the match's time, which follows the operands however many there turn out to be.
const MATCH_TIME: usize = usize::MAX;

pub struct PatternScope<'a> {
    rows: &'a mut dyn Scope,
    input: &'a Rel,
    pub names: &'a [String],
    clock: Clock,
    /// What the operator reads, starting with the input's columns. Over those and the `shifts`.
    pub columns: Vec<Expr>,
    /// Input columns from so many rows back.
    pub shifts: Vec<(usize, i64)>,
    pub operands: Vec<Operand>,
    /// `None` in `MEASURES`.
    pub defining: Option<usize>,
    navigation: Navigation,
    /// The variables that the aggregate being bound has named.
    aggregated: Vec<Option<usize>>,
}

/// The calls around the part that is being bound, which choose the row that a column is read in.
#[derive(Clone, Copy, Default)]
struct Navigation {
    logical: Option<Logical>,
    rows_back: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Logical {
    First(usize),
    Last(usize),
    Each,
}

impl<'a> PatternScope<'a> {
    pub fn new(rows: &'a mut dyn Scope, input: &'a Rel, names: &'a [String], clock: Clock) -> Self {
        let (shifts, operands, defining, navigation, aggregated) = Default::default();
        Self {
            rows,
            input,
            names,
            clock,
            columns: input.columns(),
            shifts,
            operands,
            defining,
            navigation,
            aggregated,
        }
    }

    /// The condition over the input, if it reads only the row that is being tested.
    pub fn over_own_row(&self, condition: &Expr) -> Option<Expr> {
        let mut is_local = true;
        let local = replace(condition, &mut |part| {
            match &self.operands[as_column(part)?] {
                Operand { variable, reading: Reading::Last { column, offset: 0 } }
                    if variable.is_none() || *variable == self.defining =>
                {
                    return Some(self.columns[*column].clone());
                }
                _ => is_local = false,
            }
            None
        });
        is_local.then_some(local)
    }

    fn operand(&mut self, variable: Option<usize>, reading: Reading) -> Expr {
        let operand = Operand { variable, reading };
        let ty = operand.ty(|column| self.columns[column].ty.clone());
        Expr::column(intern(&mut self.operands, operand), ty)
    }

    fn variable(&self, name: &ast::Ident) -> Option<usize> {
        self.names.iter().position(|known| *known == name.value)
    }

    fn navigated(&mut self, navigation: Navigation, expr: &ast::Expr) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.navigation, navigation);
        let bound = scalar::bind(expr, self);
        self.navigation = outer;
        bound
    }

    fn entering(&self, logical: Logical) -> Result<Navigation> {
        match self.navigation.logical {
            None => Ok(Navigation { logical: Some(logical), ..self.navigation }),
            Some(_) => {
                Err(Diagnostic::new("FIRST, LAST and aggregates cannot be nested in one another"))
            }
        }
    }

    fn offset(&mut self, offset: Option<&ast::Expr>, usual: u16) -> Result<u16> {
        let Some(offset) = offset else { return Ok(usual) };
        let offset = scalar::bind(offset, self.rows)?;
        let rows = offset.constant(self.context())?.filter(|_| offset.ty.kind.is_integer());
        rows.and_then(|rows| rows.as_int()?.try_into().ok()).ok_or_else(|| {
            Diagnostic::new(format!("an offset must be a constant from 0 to {}", u16::MAX))
                .at(offset.span)
        })
    }

    fn pattern_function(&mut self, name: &str, args: &[&ast::Expr]) -> Result<Expr> {
        let offset = args.get(1).copied();
        match (name, args) {
            ("FIRST" | "LAST", [value] | [value, _]) => {
                let offset = self.offset(offset, 0)?.into();
                let logical =
                    if name == "FIRST" { Logical::First(offset) } else { Logical::Last(offset) };
                self.navigated(self.entering(logical)?, value)
            }
            ("PREV", [value] | [value, _]) => {
                let rows_back = self.navigation.rows_back + i64::from(self.offset(offset, 1)?);
                self.navigated(Navigation { rows_back, ..self.navigation }, value)
            }
            ("NEXT", _) => {
                Err(Diagnostic::unsupported("NEXT").hint("Add a variable for the following row."))
            }
            ("RUNNING", [value]) => scalar::bind(value, self),
            ("FINAL", [value]) if self.defining.is_none() => scalar::bind(value, self),
            (_, [_, _, ..]) | ("FIRST" | "LAST" | "PREV" | "RUNNING", _) => {
                Err(Diagnostic::new(format!("{name} has the wrong number of arguments")))
            }
            _ if self.navigation.logical.is_some() => {
                Err(Diagnostic::new(format!("{name} is of no one row")))
            }
            ("CLASSIFIER", []) => Ok(self.operand(None, Reading::Classifier)),
            ("MATCH_PROCTIME", []) if self.defining.is_none() => {
                weir_expr::call("PROCTIME", vec![], self.context())
            }
            ("MATCH_ROWTIME", _) if self.defining.is_none() => {
                self.match_time(args.first().copied())
            }
            _ => Err(Diagnostic::new(format!("{name} is not allowed here"))),
        }
    }

    fn match_time(&mut self, attribute: Option<&ast::Expr>) -> Result<Expr> {
        let named = attribute.map(|attribute| scalar::bind(attribute, self.rows)).transpose()?;
        match self.clock {
            Clock::Event(time) if named.is_none_or(|named| as_column(&named) == Some(time)) => {
                let time =
                    Expr::column(MATCH_TIME, Pattern::time_type(&self.input.fields[time].ty));
                Ok(if attribute.is_some() { time } else { weir_expr::without_zone(time) })
            }
            _ => Err(Diagnostic::new("MATCH_ROWTIME is of the event-time attribute in ORDER BY")
                .hint("For processing time, use MATCH_PROCTIME().")),
        }
    }

    /// Notes the variable of `COUNT(A.*)`, which has no argument to name it.
    fn begin_aggregate(&mut self, function: &ast::Function) -> Result<()> {
        self.entering(Logical::Each)?;
        self.aggregated.clear();
        let FunctionArguments::List(list) = &function.args else { return Ok(()) };
        let [FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(name))] = &list.args[..]
        else {
            return Ok(());
        };
        let variable = name.0.first().and_then(|part| self.variable(part.as_ident()?));
        let variable = variable
            .ok_or_else(|| Diagnostic::new(format!("`{name}` is not a variable of the pattern")))?;
        self.aggregated = vec![Some(variable)];
        Ok(())
    }
}

impl Scope for PatternScope<'_> {
    fn context(&self) -> &Context {
        self.rows.context()
    }

    fn legacy_casts(&self) -> bool {
        self.rows.legacy_casts()
    }

    fn span(&self, tokens: sqlparser::tokenizer::Span) -> Option<Span> {
        self.rows.span(tokens)
    }

    fn data_type(&self, ty: &ast::DataType) -> Result<SqlType> {
        self.rows.data_type(ty)
    }

    fn intercept(&mut self, expr: &ast::Expr) -> Result<Option<Expr>> {
        let ast::Expr::Function(function) = expr else { return Ok(None) };
        let name = scalar::function_name(function);
        let span = self.span(ast::Spanned::span(&function.name));
        let bound = match name.as_str() {
            "FIRST" | "LAST" | "PREV" | "NEXT" | "RUNNING" | "FINAL" | "CLASSIFIER"
            | "MATCH_ROWTIME" | "MATCH_PROCTIME" => scalar::plain_arguments(function)
                .and_then(|args| self.pattern_function(&name, &args))
                .map(Some),
            _ if scalar::is_aggregate(&name) => self.begin_aggregate(function).map(|()| None),
            _ => Ok(None),
        };
        bound.map_err(|error| error.at(span))
    }

    fn column(&mut self, parts: &[ast::Ident]) -> Result<(Expr, usize)> {
        let variable = self.variable(&parts[0]).filter(|_| parts.len() > 1);
        let skipped = usize::from(variable.is_some());
        let (mut value, used) = self.rows.column(&parts[skipped..])?;
        if let (Some(column), rows @ 1..) = (as_column(&value), self.navigation.rows_back) {
            let place = self.input.width() + intern(&mut self.shifts, (column, rows));
            value = Expr::column(place, value.ty.with_nullable(true));
        }
        let logical = self.navigation.logical.unwrap_or(Logical::Last(0));
        let bound = match logical {
            Logical::Each => {
                intern(&mut self.aggregated, variable);
                value
            }
            Logical::First(offset) => {
                let column = intern(&mut self.columns, value);
                self.operand(variable, Reading::First { column, offset })
            }
            Logical::Last(offset) => {
                let column = intern(&mut self.columns, value);
                self.operand(variable, Reading::Last { column, offset })
            }
        };
        Ok((bound, skipped + used))
    }

    fn aggregate_argument(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.navigated(self.entering(Logical::Each)?, expr)
    }

    fn aggregate(
        &mut self,
        call: AggregateCall<Expr>,
        over: Option<&ast::WindowType>,
    ) -> Result<Expr> {
        let AggregateCall { function, args, distinct, filter, ty, span } = call;
        if over.is_some() {
            return Err(Diagnostic::unsupported("OVER in MATCH_RECOGNIZE"));
        } else if self.aggregated.len() > 1 {
            return Err(Diagnostic::new(format!(
                "the aggregate {} must be over the rows of one pattern variable",
                scalar::quoted(&span)
            )));
        }
        let variable = self.aggregated.first().copied().flatten();
        let args = args.into_iter().map(|arg| intern(&mut self.columns, arg)).collect::<Vec<_>>();
        let filter = filter.map(|filter| intern(&mut self.columns, filter));
        let mut call = AggregateCall { function, args, distinct: false, filter, ty, span };
        match (&call.function, &call.args[..]) {
            _ if !distinct => Ok(self.operand(variable, Reading::Aggregate(call))),
            (AggregateFunction::Count, &[value]) => {
                let count = std::mem::replace(
                    &mut call.ty,
                    TypeKind::Multiset(self.columns[value].ty.clone().into()).not_null(),
                );
                call.function = AggregateFunction::Collect;
                let values = self.operand(variable, Reading::Aggregate(call));
                weir_expr::cast(
                    weir_expr::call("CARDINALITY", vec![values], self.context())?,
                    &count,
                    self.context(),
                )
            }
            _ => Err(Diagnostic::unsupported(
                "DISTINCT in MATCH_RECOGNIZE, except in COUNT of one value,",
            )),
        }
    }

    fn over_function(&mut self, _: OverFunctionCall, _: &ast::WindowType) -> Result<Expr> {
        Err(Diagnostic::unsupported("OVER in MATCH_RECOGNIZE")
            .hint("Use PREV for the previous row."))
    }
}
