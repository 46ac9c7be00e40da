//! Going over a finished game: an evaluation for every move, and a better line for the worst.

use std::sync::LazyLock;

use regex::Regex;

use crate::engine::Engine;
use crate::go::game::{Action, Event, Game, Legality, Outcome};
use crate::go::records::{self, NodeId, Record, Tree};
use crate::go::rules::Colour;

/// A point of lead weighs this much beside win rate, so that a decided game still has mistakes.
const POINT_WEIGHT: f32 = 0.01;
/// Smaller losses are within the noise of a short search.
const SMALLEST_MISTAKE: f32 = 0.08;
const SMALLEST_BLUNDER: f32 = 0.25;
/// A candidate's own figures mean something once it has this share of the best one's visits.
const WELL_SEARCHED: f32 = 0.1;
const LONGEST_LINE: usize = 8;
/// Starts each line that a review adds to a comment.
const SIGNATURE: &str = "kalpa: ";
const BETTER_LINE: &str = "a better line";

/// What a review says of a mistake, after naming the move.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^win rate -?\d+% to -?\d+%(, lead [-+][\d.]+ to [-+][\d.]+)?; \S+ is better$")
        .expect("a fixed pattern")
});

/// What a review found.
pub struct Review {
    /// A sentence for each mistake that was marked.
    pub marked: Vec<String>,
    /// Black's and White's.
    pub totals: [(Colour, MistakeTotals); 2],
}

/// A player's moves and all the mistakes among them, marked or not.
#[derive(Clone, Copy, Default)]
pub struct MistakeTotals {
    pub moves: usize,
    pub mistakes: usize,
    pub blunders: usize,
    /// The lead that the mistakes gave away, in games that are counted.
    pub points: f32,
}

impl std::ops::AddAssign for MistakeTotals {
    fn add_assign(&mut self, other: MistakeTotals) {
        self.moves += other.moves;
        self.mistakes += other.mistakes;
        self.blunders += other.blunders;
        self.points += other.points;
    }
}

/// The win rate and the lead, for Black.
#[derive(Clone, Copy)]
struct BlackValue {
    win_rate: f32,
    lead: f32,
}

impl BlackValue {
    fn of(mover: Colour, win_rate: f32, lead: f32) -> BlackValue {
        BlackValue { win_rate: mover.view_of(win_rate), lead: mover.sign() * lead }
    }
}

/// What the engine makes of one position.
struct PositionReview {
    value: BlackValue,
    /// Empty if the game is over.
    best_line: Vec<(Colour, Action)>,
    /// The actions that were searched well, best first.
    candidates: Vec<(Action, BlackValue)>,
}

struct Mistake {
    event: usize,
    number: usize,
    colour: Colour,
    action: Action,
    severity: f32,
    points: f32,
}

/// Annotates `tree`, whose main line is `record`, and marks up to `most` mistakes.
/// `progress` is called after each position.
pub fn review(
    tree: &mut Tree,
    record: &Record,
    engine: &mut Engine,
    most: usize,
    progress: &dyn Fn(),
) -> Review {
    let evaluations = evaluate_game(&record.game, engine, progress);
    let counted = record.game.rules().traits().is_counted;
    erase_earlier_review(tree, record);
    let line: Vec<_> = tree.main_line().collect();
    let setting_out = line.iter().take_while(|&node| Some(node) != record.nodes.first());
    let nodes =
        setting_out.map(|node| (node, &evaluations[0])).chain(record.nodes.iter().zip(&evaluations[1..]));
    for (&node, evaluation) in nodes {
        write_value(tree, node, evaluation.value, counted);
    }
    tree.root_mut().set("CA", "UTF-8");

    let mut mistakes = mistakes(&record.game, &evaluations);
    let totals =
        [Colour::Black, Colour::White].map(|colour| (colour, totals(&record.game, &mistakes, colour)));
    mistakes.sort_by(|a, b| b.severity.total_cmp(&a.severity));
    mistakes.truncate(most);
    mistakes.sort_by_key(|mistake| mistake.event);

    let mut marked = Vec::new();
    for Mistake { event, number, colour, action, severity, .. } in mistakes {
        let (node, before, after) = (record.nodes[event], &evaluations[event], &evaluations[event + 1]);
        let [from, to] =
            [before, after].map(|side| BlackValue::of(colour, side.value.win_rate, side.value.lead));
        let lead =
            if counted { format!(", lead {:+.1} to {:+.1}", from.lead, to.lead) } else { String::new() };
        let sentence = format!(
            "{}win rate {:.0}% to {:.0}%{lead}; {} is better",
            heading(&record.game, number, colour, action),
            100.0 * from.win_rate,
            100.0 * to.win_rate,
            before.best_line[0].1.name(record.game.topology())
        );
        // A move may carry only one verdict, and a person's comes first.
        if !["BM", "DO", "IT", "TE"].iter().any(|verdict| tree[node].has(verdict)) {
            tree[node].set("BM", if severity >= SMALLEST_BLUNDER { "2" } else { "1" });
        }
        add_remark(tree, node, &sentence);
        // A line can only branch off between nodes.
        let starts_node = event == 0 || record.nodes[event - 1] != node;
        if let Some(pair) = line.windows(2).find(|pair| pair[1] == node).filter(|_| starts_node) {
            add_line(tree, pair[0], &record.game, before);
        }
        marked.push(sentence);
    }
    Review { marked, totals }
}

/// Each move's number, its place among the steps, and the rest of it.
fn moves(game: &Game) -> impl Iterator<Item = (usize, (usize, Colour, Action, Legality))> {
    (1..).zip(game.events().iter().enumerate().filter_map(|(at, event)| match *event {
        Event::Move { colour, action, standing } => Some((at, colour, action, standing)),
        Event::Edit { .. } => None,
    }))
}

fn heading(game: &Game, number: usize, colour: Colour, action: Action) -> String {
    format!("move {number}, {colour} {}: ", action.name(game.topology()))
}

fn totals(game: &Game, mistakes: &[Mistake], player: Colour) -> MistakeTotals {
    let own = || mistakes.iter().filter(|mistake| mistake.colour == player);
    MistakeTotals {
        moves: moves(game).filter(|&(_, (_, colour, ..))| colour == player).count(),
        mistakes: own().count(),
        blunders: own().filter(|mistake| mistake.severity >= SMALLEST_BLUNDER).count(),
        points: own().map(|mistake| mistake.points).sum(),
    }
}

/// One evaluation before each event, and one after the last.
fn evaluate_game(game: &Game, engine: &mut Engine, progress: &dyn Fn()) -> Vec<PositionReview> {
    const REPLAYS: &str = "a game can be played again";
    engine.game = game.clone();
    engine.game.set_up(game.setup().clone()).expect(REPLAYS);
    let mut evaluations = Vec::new();
    for event in game.events().iter().map(Some).chain([None]) {
        let mover = match event {
            Some(&Event::Move { colour, .. }) if !engine.game.is_idle(colour) => colour,
            _ => engine.game.state().to_move(),
        };
        evaluations.push(evaluate(engine, mover));
        progress();
        event.inspect(|event| engine.game.replay_event(event, true).expect(REPLAYS));
    }
    evaluations
}

fn evaluate(engine: &mut Engine, mover: Colour) -> PositionReview {
    if !engine.game.state().is_over()
        && let Some(report) = engine.analyse(mover, engine.default_limits(), &[], &mut |_| false)
    {
        let best_line = report.candidates.first().map_or_else(Vec::new, |best| best.variation.clone());
        let enough = report.candidates.first().map_or(0.0, |best| WELL_SEARCHED * best.visits as f32);
        let candidates = report.candidates.iter().filter(|candidate| candidate.visits as f32 > enough);
        let candidates =
            candidates.map(|one| (one.action, BlackValue::of(mover, one.win_rate, one.lead))).collect();
        return PositionReview {
            value: BlackValue::of(mover, report.win_rate, report.lead),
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
    PositionReview { value: BlackValue { win_rate, lead }, best_line: Vec::new(), candidates: Vec::new() }
}

/// In the order of play. The engine's own choice is never a mistake, however the figures then move.
fn mistakes(game: &Game, evaluations: &[PositionReview]) -> Vec<Mistake> {
    let point_weight = if game.rules().traits().is_counted { POINT_WEIGHT } else { 0.0 };
    let mut mistakes = Vec::new();
    for (number, (event, colour, action, standing)) in moves(game) {
        let loss = |from: BlackValue, to: BlackValue| {
            colour.sign() * (from.win_rate - to.win_rate + point_weight * (from.lead - to.lead))
        };
        let mut severity = loss(evaluations[event].value, evaluations[event + 1].value);
        // Each search flatters its own mover a little, so a move that the first one liked is given that benefit.
        let candidates = &evaluations[event].candidates;
        if let Some(&(_, played)) = candidates.iter().find(|&&(candidate, _)| candidate == action) {
            severity = severity.min(loss(candidates[0].1, played).max(severity - SMALLEST_MISTAKE));
        }
        let had_better =
            evaluations[event].best_line.first().is_some_and(|&(by, best)| by == colour && best != action);
        // After a swap the mover has the other colour's value.
        if had_better && severity >= SMALLEST_MISTAKE && standing != Legality::Idle && action != Action::Swap
        {
            let fall = colour.sign() * (evaluations[event].value.lead - evaluations[event + 1].value.lead);
            let points = if game.rules().traits().is_counted { fall.max(0.0) } else { 0.0 };
            mistakes.push(Mistake { event, number, colour, action, severity, points });
        }
    }
    mistakes
}

fn write_value(tree: &mut Tree, node: NodeId, value: BlackValue, counted: bool) {
    records::write_evaluation(&mut tree[node], value.win_rate, counted.then_some(value.lead));
}

fn comment_lines(tree: &Tree, node: NodeId) -> Vec<String> {
    tree[node].values("C").flat_map(|text| text.split('\n').map(str::to_owned).collect::<Vec<_>>()).collect()
}

fn set_comment(tree: &mut Tree, node: NodeId, lines: &[String]) {
    tree[node].set_all("C", (!lines.is_empty()).then(|| lines.join("\n")));
}

/// A line is a review's only if its node has been evaluated, and it is word for word what a review says of that very
/// move. Any other is a person's, whatever it starts with.
fn erase_earlier_review(tree: &mut Tree, record: &Record) {
    for (number, (event, colour, action, _)) in moves(&record.game) {
        let (node, heading) = (record.nodes[event], heading(&record.game, number, colour, action));
        let is_ours = |remark: &str| {
            remark == BETTER_LINE || remark.strip_prefix(&heading).is_some_and(|rest| VERDICT.is_match(rest))
        };
        let mut lines = comment_lines(tree, node);
        let count = lines.len();
        lines.retain(|line| !line.strip_prefix(SIGNATURE).is_some_and(is_ours));
        if lines.len() < count && tree[node].has("SBKV") {
            set_comment(tree, node, &lines);
        }
    }
}

fn add_remark(tree: &mut Tree, node: NodeId, remark: &str) {
    let (mut lines, signed) = (comment_lines(tree, node), format!("{SIGNATURE}{remark}"));
    if !lines.contains(&signed) {
        lines.push(signed);
        set_comment(tree, node, &lines);
    }
}

/// Adds the best line as a last variation, following the record's own as far as they go along with it.
fn add_line(tree: &mut Tree, mut node: NodeId, game: &Game, evaluation: &PositionReview) {
    for (depth, &(colour, action)) in evaluation.best_line.iter().take(LONGEST_LINE).enumerate() {
        node = records::find_move(tree, node, game.topology(), colour, action)
            .unwrap_or_else(|| records::add_move(tree, node, game.topology(), colour, action));
        if depth == 0 {
            write_value(tree, node, evaluation.value, game.rules().traits().is_counted);
            add_remark(tree, node, BETTER_LINE);
        }
    }
}
