//! The space of candidate merges: the variants' own text, with a choice wherever they changed it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{Action, Clash, Edit, Reason};
use crate::lang::version::Version;

#[derive(Clone, Debug)]
pub(super) enum Part {
    Text(String),
    Site(usize),
    /// Where the comments go when the other variant's copy of this edit is left out, and the
    /// indentation there.
    CommentsFor(usize, String),
}

/// One way to fill a site.
#[derive(Clone, Debug, Default)]
pub(super) struct Filling {
    pub(super) parts: Vec<Part>,
    /// Positions in [`Space::edits`].
    pub(super) left_out: Vec<usize>,
}

impl Filling {
    pub(super) fn of(parts: Vec<Part>) -> Filling {
        Filling { parts, left_out: Vec::new() }
    }

    pub(super) fn text(text: String, left_out: &[usize]) -> Filling {
        Filling { parts: vec![Part::Text(text)], left_out: left_out.to_vec() }
    }
}

/// An edit, with what is needed to tell whether the other variant makes it too.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) edit: Edit,
    /// The new tokens, joined by spaces.
    pub(super) tokens: String,
    /// The comments that go with an addition.
    pub(super) comments: Vec<String>,
    /// Whether the other variant's edit of the same code was proved to mean the same.
    pub(super) has_equivalent: bool,
}

/// A filling that joins two edits of one statement. A proof vouches for that only if the outputs
/// depend on it, which shows when a variant's own text in its place is refuted.
#[derive(Debug)]
pub(super) struct Join {
    pub(super) site: usize,
    pub(super) filling: u8,
    /// The variants' own texts, and how many of them must be refuted.
    pub(super) own: Vec<String>,
    pub(super) to_refute: usize,
    pub(super) clash: Clash,
}

/// The filling chosen for each site.
pub(super) type Candidate = Vec<u8>;

/// A step from one candidate to another.
#[derive(Clone, Debug)]
pub(super) enum Move {
    Fill {
        site: usize,
        filling: u8,
    },
    /// Takes the edits of these variants in these sites, and no others.
    Take {
        sites: Range<usize>,
        variants: &'static [Version],
    },
}

#[derive(Debug, Default)]
pub(super) struct Space {
    pub(super) parts: Vec<Part>,
    /// The fillings of each site, the most natural first.
    pub(super) sites: Vec<Vec<Filling>>,
    pub(super) edits: Vec<Entry>,
    pub(super) joins: Vec<Join>,
    /// The sites in each hole of the three-way diff that has more than one.
    pub(super) holes: Vec<Range<usize>>,
    /// For code of base that one variant removes or replaces: where it starts in base, and the
    /// move that keeps it as well as its replacement.
    pub(super) retentions: Vec<(usize, Move)>,
}

/// How far a space has been built.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) sites: usize,
    pub(super) edits: usize,
    pub(super) joins: usize,
    holes: usize,
    retentions: usize,
}

/// An edit that a candidate lacks.
#[derive(Debug)]
pub(super) struct Omission {
    pub(super) site: usize,
    pub(super) edit: usize,
    /// The reason, unless it has to be found by trying the edit.
    pub(super) reason: Option<Reason>,
}

/// A candidate as text.
#[derive(Debug, Default)]
pub(super) struct Spliced {
    pub(super) text: String,
    pub(super) omissions: Vec<Omission>,
    /// How far the fillings are from the most natural ones.
    pub(super) oddness: usize,
    /// Where the text of each site starts and ends.
    pub(super) places: FxHashMap<usize, Range<usize>>,
}

impl Spliced {
    /// The edits that are lost, and then those that are left out as duplicates.
    pub(super) fn loss(&self) -> [usize; 2] {
        let is_duplicate = |omission: &&Omission| omission.reason == Some(Reason::Duplicate);
        let duplicates = self.omissions.iter().filter(is_duplicate).count();
        [self.omissions.len() - duplicates, duplicates]
    }
}

impl Space {
    pub(super) fn add_site(&mut self, fillings: Vec<Filling>) -> Part {
        self.sites.push(fillings);
        Part::Site(self.sites.len() - 1)
    }

    pub(super) fn mark(&self) -> Mark {
        let (sites, edits, joins) = (self.sites.len(), self.edits.len(), self.joins.len());
        Mark { sites, edits, joins, holes: self.holes.len(), retentions: self.retentions.len() }
    }

    /// Forgets all that was added since the mark.
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.sites.truncate(mark.sites);
        self.edits.truncate(mark.edits);
        self.joins.truncate(mark.joins);
        self.holes.truncate(mark.holes);
        self.retentions.truncate(mark.retentions);
    }

    /// The candidate that takes the most natural filling everywhere.
    pub(super) fn first(&self) -> Candidate {
        vec![0; self.sites.len()]
    }

    /// The candidate with the edits of one variant only.
    pub(super) fn only(&self, variants: &'static [Version]) -> Candidate {
        self.after(self.first(), &Move::Take { sites: 0..self.sites.len(), variants })
    }

    /// Whole holes come before the finer choices inside them.
    pub(super) fn moves(&self) -> Vec<Move> {
        let takings: [&[Version]; 4] =
            [&[Version::A, Version::B], &[Version::A], &[Version::B], &[]];
        let whole = self.holes.iter().flat_map(|sites| {
            takings.map(|variants| Move::Take { sites: sites.clone(), variants })
        });
        let fine = self.sites.iter().enumerate().flat_map(|(site, fillings)| {
            (0..fillings.len() as u8).map(move |filling| Move::Fill { site, filling })
        });
        whole.chain(fine).collect()
    }

    pub(super) fn after(&self, mut candidate: Candidate, step: &Move) -> Candidate {
        match step {
            Move::Fill { site, filling } => candidate[*site] = *filling,
            Move::Take { sites, variants } => {
                let loss = |&at: &usize| {
                    if variants.contains(&self.edits[at].edit.variant) { 1 } else { -1 }
                };
                for site in sites.clone() {
                    let fillings = self.sites[site].iter().zip(0..);
                    let best =
                        fillings.min_by_key(|(f, _)| f.left_out.iter().map(loss).sum::<i32>());
                    candidate[site] = best.map_or(0, |(_, filling)| filling);
                }
            }
        }
        candidate
    }

    pub(super) fn splice(&self, candidate: &Candidate) -> Spliced {
        let mut spliced = Spliced::default();
        self.add_parts(&self.parts, candidate, &FxHashMap::default(), &mut spliced);
        let duplicates = self.explain(&mut spliced.omissions);
        if duplicates.values().any(|&copy| !self.edits[copy].comments.is_empty()) {
            let mut commented = Spliced::default();
            self.add_parts(&self.parts, candidate, &duplicates, &mut commented);
            spliced = Spliced { omissions: spliced.omissions, ..commented };
        }
        spliced
    }

    /// Fills in the reasons that are plain. Gives the copy that is left out for each edit kept.
    fn explain(&self, omissions: &mut [Omission]) -> FxHashMap<usize, usize> {
        let left_out: FxHashSet<usize> = omissions.iter().map(|omission| omission.edit).collect();
        let mut kept = FxHashMap::<_, Vec<usize>>::default();
        for (at, entry) in self.edits.iter().enumerate().filter(|(at, _)| !left_out.contains(at)) {
            kept.entry((entry.edit.variant == Version::A, &entry.tokens)).or_default().push(at);
        }
        let mut duplicates = FxHashMap::default();
        for omission in omissions {
            let Entry { edit, tokens, has_equivalent, .. } = &self.edits[omission.edit];
            if *has_equivalent {
                omission.reason = Some(Reason::Equivalent);
            } else if edit.action == Action::Addition
                && let Some(twin) =
                    kept.get_mut(&(edit.variant != Version::A, tokens)).and_then(Vec::pop)
            {
                duplicates.insert(twin, omission.edit);
                omission.reason = Some(Reason::Duplicate);
            }
        }
        duplicates
    }

    fn add_parts(
        &self,
        parts: &[Part],
        candidate: &Candidate,
        duplicates: &FxHashMap<usize, usize>,
        spliced: &mut Spliced,
    ) {
        for part in parts {
            match part {
                Part::Text(text) => spliced.text.push_str(text),
                Part::CommentsFor(edit, indent) => {
                    let copy = duplicates.get(edit).map(|&copy| &self.edits[copy].comments);
                    let own = &self.edits[*edit].comments;
                    for comment in copy.into_iter().flatten().filter(|each| !own.contains(each)) {
                        spliced.text.extend([indent, comment, "\n"]);
                    }
                }
                &Part::Site(site) => {
                    let (chosen, start) = (usize::from(candidate[site]), spliced.text.len());
                    let Filling { parts, left_out } = &self.sites[site][chosen];
                    spliced.oddness += chosen;
                    let omission = |&edit| Omission { site, edit, reason: None };
                    spliced.omissions.extend(left_out.iter().map(omission));
                    self.add_parts(parts, candidate, duplicates, spliced);
                    spliced.places.insert(site, start..spliced.text.len());
                }
            }
        }
    }
}
