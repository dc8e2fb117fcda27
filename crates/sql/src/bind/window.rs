//! `TUMBLE`, `HOP`, `CUMULATE` and `SESSION`.

use weir_core::{Diagnostic, Result, TypeKind};
use weir_expr::Expr;
use weir_plan::{Clock, Op, Rel, Window, WindowShape};

use super::{Binder, Relation};
use crate::ast::{Argument, ArgumentValue, Ident};

/// A row that is copied more often than this is surely a slip of the unit.
const MAX_WINDOWS_PER_ROW: i64 = 10_000_000;
/// Ten thousand years, which keeps all arithmetic on bounds far from overflow.
const MAX_LENGTH_MILLIS: i64 = 10_000 * 366 * 86_400_000;

#[derive(Clone, Copy, PartialEq)]
pub enum WindowFunction {
    Tumble,
    Hop,
    Cumulate,
    Session,
}

impl WindowFunction {
    const ALL: [Self; 4] = [Self::Tumble, Self::Hop, Self::Cumulate, Self::Session];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|function| function.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        ["TUMBLE", "HOP", "CUMULATE", "SESSION"][self as usize]
    }

    /// The intervals that it needs, in their order.
    pub fn lengths(self) -> &'static [&'static str] {
        match self {
            Self::Tumble => &["SIZE"],
            Self::Hop => &["SLIDE", "SIZE"],
            Self::Cumulate => &["STEP", "SIZE"],
            Self::Session => &["GAP"],
        }
    }

    fn usage(self) -> Diagnostic {
        let (name, lengths) = (self.name(), self.lengths().join(", ").to_lowercase());
        let (partition, offset) = match self {
            Self::Session => (" [PARTITION BY key]", ""),
            _ => ("", " [, offset]"),
        };
        Diagnostic::new(format!("{name} has the wrong arguments"))
            .hint(format!("Write {name}(TABLE t{partition}, DESCRIPTOR(time), {lengths}{offset})."))
    }

    /// Puts named arguments in their places: the table, the time, the lengths and any offset.
    fn arrange(self, args: &[Argument]) -> Result<Vec<&ArgumentValue>> {
        let offset = (self != Self::Session).then_some(&"OFFSET");
        let names: Vec<_> =
            ["DATA", "TIMECOL"].iter().chain(self.lengths()).chain(offset).collect();
        let mut values = vec![None; names.len()];
        for (position, arg) in args.iter().enumerate() {
            let place = match &arg.name {
                Some(name) => names.iter().position(|known| known.eq_ignore_ascii_case(&name.name)),
                None => Some(position),
            };
            let value =
                place.and_then(|place| values.get_mut(place)).filter(|value| value.is_none());
            *value.ok_or_else(|| self.usage().at(arg.span.clone()))? = Some(&arg.value);
        }
        if values[..2 + self.lengths().len()].iter().any(Option::is_none) {
            return Err(self.usage());
        }
        Ok(values.into_iter().flatten().collect())
    }
}

impl Binder<'_> {
    pub(super) fn window_function(&mut self, name: &Ident, args: &[Argument]) -> Result<Relation> {
        let function = WindowFunction::named(&name.name).ok_or_else(|| {
            Diagnostic::new(format!("unknown table function `{}`", name.name))
                .hint("The table functions are TUMBLE, HOP, CUMULATE, SESSION and UNNEST.")
                .suggest(&name.name, WindowFunction::ALL.map(WindowFunction::name))
        })?;
        let args = function.arrange(args)?;
        let [
            ArgumentValue::Table { table, partition_by },
            ArgumentValue::Descriptor(time),
            rest @ ..,
        ] = &args[..]
        else {
            return Err(function.usage());
        };
        let ([time], true) =
            (&time[..], partition_by.is_empty() || function == WindowFunction::Session)
        else {
            return Err(function.usage());
        };
        let input = self.table(table, None, &[])?;
        let scalar = |value: &&ArgumentValue| match value {
            ArgumentValue::Scalar(expr) => self.without_columns("a window's length", expr),
            _ => Err(function.usage()),
        };
        let intervals: Vec<_> = rest.iter().map(scalar).collect::<Result<_>>()?;
        let (lengths, offset) = intervals.split_at(function.lengths().len());
        let mut shape = self.window_shape(function, lengths, offset.first())?;
        if let WindowShape::Session { partition, .. } = &mut shape {
            *partition = partition_by.iter().map(|key| input.place(key)).collect::<Result<_>>()?;
        }
        let rel = self.assign_windows(function, &input.rel, input.place(time)?, shape);
        let rel = rel.map_err(|error| error.at(time.span.clone()))?;
        let mut relation = self.relation(rel, &[]);
        relation
            .columns
            .iter_mut()
            .zip(input.columns)
            .for_each(|(new, old)| new.visibility = old.visibility);
        Ok(relation)
    }

    pub(super) fn window_shape(
        &self,
        function: WindowFunction,
        lengths: &[Expr],
        offset: Option<&Expr>,
    ) -> Result<WindowShape> {
        let name = function.name();
        let millis = |what: &str, expr: &Expr, least: i64| {
            let value = expr.constant(&self.builder.context)?.and_then(|value| value.as_int());
            let problem = match value.filter(|_| expr.ty.kind == TypeKind::IntervalDayTime) {
                None => "a constant interval of days, hours, minutes or seconds",
                Some(millis) if millis.unsigned_abs() > MAX_LENGTH_MILLIS.unsigned_abs() => {
                    "at most 10,000 years"
                }
                Some(millis) if millis < least => "longer than zero",
                Some(millis) => return Ok(millis),
            };
            let message = format!("the {} of {name} must be {problem}", what.to_lowercase());
            Err(Diagnostic::new(message).at(expr.span.clone()))
        };
        let named = function.lengths().iter().zip(lengths);
        let lengths: Vec<_> =
            named.map(|(what, expr)| millis(what, expr, 1)).collect::<Result<_>>()?;
        let offset = offset.map_or(Ok(0), |offset| millis("offset", offset, i64::MIN))?;
        let (first, size) = (lengths[0], lengths[lengths.len() - 1]);
        if size / first > MAX_WINDOWS_PER_ROW {
            let message = format!("{name} would put a row in over {MAX_WINDOWS_PER_ROW} windows");
            return Err(Diagnostic::new(message).hint("Check the units of its intervals."));
        }
        Ok(match function {
            WindowFunction::Tumble => WindowShape::Tumble { size, offset },
            WindowFunction::Hop => WindowShape::Hop { size, slide: first, offset },
            WindowFunction::Cumulate if size % first != 0 => {
                return Err(Diagnostic::new("the size of CUMULATE must be a multiple of its step")
                    .hint("The step comes first, then the size."));
            }
            WindowFunction::Cumulate => WindowShape::Cumulate { size, step: first, offset },
            WindowFunction::Session => WindowShape::Session { gap: size, partition: vec![] },
        })
    }

    /// Appends `window_start`, `window_end` and `window_time`.
    pub(super) fn assign_windows(
        &self,
        function: WindowFunction,
        input: &Rel,
        time: usize,
        shape: WindowShape,
    ) -> Result<Rel> {
        let assign = |input: &Rel, clock| input.then(Op::WindowAssign(Window { clock, shape }));
        let column = input.column(time);
        let kind = match column.ty.kind {
            TypeKind::Timestamp(precision) if self.builder.batch => {
                TypeKind::Timestamp(precision.min(3))
            }
            TypeKind::TimestampLtz(precision) if self.builder.batch => {
                TypeKind::TimestampLtz(precision.min(3))
            }
            _ => {
                let clock =
                    input.clock(time).ok_or_else(|| no_attribute(function.name(), input, time))?;
                return Ok(assign(input, clock));
            }
        };
        let timed =
            self.builder.filter(input, vec![self.call("IS NOT NULL", [column.clone()])?])?;
        let (timed, places) =
            timed.extended([weir_expr::cast(column, &kind.nullable(), &self.builder.context)?]);
        let assigned = assign(&timed, Clock::Event(places[0]));
        Ok(assigned.select((0..input.width()).chain(timed.width()..assigned.width())))
    }
}

pub fn no_attribute(user: &str, input: &Rel, column: usize) -> Diagnostic {
    let name = &input.fields[column].name;
    Diagnostic::new(format!("column `{name}` is not a time attribute"))
        .detail(format!("{user} needs a time attribute to know how far time has come."))
        .detail("Casts, other expressions, regular joins and GROUP BY make it a plain timestamp.")
        .hint(format!("Declare WATERMARK FOR {name} on its table, or use a PROCTIME() column."))
}
