//! The grammar's actions. No tree deeper than the limit is ever built, so none is ever dropped.

use super::ast::{
    Assign, BinaryOp, Block, DefinitionKind, Expr, ExprKind, Ident, Name, Place, Quantified,
    Quantifier, Spanned, StmtKind,
};
use super::parsed::{Body, Header, ScenarioFile};
use super::wording::count;
use crate::lang::budget::MAX_NESTING;
use crate::lang::diagnostic::{Diagnostic, MAX_ERRORS};
use crate::lang::source::{FileId, Span};

/// A node and its nesting. Blocks and expressions count apart.
pub(crate) struct Deep<T> {
    pub(crate) node: T,
    depth: u32,
}

impl<T> Deep<T> {
    pub(crate) fn leaf(node: T) -> Deep<T> {
        Deep { node, depth: 0 }
    }

    pub(crate) fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Deep<U> {
        Deep { node: wrap(self.node), depth: self.depth }
    }

    pub(crate) fn with<U>(mut self, part: Deep<U>, add: impl FnOnce(&mut T, U)) -> Deep<T> {
        add(&mut self.node, part.node);
        Deep { node: self.node, depth: self.depth.max(part.depth) }
    }
}

/// A statement with no block.
pub(crate) fn simple(statement: StmtKind) -> Box<Deep<StmtKind>> {
    Box::new(Deep::leaf(statement))
}

/// A place whose indices are still being read.
pub(crate) type Access = Deep<(Ident, Vec<Expr>)>;
/// `name in low..high`.
pub(crate) type Binder = Deep<(Ident, Expr, Expr)>;

/// A node, or the error that ends parsing.
type Nested<T> = Result<Deep<Spanned<T>>, Box<Diagnostic>>;

pub(crate) struct Builder<'a> {
    file: FileId,
    pub(super) text: &'a str,
    pub(super) holes: Vec<Span>,
    /// Mistakes that do not stop the parser.
    pub(super) errors: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(file: FileId, text: &'a str) -> Builder<'a> {
        Builder { file, text, holes: Vec::new(), errors: Vec::new() }
    }

    pub(super) fn report(&mut self, error: impl FnOnce() -> Diagnostic) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(error());
        }
    }

    pub(super) fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file, start, end }
    }

    pub(crate) fn at<T>(&self, start: u32, node: T, end: u32) -> Spanned<T> {
        Spanned { node, span: self.span(start, end) }
    }

    pub(crate) fn ident(&self, start: u32, end: u32) -> Ident {
        self.at(start, Name::new(&self.text[start as usize..end as usize]), end)
    }

    /// A node one level above its deepest part.
    pub(crate) fn nest<T>(&self, start: u32, parts: Deep<T>, end: u32) -> Nested<T> {
        if parts.depth as usize >= MAX_NESTING {
            return Err(Box::new(too_deep(self.span(start, start))));
        }
        Ok(Deep { node: self.at(start, parts.node, end), depth: parts.depth + 1 })
    }

    pub(crate) fn binary(
        &self,
        start: u32,
        left: Deep<Expr>,
        op: BinaryOp,
        right: Deep<Expr>,
        end: u32,
    ) -> Nested<ExprKind> {
        let depth = left.depth.max(right.depth);
        let node = ExprKind::Binary(op, Box::new(left.node), Box::new(right.node));
        self.nest(start, Deep { node, depth }, end)
    }

    pub(crate) fn conditional(
        &self,
        start: u32,
        parts: [Deep<Expr>; 3],
        end: u32,
    ) -> Nested<ExprKind> {
        let depth = parts.iter().fold(0, |depth, part| part.depth.max(depth));
        let [cond, then, otherwise] = parts.map(|part| Box::new(part.node));
        self.nest(start, Deep { node: ExprKind::Conditional(cond, then, otherwise), depth }, end)
    }

    /// The name of the array behind a field.
    pub(crate) fn field(&self, dot: u32, name: &Ident) -> Ident {
        self.at(dot, format!(".{}", name.node).into(), name.span.end)
    }

    /// Nests one quantifier for each name, the first outermost.
    pub(crate) fn quantified(
        &self,
        start: u32,
        quantifier: Quantifier,
        binders: Vec<Binder>,
        body: Deep<Expr>,
        end: u32,
    ) -> Nested<ExprKind> {
        binders.into_iter().try_rfold(body, |body, binder| {
            let (depth, (name, low, high)) = (body.depth.max(binder.depth), binder.node);
            let parts = Quantified { quantifier, name, low, high, body: body.node };
            self.nest(start, Deep { node: ExprKind::Quantified(Box::new(parts)), depth }, end)
        })
    }

    pub(crate) fn binder(name: Ident, low: Deep<Expr>, high: Deep<Expr>) -> Binder {
        Deep { depth: low.depth.max(high.depth), node: (name, low.node, high.node) }
    }

    pub(crate) fn hole(&mut self, start: u32, end: u32) -> StmtKind {
        self.holes.push(self.span(start, end));
        StmtKind::Hole
    }

    pub(crate) fn simultaneous(
        &mut self,
        first: Place,
        rest: Vec<Place>,
        values: Vec<Expr>,
    ) -> Assign {
        let places = rest.len() + 1;
        if let Some(last) = values.last()
            && values.len() != places
        {
            self.report(|| {
                let given = count(values.len(), "value");
                Diagnostic::new(format!("this assigns {given} to {places} places"))
                    .label(first.name.span.to(last.span), "give one value for each place")
            });
        }
        Assign::Simultaneous(std::iter::once(first).chain(rest).zip(values).collect())
    }

    pub(crate) fn branch(
        cond: Expr,
        then: Deep<Block>,
        otherwise: Option<Deep<Block>>,
    ) -> Deep<StmtKind> {
        let depth = then.depth.max(otherwise.as_ref().map_or(0, |block| block.depth));
        let otherwise = otherwise.map(|block| block.node);
        Deep { node: StmtKind::If { cond, then: then.node, otherwise }, depth }
    }

    pub(crate) fn else_if(
        &self,
        start: u32,
        chained: Deep<StmtKind>,
        end: u32,
    ) -> Nested<Vec<Spanned<StmtKind>>> {
        self.nest(start, chained.map(|chained| vec![self.at(start, chained, end)]), end)
    }

    pub(crate) fn block(
        &mut self,
        start: u32,
        body: Deep<Body>,
        end: u32,
    ) -> Nested<Vec<Spanned<StmtKind>>> {
        for header in &body.node.headers {
            self.misplaced(header, "inside a block", "move it to the top of the program");
        }
        let mut statements = body.map(|body| body.statements);
        statements.node.shrink_to_fit();
        self.nest(start, statements, end)
    }

    pub(crate) fn push_statement(
        &self,
        body: Deep<Body>,
        start: u32,
        statement: Deep<StmtKind>,
        end: u32,
    ) -> Deep<Body> {
        // A `;` after a procedure's `}` is no statement, so more definitions can follow.
        let last = body.node.headers.last().filter(|_| body.node.statements.is_empty());
        if last.is_some_and(|last| matches!(last.node, Header::Define(DefinitionKind::Proc { .. })))
            && &self.text[start as usize..end as usize] == ";"
        {
            return body;
        }
        body.with(statement, |body, statement| body.statements.push(self.at(start, statement, end)))
    }

    pub(crate) fn push_header(
        &mut self,
        mut body: Deep<Body>,
        header: Spanned<Header>,
    ) -> Deep<Body> {
        if body.node.statements.is_empty() {
            body.node.headers.push(header);
        } else {
            self.misplaced(&header, "after a statement", "move it to the top of the program");
        }
        body
    }

    pub(crate) fn push_shared_header(
        &mut self,
        mut file: ScenarioFile,
        header: Spanned<Header>,
    ) -> ScenarioFile {
        if file.sections.is_empty() {
            file.headers.push(header);
        } else {
            self.misplaced(&header, "after a section", "move it above the first section");
        }
        file
    }

    fn misplaced(&mut self, header: &Spanned<Header>, place: &str, fix: &str) {
        let what = match header.node {
            Header::Observe(_) => "an `observe` line",
            Header::Requires(_) => "a `requires` line",
            Header::Define(_) => "a definition",
        };
        self.report(|| {
            let error =
                Diagnostic::new(format!("{what} cannot stand {place}")).label(header.span, fix);
            match header.node {
                Header::Requires(_) => error.note("`assume` says the same among the statements"),
                _ => error,
            }
        });
    }
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(format!("nesting is deeper than the limit of {MAX_NESTING}"))
        .label(span, "this is nested too deeply")
        .note("blocks, parentheses, and chains of operators or of `else if` all count")
        .note("split it into several statements")
}
