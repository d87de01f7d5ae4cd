//! What can be counted, and the way to ask for it.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use pmctop_catalog::definitions::{File, Screen};
use pmctop_catalog::name::same;
use pmctop_core::catalog::Catalog;
use pmctop_core::derive::RowId;
use pmctop_core::plan::{
    Detail, MachineCatalog, OfferedView, Plan, ProfileRequest, Request, Selection, Target,
};
use pmctop_core::sampler::{Command, SamplerHandle};
use pmctop_core::stream::SampleStream;
use pmctop_core::verdict::Verdicts;

use super::playback::Playback;
use crate::options::CountOptions;
use crate::session::Session;

const NOT_LIVE: &str = "that needs a live machine, and this is a recording";

pub struct Requests {
    /// The newest plan.
    pub plan: Arc<Plan>,
    pub last_sent: Request,
    /// The stream ends when the tasks of this do.
    pub first_target: Target,
    /// How to sample, once the user gets as far as functions.
    pub sampling: ProfileRequest,
    /// Which tabs and columns come first.
    pub screen: Screen,
    /// The machine that is counted, unless this is a recording.
    session: Option<Session>,
    /// The way to a stream that takes requests.
    sampler: Option<SamplerHandle>,
    catalog: Arc<Catalog>,
    why_ended: Option<String>,
    /// The row whose bottleneck the sampler follows, if that is not the total.
    followed_row: Option<RowId>,
    /// The view that the planner chose because the user named none.
    default_view: Option<String>,
    views: OnceCell<Vec<OfferedView>>,
    verdicts: OnceCell<Verdicts>,
    /// The metrics that the user has defined in this run, each in a file that is only in memory.
    pub added: Vec<File>,
}

impl Requests {
    pub fn new(
        stream: &dyn SampleStream,
        session: Option<Session>,
        options: &CountOptions,
    ) -> Self {
        let request = options.request();
        let plan = stream.first_plan().clone();
        let catalog = match &session {
            Some(session) => session.catalog.clone(),
            None => {
                let recorded = Catalog::for_family(&plan.family);
                Arc::new(recorded.unwrap_or_else(|_| Catalog::for_cpu(&plan.machine.identity)))
            }
        };
        let sampler = if stream.capabilities().can_change_request {
            stream.handle()
        } else {
            None
        };
        let mut default_view = None;
        if session.is_some() && request.selection == Selection::default() {
            default_view = plan.view_name().map(str::to_owned);
        }
        Self {
            screen: catalog.screen(),
            first_target: plan.target.clone(),
            plan,
            last_sent: request,
            sampling: options.sampling(Detail::Functions),
            session,
            sampler,
            catalog,
            why_ended: None,
            followed_row: None,
            default_view,
            views: OnceCell::new(),
            verdicts: OnceCell::new(),
            added: Vec::new(),
        }
    }

    pub fn is_recording(&self) -> bool {
        self.session.is_none()
    }

    /// The live machine, or why there is none.
    pub fn session(&self) -> Result<&Session> {
        self.session.as_ref().context(NOT_LIVE)
    }

    /// The sampler, or why nothing else can be counted.
    pub fn sampler(&self) -> Result<&SamplerHandle> {
        let sampler = self.sampler.as_ref().context(NOT_LIVE)?;
        if let Some(why) = &self.why_ended {
            bail!("nothing more can be counted: {why}");
        }
        Ok(sampler)
    }

    pub fn follow_row(&mut self, row: Option<RowId>) {
        if let Some(sampler) = &self.sampler
            && row != self.followed_row
        {
            sampler.send(Command::FollowRow(row.clone()));
            self.followed_row = row;
        }
    }

    /// Takes note that no sample will follow. The first reason stands.
    pub fn end(&mut self, why: String) {
        self.why_ended.get_or_insert(why);
    }

    pub fn why_ended(&self) -> Option<&str> {
        self.why_ended.as_deref()
    }

    /// Fails with the reason if tasks cannot be counted at all.
    pub fn check_tasks(&self) -> Result<()> {
        self.sampler()?;
        match self.session()?.source().why_no_tasks() {
            Some(why) => bail!("{why}"),
            None => Ok(()),
        }
    }

    pub fn definitions(&self) -> MachineCatalog<'_> {
        match &self.session {
            Some(session) => session.definitions(),
            None => MachineCatalog::new(&self.catalog, &self.plan.machine, None),
        }
    }

    pub fn verdicts(&self) -> &Verdicts {
        self.verdicts
            .get_or_init(|| Verdicts::new(&self.definitions()))
    }

    /// The views, in the order of the tabs. Those that cannot work here come last.
    pub fn views(&self, playback: Option<&Playback>) -> &[OfferedView] {
        self.views.get_or_init(|| {
            let mut views = self.definitions().offered_views();
            if let Some(playback) = playback {
                views.retain(|view| playback.has(view));
            } else if self.is_recording() {
                views.retain(|view| self.plan.view_name() == Some(&view.name));
            }
            views.sort_by_key(|view| {
                // With no counters, the one view that works should not be the last tab.
                let is_default = self.default_view.as_ref() == Some(&view.name);
                let place = self
                    .screen
                    .tabs
                    .iter()
                    .position(|tab| same(tab, &view.name));
                (!is_default, place.unwrap_or(usize::MAX))
            });
            if let Some(session) = &self.session {
                // The tabs keep their order as the user drills down, so they are tried where that began.
                let target = match &self.first_target {
                    Target::Busiest(all) if all.within.is_none() && all.processes.is_empty() => {
                        &Target::Machine
                    }
                    other => other,
                };
                let mut source = session.source();
                source.try_views(&self.definitions(), target, Some(&self.plan), &mut views);
            }
            views
        })
    }

    /// Checks definitions, and gives them to the sampler for its next plan.
    pub fn define(&mut self, file: File) -> Result<()> {
        let sampler = self.sampler()?.clone();
        let mut catalog = Catalog::clone(&self.catalog);
        catalog.add(vec![file])?;
        self.catalog = Arc::new(catalog);
        if let Some(session) = &mut self.session {
            session.catalog = self.catalog.clone();
        }
        sampler.send(Command::Catalog(self.catalog.clone()));
        self.views.take();
        Ok(())
    }

    /// Whether the newest plan is the answer to this request.
    pub fn is_counting(&self, request: &Request) -> bool {
        let plan = &self.plan;
        if let Some(view) = &request.selection.view
            && !plan.view_name().is_some_and(|name| same(name, view))
        {
            return false;
        }
        let mut metrics = request
            .selection
            .metrics
            .iter()
            .flat_map(|list| list.split(','));
        has_rows_of(plan, request)
            && metrics.all(|name| {
                plan.columns
                    .iter()
                    .any(|column| same(&column.name, name.trim()))
            })
    }
}

/// Whether a plan counts the target of a request, and samples it as finely.
pub fn has_rows_of(plan: &Plan, request: &Request) -> bool {
    let sampled = plan.profile.as_ref().map(|profile| profile.detail);
    let wanted = request.profile.as_ref().map(|profile| profile.detail);
    plan.target == request.target && sampled == wanted
}
