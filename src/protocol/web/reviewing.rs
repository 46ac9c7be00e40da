//! Reviewing a game for a tab, for as long as it is listening.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::CallError;
use super::connection::Caller;
use super::engine_pool::EnginePool;
use super::game_tree::{GameTree, TreeNode};
use super::lessons::ReviewView;
use super::saving::FileGame;
use super::think::REPORT_EVERY;
use crate::engine::Options;
use crate::engine::review::{Review, ReviewRequest, Reviewer, Stage};
use crate::go::game::Game;
use crate::go::records::{Record, Tree};
use crate::go::rules::{Colour, Rules};

/// A game has hundreds of positions, so each gets this part of a move's time.
const SHARE_OF_A_MOVE: u32 = 10;
const USUAL_TIME: Duration = Duration::from_millis(300);
const MOST_KEPT: usize = 4;

#[derive(Deserialize)]
pub struct ReviewingRequest {
    game: FileGame,
    /// Whose moves to check. `None` is both players.
    player: Option<Colour>,
}

#[derive(Serialize)]
struct ReviewMessage {
    stage: Stage,
    progress: f32,
    /// It has lessons only once it is complete, since until then they may change.
    review: ReviewView,
    /// Then also the nodes that an earlier review wrote on.
    erased: Vec<ErasedNode>,
}

#[derive(Serialize)]
struct ErasedNode {
    id: usize,
    /// The comment as the page sent it.
    was: String,
    now: TreeNode,
}

/// The latest reviews that were stopped, so that they can go on.
#[derive(Default)]
pub struct StoppedReviews(Mutex<Vec<Reviewer>>);

impl StoppedReviews {
    fn lock(&self) -> MutexGuard<'_, Vec<Reviewer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, game: &Game, request: ReviewRequest) -> Option<Reviewer> {
        self.lock().extract_if(.., |reviewer| reviewer.is_for(game, request)).next()
    }

    fn keep(&self, reviewer: Reviewer) {
        let mut kept = self.lock();
        kept.insert(0, reviewer);
        kept.truncate(MOST_KEPT);
    }
}

fn options_for_review(options: &Options) -> Options {
    let seconds = options.seconds.map(|time| time / SHARE_OF_A_MOVE);
    Options { seconds: seconds.or(options.visits.is_none().then_some(USUAL_TIME)), ..options.clone() }
}

pub fn review(
    request: &ReviewingRequest,
    stopped: &StoppedReviews,
    engines: &EnginePool,
    caller: &Caller,
) -> Result<(), CallError> {
    let tree = request.game.edited_tree()?;
    let record = Record::from_tree(&tree, &Rules::default(), None)?;
    let (game, wanted) = (&record.game, ReviewRequest { player: request.player, ..ReviewRequest::default() });
    if game.rules().players != 2 {
        return Err(CallError::new("only a game of two colours can be reviewed"));
    }
    let options = engines.lend(game, caller, |engine| options_for_review(&engine.options))?;
    let mut reviewer = stopped.take(game, wanted).unwrap_or_else(|| Reviewer::new(game, wanted, &options));
    let send = |reviewer: &Reviewer, erased| {
        let mut review = reviewer.review();
        review.lessons.retain(|_| review.is_complete);
        let (stage, progress) = (reviewer.stage(), reviewer.progress());
        caller.send(&ReviewMessage {
            stage,
            progress,
            review: ReviewView::of(&review, &tree, &record),
            erased,
        });
    };
    let mut last_sent: Option<Instant> = None;
    while reviewer.stage() != Stage::Done {
        if last_sent.is_none_or(|time| time.elapsed() >= REPORT_EVERY) && !caller.is_behind() {
            last_sent = Some(Instant::now());
            send(&reviewer, Vec::new());
        }
        // The engine is given back after each step, so that a review keeps no other search waiting for long.
        if let Err(error) = engines.lend(game, caller, |engine| reviewer.step(engine, &|| caller.has_left()))
        {
            stopped.keep(reviewer);
            return Err(error);
        }
    }
    send(&reviewer, erased_nodes(&tree, &record)?);
    Ok(())
}

/// The nodes of the main line whose comments or marks change when the record's own review is taken out.
fn erased_nodes(tree: &Tree, record: &Record) -> Result<Vec<ErasedNode>, CallError> {
    let mut bare = tree.clone();
    Review::default().write(&mut bare, record);
    let mut nodes = GameTree::of(&bare, record)?.nodes;
    let changed = record.nodes.iter().filter(|&&id| tree[id].values("C").ne(bare[id].values("C")));
    let erased = changed.map(|&id| ErasedNode {
        id: id.number(),
        was: tree[id].values("C").collect::<Vec<_>>().join("\n"),
        now: std::mem::take(&mut nodes[id.number()]),
    });
    Ok(erased.collect())
}
