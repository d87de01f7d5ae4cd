//! The guarded panel. It opens locked, and only a typed word at its last step changes hardware.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use crossterm::event::{KeyCode, KeyEvent};
use pmctop_catalog::numbers::NumberList;
use pmctop_core::control::{Control, Controls, Form, Proposal, Setting, Value};
use ratatui::layout::Rect;

use super::confirm::Confirmation;
use crate::tui::canvas::{Canvas, Cut, cells, height};
use crate::tui::overlays::{Field, Outcome, Overlay, movement};
use crate::tui::state::{App, LoopAction};
use crate::{consent, shutdown, sink};

const WIDTH: u16 = 96;
/// Reading a register interrupts its CPU, so a fast screen does not read at each frame.
const READ_PERIOD: Duration = Duration::from_millis(500);

enum Step {
    Locked,
    Choose,
    Text(Field),
    /// With the text, for a control that takes one.
    Cpus(Field, Option<Value>),
    Undocumented(Proposal, Confirmation),
    Confirm(Proposal, Confirmation),
    Keep(Confirmation),
}

pub struct Panel {
    controls: Controls,
    chosen: usize,
    step: Step,
    /// The first line of a proposal that is in sight.
    scroll: usize,
    /// For each control, what the hardware says in a word and in full.
    readings: RefCell<Option<(Instant, Vec<[String; 2]>)>>,
}

fn confirm(proposal: Proposal) -> Step {
    Step::Confirm(
        proposal,
        Confirmation::new(
            consent::WORD,
            "change the hardware until you quit or press R",
        ),
    )
}

impl Panel {
    pub fn new(app: &App) -> Result<Self> {
        let controls = Controls::new(app.live()?.0.host.clone());
        controls.check_any()?;
        Ok(Self {
            controls,
            chosen: 0,
            step: Step::Locked,
            scroll: 0,
            readings: RefCell::default(),
        })
    }

    fn control(&self) -> &Control {
        &self.controls.all[self.chosen]
    }

    fn readings(&self) -> Vec<[String; 2]> {
        let read = |control| match self.controls.state(control) {
            Ok(state) => [state.plain(), state.to_string()],
            Err(error) => ["-".to_owned(), format!("unknown: {error}")],
        };
        let mut readings = self.readings.borrow_mut();
        readings.take_if(|(at, _)| at.elapsed() >= READ_PERIOD);
        readings
            .get_or_insert_with(|| (Instant::now(), self.controls.all.iter().map(read).collect()))
            .1
            .clone()
    }

    /// A switch goes off, unless it is off on all of the chosen CPUs.
    fn propose(&self, cpus: &str, text: Option<Value>) -> Result<Step> {
        let is_all = cpus.trim().is_empty() || cpus.trim().eq_ignore_ascii_case("all");
        let cpus: Option<NumberList> = (!is_all)
            .then(|| cpus.parse())
            .transpose()
            .map_err(|error: String| anyhow!(error))?;
        let is_chosen = |cpu| cpus.as_ref().is_none_or(|list| list.contains(cpu));
        let state = self.controls.state(self.control())?;
        let is_on = state
            .0
            .iter()
            .any(|(value, cpus)| *value == Value::On && cpus.iter().any(is_chosen));
        let value = text.unwrap_or(if is_on { Value::Off } else { Value::On });
        let proposal = self.controls.propose(
            vec![Setting {
                control: self.control().clone(),
                value,
            }],
            cpus,
        )?;
        Ok(match proposal.undocumented.is_empty() {
            true => confirm(proposal),
            false => Step::Undocumented(
                proposal,
                Confirmation::new("undocumented", "accept that its effects are unknown"),
            ),
        })
    }

    /// The step that a key leads to, if it leads on.
    fn next_step(&self, key: KeyCode) -> Result<Option<Step>> {
        Ok(Some(match (&self.step, key) {
            (Step::Locked, KeyCode::Char('u')) => {
                self.controls.host.journal().map(|_| Step::Choose)?
            }
            (Step::Choose, KeyCode::Enter) => match self.control().place().form {
                Form::Switch { .. } => Step::Cpus(Field::default(), None),
                Form::Text { .. } => Step::Text(Field::default()),
            },
            (Step::Choose, KeyCode::Char('K')) => {
                ensure!(
                    !self.controls.host.own_control_changes().is_empty(),
                    "This monitor has changed no control"
                );
                Step::Keep(Confirmation::new(
                    "keep",
                    "quit and keep these until `controls restore`",
                ))
            }
            (Step::Text(field), KeyCode::Enter) => Step::Cpus(
                Field::default(),
                Some(Value::parse(self.control(), &field.text).map_err(pmctop::Error::Usage)?),
            ),
            (Step::Cpus(field, text), KeyCode::Enter) => self.propose(&field.text, text.clone())?,
            _ => return Ok(None),
        }))
    }

    fn handle(&mut self, key: KeyEvent, app: &mut App) -> Result<Outcome> {
        if let Some(step) = self.next_step(key.code)? {
            (self.step, self.scroll) = (step, 0);
            return Ok(Outcome::Stay);
        }
        match (&mut self.step, key.code, movement(key)) {
            (Step::Locked | Step::Choose, code, by) => match code {
                KeyCode::Esc => return Ok(Outcome::Close),
                KeyCode::Char('q') => app.loop_action = Some(LoopAction::Quit),
                KeyCode::Char('R') => {
                    super::restore(app);
                    self.readings.take();
                }
                _ => {
                    let by = by.unwrap_or(
                        isize::from(code == KeyCode::Char('j'))
                            - isize::from(code == KeyCode::Char('k')),
                    );
                    self.chosen = self
                        .chosen
                        .saturating_add_signed(by)
                        .min(self.controls.all.len() - 1);
                }
            },
            (_, KeyCode::Esc, _) => self.step = Step::Choose,
            (Step::Text(field) | Step::Cpus(field, _), ..) => field.key(key),
            (Step::Undocumented(proposal, _) | Step::Confirm(proposal, _), _, Some(by)) => {
                self.scroll = self
                    .scroll
                    .saturating_add_signed(by)
                    .min(proposal.lines.len() - 1);
            }
            (Step::Undocumented(proposal, word), ..) => {
                if word.key(key) {
                    self.step = confirm(proposal.clone());
                }
            }
            (Step::Confirm(proposal, word), ..) => {
                if word.key(key) {
                    let applied = self.controls.apply(proposal);
                    self.step = Step::Locked;
                    super::update_banner(app);
                    return Ok(applied.map(|()| Outcome::Close)?);
                }
            }
            (Step::Keep(word), ..) => {
                if word.key(key) {
                    self.keep()?;
                    app.loop_action = Some(LoopAction::Quit);
                }
            }
        }
        Ok(Outcome::Stay)
    }

    fn keep(&self) -> Result<()> {
        let host = &self.controls.host;
        let (kept, simulated) = (
            host.own_control_changes(),
            if host.machine.simulated {
                " (simulated)"
            } else {
                ""
            },
        );
        host.journal()?.keep_controls()?;
        let say = move |change| {
            sink::tell(format_args!(
                "kept {change}{simulated}; `pmctop controls restore` puts it back"
            ))
        };
        shutdown::at_exit(move || kept.into_iter().for_each(say));
        Ok(())
    }

    fn draw_list(&self, canvas: &mut Canvas, mut area: Rect, readings: &[[String; 2]]) {
        let (theme, first) = (
            canvas.theme,
            (self.chosen + 1).saturating_sub(area.height.into()),
        );
        for (index, (control, [value, _])) in self
            .controls
            .all
            .iter()
            .zip(readings)
            .enumerate()
            .skip(first)
        {
            let whole = area.cut_top(1);
            let mut line = whole;
            canvas.text(
                &mut line.cut_left(2),
                if index == self.chosen { "▸" } else { "" },
                theme.accent,
            );
            canvas.text(&mut line.cut_left(15), &control.name, theme.strong);
            if let Form::Text { .. } = control.place().form {
                canvas.text(&mut line, value, theme.text);
            } else {
                canvas.text(
                    &mut line.cut_left(7),
                    value,
                    if value == "on" {
                        theme.text
                    } else {
                        theme.warning
                    },
                );
                canvas.text_right(
                    &mut line,
                    if control.is_undocumented() {
                        " undocumented"
                    } else {
                        ""
                    },
                    theme.danger,
                );
                canvas.text(&mut line, &control.about.title, theme.faint);
            }
            if index == self.chosen {
                canvas.buffer.set_style(whole, theme.selected);
            }
        }
    }

    /// What is said above the last two lines.
    fn text(&self, readings: &[[String; 2]]) -> String {
        match &self.step {
            Step::Undocumented(proposal, _) | Step::Confirm(proposal, _) => {
                proposal.lines[self.scroll..].join("\n")
            }
            Step::Keep(_) => self
                .controls
                .host
                .own_control_changes()
                .iter()
                .map(|change| format!("{change}\n"))
                .collect(),
            _ => format!("{} is {}", self.control().name, readings[self.chosen][1]),
        }
    }
}

impl Overlay for Panel {
    fn draw(&self, _: &App, canvas: &mut Canvas, area: Rect) {
        let (theme, readings) = (canvas.theme, self.readings());
        let text = self.text(&readings);
        let is_asking = matches!(
            self.step,
            Step::Undocumented(..) | Step::Confirm(..) | Step::Keep(_)
        );
        let list = if is_asking {
            0
        } else {
            cells(readings.len()) + 1
        };
        let said = height(&text, area.width.min(WIDTH).saturating_sub(4));
        let title = if matches!(self.step, Step::Locked) {
            "Controls: locked"
        } else {
            "Controls: UNLOCKED"
        };
        let mut panel = canvas.dialog(area, title, WIDTH, said.saturating_add(list + 5));
        if self.controls.host.machine.simulated {
            canvas.text_right(&mut panel.top, " simulated ", theme.warning);
        }
        let mut foot = panel.inside.cut_bottom(2);
        self.draw_list(canvas, panel.inside.cut_top(list), &readings);
        canvas.paragraph(&mut panel.inside, &text, theme.text);
        let mut ask = |canvas: &mut Canvas, question: &str, field: &Field| {
            canvas.text(&mut foot.cut_top(1), question, theme.accent);
            field.draw(canvas, foot);
        };
        match &self.step {
            Step::Locked => match self.controls.host.journal() {
                Ok(_) => canvas.paragraph(
                    &mut foot,
                    "Nothing can change until you unlock, with u.",
                    theme.faint,
                ),
                Err(obstacle) => canvas.paragraph(
                    &mut foot,
                    &format!("Nothing can be changed: {obstacle}"),
                    theme.warning,
                ),
            },
            Step::Choose => canvas.paragraph(
                &mut foot,
                "Enter picks CPUs, and shows the change before it is made.",
                theme.faint,
            ),
            Step::Text(field) => ask(canvas, "The new text", field),
            Step::Cpus(field, _) => ask(
                canvas,
                "Which CPUs? As in 0-3,8; leave it empty for all",
                field,
            ),
            Step::Undocumented(_, word) | Step::Confirm(_, word) | Step::Keep(word) => {
                word.draw(canvas, foot)
            }
        }
    }

    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        app.message = None;
        self.handle(key, app).unwrap_or_else(|error| {
            app.report(Err(error));
            Outcome::Stay
        })
    }

    fn paste(&mut self, text: &str, _: &mut App) -> Outcome {
        match &mut self.step {
            Step::Text(field) | Step::Cpus(field, _) => field.paste(text),
            Step::Undocumented(_, word) | Step::Confirm(_, word) | Step::Keep(word) => {
                word.refuse_paste()
            }
            Step::Locked | Step::Choose => {}
        }
        Outcome::Stay
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        match self.step {
            Step::Locked => &[
                ("u", "unlock"),
                ("↑↓", "choose"),
                ("R", "restore all"),
                ("Esc", "close"),
            ],
            Step::Choose => &[
                ("Enter", "change"),
                ("↑↓", "choose"),
                ("R", "restore all"),
                ("K", "keep and quit"),
                ("Esc", "close"),
            ],
            _ => &[("Enter", "go on"), ("Esc", "back")],
        }
    }

    fn is_live(&self) -> bool {
        true
    }
}
