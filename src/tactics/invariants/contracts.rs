//! Finds contracts of recursive calls: guessed from runs of the procedures, and weakened until
//! they are inductive.

use indexmap::{IndexMap, IndexSet};

use super::calls::{Link, Outline, all_callees, links_by_name, links_of_calls, outlines};
use super::guesses::Guesses;
use super::relation::{Relation, matching_outputs};
use super::transitions::{Transition, transitions};
use crate::certificate::{self, Formula, Rule};
use crate::core::{Expr, Names, Procedure, Program, Symbol, Term, Terms, reify};
use crate::effort::proving::MAX_ROUNDS;
use crate::effort::recursion::MAX_CONTRACTS;
use crate::kernel::{Call, Contract, Prover, Theory};
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::{Answer, Halt};

/// A search for the contracts of some versions' procedures.
pub(crate) struct Contracts<'a> {
    pub(crate) program: &'a Program,
    pub(crate) prover: &'a mut Prover,
    pub(crate) guesses: Guesses,
    pub(crate) depth: usize,
    /// Which calls are known to return.
    pub(crate) returning: Vec<(Procedure, Vec<Expr>)>,
    /// The arrays and functions that procedures are run on.
    pub(crate) samples: &'a [Input],
    /// Each version, and the calls that its outputs are made of.
    pub(crate) versions: Vec<(Version, Vec<Call>)>,
    /// Set once an answer is used that more effort might overturn.
    pub(crate) is_provisional: bool,
}

type Pair = [(Version, Procedure); 2];

impl Contracts<'_> {
    /// The steps that prove all the contracts found: first those of one call, and then of two.
    pub(crate) fn find(&mut self) -> Result<Vec<Rule>, Halt> {
        let (names, deadline) = (&self.program.names, self.prover.session.deadline);
        let reached = |&(version, _): &(Version, _)| {
            (version, all_callees(names, self.program.code(version)))
        };
        let reached: Vec<(Version, IndexSet<Procedure>)> =
            self.versions.iter().map(reached).collect();
        let owners: IndexMap<Procedure, Version> = reached
            .iter()
            .rev()
            .flat_map(|(version, all)| all.iter().map(|&own| (own, *version)))
            .collect();
        let outlines = outlines(&mut self.prover.terms, names, owners.keys().copied(), deadline)?;
        let pairs = pairs(names, &reached);
        let singles =
            owners.iter().filter(|_| self.guesses > Guesses::Equalities).take(MAX_CONTRACTS);
        let singles: Vec<_> = singles.map(|(&own, &version)| (version, own)).collect();
        let singles = singles.into_iter().map(|own| self.single(own, &pairs, &outlines)).collect();
        let mut doubles: Vec<Relation> = pairs
            .iter()
            .flat_map(|&pair| self.doubles(pair, &outlines))
            .take(MAX_CONTRACTS)
            .collect();
        if self.guesses > Guesses::Equalities {
            let versions = Vec::from_iter(self.versions.iter().map(|own| own.0));
            let transitions =
                transitions(&mut self.prover.terms, self.program, &versions, deadline)?;
            doubles.extend(
                transitions.into_iter().take(MAX_CONTRACTS).filter_map(|own| self.stepped(own)),
            );
        }

        self.prover.session.set_topic("contracts");
        let (depth, returning) = (self.depth, self.returning.clone());
        let (mut theory, mut steps) =
            (Theory { depth, contracts: Vec::new(), returning }, vec![Rule::Unfold(depth)]);
        for candidates in [singles, doubles] {
            let first = theory.contracts.len();
            self.weaken(&mut theory, candidates)?;
            let found: Vec<_> =
                theory.contracts[first..].iter().filter_map(|own| self.written(own)).collect();
            steps.extend((!found.is_empty()).then_some(Rule::Induction(found)));
        }
        Ok(steps)
    }

    /// A shortcut that another version takes shows where this one has a closed form.
    fn single(
        &mut self,
        call: (Version, Procedure),
        pairs: &[Pair],
        outlines: &IndexMap<Procedure, Outline>,
    ) -> Relation {
        let (names, terms) = (&self.program.names, &mut self.prover.terms);
        let contract = Contract { calls: vec![call], given: Vec::new(), ensures: Vec::new() };
        let inputs = contract.arbitrary_calls(terms, names).remove(0).1;
        let mut tests = tests_on(terms, &outlines[&call.1], |at| Some(inputs[at]));
        for pair in pairs.iter().filter(|pair| pair.iter().any(|own| own.1 == call.1)) {
            let other = pair[usize::from(pair[0].1 == call.1)].1;
            let links = links_by_name(names, [call.1, other]);
            tests.extend(tests_on(terms, &outlines[&other], |at| {
                Some(inputs[links.iter().find(|link| link.1 == at)?.0])
            }));
        }
        self.relation(contract, Vec::new(), tests)
    }

    /// One for each set of links that some output needs.
    fn doubles(&mut self, pair: Pair, outlines: &IndexMap<Procedure, Outline>) -> Vec<Relation> {
        let (names, [left, right]) = (&self.program.names, pair.map(|own| own.1));
        let by_name = links_by_name(names, [left, right]);
        let [lefts, rights] = pair.map(|(version, callee)| {
            let calls =
                self.versions.iter().filter(move |own| own.0 == version).flat_map(|own| &own.1);
            calls.filter(move |call| call.0 == callee).take(MAX_CONTRACTS)
        });
        let sites = lefts.flat_map(|left| rights.clone().map(move |right| [left, right]));
        let actual = sites.map(|calls| links_of_calls(&self.prover.terms, &by_name, calls));
        let actual = actual.max_by_key(|links| {
            (links.len(), links.iter().filter(|link| link.2.is_zero()).count())
        });
        let mut premises = IndexSet::new();
        for links in actual.into_iter().chain([by_name]) {
            for (i, j) in matching_outputs(names, [left, right]) {
                let matters = |link: &&Link| {
                    outlines[&left].depends[i].contains(&link.0)
                        || outlines[&right].depends[j].contains(&link.1)
                };
                premises.insert(links.iter().filter(matters).cloned().collect::<Vec<_>>());
            }
        }
        premises.retain(|links| !links.is_empty());
        let candidate = |links: Vec<Link>| {
            let (terms, contract) = (
                &mut self.prover.terms,
                Contract { calls: pair.to_vec(), given: Vec::new(), ensures: Vec::new() },
            );
            let calls = contract.arbitrary_calls(terms, names);
            let mut linked = calls[1].1.clone();
            for (i, j, offset) in &links {
                let offset = terms.int(offset.clone());
                linked[*j] = if offset == Term::ZERO {
                    calls[0].1[*i]
                } else {
                    terms.add(calls[0].1[*i], offset)
                };
            }
            let mut tests = tests_on(terms, &outlines[&left], |at| Some(calls[0].1[at]));
            tests.extend(tests_on(terms, &outlines[&right], |at| Some(linked[at])));
            let links = links.iter().map(|link| (calls[1].1[link.1], linked[link.1])).collect();
            self.relation(contract, links, tests)
        };
        premises.into_iter().map(candidate).collect()
    }

    /// Relates a call to the same procedure's on the inputs that a trip of a loop leads to.
    fn stepped(
        &mut self,
        Transition { callee, next, guard, tests }: Transition,
    ) -> Option<Relation> {
        let (names, terms) = (&self.program.names, &mut self.prover.terms);
        // Its two calls are told apart by their versions, so two must define it.
        let defines = |&own: &Version| {
            names.find_procedure(own, &names.procedure(callee).name) == Some(callee)
        };
        let calls: Vec<_> =
            Version::ALL.into_iter().filter(defines).map(|own| (own, callee)).take(2).collect();
        let contract = Contract { calls, given: Vec::new(), ensures: Vec::new() };
        let [before, after] = <[Call; 2]>::try_from(contract.arbitrary_calls(terms, names)).ok()?;
        let tests = on_inputs(terms, &tests, |at| Some(before.1[at]))
            .into_iter()
            .map(|test| terms.literal(test).0)
            .collect();
        let linked =
            after.1.into_iter().zip(on_inputs(terms, &next, |at| Some(before.1[at]))).collect();
        let guard = on_inputs(terms, &[guard], |at| Some(before.1[at]))[0];
        let mut relation = Relation::of_trip(terms, names, contract, linked, (guard, tests));
        relation.observe(terms, names, self.samples, self.prover.session.deadline);
        Some(relation)
    }

    fn relation(
        &mut self,
        contract: Contract<Term>,
        linked: Vec<(Term, Term)>,
        tests: IndexSet<Term>,
    ) -> Relation {
        let (names, Prover { terms, session, .. }) = (&self.program.names, &mut *self.prover);
        let mut relation = Relation::new(terms, names, self.guesses, contract, linked, tests);
        relation.observe(terms, names, self.samples, session.deadline);
        relation
    }

    /// Houdini. Adds to the theory what is left of the candidates once they are inductive.
    fn weaken(
        &mut self,
        theory: &mut Theory<Term>,
        mut candidates: Vec<Relation>,
    ) -> Result<(), Halt> {
        let (names, first, Prover { terms, session, .. }) =
            (&self.program.names, theory.contracts.len(), &mut *self.prover);
        for round in 0.. {
            for Relation { contract, table, .. } in &mut candidates {
                let equations: Vec<Term> = table
                    .equations(terms)
                    .into_iter()
                    .map(|sum| terms.equal(sum, Term::ZERO))
                    .collect();
                let facts = table.facts(terms, &mut |_, atoms| atoms.to_vec());
                let facts: IndexSet<Term> =
                    equations.into_iter().chain(facts).filter(|&fact| fact != Term::TRUE).collect();
                contract.ensures = Vec::from_iter(facts);
            }
            candidates.retain(|own| !own.contract.ensures.is_empty());
            theory.contracts.splice(first.., candidates.iter().map(|own| own.contract.clone()));
            let (mut is_inductive, mut kept) = (true, Vec::new());
            for (at, mut own) in candidates.into_iter().enumerate() {
                let violation =
                    theory.inductive_step(terms, names, (first, first + at), session.deadline)?;
                let answer = session.refute(terms, names, violation)?;
                self.is_provisional |= answer.is_provisional();
                is_inductive &= matches!(answer, Answer::Unsat);
                let survives = match answer {
                    Answer::Unsat => true,
                    Answer::Unknown => false,
                    Answer::Sat(model) => {
                        let (calls, probes) = (
                            own.contract.arbitrary_calls(terms, names),
                            Vec::from_iter(own.table.probes()),
                        );
                        let probes =
                            own.contract.at(terms, names, &Vec::from_iter(&calls), &probes);
                        round < MAX_ROUNDS
                            && model
                                .values(terms, &probes)
                                .is_some_and(|values| own.table.admit(&values))
                    }
                };
                kept.extend(survives.then_some(own));
            }
            candidates = kept;
            if is_inductive {
                break;
            }
        }
        Ok(())
    }

    fn written(&self, contract: &Contract<Term>) -> Option<certificate::Contract> {
        let names = &self.program.names;
        let formula =
            |&term: &Term| reify(&self.prover.terms, self.program, names, term).map(Formula::new);
        Some(certificate::Contract {
            calls: contract
                .calls
                .iter()
                .map(|&(version, own)| (version, names.procedure(own).name.clone()))
                .collect(),
            given: contract.given.iter().map(formula).collect::<Option<_>>()?,
            ensures: contract.ensures.iter().filter_map(formula).collect(),
        })
    }
}

/// Procedures of two versions that have one name, or that both have no namesake.
fn pairs(names: &Names, reached: &[(Version, IndexSet<Procedure>)]) -> Vec<Pair> {
    let name = |own: Procedure| &names.procedure(own).name;
    let is_among =
        |own, others: &IndexSet<Procedure>| others.iter().any(|&other| name(other) == name(own));
    let mut found = IndexMap::new();
    for (at, (right, rights)) in reached.iter().enumerate() {
        for (left, lefts) in &reached[..at] {
            for (&x, &y) in lefts.iter().flat_map(|x| rights.iter().map(move |y| (x, y))) {
                if x != y && (name(x) == name(y) || !(is_among(x, rights) && is_among(y, lefts))) {
                    found.entry([x.min(y), x.max(y)]).or_insert([(*left, x), (*right, y)]);
                }
            }
        }
    }
    found.into_values().take(MAX_CONTRACTS).collect()
}

/// A procedure's tests on other terms, leaving out those that read an input which has none.
fn tests_on(
    terms: &mut Terms,
    outline: &Outline,
    input: impl Fn(usize) -> Option<Term>,
) -> IndexSet<Term> {
    let tests = on_inputs(terms, &outline.tests, input);
    let is_whole =
        |&test: &Term| !terms.mentions(&[test], |symbol| matches!(symbol, Symbol::Param(_)));
    tests.into_iter().filter(is_whole).map(|test| terms.literal(test).0).collect()
}

fn on_inputs(
    terms: &mut Terms,
    roots: &[Term],
    input: impl Fn(usize) -> Option<Term>,
) -> Vec<Term> {
    terms.substitute(roots, |terms, term| match terms.as_symbol(term)? {
        Symbol::Param(at) => input(at),
        _ => None,
    })
}
