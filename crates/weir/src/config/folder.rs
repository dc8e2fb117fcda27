//! Reading the configuration file in a Flink `conf` folder.

use std::collections::HashMap;
use std::path::Path;

use weir_core::options::Options;
use weir_core::{Diagnostic, Result};
use yaml_rust2::parser::{Event, Parser};

use crate::script::read_text;

const DEEPEST: usize = 32;
/// Aliases could otherwise double them with every line.
const MOST_KEYS: usize = 10_000;

/// Reads `flink-conf.yaml` if there is one, as Flink 1 does, and `config.yaml` otherwise.
pub fn read_config_folder(folder: &Path) -> Result<Options> {
    let legacy = folder.join("flink-conf.yaml");
    let path = if legacy.exists() { legacy.clone() } else { folder.join("config.yaml") };
    let text = read_text(&path)?;
    // Settings that are pasted from a web page come with no-break spaces.
    let text = &text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    let read = if path == legacy { read_lines(text) } else { read_yaml(text) };
    let mut options = read.map_err(|(line, problem)| {
        Diagnostic::new(format!("{}, line {line}: {problem}", path.display()))
            .hint("Write each setting as `key: value`.")
    })?;
    // Every script that runs with this file would otherwise share one set of checkpoints.
    options.remove("pipeline.name");
    Ok(options)
}

type Problem = (usize, String);

/// Despite its name the file is not YAML: a `#` starts a comment anywhere, and nothing nests.
fn read_lines(text: &str) -> Result<Options, Problem> {
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    let mut options = Options::default();
    for (index, line) in lines.enumerate().filter(|(_, line)| !line.is_empty()) {
        match line.split_once(": ") {
            Some((key, value)) => options.set(key.trim(), value.trim(), None),
            None => log::warn!(
                "line {} of flink-conf.yaml is not `key: value`, and is skipped as Flink skips it",
                index + 1
            ),
        }
    }
    Ok(options)
}

/// Nested keys are joined with dots, and the items of a list with semicolons.
fn read_yaml(text: &str) -> Result<Options, Problem> {
    let (mut parser, mut options) = (Parser::new_from_str(text), Options::default());
    // For each open mapping, the key whose value comes next.
    let mut keys: Vec<Option<String>> = vec![];
    let mut list: Option<Vec<String>> = None;
    let mut anchors: HashMap<usize, String> = HashMap::new();
    loop {
        let (event, place) = parser
            .next_token()
            .map_err(|error| (error.marker().line(), error.info().to_owned()))?;
        let (depth, path) =
            (keys.len(), keys.iter().flatten().cloned().collect::<Vec<_>>().join("."));
        if let Event::Scalar(_, _, anchor, _)
        | Event::MappingStart(anchor, _)
        | Event::SequenceStart(anchor, _) = event
        {
            anchors.insert(anchor, path.clone());
        }
        let value = match (event, keys.last_mut(), &mut list) {
            (Event::StreamEnd, ..) => return Ok(options),
            (Event::Scalar(item, ..), _, Some(items)) => {
                items.push(item);
                continue;
            }
            (Event::Scalar(name, ..), Some(key @ None), _) => {
                *key = Some(name);
                continue;
            }
            (Event::MappingStart(..), _, None) if depth < DEEPEST => {
                keys.push(None);
                continue;
            }
            (Event::SequenceStart(..), Some(Some(_)), None) => {
                list = Some(vec![]);
                continue;
            }
            (Event::Scalar(value, ..), Some(_), _) => {
                Some(value).filter(|value| !value.is_empty() && value != "~" && value != "null")
            }
            (Event::Alias(anchor), Some(Some(_)), None) if options.iter().count() < MOST_KEYS => {
                let (from, to) =
                    (anchors.get(&anchor).map_or("", String::as_str), path.trim_end_matches(".<<"));
                let copies = options.iter().filter_map(|(key, value)| {
                    let rest = key
                        .strip_prefix(from)
                        .filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
                    Some((format!("{to}{rest}"), value))
                });
                options.merge(&copies.collect());
                None
            }
            (Event::SequenceEnd, ..) => list.take().map(|items| items.join(";")),
            (Event::MappingEnd, ..) => keys.pop().and(None),
            (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, ..) => continue,
            _ => return Err((place.line(), "expected a key, a value or a list of values".into())),
        };
        if let Some(value) = value {
            options.set(path, value, None);
        }
        keys.last_mut().map(Option::take);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_file_give_flat_keys() {
        let expected = Options::from_iter([("a.b", "1"), ("a.c", "x;y"), ("d", "file:///e")]);
        assert_eq!(
            read_yaml("a:\n  b: 1\n  c: [x, y]\n  unset:\nd: 'file:///e' # note\n"),
            Ok(expected.clone())
        );
        assert_eq!(
            read_lines("a.b: 1\r\n\r\n  a.c: x;y\n#z: 1\nd: file:///e # note"),
            Ok(expected)
        );
        let aliased = Options::from_iter([("a.b", "1"), ("c.b", "1"), ("d", "1")]);
        assert_eq!(read_yaml("a: &x\n  b: &y 1\nc: *x\nd: *y\n"), Ok(aliased));
        assert_eq!(read_yaml("a: 1\nb: [[1]]\n").map_err(|(line, _)| line), Err(2));
    }
}
