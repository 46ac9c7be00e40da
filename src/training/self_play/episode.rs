//! A stretch of self-play, with what each of its positions should teach.

use crate::go::game::{Game, Payoff, State, Step};
use crate::go::rules::ByColour;
use crate::network::graph::{GraphEncoder, GraphOutputs, LossWeights, TrainingTarget, seats};
use crate::training::learner::Sample;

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

impl Episode {
    /// Replays it. `None` if it breaks the rules, as a shard's may.
    pub fn samples(&self, encoder: &mut GraphEncoder) -> Option<Vec<Sample>> {
        let (mut state, mut pending, mut samples) = (opening(&self.game), None, Vec::new());
        let points = state.topology().len();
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
            if let Some(StepTarget { policy, payoff, owners }) = answer {
                shares.fill([0.0; 3]);
                for (&(_, share), (row, kind)) in policy.iter().map(|entry| (entry, place(entry.0))) {
                    shares[row][kind] = share;
                }
                let (inputs, legal) = encoder.encode(&state, pending);
                let share = |step: Step| shares[place(step).0][place(step).1];
                let total =
                    Some(legal.iter().map(|&step| share(step)).sum::<f32>()).filter(|&total| total > 0.0)?;
                let mut colours = [None; 3];
                colours.iter_mut().zip(seats(&state)).for_each(|(seat, colour)| *seat = Some(colour));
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
                    loss_weights: LossWeights::IN_GAMES,
                };
                samples.push(Sample { inputs: inputs.clone(), target });
            }
            state.play_step(*step, &mut pending).ok()?;
        }
        Some(samples)
    }
}
