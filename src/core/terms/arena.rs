//! The arena of terms.

use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::core::code::LoopId;
use crate::core::ids::{Function, Procedure, Slot, Sort, Var};
use crate::lang::int::Int;

/// A term of a [`Terms`]. Its arguments have smaller numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u32);

impl Term {
    pub(crate) const FALSE: Term = Term(0);
    pub(crate) const TRUE: Term = Term(1);
    pub(crate) const ZERO: Term = Term(2 + SMALL as u32);
    pub(crate) const ONE: Term = Term(3 + SMALL as u32);

    pub(crate) fn number(self) -> u32 {
        self.0
    }

    pub(crate) fn of_bool(value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }
}

/// Integers up to this size are made in advance.
const SMALL: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// A variable's value at the start of every version.
    Input(Slot),
    /// A placeholder for a variable's current value.
    Current(Var),
    /// A placeholder for its value on entry to the loop.
    Old(Var),
    /// Its value at the head of a loop, after any number of trips.
    Havoc(LoopId, Var),
    /// The index at which the outputs are compared.
    Observed,
    /// In an invariant, every index.
    Each,
    /// An unknown that takes the place of a term.
    StandIn(Term),
    /// A parameter of a fold's step.
    Bound(u8),
    /// For one of two points of a nest, the trips that the loop at this depth has made.
    Trips(usize, usize),
    /// In the body of a quantifier or a sum: its variable, and from 1 on each value that the body reads.
    Param(usize),
}

/// An uninterpreted function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Func {
    Source(Function),
    /// What the fragment with this number leaves in a variable.
    Fragment(u32, Slot),
    /// A name for the streams of values of a loop's variables, by the shape of their recurrence.
    Streams(u32),
    /// The stream of one term among those.
    StreamOf(Term),
    /// The stream that repeats its argument.
    Constant(Sort),
    /// A stream's value when a second stream, the loop's condition, is first false.
    Exit(Sort),
    /// Whether a stream, a loop's condition, is ever false.
    Leaves,
    /// Whether a stream is true until a second stream, the loop's condition, is first false.
    Throughout,
    /// This step, applied to a value at each index between a lowest and a highest.
    Fold {
        step: Term,
        ascends: bool,
    },
    /// Two indices as one.
    Pair,
    /// Whether this body holds from a first argument to below a second, given the others.
    Forall(Term),
    /// With the same arguments, an index at which it does not, if there is any.
    Witness(Term),
    /// The sum of this body from 0 to below a first argument, given the others.
    Partial(Term),
    /// An index at which this body is least, from a first argument to below a second.
    Least(Term),
    Returns(Procedure),
    Output(Procedure, usize),
    /// The depth of the calls that a call which returns makes, itself included.
    Height(Procedure),
    /// In a Horn clause, a loop's unknown invariant.
    Invariant(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Bool(bool),
    Int(Int),
    Symbol(Symbol),
    Apply(Func),
    /// A constant, and then pairs of a constant coefficient and a term.
    Sum,
    Mul,
    Div,
    Rem,
    IsZero,
    NonNegative,
    Not,
    And,
    Ite,
    Select,
    Store,
    /// Equality of any sort, which is never rewritten. It is for arrays, and for an audit.
    Same,
}

#[derive(Debug)]
struct Node {
    op: Op,
    sort: Sort,
    first_arg: u32,
    arg_count: u32,
    /// The first term whose newest argument this is. It stands here and not in the table, which
    /// spares most terms of a long program a miss of the cache.
    parent: Option<NonZeroU32>,
}

#[derive(Debug)]
pub(crate) struct Terms {
    nodes: Vec<Node>,
    args: Vec<Term>,
    /// Each other term with its hash, so that growing the table touches no node.
    table: HashTable<(u32, Term)>,
    shapes: IndexSet<Vec<Term>, FxBuildHasher>,
    /// Tells this arena from every other, whose terms have the same numbers.
    id: usize,
    has_quantifiers: bool,
    /// Under audit, for each rewrite that was made, a formula that holds where it is wrong.
    pub(crate) rewrites: Option<Vec<Term>>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Terms {
    pub(crate) fn new() -> Terms {
        static ARENAS: AtomicUsize = AtomicUsize::new(0);
        let mut terms = Terms {
            id: ARENAS.fetch_add(1, Ordering::Relaxed),
            rewrites: None,
            has_quantifiers: false,
            nodes: Vec::new(),
            args: Vec::new(),
            table: HashTable::new(),
            shapes: IndexSet::default(),
        };
        terms.intern(Op::Bool(false), Sort::Bool, &[]);
        terms.intern(Op::Bool(true), Sort::Bool, &[]);
        for value in -SMALL..=SMALL {
            terms.intern(Op::Int(value.into()), Sort::Int, &[]);
        }
        terms
    }

    pub(crate) fn id(&self) -> usize {
        self.id
    }

    /// The term exactly as given, with no rewriting.
    pub(super) fn intern(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        let is_it =
            |term: Term| *self.op(term) == op && self.sort(term) == sort && self.args(term) == args;
        let term = Term(self.nodes.len() as u32);
        match args.iter().max().map(|newest| (newest, self.nodes[newest.0 as usize].parent)) {
            Some((newest, None)) => self.nodes[newest.0 as usize].parent = NonZeroU32::new(term.0),
            Some((_, Some(parent))) if is_it(Term(parent.get())) => return Term(parent.get()),
            _ => {
                let hash = FxBuildHasher.hash_one((&op, args)) as u32;
                let same = |&(other, term): &(u32, Term)| other == hash && is_it(term);
                if let Some(&(_, known)) = self.table.find(spread(hash), same) {
                    return known;
                }
                self.table.insert_unique(spread(hash), (hash, term), |&(hash, _)| spread(hash));
            }
        }
        let (first_arg, arg_count) = (self.args.len() as u32, args.len() as u32);
        self.nodes.push(Node { op, sort, first_arg, arg_count, parent: None });
        self.args.extend_from_slice(args);
        term
    }

    pub(crate) fn op(&self, term: Term) -> &Op {
        &self.nodes[term.0 as usize].op
    }

    pub(crate) fn sort(&self, term: Term) -> Sort {
        self.nodes[term.0 as usize].sort
    }

    pub(crate) fn args(&self, term: Term) -> &[Term] {
        let node = &self.nodes[term.0 as usize];
        &self.args[node.first_arg as usize..][..node.arg_count as usize]
    }

    /// The arguments, if the term is an `op` of `N` of them.
    pub(crate) fn matches<const N: usize>(&self, term: Term, op: &Op) -> Option<[Term; N]> {
        if self.op(term) == op { self.args(term).try_into().ok() } else { None }
    }

    pub(crate) fn constant(&self, term: Term) -> Option<&Int> {
        match self.op(term) {
            Op::Int(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn as_symbol(&self, term: Term) -> Option<Symbol> {
        match self.op(term) {
            Op::Symbol(symbol) => Some(*symbol),
            _ => None,
        }
    }

    pub(crate) fn int(&mut self, value: impl Into<Int>) -> Term {
        let value = value.into();
        match value.to_i64() {
            Some(small @ -16..=SMALL) => Term((2 + SMALL + small) as u32),
            _ => self.intern(Op::Int(value), Sort::Int, &[]),
        }
    }

    pub(crate) fn symbol(&mut self, symbol: Symbol, sort: Sort) -> Term {
        self.intern(Op::Symbol(symbol), sort, &[])
    }

    pub(crate) fn apply(&mut self, func: Func, sort: Sort, args: &[Term]) -> Term {
        self.has_quantifiers |= matches!(func, Func::Forall(_) | Func::Partial(_));
        self.intern(Op::Apply(func), sort, args)
    }

    /// Whether any term is a quantifier or a sum.
    pub(crate) fn has_quantifiers(&self) -> bool {
        self.has_quantifiers
    }

    /// The same function exactly for the same shape.
    pub(crate) fn streams(&mut self, shape: &[Term]) -> Func {
        let known = self.shapes.get_index_of(shape);
        Func::Streams(known.unwrap_or_else(|| self.shapes.insert_full(shape.to_vec()).0) as u32)
    }
}
