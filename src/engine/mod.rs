//! A player: a game, a clock, options and a search. There is no protocol text here.
//!
//! Start at [`Engine::choose`] in `choice`, which is what `genmove` calls. It plays the action that `ranking` puts
//! first, and analysis lists that one first too.

mod skill;
mod level;
mod rank;
mod resigning;
mod installed;
mod human;
mod options;
mod katago_params;
mod networks;
mod judging;
mod handicap;
mod mirror;
mod races;
mod perfect_play;
mod final_count;
mod knowledge;
mod passing;
mod ranking;
mod choice;
pub mod review;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::go::clock::Clock;
use crate::go::game::{Game, GameError, State};
use crate::go::random::random_seed;
use crate::go::rules::{Colour, Rules};
use crate::network::{AnyNetwork, LoadError};
use crate::search::{Limits, NetworkWork, Observer, Report, Restriction, RootRanker, SearchParams, Searcher};
use crate::solver::exact::ExactSolver;
pub use choice::Choice;
pub use judging::judge_by_default;
pub use katago_params::{PARAMS, ParamError};
use networks::Networks;
pub use options::{MAX_THREADS, ModelOption, Options};
use ranking::MoveRanker;
pub use ranking::MoveRequest;
use resigning::WinRates;
pub use skill::{Rank, STRONGEST_LEVEL, Skill};

/// Why an engine cannot start.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Game(#[from] GameError),
    #[error("cannot load {}: {cause}", path.display())]
    Network { path: PathBuf, cause: LoadError },
}

/// What a [`Searcher`] was built for. When any of it changes, so must the search.
#[derive(Clone, Copy, PartialEq)]
struct SearchConfig {
    threads: usize,
    memory_mb: usize,
    /// Which network, if any.
    network: Option<usize>,
}

/// The public fields may be changed or replaced at any time, at no cost: the next search catches up with them.
pub struct Engine {
    pub game: Game,
    pub clock: Clock,
    pub options: Options,
    networks: Networks,
    search: Option<(SearchConfig, Box<dyn Searcher>)>,
    report: Option<Report>,
    /// Is lent to each move's ranker, and keeps its tablebase from move to move.
    solver: Arc<Mutex<ExactSolver>>,
    /// The seed of the game in hand, where the options give none.
    drawn_seed: u64,
    /// The ply of the latest choice.
    chose_at: Option<usize>,
    win_rates: WinRates,
}

impl Engine {
    /// A network file is read now. Nothing else large is allocated until the first search.
    pub fn new(rules: Rules, options: Options) -> Result<Self, EngineError> {
        let (game, networks) = (Game::new(rules)?, Networks::load(&options)?);
        Ok(Self::with(game, options, networks))
    }

    /// Another engine with the same game and options, which shares this one's network.
    pub fn sibling(&self) -> Self {
        Self::with(self.game.clone(), self.options.clone(), self.networks.clone())
    }

    fn with(game: Game, options: Options, networks: Networks) -> Self {
        let (clock, drawn_seed) = (Clock::new(options.lag), random_seed());
        Self {
            game,
            clock,
            options,
            networks,
            search: None,
            report: None,
            solver: Arc::default(),
            drawn_seed,
            chose_at: None,
            win_rates: WinRates::default(),
        }
    }

    /// The findings of the latest search.
    pub fn last_report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// Forgets all earlier searches.
    pub fn clear_tree(&mut self) {
        if let Some((_, search)) = &mut self.search {
            search.clear();
        }
        // A network's evaluators remember what they were asked.
        self.search.take_if(|(config, _)| config.network.is_some());
    }

    /// Searches the position with `colour` to move until `limits` or `observer` says stop, ignoring the clock, the
    /// skill and the options' own limits. Returns `None` at once if `colour` can do nothing: in a variant, it is
    /// not its turn or the game is over.
    pub fn analyse(
        &mut self,
        colour: Colour,
        limits: Limits,
        restrictions: &[Restriction],
        observer: Observer,
    ) -> Option<&Report> {
        self.networks.begin_analysis();
        let (state, params, ranker) = self.prepare_analysis(colour, limits, restrictions)?;
        let report = self.search(state, limits, restrictions, (params, Some(ranker)), observer);
        Some(self.report.insert(report))
    }

    /// What [`Engine::analyse`] searches, and how, for a caller with a search of its own.
    pub fn prepare_analysis(
        &self,
        colour: Colour,
        limits: Limits,
        restrictions: &[Restriction],
    ) -> Option<(State, SearchParams, Arc<dyn RootRanker>)> {
        let (state, params) = (self.position_for(colour)?, &self.options.params);
        let request = MoveRequest { restrictions: restrictions.to_vec(), ..MoveRequest::default() };
        let ranker = MoveRanker::new(self, state.clone(), limits, &request, true);
        // KataGo shows its network the pass unless `conservativePass` hides it, and under territory scoring it never does.
        let sees_passes =
            params.passes_conservatively.is_some_and(|hides| !hides || state.traits().scores_territory);
        let root = if sees_passes { state.clone() } else { ranker.root() };
        let params = SearchParams { seed: self.seed_for(&root), ..params.for_analysis(&state) };
        Some((root, params, Arc::new(ranker)))
    }

    /// Searches for the side to move with the parameters of play, so that the next move can use the tree. Gives the visits.
    pub fn ponder(&mut self, observer: Observer) -> u64 {
        let mover = self.game.state().to_move();
        let Some(state) = self.position_for(mover) else { return 0 };
        let (limits, params) = (self.options.ponder_limits(), self.options.params.for_play(mover));
        let report = self.search(state, limits, &[], (params, None), observer);
        self.report.insert(report).new_visits
    }

    /// What the network has done since the searches were last forgotten.
    pub fn network_work(&mut self) -> NetworkWork {
        self.search.as_mut().map(|(_, search)| search.network_work()).unwrap_or_default()
    }

    /// The limits for one move under the options alone, starting now.
    pub fn default_limits(&self) -> Limits {
        self.options.limits(None)
    }

    fn position_for(&self, colour: Colour) -> Option<State> {
        let plays = self.game.rules().colours().contains(&colour) && !self.game.is_idle(colour);
        plays.then(|| {
            let mut state = self.game.state().clone();
            state.set_to_move(colour);
            state
        })
    }

    /// A choice that is no later than the last one belongs to another game, however the client began it. Without a
    /// seed that game must be a new one, so neither the old seed nor the old tree may lead it down the same line.
    fn note_choice(&mut self, state: &State) {
        let is_new_game = self.chose_at.replace(state.ply()).is_some_and(|ply| state.ply() <= ply);
        if is_new_game && self.options.seed.is_none() {
            self.drawn_seed = random_seed();
            self.clear_tree();
        }
    }

    /// A seed that depends on the position, so that a move does not depend on how many searches came before.
    fn seed_for(&self, state: &State) -> u64 {
        let seed = self.options.seed.unwrap_or(self.drawn_seed);
        seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ state.history_hashes().last().unwrap_or_default()
    }

    fn search(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        (params, ranker): (SearchParams, Option<Arc<dyn RootRanker>>),
        observer: Observer,
    ) -> Report {
        let config = SearchConfig {
            threads: self.options.threads.clamp(1, MAX_THREADS),
            memory_mb: self.options.memory_mb,
            network: self.player().as_ref().map(AnyNetwork::identity),
        };
        let params = SearchParams { seed: self.seed_for(&state), ..params };
        let kept = self.search.take().filter(|(built_for, _)| *built_for == config);
        let current = kept.unwrap_or_else(|| {
            // The last eighth is left for the workers' own memory.
            let eighth = config.memory_mb.saturating_mul(1 << 20) / 8;
            (config, self.searcher(config.threads, eighth, 6 * eighth))
        });
        self.search.insert(current).1.search(state, limits, restrictions, (params, ranker), observer)
    }
}
