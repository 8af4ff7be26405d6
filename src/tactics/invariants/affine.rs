//! The linear equations that a set of points satisfies.
//!
//! Arithmetic is modulo a large prime, where nothing overflows. Equations with small rational
//! coefficients are recovered exactly, and the others are of no use as invariants.

use crate::effort::guessing::{MAX_COEFFICIENT, MAX_DENOMINATOR};
use crate::lang::int::Int;

const PRIME: u64 = (1 << 61) - 1;

fn reduce(value: u128) -> u64 {
    let folded = (value & u128::from(PRIME)) + (value >> 61);
    let folded = (folded as u64 & PRIME) + (folded >> 61) as u64;
    if folded >= PRIME { folded - PRIME } else { folded }
}

fn mul(x: u64, y: u64) -> u64 {
    reduce(u128::from(x) * u128::from(y))
}

fn inverse(x: u64) -> u64 {
    (0..61).rev().fold(1, |power, bit| {
        if (PRIME - 2) >> bit & 1 == 1 { mul(mul(power, power), x) } else { mul(power, power) }
    })
}

/// The point's coordinates after a leading 1, which stands for the constant.
pub(super) fn point(values: &[Int]) -> Vec<u64> {
    let residue =
        |value: &Int| value.remainder(&Int::from(PRIME as i64)).to_i64().unwrap_or(0) as u64;
    std::iter::once(1).chain(values.iter().map(residue)).collect()
}

/// Each equation gives its own coordinate in terms of earlier ones that are no equation's own.
#[derive(Clone)]
pub(super) struct Space {
    equations: Vec<(usize, Vec<(usize, u64)>)>,
}

impl Space {
    /// No points: every equation holds, even `1 == 0`.
    pub(super) fn empty(dimensions: usize) -> Space {
        Space { equations: (0..=dimensions).map(|own| (own, vec![(own, 1)])).collect() }
    }

    pub(super) fn admit(&mut self, point: &[u64]) -> bool {
        let error = |equation: &[(usize, u64)]| {
            reduce(equation.iter().map(|&(at, c)| u128::from(mul(c, point[at]))).sum())
        };
        let Some(first) = self.equations.iter().position(|(_, equation)| error(equation) != 0)
        else {
            return false;
        };
        let (_, pivot) = self.equations.remove(first);
        let scale = PRIME - inverse(error(&pivot));
        for (_, equation) in &mut self.equations[first..] {
            let factor = mul(error(equation), scale);
            for &(at, coefficient) in pivot.iter().filter(|_| factor != 0) {
                let added = mul(factor, coefficient);
                match equation.binary_search_by_key(&at, |entry| entry.0) {
                    Ok(found) => equation[found].1 = reduce(u128::from(equation[found].1 + added)),
                    Err(gap) => equation.insert(gap, (at, added)),
                }
            }
            equation.retain(|entry| entry.1 != 0);
        }
        true
    }

    /// The equations that `wider`, a space with more points, lacks, with integer coefficients.
    pub(super) fn equations_beyond(
        &self,
        wider: Option<&Space>,
    ) -> impl Iterator<Item = Vec<(usize, i64)>> {
        let known = move |own| {
            wider.is_some_and(|wider| wider.equations.iter().any(|other| other.0 == own))
        };
        self.equations
            .iter()
            .filter(move |(own, _)| !known(*own))
            .filter_map(|(_, equation)| integral(equation))
    }
}

fn integral(equation: &[(usize, u64)]) -> Option<Vec<(usize, i64)>> {
    let mut scale = 1;
    for &(_, coefficient) in equation {
        scale *= fraction(mul(coefficient, scale))?.1 as u64;
        if scale > MAX_DENOMINATOR {
            return None;
        }
    }
    equation
        .iter()
        .map(|&(at, coefficient)| Some((at, fraction(mul(coefficient, scale))?.0)))
        .collect()
}

/// The small numerator and positive denominator that a residue stands for, by Euclid's algorithm.
fn fraction(residue: u64) -> Option<(i64, i64)> {
    let (mut previous, mut current) = ((i128::from(PRIME), 0), (i128::from(residue), 1));
    while current.0 > MAX_COEFFICIENT {
        let quotient = previous.0 / current.0;
        (previous, current) =
            (current, (previous.0 - quotient * current.0, previous.1 - quotient * current.1));
    }
    let (numerator, denominator): (i128, i128) = current;
    (denominator.abs() <= i128::from(MAX_DENOMINATOR))
        .then(|| ((numerator * denominator.signum()) as i64, denominator.abs() as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_equation_behind_the_points() {
        let mut space = Space::empty(3);
        for (x, y) in [(0, 0), (1, 5), (2, -3), (7, 1)] {
            space.admit(&point(&[2 * x, y, 3 * x - y + 4].map(Int::small)));
        }
        let equations: Vec<_> = space.equations_beyond(None).collect();
        assert_eq!(equations, [[(0, -8), (1, -3), (2, 2), (3, 2)]]);
    }
}
