//! The last line of a recording that was finished.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct EndLine {
    pub end: End,
}

/// What the recorder knew when it finished.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct End {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<CommandEnd>,
    /// The recording goes on in the folder's next file.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub goes_on: bool,
}

impl End {
    pub(crate) const BEFORE_NEXT_PART: Self = Self {
        command: None,
        goes_on: true,
    };

    pub(crate) fn after(command: Option<CommandEnd>) -> Self {
        Self {
            command,
            goes_on: false,
        }
    }
}

/// How the command of a recording ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandEnd {
    /// As a shell gives it: 128 + N after signal N.
    pub status: u8,
    /// The user asked it to end, as with Ctrl-C.
    pub interrupted: bool,
    /// It ran on after the last sample.
    pub outlived_counting: bool,
}
