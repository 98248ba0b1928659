//! Choices that cannot fail, and that come out plainest on zero or exhausted entropy.

use arbitrary::{Arbitrary, Unstructured};

/// Choices drawn from entropy.
pub trait Choose<'a> {
    /// Any integer.
    fn any<T: Arbitrary<'a> + Default>(&mut self) -> T;

    /// A number from 0 up to `bound`, which is left out unless it is 0.
    fn below(&mut self, bound: usize) -> usize;

    /// The next `length` bytes as entropy of their own. However much of them is used, and however
    /// they are shrunk, later choices stay as they were.
    fn part(&mut self, length: usize) -> Unstructured<'a>;

    /// True about once in `times`.
    fn once_in(&mut self, times: usize) -> bool {
        self.below(times) == 1
    }

    /// One of `choices`, which are listed from the plainest on.
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

impl<'a> Choose<'a> for Unstructured<'a> {
    fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.arbitrary().unwrap_or_default()
    }

    fn below(&mut self, bound: usize) -> usize {
        self.choose_index(bound).unwrap_or_default()
    }

    fn part(&mut self, length: usize) -> Unstructured<'a> {
        Unstructured::new(self.bytes(length.min(self.len())).unwrap_or_default())
    }
}
