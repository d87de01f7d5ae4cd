//! The answer of Linux and Windows to what only macOS has.

use std::sync::Arc;

use crate::Obstacle;
use crate::kperf::Kperf;

pub fn kperf() -> Option<Result<Arc<Kperf>, Obstacle>> {
    None
}
