//! Samples in a file: JSON Lines, each line in a zstd frame of its own. `docs/recordings.md` has the format.
//!
//! A [`Writer`] takes samples of any plans. A [`Recording`] gives back any of them, by number or by time,
//! and a [`Replay`] plays them in order, with other metrics or longer intervals if asked.

mod ending;
mod format;
mod frames;
mod index;
mod limits;
mod reader;
mod rebind;
mod replay;
mod summary;
mod writer;

pub use ending::Ending;
pub use format::{CommandEnd, Run};
pub use reader::Recording;
pub use rebind::{built_in_catalog, rebind};
pub(crate) use replay::Player;
pub use replay::{Replay, no_such_rows};
pub use summary::{Quantity, Span, Summarizer, Summary};
pub use writer::Writer;

/// The newest version of the format. A file takes the oldest that can hold it, so that older releases open it.
pub const VERSION: u32 = 2;
