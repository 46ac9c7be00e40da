//! Games played until the dead stones are captured, as in playouts and self-play. Such a board can only be counted by area.

use super::{Payoff, State};
use crate::go::rules::{Colour, DeadStones, Scoring, Tax};

impl State {
    /// What to add to Black's area lead at the end to get the lead under the rules.
    ///
    /// Territory and prisoners come to the same as area, less the stones played, and from here to the true end the
    /// side to move plays half a stone more on average.
    pub fn area_adjustment(&self) -> f32 {
        let turn = self.turn();
        let mut black_gains =
            -Payoff::clamped(self.compensation()) + turn.button_taker.map_or(0.0, |taker| taker.sign() / 2.0);
        if self.traits.counts_prisoners {
            let played = |colour| self.stones_played(colour) as f32;
            let stones_a_turn = if self.rules.paired { 2.0 } else { 1.0 };
            let tempo = if self.has_passed_out() { 0.0 } else { turn.to_move.sign() * stones_a_turn / 2.0 };
            black_gains -= played(Colour::Black) - played(Colour::White) + tempo;
        }
        black_gains
    }

    /// What `colour` has beside the board's points: komi, the button and the like.
    pub fn lead_off_the_board(&self, colour: Colour) -> f32 {
        if self.traits.counts_prisoners && self.traits.takes_stones {
            return colour.sign() * self.area_adjustment();
        }
        Payoff::clamped(self.with_bonuses(Default::default(), &[]).lead(colour))
    }

    /// How far `colour` would be ahead if the points stayed with these `owners`.
    pub fn lead_by_area(&self, owners: &[Option<Colour>], colour: Colour) -> f32 {
        if !self.traits.is_counted {
            self.payoff().lead[colour]
        } else if self.traits.counts_prisoners && self.traits.takes_stones {
            colour.sign()
                * (owners.iter().flatten().map(|owner| owner.sign()).sum::<f32>() + self.area_adjustment())
        } else {
            Payoff::clamped(self.count_area(owners).lead(colour))
        }
    }

    /// Changes the rules so that dead stones must be captured, at no cost, and the count needs no judge. This is for a
    /// copy.
    pub fn use_playout_rules(&mut self) {
        if self.traits.is_played_out_by_area() {
            let (komi, rules) = (-self.area_adjustment(), &mut self.rules);
            (rules.komi, rules.scoring, rules.pass_stones) = (komi.into(), Scoring::Area, false);
            rules.tax = if rules.tax.on_groups() { rules.tax } else { Tax::None };
            (self.traits.counts_prisoners, self.traits.scores_territory) = (false, false);
        }
        (self.rules.dead_stones, self.traits.lifts_dead_stones) = (DeadStones::Alive, false);
    }

    /// For a copy: `Game` has its own way to set the komi.
    pub fn set_komi(&mut self, komi: f64) {
        self.rules.komi = komi;
    }
}
