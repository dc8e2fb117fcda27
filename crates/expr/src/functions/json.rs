//! The SQL/JSON functions. The parser passes their clauses on as keywords in strings.

use std::borrow::Cow;
use std::collections::HashSet;

use weir_core::{Diagnostic, Result, TypeKind, Value};

use crate::function::{Function, Param::*, function, operator};
use crate::json::{Json, Lookup, Path, write_array, write_object, write_string, write_value};
use crate::kernel::{Compiled, Fault, Kernel, Rest, Site, Written, per_row};
use crate::{Context, Expr, call, cast};

const STRING: TypeKind = TypeKind::STRING;

pub fn functions() -> Vec<Function> {
    reading().into_iter().chain(writing()).collect()
}

fn reading() -> Vec<Function> {
    let form = |syntax, params, about| {
        function(syntax, params).with_keywords().about(about).or_null().fallible()
    };
    vec![
        operator("IS JSON", "text IS [NOT] JSON [VALUE | SCALAR | ARRAY | OBJECT]", &[Text, Text])
            .with_keywords()
            .about("Whether the text is JSON of that kind. FALSE for NULL.")
            .gives(TypeKind::Boolean)
            .never_null()
            .kernel(|site| {
                let is_of_kind: fn(Json) -> bool = match site.keyword(1)? {
                    "SCALAR" => |json| json.is_scalar(),
                    "ARRAY" => |json| json.is_array(),
                    "OBJECT" => |json| json.is_object(),
                    _ => |_| true,
                };
                per_row!(site, |text: Option<&str>| text
                    .and_then(Json::parse)
                    .is_some_and(is_of_kind))
            }),
        form(
            "JSON_EXISTS(json, path [TRUE | FALSE | UNKNOWN | ERROR ON ERROR])",
            &[Text, Text, Text],
            "Whether the path leads to a value other than `null`.",
        )
        .gives(TypeKind::Boolean)
        .kernel(exists),
        form(
            "JSON_VALUE(json, path [RETURNING type] [NULL | ERROR | DEFAULT value ON EMPTY | ON \
             ERROR])",
            &[Text, Text, Any, Text, Any, Text, Any],
            "The scalar at the path, as text unless `RETURNING` says otherwise.",
        )
        .rewrite(|mut args, context| {
            let ty = args.remove(2).ty;
            for default in [3, 5] {
                args[default] = cast(args[default].clone(), &STRING.nullable(), context)?;
            }
            cast(call("$JSON_VALUE", args, context)?, &ty, context)
        }),
        form("$JSON_VALUE()", &[Text, Text, Text, Text, Text, Text], "")
            .gives(STRING)
            .kernel(scalar_at),
        form(
            "JSON_QUERY(json, path [RETURNING ARRAY<STRING>] [WITHOUT | WITH [UN]CONDITIONAL \
             WRAPPER] [NULL | ERROR | EMPTY ARRAY | EMPTY OBJECT ON EMPTY | ON ERROR])",
            &[Text, Text, Any, Text, Text, Text],
            "The array or object at the path, as JSON.",
        )
        .derives(|args, _| match &args[2].ty.kind {
            kind if kind.is_text() => Ok(STRING),
            TypeKind::Array(element) if element.kind.is_text() => {
                Ok(TypeKind::Array(STRING.nullable().into()))
            }
            _ => Err(Diagnostic::new("JSON_QUERY returns STRING or ARRAY<STRING>")),
        })
        .kernel(query),
        function("JSON_UNQUOTE(text)", &[Text])
            .about("The content of a JSON string. Other text stays as it is.")
            .gives(STRING)
            .kernel(|site| {
                per_row!(site, |text: &str| {
                    let whole = Json::parse(text).filter(|json| json.raw() == text);
                    whole.and_then(Json::as_string).unwrap_or(text.into())
                })
            }),
    ]
}

fn writing() -> Vec<Function> {
    let internal = |syntax, params| function(syntax, params).gives(STRING).never_null();
    vec![
        function("JSON_QUOTE(text)", &[Text])
            .about("The text as a JSON string of ASCII characters.")
            .gives(STRING)
            .kernel(|site| per_row!(site, |text: &str| quote(text))),
        function("JSON_STRING(value)", &[Any])
            .about("Any value as JSON. A call of `JSON`, `JSON_OBJECT` or `JSON_ARRAY` is that already.")
            .rewrite(|args, context| {
                call(if is_json(&args[0]) { "$RETYPE" } else { "$JSON_STRING" }, args, context)
            }),
        function("$JSON_STRING(value)", &[Any]).gives(STRING).kernel(
            |site| {
                let kind = site.kind(0).clone();
                per_row!(site, |value: Value| Written(|out| write_value(out, &value, &kind)))
            },
        ),
        function("JSON(text)", &[Text])
            .about(
                "Marks text as JSON, to be embedded by `JSON_OBJECT` or `JSON_ARRAY` rather than \
                 quoted.",
            )
            .gives(STRING)
            .or_null()
            .fallible()
            .kernel(|site| {
                per_row!(site, |text: &str| match Json::parse(text) {
                    None if !text.trim().is_empty() => Err(Fault::invalid("malformed JSON")),
                    json => Ok(json.map(Json::to_json)),
                })
            }),
        function("JSON_OBJECT([KEY] key VALUE value, ... [NULL | ABSENT ON NULL])", &[Any])
            .repeating()
            .with_keywords()
            .about(
                "An object, with members in order of their keys. NULL values are kept by default.",
            )
            .rewrite(|args, context| embed("$JSON_OBJECT", 2, args, context)),
        function("JSON_ARRAY(value, ... [NULL | ABSENT ON NULL])", &[Any])
            .repeating()
            .with_keywords()
            .about("An array. NULL values are left out by default.")
            .rewrite(|args, context| embed("$JSON_ARRAY", 1, args, context)),
        internal("$JSON_OBJECT(on_null, key, json, ...)", &[Text]).repeating().fallible().kernel(
            |site| {
                per_row!(site, |on_null: &str, parts: Rest| {
                    object(on_null, parts.each().step_by(2).zip(parts.each().skip(1).step_by(2)))
                })
            },
        ),
        internal("$JSON_ARRAY(on_null, json, ...)", &[Text]).repeating().kernel(|site| {
            per_row!(site, |on_null: &str, items: Rest| array(on_null, items.each()))
        }),
        internal("$JSON_OBJECT_OF(on_null, members)", &[Text, Array]).fallible().kernel(|site| {
            per_row!(site, |on_null: &str, members: Option<Vec<Value>>| {
                let pairs = members.iter().flatten().filter_map(Value::as_list);
                let pairs = pairs
                    .filter_map(|pair| Some((pair.first()?.as_text(), pair.get(1)?.as_text())));
                let mut seen = HashSet::new();
                match pairs
                    .clone()
                    .find(|(key, json)| embedded(on_null, *json).is_some() && !seen.insert(*key))
                {
                    None => object(on_null, pairs),
                    Some((key, _)) => Err(repeated_key(key.unwrap_or("NULL")).into()),
                }
            })
        }),
        internal("$JSON_ARRAY_OF(on_null, items)", &[Text, Array]).kernel(|site| {
            per_row!(site, |on_null: &str, items: Option<Vec<Value>>| array(
                on_null,
                items.iter().flatten().map(Value::as_text)
            ))
        }),
    ]
}

fn no_value() -> Fault {
    Fault::invalid("no suitable value at the path")
}

fn exists(site: &Site) -> Result<Kernel> {
    let mut paths = Compiled::new(site, 1, Path::compile)?;
    per_row!(site, |json: &str, path: &str, on_error: &str| -> Result<_, Fault> {
        match (paths.get(path)?.find(json), on_error) {
            (Lookup::Error, "ERROR") => Err(no_value()),
            (Lookup::Error, "UNKNOWN") => Ok(None),
            (Lookup::Error, _) => Ok(Some(on_error == "TRUE")),
            (lookup, _) => Ok(Some(matches!(lookup, Lookup::Found(_)))),
        }
    })
}

fn scalar_at(site: &Site) -> Result<Kernel> {
    let mut paths = Compiled::new(site, 1, Path::compile)?;
    per_row!(site, |json: &str,
                    path: &str,
                    on_empty: &str,
                    if_empty: Option<&str>,
                    on_error: &str,
                    if_error: Option<&str>|
     -> Result<_, Fault> {
        let path = paths.get(path)?;
        let lookup = match path.find(json) {
            Lookup::Found(found) if found.starts_with(['[', '{']) => path.mismatch(),
            lookup => lookup,
        };
        match (lookup, on_empty, on_error) {
            (Lookup::Found(Cow::Borrowed(found)), ..) => Ok(Json::parse(found).map(Json::to_text)),
            (Lookup::Found(computed), ..) => Ok(Some(computed)),
            (Lookup::Empty, "ERROR", _) | (Lookup::Error, _, "ERROR") => Err(no_value()),
            (Lookup::Empty, ..) => Ok(if_empty.map(Into::into)),
            (Lookup::Error, ..) => Ok(if_error.map(Into::into)),
        }
    })
}

fn query(site: &Site) -> Result<Kernel> {
    let mut paths = Compiled::new(site, 1, Path::compile)?;
    let as_text = site.ty.kind.is_text();
    per_row!(site, |json: &str,
                    path: &str,
                    _type: (),
                    wrapper: &str,
                    on_empty: &str,
                    on_error: &str|
     -> Result<_, Fault> {
        let path = paths.get(path)?;
        let lookup = match (path.find(json), wrapper) {
            (Lookup::Found(found), "WITHOUT") if !found.starts_with(['[', '{']) => path.mismatch(),
            (Lookup::Found(found), "WITH CONDITIONAL") if found.starts_with('[') => {
                Lookup::Found(found)
            }
            (Lookup::Found(found), _) if wrapper != "WITHOUT" => {
                Lookup::Found(format!("[{found}]").into())
            }
            (lookup, _) => lookup,
        };
        let fallback = |behaviour| match behaviour {
            "ERROR" => Err(no_value()),
            "EMPTY ARRAY" => Ok("[]"),
            "EMPTY OBJECT" => Ok("{}"),
            _ => Ok(""),
        };
        let result = match &lookup {
            Lookup::Found(found) if as_text || found.starts_with('[') => found,
            Lookup::Empty => fallback(on_empty)?,
            _ => fallback(on_error)?,
        };
        let element = |json: Json| (!json.is_null()).then(|| json.to_text()).as_deref().into();
        Ok(Json::parse(result).map(|json| match as_text {
            true => Value::Text(json.to_json().into()),
            false => Value::List(json.children().into_iter().map(element).collect()),
        }))
    })
}

fn quote(text: &str) -> String {
    let mut json = vec![];
    write_string(&mut json, text);
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(b'/') => r"\/".to_owned(),
        Ok(byte @ ..=0x7F) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    String::from_utf8_lossy(&json).encode_utf16().map(escaped).collect()
}

/// Turns every `stride`th argument after the first into JSON text, unless it is such already.
fn embed(name: &str, stride: usize, mut args: Vec<Expr>, context: &Context) -> Result<Expr> {
    if let Some(key) =
        args.iter().skip(1).step_by(2).find(|key| stride == 2 && !key.ty.kind.is_text())
    {
        return Err(Diagnostic::new(format!(
            "a JSON key must be text, but this is {}",
            key.ty.kind
        ))
        .at(key.span.clone()));
    }
    if args[0].as_literal().and_then(Value::as_text).is_none() {
        return Err(Diagnostic::new("NULL ON NULL or ABSENT ON NULL must come first"));
    }
    for value in args.iter_mut().step_by(stride).skip(1) {
        if !is_json(value) {
            *value = call("JSON_STRING", vec![value.clone()], context)?;
        }
    }
    call(name, args, context)
}

fn is_json(value: &Expr) -> bool {
    ["JSON", "$JSON_OBJECT", "$JSON_ARRAY"].iter().any(|name| value.as_call(name).is_some())
}

fn embedded<'a>(on_null: &str, json: Option<&'a str>) -> Option<&'a str> {
    json.or((on_null == "NULL").then_some("null"))
}

fn array<'a>(on_null: &str, items: impl Iterator<Item = Option<&'a str>>) -> Vec<u8> {
    let mut out = vec![];
    write_array(&mut out, items.filter_map(|json| embedded(on_null, json)), |out, json| {
        out.extend(json.as_bytes())
    });
    out
}

fn object<'a>(
    on_null: &str,
    members: impl Iterator<Item = (Option<&'a str>, Option<&'a str>)>,
) -> Result<Vec<u8>, Fault> {
    let members =
        members.filter_map(|(key, json)| embedded(on_null, json).map(|json| Some((key?, json))));
    let members = members.collect::<Option<_>>().ok_or(Fault::invalid("a key that is NULL"))?;
    let mut out = vec![];
    write_object(&mut out, members, |out, json| out.extend(json.as_bytes()));
    Ok(out)
}

fn repeated_key(key: &str) -> Diagnostic {
    Diagnostic::new(format!("JSON_OBJECTAGG got the duplicate key '{key}'"))
        .hint("Aggregate or deduplicate by the key first.")
}
