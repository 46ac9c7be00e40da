//! A stretch of self-play, with what each of its positions should teach.

use crate::go::game::{Game, Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::{ByColour, Colour};
use crate::network::graph::{GraphEncoder, GraphOutputs, LossWeights, TrainingTarget, seats};
use crate::training::learner::Sample;

/// Among a colour's coming plays, each counts this much as the one before. Shares are not magnified from below `FAINT`, as
/// when only passes are left.
const COMING_DECAY: f32 = 0.7;
const FAINT: f32 = 0.05;
/// So many percent of positions are taught with another komi, which differs by up to so many of the board's sides.
const KOMI_SHIFTED: usize = 25;
const MAX_KOMI_SHIFT: f32 = 3.0;

/// It starts from its game's own start, and is played out: see [`State::play_out`].
pub struct Episode {
    pub game: Game,
    pub steps: Vec<EpisodeStep>,
}

/// One position, and the step that was taken from it.
#[derive(Clone, Debug, PartialEq)]
pub struct EpisodeStep {
    pub komi: f32,
    pub step: Step,
    pub target: Option<StepTarget>,
}

/// What a network should say of a position.
#[derive(Clone, Debug, PartialEq)]
pub struct StepTarget {
    /// Steps that are left out have no share.
    pub policy: Vec<(Step, f32)>,
    pub payoff: Payoff,
    /// Each colour's share of each point, in 255ths.
    pub owners: Vec<ByColour<u8>>,
}

/// The start of a game as self-play has it.
pub fn opening(game: &Game) -> State {
    let mut state = game.state().clone();
    state.use_playout_rules();
    state
}

/// Sometimes gives the `state` another komi, and returns what its `payoff` is then.
///
/// In self-play the komi follows the lead. A network that saw only that would read the komi as a sign of who is ahead,
/// and take every game for close.
fn shift_komi(state: &mut State, payoff: Payoff, random: &mut Random) -> Payoff {
    let reach = MAX_KOMI_SHIFT * (state.topology().len() as f32).sqrt();
    let shift = (reach * (2.0 * random.fraction() - 1.0)).round();
    // Before a swap, the komi also decides who gets which colour.
    if !state.rules().has_plain_komi()
        || state.is_swap_open()
        || shift == 0.0
        || !random.percent(KOMI_SHIFTED)
    {
        return payoff;
    }
    state.set_komi(state.rules().komi + f64::from(shift));
    Payoff::by_lead(payoff.lead[Colour::Black] - shift)
}

impl Episode {
    /// Replays it. `None` if it breaks the rules, as a shard's may.
    pub fn samples(&self, encoder: &mut GraphEncoder, random: &mut Random) -> Option<Vec<Sample>> {
        let (mut state, mut pending, mut samples) = (opening(&self.game), None, Vec::new());
        let (points, mut seatings) = (state.topology().len(), Vec::new());
        let mut shares = vec![[0.0; 3]; points + 1];
        let place = |step: Step| {
            let (point, lane) = GraphOutputs::logit_index(step);
            (point.unwrap_or(points), lane)
        };
        for EpisodeStep { komi, step, target: answer } in &self.steps {
            state.set_komi(f64::from(*komi));
            if !state.allows(*step, pending) {
                return None;
            }
            let mut colours = [None; 3];
            colours.iter_mut().zip(seats(&state)).for_each(|(seat, colour)| *seat = Some(colour));
            seatings.push((state.to_move(), colours));
            if let Some(StepTarget { policy, payoff, owners }) = answer {
                shares.fill([0.0; 3]);
                for (&(_, share), (row, kind)) in policy.iter().map(|entry| (entry, place(entry.0))) {
                    shares[row][kind] = share;
                }
                let payoff = shift_komi(&mut state, *payoff, random);
                let (inputs, legal) = encoder.encode(&state, pending);
                let share = |step: Step| shares[place(step).0][place(step).1];
                let total =
                    Some(legal.iter().map(|&step| share(step)).sum::<f32>()).filter(|&total| total > 0.0)?;
                let by_seat =
                    |values: ByColour<f32>| colours.map(|colour| colour.map_or(0.0, |colour| values[colour]));
                let owned =
                    |shares: &ByColour<u8>| colours.map(|colour| colour.map_or(0, |colour| shares[colour]));
                let target = TrainingTarget {
                    policy: legal.iter().map(|&step| (step, share(step) / total)).collect(),
                    players: state.rules().players as usize,
                    win: by_seat(payoff.win),
                    lead: state.traits().has_lead.then(|| by_seat(payoff.lead)),
                    owners: owners.iter().map(owned).collect(),
                    coming: Box::default(),
                    loss_weights: LossWeights::IN_GAMES,
                };
                samples.push(Sample { inputs: inputs.clone(), target });
            }
            state.play_step(*step, &mut pending).ok()?;
        }
        self.add_coming_plays(&seatings, &mut samples);
        Some(samples)
    }

    /// Carries each colour's later policies back to the `samples`. Each step has its mover, and the colour in each seat.
    fn add_coming_plays(&self, seatings: &[(Colour, [Option<Colour>; 3])], samples: &mut [Sample]) {
        let points = self.game.topology().len();
        let (mut coming, mut samples) = (ByColour::each(|_| vec![0.0; points]), samples.iter_mut().rev());
        for (EpisodeStep { step, target, .. }, &(mover, colours)) in self.steps.iter().zip(seatings).rev() {
            if let Some(sample) = target.as_ref().and_then(|_| samples.next()) {
                let scales =
                    ByColour::each(|colour| 255.0 / coming[colour].iter().copied().fold(FAINT, f32::max));
                let share =
                    |point: usize, colour: Colour| (scales[colour] * coming[colour][point] + 0.5) as u8;
                let of_point = |point| colours.map(|colour| colour.map_or(0, |colour| share(point, colour)));
                sample.target.coming = (0..points).map(of_point).collect();
            }
            let (plays, taken) = (&mut coming[mover], [(*step, 1.0)]);
            plays.iter_mut().for_each(|share| *share *= COMING_DECAY);
            for &(step, share) in target.as_ref().map_or(&taken[..], |target| &target.policy) {
                GraphOutputs::logit_index(step).0.inspect(|&point| plays[point] += share);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shifted_komi_moves_the_lead_by_as_much_and_decides_the_win() {
        let (mut random, before) = (Random::new(1), Payoff::for_black(0.6, 2.5));
        let mut shifted = |rules: &str| {
            let start = opening(&Game::new(rules.parse().unwrap()).unwrap());
            let is_shifted = |_: &usize| {
                let mut state = start.clone();
                let payoff = shift_komi(&mut state, before, &mut random);
                let shift = (state.rules().komi - start.rules().komi) as f32;
                assert_eq!(
                    payoff,
                    if shift == 0.0 { before } else { Payoff::by_lead(2.5 - shift) },
                    "{rules}"
                );
                shift != 0.0
            };
            (0..400).filter(is_shifted).count()
        };
        assert!((70..130).contains(&shifted("hexgo")));
        assert_eq!(
            ["gonnect", "medusa", "multi_hexgo", "atari", "killall", "go pie=true"].map(shifted),
            [0; 6]
        );
    }

    #[test]
    fn coming_plays_are_by_seat_and_fade_with_each_turn() {
        let game = Game::new("go board=3".parse().unwrap()).unwrap();
        let step = |point| {
            let (step, owners) = (Step::Place(point), vec![ByColour([0; 3]); 9]);
            let target = StepTarget { policy: vec![(step, 1.0)], payoff: Payoff::by_lead(0.0), owners };
            EpisodeStep { komi: 0.0, step, target: Some(target) }
        };
        let episode = Episode { game, steps: [4, 0, 8, 2].map(step).into() };
        let samples = episode.samples(&mut GraphEncoder::default(), &mut Random::new(1)).unwrap();
        let coming = |at: usize| [4, 0, 8, 2].map(|point| samples[at].target.coming[point]);
        assert_eq!(coming(0), [[0; 3], [0, 255, 0], [255, 0, 0], [0, 179, 0]]);
        assert_eq!(coming(1), [[0; 3], [0; 3], [0, 255, 0], [255, 0, 0]]);
        assert_eq!(coming(3), [[0; 3]; 4]);
    }
}
