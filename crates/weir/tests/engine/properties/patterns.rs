//! `MATCH_RECOGNIZE` against a matcher that tries every way through the pattern from every row.

use fastrand::Rng;

use super::{Input, Row, check, grouped};
use crate::row;

const WITHIN: i64 = 12;

const DEFINITIONS: [(char, &str); 5] = [
    ('A', "A.v >= 2"),
    ('B', "B.v > COALESCE(LAST(B.v, 1), A.v - 9)"),
    ('C', "MOD(v, 2) = 0 AND v <> FIRST(v)"),
    ('D', "SUM(D.v) < 15"),
    ('P', "P.v > PREV(P.v)"),
];

enum Pattern {
    Variable(char),
    Sequence(Vec<Pattern>),
    Either(Box<[Pattern; 2]>),
    Repeat { body: Box<Pattern>, least: usize, most: usize, greedy: bool },
}

use Pattern::*;

/// The variable of each row so far.
type Path = Vec<char>;

/// The rows from one start that are within the time limit.
struct Search<'a> {
    before: Option<&'a Row>,
    rows: &'a [Row],
    /// By Flink's rule, rather than the standard's.
    as_flink: bool,
}

impl Search<'_> {
    fn of(&self, variable: char, path: &[char]) -> Vec<Row> {
        let rows = self.rows.iter().zip(path);
        rows.filter(|(_, own)| **own == variable).map(|(row, _)| *row).collect()
    }

    /// Whether the row at `at` is of the variable, after `path`.
    fn fits(&self, variable: char, path: &[char], at: usize) -> Option<bool> {
        let v = self.rows.get(at)?.v;
        let last = |variable| self.of(variable, path).last().and_then(|row| row.v);
        Some(match variable {
            'A' => v? >= 2,
            'B' => v? > last('B').or(last('A').map(|a| a - 9))?,
            'C' => v? % 2 == 0 && v? != self.rows[0].v?,
            'D' => {
                self.of('D', path).iter().filter_map(|row| row.v).chain(v).reduce(|a, b| a + b)?
                    < 15
            }
            'P' => v? > self.rows[..at].last().or(self.before)?.v?,
            _ => true,
        })
    }

    /// Every way to go on through the pattern, the preferred first.
    fn ways(&self, pattern: &Pattern, path: Path) -> Vec<Path> {
        match pattern {
            Variable(variable) if self.fits(*variable, &path, path.len()) == Some(true) => {
                vec![[path, vec![*variable]].concat()]
            }
            Variable(_) => vec![],
            Sequence(parts) => parts.iter().fold(vec![path], |paths, part| {
                paths.into_iter().flat_map(|path| self.ways(part, path)).collect()
            }),
            Either(branches) => {
                branches.iter().flat_map(|it| self.ways(it, path.clone())).collect()
            }
            Repeat { .. } => self.repeated(pattern, 0, path),
        }
    }

    fn repeated(&self, pattern: &Pattern, done: usize, path: Path) -> Vec<Path> {
        let &Repeat { ref body, least, most, greedy } = pattern else { unreachable!() };
        let once = if done < most { self.ways(body, path.clone()) } else { vec![] };
        let keeps_row = self.as_flink && greedy && most > 1 && !once.is_empty();
        let more = once.into_iter().flat_map(|path| self.repeated(pattern, done + 1, path));
        let stop = (done >= least && !keeps_row).then_some(path).into_iter();
        if greedy || self.as_flink {
            more.chain(stop).collect()
        } else {
            stop.chain(more).collect()
        }
    }

    fn best(&self, pattern: &Pattern, absent: Option<char>) -> Option<Path> {
        let stays_absent = |path: &Path| {
            let comes = |variable| {
                (path.len()..self.rows.len()).any(|at| self.fits(variable, path, at) == Some(true))
            };
            !absent.is_some_and(comes)
        };
        let mut ways = self.ways(pattern, vec![]).into_iter().filter(stays_absent);
        if self.as_flink { ways.min_by_key(Vec::len) } else { ways.next() }
    }
}

fn sql(pattern: &Pattern) -> String {
    match pattern {
        Variable(variable) => variable.to_string(),
        Sequence(parts) => format!("({})", parts.iter().map(sql).collect::<Vec<_>>().join(" ")),
        Either(branches) => format!("({} | {})", sql(&branches[0]), sql(&branches[1])),
        Repeat { body, least, most, greedy } => {
            let most = if *most == usize::MAX { String::new() } else { most.to_string() };
            format!("{}{{{least},{most}}}{}", sql(body), if *greedy { "" } else { "?" })
        }
    }
}

fn repeat(body: Pattern, dice: &mut Rng) -> Pattern {
    let (least, most) = [(0, usize::MAX), (1, usize::MAX), (1, 3), (0, 2)][dice.usize(..4)];
    Repeat { body: body.into(), least, most, greedy: dice.bool() }
}

fn variable(dice: &mut Rng) -> Pattern {
    Variable(dice.choice(['B', 'C', 'D', 'P', 'X']).unwrap())
}

fn agrees(pattern: &Pattern, absent: Option<char>, as_flink: bool, overlaps: bool) {
    let text = sql(pattern) + &absent.map_or(String::new(), |absent| format!(" NOT {absent}"));
    let definitions = DEFINITIONS.iter().filter(|(name, _)| *name == 'A' || text.contains(*name));
    let definitions: Vec<_> = definitions.map(|(name, test)| format!("{name} AS {test}")).collect();
    let query = format!(
        "SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts, id DESC
           MEASURES FIRST(id) AS f, id AS l, COUNT(A.*) AS n, SUM(v) AS s, LAST(v, 1) AS p
           AFTER MATCH SKIP {} PATTERN ({text}) WITHIN INTERVAL '{WITHIN}' SECOND DEFINE {})",
        if overlaps { "TO NEXT ROW" } else { "PAST LAST ROW" },
        definitions.join(", ")
    );
    check(Input::Inserts, &query, |tables| {
        let mut matches = vec![];
        for (k, mut rows) in grouped(&tables.a, |row| row.k) {
            rows.sort_by_key(|row| (row.t, -row.id));
            let mut start = 0;
            while start < rows.len() {
                let end = rows.partition_point(|row| row.t < rows[start].t + WITHIN);
                let search =
                    Search { before: rows[..start].last(), rows: &rows[start..end], as_flink };
                let path = search.best(pattern, absent).unwrap_or_default();
                if let found @ [earlier @ .., last] = &search.rows[..path.len()] {
                    let sum = found.iter().filter_map(|row| row.v).reduce(|a, b| a + b);
                    let (count, before_last) =
                        (search.of('A', &path).len(), earlier.last().and_then(|row| row.v));
                    matches.push(row![k, found[0].id, last.id, count as i64, sum, before_last]);
                }
                start += if overlaps { 1 } else { path.len().max(1) };
            }
        }
        matches
    });
}

#[test]
fn plain_sequences_follow_flinks_rule() {
    for seed in 0..4 {
        let dice = &mut Rng::with_seed(seed);
        let middle = repeat(Variable(dice.choice(['B', 'D', 'P']).unwrap()), dice);
        let optional = Repeat { body: variable(dice).into(), least: 0, most: 1, greedy: true };
        let pattern = Sequence(vec![Variable('A'), optional, middle, Variable('C')]);
        agrees(&pattern, None, true, dice.bool());
    }
}

#[test]
fn groups_and_alternatives_follow_the_standard() {
    for seed in 0..5 {
        let dice = &mut Rng::with_seed(seed);
        let either =
            Either([Sequence(vec![variable(dice), variable(dice)]), variable(dice)].into());
        let pattern =
            Sequence(vec![Variable('A'), repeat(either, dice), repeat(variable(dice), dice)]);
        agrees(&pattern, None, false, dice.bool());
    }
}

#[test]
fn absence_waits_out_the_time_limit() {
    for (seed, absent) in (0..).zip(['B', 'C', 'P']) {
        let dice = &mut Rng::with_seed(seed);
        agrees(
            &Sequence(vec![repeat(Variable('D'), dice), Variable('A')]),
            Some(absent),
            false,
            dice.bool(),
        );
    }
}
