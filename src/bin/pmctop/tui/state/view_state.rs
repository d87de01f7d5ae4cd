//! Where the user is, and which rows that shows in what order.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use pmctop_core::derive::{Level, Row};
use pmctop_core::plan::Request;
use pmctop_core::sample::Missing;
use pmctop_core::tasks::TaskKind;

use super::table_index::{ShownFrame, TOTAL, TableIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DisplayMode {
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
pub struct ViewState {
    pub request: Request,
    pub look: DisplayMode,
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
pub fn tiers(table_index: &TableIndex) -> Vec<Level> {
    let mut tiers = vec![Level::Machine];
    for level in [Level::Socket, Level::L3, Level::Core, Level::Cpu] {
        let (size, above) = (
            table_index.size(level),
            table_index.size(tiers[tiers.len() - 1]),
        );
        if level == Level::Cpu && size > 0 || size > above && size != table_index.size(Level::Cpu) {
            tiers.push(level);
        }
    }
    tiers.split_off(1)
}

impl ViewState {
    pub fn new(request: Request, level: Level) -> Self {
        let (row, column, filter, toggled) = Default::default();
        Self {
            request,
            look: DisplayMode::Table,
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
    pub fn sorting(&self, table_index: &TableIndex) -> Option<(usize, bool)> {
        self.sort
            .as_ref()
            .and_then(|sort| Some((table_index.find_column(&sort.column)?, sort.highest_first)))
    }

    /// The look and level that a sheet can have: the past, or a recording, may hold other rows.
    pub fn shape(&self, table_index: &TableIndex) -> (DisplayMode, Level) {
        let level = match table_index.layout.plan.target.slots() {
            Some((TaskKind::Process, _)) if self.level != Level::Machine => Level::Process,
            Some((TaskKind::Cgroup, _)) if self.level != Level::Machine => Level::Cgroup,
            _ if self.level.task_kind().is_some() => Level::Cpu,
            _ => self.level,
        };
        (
            if tiers(table_index).is_empty() {
                DisplayMode::Table
            } else {
                self.look
            },
            level,
        )
    }

    pub fn lines(&self, moment: &ShownFrame) -> Vec<Line> {
        let table_index = &*moment.table_index;
        let filter = self.filter.to_lowercase();
        let is_inside = |row: &Row| {
            let first = row.cpus.first().zip(self.within.as_ref());
            first.is_none_or(|(cpu, within)| {
                row.level < within.level && within.cpus.binary_search(cpu).is_ok()
            })
        };
        let rows = (TOTAL + 1..table_index.layout.rows.len())
            .filter(|&row| is_inside(table_index.row(row)));
        let matches = |&row: &usize| {
            filter.is_empty() || table_index.row(row).label.to_lowercase().contains(&filter)
        };
        let flat = |rows: Vec<usize>| {
            rows.into_iter()
                .map(|row| Line {
                    row,
                    depth: 0,
                    is_open: None,
                })
                .collect()
        };
        match self.shape(table_index).0 {
            DisplayMode::Table => flat(self.table(moment, rows.filter(matches).collect())),
            DisplayMode::Tree => self.tree(moment, &rows.filter(matches).collect::<Vec<_>>()),
            DisplayMode::Map => {
                let finest = tiers(table_index).pop();
                let mut rows: Vec<_> = rows
                    .filter(|&row| Some(table_index.row(row).level) == finest)
                    .filter(matches)
                    .collect();
                rows.sort_by_cached_key(|&row| {
                    [Level::Socket, Level::L3, Level::Core]
                        .map(|level| table_index.holder(row, level))
                });
                flat(rows)
            }
        }
    }

    /// The rows of the chosen level, and of the levels where its missing columns are at home.
    fn table(&self, moment: &ShownFrame, mut rows: Vec<usize>) -> Vec<usize> {
        const FEW: usize = 4;
        let (table_index, chosen) = (&*moment.table_index, self.shape(&moment.table_index).1);
        let home = |column: usize| {
            let levels = &table_index.columns[column].levels;
            let coarser = || levels.iter().copied().find(|&level| level >= chosen);
            if levels.contains(&chosen) {
                Some(chosen)
            } else {
                coarser()
            }
        };
        let mut levels: Vec<_> = (0..table_index.columns.len()).filter_map(home).collect();
        if (Level::Cpu..Level::Machine).contains(&chosen)
            && (0..table_index.columns.len())
                .any(|column| moment.cell(TOTAL, column).value == Err(Missing::MixedTypes))
        {
            levels.push(Level::Type);
        }
        // The only row of a level would repeat the total.
        levels.retain(|&level| level == chosen || table_index.size(level) > 1);
        rows.retain(|&row| levels.contains(&table_index.row(row).level));
        let first = self
            .sorting(table_index)
            .and_then(|(column, _)| home(column));
        let rank = |row: usize| match table_index.row(row).level {
            level if Some(level) == first => (0, level),
            level if level == chosen => (2, level),
            level => (if table_index.size(level) <= FEW { 1 } else { 3 }, level),
        };
        self.sort(moment, &mut rows);
        rows.sort_by_cached_key(|&row| rank(row));
        rows
    }

    /// `rows` and all that hold them, each under its holder.
    fn tree(&self, moment: &ShownFrame, rows: &[usize]) -> Vec<Line> {
        let (table_index, mut tiers) = (&*moment.table_index, tiers(&moment.table_index));
        tiers.retain(|&tier| {
            self.within
                .as_ref()
                .is_none_or(|within| tier < within.level)
        });
        let (mut children, mut seen) = (HashMap::<usize, Vec<usize>>::new(), HashSet::new());
        for mut row in rows.iter().copied() {
            while let Some(depth) = tiers
                .iter()
                .position(|&tier| tier == table_index.row(row).level)
                && seen.insert(row)
            {
                let parent = depth
                    .checked_sub(1)
                    .and_then(|above| table_index.holder(row, tiers[above]))
                    .unwrap_or(TOTAL);
                children.entry(parent).or_default().push(row);
                row = parent;
            }
        }
        let mut lines = Vec::new();
        let mut stack = vec![Line {
            row: TOTAL,
            depth: 0,
            is_open: Some(true),
        }];
        while let Some(line) = stack.pop() {
            lines.extend(Some(line).filter(|line| line.row != TOTAL));
            let mut below = children
                .remove(&line.row)
                .filter(|_| line.is_open == Some(true))
                .unwrap_or_default();
            self.sort(moment, &mut below);
            stack.extend(below.into_iter().rev().map(|row| {
                let Row { level, label, .. } = table_index.row(row);
                let starts_open = table_index.size(Level::Cpu) <= SMALL_TREE
                    || *level == Level::Socket && tiers.contains(&Level::L3);
                let is_open =
                    !self.filter.is_empty() || starts_open != self.toggled.contains(label);
                let depth = line.depth + u16::from(line.row != TOTAL);
                Line {
                    row,
                    depth,
                    is_open: children.contains_key(&row).then_some(is_open),
                }
            }));
        }
        lines
    }

    /// Rows without a value go last.
    fn sort(&self, moment: &ShownFrame, rows: &mut [usize]) {
        let Some((column, highest_first)) = self.sorting(&moment.table_index) else {
            return;
        };
        rows.sort_by(
            |&a, &b| match (moment.value(a, column), moment.value(b, column)) {
                (Some(a), Some(b)) if highest_first => b.total_cmp(&a),
                (Some(a), Some(b)) => a.total_cmp(&b),
                (None, None) => Ordering::Equal,
                (a, b) => a.is_none().cmp(&b.is_none()),
            },
        );
    }
}
