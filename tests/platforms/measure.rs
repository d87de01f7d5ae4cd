//! One interval of a source, in this process.

use std::sync::Arc;

use pmctop_core::derive::{Deriver, Frame, Grouping, Level};
use pmctop_core::plan::Plan;
use pmctop_core::sample::{Missing, Sample};
use pmctop_core::source::{Live, Source};

use crate::common::assert_close;

pub struct Values(Frame);

pub fn measure(source: &mut Live, plan: &Arc<Plan>, interval: impl FnOnce(&mut Live)) -> Values {
    let (mut earlier, mut later) = (Sample::new(plan.clone()), Sample::new(plan.clone()));
    source.sample(&mut earlier).unwrap();
    interval(source);
    source.sample(&mut later).unwrap();
    Values(
        Deriver::new(Grouping::Everywhere)
            .derive(&earlier, &later)
            .unwrap()
            .clone(),
    )
}

impl Values {
    fn value(&self, level: Level, id: u32, name: &str) -> Result<f64, Missing> {
        let row = self
            .0
            .layout
            .rows
            .iter()
            .position(|row| (row.level, row.number) == (level, id));
        self.0.cell(row.unwrap(), name).unwrap().value
    }

    pub fn machine(&self, name: &str) -> Result<f64, Missing> {
        self.value(Level::Machine, 0, name)
    }

    pub fn cpu(&self, id: u32, name: &str) -> Result<f64, Missing> {
        self.value(Level::Cpu, id, name)
    }

    #[track_caller]
    pub fn assert_machine(&self, name: &str, expected: f64) {
        assert_close(self.machine(name).unwrap(), expected, 1e-9, name);
    }

    #[track_caller]
    pub fn assert_cpu(&self, id: u32, name: &str, expected: f64) {
        assert_close(self.cpu(id, name).unwrap(), expected, 1e-9, name);
    }
}
