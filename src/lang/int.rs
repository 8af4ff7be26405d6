//! Exact integers: a machine word, with a big fallback.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::str::FromStr;
use std::sync::Arc;

use num_bigint::{BigInt, Sign};
use num_traits::{Euclid, ToPrimitive};

/// A value of the language: an integer of any size.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// `Big` never holds a value that fits `Small`, so the derived equality is numeric.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    Big(Arc<BigInt>),
}

impl Int {
    pub(crate) const ZERO: Int = Int(Repr::Small(0));
    pub(crate) const ONE: Int = Int(Repr::Small(1));

    pub(crate) const fn small(value: i64) -> Int {
        Int(Repr::Small(value))
    }

    /// The value, if it fits 64 bits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(value) => Some(value),
            Repr::Big(_) => None,
        }
    }

    pub(crate) fn power_of_two(exponent: u64) -> Int {
        match exponent {
            0..63 => Int::small(1 << exponent),
            _ => Int::from_big(BigInt::from(1) << exponent),
        }
    }

    pub(crate) fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0))
    }

    pub(crate) fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(value) => *value < 0,
            Repr::Big(value) => value.sign() == Sign::Minus,
        }
    }

    pub(crate) fn abs(&self) -> Int {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The number of bits in the magnitude.
    pub(crate) fn bits(&self) -> u64 {
        match &self.0 {
            Repr::Small(value) => u64::from(64 - value.unsigned_abs().leading_zeros()),
            Repr::Big(value) => value.bits(),
        }
    }

    /// The language's `/`: Euclidean, and 0 for a zero divisor.
    pub(crate) fn quotient(&self, divisor: &Int) -> Int {
        if divisor.is_zero() {
            return Int::ZERO;
        }
        self.combine(divisor, i64::checked_div_euclid, |x, y| x.div_euclid(&y))
    }

    /// The language's `%`: Euclidean, and the dividend for a zero divisor.
    pub(crate) fn remainder(&self, divisor: &Int) -> Int {
        if divisor.is_zero() {
            return self.clone();
        }
        self.combine(divisor, i64::checked_rem_euclid, |x, y| x.rem_euclid(&y))
    }

    pub(crate) fn gcd(&self, other: &Int) -> Int {
        let (mut x, mut y) = (self.abs(), other.abs());
        while !y.is_zero() {
            (x, y) = (y.clone(), x.remainder(&y));
        }
        x
    }

    /// The value of a text literal: its big-endian bytes are 1 and then the UTF-8.
    pub fn from_text(text: &str) -> Int {
        let bytes: Vec<u8> = std::iter::once(1).chain(text.bytes()).collect();
        Int::from_big(BigInt::from_bytes_be(Sign::Plus, &bytes))
    }

    /// The text whose literal has this value, if there is one.
    pub(crate) fn to_text(&self) -> Option<String> {
        match self.to_big().to_bytes_be() {
            (Sign::Plus, bytes) if bytes[0] == 1 => String::from_utf8(bytes[1..].to_vec()).ok(),
            _ => None,
        }
    }

    fn to_big(&self) -> BigInt {
        match &self.0 {
            Repr::Small(value) => BigInt::from(*value),
            Repr::Big(value) => BigInt::clone(value),
        }
    }

    fn from_big(value: BigInt) -> Int {
        Int(value.to_i64().map_or_else(|| Repr::Big(Arc::new(value)), Repr::Small))
    }

    #[inline]
    fn combine(
        &self,
        other: &Int,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        big: impl FnOnce(BigInt, BigInt) -> BigInt,
    ) -> Int {
        if let (Repr::Small(x), Repr::Small(y)) = (&self.0, &other.0)
            && let Some(result) = small(*x, *y)
        {
            return Int::small(result);
        }
        self.combine_big(other, big)
    }

    #[cold]
    #[inline(never)]
    fn combine_big(&self, other: &Int, big: impl FnOnce(BigInt, BigInt) -> BigInt) -> Int {
        Int::from_big(big(self.to_big(), other.to_big()))
    }

    #[cold]
    fn cmp_big(&self, other: &Int) -> Ordering {
        self.to_big().cmp(&other.to_big())
    }
}

impl Default for Int {
    fn default() -> Int {
        Int::ZERO
    }
}

impl From<i64> for Int {
    fn from(value: i64) -> Int {
        Int::small(value)
    }
}

impl From<bool> for Int {
    fn from(value: bool) -> Int {
        Int::small(i64::from(value))
    }
}

impl Add for &Int {
    type Output = Int;
    #[inline]
    fn add(self, other: &Int) -> Int {
        self.combine(other, i64::checked_add, |x, y| x + y)
    }
}

impl Sub for &Int {
    type Output = Int;
    #[inline]
    fn sub(self, other: &Int) -> Int {
        self.combine(other, i64::checked_sub, |x, y| x - y)
    }
}

impl Mul for &Int {
    type Output = Int;
    #[inline]
    fn mul(self, other: &Int) -> Int {
        self.combine(other, i64::checked_mul, |x, y| x * y)
    }
}

impl Neg for &Int {
    type Output = Int;
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(x), Repr::Small(y)) => x.cmp(y),
            _ => self.cmp_big(other),
        }
    }
}

impl PartialOrd for Int {
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(value) => value.fmt(f),
            Repr::Big(value) => value.fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The text was not an optional `-` followed by decimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseIntError;

impl fmt::Display for ParseIntError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("expected a decimal integer")
    }
}

impl std::error::Error for ParseIntError {}

impl FromStr for Int {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Int, ParseIntError> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(ParseIntError);
        }
        match text.parse() {
            Ok(value) => Ok(Int::small(value)),
            Err(_) => text.parse().map(Int::from_big).map_err(|_| ParseIntError),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_is_euclidean_and_total() {
        for (x, y, quotient, remainder) in
            [(-7, 2, -4, 1), (7, -2, -3, 1), (-7, -2, 4, 1), (5, 0, 0, 5)]
        {
            assert_eq!(Int::small(x).quotient(&Int::small(y)), Int::small(quotient));
            assert_eq!(Int::small(x).remainder(&Int::small(y)), Int::small(remainder));
        }
    }

    #[test]
    fn arithmetic_crosses_the_word_size_both_ways() {
        let past = Int::small(i64::MIN).quotient(&Int::small(-1));
        assert_eq!(past.to_string(), "9223372036854775808");
        assert_eq!(&past - &Int::ONE, Int::small(i64::MAX));
        assert_eq!(Int::small(i64::MIN).remainder(&Int::small(-1)), Int::ZERO);
    }

    #[test]
    fn texts_round_trip() {
        assert_eq!(Int::from_text("A"), Int::small(256 + 65));
        assert_eq!(Int::from_text("naïve text").to_text().as_deref(), Some("naïve text"));
        assert_eq!(Int::small(2).to_text(), None);
    }
}
