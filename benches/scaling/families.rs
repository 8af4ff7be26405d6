//! The generated scenarios. A's edits feed `p`, B's feed `q`, and shared code feeds both through `s`.
//!
//! `p` and `q` are only ever added to, so a slip anywhere reaches an output.

use clap::ValueEnum;

use crate::Merge;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Family {
    /// A chain of nested `if`s that update counters, with three edits by each variant.
    Branches,
    /// The same chain, with an edit by each variant in every block.
    BranchesDense,
    /// A chain of loops over arrays, a tenth of them edited.
    Loops,
    /// Straight-line code with an edit every five lines.
    Holes,
    /// The same three statements over and over, which is hard on a diff. An edit every 100 lines.
    Repeats,
    /// As loops, but the merge spells each change in its own way.
    Respelled,
    /// Nested loops, with respelled edits at the bottom.
    Nested,
    /// Many variables, all of them updated in one loop with respelled edits.
    Wide,
}

impl Family {
    pub fn sizes(self) -> &'static [usize] {
        match self {
            Family::Nested => &[2, 5, 10, 20],
            Family::Wide => &[20, 200, 2_000, 20_000],
            _ => &[100, 1_000, 10_000, 100_000],
        }
    }

    /// What a size counts.
    pub fn unit(self) -> &'static str {
        match self {
            Family::Nested => "depth",
            Family::Wide => "variables",
            _ => "lines",
        }
    }

    /// Base, A, B and the merge.
    pub fn generate(self, size: usize, merge: Merge) -> [String; 4] {
        let mut versions = Versions::default();
        versions.shared("s := 0;\np := 0;\nq := 0;");
        match self {
            Family::Branches => versions.branches(size, 3),
            Family::BranchesDense => versions.branches(size, usize::MAX),
            Family::Loops => versions.loops(size, false),
            Family::Holes => versions.holes(size),
            Family::Repeats => versions.repeats(size),
            Family::Respelled => versions.loops(size, true),
            Family::Nested => versions.nested(size),
            Family::Wide => versions.wide(size),
        }
        versions.shared("out[0] := p + s;\nout[1] := q + s;");
        if merge == Merge::Broken {
            let middle = versions.edits_of_a[versions.edits_of_a.len() / 2];
            versions.texts[3].insert_str(middle, "p := p + (7 * key + 3 == 70311);\n");
        }
        versions.texts
    }
}

#[derive(Default)]
struct Versions {
    texts: [String; 4],
    /// Where each of A's edits starts in the merge. The broken twin slips at the middle one.
    edits_of_a: Vec<usize>,
}

impl Versions {
    fn push(&mut self, lines: [&str; 4]) {
        for (text, line) in self.texts.iter_mut().zip(lines) {
            text.push_str(line);
            text.push('\n');
        }
    }

    fn shared(&mut self, line: &str) {
        self.push([line; 4]);
    }

    /// Adds `x` to `p`. A's edit adds it only when it is positive.
    fn feed_p(&mut self, x: &str, edited: bool, respelled: bool) {
        let old = format!("p := p + {x};");
        if !edited {
            return self.shared(&old);
        }
        let new = format!("p := p + ({x} > 0 ? {x} : 0);");
        let other_spelling = format!("if ({x} >= 1) {{ p += {x}; }}");
        self.edits_of_a.push(self.texts[3].len());
        self.push([&old, &new, &old, if respelled { &other_spelling } else { &new }]);
    }

    /// Adds `x` to `q`. B's edit caps it at `s`.
    fn feed_q(&mut self, x: &str, edited: bool, respelled: bool) {
        let old = format!("q := q + {x};");
        if !edited {
            return self.shared(&old);
        }
        let new = format!("q := q + ({x} < s ? {x} : s);");
        let other_spelling = format!("q += s - (s > {x} ? s - {x} : 0);");
        self.push([&old, &old, &new, if respelled { &other_spelling } else { &new }]);
    }

    fn branches(&mut self, lines: usize, edits: usize) {
        let blocks = lines.div_ceil(10).max(1);
        let gap = blocks.div_ceil(edits);
        for k in 0..blocks {
            self.shared(&format!("if (v[{k}] > 0) {{\ns := s + 1;\nif (w[{k}] < s) {{"));
            self.feed_p(&format!("w[{k}]"), k % gap == 0, false);
            self.shared("} else {");
            self.feed_q(&format!("v[{k}]"), k % gap == gap / 2, false);
            self.shared(&format!("}}\n}} else {{\ns := s - w[{k}];\n}}"));
        }
    }

    fn loops(&mut self, lines: usize, respelled: bool) {
        for k in 0..lines.div_ceil(8).max(2) {
            self.shared(&format!("for (i := 0; i < n; i++) {{\ns := s + v[i + {k}];"));
            self.shared(&format!("if (w[i] > s) {{\nt[i] := s - {k};\n}}"));
            self.feed_p("t[i]", k % 20 == 1, respelled);
            self.feed_q("w[i]", k % 20 == 11, respelled);
            self.shared("}");
        }
    }

    fn holes(&mut self, lines: usize) {
        for k in 0..lines.div_ceil(5).max(2) {
            self.shared(&format!("s := s + v[{k}];\nh := mix(h, s);\nt[{k}] := h - s;"));
            self.feed_p(&format!("t[{k}]"), k % 2 == 0, false);
            self.feed_q("h", k % 2 == 1, false);
        }
    }

    fn repeats(&mut self, lines: usize) {
        for k in 0..lines.div_ceil(3).max(2) {
            self.shared("s := next(s);");
            self.feed_p("s", k % 66 == 1, false);
            self.feed_q("step", k % 66 == 32, false);
        }
    }

    fn nested(&mut self, depth: usize) {
        for k in 0..depth {
            self.shared(&format!("for (i{k} := 0; i{k} < n{k}; i{k}++) {{\ns := s + v[i{k}];"));
        }
        self.feed_p("v[s]", true, true);
        self.feed_q("w[s]", true, true);
        (0..depth).for_each(|_| self.shared("}"));
    }

    fn wide(&mut self, variables: usize) {
        (0..variables).for_each(|k| self.shared(&format!("x{k} := v[{k}];")));
        self.shared("for (i := 0; i < n; i++) {");
        (0..variables).for_each(|k| self.shared(&format!("x{k} := x{k} + w[i + {k}];")));
        self.feed_p("x0", true, true);
        self.feed_q(&format!("x{}", variables / 2), true, true);
        self.shared("}");
        (0..variables).for_each(|k| self.shared(&format!("s := s + x{k};")));
    }
}
