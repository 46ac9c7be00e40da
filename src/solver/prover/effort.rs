//! Limits on slow work.

use std::time::Instant;

/// Polled during slow work. Once it returns true it must keep doing so, and the work ends with what it has.
pub type Stop<'a> = &'a dyn Fn() -> bool;

/// Work ends at the first of these limits. Without a deadline it repeats exactly, however busy the machine.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    pub nodes: i64,
    pub deadline: Option<Instant>,
    pub stop: Stop<'a>,
}

impl Effort<'_> {
    pub fn is_late(&self) -> bool {
        (self.stop)() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn is_spent(&self) -> bool {
        self.nodes <= 0 || self.is_late()
    }

    /// Runs `work` with a fraction of what is left, and deducts the nodes that it uses.
    pub fn share<T>(&mut self, share: f32, work: impl FnOnce(&mut Self) -> T) -> T {
        let (now, nodes) = (Instant::now(), (self.nodes as f64 * f64::from(share)) as i64);
        let deadline = self.deadline.map(|end| now + end.saturating_duration_since(now).mul_f32(share));
        let mut part = Self { nodes, deadline, stop: self.stop };
        let outcome = work(&mut part);
        self.nodes -= nodes - part.nodes;
        outcome
    }
}
