//! The conditions of `[?(...)]` in a JSON path.

use std::cmp::Ordering;

use super::Json;
use super::path::{Step, descend, eat, quoted, steps};

/// Holds if all the tests of any alternative do.
pub struct Filter(Vec<Vec<Test>>);

struct Test {
    subject: Vec<Step>,
    negated: bool,
    /// `None` tests that the subject exists.
    comparison: Option<(Relation, Literal)>,
}

type Relation = fn(Ordering) -> bool;

enum Literal {
    Text(String),
    /// A number, `true`, `false` or `null`.
    Other(String),
}

impl Filter {
    pub fn parse(rest: &mut &str) -> Option<Self> {
        let mut alternatives = vec![vec![Test::parse(rest)?]];
        loop {
            if eat(rest, "||") {
                alternatives.push(vec![]);
            } else if !eat(rest, "&&") {
                return Some(Self(alternatives));
            }
            alternatives.last_mut()?.push(Test::parse(rest)?);
        }
    }

    pub fn holds(&self, value: Json) -> bool {
        self.0.iter().any(|tests| tests.iter().all(|test| test.holds(value) != test.negated))
    }
}

impl Test {
    fn parse(rest: &mut &str) -> Option<Self> {
        let relations: [(&str, Relation); 6] = [
            ("==", Ordering::is_eq),
            ("!=", Ordering::is_eq),
            ("<=", Ordering::is_le),
            (">=", Ordering::is_ge),
            ("<", Ordering::is_lt),
            (">", Ordering::is_gt),
        ];
        let negated = eat(rest, "!");
        let subject = eat(rest, "@").then(|| steps(rest))??;
        if !subject.iter().all(|step| matches!(step, Step::Member(_) | Step::Index(_))) {
            return None;
        }
        let Some((symbol, relation)) = relations.into_iter().find(|(symbol, _)| eat(rest, symbol))
        else {
            return Some(Self { subject, negated, comparison: None });
        };
        let literal = quoted(rest).map(Literal::Text).or_else(|| {
            let word;
            (word, *rest) = rest.split_at(rest.find([')', '&', '|'])?);
            Json::parse(word).map(|value| Literal::Other(value.raw().into()))
        })?;
        Some(Self {
            subject,
            negated: negated != (symbol == "!="),
            comparison: Some((relation, literal)),
        })
    }

    fn holds(&self, value: Json) -> bool {
        let Some(subject) = descend(value, &self.subject) else { return false };
        let Some((relation, literal)) = &self.comparison else { return true };
        let order = match literal {
            Literal::Text(text) => subject.as_string().map(|subject| subject.as_ref().cmp(text)),
            Literal::Other(word) if subject.raw() == word => Some(Ordering::Equal),
            Literal::Other(word) => {
                subject.as_number().zip(word.parse().ok()).and_then(|(a, b)| a.partial_cmp(&b))
            }
        };
        order.is_some_and(relation)
    }
}
