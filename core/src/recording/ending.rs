//! How a recording ends, and what that means for its totals.

use super::format::CommandEnd;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// The recorder finished it, after running this command if there was one.
    Finished(Option<CommandEnd>),
    /// The recorder died or still runs, or this is a part of the file.
    CutShort,
    /// It ends with a whole sample, and its header promises no last line, as in pmctop 0.1.
    /// Or the user has chosen a time that ends earlier.
    #[default]
    Unknown,
}

impl CommandEnd {
    /// The signal that its status stands for, if any.
    fn signal(self) -> Option<u8> {
        self.status
            .checked_sub(128)
            .filter(|signal| (1..=64).contains(signal))
    }
}

impl Ending {
    pub fn command(self) -> Option<CommandEnd> {
        match self {
            Self::Finished(command) => command,
            _ => None,
        }
    }

    /// Whether the recording, or its command, stopped before the work was done.
    pub fn is_early(self) -> bool {
        match self.command() {
            Some(command) => {
                command.outlived_counting || command.interrupted || command.signal().is_some()
            }
            None => self == Self::CutShort,
        }
    }

    /// Why the recording is not of a whole, successful run, if it is not.
    pub fn doubts(self) -> Vec<String> {
        let mut doubts = Vec::new();
        if self == Self::CutShort {
            doubts.push("the recording was cut short, or is still being written".to_owned());
        }
        let Some(command) = self.command() else {
            return doubts;
        };
        if command.outlived_counting {
            doubts.push("the recording was cut short before the command ended".to_owned());
        }
        let status = command.status;
        if command.interrupted {
            doubts.push(format!("the command was interrupted (status {status})"));
        } else if let Some(signal) = command.signal() {
            doubts.push(format!(
                "the command crashed or was killed (status {status}, signal {signal})"
            ));
        } else if status != 0 {
            doubts.push(format!("the command failed (status {status})"));
        }
        doubts
    }
}
