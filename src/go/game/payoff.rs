//! What a game is worth to each player, as numbers that can be averaged.

use super::{Count, Outcome, State};
use crate::go::rules::{ByColour, Colour};

/// How a game came out, or is expected to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Payoff {
    /// From 0 to 1. Players who tie share the win.
    pub win: ByColour<f32>,
    /// Points ahead of the best other player. Zero in games without a lead.
    pub lead: ByColour<f32>,
}

impl Payoff {
    /// Any komi is accepted, but sums of leads must stay finite.
    pub fn clamped(points: f64) -> f32 {
        points.clamp(-10_000.0, 10_000.0) as f32
    }

    /// A game for two, from Black's side.
    pub fn for_black(win: f32, lead: f32) -> Self {
        Self { win: ByColour([win, 1.0 - win, 0.0]), lead: ByColour::opposed(lead) }
    }

    pub fn by_lead(black_lead: f32) -> Self {
        Self::for_black(if black_lead == 0.0 { 0.5 } else { f32::from(black_lead > 0.0) }, black_lead)
    }

    pub fn by_count(count: &Count, colours: &[Colour]) -> Self {
        let mut payoff = Self::default();
        colours.iter().for_each(|&colour| payoff.lead[colour] = Self::clamped(count.lead(colour)));
        let leaders = || colours.iter().filter(move |&&colour| count.lead(colour) >= 0.0);
        leaders().for_each(|&colour| payoff.win[colour] = 1.0 / leaders().count() as f32);
        payoff
    }

    /// Linear interpolation: a `share` of the way to `other`.
    pub fn lerp(self, other: Self, share: f32) -> Self {
        let blend = |a: ByColour<f32>, b: ByColour<f32>| {
            ByColour::each(|colour| a[colour] + share * (b[colour] - a[colour]))
        };
        Self { win: blend(self.win, other.win), lead: blend(self.lead, other.lead) }
    }

    /// The same for the people, if they have exchanged Black and White.
    pub fn swapped(self) -> Self {
        Self { win: self.win.swapped(), lead: self.lead.swapped() }
    }
}

impl State {
    /// The payoff of a game that is over, with every stone taken to be alive.
    pub fn payoff(&self) -> Payoff {
        let (rules, traits) = (&self.rules, self.traits);
        if self.is_decided_by_count() {
            return Payoff::by_count(&self.count(&[]), rules.colours());
        }
        let mut payoff = Payoff::default();
        match self.outcome_if_ended(&[]) {
            Outcome::Win(colour) => payoff.win[colour] = 1.0,
            Outcome::Draw | Outcome::NoResult => {
                rules.colours().iter().for_each(|&colour| payoff.win[colour] = 1.0 / rules.players as f32)
            }
        }
        if traits.has_lead && !traits.is_counted {
            // How much White keeps alive tells a near miss from a hopeless try.
            let white = self.area(&[]).iter().filter(|&&owner| owner == Some(Colour::White)).count();
            payoff.lead = Payoff::by_lead(0.5 - white as f32).lead;
        }
        payoff
    }
}
