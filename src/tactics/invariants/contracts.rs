//! Finds contracts of recursive calls: guessed from runs of the procedures, and weakened until
//! they are inductive.

use indexmap::{IndexMap, IndexSet};

use super::calls::{Link, Outline, all_callees, links_by_name, links_of_calls, outlines};
use super::guesses::Guesses;
use super::recursion::{larger, smaller};
use super::table::{Layout, Table};
use crate::certificate::{self, Formula, Rule};
use crate::core::{
    Expr, Machine, Names, Procedure, Program, Slot, Sort, Symbol, Term, Terms, Value, expression,
    reify,
};
use crate::effort::proving::MAX_ROUNDS;
use crate::effort::recursion::{
    ARGUMENTS, CALL_FUEL, CALL_SAMPLES, MAX_CONTRACTS, MAX_FACTORS, MAX_TESTS,
};
use crate::kernel::{Call, Contract, Prover, Theory};
use crate::lang::int::Int;
use crate::lang::interp::Input;
use crate::lang::version::Version;
use crate::solver::{Answer, Halt};

/// A search for the contracts of some versions' procedures.
pub(crate) struct Contracts<'a> {
    pub(crate) program: &'a Program,
    pub(crate) prover: &'a mut Prover,
    pub(crate) guesses: Guesses,
    pub(crate) depth: usize,
    /// The arrays and functions that procedures are run on.
    pub(crate) samples: &'a [Input],
    /// Each version, and the calls that its outputs are made of.
    pub(crate) versions: Vec<(Version, Vec<Call>)>,
    /// Set once an answer is used that more effort might overturn.
    pub(crate) is_provisional: bool,
}

/// A contract whose conclusions are whatever fits the calls seen.
struct Candidate {
    contract: Contract<Term>,
    links: Vec<Link>,
    table: Table,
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
        let doubles = pairs
            .iter()
            .flat_map(|&pair| self.doubles(pair, &outlines))
            .take(MAX_CONTRACTS)
            .collect();

        let (mut theory, mut steps) =
            (Theory { depth: self.depth, contracts: Vec::new() }, vec![Rule::Unfold(self.depth)]);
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
    ) -> Candidate {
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
        self.candidate(contract, Vec::new(), tests)
    }

    /// One for each set of links that some output needs.
    fn doubles(&mut self, pair: Pair, outlines: &IndexMap<Procedure, Outline>) -> Vec<Candidate> {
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
            let (terms, mut contract) = (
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
                contract.given.push(terms.same(calls[1].1[*j], linked[*j]));
            }
            let mut tests = tests_on(terms, &outlines[&left], |at| Some(calls[0].1[at]));
            tests.extend(tests_on(terms, &outlines[&right], |at| Some(linked[at])));
            self.candidate(contract, links, tests)
        };
        premises.into_iter().map(candidate).collect()
    }

    fn candidate(
        &mut self,
        mut contract: Contract<Term>,
        links: Vec<Link>,
        mut tests: IndexSet<Term>,
    ) -> Candidate {
        let (names, terms) = (&self.program.names, &mut self.prover.terms);
        let (mut inputs, mut outputs, mut layout) = (Vec::new(), Vec::new(), Layout::default());
        for (side, (call, &(version, callee))) in
            contract.arbitrary_calls(terms, names).iter().zip(&contract.calls).enumerate()
        {
            let (callee, is_free) = (names.procedure(callee), |at: &usize| {
                side == 0 || links.iter().all(|link| link.1 != *at)
            });
            inputs.extend((0..call.1.len()).filter(is_free).map(|at| call.1[at]));
            let current =
                |&slot: &Slot| terms.symbol(Symbol::Current(slot.of(version)), names.sort(slot));
            outputs.push(callee.outputs.iter().map(current).collect::<Vec<_>>());
        }
        // No call is made once an assertion has failed.
        let flags: Vec<Term> =
            inputs.iter().copied().filter(|&input| terms.sort(input) == Sort::Bool).collect();
        contract.given.extend(flags.into_iter().map(|flag| terms.not(flag)));
        if let [left, right] = contract.calls[..] {
            let matching = matching_outputs(names, [left.1, right.1]).into_iter();
            let failed = outputs[0].iter().copied().find(|&own| terms.sort(own) == Sort::Bool);
            for (i, j) in matching {
                // What a call leaves behind matters only if it has not failed.
                let same = terms.same(outputs[0][i], outputs[1][j]);
                layout.conditions.insert(same);
                layout.conditions.extend(failed.map(|failed| terms.or(&[failed, same])));
            }
        }
        // A recursion that counts down may behave only from where it is meant to start.
        let signs =
            inputs.iter().filter(|&&own| terms.sort(own) == Sort::Int).copied().collect::<Vec<_>>();
        let wants_signs = self.guesses > Guesses::Equalities;
        tests.extend(
            signs.into_iter().filter(|_| wants_signs).map(|own| terms.at_most(Term::ZERO, own)),
        );
        let tests: Vec<[Term; 2]> =
            tests.into_iter().take(MAX_TESTS).map(|test| [test, terms.not(test)]).collect();
        layout.regions.extend(tests.iter().flatten().map(|&test| (vec![test], true)));
        if self.guesses > Guesses::Equalities {
            for (at, first) in tests.iter().enumerate() {
                let both = tests[..at]
                    .iter()
                    .flatten()
                    .flat_map(|&other| first.map(|own| (vec![other, own], false)));
                layout.regions.extend(both);
            }
            add_numbers(terms, &mut layout, &inputs, &outputs, self.guesses == Guesses::Polynomial);
        }
        let mut candidate = Candidate { contract, links, table: Table::new(terms, layout) };
        self.observe(&mut candidate);
        candidate
    }

    /// Shows the candidate calls on small arguments, and on those near the constants of its tests.
    fn observe(&self, candidate: &mut Candidate) {
        let (names, terms, mut random) =
            (&self.program.names, &self.prover.terms, fastrand::Rng::with_seed(1));
        let probes: Vec<Term> = candidate.table.probes().collect();
        let Some(exprs) =
            probes.iter().map(|&probe| expression(terms, probe)).collect::<Option<Vec<Expr>>>()
        else {
            return;
        };
        let constants = terms
            .reachable(&probes)
            .into_iter()
            .filter_map(|term| terms.constant(term).map(Int::abs));
        let constants: Vec<Int> =
            constants.filter(|value| *value > Int::small(ARGUMENTS.end)).collect();
        'samples: for input in self.samples.iter().cycle().take(CALL_SAMPLES) {
            let mut machine = Machine::new(names, input, CALL_FUEL, self.prover.session.deadline);
            let mut earlier: Vec<Value> = Vec::new();
            for &(version, callee) in &candidate.contract.calls {
                let definition = names.procedure(callee);
                let pick = |(at, &slot): (usize, &Slot)| match candidate
                    .links
                    .iter()
                    .find(|link| link.1 == at && !earlier.is_empty())
                {
                    Some((linked, _, offset)) => match &earlier[*linked] {
                        Value::Int(value) => Value::Int(value + offset),
                        array => array.clone(),
                    },
                    None if names.sort(slot) != Sort::Int => {
                        Value::initial(names.start(slot), input)
                    }
                    None => {
                        let near = random
                            .choice(&constants)
                            .filter(|_| random.bool())
                            .map(|constant| constant - &Int::small(2));
                        Value::Int(&near.unwrap_or_default() + &random.i64(ARGUMENTS).into())
                    }
                };
                let inputs: Vec<Value> = definition.inputs.iter().enumerate().map(pick).collect();
                let Ok(Some(outputs)) = machine.call(callee, inputs.clone()) else {
                    continue 'samples;
                };
                machine.old.extend(
                    definition
                        .inputs
                        .iter()
                        .map(|slot| slot.of(version))
                        .zip(inputs.iter().cloned()),
                );
                definition
                    .outputs
                    .iter()
                    .zip(outputs)
                    .for_each(|(slot, value)| machine.set(slot.of(version), value));
                earlier = inputs;
            }
            machine.fuel = u64::MAX;
            if let Ok(values) =
                exprs.iter().map(|expr| machine.evaluate(expr)).collect::<Result<Vec<_>, _>>()
            {
                candidate.table.admit(&values);
            }
        }
    }

    /// Houdini. Adds to the theory what is left of the candidates once they are inductive.
    fn weaken(
        &mut self,
        theory: &mut Theory<Term>,
        mut candidates: Vec<Candidate>,
    ) -> Result<(), Halt> {
        let (names, first, Prover { terms, session, .. }) =
            (&self.program.names, theory.contracts.len(), &mut *self.prover);
        for round in 0.. {
            for Candidate { contract, table, .. } in &mut candidates {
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

/// The same variable, or two of one sort that the other procedure does not write.
fn matching_outputs(names: &Names, procedures: [Procedure; 2]) -> Vec<(usize, usize)> {
    let [left, right] = procedures.map(|own| &names.procedure(own).outputs);
    let all = (0..left.len()).flat_map(|i| (0..right.len()).map(move |j| (i, j)));
    let are_strangers =
        |i: usize, j: usize| !right[1..].contains(&left[i]) && !left[1..].contains(&right[j]);
    all.filter(|&(i, j)| {
        left[i] == right[j] || (names.sort(left[i]) == names.sort(right[j]) && are_strangers(i, j))
    })
    .collect()
}

/// A procedure's tests on other terms, leaving out those that read an input which has none.
fn tests_on(
    terms: &mut Terms,
    outline: &Outline,
    input: impl Fn(usize) -> Option<Term>,
) -> IndexSet<Term> {
    let tests = terms.substitute(&outline.tests, |terms, term| match terms.as_symbol(term)? {
        Symbol::Param(at) => input(at),
        _ => None,
    });
    let is_whole =
        |&test: &Term| !terms.mentions(&[test], |symbol| matches!(symbol, Symbol::Param(_)));
    tests.into_iter().filter(is_whole).map(|test| terms.literal(test).0).collect()
}

/// Lets the table find equations between inputs and outputs, and bounds on the outputs.
fn add_numbers(
    terms: &mut Terms,
    layout: &mut Layout,
    inputs: &[Term],
    outputs: &[Vec<Term>],
    with_products: bool,
) {
    let integers = |all: &[Term]| {
        all.iter().copied().filter(|&own| terms.sort(own) == Sort::Int).collect::<Vec<_>>()
    };
    let (inputs, results) = (integers(inputs), integers(&outputs.concat()));
    layout
        .conditions
        .extend(outputs.iter().flatten().filter(|&&own| terms.sort(own) == Sort::Bool));
    layout.numbers.extend(&inputs);
    let factors = &inputs[..inputs.len().min(MAX_FACTORS)];
    for (at, &input) in factors.iter().enumerate().filter(|_| with_products) {
        // An accumulator multiplies the other call's result.
        let others = factors[..=at]
            .iter()
            .chain(outputs.iter().map(|own| &own[0]).filter(|_| outputs.len() > 1));
        layout.numbers.extend(others.map(|&other| terms.mul(input, other)));
    }
    // A recursion that steps by two, or alternates, depends on a parity.
    let two = terms.int(2);
    layout
        .numbers
        .extend(factors.iter().filter(|_| outputs.len() == 1).map(|&own| terms.rem(own, two)));
    for (&input, &result) in
        factors.iter().flat_map(|own| results.first().map(|result| (own, result)))
    {
        if with_products && outputs.len() > 1 {
            layout.numbers.extend([larger, smaller].map(|pick| pick(terms, input, result)));
        }
    }
    layout.numbers.extend(&results);
    for &result in results.iter().filter(|_| outputs.len() == 1) {
        for &other in std::iter::once(&Term::ZERO).chain(&inputs) {
            layout.bounds.extend([terms.at_most(other, result), terms.less(other, result)]);
        }
    }
}
