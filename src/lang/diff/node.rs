//! Numbers statements, so that the diff compares integers and hashes each subtree once.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::lang::budget::{Deadline, OutOfTime, Ticker};
use crate::lang::syntax::ast::{Expr, ForHeader, Stmt, StmtKind};
use crate::lang::syntax::parts::blocks;

/// What the diff knows of a statement.
#[derive(Debug)]
pub(crate) struct Node {
    /// Equal exactly when the statements are.
    pub(crate) id: u32,
    /// Equal exactly when the statements differ at most inside their blocks.
    pub(crate) header: u32,
    /// The number of statements, this one included.
    pub(crate) size: u32,
    /// A bit for the header of each statement inside, to estimate likeness in constant time.
    pub(crate) sketch: u64,
    pub(crate) bodies: Vec<Vec<Node>>,
}

/// A statement without the contents of its blocks.
#[derive(PartialEq, Eq, Hash)]
enum Header<'a> {
    Simple(&'a StmtKind),
    Block,
    If { cond: &'a Expr, has_else: bool },
    While(&'a Expr),
    DoWhile(&'a Expr),
    For(&'a ForHeader),
}

impl Header<'_> {
    fn of(stmt: &Stmt) -> Header<'_> {
        match &stmt.node {
            StmtKind::Block(_) => Header::Block,
            StmtKind::If { cond, otherwise, .. } => {
                Header::If { cond, has_else: otherwise.is_some() }
            }
            StmtKind::While { cond, .. } => Header::While(cond),
            StmtKind::DoWhile { cond, .. } => Header::DoWhile(cond),
            StmtKind::For { header, .. } => Header::For(header),
            simple => Header::Simple(simple),
        }
    }
}

pub(super) fn same_header(left: &Stmt, right: &Stmt) -> bool {
    Header::of(left) == Header::of(right)
}

/// A header with its hash, so that a growing table does not walk expressions again.
#[derive(PartialEq, Eq)]
struct Hashed<'a>(u64, Header<'a>);

impl Hash for Hashed<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0);
    }
}

/// Gives the same numbers to equal statements, across any number of programs.
pub(crate) struct Numbering<'a> {
    headers: FxHashMap<Hashed<'a>, u32>,
    /// Keyed by the header, then the length and the ids of each block.
    compounds: FxHashMap<Vec<u32>, u32>,
    ticker: Ticker,
}

impl<'a> Numbering<'a> {
    pub(crate) fn new(deadline: Deadline) -> Self {
        let (headers, compounds) = Default::default();
        Numbering { headers, compounds, ticker: deadline.ticker() }
    }

    pub(crate) fn nodes(&mut self, stmts: &'a [Stmt]) -> Result<Vec<Node>, OutOfTime> {
        let mut nodes = Vec::with_capacity(stmts.len());
        for stmt in stmts {
            nodes.push(self.node(stmt)?);
        }
        Ok(nodes)
    }

    fn node(&mut self, stmt: &'a Stmt) -> Result<Node, OutOfTime> {
        self.ticker.tick()?;
        let key = Header::of(stmt);
        let hash = std::hash::BuildHasher::hash_one(self.headers.hasher(), &key);
        let fresh = self.fresh();
        let header = *self.headers.entry(Hashed(hash, key)).or_insert(fresh);
        let mut node = Node { id: header, header, size: 1, sketch: 0, bodies: Vec::new() };
        if blocks(stmt).next().is_none() {
            return Ok(node);
        }
        let mut key = vec![header];
        node.bodies.reserve_exact(blocks(stmt).count());
        for block in blocks(stmt) {
            let body = self.nodes(block)?;
            key.push(body.len() as u32);
            for child in &body {
                key.push(child.id);
                node.size += child.size;
                node.sketch |= child.sketch | 1 << (child.header % 64);
            }
            node.bodies.push(body);
        }
        let fresh = self.fresh();
        node.id = *self.compounds.entry(key).or_insert(fresh);
        Ok(node)
    }

    fn fresh(&self) -> u32 {
        (self.headers.len() + self.compounds.len()) as u32
    }
}
