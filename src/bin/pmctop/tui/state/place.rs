//! Where the user is, and which rows that shows in what order.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use pmctop::derive::{Level, Row};
use pmctop::plan::Request;
use pmctop::sample::Missing;
use pmctop::tasks::TaskKind;

use super::sheet::{Moment, Sheet, TOTAL};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Table,
    Tree,
    Map,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Sort {
    pub column: String,
    pub highest_first: bool,
}

/// Rows and columns are kept by name, as their numbers change with the plan.
#[derive(Clone)]
pub struct Place {
    pub request: Request,
    pub look: Look,
    pub level: Level,
    /// The row that was drilled into.
    pub within: Option<Row>,
    pub row: String,
    /// The chosen row is whichever is worst, until the user chooses one.
    pub follows_worst: bool,
    pub column: String,
    pub sort: Option<Sort>,
    pub filter: String,
    /// The tree's rows that the user has folded or unfolded.
    pub toggled: HashSet<String>,
}

#[derive(Clone, Copy)]
pub struct Line {
    pub row: usize,
    pub depth: u16,
    /// Whether its children are shown, if it has any.
    pub is_open: Option<bool>,
}

/// A tree with no more CPUs than this starts unfolded.
const SMALL_TREE: usize = 16;

/// The levels of the tree, the coarsest first, without those that would only repeat their neighbour.
pub fn tiers(sheet: &Sheet) -> Vec<Level> {
    let mut tiers = vec![Level::Machine];
    for level in [Level::Socket, Level::L3, Level::Core, Level::Cpu] {
        let (size, above) = (sheet.size(level), sheet.size(tiers[tiers.len() - 1]));
        if level == Level::Cpu && size > 0 || size > above && size != sheet.size(Level::Cpu) {
            tiers.push(level);
        }
    }
    tiers.split_off(1)
}

impl Place {
    pub fn new(request: Request, level: Level) -> Self {
        let (row, column, filter, toggled) = Default::default();
        Self {
            request,
            look: Look::Table,
            level,
            within: None,
            row,
            follows_worst: false,
            column,
            sort: None,
            filter,
            toggled,
        }
    }

    /// The column that rows are sorted by, and whether the highest comes first.
    pub fn sorting(&self, sheet: &Sheet) -> Option<(usize, bool)> {
        self.sort.as_ref().and_then(|sort| Some((sheet.find_column(&sort.column)?, sort.highest_first)))
    }

    /// The look and level that a sheet can have: the past, or a recording, may hold other rows.
    pub fn shape(&self, sheet: &Sheet) -> (Look, Level) {
        let level = match sheet.layout.plan.target.slots() {
            Some((TaskKind::Process, _)) if self.level != Level::Machine => Level::Process,
            Some((TaskKind::Cgroup, _)) if self.level != Level::Machine => Level::Cgroup,
            _ if self.level.task_kind().is_some() => Level::Cpu,
            _ => self.level,
        };
        (if tiers(sheet).is_empty() { Look::Table } else { self.look }, level)
    }

    pub fn lines(&self, moment: &Moment) -> Vec<Line> {
        let sheet = &*moment.sheet;
        let filter = self.filter.to_lowercase();
        let is_inside = |row: &Row| {
            let first = row.cpus.first().zip(self.within.as_ref());
            first.is_none_or(|(cpu, within)| {
                row.level < within.level && within.cpus.binary_search(cpu).is_ok()
            })
        };
        let rows = (TOTAL + 1..sheet.layout.rows.len()).filter(|&row| is_inside(sheet.row(row)));
        let matches =
            |&row: &usize| filter.is_empty() || sheet.row(row).label.to_lowercase().contains(&filter);
        let flat =
            |rows: Vec<usize>| rows.into_iter().map(|row| Line { row, depth: 0, is_open: None }).collect();
        match self.shape(sheet).0 {
            Look::Table => flat(self.table(moment, rows.filter(matches).collect())),
            Look::Tree => self.tree(moment, &rows.filter(matches).collect::<Vec<_>>()),
            Look::Map => {
                let finest = tiers(sheet).pop();
                let mut rows: Vec<_> =
                    rows.filter(|&row| Some(sheet.row(row).level) == finest).filter(matches).collect();
                rows.sort_by_cached_key(|&row| {
                    [Level::Socket, Level::L3, Level::Core].map(|level| sheet.holder(row, level))
                });
                flat(rows)
            }
        }
    }

    /// The rows of the chosen level, and of the levels where its missing columns are at home.
    fn table(&self, moment: &Moment, mut rows: Vec<usize>) -> Vec<usize> {
        const FEW: usize = 4;
        let (sheet, chosen) = (&*moment.sheet, self.shape(&moment.sheet).1);
        let home = |column: usize| {
            let levels = &sheet.columns[column].levels;
            let coarser = || levels.iter().copied().find(|&level| level >= chosen);
            if levels.contains(&chosen) { Some(chosen) } else { coarser() }
        };
        let mut levels: Vec<_> = (0..sheet.columns.len()).filter_map(home).collect();
        if (Level::Cpu..Level::Machine).contains(&chosen)
            && (0..sheet.columns.len())
                .any(|column| moment.cell(TOTAL, column).value == Err(Missing::MixedTypes))
        {
            levels.push(Level::Type);
        }
        // The only row of a level would repeat the total.
        levels.retain(|&level| level == chosen || sheet.size(level) > 1);
        rows.retain(|&row| levels.contains(&sheet.row(row).level));
        let first = self.sorting(sheet).and_then(|(column, _)| home(column));
        let rank = |row: usize| match sheet.row(row).level {
            level if Some(level) == first => (0, level),
            level if level == chosen => (2, level),
            level => (if sheet.size(level) <= FEW { 1 } else { 3 }, level),
        };
        self.sort(moment, &mut rows);
        rows.sort_by_cached_key(|&row| rank(row));
        rows
    }

    /// `rows` and all that hold them, each under its holder.
    fn tree(&self, moment: &Moment, rows: &[usize]) -> Vec<Line> {
        let (sheet, mut tiers) = (&*moment.sheet, tiers(&moment.sheet));
        tiers.retain(|&tier| self.within.as_ref().is_none_or(|within| tier < within.level));
        let (mut children, mut seen) = (HashMap::<usize, Vec<usize>>::new(), HashSet::new());
        for mut row in rows.iter().copied() {
            while let Some(depth) = tiers.iter().position(|&tier| tier == sheet.row(row).level)
                && seen.insert(row)
            {
                let parent =
                    depth.checked_sub(1).and_then(|above| sheet.holder(row, tiers[above])).unwrap_or(TOTAL);
                children.entry(parent).or_default().push(row);
                row = parent;
            }
        }
        let mut lines = Vec::new();
        let mut stack = vec![Line { row: TOTAL, depth: 0, is_open: Some(true) }];
        while let Some(line) = stack.pop() {
            lines.extend(Some(line).filter(|line| line.row != TOTAL));
            let mut below =
                children.remove(&line.row).filter(|_| line.is_open == Some(true)).unwrap_or_default();
            self.sort(moment, &mut below);
            stack.extend(below.into_iter().rev().map(|row| {
                let Row { level, label, .. } = sheet.row(row);
                let starts_open = sheet.size(Level::Cpu) <= SMALL_TREE
                    || *level == Level::Socket && tiers.contains(&Level::L3);
                let is_open = !self.filter.is_empty() || starts_open != self.toggled.contains(label);
                let depth = line.depth + u16::from(line.row != TOTAL);
                Line { row, depth, is_open: children.contains_key(&row).then_some(is_open) }
            }));
        }
        lines
    }

    /// Rows without a value go last.
    fn sort(&self, moment: &Moment, rows: &mut [usize]) {
        let Some((column, highest_first)) = self.sorting(&moment.sheet) else { return };
        rows.sort_by(|&a, &b| match (moment.value(a, column), moment.value(b, column)) {
            (Some(a), Some(b)) if highest_first => b.total_cmp(&a),
            (Some(a), Some(b)) => a.total_cmp(&b),
            (None, None) => Ordering::Equal,
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
    }
}
