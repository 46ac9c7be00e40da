//! Playing one fight against itself, and what each of its positions should teach.

use crate::go::random::Random;
use crate::network::graph::{LossWeights, TrainingTarget};
use crate::solver::local::{Fight, FightEvaluator, FightSearch, Move, Position, Side, bit};
use crate::training::learner::Sample;

/// Visits for a position that looks decided, for any other, and for a second search if the first changed its value.
const VISITS: [u32; 3] = [6, 20, 50];
/// How much a move's value counts beside its prior, in the policy target.
const VALUE_WEIGHT: f32 = 10.0;
/// A position's value takes this share from its own search, and the rest from those that follow.
const OWN_SHARE: f32 = 0.35;
/// A search that differs by this much from the network's raw value shows that the network misjudged.
const SURPRISE: f32 = 0.3;
const LONGEST: usize = 60;
/// The outcome is what a reader is for.
const EMPHASIS: LossWeights = LossWeights { win: 2.0, owners: 1.5 };

struct SearchedPosition {
    position: Position,
    value: f32,
    policy: Vec<(Move, f32)>,
    /// Whether the move that was made is one that the search believed in.
    is_followed: bool,
}

pub struct PlayedFight {
    pub samples: Vec<Sample>,
    /// The positions that the network misjudged.
    pub misjudged: Vec<Position>,
}

pub fn play_fight(fight: &Fight, evaluator: &mut FightEvaluator, random: &mut Random) -> PlayedFight {
    let (mut search, mut position) = (FightSearch::new(usize::MAX), fight.start);
    let (mut line, mut misjudged) = (Vec::<SearchedPosition>::new(), Vec::new());
    let is_open = |value: f32, position: &Position| {
        Side::BOTH.iter().all(|&side| (position.at_best(side).value() - value).abs() > 0.06)
    };
    while fight.ending(&position).is_none()
        && line.len() < LONGEST
        && line.iter().all(|earlier| earlier.position != position)
    {
        let (raw_value, mover) = (evaluator.evaluate(fight, &position).0.value, position.mover);
        let noise: Vec<f32> =
            (0..=fight.region.points.len()).map(|_| 0.15 - libm::logf(1.0 - random.fraction())).collect();
        let adjust = |choice: Move, share: f32| {
            libm::powf(share, 0.65) * noise[choice.stone().trailing_zeros() as usize % noise.len()]
        };
        let is_decided = !is_open(raw_value, &position) && !line.is_empty();
        let mut value =
            search.search(fight, evaluator, &position, VISITS[usize::from(!is_decided)], adjust).0;
        if (value - raw_value).abs() > SURPRISE / 2.0 {
            value = search.search(fight, evaluator, &position, VISITS[2], adjust).0;
        }
        misjudged.extend(((value - raw_value).abs() > SURPRISE).then_some(position));
        let rated = search.moves(&position);
        let weight = |share: f32, found: Option<f32>| {
            share * libm::expf(VALUE_WEIGHT * (mover.view(found.unwrap_or(value)) - mover.view(value)))
        };
        let total: f32 = rated.iter().map(|rated| weight(rated.prior, rated.value)).sum();
        let policy: Vec<(Move, f32)> =
            rated.iter().map(|rated| (rated.choice, weight(rated.prior, rated.value) / total)).collect();

        // A proof must answer hopeless moves too, so the loser tries some. A winner who plays elsewhere reopens the fight.
        let (is_over, is_winning) = (!is_open(value, &position), mover.view(value) > 0.5);
        let (wanders, leaves) =
            (is_over && !is_winning && random.percent(30), is_over && is_winning && random.percent(15));
        let choice =
            if wanders { random.weighted(&policy, |&(_, share)| share.sqrt()) } else { policy.first() };
        let next = choice.and_then(|&(choice, _)| fight.after(&position, choice)).filter(|_| !leaves);
        line.push(SearchedPosition { position, value, policy, is_followed: !wanders && !leaves });
        position = next.unwrap_or(position.handed_to(mover.other()));
        if is_over && random.percent(12) {
            break;
        }
    }
    PlayedFight { samples: samples(fight, evaluator, line, &position), misjudged }
}

fn samples(
    fight: &Fight,
    evaluator: &mut FightEvaluator,
    line: Vec<SearchedPosition>,
    end: &Position,
) -> Vec<Sample> {
    let mut later = fight.ending(end).map(|grade| grade.value());
    // Nothing reads the ownership output, but its target teaches the network to look ahead.
    let is_dead = later.or(line.last().map(|last| last.value)).is_some_and(|value| value < 0.2);
    let lost = if is_dead {
        fight.region.target | fight.region.flood(fight.wanted(end), end.of(Side::Owner)).0
    } else {
        0
    };
    let held = [end.of(Side::Owner) & !lost, end.of(Side::Attacker) | lost];
    let sample = |SearchedPosition { position, value, policy, is_followed }| {
        let value = later.filter(|_| is_followed).map_or(value, |later| later + OWN_SHARE * (value - later));
        let (mover, share) = (position.mover, |choice| {
            policy.iter().find(|entry| entry.0 == choice).map_or(0.0, |entry| entry.1)
        });
        let holds =
            |side: Side, vertex: u8| if held[side as usize] & bit(vertex.into()) == 0 { 0 } else { u8::MAX };
        later = Some(value);
        let target = TrainingTarget {
            policy: fight
                .moves(&position)
                .map(|(choice, _)| (FightEvaluator::step(fight, choice), share(choice)))
                .collect(),
            players: 2,
            win: [mover.view(value), 1.0 - mover.view(value), 0.0],
            lead: None,
            coming: Box::default(),
            owners: fight
                .region
                .members
                .iter()
                .map(|&(_, vertex)| [holds(mover, vertex), holds(mover.other(), vertex), 0])
                .collect(),
            loss_weights: EMPHASIS,
        };
        Sample { inputs: evaluator.encode(fight, &position).clone(), target }
    };
    line.into_iter().rev().map(sample).collect()
}
