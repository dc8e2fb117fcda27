//! The declaration of a function: its signature, result type, kernel and reference entry.

use weir_core::{Result, SqlType, TypeKind};

use crate::kernel::{Kernel, Site};
use crate::{Context, Expr};

/// What an argument may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    Any,
    Bool,
    Text,
    Bytes,
    /// Bytes, or text as its UTF-8.
    Octets,
    /// An integer of any width.
    Integer,
    /// Any number, in its own type.
    Number,
    /// Any number, which the kernel gets as a DOUBLE.
    Double,
    /// With or without a time zone.
    Timestamp,
    /// A date, time or timestamp.
    Moment,
    Interval,
    Array,
    /// A map or multiset.
    Map,
}

impl Param {
    pub fn accepts(self, kind: &TypeKind) -> bool {
        use TypeKind as T;
        match self {
            _ if *kind == T::Null => true,
            Self::Any => true,
            Self::Bool => *kind == T::Boolean,
            Self::Text => kind.is_text(),
            Self::Bytes => kind.is_binary(),
            Self::Octets => kind.is_text() || kind.is_binary(),
            Self::Integer => kind.is_integer(),
            Self::Number | Self::Double => kind.is_numeric(),
            Self::Timestamp => kind.is_timestamp(),
            Self::Moment => kind.is_timestamp() || matches!(kind, T::Date | T::Time(_)),
            Self::Interval => matches!(kind, T::IntervalDayTime | T::IntervalYearMonth),
            Self::Array => matches!(kind, T::Array(_)),
            Self::Map => kind.map_entry().is_some(),
        }
    }

    /// The type that an accepted argument must be cast to.
    pub fn conversion(self, kind: &TypeKind) -> Option<TypeKind> {
        use TypeKind as T;
        Some(match self {
            Self::Double => T::Double,
            _ if *kind != T::Null => return None,
            Self::Any => return None,
            Self::Bool => T::Boolean,
            Self::Text | Self::Octets => T::STRING,
            Self::Bytes => T::BYTES,
            Self::Integer | Self::Number => T::Int,
            Self::Timestamp | Self::Moment => T::Timestamp(3),
            Self::Interval => T::IntervalDayTime,
            Self::Array => T::Array(T::Null.nullable().into()),
            Self::Map => T::Map(T::Null.nullable().into(), T::Null.nullable().into()),
        })
    }

    fn label(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::Bool => "boolean",
            Self::Text => "text",
            Self::Bytes => "bytes",
            Self::Octets => "text or bytes",
            Self::Integer => "integer",
            Self::Number | Self::Double => "number",
            Self::Timestamp => "timestamp",
            Self::Moment => "date/time",
            Self::Interval => "interval",
            Self::Array => "array",
            Self::Map => "map",
        }
    }
}

/// Works out a result type, and may cast the arguments.
pub type Derive = fn(&mut [Expr], &Context) -> Result<TypeKind>;

pub enum Gives {
    Fixed(TypeKind),
    Derived(Derive),
}

pub enum Body {
    /// Builds the kernel for one call, once.
    Kernel(fn(&Site) -> Result<Kernel>),
    /// Stands for another expression.
    Rewrite(fn(Vec<Expr>, &Context) -> Result<Expr>),
    /// The evaluator runs it, since it decides which rows reach its arguments.
    Control,
}

/// One overload. Of those with the same name, the first that accepts the arguments is used.
pub struct Function {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub syntax: &'static str,
    /// Empty for a function that only the planner calls.
    pub about: &'static str,
    params: &'static [Param],
    /// The last parameter takes any number of further arguments.
    pub repeats: bool,
    /// The parser passes keywords as arguments, so `params` is not what a user writes.
    has_keywords: bool,
    /// Stand in for the last arguments when they are left out.
    pub defaults: Vec<Expr>,
    pub gives: Gives,
    pub is_nullable: fn(&[Expr]) -> bool,
    pub can_fail: fn(&Expr) -> bool,
    /// The same arguments may give different results.
    pub varies: bool,
    pub body: Body,
}

/// Starts a declaration, whose name is what precedes the parenthesis in `syntax`.
pub fn function(syntax: &'static str, params: &'static [Param]) -> Function {
    operator(syntax.split('(').next().unwrap_or(syntax), syntax, params)
}

pub fn operator(name: &'static str, syntax: &'static str, params: &'static [Param]) -> Function {
    Function {
        name,
        aliases: &[],
        syntax,
        about: "",
        params,
        repeats: false,
        has_keywords: false,
        defaults: vec![],
        gives: Gives::Derived(|args, _| Ok(args[0].ty.kind.clone())),
        is_nullable: |args| args.iter().any(|arg| arg.ty.nullable),
        can_fail: |_| false,
        varies: false,
        body: Body::Control,
    }
}

impl Function {
    pub fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    pub fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    pub fn with_keywords(self) -> Self {
        Self { has_keywords: true, ..self }
    }

    pub fn defaults(self, defaults: impl Into<Vec<Expr>>) -> Self {
        Self { defaults: defaults.into(), ..self }
    }

    /// Without this or [`Self::derives`], the result has the first argument's type.
    pub fn gives(self, kind: TypeKind) -> Self {
        Self { gives: Gives::Fixed(kind), ..self }
    }

    pub fn derives(self, derive: Derive) -> Self {
        Self { gives: Gives::Derived(derive), ..self }
    }

    /// The result may be NULL even when no argument is.
    pub fn or_null(self) -> Self {
        self.nullable_if(|_| true)
    }

    pub fn never_null(self) -> Self {
        self.nullable_if(|_| false)
    }

    pub fn nullable_if(self, is_nullable: fn(&[Expr]) -> bool) -> Self {
        Self { is_nullable, ..self }
    }

    pub fn fallible(self) -> Self {
        self.fallible_if(|_| true)
    }

    pub fn fallible_if(self, can_fail: fn(&Expr) -> bool) -> Self {
        Self { can_fail, ..self }
    }

    pub fn varying(self) -> Self {
        Self { varies: true, ..self }
    }

    pub fn kernel(self, build: fn(&Site) -> Result<Kernel>) -> Self {
        Self { body: Body::Kernel(build), ..self }
    }

    pub fn rewrite(self, rewrite: fn(Vec<Expr>, &Context) -> Result<Expr>) -> Self {
        Self { body: Body::Rewrite(rewrite), ..self }
    }

    pub fn param(&self, position: usize) -> Param {
        self.params[position.min(self.params.len() - 1)]
    }

    pub fn accepts(&self, args: &[Expr]) -> bool {
        self.missing(args) <= self.defaults.len()
            && (self.repeats || args.len() <= self.params.len())
            && args.iter().enumerate().all(|(at, arg)| self.param(at).accepts(&arg.ty.kind))
    }

    /// How many of the last arguments were left out.
    pub fn missing(&self, args: &[Expr]) -> usize {
        self.params.len().saturating_sub(args.len())
    }

    /// The parameters' types, such as `text, integer, [integer]`. Empty if it has keywords.
    pub fn takes(&self) -> String {
        if self.has_keywords {
            return String::new();
        }
        let required = self.params.len() - self.defaults.len();
        let labels = self.params.iter().enumerate().map(|(at, param)| match param.label() {
            label if at < required => label.to_owned(),
            label => format!("[{label}]"),
        });
        labels.chain(self.repeats.then(|| "...".to_owned())).collect::<Vec<_>>().join(", ")
    }

    pub fn result_type(&self, args: &mut [Expr], context: &Context) -> Result<SqlType> {
        let kind = match &self.gives {
            Gives::Fixed(kind) => kind.clone(),
            Gives::Derived(derive) => derive(args, context)?,
        };
        Ok(SqlType { nullable: (self.is_nullable)(args) || kind == TypeKind::Null, kind })
    }
}
