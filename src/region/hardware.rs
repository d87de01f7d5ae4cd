//! What a machine can count.

use std::collections::BTreeSet;
use std::fmt;

use pmctop_drivers::Obstacle;

use super::probe::Prepared;
use crate::Result;
use pmctop_core::plan::{MachineCatalog, Request, Selection};

/// This machine's CPU and what it can count, from [`Setup::hardware`](crate::Setup::hardware).
///
/// The lists say what the CPU has. [`check`](Self::check) also asks the system, which may hide
/// the counters or forbid their use.
///
/// ```
/// let hardware = pmctop::Setup::new().hardware()?;
/// println!("{} ({}) has {} views", hardware.brand(), hardware.family(), hardware.views().len());
/// if let Err(why) = hardware.check("l2_hitrate") {
///     println!("{why}");
/// }
/// # Ok::<(), pmctop::Error>(())
/// ```
pub struct Hardware(pub(super) Prepared);

impl Hardware {
    /// The CPU's own name for itself.
    pub fn brand(&self) -> &str {
        &self.0.host.machine.identity.brand
    }

    /// The CPU's maker in lower case, such as `intel` or `amd`.
    pub fn vendor(&self) -> String {
        serde_json::json!(self.0.host.machine.identity.vendor)
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    /// Whether the CPU has AMD's instruction-based sampling.
    pub fn has_ibs(&self) -> bool {
        self.0.host.machine.identity.has_ibs()
    }

    /// The family whose definitions apply, such as `zen2` or `haswell`.
    pub fn family(&self) -> &str {
        &self.0.catalog.hardware.name
    }

    /// The system's numbers for the online CPUs.
    pub fn cpus(&self) -> Vec<u32> {
        self.0.host.machine.online().map(|cpu| cpu.id.0).collect()
    }

    /// The names of the built-in, loaded and defined events, sorted.
    pub fn events(&self) -> Vec<String> {
        let listed = self.definitions().list_events(false);
        let names: BTreeSet<_> = listed.into_iter().map(|event| event.name).collect();
        names.into_iter().collect()
    }

    /// The names of the metrics.
    pub fn metrics(&self) -> Vec<String> {
        self.definitions()
            .offered_metrics()
            .into_iter()
            .map(|column| column.name)
            .collect()
    }

    /// The names of the views.
    pub fn views(&self) -> Vec<String> {
        self.definitions()
            .offered_views()
            .into_iter()
            .map(|view| view.name)
            .collect()
    }

    /// Tries whether this user can count a metric, or some events, here and now.
    ///
    /// # Errors
    /// [`Error::Usage`](crate::Error::Usage) for an unknown name or a wrong field.
    /// [`Error::Unavailable`](crate::Error::Unavailable), with the cause and the fix, if it cannot be counted.
    pub fn check(&self, name: &str) -> Result<()> {
        let is_metric = self.definitions().has_metric(name)?;
        let mut selection = Selection::default();
        if is_metric {
            selection.metrics.push(name.to_owned());
        } else {
            selection.events.push(name.to_owned());
        }
        let plan = self.0.source().preview(&Request {
            selection,
            ..self.0.request.clone()
        })?;
        let obstacle: Option<Obstacle> = plan
            .columns
            .into_iter()
            .find_map(|column| column.unavailable);
        obstacle.map_or(Ok(()), |obstacle| Err(obstacle.into()))
    }

    fn definitions(&self) -> MachineCatalog<'_> {
        MachineCatalog::new(
            &self.0.catalog,
            &self.0.host.machine,
            self.0.host.kernel.as_ref(),
        )
    }
}

impl fmt::Debug for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hardware")
            .field("brand", &self.brand())
            .field("family", &self.family())
            .finish()
    }
}
