//! Finds a function by name, and checks a call against its declaration.

use std::collections::HashMap;
use std::sync::LazyLock;

use weir_core::{Diagnostic, Result};

use crate::coerce::convert;
use crate::function::{Body, Function};
use crate::kernel::Site;
use crate::{Context, Expr, ExprKind, functions};

/// The declarations, under the headings of the reference page.
pub(crate) static TOPICS: LazyLock<Vec<(&str, Vec<Function>)>> = LazyLock::new(functions::topics);

static BY_NAME: LazyLock<HashMap<&str, Vec<&Function>>> = LazyLock::new(|| {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for function in TOPICS.iter().flat_map(|(_, functions)| functions) {
        for name in std::iter::once(&function.name).chain(function.aliases) {
            by_name.entry(*name).or_default().push(function);
        }
    }
    by_name
});

/// The scalar functions and operators that a script may use, in alphabetical order.
pub fn function_names() -> Vec<&'static str> {
    let public = BY_NAME.iter().filter(|(_, overloads)| !overloads[0].about.is_empty());
    let mut names: Vec<_> = public.map(|(name, _)| *name).collect();
    names.sort_unstable();
    names
}

/// Whether a script may call a scalar function of this upper-case name.
pub fn is_function(name: &str) -> bool {
    !name.starts_with('$') && BY_NAME.contains_key(name)
}

/// The overload that a checked call uses.
pub(crate) fn declaration(expr: &Expr) -> Option<&'static Function> {
    let ExprKind::Call { name, args } = &expr.kind else { return None };
    BY_NAME.get(name)?.iter().copied().find(|function| function.accepts(args))
}

/// Calls a function or operator by its upper-case name, with the casts that its arguments need.
pub fn call(name: &str, mut args: Vec<Expr>, context: &Context) -> Result<Expr> {
    let Some(overloads) = BY_NAME.get(name) else {
        return Err(Diagnostic::new(format!("there is no function `{name}`"))
            .suggest(name, function_names()));
    };
    match name {
        "AND" | "OR" if args.is_empty() => return Ok(Expr::boolean(name == "AND")),
        "AND" | "OR" | "||" => args = flatten(name, args),
        _ => {}
    }
    let Some(function) = overloads.iter().find(|function| function.accepts(&args)) else {
        return Err(mismatch(name, &args, overloads));
    };
    let unused_defaults = function.defaults.len() - function.missing(&args);
    args.extend_from_slice(&function.defaults[unused_defaults..]);
    for (position, arg) in args.iter_mut().enumerate() {
        if let Some(kind) = function.param(position).conversion(&arg.ty.kind) {
            convert(arg, &kind, context)?;
        }
    }
    if let Body::Rewrite(rewrite) = function.body {
        return rewrite(args, context);
    }
    let ty = function.result_type(&mut args, context).map_err(|error| {
        let is_word = name.starts_with(char::is_alphabetic) && name != "ITEM";
        if is_word && !error.message().contains(name) { error.context(name) } else { error }
    })?;
    match function.body {
        // Building the kernel checks literal patterns, units and zones while planning.
        Body::Kernel(build) => drop(build(&Site { args: &args, ty: &ty, context })?),
        _ if args.len() == 1 => return Ok(args.remove(0)),
        _ => {}
    }
    Ok(Expr::typed_call(function.name, args, ty))
}

/// A chain of one associative operator becomes a single call.
fn flatten(operator: &str, args: Vec<Expr>) -> Vec<Expr> {
    let mut flat = vec![];
    for arg in args {
        match arg.kind {
            ExprKind::Call { name, args } if name == operator => flat.extend(args),
            _ => flat.push(arg),
        }
    }
    flat
}

fn mismatch(name: &str, args: &[Expr], overloads: &[&Function]) -> Diagnostic {
    let given: Vec<_> = args.iter().map(|arg| arg.ty.kind.to_string()).collect();
    let error = Diagnostic::new(format!("`{name}` cannot be applied to ({})", given.join(", ")));
    let documented = overloads.iter().filter(|function| !function.about.is_empty());
    let error = documented.fold(error, |error, function| match function.takes().as_str() {
        "" => error.detail(format!("Its form is `{}`.", function.syntax)),
        types => error.detail(format!("`{}` takes ({types}).", function.syntax)),
    });
    error.hint("Check the number of arguments, and CAST any that has another type.")
}
