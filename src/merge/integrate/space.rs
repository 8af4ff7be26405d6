//! The space of candidate merges: the variants' own text, with a choice wherever they changed it.

use std::ops::Range;

use crate::lang::version::Version;

/// Something that a variant did to base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub(crate) variant: Version,
    pub(crate) action: Action,
    /// In base for a removal, and otherwise in the variant.
    pub(crate) range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Addition,
    Removal,
    Change,
    /// The variant wrote a number. A candidate that leaves this out has the number given here.
    Number(i64),
}

#[derive(Clone, Debug)]
pub(super) enum Part {
    Text(String),
    Site(usize),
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
    pub(super) edits: Vec<Edit>,
    /// The sites in each hole of the three-way diff that has more than one.
    pub(super) holes: Vec<Range<usize>>,
    /// For code of base that one variant removes or replaces: where it starts in base, and the
    /// move that keeps it as well as its replacement.
    pub(super) retentions: Vec<(usize, Move)>,
}

/// A candidate as text.
#[derive(Debug, Default)]
pub(super) struct Spliced {
    pub(super) text: String,
    pub(super) left_out: Vec<usize>,
    /// How far the fillings are from the most natural ones.
    pub(super) oddness: usize,
}

impl Space {
    pub(super) fn add_site(&mut self, fillings: Vec<Filling>) -> Part {
        self.sites.push(fillings);
        Part::Site(self.sites.len() - 1)
    }

    pub(super) fn add_edit(
        &mut self,
        variant: Version,
        action: Action,
        range: Range<usize>,
    ) -> usize {
        self.edits.push(Edit { variant, action, range });
        self.edits.len() - 1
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
                let loss = |&edit: &usize| match variants.contains(&self.edits[edit].variant) {
                    true => 1,
                    false => -1,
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
        self.add_parts(&self.parts, candidate, &mut spliced);
        spliced
    }

    fn add_parts(&self, parts: &[Part], candidate: &Candidate, spliced: &mut Spliced) {
        for part in parts {
            match part {
                Part::Text(text) => spliced.text.push_str(text),
                Part::Site(site) => {
                    let chosen = usize::from(candidate[*site]);
                    let filling = &self.sites[*site][chosen];
                    spliced.oddness += chosen;
                    spliced.left_out.extend(&filling.left_out);
                    self.add_parts(&filling.parts, candidate, spliced);
                }
            }
        }
    }
}
