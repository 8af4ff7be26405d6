//! Reads the lemmas of a proof file. Only its formulas nest, so nothing here recurses.

use rustc_hash::FxHashMap;

use super::formula::Formula;
use super::tokens::{Cursor, Read, Token};
use super::tree::{
    Chase, Choice, Claim, Contract, Definition, Keep, Leaf, Lemma, Pairing, Part, Permutation,
    Position, Relation, Reshape, Rule, Value, Variable, Wait,
};
use crate::core::LoopName;
use crate::lang::budget::MAX_LITERAL_DIGITS;
use crate::lang::int::Int;
use crate::lang::notation::is_printable;
use crate::lang::source::{Sources, Span};
use crate::lang::syntax::ast::ExprKind;
use crate::lang::syntax::parse::parse_invariant_in;
use crate::lang::version::Version;

pub(super) struct Reader<'a> {
    pub(super) sources: &'a Sources,
    pub(super) at: Cursor<'a>,
    pub(super) lemma: usize,
    pub(super) spans: FxHashMap<Position, Span>,
}

impl Reader<'_> {
    /// Reads a node, and notes where it stands.
    pub(super) fn node<T>(
        &mut self,
        part: Part,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        let start = self.at.span();
        let node = read(self)?;
        self.spans.insert(Position { lemma: self.lemma, part }, start.to(self.at.previous));
        Ok(node)
    }

    pub(super) fn separated<T>(
        &mut self,
        separator: &str,
        mut read: impl FnMut(&mut Self, usize) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut items = vec![read(self, 0)?];
        while self.at.accept(separator) {
            items.push(read(self, items.len())?);
        }
        Ok(items)
    }

    /// Items between braces, or none and a `;`.
    pub(super) fn braced<T>(
        &mut self,
        mut read: impl FnMut(&mut Self, usize) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut items = Vec::new();
        if !self.at.accept(";") {
            self.at.expect("{")?;
            while !self.at.accept("}") {
                items.push(read(self, items.len())?);
            }
        }
        Ok(items)
    }

    pub(super) fn lemma(&mut self) -> Read<Lemma> {
        self.at.expect("prove")?;
        let claims = self.separated("and", |this, at| this.node(Part::Claim(at), Self::claim))?;
        self.at.expect("{")?;
        let mut steps = Vec::new();
        while !["identical", "execute", "product"].contains(&self.at.text()) {
            let step = steps.len();
            steps.push(if self.at.text() == "induction" {
                self.node(Part::Step(step), |this| Ok(this.at.advance()))?;
                Rule::Induction(self.braced(|this, at| this.contract(Part::Contract(step, at)))?)
            } else if self.at.text() == "return" {
                Rule::Return(self.node(Part::Step(step), Self::returning)?)
            } else {
                let rule = self.node(Part::Step(step), Self::rule)?;
                self.at.expect(";").map(|()| rule)?
            });
        }
        let leaf = self.leaf()?;
        self.at.expect("}")?;
        Ok(Lemma { claims, steps, leaf })
    }

    pub(super) fn leaf(&mut self) -> Read<Leaf> {
        if !["identical", "execute", "product"].contains(&self.at.text()) {
            return self.at.wanted("`identical`, `execute` or `product`");
        }
        Ok(match self.node(Part::Leaf, |this| Ok(this.at.advance()))? {
            "identical" => self.at.expect(";").map(|()| Leaf::Identical)?,
            "execute" => Leaf::Execute(self.braced(|this, at| {
                let choice = this.node(Part::Choice(at), Self::choice)?;
                this.at.expect(";").map(|()| choice)
            })?),
            _ => Leaf::Product(self.braced(Self::pairing)?),
        })
    }

    fn claim(&mut self) -> Read<Claim> {
        let relation = if self.at.accept("conflict-free") {
            Relation::ConflictFree
        } else {
            let left =
                self.version().or_else(|_| self.at.wanted("`conflict-free` or a version"))?;
            if self.at.accept("refines") {
                Relation::Refines { new: left, old: self.version()? }
            } else {
                self.at.expect("==")?;
                Relation::Equal(left, self.version()?)
            }
        };
        self.at.expect("for")?;
        Ok(Claim { relation, outputs: self.separated(",", |this, _| this.variable())? })
    }

    pub(super) fn rule(&mut self) -> Read<Rule> {
        if self.at.accept("summarise") {
            return Ok(Rule::Summarise(self.separated(",", |this, _| {
                let (version, first) = (this.version()?, this.number()?);
                Ok((version, first..=if this.at.accept("to") { this.number()? } else { first }))
            })?));
        } else if self.at.accept("slice") {
            return Ok(Rule::Slice(match self.at.accept("keeping") {
                true => self.at.expect("loops").map(|()| Keep::Termination)?,
                false => Keep::Assumes,
            }));
        } else if self.at.accept("unfold") {
            return Ok(Rule::Unfold(self.number()?));
        } else if self.at.accept("join") {
            return Ok(Rule::Reshape(self.loop_name()?, Reshape::Join));
        } else if self.at.accept("interchange") {
            return Ok(Rule::Permute(self.loop_name()?, Permutation::Interchange));
        } else if self.at.accept("fuse") {
            return Ok(Rule::Permute(self.loop_name()?, Permutation::Fuse));
        }
        let reshape = match self.at.text() {
            "peel" => Reshape::Peel,
            "follow" => Reshape::Follow,
            "sink" => Reshape::Sink,
            _ => return self.at.wanted("a rule, such as `slice`, `peel`, `execute` or `product`"),
        };
        self.at.advance();
        let name = self.loop_name()?;
        self.at.expect("by")?;
        Ok(Rule::Reshape(name, reshape(self.number()?)))
    }

    fn contract(&mut self, part: Part) -> Read<Contract> {
        let calls = self.node(part, |this| {
            this.at.expect("calls")?;
            this.separated(",", |this, _| {
                this.copy().map(|(callee, version)| (version, callee.name))
            })
        })?;
        let mut contract = Contract { calls, ..Contract::default() };
        self.braced(|this, _| {
            if this.at.accept("given") {
                contract.given.push(this.formula()?);
            } else if this.at.accept("ensures") {
                contract.ensures.push(this.formula()?);
            } else {
                return this.at.wanted("`given`, `ensures` or `}`");
            }
            this.at.expect(";")
        })?;
        Ok(contract)
    }

    fn choice(&mut self) -> Read<Choice> {
        if self.at.accept("equate") {
            let later = self.value()?;
            self.at.expect("==")?;
            return Ok(Choice::Equate(later, self.value()?));
        }
        let choice = match self.at.text() {
            "fold" => Choice::Fold,
            "reverse" => Choice::Reverse,
            _ => return self.at.wanted("`equate`, `fold`, `reverse` or `}`"),
        };
        self.at.advance();
        let name = self.loop_name()?;
        self.at.expect("for")?;
        Ok(choice(name, self.variable()?))
    }

    fn pairing(&mut self, position: usize) -> Read<Pairing> {
        let mut pairing = Pairing::of(self.node(Part::Pairing(position), |this| {
            this.at.expect("loops")?;
            this.separated(",", |this, _| this.loop_name())
        })?);
        let (mut definitions, mut facts) = (Vec::new(), Vec::new());
        self.braced(|this, _| {
            let start = this.at.span();
            if this.at.text() == "wait" {
                let part = Part::Wait(position, pairing.waits.len());
                pairing.waits.push(this.node(part, Self::wait)?);
            } else if this.at.text() == "chase" {
                let part = Part::Chase(position, pairing.chases.len());
                pairing.chases.push(this.node(part, Self::chase)?);
            } else if this.at.accept("define") {
                pairing.definitions.push(this.definition()?);
                definitions.push(start.to(this.at.previous));
            } else if this.at.accept("invariant") {
                pairing.facts.push(this.formula()?);
                facts.push(start.to(this.at.previous));
            } else {
                return this.at.wanted("`invariant`, `define`, `wait`, `chase` or `}`");
            }
            this.at.expect(";")
        })?;
        for (at, span) in definitions.into_iter().chain(facts).enumerate() {
            let part = Part::Conjunct(position, at);
            self.spans.insert(Position { lemma: self.lemma, part }, span);
        }
        Ok(pairing)
    }

    fn wait(&mut self) -> Read<Wait> {
        self.at.advance();
        let waiting = self.loop_name()?;
        self.at.expect("while")?;
        Ok(Wait { waiting, cond: self.formula()? })
    }

    fn chase(&mut self) -> Read<Chase> {
        self.at.advance();
        let chasing = self.loop_name()?;
        self.at.expect("by")?;
        let trips = self.number()?;
        self.at.expect("while")?;
        Ok(Chase { chasing, trips, cond: self.formula()? })
    }

    fn definition(&mut self) -> Read<Definition> {
        let is_array = self.at.accept("array");
        let (variable, version) = self.copy()?;
        self.at.expect(":=")?;
        Ok(Definition { variable, version, is_array, value: self.formula()? })
    }

    pub(super) fn formula(&mut self) -> Read<Formula> {
        let start = self.at.span();
        while !["", ";", "{", "}"].contains(&self.at.text()) {
            self.at.advance();
        }
        if self.at.span() == start {
            return self.at.wanted("an expression");
        }
        parse_invariant_in(self.sources, start.to(self.at.previous)).map(Formula::new)
    }

    fn value(&mut self) -> Read<Value> {
        let (variable, version) = self.copy()?;
        self.at.expect("#")?;
        Ok(Value { variable, version, writer: self.number()? })
    }

    fn copy(&mut self) -> Read<(Variable, Version)> {
        let tagged = self.at.text().split_once('@');
        let Some((name, Some(version))) = tagged.map(|(name, tag)| (name, Version::named(tag)))
        else {
            return self.at.wanted("a version's variable, such as `x@merge`");
        };
        Ok((Variable { name: name.into(), ..self.variable()? }, version))
    }

    pub(super) fn variable(&mut self) -> Read<Variable> {
        if self.at.token != Some(Token::Word) {
            return self.at.wanted("a name");
        }
        let name = self.at.advance().into();
        if !self.at.accept("[") {
            return Ok(Variable { name, index: None, is_text: false });
        }
        if self.at.text().starts_with('"')
            && let ExprKind::Text(text) = &parse_invariant_in(self.sources, self.at.span())?.node
        {
            self.at.advance();
            self.at.expect("]")?;
            let (index, is_text) = (Some(Int::from_text(text)), is_printable(text));
            return Ok(Variable { name, index, is_text });
        }
        let negative = self.at.accept("-");
        let digits = Some(self.at.text()).filter(|digits| digits.len() <= MAX_LITERAL_DIGITS);
        let Some(Ok(index)) = digits.map(str::parse::<Int>) else {
            return self.at.wanted("a constant index");
        };
        self.at.advance();
        self.at.expect("]")?;
        Ok(Variable { name, index: Some(if negative { -&index } else { index }), is_text: false })
    }

    pub(super) fn loop_name(&mut self) -> Read<LoopName> {
        let version = self.version().or_else(|_| self.at.wanted("a loop, such as `merge#1`"))?;
        self.at.expect("#")?;
        let number = self.number()?;
        Ok(LoopName { version, number, copy: if self.at.accept(".") { self.number()? } else { 1 } })
    }

    pub(super) fn version(&mut self) -> Read<Version> {
        let version = Version::named(self.at.text());
        version.inspect(|_| _ = self.at.advance()).map_or_else(|| self.at.wanted("a version"), Ok)
    }

    pub(super) fn number(&mut self) -> Read<usize> {
        match self.at.text().parse::<u32>() {
            Ok(number) => Ok((number as usize, self.at.advance()).0),
            Err(_) if self.at.token == Some(Token::Number) => self.at.wanted("a smaller number"),
            Err(_) => self.at.wanted("a number"),
        }
    }
}
