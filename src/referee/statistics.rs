//! What a run of results says about strength.
//!
//! A draw counts as a share of a win and a share of a loss. That overstates the variance a little,
//! so the intervals are, if anything, too wide, and the sequential test too cautious.

use std::str::FromStr;

/// Standard deviations on each side of a 95% interval.
const Z_95: f64 = 1.959_964;

/// One player's points (1 a win) from games between `seats` players.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub points: f64,
    pub games: usize,
    pub seats: usize,
}

impl Score {
    pub fn rate(&self) -> f64 {
        self.points / self.games as f64
    }

    /// Wilson's 95% interval for the rate, which stays sound for few games and lopsided scores.
    pub fn interval(&self) -> [f64; 2] {
        let (games, rate, z2) = (self.games as f64, self.rate(), Z_95 * Z_95);
        let centre = rate + z2 / (2.0 * games);
        let spread = Z_95 * (rate * (1.0 - rate) / games + z2 / (4.0 * games * games)).sqrt();
        let [low, high] = [centre - spread, centre + spread].map(|end| end / (1.0 + z2 / games));
        [if rate == 0.0 { 0.0 } else { low }, if rate == 1.0 { 1.0 } else { high }]
    }

    /// The lead in Elo over each opponent that would give this rate. Infinite at 0 and 1.
    pub fn elo(&self, rate: f64) -> f64 {
        400.0 * ((self.seats - 1) as f64 * rate / (1.0 - rate)).log10()
    }
}

fn expected_rate(elo: f64, seats: usize) -> f64 {
    1.0 / (1.0 + (seats - 1) as f64 * 10_f64.powf(-elo / 400.0))
}

/// Wald's sequential test between two leads in Elo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    pub elo: [f64; 2],
    /// The chance of accepting the upper lead when the lower is true.
    pub alpha: f64,
    /// The chance of accepting the lower lead when the upper is true.
    pub beta: f64,
}

/// Where a sequential test stands.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub log_likelihood_ratio: f64,
    /// 0 or 1, once a bound has been crossed.
    pub accepted: Option<usize>,
    /// How many games that took.
    pub games: usize,
}

impl FromStr for Sprt {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Sprt, Self::Err> {
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        let sprt = match numbers.as_deref() {
            Ok(&[low, high]) => Sprt { elo: [low, high], alpha: 0.05, beta: 0.05 },
            Ok(&[low, high, alpha, beta]) => Sprt { elo: [low, high], alpha, beta },
            _ => return Err("expected ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA"),
        };
        if !(-2000.0 <= sprt.elo[0] && sprt.elo[0] < sprt.elo[1] && sprt.elo[1] <= 2000.0) {
            return Err("ELO0 must be below ELO1, and both within 2000 of zero");
        }
        if ![sprt.alpha, sprt.beta].iter().all(|&chance| 0.0 < chance && chance < 0.5) {
            return Err("ALPHA and BETA must lie between 0 and 0.5");
        }
        Ok(sprt)
    }
}

impl Sprt {
    pub fn bounds(&self) -> [f64; 2] {
        [(self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln()]
    }

    /// Weighs each game's points in turn, and stops at the first bound crossed.
    pub fn weigh(&self, points: impl Iterator<Item = f64>, seats: usize) -> Evidence {
        let [low, high] = self.elo.map(|elo| expected_rate(elo, seats));
        let (win, loss) = ((high / low).ln(), ((1.0 - high) / (1.0 - low)).ln());
        let [floor, ceiling] = self.bounds();
        let mut evidence = Evidence { log_likelihood_ratio: 0.0, accepted: None, games: 0 };
        for points in points {
            evidence.games += 1;
            evidence.log_likelihood_ratio += points * win + (1.0 - points) * loss;
            if evidence.log_likelihood_ratio <= floor || evidence.log_likelihood_ratio >= ceiling {
                evidence.accepted = Some(usize::from(evidence.log_likelihood_ratio >= ceiling));
                break;
            }
        }
        evidence
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn intervals_and_elo_match_the_textbook() {
        let score = Score { points: 75.0, games: 100, seats: 2 };
        assert_eq!(score.interval().map(|end| format!("{end:.4}")), ["0.6570", "0.8245"]);
        assert_eq!(score.elo(0.75).round(), 191.0);
        assert_eq!(Score { points: 20.0, games: 20, seats: 2 }.interval()[1], 1.0);
        assert!(Score { seats: 3, ..score }.elo(1.0 / 3.0).abs() < 1e-9);
    }

    #[test]
    fn the_sequential_test_errs_no_more_often_than_it_says() {
        let sprt: Sprt = "0,100".parse().unwrap();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for (truth, elo) in sprt.elo.into_iter().enumerate() {
            let mut play = || f64::from(random.random_bool(expected_rate(elo, 2)));
            let verdicts = (0..2000).map(|_| sprt.weigh(std::iter::repeat_with(&mut play), 2).accepted);
            let errors = verdicts.filter(|&verdict| verdict != Some(truth)).count();
            assert!((40..=115).contains(&errors), "{errors} errors in 2000 tests");
        }
    }
}
