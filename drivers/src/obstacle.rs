//! The form of every "this does not work here".

// The `pmctop` crate exports this type.
#![deny(missing_docs)]

/// Why something cannot be done here, and the one thing that would change that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// What stands in the way.
    pub cause: String,
    /// What the user can do about it, if anything.
    pub fix: Option<String>,
}

impl Obstacle {
    /// An obstacle that the user can remove.
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            fix: Some(fix.into()),
        }
    }

    /// An obstacle that nothing can be done about.
    pub fn without_fix(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            fix: None,
        }
    }

    /// The pieces of its message.
    pub fn parts(&self) -> [&str; 3] {
        self.fix
            .as_ref()
            .map_or([&self.cause, "", ""], |fix| [&self.cause, "; ", fix])
    }
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.parts()
            .into_iter()
            .try_for_each(|part| f.write_str(part))
    }
}

impl std::error::Error for Obstacle {}
