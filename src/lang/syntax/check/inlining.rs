//! The size and nesting that a program would have after inlining, found without inlining it.

use rustc_hash::FxHashMap;

use super::call_graph::CallGraph;
use super::errors;
use crate::lang::budget::{MAX_INLINED_NODES, MAX_NESTING};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;
use crate::lang::syntax::ast::{DefinitionKind, Expr, ExprKind, Name, Program, Stmt, StmtKind};
use crate::lang::syntax::build::too_deep;
use crate::lang::syntax::parts::blocks;

/// Counts stop here, so that they cannot overflow.
const OVER_THE_LIMIT: usize = MAX_INLINED_NODES + 1;

/// A recursive definition is not inlined, so a call of one adds nothing. Its body is measured alone.
pub(super) fn check(program: &Program, calls: &CallGraph) -> Result<(), Diagnostic> {
    let mut costs = FxHashMap::default();
    for name in calls.callees_first() {
        let definition = &program.definitions[name];
        let mut meter = Meter::new(program, &costs);
        meter.params = definition.params().iter().map(|param| &param.node).zip(0..).collect();
        meter.total.reads = vec![0; definition.params().len()];
        match &definition.node {
            DefinitionKind::Const { value: body, .. } | DefinitionKind::Fn { body, .. } => {
                meter.expr(body, 0, 1);
            }
            DefinitionKind::Proc { body, .. } => meter.statements(body, 1),
        }
        let cost = meter.finish()?;
        if !calls.is_recursive(name) {
            costs.insert(name, cost);
        }
    }
    let mut meter = Meter::new(program, &costs);
    for line in &program.requires {
        meter.expr(line, 0, 1);
    }
    meter.statements(&program.body, 0);
    meter.finish().map(drop)
}

/// Of some code with everything that it uses inlined.
#[derive(Default)]
struct Cost {
    nodes: usize,
    /// How often each parameter is read. A function's argument is copied that often.
    reads: Vec<usize>,
    block_depth: usize,
    expr_depth: usize,
}

struct Meter<'a> {
    program: &'a Program,
    costs: &'a FxHashMap<&'a Name, Cost>,
    /// The position of each parameter.
    params: FxHashMap<&'a Name, usize>,
    total: Cost,
    /// The part of `total.nodes` that inlining adds.
    added: usize,
    error: Option<Diagnostic>,
}

impl<'a> Meter<'a> {
    fn new(program: &'a Program, costs: &'a FxHashMap<&'a Name, Cost>) -> Meter<'a> {
        let (params, total) = Default::default();
        Meter { program, costs, params, total, added: 0, error: None }
    }

    fn finish(self) -> Result<Cost, Diagnostic> {
        self.error.map_or(Ok(self.total), Err)
    }

    fn statements(&mut self, statements: &[Stmt], depth: usize) {
        self.total.block_depth = self.total.block_depth.max(depth);
        for statement in statements {
            self.total.nodes += 1;
            if let StmtKind::Call { name, .. } = &statement.node {
                let inside = self.inline(name, name.span, depth, 0, 1);
                self.total.expr_depth = self.total.expr_depth.max(inside);
            }
            // With nothing to inline, the parser has measured each expression.
            if !self.program.definitions.is_empty() {
                statement.each_own_expr(&mut |expr| {
                    self.expr(expr, depth, 1);
                });
            }
            for block in blocks(statement) {
                // The parser saw a shared program and its edits apart, so their sum is new.
                if depth == MAX_NESTING {
                    self.error.get_or_insert_with(|| too_deep(block.span));
                } else {
                    self.statements(block, depth + 1);
                }
            }
        }
    }

    /// Counts an expression of which inlining makes `copies`, and gives its depth.
    fn expr(&mut self, expr: &Expr, block_depth: usize, copies: usize) -> usize {
        self.total.nodes += 1;
        self.add(copies - 1);
        let mut reads = self.reads_of_arguments(expr).iter();
        let mut depth = 0;
        expr.each_operand(|operand| {
            let copies = copies.saturating_mul(reads.next().map_or(1, |&reads| reads.max(1)));
            depth = depth.max(1 + self.expr(operand, block_depth, copies.min(OVER_THE_LIMIT)));
        });
        match &expr.node {
            ExprKind::Name(name) => match self.params.get(name) {
                Some(&param) => {
                    self.total.reads[param] = self.total.reads[param].saturating_add(copies)
                }
                None => depth = self.inline(name, expr.span, block_depth, 0, copies),
            },
            ExprKind::Call(name, _) => {
                depth = self.inline(name, name.span, block_depth, depth, copies)
            }
            _ => {}
        }
        if depth > MAX_NESTING {
            self.error.get_or_insert_with(|| too_deep(expr.span));
        }
        self.total.expr_depth = self.total.expr_depth.max(depth);
        depth
    }

    /// Empty unless `expr` calls a defined function. A procedure takes its arguments by value.
    fn reads_of_arguments(&self, expr: &Expr) -> &'a [usize] {
        let ExprKind::Call(name, _) = &expr.node else { return &[] };
        match (
            self.program.definitions.get(&name.node).map(|each| &each.node),
            self.costs.get(&name.node),
        ) {
            (Some(DefinitionKind::Fn { .. }), Some(cost)) => &cost.reads,
            _ => &[],
        }
    }

    fn add(&mut self, nodes: usize) {
        let nodes = nodes.min(OVER_THE_LIMIT.saturating_sub(self.added));
        self.added += nodes;
        self.total.nodes += nodes;
    }

    /// Counts a use of `name` if it is defined, and gives the depth of the value.
    fn inline(
        &mut self,
        name: &Name,
        span: Span,
        block_depth: usize,
        args_depth: usize,
        copies: usize,
    ) -> usize {
        let Some(cost) = self.costs.get(name).filter(|_| self.error.is_none()) else {
            return args_depth;
        };
        let definition = &self.program.definitions[name];
        let depth = match definition.node {
            DefinitionKind::Proc { .. } => args_depth.max(cost.expr_depth),
            _ => args_depth.max(1) + cost.expr_depth,
        };
        // The body takes the place of the use, so a constant that is one literal adds nothing.
        self.add(copies.saturating_mul(cost.nodes.saturating_sub(1)));
        self.total.block_depth = self.total.block_depth.max(block_depth + cost.block_depth);
        if self.added > MAX_INLINED_NODES {
            self.error = Some(errors::inlining_too_large(span, definition));
        } else if depth.max(self.total.block_depth) > MAX_NESTING {
            self.error = Some(errors::inlining_too_deep(span, definition));
        }
        depth
    }
}
