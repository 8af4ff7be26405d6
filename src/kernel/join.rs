//! The rule that runs two loops of one version side by side.
//!
//! ```text
//!  S₂ reads no result of S₁        S₁' = P₁; W₁; Q₁        S₂ = P₂; W₂; Q₂
//!  {.. x' := x; P₁; P₂; while c₁ || c₂ { T₁; T₂ }; Q₁; Q₂; results := results' ..} ⊨ Q
//!  ─────────────────────────────────────────────────────────────────────────────────── join
//!                                  {.. S₁; S₂ ..} ⊨ Q
//! ```
//!
//! `S₁'` is `S₁` on copies of the variables that either side writes, so neither disturbs the other.
//! A result is copied back only if `S₂` has not overwritten it. `S₁` holds no summary: that names
//! its functions by its variables, and after a slice its code may lack the values that made it finish.

use std::collections::{BTreeMap, BTreeSet};

use super::copies::{copies, renamed, saving};
use super::rejection::Fault;
use crate::core::{
    Block, Expr, Loop, LoopName, Names, Sort, Stmt, Var, each_statement, first_read, mentioned,
    outermost_loops, written,
};
use crate::lang::version::Version;

/// The statements that put the first loop's results away: those that return from a procedure.
const MAX_EPILOGUE: usize = 8;

/// The first statement is the loop, or an `if` with no other. Gives the new code, and how many
/// statements it stands for.
pub(super) fn join(
    code: &[Stmt],
    name: LoopName,
    names: &mut Names,
) -> Result<(Block, usize), Fault> {
    let end = 2 + code[1..].iter().position(has_loop).ok_or(Fault::NothingToJoin(name))?;
    if outermost_loops(&code[1..end]).iter().any(|own| own.follows) {
        return Err(Fault::JoinsAFollower(name));
    } else if holds(&code[..1], is_summary) {
        return Err(Fault::JoinsASummary(name));
    }
    let (length, surviving) =
        independent(&code[..end]).map_err(|var| Fault::NotIndependent(names.spell_var(var)))?;
    let (earlier, later) = code[..end].split_at(length);

    let overwritten = written(later);
    let clashing: BTreeSet<Var> = written(earlier).union(&overwritten).copied().collect();
    let copies = copies(names, mentioned(earlier).intersection(&clashing).copied());
    let flag = |&var: &Var| (var, names.fresh("kept", Sort::Bool, name.version));
    let is_kept: BTreeMap<Var, Var> = surviving.intersection(&overwritten).map(flag).collect();
    let earlier = earlier.iter().map(|stmt| renamed(stmt, &copies)).collect();
    let [(before, first, after), (between, second, rest)] =
        [earlier, noting_writes(later, &is_kept)].map(|own| lifted(own, name.version, names));

    let mut code = saving(&copies);
    code.extend(is_kept.values().map(|&flag| Stmt::Assign(flag, Expr::Bool(true))));
    code.extend(before.into_iter().chain(between));
    let body = [&first, &second].map(|part| part.trips(1, Block::new())).concat();
    code.push(first.with(first.cond.clone().or(second.cond), body).into());
    code.extend(after.into_iter().chain(rest));
    for var in surviving {
        let stands = is_kept.get(&var).map_or(Expr::Bool(true), |&flag| Expr::Var(flag));
        code.extend(Stmt::guarded(stands, vec![Stmt::Assign(var, Expr::Var(copies[&var]))]));
    }
    Ok((code, end))
}

/// The length of `S₁` and its results that may survive `S₂`, or else a result that `S₂` needs. `S₁`
/// is the first statement, with the fewest assignments and `if`s that will do.
fn independent(code: &[Stmt]) -> Result<(usize, BTreeSet<Var>), Var> {
    let is_plain = |stmt: &Stmt| matches!(stmt, Stmt::Assign(..) | Stmt::Store(..) | Stmt::If(..));
    let (mut length, mut first_clash) = (1, None);
    loop {
        let (earlier, later) = code.split_at(length);
        let mut surviving = written(earlier);
        let mut clash = first_read(later, &mut surviving);
        // A summary does not tell whether it has written a variable.
        if holds(later, is_summary) {
            clash = clash.or(surviving.intersection(&written(later)).next().copied());
        }
        let Some(clash) = clash else { return Ok((length, surviving)) };
        let clash = *first_clash.get_or_insert(clash);
        if length > MAX_EPILOGUE || holds(&later[..1], |stmt| !is_plain(stmt)) {
            return Err(clash);
        }
        length += 1;
    }
}

/// Clears a variable's flag wherever it is assigned.
fn noting_writes(code: &[Stmt], is_kept: &BTreeMap<Var, Var>) -> Block {
    let noted = |stmt: &Stmt| {
        let own = match stmt {
            Stmt::If(cond, then, otherwise) => Stmt::If(
                cond.clone(),
                noting_writes(then, is_kept),
                noting_writes(otherwise, is_kept),
            ),
            Stmt::Loop(own) => own.with(own.cond.clone(), noting_writes(&own.body, is_kept)).into(),
            _ => stmt.clone(),
        };
        let flag = stmt.target().and_then(|var| is_kept.get(&var));
        [own].into_iter().chain(flag.map(|&flag| Stmt::Assign(flag, Expr::Bool(false))))
    };
    code.iter().flat_map(noted).collect()
}

/// The code as `P; W; Q`, around its first loop.
///
/// ```text
///  if c { P; while d { B }; Q } else { R }  =  g := c; if g { P } else { R }; while g ∧ d { B }; if g { Q }
/// ```
fn lifted(mut code: Block, version: Version, names: &mut Names) -> (Block, Loop, Block) {
    let rest = code.split_off(1 + code.iter().position(has_loop).expect("it has a loop"));
    let (cond, own, other) = match code.pop() {
        Some(Stmt::Loop(repeat)) => return (code, *repeat, rest),
        Some(Stmt::If(cond, then, otherwise)) if then.iter().any(has_loop) => {
            (cond, then, otherwise)
        }
        Some(Stmt::If(cond, then, otherwise)) => (cond.negated(), otherwise, then),
        _ => unreachable!("nothing else holds a loop"),
    };
    let flag = names.fresh("entered", Sort::Bool, version);
    let (before, repeat, after) = lifted(own, version, names);
    code.extend([Stmt::Assign(flag, cond), Stmt::If(Expr::Var(flag), before, other)]);
    let repeat = Loop { cond: Expr::Var(flag).and(repeat.cond), ..repeat };
    (code, repeat, [Stmt::guarded(Expr::Var(flag), after), rest].concat())
}

fn has_loop(stmt: &Stmt) -> bool {
    !outermost_loops(std::slice::from_ref(stmt)).is_empty()
}

fn is_summary(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Fragment(_))
}

fn holds(code: &[Stmt], is_wanted: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    each_statement(code, &mut |stmt| found |= is_wanted(stmt));
    found
}
