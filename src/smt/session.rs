//! One solver process for all of a scenario's queries, started when the first needs it.

use std::path::PathBuf;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::encode::{Arithmetic, Encoder, Query};
use super::horn::{Clause, Solution};
use super::model::Model;
use crate::ir::Names;
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;
use crate::logic::{Term, Terms};
use crate::solver::{Dialect, Process, Sexp, SolverChoice, SolverError};

/// Why work on a scenario cannot go on.
#[derive(Debug)]
pub(crate) enum Halt {
    OutOfTime,
    Solver(SolverError),
    EmitSmt(PathBuf, std::io::Error),
}

impl From<OutOfTime> for Halt {
    fn from(_: OutOfTime) -> Halt {
        Halt::OutOfTime
    }
}

impl From<SolverError> for Halt {
    fn from(error: SolverError) -> Halt {
        Halt::Solver(error)
    }
}

#[derive(Debug)]
pub(crate) enum Answer {
    Unsat,
    Sat(Model),
    Unknown,
}

/// The sizes, in terms, of the outer parts of a large formula that are tried before the whole.
const EXCERPTS: [usize; 2] = [250, 1_500];

pub(crate) struct Session {
    choice: SolverChoice,
    emit_to: Option<PathBuf>,
    pub(crate) deadline: Deadline,
    /// The effort after which the solver gives up on a query, in its own steps so that the
    /// answer does not depend on the clock. One unit is roughly a millisecond.
    pub(crate) effort: Option<u64>,
    process: Option<Process>,
    refuted: FxHashSet<Term>,
    pub(crate) queries: usize,
    pub(crate) bytes: usize,
    /// Set when a query gets no answer, or one that more effort might overturn.
    pub(crate) gave_up: bool,
}

impl Session {
    pub(crate) fn new(
        choice: SolverChoice,
        emit_to: Option<PathBuf>,
        deadline: Deadline,
    ) -> Session {
        let refuted = FxHashSet::from_iter([Term::FALSE]);
        Session {
            choice,
            emit_to,
            deadline,
            effort: None,
            process: None,
            refuted,
            queries: 0,
            bytes: 0,
            gave_up: false,
        }
    }

    /// Whether `formula` can hold. The solver is spared where rewriting or an earlier query has
    /// settled that, and the cost of a local argument does not grow with the program.
    pub(crate) fn solve(
        &mut self,
        terms: &Terms,
        names: &Names,
        formula: Term,
        arithmetic: Arithmetic,
    ) -> Result<Answer, Halt> {
        if self.refuted.contains(&formula) {
            return Ok(Answer::Unsat);
        }
        for size in EXCERPTS {
            if terms.nearest(&[formula], 12 * size).len() < 12 * size {
                break;
            }
            if self.refutes_excerpt(terms, names, formula, size)? {
                return Ok(Answer::Unsat);
            }
        }
        self.ask(terms, names, formula, arithmetic)
    }

    /// Whether about `size` of the formula's outermost terms are enough to show that it cannot hold.
    pub(crate) fn refutes_excerpt(
        &mut self,
        terms: &Terms,
        names: &Names,
        formula: Term,
        size: usize,
    ) -> Result<bool, Halt> {
        if formula == Term::TRUE || self.refuted.contains(&formula) {
            return Ok(formula != Term::TRUE);
        }
        let only: FxHashSet<Term> = terms.nearest(&[formula], size).into_iter().collect();
        let encoder = Encoder::new(terms, names, Arithmetic::Linear);
        let query = encoder.encode(formula, Some(&only), &mut self.deadline.ticker())?;
        Ok(matches!(self.put(formula, &query)?, Answer::Unsat))
    }

    /// As [`Session::solve`], for a formula that is hoped to hold, so no excerpt is tried.
    pub(crate) fn satisfy(
        &mut self,
        terms: &Terms,
        names: &Names,
        formula: Term,
        arithmetic: Arithmetic,
    ) -> Result<Answer, Halt> {
        match self.refuted.contains(&formula) {
            true => Ok(Answer::Unsat),
            false => self.ask(terms, names, formula, arithmetic),
        }
    }

    /// Puts the whole formula to the solver, however plain the answer.
    pub(crate) fn ask(
        &mut self,
        terms: &Terms,
        names: &Names,
        formula: Term,
        arithmetic: Arithmetic,
    ) -> Result<Answer, Halt> {
        let query = Encoder::new(terms, names, arithmetic).encode(
            formula,
            None,
            &mut self.deadline.ticker(),
        )?;
        self.put(formula, &query)
    }

    fn put(&mut self, formula: Term, query: &Query) -> Result<Answer, Halt> {
        let script = format!("(push 1)\n{}(check-sat)\n", query.commands);
        let answer = match self.check("ALL", &script)? {
            Some(false) => {
                self.refuted.insert(formula);
                Answer::Unsat
            }
            Some(true) => self.values(query)?.map_or(Answer::Unknown, |values| {
                Answer::Sat(Model::new(formula, values, query.abstracted))
            }),
            None => Answer::Unknown,
        };
        self.exchange("(pop 1)\n", 0, self.deadline)?;
        Ok(answer)
    }

    fn start(&mut self, logic: &str) -> Result<Dialect, Halt> {
        if let Some(process) = &self.process {
            return Ok(process.dialect());
        }
        let dialect = self.process.insert(Process::start(&self.choice, self.deadline)?).dialect();
        self.exchange(&preamble(logic), 0, self.deadline)?;
        Ok(dialect)
    }

    /// Runs a script that ends in `(check-sat)`, and tells whether that was satisfiable.
    fn check(&mut self, logic: &str, script: &str) -> Result<Option<bool>, Halt> {
        self.deadline.check()?;
        let limit = match (self.start(logic)?, self.effort) {
            (Dialect::Z3, effort) => {
                format!("(set-option :rlimit {})\n", effort.unwrap_or(0) * 3_000)
            }
            (Dialect::Cvc5, _) => String::new(),
        };
        self.queries += 1;
        self.bytes += script.len();
        // Solvers overrun their own limits, so a generous clock stands behind the effort.
        let patience = self.effort.map(|effort| Duration::from_millis(3 * effort + 300));
        let deadline = patience.map_or(self.deadline, |patience| self.deadline.within(patience));
        let reply = self.exchange(&format!("{limit}{script}"), 1, deadline);
        let word = reply.as_ref().ok().and_then(|replies| replies.as_ref()?[0].atom());
        let status =
            word.filter(|word| matches!(*word, "sat" | "unsat")).unwrap_or("unknown").to_owned();
        self.emit(logic, script, &status)?;
        if let (Some(replies), Some(process)) = (reply?, &self.process)
            && !matches!(replies[0].atom(), Some("sat" | "unsat" | "unknown"))
        {
            return Err(process.unexpected(&replies[0]).into());
        }
        self.gave_up |= status == "unknown";
        Ok((status != "unknown").then(|| status == "sat"))
    }

    /// `None` if the process had to be killed, in which case the next query starts another.
    fn exchange(
        &mut self,
        commands: &str,
        replies: usize,
        deadline: Deadline,
    ) -> Result<Option<Vec<Sexp>>, Halt> {
        let Some(process) = &mut self.process else { return Ok(None) };
        let replies = process.exchange(commands, replies, deadline)?;
        if replies.is_none() {
            self.process = None;
            self.deadline.check()?;
        }
        Ok(replies)
    }

    fn values(&mut self, query: &Query) -> Result<Option<FxHashMap<Term, Int>>, Halt> {
        if query.watched.is_empty() {
            return Ok(Some(FxHashMap::default()));
        }
        let (terms, constants): (Vec<Term>, Vec<&str>) =
            query.watched.iter().map(|(term, name)| (*term, &**name)).unzip();
        let replies =
            self.exchange(&format!("(get-value ({}))\n", constants.join(" ")), 1, self.deadline)?;
        let (Some(replies), Some(process)) = (replies, &self.process) else { return Ok(None) };
        let pairs = replies[0].list().filter(|pairs| pairs.len() == terms.len());
        let pairs = pairs.ok_or_else(|| process.unexpected(&replies[0]))?;
        // A value that is no numeral is legal, but of no use as a model.
        let values = pairs.iter().map(|pair| constant(pair.list()?.get(1)?));
        Ok(terms.into_iter().zip(values).map(|(term, value)| Some((term, value?))).collect())
    }

    /// Solves Horn clauses in a process of their own, and gives the model. Only Z3 can.
    pub(crate) fn solve_horn(
        &mut self,
        terms: &Terms,
        names: &Names,
        clauses: &[Clause],
    ) -> Result<Option<Solution>, Halt> {
        if self.start("ALL")? != Dialect::Z3 {
            return Ok(None);
        }
        let encoder = Encoder::new(terms, names, Arithmetic::Exact);
        let (commands, names) = encoder.encode_clauses(clauses, &mut self.deadline.ticker())?;
        // With these transformations on, solutions contain quantifiers.
        let options = ["inline_eager", "inline_linear", "slice"]
            .map(|name| format!("(set-option :fp.xform.{name} false)\n"));
        let usual = self.process.take();
        let model =
            match self.check("HORN", &format!("{}{commands}(check-sat)\n", options.concat()))? {
                Some(true) => self
                    .exchange("(get-model)\n", 1, self.deadline)?
                    .and_then(|mut replies| replies.pop()),
                _ => None,
            };
        self.process = usual;
        Ok(model.map(|model| Solution { model, names }))
    }

    fn emit(&self, logic: &str, script: &str, status: &str) -> Result<(), Halt> {
        let Some(directory) = &self.emit_to else { return Ok(()) };
        let path = directory.join(format!("query-{:04}.smt2", self.queries));
        let text = format!("{}(set-info :status {status})\n{script}", preamble(logic));
        let written = std::fs::create_dir_all(directory).and_then(|()| std::fs::write(&path, text));
        written.map_err(|error| Halt::EmitSmt(path, error))
    }
}

fn preamble(logic: &str) -> String {
    format!("(set-option :produce-models true)\n(set-logic {logic})\n")
}

fn constant(value: &Sexp) -> Option<Int> {
    match (value.atom(), value.list()) {
        (Some("true"), _) => Some(Int::ONE),
        (Some("false"), _) => Some(Int::ZERO),
        (Some(digits), _) => digits.parse().ok(),
        (_, Some([minus, digits])) if minus.atom() == Some("-") => Some(-&constant(digits)?),
        _ => None,
    }
}
