//! Mistakes in users' text, with the place to point at.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::name::printable;

/// A mistake, and the bytes of the text that hold it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    pub message: String,
    pub span: Range<usize>,
}

impl Mistake {
    pub fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            message: message.into(),
            span,
        }
    }

    /// Shows the mistake with its file, line and a caret.
    pub fn in_file(&self, path: &str, text: &str) -> Problem {
        const CONTEXT: usize = 70;
        let start = text.floor_char_boundary(self.span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..]
            .find(['\r', '\n'])
            .map_or(text.len(), |length| start + length);
        let end = text
            .floor_char_boundary(self.span.end.min(start + CONTEXT))
            .clamp(start, line_end);
        let shown = |range: Range<usize>| -> String {
            text[range]
                .chars()
                .map(|c| if c == '\t' { ' ' } else { printable(c) })
                .collect()
        };
        let before =
            shown(text.floor_char_boundary(line_start.max(start.saturating_sub(CONTEXT)))..start);
        let marked = shown(start..end);
        let after = shown(end..text.floor_char_boundary(line_end.min(end + CONTEXT)));
        let source = format!("{before}{marked}{after}");
        let snippet = Snippet::source(&source)
            .path(path)
            .line_start(text[..start].matches('\n').count() + 1)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
        let title = Level::ERROR.no_name().primary_title(&self.message);
        Problem(Renderer::plain().render(&[title.element(snippet)]))
    }
}

/// A finished message about a definition file, with the place of each mistake.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Problem(
    /// The message, which may have several lines.
    pub String,
);

impl Problem {
    /// A problem with a file as a whole.
    pub fn with(path: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self(format!("{path}: {message}"))
    }

    /// `Ok` for no problems; else one message with the first few.
    pub fn all(problems: Vec<Problem>) -> Result<(), Problem> {
        const SHOWN: usize = 20;
        let mut parts: Vec<_> = problems
            .iter()
            .take(SHOWN)
            .map(Problem::to_string)
            .collect();
        if problems.len() > SHOWN {
            parts.push("and more".to_owned());
        }
        if parts.is_empty() {
            Ok(())
        } else {
            Err(Problem(parts.join("\n\n")))
        }
    }
}
