//! The benchmark's peer: four whole loop-free programs as one query, with nothing simplified.
//!
//! No verdict rests on this encoding.

use std::collections::{BTreeMap, BTreeSet};

use crate::lang::budget::with_deep_stack;
use crate::lang::int::Int;
use crate::lang::scenario::Scenario;
use crate::lang::syntax::ast::{
    Assign, BinaryOp, Expr, ExprKind, Kind, Name, Place, Stmt, StmtKind, UnaryOp,
};
use crate::lang::version::Version;

const PRELUDE: &str = "\
(define-fun quotient ((x Int) (y Int)) Int (ite (= y 0) 0 (div x y)))
(define-fun remainder ((x Int) (y Int)) Int (ite (= y 0) x (mod x y)))
(define-fun merged ((o Int) (a Int) (b Int) (m Int)) Bool
  (or (and (= o a) (= m b)) (and (= o b) (= m a)) (and (= a b) (= m a))))
(declare-const index Int)
";

/// A query that is satisfiable exactly when the merge has a conflict, for the benchmark only.
///
/// There is none for a scenario with a loop or a modelling aid.
pub fn plain_query(scenario: &Scenario) -> Option<String> {
    with_deep_stack(|| {
        let mut encoder = Encoder::default();
        let mut results = Vec::new();
        for version in Version::ALL {
            let program = scenario.program(version);
            if !program.definitions.is_empty() {
                return None;
            }
            encoder.values.clear();
            encoder.block(&program.body, "true".to_owned())?;
            let values = scenario.outputs().iter().map(|(name, kind)| match kind {
                Kind::Array(_) => format!("(select {} index)", encoder.value(name, *kind)),
                _ => encoder.value(name, *kind),
            });
            results.push(values.collect::<Vec<_>>());
        }
        let property: String = (0..scenario.outputs().len())
            .map(|k| results.iter().map(|values| format!(" {}", values[k])).collect::<String>())
            .map(|values| format!(" (merged{values})"))
            .collect();
        let Encoder { declarations, bindings, bound, assumptions, .. } = encoder;
        let declarations: String = declarations.into_iter().collect();
        let goal = format!("(and true{assumptions} (not (and true{property})))");
        let closing = ")".repeat(bound);
        Some(format!("{PRELUDE}{declarations}(assert\n{bindings}{goal}{closing})\n(check-sat)\n"))
    })
}

/// Binds each assignment with `let`, which solvers read fastest.
#[derive(Default)]
struct Encoder {
    declarations: BTreeSet<String>,
    bindings: String,
    bound: usize,
    assumptions: String,
    /// The latest binding of each name that this version has assigned.
    values: BTreeMap<(Name, Kind), String>,
}

impl Encoder {
    fn bind(&mut self, term: &str) -> String {
        self.bound += 1;
        self.bindings += &format!("(let ((t{} {term}))\n", self.bound);
        format!("t{}", self.bound)
    }

    fn value(&mut self, name: &Name, kind: Kind) -> String {
        if let Some(value) = self.values.get(&(name.clone(), kind)) {
            return value.clone();
        }
        let (symbol, sorts) = match kind {
            Kind::Scalar => (format!("s.{name}"), "() Int".to_owned()),
            Kind::Array(_) => (format!("a.{name}"), "() (Array Int Int)".to_owned()),
            Kind::Function(arity) => {
                (format!("f{arity}.{name}"), format!("({}) Int", "Int ".repeat(arity)))
            }
        };
        self.declarations.insert(format!("(declare-fun {symbol} {sorts})\n"));
        symbol
    }

    /// Takes the condition under which the block starts, and gives that under which it ends.
    fn block(&mut self, block: &[Stmt], reached: String) -> Option<String> {
        block.iter().try_fold(reached, |reached, stmt| self.statement(stmt, reached))
    }

    fn statement(&mut self, stmt: &Stmt, reached: String) -> Option<String> {
        match &stmt.node {
            StmtKind::Skip => {}
            StmtKind::Assign(assign) => self.assign(assign, &reached)?,
            StmtKind::Block(block) => return self.block(block, reached),
            StmtKind::Return(None) => return Some("false".to_owned()),
            StmtKind::Assume(cond) => {
                let cond = self.condition(cond);
                self.assumptions += &format!(" (=> {reached} {cond})");
            }
            StmtKind::If { cond, then, otherwise } => {
                let cond = self.condition(cond);
                let taken = self.bind(&format!("(and {reached} {cond})"));
                let skipped = self.bind(&format!("(and {reached} (not {taken}))"));
                let after_then = self.block(then, taken.clone())?;
                let otherwise = otherwise.as_ref().map_or(&[][..], |block| block);
                let after_else = self.block(otherwise, skipped.clone())?;
                if after_then != taken || after_else != skipped {
                    return Some(self.bind(&format!("(or {after_then} {after_else})")));
                }
            }
            _ => return None,
        }
        Some(reached)
    }

    fn assign(&mut self, assign: &Assign, reached: &str) -> Option<()> {
        let (Place { name, indices }, op, operand) = match assign {
            Assign::Set(place, value) => (place, None, self.integer(value)),
            Assign::Update(place, op, value) => (place, Some(*op), self.integer(value)),
            Assign::Increment(place) => (place, Some(BinaryOp::Add), "1".to_owned()),
            Assign::Decrement(place) => (place, Some(BinaryOp::Sub), "1".to_owned()),
            Assign::Simultaneous(_) => return None,
        };
        let index = indices.first().map(|index| self.integer(index));
        let kind = if index.is_some() { Kind::Array(1) } else { Kind::Scalar };
        let whole = self.value(name, kind);
        let old = index.as_ref().map_or(whole.clone(), |index| format!("(select {whole} {index})"));
        let mut new = op.map_or(operand.clone(), |op| format!("({} {old} {operand})", symbol(op)));
        if reached != "true" {
            new = format!("(ite {reached} {new} {old})");
        }
        if let Some(index) = index {
            new = format!("(store {whole} {index} {new})");
        }
        let binding = self.bind(&new);
        self.values.insert((name.node.clone(), kind), binding);
        Some(())
    }

    fn integer(&mut self, expr: &Expr) -> String {
        use BinaryOp::{Add, Div, Mul, Rem, Sub};
        match &expr.node {
            ExprKind::Int(value) if value.is_negative() => format!("(- {})", value.abs()),
            ExprKind::Int(value) => value.to_string(),
            ExprKind::Bool(value) => u8::from(*value).to_string(),
            ExprKind::Text(text) => Int::from_text(text).to_string(),
            ExprKind::Name(name) => self.value(name, Kind::Scalar),
            ExprKind::Cell(name, index) => {
                format!("(select {} {})", self.value(name, Kind::Array(1)), self.integer(&index[0]))
            }
            ExprKind::Call(name, args) => {
                let function = self.value(name, Kind::Function(args.len()));
                let args: Vec<String> = args.iter().map(|arg| self.integer(arg)).collect();
                if args.is_empty() { function } else { format!("({function} {})", args.join(" ")) }
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => format!("(- {})", self.integer(operand)),
            ExprKind::Binary(op @ (Add | Sub | Mul | Div | Rem), left, right) => {
                format!("({} {} {})", symbol(*op), self.integer(left), self.integer(right))
            }
            ExprKind::Conditional(cond, then, otherwise) => {
                let cond = self.condition(cond);
                format!("(ite {cond} {} {})", self.integer(then), self.integer(otherwise))
            }
            ExprKind::Quantified(_) => unreachable!("no benchmark has a quantifier"),
            ExprKind::Unary(..) | ExprKind::Binary(..) => {
                format!("(ite {} 1 0)", self.condition(expr))
            }
        }
    }

    fn condition(&mut self, expr: &Expr) -> String {
        use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
        match &expr.node {
            ExprKind::Unary(UnaryOp::Not, operand) => format!("(not {})", self.condition(operand)),
            ExprKind::Binary(op @ (And | Or | BinaryOp::Implies), left, right) => {
                format!("({} {} {})", symbol(*op), self.condition(left), self.condition(right))
            }
            ExprKind::Binary(op @ (Lt | Le | Gt | Ge | Eq | Ne), left, right) => {
                format!("({} {} {})", symbol(*op), self.integer(left), self.integer(right))
            }
            _ => format!("(distinct {} 0)", self.integer(expr)),
        }
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Mul => "*",
        BinaryOp::Div => "quotient",
        BinaryOp::Rem => "remainder",
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
        BinaryOp::Eq => "=",
        BinaryOp::Ne => "distinct",
        BinaryOp::And => "and",
        BinaryOp::Or => "or",
        BinaryOp::Implies => "=>",
    }
}
