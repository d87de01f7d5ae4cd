//! Where the user is, and which rows that shows in what order.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use pmctop_core::derive::{Layout, Level, Row, RowId};
use pmctop_core::history::{Table, TableFrame};
use pmctop_core::plan::{Detail, Request};
use pmctop_core::sample::{Missing, Track};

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

/// Rows are kept by id and columns by name, as their numbers change with the plan.
#[derive(Clone)]
pub struct ViewState {
    pub request: Request,
    /// In a replay, the track that has the rows.
    pub track: Track,
    pub mode: DisplayMode,
    pub level: Level,
    /// The row that was drilled into.
    pub within: Option<Row>,
    /// The names of the process, the thread and the function that led here.
    pub trail: Vec<String>,
    pub row: RowId,
    /// The chosen row is whichever is worst, until the user chooses one.
    pub follows_worst: bool,
    /// In the top-down tree the chosen column is the bottleneck, until the user chooses one.
    pub follows_bottleneck: bool,
    pub column: String,
    /// The column that is chosen where there is none of that name.
    pub default_column: String,
    pub sort: Option<Sort>,
    /// Until the user chooses otherwise, the first column is the chosen one and ranks the rows.
    pub is_ranked: bool,
    pub filter: String,
    /// The tree's rows that the user has folded or unfolded.
    pub toggled: HashSet<RowId>,
    /// The cgroup's row that was drilled into, for its label.
    pub cgroup: Option<Row>,
    /// Where the user was, if the view has brought rows of its own.
    pub before_own_rows: Option<Box<ViewState>>,
}

/// A row's place on the screen.
#[derive(Clone, Copy)]
pub struct Line {
    pub row: usize,
    pub depth: u16,
    /// Whether its children are shown, if it has any.
    pub is_open: Option<bool>,
}

impl Line {
    pub fn flat(row: usize) -> Self {
        Self {
            row,
            depth: 0,
            is_open: None,
        }
    }
}

/// A tree with no more CPUs than this starts unfolded.
const SMALL_TREE: usize = 16;
/// A coarser level with no more rows than this stands above the chosen level, where it stays in sight.
const FEW_ROWS: usize = 4;

/// The levels of the tree, the coarsest first, without those that would only repeat a neighbour.
pub fn tiers(table: &Table) -> Vec<Level> {
    let cpus = table.size(Level::Cpu);
    let mut tiers = Vec::new();
    let mut rows_above = 1;
    for level in Level::Machine.finer().filter(|level| level.is_tier()) {
        let rows = table.size(level);
        let is_tier = if level == Level::Cpu {
            rows > 0
        } else {
            rows > rows_above && rows != cpus
        };
        if is_tier {
            tiers.push(level);
            rows_above = rows;
        }
    }
    tiers
}

impl ViewState {
    pub fn new(request: Request, level: Level, default_column: &str) -> Self {
        Self {
            request,
            track: Track::Main,
            mode: DisplayMode::Table,
            level,
            within: None,
            trail: Vec::new(),
            row: RowId::Machine,
            follows_worst: false,
            follows_bottleneck: true,
            column: String::new(),
            default_column: default_column.to_owned(),
            sort: None,
            is_ranked: false,
            filter: String::new(),
            toggled: HashSet::new(),
            cgroup: None,
            before_own_rows: None,
        }
    }

    /// The column that rows are sorted by, and whether the highest comes first. Until the user sorts
    /// code, that with the most of the event behind the chosen column does.
    pub fn order(&self, table: &Table) -> Option<(usize, bool)> {
        if let Some(sort) = &self.sort {
            return Some((table.find_column(&sort.column)?, sort.highest_first));
        }
        if !self.shows_code(table) {
            return (self.is_ranked && !table.columns.is_empty()).then_some((0, true));
        }
        Some((table.cause_of(self.chosen_column(table))?, true))
    }

    /// If the user has sorted by this column, whether the highest comes first.
    pub fn is_highest_first(&self, table: &Table, column: usize) -> Option<bool> {
        let sort = self.sort.as_ref()?;
        (sort.column == table.column(column).name).then_some(sort.highest_first)
    }

    /// The columns that can be chosen. A function lacks some metrics, and a line has only counts.
    pub fn columns(&self, table: &Table) -> Vec<usize> {
        let level = self.level_in(table);
        let mut columns: Vec<_> = (0..table.columns.len()).collect();
        let is_in_rows = |&column: &usize| table.columns[column].levels.contains(&level);
        if self.shows_code(table) && columns.iter().any(is_in_rows) {
            columns.retain(is_in_rows);
        }
        columns
    }

    /// The chosen column, or if these rows lack it, the count behind it.
    pub fn chosen_column(&self, table: &Table) -> usize {
        let mut column = table.find_column(&self.column);
        if !self.is_ranked {
            column = column.or_else(|| table.find_column(&self.default_column));
        }
        let column = column.unwrap_or(0);
        if !self.shows_code(table) || self.columns(table).contains(&column) {
            return column;
        }
        table.cause_of(column).unwrap_or(column)
    }

    /// Whether a table's rows are functions or lines.
    pub fn shows_code(&self, table: &Table) -> bool {
        self.level_in(table).detail().is_some()
    }

    /// Whether the screen has the nodes of a top-down tree in place of the table.
    pub fn shows_nodes(&self, table: &Table) -> bool {
        table.layout.plan.is_tree()
            && self.mode_in(table) == DisplayMode::Table
            && !self.shows_code(table)
    }

    /// The function whose lines are shown, if they are those of one and it has a row in this interval.
    pub fn holder_of_code(&self, table: &Table) -> Option<usize> {
        if self.level_in(table) != Level::Line {
            return None;
        }
        if table.layout.plan.profile.as_ref()?.is_narrowed && self.within.is_none() {
            return table.layout.rows_at(Level::Function).next();
        }
        table.layout.find(&self.within.as_ref()?.id)
    }

    /// The mode that a table can be shown in: the past, or a recording, may hold other rows.
    pub fn mode_in(&self, table: &Table) -> DisplayMode {
        if self.mode == DisplayMode::Table || tiers(table).is_empty() || self.shows_code(table) {
            DisplayMode::Table
        } else {
            self.mode
        }
    }

    /// The level that a table can be shown at, likewise.
    pub fn level_in(&self, table: &Table) -> Level {
        let plan = &table.layout.plan;
        if let Some(profile) = &plan.profile {
            let wants_lines = self.level == Level::Line || profile.is_narrowed;
            return match profile.detail {
                Detail::Lines if wants_lines => Level::Line,
                _ => Level::Function,
            };
        }
        match plan.target.task_kind() {
            Some(kind) if self.level != Level::Machine => Level::of_tasks(kind),
            _ if self.level.task_kind().is_some() || self.level.detail().is_some() => Level::Cpu,
            _ => self.level,
        }
    }

    /// The rows to show, in order, without the total.
    pub fn lines(&self, shown: &TableFrame) -> Vec<Line> {
        let table = &*shown.table;
        match self.mode_in(table) {
            DisplayMode::Table => self.table_rows(shown).into_iter().map(Line::flat).collect(),
            DisplayMode::Tree => self.tree_lines(shown),
            DisplayMode::Map => {
                let mut rows = self.rows_at(table, &[Level::Cpu]);
                rows.sort_by_cached_key(|&row| {
                    [Level::Socket, Level::L3, Level::Core]
                        .map(|level| table.layout.holder(row, level))
                });
                rows.into_iter().map(Line::flat).collect()
            }
        }
    }

    /// The rows of some levels that pass the filter, and lie in the row that was drilled into.
    fn rows_at(&self, table: &Table, levels: &[Level]) -> Vec<usize> {
        let layout = &table.layout;
        let mut rows = Vec::new();
        for level in Level::Machine
            .finer()
            .filter(|level| levels.contains(level))
        {
            rows.extend(layout.rows_at(level));
        }
        if let Some(within) = &self.within {
            match (layout.find(&within.id), levels) {
                // The past may hold other rows than those that were drilled into.
                (_, [Level::Function]) => {}
                (Some(outer), _) => rows.retain(|&row| layout.holds(outer, row)),
                // The function did not run in this interval.
                (None, [Level::Line]) if within.level == Level::Function => rows.clear(),
                (None, _) => {}
            }
        }
        if !self.filter.is_empty() {
            let filter = self.filter.to_lowercase();
            rows.retain(|&row| layout.rows[row].label.to_lowercase().contains(&filter));
        }
        rows
    }

    /// The rows of the chosen level, and of the levels that have the columns which it lacks.
    fn table_rows(&self, shown: &TableFrame) -> Vec<usize> {
        let table = &*shown.table;
        let chosen = self.level_in(table);
        if self.shows_code(table) {
            let mut rows = self.rows_at(table, &[chosen]);
            self.sort(shown, &mut rows);
            return rows;
        }
        let mut levels = Vec::new();
        for column in 0..table.columns.len() {
            levels.extend(nearest_level(table, column, chosen));
            if chosen.is_of_cpus()
                && chosen != Level::Machine
                && shown.cell(Layout::TOTAL, column).value == Err(Missing::MixedTypes)
            {
                levels.push(Level::Type);
            }
        }
        // The only row of a level would repeat the total.
        levels.retain(|&level| level == chosen || table.size(level) > 1);
        let sorted_level = self
            .order(table)
            .and_then(|(column, _)| nearest_level(table, column, chosen));
        levels.sort_by_key(|&level| {
            let group = match level {
                _ if Some(level) == sorted_level => 0,
                _ if level == chosen => 2,
                _ if table.size(level) <= FEW_ROWS => 1,
                _ => 3,
            };
            (group, level.rank())
        });
        levels.dedup();
        let mut rows = Vec::new();
        for level in levels {
            let mut of_level = self.rows_at(table, &[level]);
            self.sort(shown, &mut of_level);
            rows.append(&mut of_level);
        }
        rows
    }

    /// The rows that pass the filter and all that hold them, each under its parent.
    fn tree_lines(&self, shown: &TableFrame) -> Vec<Line> {
        let table = &*shown.table;
        let mut tiers = tiers(table);
        if let Some(within) = &self.within {
            tiers.retain(|tier| tier.is_finer_than(within.level));
        }
        let mut children: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut placed = HashSet::new();
        for mut row in self.rows_at(table, &tiers) {
            while row != Layout::TOTAL && placed.insert(row) {
                let parent = parent_among(&table.layout, row, &tiers);
                children.entry(parent).or_default().push(row);
                row = parent;
            }
        }
        for rows in children.values_mut() {
            self.sort(shown, rows);
        }
        let top = children.remove(&Layout::TOTAL).unwrap_or_default();
        let mut stack: Vec<Line> = top.into_iter().rev().map(Line::flat).collect();
        let mut lines = Vec::new();
        while let Some(mut line) = stack.pop() {
            if let Some(below) = children.remove(&line.row) {
                let is_open = self.is_unfolded(table, &tiers, table.row(line.row));
                line.is_open = Some(is_open);
                if is_open {
                    let depth = line.depth + 1;
                    stack.extend(below.into_iter().rev().map(|row| Line {
                        depth,
                        ..Line::flat(row)
                    }));
                }
            }
            lines.push(line);
        }
        lines
    }

    fn is_unfolded(&self, table: &Table, tiers: &[Level], row: &Row) -> bool {
        let starts_open = table.size(Level::Cpu) <= SMALL_TREE
            || (row.level == Level::Socket && tiers.contains(&Level::L3));
        !self.filter.is_empty() || starts_open != self.toggled.contains(&row.id)
    }

    /// Rows without a value go last.
    fn sort(&self, shown: &TableFrame, rows: &mut [usize]) {
        let Some((column, highest_first)) = self.order(&shown.table) else {
            return;
        };
        rows.sort_by(
            |&a, &b| match (shown.value(a, column), shown.value(b, column)) {
                (Some(a), Some(b)) if highest_first => b.total_cmp(&a),
                (Some(a), Some(b)) => a.total_cmp(&b),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => Ordering::Equal,
            },
        );
    }
}

/// The chosen level if it has the column, or else the nearest coarser one that does.
fn nearest_level(table: &Table, column: usize, chosen: Level) -> Option<Level> {
    let mut levels = table.columns[column].levels.iter().copied();
    levels.find(|level| !level.is_finer_than(chosen))
}

/// The nearest row above this one whose level is in the tree, or else the total.
fn parent_among(layout: &Layout, row: usize, tiers: &[Level]) -> usize {
    let mut ancestors = std::iter::successors(layout.parent(row), |&row| layout.parent(row));
    let found = ancestors.find(|&ancestor| tiers.contains(&layout.rows[ancestor].level));
    found.unwrap_or(Layout::TOTAL)
}
