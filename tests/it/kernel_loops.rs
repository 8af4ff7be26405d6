//! The rules that align and reorder trips, each beside a twin for each of its side conditions.

use mergeproof::certificate::Certificate;
use mergeproof::kernel::Kernel;
use mergeproof::program::Program;
use mergeproof::scenario::Scenario;

use crate::kernel::{SUM, answer, checked, settings};

const LOCKSTEP: &str = "define i@merge := i@base; define j@merge := j@base;
    define array out@merge := out@base;";

fn by_rows(work: &str) -> String {
    format!("for (i := 0; i < n; i++) {{ for (j := 0; j < m; j++) {{ {work} }} }}")
}

fn by_columns(work: &str) -> String {
    format!("for (j := 0; j < m; j++) {{ for (i := 0; i < n; i++) {{ {work} }} }}")
}

/// The verdict on a nest against its interchange, with `before` and `after` around both.
fn interchanged(before: &str, work: &str, after: &str) -> String {
    let [base, merge] =
        [by_rows, by_columns].map(|nest| format!("{before} {} {after}", nest(work)));
    let body = format!(
        "interchange base#1; slice; product {{
            loops base#2, merge#1 {{
                invariant n <= 0 ? out@merge[k@all] == out@base[k@all]
                    : j@merge == j@base && out@merge[k@all] == out@base[k@all];
            }}
            loops base#1, merge#2 {{ {LOCKSTEP} }}
        }}"
    );
    checked(&base, &merge, &body)
}

/// The verdict on the step alone, since the two versions are the same afterwards.
fn step(code: &str, rule: &str) -> String {
    checked(code, code, &format!("{rule} base#1; {rule} merge#1; identical;"))
}

#[test]
fn a_nest_is_interchanged_only_if_the_points_that_change_places_commute() {
    for (work, expected) in [
        ("out[i + j] := f(i, j);", "Commutation"),
        ("out[i + j] += f(i, j);", "Proved"),
        ("out[x] := 2 * out[x] + f(i, j);", "Commutation"),
        ("t := f(i, j); out[j] += t;", "Proved"),
        ("out[j] += t; t := f(i, j);", "Commutation"),
    ] {
        assert_eq!(interchanged("", work, ""), expected, "{work}");
    }
    for (work, expected) in [
        ("g[i][j] := f(i, j);", "Proved"),
        ("g[i][j] := g[i - 1][j] + g[i][j - 1];", "Proved"),
        ("g[i][j] := g[i - 1][j + 1];", "Commutation"),
    ] {
        let code = by_rows(work) + "out[0] := g[x][y];";
        assert_eq!(step(&code, "interchange"), expected, "{work}");
    }
}

#[test]
fn what_is_assumed_before_a_nest_may_make_its_points_commute() {
    let work = "out[4 * i + j] := f(i, j);";
    assert_eq!(interchanged("assume m <= 4;", work, ""), "Proved");
    assert_eq!(interchanged("assume m <= 5;", work, ""), "Commutation");
    assert_eq!(interchanged("if (x) { assume m <= 4; }", work, ""), "Commutation");
    let stale = format!("assume m <= 4; while (x > 0) {{ x--; m++; }} {}", by_rows(work));
    let body = "interchange base#2; interchange merge#2; identical;";
    assert_eq!(checked(&stale, &stale, body), "Commutation");
    let grows = format!("assume m <= 4; while (x > 0) {{ x--; {} m++; }}", by_rows(work));
    assert_eq!(checked(&grows, &grows, body), "Commutation");
}

#[test]
fn counters_and_temporaries_keep_their_final_values() {
    let work = "if (f(i, j)) { t := g(i, j); } out[j] += 1;";
    assert_eq!(interchanged("", work, ""), "Proved");
    for read in ["t", "i", "j"] {
        assert_eq!(
            interchanged("", work, &format!("out[-1] := {read};")),
            "Postcondition",
            "{read}"
        );
    }
}

#[test]
fn only_a_rectangle_of_counted_loops_is_interchanged() {
    let nest = by_rows("out[j] += 1;");
    assert_eq!(step(&nest, "interchange"), "Proved");
    for (old, new, expected) in [
        ("j < m", "j < i", "NotRectangular"),
        ("j := 0", "j := i", "NotRectangular"),
        ("for (j := 0; j < m", "e := i + 1; for (j := 0; j < e", "NotRectangular"),
        ("for (j := 0;", "j := 0; e := j; for (;", "NotRectangular"),
        ("j := 0", "", "NotCounted"),
        ("j := 0", "j := j - m", "NotCounted"),
        ("j < m", "j < out[0]", "NotCounted"),
        ("i < n", "i < n + j", "NotCounted"),
        ("j++", "j += i + 1", "NotCounted"),
        ("j++", "j := 2 * j + 1", "NotCounted"),
        ("+= 1;", "+= 1; i++;", "NotCounted"),
        ("+= 1;", "+= 1; m--;", "NotCounted"),
        ("+= 1;", "+= 1; if (x) { break; }", "NotCounted"),
        ("+= 1;", "+= 1; assume out[0] != 3;", "NotCounted"),
        ("+= 1;", "+= 1; while (x) { } y := 1;", "NotCounted"),
        ("for (j", "out[i] := 0; for (j", "NotCounted"),
        ("for (j", "x++; for (j", "NotCounted"),
        ("for (j", "i := 2; for (j", "NotCounted"),
        ("} }", "} out[i] := 0; }", "NotCounted"),
    ] {
        assert_eq!(step(&nest.replace(old, new), "interchange"), expected, "{new}");
    }
    assert_eq!(step(SUM, "interchange"), "NotRectangular");
    let late = "follow base#1 by 1; interchange base#1.2; identical;";
    assert_eq!(checked(&nest, &nest, late), "PermutedTooLate");
}

#[test]
fn the_copies_that_permutations_keep_are_bounded() {
    let code = format!("while (x > 0) {{ x--; {} }} {}", "y++;".repeat(100), by_rows("out[j]++;"));
    let body = format!(
        "peel base#1 by 1000; {} execute;",
        "interchange base#2; interchange base#3;".repeat(4)
    );
    assert_eq!(checked(&code, &code, &body), "TooLarge");
}

#[test]
fn two_loops_are_fused_only_if_the_trips_that_change_places_commute() {
    let code = "for (i := 0; i < n; i++) { t[i] := t[i - 1] + v[i]; }
        s := 1; for (i := 0; i < m; i++) { s := f(s, t[i]); } out[0] := s;";
    for (old, new, expected) in [
        ("t[i])", "t[i - 1])", "Proved"),
        ("t[i])", "t[i + 1])", "Commutation"),
        ("i := 0; i < m", "i := 1; i < m", "Commutation"),
        ("i < m; i++", "i < m; i += 2", "Commutation"),
        ("t[i]); }", "t[i]); t[i] := 0; }", "Commutation"),
        ("+ v[i]", "+ s", "NotIndependent"),
        ("s := 1", "s := t[0]", "NotIndependent"),
        ("s := 1", "s := i", "NotIndependent"),
        ("s := 1", "n := 1", "NotIndependent"),
        ("i := 0; i < m", "; i < m", "NotIndependent"),
        ("i := 0; i < m; i++", "j := 0; j < m; j++", "NotIndependent"),
        ("i < m", "i < t[0]", "NotCounted"),
        ("s := f(s, t[i]);", "n--;", "NotCounted"),
        ("s := 1", "t[0] := 1", "NothingToJoin"),
    ] {
        assert_eq!(step(&code.replace(old, new), "fuse"), expected, "{new}");
    }
}

#[test]
fn a_join_takes_along_only_statements_that_end_and_feed_nothing_later() {
    let code = "while (i < n) { i++; } r := i; i := 0; while (i < m) { i++; } out[0] := r - i;";
    for (old, new, expected) in [
        ("r := i;", "if (i > 3) { r := i; } else { t[i] := 1; }", "Proved"),
        ("r := i;", "assume i > 3;", "NotIndependent"),
        ("r := i;", &"r += i;".repeat(9), "NotIndependent"),
        ("i < m", "i < r", "NotIndependent"),
        ("{ i++; } out", "{ i++; r := 0; } out", "Proved"),
    ] {
        assert_eq!(step(&code.replace(old, new), "join"), expected, "{new}");
    }
    let body = "join merge#1; product { loops merge#1 {
        invariant _i_copy1@merge == i@merge && 0 <= i@merge && i@merge <= n;
    } }";
    let twice = format!("assume n == m && n >= 0; i := 0; {code}");
    assert_eq!(checked("out[0] := 0;", &twice, body), "Proved");
    assert_eq!(
        checked("out[0] := 0;", &twice.replace("r := i", "r := 0 - i"), body),
        "Postcondition"
    );
}

#[test]
fn joins_that_copy_each_others_copies_are_bounded() {
    let count = |at: usize| format!("for (i{at} := 0; i{at} < n; i{at}++) {{ s{at}++; }}");
    let code = (1..30).fold(count(0), |code, at| format!("if (c{at}) {{ {code} {} }}", count(at)));
    let code = code + "out[0] := 1;";
    assert_eq!(checked(&code, &code, &("join base#1;".repeat(29) + "execute;")), "TooLarge");
}

#[test]
fn a_quantifier_is_known_wherever_it_stands() {
    let all = "(forall k in 0..n :: v[k] > 0)";
    for (claim, old, new) in [
        ("!ALL || n <= 2 || v[2] > 0", "n <= 2", "n < 2"),
        ("ALL || n > 0", "n > 0", "n > 1"),
        ("(ALL ? v[0] : 1) > 0 || n <= 0", "n <= 0", "n < 0"),
        ("ALL == (forall j in 1..n + 1 :: v[j - 1] >= 1)", "n + 1", "n"),
    ] {
        let answers = [claim, &claim.replace(old, new)].map(|claim| {
            checked(
                "out[0] := 1;",
                &format!("out[0] := {};", claim.replace("ALL", all)),
                "execute;",
            )
        });
        assert_eq!(answers, ["Proved", "Postcondition"], "{claim}");
    }
}

#[test]
fn a_chase_makes_only_trips_that_its_loop_would_make() {
    let base = "for (i := 0; i < n; i++) { h := f(h, i); } out[0] := h;";
    let merge = "for (i := 0; i + 1 < n; i += 2) { h := f(f(h, i), i + 1); }
        if (i < n) { h := f(h, i); } out[0] := h;";
    let body = "product {
        loops merge#1 {
            chase base#1 by 2 while i@base < i@merge;
            define i@base := i@merge; define h@base := h@merge;
        }
        loops base#1 { chase base#1 by 1 while true; invariant false; }
    }";
    assert_eq!(checked(base, merge, body), "Proved");
    assert_eq!(checked(base, &merge.replace("i + 1 < n", "i < n"), body), "Consecution");
    assert_eq!(checked(&base.replace("i := 0", "i := 1"), merge, body), "Initiation");
    for (old, new, expected) in [
        ("by 2", "by 1", "Consecution"),
        ("by 1", "by 0", "Initiation"),
        ("i@base < i@merge", "i@base < i@old_merge", "GhostInSchedule"),
        ("by 2", "by 4000000", "TooLarge"),
        ("loops base#1 { chase base#1 by 1 while true; invariant false; }", "", "NotNext"),
    ] {
        assert_eq!(checked(base, merge, &body.replace(old, new)), expected, "{new}");
    }
}

#[test]
fn only_the_next_loop_of_a_version_that_waits_can_chase() {
    let (two, nest) = (format!("{SUM} {SUM}"), by_rows("out[j] += 1;"));
    let chase = |name| format!("{{ chase {name} by 1 while true; }}");
    for (base, pairings, expected) in [
        (&two, format!("loops merge#1 {} loops base#1; loops base#2;", chase("base#2")), "NotNext"),
        (&two, format!("loops base#1; loops merge#1 {}", chase("base#1")), "NotNext"),
        (&two, format!("loops base#1, merge#1; loops merge#2 {}", chase("base#1")), "NotNext"),
        (&nest, format!("loops base#1; loops base#2 {}", chase("base#1")), "NotNext"),
        (&nest, format!("loops merge#1 {} loops base#1;", chase("base#1")), "ChasesANest"),
    ] {
        assert_eq!(
            checked(base, &nest, &format!("product {{ {pairings} }}")),
            expected,
            "{pairings}"
        );
    }
}

#[test]
fn a_sum_adds_up_its_range_and_no_more() {
    let merge = "s := 0; for (i := n; i > 0; i--) { s += v[i - 1]; } out[0] := s;";
    let body = "product {
        loops base#1 { invariant s@base == sum@all(k, 0, i@base, v[k]) && i@base <= n; }
        loops merge#1 { invariant s@merge == sum@all(k, i@merge, n, v[k]) && i@merge >= 0; }
    }";
    assert_eq!(checked(SUM, merge, body), "Proved");
    let negated = body.replace("sum@all(k, i@merge, n,", "-sum@all(k, n, i@merge,");
    assert_eq!(checked(SUM, merge, &negated), "Proved");
    assert_eq!(checked(SUM, &merge.replace("i - 1", "i"), body), "Consecution");
    let [merge_w, body_w] = [merge, body]
        .map(|text| text.replace("v[i - 1]", "w[i - 1]").replace("n, v[k]", "n, w[k]"));
    assert_eq!(checked(SUM, &merge_w, &body_w), "Postcondition");
    let short = body.replace("i@merge >= 0", "i@merge >= 1");
    assert_eq!(checked(SUM, &merge.replace("i > 0", "i > 1"), &short), "Postcondition");
}

#[test]
fn a_sum_grows_with_its_range_only_where_no_summand_is_negative() {
    let larger = |before: &str, summand: &str, relation: &str| {
        let merge = format!(
            "assume 0 <= m && m < n; {before}
             s := 0; for (i := 0; i < n; i++) {{ s += {}; }}
             t := 0; for (i := 0; i < m; i++) {{ t += {0}; }} out[0] := s {relation} t;",
            summand.replace('k', "i")
        );
        let body = format!(
            "product {{
                loops merge#1 {{ invariant s@merge == sum@all(k, 0, i@merge, {summand}) && i@merge <= n; }}
                loops merge#2 {{ invariant t@merge == sum@all(k, 0, i@merge, {summand}) && i@merge <= m; }}
            }}"
        );
        checked("out[0] := 1;", &merge, &body)
    };
    for (before, summand, relation, expected) in [
        ("", "v[k] * v[k]", ">=", "Proved"),
        ("", "v[k] * v[k]", ">", "Postcondition"),
        ("", "v[k] * w[k]", ">=", "Postcondition"),
        ("", "v[k]", ">=", "Postcondition"),
        ("assume forall j in m..n :: v[j] > 0;", "v[k]", ">", "Proved"),
        ("assume forall j in m..n - 1 :: v[j] > 0;", "v[k]", ">=", "Postcondition"),
        ("assume forall j in m + 1..n :: v[j] > 0;", "v[k]", ">=", "Postcondition"),
        ("assume forall j in m..n :: v[j] == -1;", "v[k]", "+ 1 >=", "Postcondition"),
    ] {
        assert_eq!(larger(before, summand, relation), expected, "{before} {summand} {relation}");
    }
}

#[test]
fn a_factor_has_its_value_only_in_the_case_that_gives_it() {
    let product = "out[0] := v[i * m];";
    for (case, value, expected) in [
        ("m == 1", "i", "Proved"),
        ("2 * m + 6 == 0", "-3 * i", "Proved"),
        ("m == 2", "i", "Postcondition"),
        ("m != 1", "i", "Postcondition"),
        ("m + k == 1", "i", "Postcondition"),
    ] {
        let merge = format!("out[0] := {case} ? v[{value}] : v[i * m];");
        assert_eq!(checked(product, &merge, "execute;"), expected, "{case}");
    }
}

#[test]
fn a_remainder_wraps_only_where_the_divisor_is_positive() {
    let base = "out[0] := (n > 0 ? n : 0) % m;";
    let merge = "j := 0; for (i := 0; i < n; i++) { j := j + 1 == m ? 0 : j + 1; } out[0] := j;";
    let body = "product { loops merge#1 { invariant j@merge == i@merge % m && i@merge <= n; } }";
    assert_eq!(checked(base, &format!("assume m > 0; {merge}"), body), "Proved");
    assert_ne!(checked(base, &format!("assume m != 0; {merge}"), body), "Proved");
}

/// The idle followers would flip the flags for ever, so that each leader sees the other step. A
/// product that never ends has any postcondition.
#[test]
fn a_wait_cannot_read_who_waits() {
    let scenario = "base { i := 0; while (i < n) { i++; } out[0] := i; }
        a { i := 0; if (n > 0) { while (i < n) { i++; } } out[0] := i; }
        b { i := 0; while (i < n) { i++; } out[0] := i; }
        merge { i := 0; while (i < n) { i++; } out[0] := 2 * i; }";
    let proof = "mergeproof proof 1
        prove conflict-free for out[0] {
            sink base#1 by 1;
            sink b#1 by 1;
            product {
                loops base#1, a#1, b#1, merge#1 {
                    wait base#1 while _guard1@b;
                    wait a#1 while _guard1@base != _guard1@b;
                    wait b#1 while !_guard1@base;
                    wait merge#1 while _guard1@base == _guard1@b;
                    invariant _guard1@base == _guard1@b;
                    invariant i@base == 0 && i@a == 0 && i@b == 0 && i@merge == 0;
                }
                loops base#1.3 { invariant false; }
                loops b#1.3 { invariant false; }
            }
        }";
    let program = Program::of(&Scenario::parse("livelock.merge", scenario).unwrap());
    let proof = Certificate::parse("livelock.proof", proof).unwrap();
    assert_eq!(answer(&mut Kernel::new(&program, &settings()), &proof), "CircularWait");
}
