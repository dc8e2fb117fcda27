//! Paths into JSON, in the JSONPath dialect that Flink uses.

use std::borrow::Cow;

use weir_core::{Diagnostic, Result};

use super::filter::Filter;
use super::{Json, write_array, write_object};

pub struct Path {
    /// Takes a missing or unsuitable value for no value, rather than for an error.
    lax: bool,
    /// `None` if the path is malformed, which is an error for every document.
    steps: Option<Vec<Step>>,
}

pub(super) enum Step {
    Member(String),
    /// An object of these members.
    Members(Vec<String>),
    Index(i64),
    Indices(Vec<i64>),
    Slice(Option<i64>, Option<i64>),
    Children,
    /// The value and all that it holds.
    Descendants,
    Filter(Filter),
    Length,
}

pub enum Lookup<'a> {
    /// Valid JSON, other than `null`.
    Found(Cow<'a, str>),
    Empty,
    Error,
}

impl Path {
    pub fn compile(text: &str) -> Result<Self> {
        const LONGEST: usize = 4096;
        if text.len() > LONGEST {
            return Err(Diagnostic::new(format!(
                "a JSON path is over the limit of {LONGEST} bytes"
            )));
        }
        let (mode, rest) = text.trim().split_once(' ').unwrap_or_default();
        let lax = mode.eq_ignore_ascii_case("lax");
        let path = if lax || mode.eq_ignore_ascii_case("strict") { rest } else { text }.trim();
        let relative = path.strip_prefix(['$', '@']).map_or_else(|| format!(".{path}"), Into::into);
        let mut rest = relative.as_str();
        let steps = steps(&mut rest).filter(|_| rest.is_empty());
        if steps.is_none() && path.contains('(') {
            return Err(Diagnostic::unsupported(format!("the JSON path '{text}'"))
                .detail("Paths may call length(), and filters may compare with == != < <= > >=."));
        }
        Ok(Self { lax, steps })
    }

    /// What a missing or unsuitable value amounts to.
    pub fn mismatch<'a>(&self) -> Lookup<'a> {
        if self.lax { Lookup::Empty } else { Lookup::Error }
    }

    pub fn find<'a>(&self, document: &'a str) -> Lookup<'a> {
        let Some(steps) = &self.steps else { return Lookup::Error };
        let Some(root) = Json::parse(document) else { return self.mismatch() };
        let is_definite = |step: &&Step| matches!(step, Step::Member(_) | Step::Index(_));
        let (definite, rest) = steps.split_at(steps.iter().take_while(is_definite).count());
        let start = descend(root, definite);
        let filters_scalar =
            matches!(rest, [Step::Filter(_), ..]) && start.is_some_and(Json::is_scalar);
        match self.gather(start, rest) {
            _ if root.is_null() || filters_scalar => Lookup::Error,
            Some(found) if found != "null" => Lookup::Found(found),
            _ => self.mismatch(),
        }
    }

    /// Follows the steps from the first that may lead to several values.
    fn gather<'a>(&self, start: Option<Json<'a>>, steps: &[Step]) -> Option<Cow<'a, str>> {
        let copy = |out: &mut Vec<u8>, value: Json| out.extend(value.raw().as_bytes());
        let mut out = vec![];
        match steps {
            [] => return start.map(|found| found.raw().into()),
            [Step::Length] => {
                let container = start.filter(|start| !start.is_scalar())?;
                out = container.children().len().to_string().into();
            }
            [Step::Members(names)] => {
                let object = start.filter(|start| start.is_object())?;
                let members = names.iter().filter_map(|name| Some((name, object.member(name)?)));
                write_object(&mut out, members.collect(), copy);
            }
            [Step::Indices(_) | Step::Slice(..), ..] if !self.lax && !start?.is_array() => {
                return None;
            }
            _ if !self.lax && start.is_none() => return None,
            _ => {
                let found = steps.iter().fold(Vec::from_iter(start), |found, step| {
                    found.into_iter().flat_map(|value| step.select(value)).collect()
                });
                write_array(&mut out, found, copy);
            }
        }
        String::from_utf8(out).ok().map(Into::into)
    }
}

/// Follows steps that each lead to one value at most.
pub(super) fn descend<'a>(root: Json<'a>, steps: &[Step]) -> Option<Json<'a>> {
    steps.iter().try_fold(root, |value, step| match step {
        Step::Member(name) => value.member(name),
        _ => step.select(value).first().copied(),
    })
}

impl Step {
    fn select<'a>(&self, value: Json<'a>) -> Vec<Json<'a>> {
        let elements = || if value.is_array() { value.children() } else { vec![] };
        let from_end =
            |index: i64, size: usize| if index < 0 { index + size as i64 } else { index };
        let indexed = |indices: &[i64]| {
            let elements = elements();
            indices
                .iter()
                .filter_map(|at| elements.get(from_end(*at, elements.len()) as usize).copied())
                .collect()
        };
        match self {
            Self::Member(name) => value.member(name).into_iter().collect(),
            Self::Members(names) => names.iter().filter_map(|name| value.member(name)).collect(),
            Self::Index(index) => indexed(&[*index]),
            Self::Indices(indices) => indexed(indices),
            Self::Slice(start, end) => {
                let elements = elements();
                let bound =
                    |at| from_end(at, elements.len()).clamp(0, elements.len() as i64) as usize;
                elements
                    .get(start.map_or(0, bound)..end.map_or(elements.len(), bound))
                    .unwrap_or(&[])
                    .into()
            }
            Self::Children => value.children(),
            Self::Descendants => {
                let below = value.children().into_iter().flat_map(|child| self.select(child));
                std::iter::once(value).chain(below).collect()
            }
            Self::Filter(filter) => {
                let candidates = if value.is_object() { vec![value] } else { elements() };
                candidates.into_iter().filter(|candidate| filter.holds(*candidate)).collect()
            }
            Self::Length => vec![],
        }
    }
}

pub(super) fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.trim_start().strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Takes steps for as long as there are any.
pub(super) fn steps(rest: &mut &str) -> Option<Vec<Step>> {
    let mut steps = vec![];
    loop {
        if rest.starts_with("..") {
            // Two in a row would visit each value once for every level above it, and so on.
            if steps.iter().filter(|step| matches!(step, Step::Descendants)).count() == 2 {
                return None;
            }
            steps.push(Step::Descendants);
            *rest = &rest[1..];
        }
        steps.push(if eat(rest, ".[") || eat(rest, "[") {
            bracketed(rest).filter(|_| eat(rest, "]"))?
        } else if eat(rest, ".*") {
            Step::Children
        } else if eat(rest, ".length()") || eat(rest, ".size()") {
            Step::Length
        } else if eat(rest, ".") {
            let name;
            (name, *rest) =
                rest.split_at(rest.find(|c| ".[() =!<>&|".contains(c)).unwrap_or(rest.len()));
            Step::Member(Some(name).filter(|name| !name.is_empty())?.into())
        } else {
            return Some(steps);
        });
    }
}

fn bracketed(rest: &mut &str) -> Option<Step> {
    if eat(rest, "*") {
        return Some(Step::Children);
    } else if eat(rest, "?(") {
        return Filter::parse(rest).filter(|_| eat(rest, ")")).map(Step::Filter);
    } else if let Some(name) = quoted(rest) {
        let mut names = vec![name];
        while eat(rest, ",") {
            names.push(quoted(rest)?);
        }
        return Some(if names.len() == 1 {
            Step::Member(names.remove(0))
        } else {
            Step::Members(names)
        });
    }
    let inside;
    (inside, *rest) = rest.split_at(rest.find(']')?);
    if let Some((start, end)) = inside.split_once(':') {
        let bound = |text: &str| {
            Some(text.trim()).filter(|t| !t.is_empty()).map(str::parse).transpose().ok()
        };
        return Some(Step::Slice(bound(start)?, bound(end)?));
    }
    let indices: Vec<i64> =
        inside.split(',').map(|index| index.trim().parse().ok()).collect::<Option<_>>()?;
    Some(if let [only] = indices[..] { Step::Index(only) } else { Step::Indices(indices) })
}

/// Takes text in single or double quotes.
pub(super) fn quoted(rest: &mut &str) -> Option<String> {
    let mut chars = rest.trim_start().chars();
    let quote = chars.next().filter(|quote| matches!(quote, '\'' | '"'))?;
    let mut text = String::new();
    loop {
        match chars.next()? {
            '\\' => text.push(chars.next()?),
            next if next == quote => break,
            next => text.push(next),
        }
    }
    *rest = chars.as_str();
    Some(text)
}
