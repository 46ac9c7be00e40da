//! A few engines, lent to one call at a time.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::Refusal;
use super::caller::Caller;
use crate::engine::{Engine, Skill};
use crate::game::Game;

/// Searches at once, which share the memory allowance equally. Further ones wait.
const MAX_SEARCHES: usize = 4;

/// The engine used last goes out first, so a lone tab keeps its tree.
pub struct Engines {
    /// The others are its siblings, so that the network is loaded once.
    pattern: Mutex<Engine>,
    skill: Skill,
    idle: Mutex<Vec<Engine>>,
    at_work: AtomicUsize,
}

/// One of the [`MAX_SEARCHES`] places, given up when this is dropped.
struct Place<'a>(&'a AtomicUsize);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Engines {
    pub fn new(mut first: Engine) -> Self {
        first.options.memory_mb /= MAX_SEARCHES;
        Self {
            skill: first.options.skill,
            pattern: Mutex::new(first),
            idle: Mutex::default(),
            at_work: AtomicUsize::new(0),
        }
    }

    pub fn skill(&self) -> Skill {
        self.skill
    }

    pub fn at_work(&self) -> usize {
        self.at_work.load(SeqCst)
    }

    fn wait_for_place(&self, caller: &Caller) -> Option<Place<'_>> {
        while !caller.has_left() {
            if self
                .at_work
                .fetch_update(SeqCst, SeqCst, |busy| (busy < MAX_SEARCHES).then_some(busy + 1))
                .is_ok()
            {
                return Some(Place(&self.at_work));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        None
    }

    /// Runs `work` on an engine that holds `game`, as soon as one is free.
    pub fn lend<T>(
        &self,
        game: &Game,
        caller: &Caller,
        work: impl FnOnce(&mut Engine) -> T,
    ) -> Result<T, Refusal> {
        let _place = self.wait_for_place(caller).ok_or_else(|| Refusal::new("the browser has hung up"))?;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut engine =
            spare.unwrap_or_else(|| self.pattern.lock().unwrap_or_else(PoisonError::into_inner).sibling());
        engine.game = game.clone();
        let outcome = work(&mut engine);
        idle().push(engine);
        Ok(outcome)
    }
}
