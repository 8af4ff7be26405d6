//! One solver process for all of a scenario's queries, started when the first needs it.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::choice::SolverChoice;
use super::commands::command;
use super::emit::Emitter;
use super::encode::{Arithmetic, Encoder, Query};
use super::error::SolverError;
use super::horn::{Clause, Solution};
use super::model::Model;
use super::process::{Dialect, Process};
use super::race::Race;
use super::sexp::Sexp;
use crate::core::{Names, Term, Terms};
use crate::effort::solver::{
    CVC5_STEPS, EXCERPT_RATIO, EXCERPTS, KEPT_MODELS, PATIENCE, QUERY_WORK, Z3_STEPS,
};
use crate::lang::budget::{Deadline, OutOfTime};
use crate::lang::int::Int;

/// Why work on a scenario cannot go on.
#[derive(Debug)]
#[non_exhaustive]
pub enum Halt {
    /// The time limit was reached.
    OutOfTime,
    /// The solver is missing or broken.
    Solver(SolverError),
    /// A query could not be written to the directory that was given for them.
    EmitSmt(PathBuf, std::io::Error),
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Halt::OutOfTime => f.write_str("the time limit was reached"),
            Halt::Solver(error) => error.fmt(f),
            Halt::EmitSmt(path, error) => write!(f, "cannot write {}: {error}", path.display()),
        }
    }
}

impl std::error::Error for Halt {}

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

impl Answer {
    /// Whether more effort, or exact arithmetic, might give another answer.
    pub(crate) fn is_provisional(&self) -> bool {
        match self {
            Answer::Unsat => false,
            Answer::Sat(model) => model.abstracted,
            Answer::Unknown => true,
        }
    }
}

/// How hard the solver tries. No setting affects soundness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// The effort after which it gives up on a query, in its own steps so that the answer does
    /// not depend on the clock. One unit is roughly a millisecond.
    pub(crate) effort: Option<u64>,
    /// Use the meaning of products and quotients, where taking them as functions is not enough.
    pub(crate) nonlinear: bool,
}

/// What a session has done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) queries: usize,
    pub(crate) bytes: usize,
    /// The queries on which the solver gave up.
    pub(crate) undecided: usize,
    /// Whether the clock has cut some work short before the deadline.
    pub(crate) has_overrun: bool,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.queries += other.queries;
        self.bytes += other.bytes;
        self.undecided += other.undecided;
        self.has_overrun |= other.has_overrun;
    }
}

pub(crate) struct Session {
    choice: SolverChoice,
    emitter: Option<Emitter>,
    pub(crate) deadline: Deadline,
    pub(crate) limits: Limits,
    process: Option<Process>,
    /// The formulas that the solver has refuted, each with its arena.
    refuted: FxHashSet<(usize, Term)>,
    /// The latest formulas that it has satisfied, since tactics often come to the same question.
    satisfied: IndexMap<(usize, Term, Arithmetic), Model, FxBuildHasher>,
    pub(crate) tally: Tally,
    pub(crate) race: Option<Race>,
    /// Wait for a solver that overruns its effort, so that only the deadline reads the clock.
    pub(crate) is_patient: bool,
    /// Start no solver, and leave every query undecided.
    pub(crate) is_offline: bool,
}

impl Session {
    pub(crate) fn new(choice: SolverChoice, emit_to: Option<PathBuf>, deadline: Deadline) -> Self {
        let (limits, refuted) = (Limits { effort: None, nonlinear: true }, FxHashSet::default());
        Session {
            choice,
            emitter: emit_to.map(Emitter::new),
            deadline,
            limits,
            process: None,
            refuted,
            satisfied: IndexMap::default(),
            tally: Tally::default(),
            race: None,
            is_patient: false,
            is_offline: false,
        }
    }

    /// Says what the next queries are part of, for the names of their files.
    pub(crate) fn set_topic(&self, topic: impl fmt::Display) {
        self.emitter.iter().for_each(|emitter| emitter.set_topic(&topic));
    }

    /// Says which obligation of that the next queries are.
    pub(crate) fn about(&mut self, obligation: impl fmt::Display) -> &mut Session {
        self.emitter.iter().for_each(|emitter| emitter.set_obligation(&obligation));
        self
    }

    fn is_refuted(&self, terms: &Terms, formula: Term) -> bool {
        formula == Term::FALSE || self.refuted.contains(&(terms.id(), formula))
    }

    /// Whether `formula` can hold, where the hope is that it cannot. The outer parts of a large
    /// one come first, so that a local argument stays cheap, and then linear arithmetic, which is
    /// decidable and nearly always enough.
    pub(crate) fn refute(
        &mut self,
        terms: &Terms,
        names: &Names,
        formula: Term,
    ) -> Result<Answer, Halt> {
        for size in EXCERPTS {
            let large = EXCERPT_RATIO * size;
            if self.is_refuted(terms, formula) || terms.nearest(&[formula], large).len() < large {
                break;
            }
            self.refutes_excerpt(terms, names, formula, size)?;
        }
        Ok(match self.satisfy(terms, names, formula, Arithmetic::Linear)? {
            Answer::Sat(model) if self.limits.nonlinear && model.abstracted => {
                match self.ask(terms, names, formula, Arithmetic::Exact)? {
                    Answer::Unknown => Answer::Sat(model),
                    exact => exact,
                }
            }
            answer => answer,
        })
    }

    /// Whether about `size` of the formula's outermost terms are enough to show that it cannot hold.
    pub(crate) fn refutes_excerpt(
        &mut self,
        terms: &Terms,
        names: &Names,
        formula: Term,
        size: usize,
    ) -> Result<bool, Halt> {
        if formula == Term::TRUE || self.is_refuted(terms, formula) {
            return Ok(formula != Term::TRUE);
        }
        let only: FxHashSet<Term> = terms.nearest(&[formula], size).into_iter().collect();
        let encoder = Encoder::new(terms, names, Arithmetic::Linear);
        let query = encoder.encode(formula, Some(&only), &mut self.deadline.ticker())?;
        Ok(matches!(self.put(terms, formula, &query)?, Answer::Unsat))
    }

    /// Whether `formula` can hold. The solver is spared if it has been asked that before.
    pub(crate) fn satisfy(
        &mut self,
        terms: &Terms,
        names: &Names,
        formula: Term,
        arithmetic: Arithmetic,
    ) -> Result<Answer, Halt> {
        let key = (terms.id(), formula, arithmetic);
        if self.is_refuted(terms, formula) {
            return Ok(Answer::Unsat);
        } else if let Some(model) = self.satisfied.get(&key) {
            return Ok(Answer::Sat(model.clone()));
        }
        let answer = self.ask(terms, names, formula, arithmetic)?;
        if let Answer::Sat(model) = &answer {
            self.satisfied.drain(..self.satisfied.len().saturating_sub(KEPT_MODELS));
            self.satisfied.insert(key, model.clone());
        }
        Ok(answer)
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
        self.put(terms, formula, &query)
    }

    /// After a failure the process may hold an assertion or owe a reply, so it is not used again.
    fn put(&mut self, terms: &Terms, formula: Term, query: &Query) -> Result<Answer, Halt> {
        self.charge(QUERY_WORK.0 + query.commands.len() as u64 / QUERY_WORK.1)?;
        let answer =
            self.push_and_pop(terms, formula, query).inspect_err(|_| self.process = None)?;
        if matches!(answer, Answer::Unknown) {
            self.tally.undecided += 1;
            self.charge(PATIENCE.0 * self.limits.effort.unwrap_or(0))?;
        }
        Ok(answer)
    }

    /// Counts work, in units of effort. In a race, time is up when the other thread has news.
    pub(crate) fn charge(&mut self, work: u64) -> Result<(), OutOfTime> {
        let Some(race) = &mut self.race else { return Ok(()) };
        let has_news = race.charge(work);
        self.tally.has_overrun |= race.has_heard_of_overrun();
        if has_news { Err(OutOfTime) } else { Ok(()) }
    }

    fn push_and_pop(
        &mut self,
        terms: &Terms,
        formula: Term,
        query: &Query,
    ) -> Result<Answer, Halt> {
        let script =
            [&command(&["push", "1"]), &*query.commands, &command(&["check-sat"])].concat();
        let answer = match self.check("ALL", &script)? {
            Some(false) => {
                self.refuted.insert((terms.id(), formula));
                Answer::Unsat
            }
            Some(true) => self.values(query)?.map_or(Answer::Unknown, |values| {
                Answer::Sat(Model::new(formula, values, query.abstracted))
            }),
            None => Answer::Unknown,
        };
        self.exchange(&command(&["pop", "1"]), 0, self.deadline)?;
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
        if self.is_offline {
            return Ok(None);
        }
        // Z3 4 keeps the limit that is in force at a `push`, so it is set before each.
        let (option, steps) = match self.start(logic)? {
            Dialect::Z3 => (":rlimit", Z3_STEPS),
            Dialect::Cvc5 => (":reproducible-resource-limit", CVC5_STEPS),
        };
        let steps = self.limits.effort.unwrap_or(0) * steps;
        let limit = command(&["set-option", option, &steps.to_string()]);
        self.tally.queries += 1;
        self.tally.bytes += script.len();
        // Solvers overrun their own limits, so a generous clock stands behind the effort.
        let patience = self
            .limits
            .effort
            .filter(|_| !self.is_patient)
            .map(|effort| Duration::from_millis(PATIENCE.0 * effort + PATIENCE.1));
        let deadline = patience.map_or(self.deadline, |patience| self.deadline.within(patience));
        let reply = self.exchange(&format!("{limit}{script}"), 1, deadline);
        if matches!(reply, Ok(None)) {
            self.tally.has_overrun = true;
            self.race.iter().for_each(Race::tell_of_overrun);
        }
        let word = reply.as_ref().ok().and_then(|replies| replies.as_ref()?[0].atom());
        let status =
            word.filter(|word| matches!(*word, "sat" | "unsat")).unwrap_or("unknown").to_owned();
        self.emit(logic, script, &status)?;
        if let (Some(replies), Some(process)) = (reply?, &self.process)
            && !matches!(replies[0].atom(), Some("sat" | "unsat" | "unknown"))
        {
            return Err(process.unexpected(&replies[0]).into());
        }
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
        let (terms, replies) =
            (&query.watched, self.exchange(&query.get_values, 1, self.deadline)?);
        let (Some(replies), Some(process)) = (replies, &self.process) else { return Ok(None) };
        let pairs = replies[0].list().filter(|pairs| pairs.len() == terms.len());
        let pairs = pairs.ok_or_else(|| process.unexpected(&replies[0]))?;
        // A value that is no numeral is legal, but of no use as a model.
        let values = pairs.iter().map(|pair| constant(pair.list()?.get(1)?));
        Ok(terms.iter().zip(values).map(|(&term, value)| Some((term, value?))).collect())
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
        // It seldom ends early, and the other thread's news should not have to wait for it.
        self.charge(self.limits.effort.unwrap_or(0))?;
        let encoder = Encoder::new(terms, names, Arithmetic::Exact);
        let (commands, names) = encoder.encode_clauses(clauses, &mut self.deadline.ticker())?;
        // With these transformations on, solutions contain quantifiers.
        let options = ["inline_eager", "inline_linear", "slice"]
            .map(|name| command(&["set-option", &format!(":fp.xform.{name}"), "false"]));
        let usual = self.process.take();
        let script = [options.concat(), commands, command(&["check-sat"])].concat();
        let replies = self.check("HORN", &script).and_then(|solved| match solved {
            Some(true) => self.exchange(&command(&["get-model"]), 1, self.deadline),
            _ => Ok(None),
        });
        self.process = usual;
        Ok(replies?.and_then(|mut replies| replies.pop()).map(|model| Solution { model, names }))
    }

    fn emit(&self, logic: &str, script: &str, status: &str) -> Result<(), Halt> {
        let Some(emitter) = &self.emitter else { return Ok(()) };
        let text = preamble(logic) + &command(&["set-info", ":status", status]) + script;
        emitter.write(self.tally.queries, &text).map_err(|(path, error)| Halt::EmitSmt(path, error))
    }
}

fn preamble(logic: &str) -> String {
    command(&["set-option", ":produce-models", "true"]) + &command(&["set-logic", logic])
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
