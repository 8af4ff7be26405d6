//! A certificate as the text of a proof file.

use std::fmt::{self, Display, Formatter, Write};

use super::endings::EndingLemma;
use super::root::Certificate;
use super::tokens::FORMAT;
use super::tree::{
    Chase, Choice, Claim, Contract, Definition, Keep, Leaf, Lemma, Pairing, Part, Permutation,
    Relation, Reshape, Rule, Value, Variable, Wait,
};
use crate::core::LoopName;
use crate::lang::syntax::ast::ExprKind;
use crate::lang::syntax::print;
use crate::lang::version::Version;

/// Lists are broken after about this many columns.
const WIDTH: usize = 88;

/// The text, with whatever `describe` says of a loop as a comment beside its pairing.
pub(crate) fn commented(
    certificate: &Certificate,
    describe: &dyn Fn(LoopName) -> Option<String>,
) -> String {
    let mut text = format!("mergeproof proof {FORMAT}\n");
    for each in &certificate.lemmas {
        text.push('\n');
        _ = lemma(&mut text, each, describe);
    }
    for each in &certificate.endings {
        text.push('\n');
        _ = ending_lemma(&mut text, each, describe);
    }
    text.extend(certificate.refutation.iter().map(|refutation| format!("\n{refutation}")));
    text
}

fn lemma(
    out: &mut dyn Write,
    lemma: &Lemma,
    describe: &dyn Fn(LoopName) -> Option<String>,
) -> fmt::Result {
    let claims: Vec<String> = lemma.claims.iter().map(Claim::to_string).collect();
    writeln!(out, "prove {} {{", claims.join("\n  and "))?;
    for step in &lemma.steps {
        let end = if matches!(step, Rule::Induction(_) | Rule::Return(_)) { "" } else { ";" };
        writeln!(out, "    {step}{end}")?;
    }
    leaf(out, &lemma.leaf, describe)?;
    writeln!(out, "}}")
}

fn ending_lemma(
    out: &mut dyn Write,
    lemma: &EndingLemma,
    describe: &dyn Fn(LoopName) -> Option<String>,
) -> fmt::Result {
    writeln!(out, "show {} {{", lemma.claim)?;
    lemma.steps.iter().try_for_each(|step| writeln!(out, "    {step};"))?;
    lemma.rankings.iter().try_for_each(|ranking| writeln!(out, "    {ranking}"))?;
    lemma.calls.iter().try_for_each(|calls| writeln!(out, "    {calls}"))?;
    leaf(out, &lemma.leaf, describe)?;
    writeln!(out, "}}")
}

fn leaf(
    out: &mut dyn Write,
    leaf: &Leaf,
    describe: &dyn Fn(LoopName) -> Option<String>,
) -> fmt::Result {
    match leaf {
        Leaf::Identical => writeln!(out, "    identical;")?,
        Leaf::Execute(choices) if choices.is_empty() => writeln!(out, "    execute;")?,
        Leaf::Product(pairings) if pairings.is_empty() => writeln!(out, "    product;")?,
        Leaf::Execute(choices) => {
            writeln!(out, "    execute {{")?;
            choices.iter().try_for_each(|choice| writeln!(out, "        {choice};"))?;
            writeln!(out, "    }}")?;
        }
        Leaf::Product(pairings) => {
            writeln!(out, "    product {{")?;
            pairings.iter().try_for_each(|each| pairing(out, each, describe))?;
            writeln!(out, "    }}")?;
        }
    }
    Ok(())
}

fn pairing(
    out: &mut dyn Write,
    pairing: &Pairing,
    describe: &dyn Fn(LoopName) -> Option<String>,
) -> fmt::Result {
    for &name in &pairing.loops {
        describe(name).map_or(Ok(()), |text| writeln!(out, "        // {name}: {text}"))?;
    }
    writeln!(out, "        loops {} {{", list(&pairing.loops))?;
    pairing.waits.iter().try_for_each(|wait| writeln!(out, "            {wait};"))?;
    pairing.chases.iter().try_for_each(|chase| writeln!(out, "            {chase};"))?;
    pairing.definitions.iter().try_for_each(|each| writeln!(out, "            {each};"))?;
    pairing.facts.iter().try_for_each(|fact| writeln!(out, "            invariant {fact};"))?;
    writeln!(out, "        }}")
}

pub(super) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let (mut text, mut line_start) = (String::new(), 0);
    for item in items {
        if text.len() - line_start > WIDTH {
            text += ",\n        ";
            line_start = text.len();
        } else if !text.is_empty() {
            text += ", ";
        }
        _ = write!(text, "{item}");
    }
    text
}

impl Variable {
    /// With this version's tag, as in `out@a[0]`.
    pub(crate) fn tagged(&self, version: Version) -> Variable {
        Variable { name: format!("{}@{version}", self.name).into(), ..self.clone() }
    }
}

impl Definition {
    /// As a hint that says the same.
    pub fn equation(&self) -> String {
        let (variable, value) = (self.variable.tagged(self.version), &self.value);
        match &value.expr().node {
            _ if self.is_array => format!("{variable}[k@all] == {value}[k@all]"),
            ExprKind::Conditional(..) => format!("{variable} == ({value})"),
            _ => format!("{variable} == {value}"),
        }
    }
}

impl Display for Certificate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&commented(self, &|_| None))
    }
}

impl Display for Lemma {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        lemma(f, self, &|_| None)
    }
}

impl Display for EndingLemma {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        ending_lemma(f, self, &|_| None)
    }
}

impl Display for Claim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {}", self.relation, list(&self.outputs))
    }
}

impl Display for Relation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Relation::Equal(left, right) => write!(f, "{left} == {right}"),
            Relation::Refines { old, new } => write!(f, "{new} refines {old}"),
            Relation::ConflictFree => f.write_str("conflict-free"),
        }
    }
}

/// As a proof file would count it, from 1.
impl Display for Part {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Part::Leaf => Ok(()),
            Part::Claim(at) => write!(f, "claim {}", at + 1),
            Part::Step(at) => write!(f, "step {}", at + 1),
            Part::Contract(_, at) => write!(f, "contract {}", at + 1),
            Part::Choice(at) => write!(f, "choice {}", at + 1),
            Part::Pairing(at) | Part::Wait(at, _) | Part::Chase(at, _) | Part::Conjunct(at, _) => {
                write!(f, "loops {}", at + 1)
            }
        }
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.index.iter().try_for_each(|index| match index.to_text().filter(|_| self.is_text) {
            Some(text) => write!(f, "[{}]", print::text(&text)),
            None => write!(f, "[{index}]"),
        })
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Rule::Summarise(runs) => {
                let runs = runs.iter().map(|(version, run)| match run.start() == run.end() {
                    true => format!("{version} {}", run.start()),
                    false => format!("{version} {} to {}", run.start(), run.end()),
                });
                write!(f, "summarise {}", list(runs))
            }
            Rule::Slice(Keep::Assumes) => f.write_str("slice"),
            Rule::Slice(Keep::Termination) => f.write_str("slice keeping loops"),
            Rule::Reshape(name, Reshape::Peel(trips)) => write!(f, "peel {name} by {trips}"),
            Rule::Reshape(name, Reshape::Follow(trips)) => write!(f, "follow {name} by {trips}"),
            Rule::Reshape(name, Reshape::Sink(depth)) => write!(f, "sink {name} by {depth}"),
            Rule::Reshape(name, Reshape::Join) => write!(f, "join {name}"),
            Rule::Permute(name, Permutation::Interchange) => write!(f, "interchange {name}"),
            Rule::Permute(name, Permutation::Fuse) => write!(f, "fuse {name}"),
            Rule::Return(claim) => claim.fmt(f),
            Rule::Unfold(depth) => write!(f, "unfold {depth}"),
            Rule::Induction(contracts) => {
                writeln!(f, "induction {{")?;
                contracts.iter().try_for_each(|each| contract(f, each))?;
                write!(f, "    }}")
            }
        }
    }
}

fn contract(out: &mut dyn Write, contract: &Contract) -> fmt::Result {
    let calls = contract.calls.iter().map(|(version, name)| format!("{name}@{version}"));
    writeln!(out, "        calls {} {{", list(calls))?;
    contract.given.iter().try_for_each(|fact| writeln!(out, "            given {fact};"))?;
    contract.ensures.iter().try_for_each(|fact| writeln!(out, "            ensures {fact};"))?;
    writeln!(out, "        }}")
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Choice::Equate(later, earlier) => write!(f, "equate {later} == {earlier}"),
            Choice::Fold(name, variable) => write!(f, "fold {name} for {variable}"),
            Choice::Reverse(name, variable) => write!(f, "reverse {name} for {variable}"),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.variable.tagged(self.version), self.writer)
    }
}

impl Display for Wait {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "wait {} while {}", self.waiting, self.cond)
    }
}

impl Display for Chase {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "chase {} by {} while {}", self.chasing, self.trips, self.cond)
    }
}

impl Display for Definition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let kind = if self.is_array { "array " } else { "" };
        write!(f, "define {kind}{} := {}", self.variable.tagged(self.version), self.value)
    }
}
