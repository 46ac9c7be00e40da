//! The rules, komi and `playoutDoublingAdvantage` that positions are given.

use rand::RngExt;

use super::{Rng, weighted};
use crate::go::game::State;
use crate::go::rules::Rules;
use crate::go::topology::Shape;

const RULE_SETS: [(&str, u32); 10] = [
    ("chinese", 42),
    ("japanese", 22),
    ("tromp_taylor", 10),
    ("aga", 7),
    ("new_zealand", 5),
    ("cgos", 4),
    ("chinese ko=simple cycle=no_result", 4),
    ("stone_scoring", 2),
    ("aga button=true", 2),
    ("japanese tax=none", 2),
];
/// KataGo's networks know no more than this.
const MAX_DOUBLINGS: f32 = 3.0;

pub fn any_rules(board: Shape, random: &mut Rng) -> Rules {
    let rules = Rules::parse_without_files(weighted(&RULE_SETS, random)).expect("a built-in rule set");
    let spread = weighted(&[(0.1, 45), (2.0, 25), (8.0, 22), (25.0, 8)], random);
    let komi = to_half_point(rules.komi as f32 + random.random_range(-spread..spread));
    Rules { board, komi, ..rules }
}

/// Black's `playoutDoublingAdvantage`. Whoever gives a handicap is usually the stronger.
pub fn any_doublings(state: &State, random: &mut Rng) -> f32 {
    let (chance, most) = if state.handicap() > 0 { (0.6, 0.5) } else { (0.12, MAX_DOUBLINGS) };
    if random.random_bool(chance) { random.random_range(-MAX_DOUBLINGS..most) } else { 0.0 }
}

fn to_half_point(komi: f32) -> f64 {
    f64::from((komi * 2.0).round() / 2.0)
}

/// A komi that takes away about so much of the mover's `lead`.
pub fn evening_komi(state: &State, lead: f32, random: &mut Rng) -> f64 {
    let komi = state.rules().komi as f32 + lead * state.to_move().sign() * random.random_range(0.4..1.4);
    let limit = 15.0 + state.topology().len() as f32 / 6.0;
    to_half_point(komi.clamp(-limit, limit))
}
