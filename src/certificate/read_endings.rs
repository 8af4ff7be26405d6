//! Reads the lemmas about endings, and refutations.

use super::endings::{Divergence, EndingClaim, EndingLemma, Ranking, Recurrence, Refutation};
use super::formula::Formula;
use super::read::Reader;
use super::tokens::{Read, Token};
use super::tree::{Callee, Descent, Part, Returning};
use crate::lang::budget::MAX_LITERAL_DIGITS;
use crate::lang::int::Int;
use crate::lang::interp::{Input, Slot};
use crate::lang::version::Version;

impl Reader<'_> {
    /// After `show`.
    pub(super) fn ending_lemma(&mut self) -> Read<EndingLemma> {
        let claim = self.node(Part::Claim(0), Self::ending_claim)?;
        self.at.expect("{")?;
        let (mut steps, mut rankings) = (Vec::new(), Vec::new());
        while !["rank", "return", "identical", "execute", "product"].contains(&self.at.text()) {
            steps.push(self.node(Part::Step(steps.len()), Self::rule)?);
            self.at.expect(";")?;
        }
        while self.at.text() == "rank" {
            rankings.push(self.node(Part::Step(steps.len() + rankings.len()), |this| {
                this.at.advance();
                Ok(Ranking { name: this.loop_name()?, measures: this.formulas("by")? })
            })?);
        }
        let mut calls = Vec::new();
        while self.at.text() == "return" {
            let part = Part::Step(steps.len() + rankings.len() + calls.len());
            calls.push(self.node(part, Self::returning)?);
        }
        let leaf = self.leaf()?;
        self.at.expect("}")?;
        Ok(EndingLemma { rankings, calls, ..EndingLemma::new(claim, steps, leaf) })
    }

    /// Each after the same word, between braces.
    fn formulas(&mut self, word: &str) -> Read<Vec<Formula>> {
        self.braced(|this, _| {
            this.at.expect(word)?;
            let formula = this.formula()?;
            this.at.expect(";").map(|()| formula)
        })
    }

    fn callee(&mut self) -> Read<Callee> {
        let tagged = self.at.text().split_once('@');
        let Some((name, Some(version))) = tagged.map(|(name, tag)| (name, Version::named(tag)))
        else {
            return self.at.wanted("a version's definition, such as `depth@merge`");
        };
        self.at.advance();
        Ok(Callee { name: name.into(), version })
    }

    pub(super) fn returning(&mut self) -> Read<Returning> {
        self.at.advance();
        let callee = self.callee()?;
        let leader = self.at.accept("follows").then(|| self.callee()).transpose()?;
        let (mut when, mut measures, mut inputs, mut outputs) = (vec![], vec![], vec![], vec![]);
        self.braced(|this, _| {
            match (this.at.text(), leader.is_some()) {
                (word @ "when", _) | (word @ "by", false) => {
                    this.at.advance();
                    if word == "by" { &mut measures } else { &mut when }.push(this.formula()?);
                }
                (word @ ("input" | "output"), true) => {
                    this.at.advance();
                    let own = this.variable()?;
                    this.at.expect("==")?;
                    let pairs = if word == "input" { &mut inputs } else { &mut outputs };
                    pairs.push((own, this.variable()?));
                }
                (_, true) => return this.at.wanted("`when`, `input`, `output` or `}`"),
                (_, false) => return this.at.wanted("`when`, `by` or `}`"),
            }
            this.at.expect(";")
        })?;
        let follows = |leader| Descent::Follows { leader, inputs, outputs };
        Ok(Returning { callee, when, descent: leader.map_or(Descent::Measures(measures), follows) })
    }

    fn ending_claim(&mut self) -> Read<EndingClaim> {
        let version = self.version()?;
        let claim = match self.at.text() {
            "ends" => EndingClaim::Ends,
            "finishes" => EndingClaim::Finishes,
            "repairs" if version == Version::Merge => {
                self.at.advance();
                self.at.expect("as")?;
                return Ok(EndingClaim::Repairs(self.version()?));
            }
            _ => return self.at.wanted("`ends`, `finishes`, or after `merge`, `repairs`"),
        };
        self.at.advance();
        let given = self.at.accept("given").then(|| self.separated(",", |this, _| this.version()));
        Ok(claim(version, given.transpose()?.unwrap_or_default()))
    }

    /// After `refute`.
    pub(super) fn refutation(&mut self) -> Read<Refutation> {
        self.at.expect("total")?;
        let mut refutation = Refutation::new(Input::default(), Vec::new());
        self.braced(|this, _| {
            if this.at.accept("input") {
                let slot = this.slot()?;
                this.at.expect(":=")?;
                refutation.input.set(slot, this.integer()?);
                this.at.expect(";")
            } else if this.at.text() == "diverge" {
                let part = Part::Step(refutation.divergences.len());
                this.node(part, Self::divergence).map(|it| refutation.divergences.push(it))
            } else {
                this.at.wanted("`input`, `diverge` or `}`")
            }
        })?;
        Ok(refutation)
    }

    fn divergence(&mut self) -> Read<Divergence> {
        self.at.advance();
        if self.at.text().contains('@') {
            let callee = self.callee()?;
            self.at.expect("from")?;
            return Ok(Divergence::Call(callee, self.number()?, self.formulas("invariant")?));
        }
        let name = self.loop_name()?;
        self.at.expect("from")?;
        let trip = self.number()?;
        let recurrence = if self.at.accept("period") {
            let trips = self.number()?;
            self.at.expect(";").map(|()| Recurrence::Period(trips))?
        } else {
            Recurrence::Set(self.formulas("invariant")?)
        };
        Ok(Divergence::Loop(name, trip, recurrence))
    }

    /// `x`, `v[1][2]`, `v[*]`, `f(1, 2)` or `f(*, *)`.
    fn slot(&mut self) -> Read<Slot> {
        if self.at.token != Some(Token::Word) {
            return self.at.wanted("a name");
        }
        let name = self.at.advance().into();
        if self.at.accept("(") {
            let slot = match self.at.text() {
                ")" => Slot::FunctionDefault(name, 0),
                "*" => Slot::FunctionDefault(
                    name,
                    self.separated(",", |it, _| it.at.expect("*"))?.len(),
                ),
                _ => Slot::Call(name, self.separated(",", |this, _| this.integer())?),
            };
            return self.at.expect(")").map(|()| slot);
        }
        let mut indices = Vec::new();
        while self.at.accept("[") {
            if indices.is_empty() && self.at.accept("*") {
                return self.at.expect("]").map(|()| Slot::ArrayDefault(name));
            }
            indices.push(self.integer()?);
            self.at.expect("]")?;
        }
        Ok(if indices.is_empty() { Slot::Scalar(name) } else { Slot::Cell(name, indices) })
    }

    fn integer(&mut self) -> Read<Int> {
        let negative = self.at.accept("-");
        let digits = Some(self.at.text()).filter(|digits| digits.len() <= MAX_LITERAL_DIGITS);
        let Some(Ok(value)) = digits.map(str::parse::<Int>) else {
            return self.at.wanted("an integer");
        };
        self.at.advance();
        Ok(if negative { -&value } else { value })
    }
}
