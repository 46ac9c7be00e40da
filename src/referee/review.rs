//! Going over a finished game: an evaluation for every move, and a better line for the worst.

use crate::engine::Engine;
use crate::game::{Action, Game, Outcome, Standing, Step};
use crate::rules::Colour;
use crate::sgf::{self, NodeId, Record, Tree};

/// A point of lead weighs this much beside win rate, so that a decided game still has mistakes.
const POINT_WEIGHT: f32 = 0.01;
/// Smaller losses are within the noise of a short search.
const SMALLEST_MISTAKE: f32 = 0.08;
const SMALLEST_BLUNDER: f32 = 0.25;
/// A candidate's own figures mean something once it has this share of the best one's visits.
const WELL_SEARCHED: f32 = 0.1;
const LONGEST_LINE: usize = 8;
/// Starts each line that a review adds to a comment, so that the next review can replace it.
const SIGNATURE: &str = "kalpa: ";

/// Black's prospects.
#[derive(Clone, Copy)]
struct Prospects {
    win_rate: f32,
    lead: f32,
}

impl Prospects {
    fn of(mover: Colour, win_rate: f32, lead: f32) -> Prospects {
        Prospects { win_rate: 0.5 + mover.sign() * (win_rate - 0.5), lead: mover.sign() * lead }
    }
}

/// What the engine makes of one position.
struct Evaluation {
    prospects: Prospects,
    /// Empty if the game is over.
    best_line: Vec<(Colour, Action)>,
    /// The actions that were searched well, best first.
    candidates: Vec<(Action, Prospects)>,
}

struct Mistake {
    step: usize,
    number: usize,
    colour: Colour,
    action: Action,
    severity: f32,
}

/// Annotates `tree`, whose main line is `record`, and returns a sentence for each of up to `most` mistakes.
/// `progress` is called after each position.
pub fn review(
    tree: &mut Tree,
    record: &Record,
    engine: &mut Engine,
    most: usize,
    progress: &dyn Fn(),
) -> Vec<String> {
    let evaluations = evaluate_game(&record.game, engine, progress);
    let counted = record.game.rules().is_counted();
    let line: Vec<_> = tree.main_line().collect();
    let setting_out = line.iter().take_while(|&node| Some(node) != record.nodes.first());
    let nodes =
        setting_out.map(|node| (node, &evaluations[0])).chain(record.nodes.iter().zip(&evaluations[1..]));
    for (&node, evaluation) in nodes {
        write_prospects(tree, node, evaluation.prospects, counted);
        sign_comment(tree, node, None);
    }
    tree.root_mut().set("CA", "UTF-8");

    let mut sentences = Vec::new();
    for Mistake { step, number, colour, action, severity } in worst_mistakes(&record.game, &evaluations, most)
    {
        let (node, before, after) = (record.nodes[step], &evaluations[step], &evaluations[step + 1]);
        let name = |action: Action| action.name(record.game.topology());
        let [from, to] =
            [before, after].map(|side| Prospects::of(colour, side.prospects.win_rate, side.prospects.lead));
        let lead =
            if counted { format!(", lead {:+.1} to {:+.1}", from.lead, to.lead) } else { String::new() };
        let sentence = format!(
            "move {number}, {colour} {}: win rate {:.0}% to {:.0}%{lead}; {} is better",
            name(action),
            100.0 * from.win_rate,
            100.0 * to.win_rate,
            name(before.best_line[0].1)
        );
        // A move may carry only one verdict, and a person's comes first.
        if !["BM", "DO", "IT", "TE"].iter().any(|verdict| tree[node].has(verdict)) {
            tree[node].set("BM", if severity >= SMALLEST_BLUNDER { "2" } else { "1" });
        }
        sign_comment(tree, node, Some(&sentence));
        // A line can only branch off between nodes.
        let starts_node = step == 0 || record.nodes[step - 1] != node;
        if let Some(pair) = line.windows(2).find(|pair| pair[1] == node).filter(|_| starts_node) {
            add_line(tree, pair[0], &record.game, before);
        }
        sentences.push(sentence);
    }
    sentences
}

/// One evaluation before each step, and one after the last.
fn evaluate_game(game: &Game, engine: &mut Engine, progress: &dyn Fn()) -> Vec<Evaluation> {
    const REPLAYS: &str = "a game can be played again";
    engine.game = game.clone();
    engine.game.set_up(game.setup().clone()).expect(REPLAYS);
    let mut evaluations = Vec::new();
    for step in game.steps().iter().map(Some).chain([None]) {
        let mover = match step {
            Some(&Step::Move { colour, .. }) if !engine.game.is_idle(colour) => colour,
            _ => engine.game.state().to_move(),
        };
        evaluations.push(evaluate(engine, mover));
        progress();
        match step {
            Some(&Step::Move { colour, action, .. }) => {
                engine.game.force(colour, action).expect(REPLAYS);
            }
            Some(Step::Edit { changes, to_move }) => {
                engine.game.edit(changes.clone(), *to_move).expect(REPLAYS);
            }
            None => {}
        }
    }
    evaluations
}

fn evaluate(engine: &mut Engine, mover: Colour) -> Evaluation {
    if !engine.game.state().is_over()
        && let Some(report) = engine.analyse(mover, engine.limits_by_options(), &[], &mut |_| false)
    {
        let best_line = report.candidates.first().map_or_else(Vec::new, |best| best.variation.clone());
        let enough = report.candidates.first().map_or(0.0, |best| WELL_SEARCHED * best.visits as f32);
        let candidates = report.candidates.iter().filter(|candidate| candidate.visits as f32 > enough);
        let candidates =
            candidates.map(|one| (one.action, Prospects::of(mover, one.win_rate, one.lead))).collect();
        return Evaluation {
            prospects: Prospects::of(mover, report.win_rate, report.lead),
            best_line,
            candidates,
        };
    }
    let state = engine.game.state();
    let dead = engine.judge(state).dead;
    let win_rate = match state.outcome_if_ended(&dead) {
        Outcome::Win(winner) => f32::from(winner == Colour::Black),
        Outcome::Draw | Outcome::NoResult => 0.5,
    };
    let lead = state.count(&dead).lead(Colour::Black) as f32;
    Evaluation { prospects: Prospects { win_rate, lead }, best_line: Vec::new(), candidates: Vec::new() }
}

/// In the order of play. The engine's own choice is never a mistake, however the figures then move.
fn worst_mistakes(game: &Game, evaluations: &[Evaluation], most: usize) -> Vec<Mistake> {
    let point_weight = if game.rules().is_counted() { POINT_WEIGHT } else { 0.0 };
    let moves = game.steps().iter().enumerate().filter_map(|(at, step)| match *step {
        Step::Move { colour, action, standing } => Some((at, colour, action, standing)),
        Step::Edit { .. } => None,
    });
    let mut mistakes = Vec::new();
    for (number, (step, colour, action, standing)) in (1..).zip(moves) {
        let loss = |from: Prospects, to: Prospects| {
            colour.sign() * (from.win_rate - to.win_rate + point_weight * (from.lead - to.lead))
        };
        let mut severity = loss(evaluations[step].prospects, evaluations[step + 1].prospects);
        // Each search flatters its own mover a little, so a move that the first one liked is given that benefit.
        let candidates = &evaluations[step].candidates;
        if let Some(&(_, played)) = candidates.iter().find(|&&(candidate, _)| candidate == action) {
            severity = severity.min(loss(candidates[0].1, played).max(severity - SMALLEST_MISTAKE));
        }
        let had_better =
            evaluations[step].best_line.first().is_some_and(|&(by, best)| by == colour && best != action);
        // After a swap the mover has the other colour's prospects.
        if had_better && severity >= SMALLEST_MISTAKE && standing != Standing::Idle && action != Action::Swap
        {
            mistakes.push(Mistake { step, number, colour, action, severity });
        }
    }
    mistakes.sort_by(|a, b| b.severity.total_cmp(&a.severity));
    mistakes.truncate(most);
    mistakes.sort_by_key(|mistake| mistake.step);
    mistakes
}

/// In the two properties that Sabaki graphs.
fn write_prospects(tree: &mut Tree, node: NodeId, prospects: Prospects, counted: bool) {
    tree[node].set("SBKV", format!("{:.2}", 100.0 * prospects.win_rate));
    tree[node].set_all("SBKS", counted.then(|| format!("{:.2}", prospects.lead)));
}

/// Replaces the review's own line in a comment, and leaves the rest.
fn sign_comment(tree: &mut Tree, node: NodeId, remark: Option<&str>) {
    let comment = tree[node].values("C").collect::<Vec<_>>().join("\n");
    if remark.is_some() || comment.lines().any(|line| line.starts_with(SIGNATURE)) {
        let signed = remark.map(|remark| format!("{SIGNATURE}{remark}"));
        let lines: Vec<_> =
            comment.lines().filter(|line| !line.starts_with(SIGNATURE)).chain(signed.as_deref()).collect();
        tree[node].set_all("C", (!lines.is_empty()).then(|| lines.join("\n")));
    }
}

/// Adds the best line as a last variation, following the record's own as far as they go along with it.
fn add_line(tree: &mut Tree, mut node: NodeId, game: &Game, evaluation: &Evaluation) {
    for (depth, &(colour, action)) in evaluation.best_line.iter().take(LONGEST_LINE).enumerate() {
        node = sgf::find_move(tree, node, game.topology(), colour, action)
            .unwrap_or_else(|| sgf::add_move(tree, node, game.topology(), colour, action));
        if depth == 0 {
            write_prospects(tree, node, evaluation.prospects, game.rules().is_counted());
            sign_comment(tree, node, Some("a better line"));
        }
    }
}
