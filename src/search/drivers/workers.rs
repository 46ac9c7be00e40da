//! Threads that last from one search to the next, each with its own evaluator.

use std::sync::mpsc::{self, Receiver, Sender};

type Job<E> = Box<dyn FnOnce(&mut E) + Send>;

/// Each thread does its jobs in order, and ends after the last once this is dropped.
pub(super) struct Workers<E>(Vec<Sender<Job<E>>>);

impl<E: Send + 'static> Workers<E> {
    pub fn new(evaluators: Vec<E>) -> Self {
        let start = |mut evaluator: E| {
            let (sender, jobs) = mpsc::channel::<Job<E>>();
            std::thread::spawn(move || jobs.into_iter().for_each(|job| job(&mut evaluator)));
            sender
        };
        Self(evaluators.into_iter().map(start).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Gives every thread a `job`, which is told the thread's number and must not panic. The channel gets the results,
    /// and closes after the last.
    pub fn start<T: Send + 'static>(
        &self,
        job: impl FnOnce(u64, &mut E) -> T + Clone + Send + 'static,
    ) -> Receiver<T> {
        let (result, results) = mpsc::channel();
        for (number, worker) in (0..).zip(&self.0) {
            let (job, result) = (job.clone(), result.clone());
            _ = worker.send(Box::new(move |evaluator| _ = result.send(job(number, evaluator))));
        }
        results
    }
}
