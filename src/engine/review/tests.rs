use super::appraisal::Appraisal;
use super::budget::Share;
use super::comparison::{Branch, Comparison};
use super::diagnosis::{Diagnosis, diagnose};
use super::lesson::{Evaluation, Kind, LifeStatus};
use super::reading::Reader;
use super::stake::Stake;
use super::{Review, ReviewRequest, Reviewer, Stage, problem};
use crate::engine::{Engine, ModelOption, Options};
use crate::go::game::{Action, Game};
use crate::go::records::{self, Collection, Record, Tree};
use crate::go::rules::{Colour, Rules};
use crate::solver::local::Certainty;

fn engine(visits: u64) -> Engine {
    let (visits, seed, model) = (Some(visits), Some(1), ModelOption::None);
    let options = Options { threads: 1, visits, seed, model, memory_mb: 16, ..Options::default() };
    Engine::new(Rules::default(), options).unwrap()
}

fn opened(text: &str) -> (Tree, Record) {
    let tree = Collection::first(text.as_bytes()).unwrap();
    let record = Record::from_tree(&tree, &Rules::default(), None).unwrap();
    (tree, record)
}

fn reviewed(game: &Game, request: ReviewRequest, visits: u64) -> Review {
    let mut engine = engine(visits);
    let mut reviewer = Reviewer::new(game, request, &engine.options);
    while reviewer.step(&mut engine, &|| false) != Stage::Done {}
    reviewer.review()
}

/// Black's corner has a straight three, or with `AW[bi]` only one eye. The rest of the board is settled.
fn corner(more: &str) -> Game {
    opened(&format!("(;SZ[9]AB[ad:id][ah:dh][di]AW[ae:ie][ag:eg][eh][ei]{more}PL[B])")).1.game
}

/// What is said when the searches give the corner's stones these `safeties` after Black's better move and after J9.
fn diagnosis(game: &Game, better: &str, safeties: [f32; 2]) -> Diagnosis {
    let (state, topology) = (game.state().clone(), game.topology());
    let corner = ["A2", "B2", "C2", "D2", "A1", "B1", "C1", "D1"];
    let [better, played] = [(better, safeties[0]), ("J9", safeties[1])].map(|(name, safety)| {
        let (action, mut state) = (Action::parse(name, topology).unwrap(), state.clone());
        state.play(action).unwrap();
        let ownership =
            topology.points().map(|at| if corner.contains(&topology.name(at)) { safety } else { 0.0 });
        let value = Evaluation { win_rate: 0.5, lead: Some(8.0 * safety) };
        let appraisal =
            Appraisal { value, line: Vec::new(), candidates: Vec::new(), ownership: ownership.collect() };
        Branch { action, state, appraisal }
    });
    let stake =
        Stake::find(state.board(), Colour::Black, [&better.appraisal.ownership, &played.appraisal.ownership]);
    let (cost, engine) = (8.0 * (safeties[0] - safeties[1]), engine(300));
    let comparison = Comparison { state, better, played, cost, equals: Vec::new(), stake };
    diagnose(&comparison, Some(&Reader::new(&engine, Share::of(&engine.options), 1.0, &|| false)))
}

#[test]
fn a_swing_of_stones_that_are_dead_either_way_is_no_lesson() {
    let found = diagnosis(&corner("AW[bi]"), "J8", [0.1, -0.9]);
    assert!(found.is_refuted && found.cost == 0.0);
}

#[test]
fn a_local_proof_is_claimed_only_where_the_search_bears_it_out() {
    let said = |safeties| {
        let found = diagnosis(&corner(""), "B1", safeties);
        (found.kind, found.fate.map(|fate| (fate.better, fate.played)), found.certainty)
    };
    let death = Some((LifeStatus::Alive, LifeStatus::Dead));
    assert_eq!(said([0.9, -0.9]), (Kind::GroupDied, death, Certainty::Local));
    assert_eq!(said([0.9, -0.4]), (Kind::GroupDied, death, Certainty::Estimated));
    assert_eq!(said([0.9, 0.2]), (Kind::GroupWeakened, None, Certainty::Estimated));
}

#[test]
fn a_stopped_step_changes_nothing_and_the_review_goes_on() {
    let game = opened("(;RU[atari]SZ[5]AB[aa][ed]AW[ba][ee]PL[W];W[cc];B[de])").1.game;
    let (mut engine, request, mut stages) = (engine(200), ReviewRequest::default(), Vec::new());
    let mut reviewer = Reviewer::new(&game, request, &engine.options);
    while reviewer.stage() != Stage::Done {
        let before = (reviewer.review(), reviewer.progress());
        stages.push(reviewer.step(&mut engine, &|| true));
        assert!(before == (reviewer.review(), reviewer.progress()) && !before.0.is_complete);
        reviewer.step(&mut engine, &|| false);
        assert!(reviewer.progress() > before.1);
    }
    stages.dedup();
    assert_eq!(stages, [Stage::QuickPass, Stage::Checking]);
    assert_eq!(reviewer.review().lessons[0].answers, ["A4"]);
    assert!(reviewer.is_for(&game, request) && !reviewer.is_for(&corner(""), request));
}

#[test]
fn a_record_gives_back_its_lessons_whatever_kind_of_action_the_game_has() {
    let games = [
        "go board=5",
        "progressive board=5",
        "dagger board=5",
        "gonnect board=4",
        "dots board=5",
        "medusa board=medusa:4",
        "go board=hex:3",
    ];
    let (request, mut lessons) = (ReviewRequest { least_cost: Some(0.0), ..ReviewRequest::default() }, 0);
    for rules in games {
        let mut game = Game::new(rules.parse().unwrap()).unwrap();
        for number in 0..5 {
            let actions: Vec<Action> = game.state().legal_actions().collect();
            game.play(game.state().to_move(), actions[7 * number % actions.len()]).unwrap();
        }
        let (review, (mut tree, record)) =
            (reviewed(&game, request, 40), opened(&records::to_tree(&game).to_string()));
        review.write(&mut tree, &record);
        let (tree, again) = opened(&tree.to_string());
        let read = Review::read(&tree, &again);
        assert_eq!(again.game.events(), game.events(), "{rules}");
        assert!(read.is_complete && read.evaluations.iter().all(Option::is_some), "{rules}");
        assert_eq!(read.lessons.len(), review.lessons.len(), "{rules}");
        for lesson in &review.lessons {
            assert!(read.lessons.contains(lesson), "{rules}");
            // Its first line is the better move, which must be legal where the problem puts it.
            let (_, posed) = opened(&problem(&game, lesson).unwrap().to_string());
            let (colour, action) = posed.game.state().recent_actions().next().unwrap();
            assert!(posed.illegal.is_empty() && colour == lesson.colour, "{rules}");
            assert_eq!(action.name(game.topology()), lesson.answers[0], "{rules}");
        }
        lessons += review.lessons.len();
    }
    assert!(lessons >= games.len(), "only {lessons} lessons were tried");
}

#[test]
fn a_review_of_the_first_release_has_its_lesson_until_the_move_is_changed() {
    let old = include_str!("../../../tests/data/records/0.1.0/review.sgf");
    let (mut tree, record) = opened(old);
    let review = Review::read(&tree, &record);
    let rates: Vec<f32> = review.evaluations.iter().map(|value| value.unwrap().win_rate).collect();
    assert_eq!(rates, [0.0, 1.0, 1.0]);
    let [lesson] = &review.lessons[..] else { panic!("{review:?}") };
    assert_eq!((lesson.number, lesson.cost, &lesson.answers[..]), (1, 100.0, &["A4".to_owned()][..]));

    review.write(&mut tree, &record);
    let lessons = |text: &str| {
        let (tree, record) = opened(text);
        Review::read(&tree, &record).lessons.len()
    };
    assert_eq!([lessons(&tree.to_string()), lessons(&tree.to_string().replace("W[cc]", "W[cd]"))], [1, 0]);
}

#[test]
fn a_stored_review_opens_with_its_lesson() {
    let text = include_str!("../../../tests/data/records/lessons.sgf");
    let (tree, record) = opened(text);
    let review = Review::read(&tree, &record);
    let [lesson] = &review.lessons[..] else { panic!("{review:?}") };
    assert_eq!((lesson.number, lesson.kind, lesson.certainty), (5, Kind::GroupDied, Certainty::Local));
    assert_eq!(lesson.repeats, [1, 2, 3, 4]);
}
