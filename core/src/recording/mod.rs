//! Samples in a file: JSON Lines, each line in a zstd frame of its own. See `docs/recording-format.md`.
//!
//! A [`Writer`] takes samples of any plans. A [`Recording`] gives back any of them, by number or by time,
//! and a [`Replay`] plays them in order, with other metrics or longer intervals if asked. A [`FolderWriter`]
//! keeps a recording of many files within limits.

mod ending;
mod folder;
mod format;
mod frames;
mod index;
mod limits;
mod parts;
mod reader;
mod rebind;
mod replay;
mod summary;
mod times;
mod whole;
mod writer;

pub use ending::Ending;
pub use folder::{FolderWriter, Limits};
pub use format::{CommandEnd, Run};
pub(crate) use reader::FileReader;
pub use rebind::{built_in_catalog, rebind};
pub(crate) use replay::Player;
pub use replay::{Replay, no_such_rows};
pub use summary::{Quantity, Span, Summarizer, Summary};
pub use times::{Moment, Period, Time};
pub use whole::Recording;
pub use writer::Writer;

/// The newest version of the format. A file takes the oldest that can hold it, so that older releases open it.
pub const VERSION: u32 = 2;
