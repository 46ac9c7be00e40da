//! From a network's policy to the steps that a search keeps.

use super::Leaf;
use crate::go::game::{State, Step};
use crate::go::random::Random;
use crate::search::selection::puct::{Prior, Puct};
use crate::search::symmetry::Symmetries;

/// Steps kept below the root, until all have been tried. The rest have almost no prior, and would take nine tenths of
/// the tree's memory.
const MAX_STEPS: usize = 32;
/// The most prior that a pass gets, so that a search always looks at playing on too.
const MAX_PASS_PRIOR: f32 = 0.95;
/// The seed's bonuses for the root's steps differ by up to this much utility.
const UTILITY_VARIETY: f32 = 0.03;
/// Variety fades until this share of the board is filled, since later it would cost fights and points. What is left
/// moves a logit by no more than breaks a tie.
const OPENING: f32 = 0.3;
const TIE_BREAK: f32 = 0.02;

pub fn likeliest_first(a: &(Step, Prior), b: &(Step, Prior)) -> std::cmp::Ordering {
    b.1.share.total_cmp(&a.1.share)
}

/// Sorts a leaf's legal `steps`, of which a pass is the last, and drops the unlikely ones. Returns whether all are
/// left.
pub fn prune(leaf: &Leaf<Puct>, steps: &mut Vec<(Step, Prior)>, random: &mut Random) -> bool {
    if let [plays @ .., (Step::Pass, pass)] = &mut steps[..]
        && !plays.is_empty()
    {
        let total: f32 = plays.iter().map(|(_, prior)| prior.share).sum();
        *pass = Prior::new(pass.share.min(total * MAX_PASS_PRIOR / (1.0 - MAX_PASS_PRIOR)));
    }
    if leaf.is_root && !leaf.is_restricted && leaf.state.rules().is_ordinary() {
        merge_symmetric(&leaf.state, steps, random);
    }
    let is_complete = leaf.needs_every_step() || steps.len() <= MAX_STEPS;
    if !is_complete {
        // A pass that ends the game has to be looked at, whatever the network thinks of it.
        let last = steps[steps.len() - 1];
        steps.select_nth_unstable_by(MAX_STEPS, likeliest_first);
        steps.truncate(MAX_STEPS);
        if leaf.state.turn().passes > 0 && steps.iter().all(|step| step.0 != last.0) {
            steps.push(last);
        }
    }
    steps.sort_unstable_by(likeliest_first);
    is_complete
}

/// Flattens the shares, and keeps their sum.
pub fn apply_temperature(steps: &mut [(Step, Prior)], temperature: f32) {
    let total = |steps: &[(Step, Prior)]| steps.iter().map(|(_, prior)| prior.share).sum::<f32>();
    let before = total(steps);
    steps.iter_mut().for_each(|(_, prior)| prior.share = libm::powf(prior.share, temperature.recip()));
    let scale = before / total(steps).max(f32::MIN_POSITIVE);
    steps.iter_mut().for_each(|(_, prior)| prior.share *= scale);
}

pub fn normalise(steps: &mut [(Step, Prior)]) {
    let total: f32 = steps.iter().map(|(_, prior)| prior.share).sum();
    for (_, prior) in steps {
        (prior.share, prior.probability) = (prior.share / total, prior.probability / total);
    }
}

/// Lets the seed favour some of a root's steps, so that play varies among those that are about equally good. While visits
/// are few the priors decide, and their logits move by up to `logits`. Later the values do, and get a bonus.
pub fn vary(leaf: &mut Leaf<Puct>, logits: f32) {
    if !leaf.is_root {
        return;
    }
    let scale = (1.0 - leaf.state.share_filled() / OPENING).max(0.0);
    let mut random = Random::new(leaf.params.seed);
    for (_, prior) in &mut leaf.steps {
        let favour = random.fraction();
        prior.share *= libm::expf((scale * logits).max(TIE_BREAK) * (2.0 * favour - 1.0));
        prior.bonus = scale * UTILITY_VARIETY * (favour - 0.5);
    }
    leaf.steps.sort_by(likeliest_first);
}

/// Gives all the prior of plays that mirror each other to one of them, so that only that one is searched.
fn merge_symmetric(state: &State, steps: &mut [(Step, Prior)], random: &mut Random) {
    let mut places = vec![None; state.topology().len()];
    for (at, (step, _)) in steps.iter().enumerate() {
        step.landing().inspect(|&point| places[usize::from(point)] = Some(at));
    }
    let symmetries = Symmetries::of(state);
    let symmetries = symmetries.preserving(|point| places[usize::from(point)].is_some());
    let symmetry = &symmetries[random.below(symmetries.len())];
    for (point, place) in places.iter().enumerate() {
        let first = symmetries.iter().map(|images| images[point]).min();
        let representative = first.and_then(|first| places[usize::from(symmetry[usize::from(first)])]);
        if let (&Some(place), Some(representative)) = (place, representative) {
            let share = std::mem::take(&mut steps[place].1.share);
            steps[representative].1.share += share;
        }
    }
}
