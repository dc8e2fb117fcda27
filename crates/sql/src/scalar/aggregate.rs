//! Types every built-in aggregate, and expresses it in the few that hold state.

use sqlparser::ast::NullTreatment;
use weir_core::{Result, SqlType, TypeKind, Value};
use weir_expr::Expr;
use weir_expr::aggregate::{AggregateCall, AggregateFunction as Primitive};

use super::Binder;
use super::function::Invocation;

pub(super) const NAMES: [&str; 27] = [
    "$SUM0",
    "ANY_VALUE",
    "APPROX_COUNT_DISTINCT",
    "ARRAY_AGG",
    "AVG",
    "BOOL_AND",
    "BOOL_OR",
    "COLLECT",
    "COUNT",
    "EVERY",
    "FIRST_VALUE",
    "JSON_ARRAYAGG",
    "JSON_OBJECTAGG",
    "LAST_VALUE",
    "LISTAGG",
    "MAX",
    "MIN",
    "PERCENTILE",
    "SINGLE_VALUE",
    "STDDEV",
    "STDDEV_POP",
    "STDDEV_SAMP",
    "SUM",
    "SUM0",
    "VARIANCE",
    "VAR_POP",
    "VAR_SAMP",
];

/// `name` is in upper case.
pub fn is_aggregate(name: &str) -> bool {
    NAMES.contains(&name)
}

impl Binder<'_> {
    pub(super) fn aggregate(&mut self, call: &Invocation) -> Result<Expr> {
        let mut bind = |arg| match call.over {
            Some(_) => self.bind(arg),
            None => self.scope.aggregate_argument(arg),
        };
        let args = call.args.iter().copied().map(&mut bind).collect::<Result<Vec<_>>>()?;
        let keys = call.order.iter().map(|key| bind(&key.expr)).collect::<Result<Vec<_>>>()?;
        let filter = call.filter.map(bind).transpose()?;
        let filter = filter
            .map(|filter| super::condition(filter, "FILTER", self.scope.context()))
            .transpose()?;
        Lowering { binder: self, call, distinct: call.distinct, filter, keys }.lower(args)
    }
}

struct Lowering<'a, 'b> {
    binder: &'a mut Binder<'b>,
    call: &'a Invocation<'a>,
    distinct: bool,
    filter: Option<Expr>,
    /// What the values are sorted by.
    keys: Vec<Expr>,
}

impl Lowering<'_, '_> {
    fn lower(&mut self, args: Vec<Expr>) -> Result<Expr> {
        let (call, name) = (self.call, self.call.name.as_str());
        match (name, call.nulls) {
            (_, None) | ("ARRAY_AGG", _) => {}
            ("FIRST_VALUE" | "LAST_VALUE", Some(NullTreatment::IgnoreNulls)) => {}
            (_, Some(nulls)) => return Err(call.refuse(&nulls.to_string())),
        }
        match (name, args.as_slice()) {
            ("ARRAY_AGG", [value]) if !self.keys.is_empty() => {
                self.sorted(value, call.nulls != Some(NullTreatment::IgnoreNulls))
            }
            _ if !self.keys.is_empty() && name != "LISTAGG" => Err(call.refuse("ORDER BY")),
            ("COUNT" | "APPROX_COUNT_DISTINCT", _) if call.star || !args.is_empty() => {
                self.distinct |= name != "COUNT";
                self.count(args)
            }
            ("COUNT" | "APPROX_COUNT_DISTINCT", _) => Err(call.mismatch(&args, "`*` or values")),
            ("LISTAGG", _) => self.list(&args),
            ("PERCENTILE", _) => self.percentile(&args),
            ("JSON_ARRAYAGG", [on_null, value]) => self.json(on_null, None, value),
            ("JSON_OBJECTAGG", [on_null, key, value]) if key.ty.kind.is_text() => {
                self.json(on_null, Some(key), value)
            }
            ("JSON_OBJECTAGG", _) => {
                Err(call.mismatch(&args[args.len().min(1)..], "one text VALUE one value"))
            }
            (_, [value]) => self.unary(value.clone()),
            _ => Err(call.mismatch(&args, "one argument")),
        }
    }

    fn unary(&mut self, value: Expr) -> Result<Expr> {
        let keep_nulls = self.call.nulls != Some(NullTreatment::IgnoreNulls);
        let same = value.ty.kind.clone();
        let (function, kind) = match self.call.name.as_str() {
            "EVERY" | "BOOL_AND" | "BOOL_OR" if same != TypeKind::Boolean => {
                return Err(self.call.mismatch(&[value], "a BOOLEAN"));
            }
            "MIN" | "ANY_VALUE" | "EVERY" | "BOOL_AND" => (Primitive::Min, same),
            "MAX" | "BOOL_OR" => (Primitive::Max, same),
            "FIRST_VALUE" => (Primitive::FirstValue, same),
            "LAST_VALUE" => (Primitive::LastValue, same),
            "SINGLE_VALUE" => (Primitive::SingleValue, same),
            "ARRAY_AGG" => {
                (Primitive::ArrayAgg { keep_nulls }, TypeKind::Array(value.ty.clone().into()))
            }
            "COLLECT" => {
                let ty = TypeKind::Multiset(value.ty.clone().into()).not_null();
                let values = self.primitive(Primitive::Collect, vec![value], ty.kind.clone())?;
                let values = self.binder.call("$HASH_ORDER", vec![values])?;
                return self
                    .binder
                    .call("COALESCE", vec![values, Expr::literal(Value::List([].into()), ty)]);
            }
            _ if !same.is_numeric() => return Err(self.call.mismatch(&[value], "a number")),
            "SUM" => (Primitive::Sum, widened(same, 0)),
            "SUM0" | "$SUM0" => {
                let sum = self.primitive(Primitive::Sum, vec![value], widened(same, 0))?;
                let zero = self.cast(Expr::int(0), &sum.ty.kind)?;
                return self.binder.call("COALESCE", vec![sum, zero]);
            }
            "AVG" => (Primitive::Avg, widened(same, 6)),
            _ => return self.spread(value),
        };
        self.primitive(function, vec![value], kind)
    }

    fn primitive(&mut self, function: Primitive, args: Vec<Expr>, kind: TypeKind) -> Result<Expr> {
        let ty = SqlType { kind, nullable: function != Primitive::Count };
        let (distinct, filter, span) = (self.distinct, self.filter.clone(), self.call.span.clone());
        let call = AggregateCall { function, args, distinct, filter, ty, span };
        self.binder.scope.aggregate(call, self.call.over)
    }

    fn count(&mut self, args: Vec<Expr>) -> Result<Expr> {
        self.primitive(Primitive::Count, args, TypeKind::BigInt)
    }

    fn cast(&self, value: Expr, kind: &TypeKind) -> Result<Expr> {
        weir_expr::cast(value, &kind.clone().nullable(), self.binder.scope.context())
    }

    /// A variance or standard deviation, of the type that `AVG` would give.
    fn spread(&mut self, value: Expr) -> Result<Expr> {
        let kind = widened(value.ty.kind.clone(), 6);
        let value = self.cast(value, &TypeKind::Double)?;
        let squares =
            self.primitive(Primitive::SquaredDeviations, vec![value.clone()], TypeKind::Double)?;
        let mut count = self.count(vec![value])?;
        if !self.call.name.ends_with("POP") {
            count = self.binder.call("-", vec![count, Expr::int(1)])?;
            count = self.binder.call("NULLIF", vec![count, Expr::int(0)])?;
        }
        let mut spread = self.binder.call("/", vec![squares, count])?;
        if self.call.name.starts_with("STDDEV") {
            spread = self.binder.call("SQRT", vec![spread])?;
        }
        self.cast(spread, &kind)
    }

    fn list(&mut self, args: &[Expr]) -> Result<Expr> {
        let separator = match args {
            [_] => Some(",".into()),
            [_, separator] => separator.constant(self.binder.scope.context())?,
            _ => None,
        };
        match separator {
            Some(Value::Text(separator)) if args[0].ty.kind.is_text() && !self.keys.is_empty() => {
                let texts = self.sorted(&args[0], false)?;
                self.binder.call("ARRAY_JOIN", vec![texts, Expr::text(&separator)])
            }
            Some(Value::Text(separator)) if args[0].ty.kind.is_text() => self.primitive(
                Primitive::ListAgg(separator.into()),
                args[..1].into(),
                TypeKind::STRING,
            ),
            _ => Err(self.call.mismatch(args, "text, and optionally a constant separator")),
        }
    }

    /// An array of the values, in the order of the keys.
    fn sorted(&mut self, value: &Expr, keep_nulls: bool) -> Result<Expr> {
        if self.distinct && self.keys.iter().any(|key| key != value) {
            return Err(self.call.refuse("DISTINCT with ORDER BY of another value"));
        }
        if !keep_nulls {
            let present = self.binder.call("IS NOT NULL", vec![value.clone()])?;
            let conditions = self.filter.take().into_iter().chain([present]).collect();
            self.filter = Some(self.binder.call("AND", conditions)?);
        }
        let row = self.binder.call("ROW", [std::slice::from_ref(value), &self.keys].concat())?;
        let kind = TypeKind::Array(row.ty.clone().into());
        let rows = self.primitive(Primitive::ArrayAgg { keep_nulls: true }, vec![row], kind)?;
        let letters = self.call.order.iter().map(|key| match super::direction(key) {
            (false, false) => 'a',
            (false, true) => 'A',
            (true, false) => 'd',
            (true, true) => 'D',
        });
        self.binder.call("$SORTED_BY_KEYS", vec![rows, Expr::text(&String::from_iter(letters))])
    }

    fn percentile(&mut self, args: &[Expr]) -> Result<Expr> {
        let usage =
            "a number, a constant share or array of shares, and optionally an integer frequency";
        let (value, shares, frequency) = match args {
            [value, shares] => (value, shares, Expr::int(1)),
            [value, shares, frequency] => (value, shares, frequency.clone()),
            _ => return Err(self.call.mismatch(args, usage)),
        };
        let shares = weir_expr::simplify(shares.clone(), self.binder.scope.context());
        if !value.ty.kind.is_numeric()
            || !frequency.ty.kind.is_integer()
            || shares.as_literal().is_none()
        {
            return Err(self.call.mismatch(args, usage));
        }
        let value = self.cast(value.clone(), &TypeKind::Double)?;
        let sample = self.binder.call("ROW", vec![value, frequency])?;
        let kind = TypeKind::Multiset(sample.ty.clone().into());
        let samples = self.primitive(Primitive::Collect, vec![sample], kind)?;
        self.binder.call("$PERCENTILE", vec![samples, shares])
    }

    /// Gathers each item's JSON, with its key if it has one.
    fn json(&mut self, on_null: &Expr, key: Option<&Expr>, value: &Expr) -> Result<Expr> {
        let json = self.binder.call("JSON_STRING", vec![value.clone()])?;
        let (name, item) = match key {
            Some(key) => ("$JSON_OBJECT_OF", self.binder.call("ROW", vec![key.clone(), json])?),
            None => ("$JSON_ARRAY_OF", json),
        };
        let kind = TypeKind::Array(item.ty.clone().into());
        let items = self.primitive(Primitive::ArrayAgg { keep_nulls: true }, vec![item], kind)?;
        self.binder.call(name, vec![on_null.clone(), items])
    }
}

/// A decimal gets all 38 digits, and at least this scale.
fn widened(kind: TypeKind, least_scale: u8) -> TypeKind {
    match kind {
        TypeKind::Decimal { scale, .. } => {
            TypeKind::Decimal { precision: 38, scale: scale.max(least_scale) }
        }
        other => other,
    }
}
