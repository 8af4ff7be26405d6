//! The three-way merge line by line, which is the `similar` crate's, and git's conflict markers.

use std::ops::Range;

use similar::{MergeRegion, MergeResolution, TextMerge};

/// Stands between markers above a merge whose lines do not conflict.
const UNFINISHED: &str =
    "// The lines below merged without a conflict, but mergeproof did not accept the result.
// Check it, and then delete these two lines and the markers.
";

/// What a conflict shows: the values of git's `merge.conflictStyle`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConflictStyle {
    /// A's lines and B's, with those that they share at either end outside the markers.
    Merge,
    /// A's lines, base's and B's.
    #[default]
    Diff3,
    /// As `Merge`, with base's lines too.
    ZealousDiff3,
}

/// How conflict markers are written. Start from the default and assign to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Markers {
    /// The length of each marker.
    pub size: usize,
    /// What stands between the markers.
    pub style: ConflictStyle,
    /// The labels of base, A and B.
    pub labels: [String; 3],
}

impl Default for Markers {
    fn default() -> Markers {
        let labels = ["original", "ours", "theirs"].map(str::to_owned);
        Markers { size: 7, style: ConflictStyle::default(), labels }
    }
}

/// The merge of base, A and B, unless lines conflict.
pub(super) fn merge_lines([base, a, b]: [&str; 3]) -> Option<String> {
    let merge = TextMerge::from_lines(base, a, b);
    (!merge.is_conflicted()).then(|| merge.to_string())
}

/// The lines of base, A and B that a region of their merge covers.
pub(super) fn ranges(region: &MergeRegion) -> [Range<usize>; 3] {
    [region.base_range(), region.ours_range(), region.theirs_range()]
}

impl Markers {
    /// The merge of base, A and B with its conflicts marked. One that has none gets markers at the
    /// top, so that it cannot pass for finished.
    pub(super) fn merge(&self, [base, a, b]: [&[u8]; 3]) -> Vec<u8> {
        let (merge, mut file) = (TextMerge::from_lines(base, a, b), Vec::new());
        if !merge.is_conflicted() {
            self.conflict([&[], &[UNFINISHED.as_bytes()], &[]], &mut file);
        }
        for region in merge.regions() {
            let [base, a, b] = ranges(region);
            let base: Vec<_> = base.filter_map(|line| merge.base_line(line)).collect();
            let a: Vec<_> = a.filter_map(|line| merge.ours_line(line)).collect();
            let b: Vec<_> = b.filter_map(|line| merge.theirs_line(line)).collect();
            match region.resolution() {
                MergeResolution::Conflict => self.conflict([&base, &a, &b], &mut file),
                MergeResolution::Theirs => file.extend(b.concat()),
                _ => file.extend(a.concat()),
            }
        }
        file
    }

    fn conflict(&self, [base, a, b]: [&[&[u8]]; 3], file: &mut Vec<u8>) {
        let is_shared = |(a, b): &(&&[u8], &&[u8])| a == b && self.style != ConflictStyle::Diff3;
        let start = a.iter().zip(b).take_while(is_shared).count();
        let from_the_end = a[start..].iter().rev().zip(b[start..].iter().rev());
        let end = from_the_end.take_while(is_shared).count();

        file.extend(a[..start].concat());
        let mut section = |marker: &str, label: &str, lines: &[&[u8]]| {
            if file.last().is_some_and(|&last| last != b'\n') {
                file.push(b'\n');
            }
            let line = format!("{} {}", marker.repeat(self.size), label.replace(['\n', '\r'], " "));
            file.extend([line.trim_end().as_bytes(), b"\n", &lines.concat()].concat());
        };
        section("<", &self.labels[1], &a[start..a.len() - end]);
        if self.style != ConflictStyle::Merge {
            section("|", &self.labels[0], base);
        }
        section("=", "", &b[start..b.len() - end]);
        section(">", &self.labels[2], &a[a.len() - end..]);
    }
}
