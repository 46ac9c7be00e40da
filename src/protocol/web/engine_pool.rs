//! A pool of engines, each used by one call at a time.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::CallError;
use super::connection::Caller;
use crate::engine::{Engine, Skill};
use crate::go::game::Game;

/// Searches at once, which share the memory allowance equally. Further ones wait.
const MAX_SEARCHES: usize = 4;

/// The engine used last is reused first, so a lone tab keeps its tree.
pub struct EnginePool {
    /// The others are made from it, so that the network is loaded once.
    prototype: Mutex<Engine>,
    skill: Skill,
    idle: Mutex<Vec<Engine>>,
    busy: AtomicUsize,
}

/// The right to run one of the [`MAX_SEARCHES`] searches, until it is dropped.
struct Permit<'a>(&'a AtomicUsize);

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl EnginePool {
    pub fn new(mut first: Engine) -> Self {
        first.options.memory_mb /= MAX_SEARCHES;
        let skill = first.options.skill;
        Self { skill, prototype: Mutex::new(first), idle: Mutex::default(), busy: AtomicUsize::new(0) }
    }

    pub fn skill(&self) -> Skill {
        self.skill
    }

    pub fn busy(&self) -> usize {
        self.busy.load(SeqCst)
    }

    fn acquire(&self, caller: &Caller) -> Option<Permit<'_>> {
        let one_more = |busy: usize| (busy < MAX_SEARCHES).then_some(busy + 1);
        while !caller.has_left() {
            if self.busy.fetch_update(SeqCst, SeqCst, one_more).is_ok() {
                return Some(Permit(&self.busy));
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
    ) -> Result<T, CallError> {
        let _permit = self.acquire(caller).ok_or_else(|| CallError::new("the browser has hung up"))?;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut engine =
            spare.unwrap_or_else(|| self.prototype.lock().unwrap_or_else(PoisonError::into_inner).sibling());
        engine.game = game.clone();
        let outcome = work(&mut engine);
        idle().push(engine);
        Ok(outcome)
    }
}
