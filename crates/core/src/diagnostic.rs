//! The one error type: a fact, its place, any detail, and the next step.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use arrow::error::ArrowError;

use crate::Span;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone)]
struct Parts {
    message: String,
    span: Option<Span>,
    details: Vec<String>,
    hint: Option<String>,
}

impl Diagnostic {
    /// `message` starts in lower case and has no full stop; details and hints are sentences.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { message: message.into(), span: None, details: vec![], hint: None }))
    }

    /// Valid input that Weir does not handle.
    pub fn unsupported(what: impl fmt::Display) -> Self {
        Self::new(format!("{what} is not supported"))
    }

    /// A fault of Weir's, as opposed to the user's.
    pub fn internal(what: impl fmt::Display) -> Self {
        Self::new(format!("internal error: {what}"))
            .hint("This is a bug in Weir. Please report it with the script.")
    }

    /// Points into the script. The first place given stays, as it is the most exact.
    #[must_use]
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        if self.0.span.is_none() {
            self.0.span = span.into();
        }
        self
    }

    #[must_use]
    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.0.details.push(detail.into());
        self
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Says where the fault arose, ahead of the message.
    #[must_use]
    pub fn context(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    /// Offers the candidate nearest to a misspelt name, if one is near.
    #[must_use]
    pub fn suggest<'a>(self, typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(typed, candidates) {
            Some(name) => self.hint(format!("Did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    pub fn has_hint(&self) -> bool {
        self.0.hint.is_some()
    }

    /// The full report, quoting the script.
    pub fn render(&self, colour: bool) -> String {
        let Parts { message, span, details, hint } = &*self.0;
        let snippet = span.as_ref().map(|span| {
            Snippet::source(span.file().masked_text())
                .path(span.file().name())
                .annotation(AnnotationKind::Primary.span(span.bytes()))
        });
        let report = Level::ERROR
            .primary_title(message)
            .elements(snippet)
            .elements(details.iter().map(|detail| Level::NOTE.message(detail)))
            .elements(hint.iter().map(|hint| Level::HELP.message(hint)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 256;
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= name.len().max(typed.len()).div_ceil(3))
        .min()
        .map(|(_, name)| name)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// Arrow kernels only see checked, typed input, so a failure that no caller translated is a bug.
impl From<ArrowError> for Diagnostic {
    fn from(error: ArrowError) -> Self {
        Self::internal(error)
    }
}
