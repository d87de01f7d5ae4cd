//! What can go wrong.

use std::io;

use pmctop_catalog::problem::Problem;
use pmctop_drivers::Obstacle;

/// A failure. Its message names the CPU, event or file, and the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong on any machine of this kind, as an unknown name is.
    #[error("{0}")]
    Usage(String),
    /// A definition file has a mistake.
    #[error(transparent)]
    Definitions(#[from] Problem),
    /// This machine, or this user, cannot do what was asked.
    #[error(transparent)]
    Unavailable(#[from] Obstacle),
    /// A recording is damaged, or past a limit.
    #[error("{0}")]
    Recording(String),
    /// A register may not have its earlier value back.
    #[error("COULD NOT RESTORE {0}; run `sudo pmctop controls restore` to try again")]
    NotRestored(String),
    /// The operating system refused.
    #[error("cannot {action}: {error}")]
    Io {
        /// What was being done, such as "write /run/pmctop".
        action: String,
        /// The system's answer.
        error: io::Error,
    },
}

impl Error {
    /// For `map_err`: says what was being done.
    #[doc(hidden)]
    pub fn doing(action: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Io {
            action: action.to_string(),
            error,
        }
    }
}

/// A result whose error is pmctop's.
pub type Result<T, E = Error> = std::result::Result<T, E>;
