//! The threads that share one evaluation. They wait by spinning, since waking from sleep takes longer than most waits.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use crate::network::kernels::Lanes;

#[derive(Default)]
struct Team {
    size: usize,
    /// At all meetings so far.
    arrivals: AtomicUsize,
    messages: Mutex<Vec<Vec<Lanes>>>,
    sent: AtomicUsize,
    has_failed: AtomicBool,
}

/// One thread's place in a team. Every member must make the same calls in the same order.
pub struct Member<'a> {
    team: &'a Team,
    pub index: usize,
    meetings: usize,
    messages: usize,
}

/// Does `work` on a thread for each of `workers`. The first is this thread's. A panic ends them all, and is passed on.
pub fn run_as_team<W: Send>(workers: &mut [W], work: impl Fn(&mut W, Member) + Sync) {
    Team { size: workers.len(), ..Team::default() }.run(0, workers, &work);
}

impl Team {
    /// Starting a thread is slow, so each hands half of its workers to a new one.
    fn run<W: Send>(&self, index: usize, workers: &mut [W], work: &(impl Fn(&mut W, Member) + Sync)) {
        if let [worker] = workers {
            return work(worker, Member { team: self, index, meetings: 0, messages: 0 });
        }
        let (own, others) = workers.split_at_mut(workers.len() / 2);
        let next = index + own.len();
        std::thread::scope(|scope| {
            self.failing_together(|| {
                scope.spawn(|| self.failing_together(|| self.run(next, others, work)));
                self.run(index, own, work);
            });
        });
    }

    fn failing_together(&self, work: impl FnOnce()) {
        if let Err(failure) = catch_unwind(AssertUnwindSafe(work)) {
            self.has_failed.store(true, Release);
            resume_unwind(failure);
        }
    }

    fn wait_for(&self, counter: &AtomicUsize, count: usize) {
        while counter.load(Acquire) < count {
            assert!(!self.has_failed.load(Acquire), "another thread of the evaluation has failed");
            std::thread::yield_now();
        }
    }
}

impl Member<'_> {
    pub fn threads(&self) -> usize {
        self.team.size
    }

    /// Waits until every member has come this far.
    pub fn meet(&mut self) {
        self.meetings += 1;
        self.team.arrivals.fetch_add(1, AcqRel);
        self.team.wait_for(&self.team.arrivals, self.meetings * self.team.size);
    }

    /// Gives every member what `compute` gives the first.
    pub fn broadcast(&mut self, compute: impl FnOnce() -> Vec<Lanes>) -> Vec<Lanes> {
        let messages = || self.team.messages.lock().unwrap_or_else(PoisonError::into_inner);
        self.messages += 1;
        if self.index == 0 {
            let message = compute();
            messages().push(message);
            self.team.sent.store(self.messages, Release);
        }
        self.team.wait_for(&self.team.sent, self.messages);
        messages()[self.messages - 1].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_any_member_ends_the_others_wait() {
        for failing in 0..5 {
            let work = |worker: &mut usize, mut member: Member| {
                assert!(*worker != failing);
                member.meet();
            };
            assert!(catch_unwind(|| run_as_team(&mut [0, 1, 2, 3, 4], work)).is_err());
        }
    }
}
