//! The three-way merge line by line, which is the `diffy` crate's.

use diffy::{IncompleteHunkStyle, MergeOptions};
use imara_diff::{Algorithm, Diff, InternedInput};

/// Longer files are merged in pieces, because diffy's time is quadratic in the number of edits.
const PIECE_LINES: usize = 200;

/// The textual merge of base, A and B, or else the same with conflict markers.
pub(super) fn merge_lines(texts: [&str; 3]) -> Result<String, String> {
    let lines = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let [in_a, in_b] = [1, 2].map(|variant| origins(texts[variant], texts[0]));
    let mut cuts = vec![[0; 3]];
    // A piece ends at a line that all three have, so no cut falls inside a change.
    for (line, (a, b)) in in_a.into_iter().zip(in_b).enumerate() {
        if let (Some(a), Some(b)) = (a, b)
            && line >= cuts[cuts.len() - 1][0] + PIECE_LINES
        {
            cuts.push([line + 1, a + 1, b + 1]);
        }
    }
    cuts.push(lines.each_ref().map(Vec::len));

    let (mut merged, mut is_clean) = (String::new(), true);
    for piece in cuts.windows(2) {
        let [base, a, b] = [0, 1, 2].map(|v| lines[v][piece[0][v]..piece[1][v]].concat());
        let result = merger().merge(&base, &a, &b);
        is_clean &= result.is_ok();
        merged += &result.unwrap_or_else(|marked| marked);
    }
    if is_clean { Ok(merged) } else { Err(merged) }
}

/// The same for files that are not text.
pub(super) fn merge_bytes([base, a, b]: &[Vec<u8>; 3]) -> Result<Vec<u8>, Vec<u8>> {
    merger().merge_bytes(base, a, b)
}

fn merger() -> MergeOptions {
    let mut options = MergeOptions::new();
    options.set_incomplete_hunk_style(IncompleteHunkStyle::Git);
    options
}

/// For each line of `text`, the line of `source` that it matches.
pub(super) fn origins(source: &str, text: &str) -> Vec<Option<usize>> {
    let input = InternedInput::new(source, text);
    let diff = Diff::compute(Algorithm::Myers, &input);
    let mut kept = (0..input.before.len()).filter(|&at| !diff.is_removed(at as u32));
    let origin = |at| if diff.is_added(at) { None } else { kept.next() };
    (0..input.after.len() as u32).map(origin).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_merge_as_the_whole_does() {
        let file = |edited: &dyn Fn(usize) -> bool, mark: &str| -> String {
            let line =
                |n| if edited(n) { format!("{mark}\n{mark}{n}\n") } else { format!("{n}\n") };
            (0..3 * PIECE_LINES).map(line).collect()
        };
        let (base, a) = (file(&|_| false, ""), file(&|n| n % 8 == 0, "a"));
        for (b, is_clean) in [(file(&|n| n % 8 == 4, "b"), true), (file(&|n| n == 201, "b"), false)]
        {
            let merged = merge_lines([&base, &a, &b]);
            assert_eq!(merged.is_ok(), is_clean);
            assert_eq!(merged, merger().merge(&base, &a, &b));
        }
    }
}
