//! The peer: four whole loop-free programs as one query, with nothing simplified.
//!
//! It shares no code with the verifier past the parser, and no verdict rests on it.

use std::collections::BTreeMap;

use easy_smt::{Context, ContextBuilder, SExpr};
use mergeproof::scenario::Scenario;
use mergeproof::syntax::ast::{
    Assign, BinaryOp, Expr, ExprKind, Kind, Name, Place, Stmt, StmtKind, UnaryOp,
};
use mergeproof::{Int, Version};

/// Ample for printing one `let`, which easy-smt does by recursion.
const BYTES_PER_BINDING: usize = 2 << 10;

/// A query that is satisfiable exactly when the merge has a conflict.
///
/// There is none for a scenario with a loop, an assertion or a modelling aid.
pub fn query(scenario: &Scenario) -> Option<String> {
    let smt = &ContextBuilder::new().build().ok()?;
    let (declarations, bindings, assumptions, values) = Default::default();
    let mut encoder = Encoder { smt, declarations, bindings, assumptions, values };
    let (index, mut results) = (encoder.value("(index)", Kind::Scalar)?, Vec::new());
    for program in Version::ALL.map(|version| scenario.program(version)) {
        program.definitions.is_empty().then_some(())?;
        encoder.values.clear();
        encoder.block(&program.body, smt.true_())?;
        let values = scenario.outputs().iter().map(|(name, kind)| {
            let whole = encoder.value(name, *kind)?;
            Some(if *kind == Kind::Scalar { whole } else { smt.select(whole, index) })
        });
        results.push(values.collect::<Option<Vec<_>>>()?);
    }
    let property = (0..scenario.outputs().len()).map(|at| {
        let [o, a, b, m] = [0, 1, 2, 3].map(|version| results[version][at]);
        let both = |[w, x, y, z]: [SExpr; 4]| smt.and(smt.eq(w, x), smt.eq(y, z));
        smt.or_many([[o, a, m, b], [o, b, m, a], [a, b, m, a]].map(both))
    });
    let violation = smt.not(smt.and_many(property.chain([smt.true_()])));
    let goal = smt.and_many([smt.true_(), violation].into_iter().chain(encoder.assumptions));
    let goal = encoder.bindings.iter().rfold(goal, |body, &binding| {
        smt.list(vec![smt.atom("let"), smt.list(vec![binding]), body])
    });
    let last = [smt.list(vec![smt.atom("assert"), goal]), smt.list(vec![smt.atom("check-sat")])];
    let commands = encoder.declarations.into_values().chain(last);
    let stack = BYTES_PER_BINDING * encoder.bindings.len() + (8 << 20);
    Some(stacker::grow(stack, || commands.map(|own| format!("{}\n", smt.display(own))).collect()))
}

/// Binds each assignment with `let`, which solvers read fastest.
struct Encoder<'a> {
    smt: &'a Context,
    declarations: BTreeMap<String, SExpr>,
    bindings: Vec<SExpr>,
    assumptions: Vec<SExpr>,
    /// The latest binding of each name that this version has assigned.
    values: BTreeMap<(Name, Kind), SExpr>,
}

impl Encoder<'_> {
    fn bind(&mut self, term: SExpr) -> SExpr {
        let name = self.smt.atom(format!("t{}", self.bindings.len()));
        self.bindings.push(self.smt.list(vec![name, term]));
        name
    }

    fn value(&mut self, name: &str, kind: Kind) -> Option<SExpr> {
        if let Some(&value) = self.values.get(&(name.into(), kind)) {
            return Some(value);
        }
        let (smt, int) = (self.smt, self.smt.int_sort());
        let (symbol, arity, sort) = match kind {
            Kind::Scalar => (format!("|s.{name}|"), 0, int),
            Kind::Array(1) => (format!("|a.{name}|"), 0, smt.array_sort(int, int)),
            Kind::Function(arity) => (format!("|f{arity}.{name}|"), arity, int),
            _ => return None,
        };
        let atom = smt.atom(&symbol);
        self.declarations.entry(symbol).or_insert_with(|| {
            smt.list(vec![smt.atom("declare-fun"), atom, smt.list(vec![int; arity]), sort])
        });
        Some(atom)
    }

    /// Takes the condition under which the block starts, and gives that under which it ends.
    fn block(&mut self, block: &[Stmt], reached: SExpr) -> Option<SExpr> {
        block.iter().try_fold(reached, |reached, stmt| self.statement(stmt, reached))
    }

    fn statement(&mut self, stmt: &Stmt, reached: SExpr) -> Option<SExpr> {
        let smt = self.smt;
        match &stmt.node {
            StmtKind::Skip => {}
            StmtKind::Assign(assign) => self.assign(assign, reached)?,
            StmtKind::Block(block) => return self.block(block, reached),
            StmtKind::Return(None) => return Some(smt.false_()),
            StmtKind::Assume(cond) => {
                let cond = self.condition(cond)?;
                self.assumptions.push(smt.imp(reached, cond));
            }
            StmtKind::If { cond, then, otherwise } => {
                let cond = self.condition(cond)?;
                let taken = self.bind(smt.and(reached, cond));
                let skipped = self.bind(smt.and(reached, smt.not(taken)));
                let after_then = self.block(then, taken)?;
                let after_else = self.block(otherwise.as_ref().map_or(&[], |own| own), skipped)?;
                if (after_then, after_else) != (taken, skipped) {
                    return Some(self.bind(smt.or(after_then, after_else)));
                }
            }
            _ => return None,
        }
        Some(reached)
    }

    fn assign(&mut self, assign: &Assign, reached: SExpr) -> Option<()> {
        let smt = self.smt;
        let (Place { name, indices, .. }, op, operand) = match assign {
            Assign::Set(place, value) => (place, None, self.integer(value)?),
            Assign::Update(place, op, value) => (place, Some(*op), self.integer(value)?),
            Assign::Increment(place) => (place, Some(BinaryOp::Add), smt.numeral(1)),
            Assign::Decrement(place) => (place, Some(BinaryOp::Sub), smt.numeral(1)),
            _ => return None,
        };
        let index = self.integers(indices)?.pop();
        let kind = if indices.is_empty() { Kind::Scalar } else { Kind::Array(indices.len()) };
        let whole = self.value(name, kind)?;
        let old = index.map_or(whole, |index| smt.select(whole, index));
        let mut new = op.map_or(Some(operand), |op| self.arithmetic(op, old, operand))?;
        if reached != smt.true_() {
            new = smt.ite(reached, new, old);
        }
        let binding = self.bind(index.map_or(new, |index| smt.store(whole, index, new)));
        self.values.insert((name.node.clone(), kind), binding);
        Some(())
    }

    fn arithmetic(&self, op: BinaryOp, left: SExpr, right: SExpr) -> Option<SExpr> {
        let (smt, zero) = (self.smt, self.smt.numeral(0));
        Some(match op {
            BinaryOp::Add => smt.plus(left, right),
            BinaryOp::Sub => smt.sub(left, right),
            BinaryOp::Mul => smt.times(left, right),
            BinaryOp::Div => smt.ite(smt.eq(right, zero), zero, smt.div(left, right)),
            BinaryOp::Rem => smt.ite(smt.eq(right, zero), left, smt.modulo(left, right)),
            _ => return None,
        })
    }

    fn integers(&mut self, exprs: &[Expr]) -> Option<Vec<SExpr>> {
        exprs.iter().map(|expr| self.integer(expr)).collect()
    }

    fn integer(&mut self, expr: &Expr) -> Option<SExpr> {
        use BinaryOp::{Add, Div, Mul, Rem, Sub};
        let smt = self.smt;
        Some(match &expr.node {
            ExprKind::Int(value) => smt.atom(value.to_string()),
            ExprKind::Bool(value) => smt.numeral(u8::from(*value)),
            ExprKind::Text(text) => smt.atom(Int::from_text(text).to_string()),
            ExprKind::Name(name) => self.value(name, Kind::Scalar)?,
            ExprKind::Cell(name, indices) => smt
                .select(self.value(name, Kind::Array(indices.len()))?, self.integers(indices)?[0]),
            ExprKind::Call(name, args) if args.is_empty() => self.value(name, Kind::Function(0))?,
            ExprKind::Call(name, args) => {
                let function = self.value(name, Kind::Function(args.len()))?;
                smt.list([vec![function], self.integers(args)?].concat())
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => smt.negate(self.integer(operand)?),
            ExprKind::Binary(op @ (Add | Sub | Mul | Div | Rem), left, right) => {
                let (left, right) = (self.integer(left)?, self.integer(right)?);
                self.arithmetic(*op, left, right)?
            }
            ExprKind::Conditional(cond, then, otherwise) => {
                smt.ite(self.condition(cond)?, self.integer(then)?, self.integer(otherwise)?)
            }
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(..) => {
                smt.ite(self.condition(expr)?, smt.numeral(1), smt.numeral(0))
            }
            _ => return None,
        })
    }

    fn condition(&mut self, expr: &Expr) -> Option<SExpr> {
        use BinaryOp::{Add, And, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Sub};
        let smt = self.smt;
        Some(match &expr.node {
            ExprKind::Unary(UnaryOp::Not, operand) => smt.not(self.condition(operand)?),
            ExprKind::Binary(op, left, right) if !matches!(op, Add | Sub | Mul | Div | Rem) => {
                let side = if matches!(op, And | Or) { Self::condition } else { Self::integer };
                let (left, right) = (side(self, left)?, side(self, right)?);
                match op {
                    And => smt.and(left, right),
                    Or => smt.or(left, right),
                    Lt => smt.lt(left, right),
                    Le => smt.lte(left, right),
                    Gt => smt.gt(left, right),
                    Ge => smt.gte(left, right),
                    Eq => smt.eq(left, right),
                    Ne => smt.distinct(left, right),
                    _ => return None,
                }
            }
            _ => smt.distinct(self.integer(expr)?, smt.numeral(0)),
        })
    }
}
