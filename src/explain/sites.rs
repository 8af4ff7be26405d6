//! Finds the source of core statements. They carry none, so that the kernel need not.

use std::slice::from_ref;

use rustc_hash::FxHashMap;

use super::align::header;
use super::tree::Lines;
use crate::core::{
    Expr, Loop, Names, Operator, Program, SharedRuns, Sort, Stmt, each_statement, mentioned,
    print_block, size,
};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::diff::Edits;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{self, StmtKind};
use crate::lang::syntax::print;
use crate::lang::version::Version;

/// A statement of the source.
pub(super) struct Site<'p> {
    stmt: &'p ast::Stmt,
    /// The condition of an `if` or a loop, and otherwise the statement.
    pub(super) head: Span,
    parent: Option<usize>,
    depth: usize,
    /// The hole that holds it, from 0.
    pub(super) hole: Option<usize>,
    /// The core statements that it is lowered to.
    size: usize,
    /// Those of them that only prepare it, such as the first part of a `for`.
    prelude: usize,
}

impl Site<'_> {
    fn is_all_of(&self, run: &[&Stmt]) -> bool {
        let size: usize = run.iter().map(|stmt| size(from_ref(stmt))).sum();
        size == self.size || (matches!(run, [Stmt::Loop(_)]) && size + self.prelude == self.size)
    }

    /// The condition of an `if`, as the source has it.
    pub(super) fn condition(&self) -> Option<String> {
        if let StmtKind::If { cond, .. } = &self.stmt.node { Some(print::expr(cond)) } else { None }
    }
}

pub(super) struct Sites<'p> {
    program: &'p Program,
    sites: Vec<Site<'p>>,
    /// The sites that have no blocks, in the order in which they are lowered.
    simple: Vec<usize>,
    /// The core statements with each header: their positions in the program, and their sites.
    by_header: FxHashMap<(Version, u64), Vec<(usize, usize)>>,
    count: usize,
}

/// The site of each statement of some code that has one.
pub(super) type Located = FxHashMap<*const Stmt, usize>;

impl<'p> Sites<'p> {
    /// Lowers the scenario again, with each simple statement wrapped in an `if` as a mark.
    pub(super) fn of(
        program: &'p Program,
        edits: &Edits,
        deadline: Deadline,
    ) -> Result<Sites<'p>, OutOfTime> {
        let (sites, simple, by_header) = Default::default();
        let mut found = Sites { program, sites, simple, by_header, count: 0 };
        let runs = Version::ALL.map(|version| {
            let holes = edits.edits[version.index()].iter().enumerate();
            let holes = holes.flat_map(|(at, edit)| edit.iter().map(move |it| (it.span, at)));
            let start = found.simple.len();
            found.survey(&program.scenario.program(version).body, None, &holes.collect());
            found.simple[start..].iter().map(|&at| (found.sites[at].head, 1)).collect()
        });
        let (mut marks, total) = (0.., found.simple.len().max(1));
        // Lowering may start over, and then meets the same statements again.
        let wrap = &mut |body: Vec<Stmt>| {
            let mark = Expr::Int(((marks.next().unwrap_or(0) % total) as i64).into());
            Ok(vec![Stmt::If(mark, body, Vec::new())])
        };
        let marked = Program::lower(&program.scenario, Some(SharedRuns { runs, wrap }), deadline)?;
        Version::ALL.into_iter().for_each(|own| found.record(own, marked.code(own), None));
        Ok(found)
    }

    fn survey(
        &mut self,
        block: &'p [ast::Stmt],
        parent: Option<usize>,
        holes: &FxHashMap<Span, usize>,
    ) {
        for stmt in block {
            let head = match &stmt.node {
                StmtKind::Block(inner) => {
                    let hole =
                        holes.get(&stmt.span).map(|&at| inner.iter().map(move |it| (it.span, at)));
                    let inherited: Option<FxHashMap<_, _>> = hole.map(Iterator::collect);
                    self.survey(inner, parent, inherited.as_ref().unwrap_or(holes));
                    continue;
                }
                StmtKind::If { cond, .. }
                | StmtKind::While { cond, .. }
                | StmtKind::DoWhile { cond, .. } => cond.span,
                StmtKind::For { header, .. } => {
                    header.cond.as_ref().map_or(stmt.span, |it| it.span)
                }
                _ => stmt.span,
            };
            let (at, outer) = (self.sites.len(), parent.map(|at| &self.sites[at]));
            let hole = holes.get(&stmt.span).copied().or(outer.and_then(|outer| outer.hole));
            let depth = outer.map_or(0, |outer| outer.depth + 1);
            self.sites.push(Site { stmt, head, parent, depth, hole, size: 0, prelude: 0 });
            self.simple.extend(stmt.blocks().next().is_none().then_some(at));
            stmt.blocks().for_each(|inner| self.survey(inner, Some(at), holes));
        }
    }

    /// No real condition is an integer.
    fn mark(&self, stmt: &Stmt) -> Option<usize> {
        let Stmt::If(Expr::Int(mark), ..) = stmt else { return None };
        self.simple.get(usize::try_from(mark.to_i64()?).ok()?).copied()
    }

    fn first_mark(&self, stmt: &Stmt) -> Option<usize> {
        let mut inner = stmt.blocks().into_iter().flatten();
        self.mark(stmt).or_else(|| inner.find_map(|own| self.first_mark(own)))
    }

    fn record(&mut self, version: Version, block: &[Stmt], outer: Option<usize>) {
        let depth = outer.map_or(0, |at| self.sites[at].depth + 1);
        // What has no mark prepares the next `if` or loop, or else is part of the one around it.
        let mut waiting: Vec<&Stmt> = Vec::new();
        for stmt in block {
            let chain = std::iter::successors(self.first_mark(stmt), |&at| self.sites[at].parent);
            let Some(site) = chain.take_while(|&at| self.sites[at].depth >= depth).last() else {
                waiting.push(stmt);
                continue;
            };
            let is_guard = is_guard(&self.program.names, stmt);
            let owner = if is_guard || self.mark(stmt).is_some() { outer } else { Some(site) };
            std::mem::take(&mut waiting)
                .into_iter()
                .for_each(|own| self.add_all(version, own, owner));
            if self.mark(stmt).is_some() {
                stmt.blocks()[0].iter().for_each(|own| self.add_all(version, own, Some(site)));
            } else {
                if owner == Some(site) {
                    self.sites[site].prelude = self.sites[site].size;
                }
                self.add(version, stmt, owner);
                stmt.blocks().into_iter().for_each(|inner| self.record(version, inner, owner));
            }
        }
        waiting.into_iter().for_each(|own| self.add_all(version, own, outer));
    }

    fn add_all(&mut self, version: Version, stmt: &Stmt, site: Option<usize>) {
        each_statement(from_ref(stmt), &mut |own| self.add(version, own, site));
    }

    fn add(&mut self, version: Version, stmt: &Stmt, mut site: Option<usize>) {
        self.count += 1;
        if let Some(site) = site.filter(|_| !is_guard(&self.program.names, stmt)) {
            self.by_header.entry((version, header(stmt))).or_default().push((self.count, site));
        }
        while let Some(at) = site {
            self.sites[at].size += 1;
            site = self.sites[at].parent;
        }
    }

    /// Matches from the end: of two equal statements, a slice that keeps one keeps the later.
    pub(super) fn locate(&self, code: &[Stmt], located: &mut Located) {
        let (mut all, mut cursors) = (Vec::new(), [usize::MAX; 4]);
        flatten(code, None, false, &mut all);
        for (version, stmt) in all.into_iter().rev() {
            let Some(candidates) = self.by_header.get(&(version, header(stmt))) else { continue };
            let earlier = candidates.partition_point(|own| own.0 < cursors[version.index()]);
            let (position, site) = candidates[earlier.saturating_sub(1)];
            cursors[version.index()] = position;
            located.insert(stmt, site);
        }
    }

    pub(super) fn site(&self, located: &Located, stmt: &Stmt) -> Option<&Site<'p>> {
        Some(&self.sites[*located.get(&std::ptr::from_ref(stmt))?])
    }

    /// The places of these statements, and of all within them.
    pub(super) fn spans(&self, located: &Located, stmts: &[&Stmt]) -> Vec<Span> {
        let mut spans = Vec::new();
        for stmt in stmts {
            each_statement(from_ref(stmt), &mut |own| {
                spans.extend(self.site(located, own).map(|site| site.head));
            });
        }
        spans
    }

    pub(super) fn lines(&self, spans: impl IntoIterator<Item = Span>) -> Vec<Lines> {
        lines(self.program, spans)
    }

    /// As the source has them where a statement of it is whole, and otherwise as they are lowered.
    pub(super) fn text(&self, located: &Located, names: &Names, stmts: &[&Stmt]) -> String {
        let site = |stmt: &Stmt| located.get(&std::ptr::from_ref(stmt)).copied();
        let text = |run: &[&Stmt]| match site(run[0]).map(|at| &self.sites[at]) {
            Some(own) if own.is_all_of(run) => print::statements(from_ref(own.stmt), 0),
            _ => run.iter().map(|stmt| lowered(names, stmt)).collect(),
        };
        stmts.chunk_by(|left, right| site(left) == site(right)).map(text).collect()
    }
}

pub(super) fn lines(program: &Program, spans: impl IntoIterator<Item = Span>) -> Vec<Lines> {
    let (sources, mut spans) = (program.scenario.sources(), Vec::from_iter(spans));
    spans.sort_unstable();
    let mut all: Vec<Lines> = Vec::new();
    for span in spans {
        let [first, last] = [span.start, span.end.saturating_sub(1).max(span.start)]
            .map(|offset| sources.line_of(span.file, offset as usize) + 1);
        match all.last_mut() {
            Some(own) if own.file == sources.name(span.file) && first <= own.last + 1 => {
                own.last = own.last.max(last);
            }
            _ => all.push(Lines { file: sources.name(span.file).to_owned(), first, last }),
        }
    }
    all
}

/// A core statement with no versions on its names.
pub(super) fn lowered(names: &Names, stmt: &Stmt) -> String {
    let untag = |text: String, version| text.replace(&format!("@{version}"), "");
    Version::ALL.into_iter().fold(print_block(names, from_ref(stmt)), untag)
}

/// Whether it is an `if` that lowering made, on the flags that stand for jumps.
fn is_guard(names: &Names, stmt: &Stmt) -> bool {
    fn is_unset(names: &Names, cond: &Expr) -> bool {
        match cond {
            Expr::Apply(Operator::And, both) => both.iter().all(|own| is_unset(names, own)),
            Expr::Apply(Operator::Not, flag) => {
                matches!(flag[0], Expr::Var(var) if names.sort(var.slot()) == Sort::Bool)
            }
            _ => false,
        }
    }
    matches!(stmt, Stmt::If(cond, ..) if is_unset(names, cond))
}

pub(super) fn as_fused(stmt: &Stmt) -> Option<(usize, &Loop)> {
    if let Stmt::Loop(repeat) = stmt { Some((repeat.fused()?, repeat)) } else { None }
}

/// The versions whose variables a statement mentions.
pub(super) fn versions_of(stmt: &Stmt) -> Vec<Version> {
    let vars = mentioned(from_ref(stmt));
    Version::ALL.into_iter().filter(|&own| vars.iter().any(|var| var.version() == own)).collect()
}

/// Each statement with its version, but for the loops and guards that a product adds.
fn flatten<'a>(
    block: &'a [Stmt],
    version: Option<Version>,
    is_fused: bool,
    all: &mut Vec<(Version, &'a Stmt)>,
) {
    for stmt in block {
        if let Some((_, repeat)) = as_fused(stmt) {
            flatten(&repeat.body, None, true, all);
            continue;
        }
        let version = version.or_else(|| versions_of(stmt).first().copied());
        let is_added = is_fused && matches!(stmt, Stmt::If(..));
        all.extend(version.filter(|_| !is_added).map(|version| (version, stmt)));
        stmt.blocks().into_iter().for_each(|inner| flatten(inner, version, false, all));
    }
}
