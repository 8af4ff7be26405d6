//! A base with conflict markers in it, which git gives a driver in two cases.
//!
//! When several merge bases conflict, the base is their unresolved merge. When rerere replays a
//! resolution, base is the conflict that it recorded, A the conflict now, and B the resolved file.

use similar::{MergeResolution, TextMerge};

use super::encoding::Encoding;
use super::textual::ranges;
use crate::lang::source::decode;

/// Stands for the line ends inside a conflict, which makes it one line. No decoded text has it.
const JOINT: char = '\0';

/// The three files with each of base's conflicts replaced, in all of them, by its resolution: the
/// one that both variants have, or that one has while the other keeps the conflict. `None` if base
/// has no conflict, or the variants resolve one differently.
pub(super) fn settled(files: &[Vec<u8>; 3]) -> Option<[Vec<u8>; 3]> {
    let folded = |version: usize| Some(with_conflicts_folded(&decode(&files[version]).ok()?));
    let base = folded(0).filter(|base| base.contains(JOINT))?;
    let texts = [base, folded(1)?, folded(2)?];
    let lines = texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut settled = [const { String::new() }; 3];
    for region in TextMerge::from_lines(&*texts[0], &*texts[1], &*texts[2]).regions() {
        let ranges = ranges(region);
        let part = |version: usize| lines[version][ranges[version].clone()].concat();
        let sources = match region.resolution() {
            _ if !part(0).contains(JOINT) => [0, 1, 2],
            MergeResolution::Conflict => return None,
            MergeResolution::Theirs => [2; 3],
            _ => [1; 3],
        };
        settled.iter_mut().zip(sources).for_each(|(text, source)| *text += &part(source));
    }
    Some([0, 1, 2].map(|version| {
        let text = settled[version].replace(JOINT, "\n");
        Encoding::merged([&files[version]; 3]).encode(&text)
    }))
}

/// Markers have any length, and conflicts nest when merge bases have several bases themselves.
fn with_conflicts_folded(text: &str) -> String {
    let (mut folded, mut depth) = (String::with_capacity(text.len()), 0_usize);
    for line in text.lines() {
        if line.starts_with("<<<") {
            depth += 1;
        } else if line.starts_with(">>>") {
            depth = depth.saturating_sub(1);
        }
        folded += line;
        folded.push(if depth > 0 { JOINT } else { '\n' });
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFLICT: &str = "<<<<<<<<< one\nr := 2;\n=========\nr := 3;\n>>>>>>>>> two\n";

    fn settle(texts: [String; 3]) -> Option<[String; 3]> {
        Some(settled(&texts.map(String::into_bytes))?.map(|file| String::from_utf8(file).unwrap()))
    }

    fn files(starts: [&str; 3]) -> [String; 3] {
        [0, 1, 2].map(|version| format!("{}skip;\nx := {version};\n", starts[version]))
    }

    #[test]
    fn a_resolution_that_both_have_goes_into_base() {
        let nested = format!("<<<<<<<\n{CONFLICT}=======\nr := 2;\n>>>>>>>\n");
        for conflict in [CONFLICT, &nested] {
            for kept in ["r := 2;\n", "r := 4;\n", ""] {
                assert_eq!(settle(files([conflict, kept, kept])), Some(files([kept; 3])));
            }
        }
    }

    #[test]
    fn a_resolution_that_one_has_goes_into_all() {
        let kept = "r := 4;\n";
        assert_eq!(settle(files([CONFLICT, CONFLICT, kept])), Some(files([kept; 3])));
        assert_eq!(settle(files([CONFLICT, kept, CONFLICT])), Some(files([kept; 3])));
    }

    #[test]
    fn different_resolutions_stay_a_conflict() {
        assert_eq!(settle(files([CONFLICT, "r := 2;\n", "r := 3;\n"])), None);
        assert_eq!(settle(files(["r := 1;\n", CONFLICT, "r := 3;\n"])), None);
    }
}
