//! What a run of results says about strength.
//!
//! The intervals take games one by one, and a draw as a share of a win and a share of a loss. That overstates the
//! variance, so they are, if anything, too wide. The sequential test takes whole rounds, whose games share an
//! opening and so are not independent.

use std::str::FromStr;

/// Standard deviations on each side of a 95% interval.
const Z_95: f64 = 1.959_964;

/// One player's points (1 a win) from games between `seats` players.
#[derive(Clone, Copy, Debug)]
pub struct MatchScore {
    pub points: f64,
    pub games: usize,
    pub seats: usize,
}

impl MatchScore {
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

pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

pub fn median(values: &[f64]) -> Option<f64> {
    let (values, last) = (sorted(values), values.len().checked_sub(1)?);
    Some(values[last / 2].midpoint(values[last.div_ceil(2)]))
}

/// Two of the values that have the true median between them with a chance of at least 95%, whatever the distribution.
/// That takes six values or more.
pub fn median_interval(values: &[f64]) -> Option<[f64; 2]> {
    let (values, count) = (sorted(values), values.len());
    // The binomial chance that just so many values fall below the median, as a logarithm since it starts very small.
    let (mut log_chance, mut tail) = (-(count as f64) * std::f64::consts::LN_2, 0.0);
    let is_unlikely = |&below: &usize| {
        tail += log_chance.exp();
        log_chance += ((count - below) as f64 / (below + 1) as f64).ln();
        tail <= 0.025
    };
    let outside = (0..count).take_while(is_unlikely).last()?;
    Some([values[outside], values[count - 1 - outside]])
}

fn expected_rate(elo: f64, seats: usize) -> f64 {
    1.0 / (1.0 + (seats - 1) as f64 * 10_f64.powf(-elo / 400.0))
}

/// A sequential probability ratio test between two Elo differences.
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
pub struct SprtState {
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

    /// Adds the points of each round of `length` games in turn, and stops at the first bound crossed.
    ///
    /// A lead fixes only the mean score of a round, so each lead is given the distribution with that mean which
    /// fits the rounds best. For single games that are won or lost this is Wald's test, and for pairs the
    /// pentanomial one.
    pub fn run(&self, rounds: impl IntoIterator<Item = f64>, length: usize, seats: usize) -> SprtState {
        let mut fits = self.elo.map(|elo| LikelihoodFit { mean: expected_rate(elo, seats), lambda: 0.0 });
        let [floor, ceiling] = self.bounds();
        let mut state = SprtState { log_likelihood_ratio: 0.0, accepted: None, games: 0 };
        let mut counts: Vec<(f64, f64)> = Vec::new();
        for points in rounds {
            // A game is shared in halves or thirds.
            let rate = (6.0 * points).round() / (6 * length) as f64;
            match counts.iter_mut().find(|(seen, _)| *seen == rate) {
                Some((_, count)) => *count += 1.0,
                None => counts.push((rate, 1.0)),
            }
            state.games += length;
            state.log_likelihood_ratio = fits[1].log_likelihood(&counts) - fits[0].log_likelihood(&counts);
            if state.log_likelihood_ratio <= floor || state.log_likelihood_ratio >= ceiling {
                state.accepted = Some(usize::from(state.log_likelihood_ratio >= ceiling));
                break;
            }
        }
        state
    }
}

/// The maximum-likelihood distribution on 0 to 1 that has a given mean.
///
/// By Lagrange's method it gives each rate its observed share divided by `1 + lambda * (rate - mean)`, and what is
/// left over to an end. The right lambda maximises the sum of the divisors' logarithms, which is concave.
struct LikelihoodFit {
    mean: f64,
    /// Kept from one round to the next, which barely moves it.
    lambda: f64,
}

impl LikelihoodFit {
    /// The log likelihood of the rates with their counts, less a term that is the same for every mean.
    fn log_likelihood(&mut self, counts: &[(f64, f64)]) -> f64 {
        // No divisor may be negative, even for a rate that has not been seen.
        let (mut low, mut high) = (-1.0 / (1.0 - self.mean), 1.0 / self.mean);
        loop {
            let (slope, curvature) = counts.iter().fold((0.0, 0.0), |(slope, curvature), (rate, count)| {
                let term = (rate - self.mean) / (1.0 + self.lambda * (rate - self.mean));
                (slope + count * term, curvature + count * term * term)
            });
            *(if slope > 0.0 { &mut low } else { &mut high }) = self.lambda;
            if slope * slope <= 1e-12 * curvature || high - low < 1e-9 {
                break;
            }
            // Newton's step, or bisection where that overshoots.
            let step = self.lambda + slope / curvature;
            self.lambda = if low < step && step < high { step } else { low.midpoint(high) };
        }
        -counts.iter().map(|(rate, count)| count * (self.lambda * (rate - self.mean)).ln_1p()).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn intervals_and_elo_match_the_textbook() {
        let score = MatchScore { points: 75.0, games: 100, seats: 2 };
        assert_eq!(score.interval().map(|end| format!("{end:.4}")), ["0.6570", "0.8245"]);
        assert_eq!(score.elo(0.75).round(), 191.0);
        assert_eq!(MatchScore { points: 20.0, games: 20, seats: 2 }.interval()[1], 1.0);
        assert!(MatchScore { seats: 3, ..score }.elo(1.0 / 3.0).abs() < 1e-9);
    }

    #[test]
    fn a_median_and_its_interval_match_the_textbook() {
        let ranks = |count: u32| (1..=count).rev().map(f64::from).collect::<Vec<_>>();
        assert_eq!([0, 3, 4].map(|count| median(&ranks(count))), [None, Some(2.0), Some(2.5)]);
        let intervals = [5, 6, 20, 100].map(|count| median_interval(&ranks(count)));
        assert_eq!(intervals, [None, Some([1.0, 6.0]), Some([6.0, 15.0]), Some([40.0, 61.0])]);
    }

    fn ratio(sprt: &str, rounds: &[f64], length: usize) -> f64 {
        sprt.parse::<Sprt>().unwrap().run(rounds.iter().copied(), length, 2).log_likelihood_ratio
    }

    #[test]
    fn single_games_are_weighed_as_by_wald() {
        let rate = expected_rate(50.0, 2);
        let (win, loss) = ((2.0 * rate).ln(), (2.0 * (1.0 - rate)).ln());
        assert!((ratio("0,50", &[1.0, 1.0, 1.0], 1) - 3.0 * win).abs() < 1e-6);
        assert!((ratio("0,50", &[1.0, 0.0, 1.0, 1.0, 0.0], 1) - 3.0 * win - 2.0 * loss).abs() < 1e-6);
    }

    #[test]
    fn split_pairs_are_evidence_of_equality() {
        // The likeliest way to lead is to win both games of just enough pairs, and to split the rest.
        let split = 1.0 - 2.0 * (expected_rate(50.0, 2) - 0.5);
        assert!((ratio("0,50", &[1.0; 10], 2) - 10.0 * split.ln()).abs() < 1e-6);
    }

    #[test]
    fn many_pairs_are_weighed_as_by_the_normal_approximation() {
        let rounds = [0.0, 0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 1.5, 1.5, 2.0].repeat(200);
        let normal = -2000.0 * (expected_rate(5.0, 2) - 0.5).powi(2) / (2.0 * 0.075);
        assert!((ratio("0,5", &rounds, 2) / normal - 1.0).abs() < 0.01);
    }

    /// The errors in 2,000 tests of each hypothesis, and the mean number of games. `round` is given the true rate.
    fn simulate(
        length: usize,
        seats: usize,
        round: impl Fn(&mut Xoshiro256PlusPlus, f64) -> f64,
    ) -> ([usize; 2], usize) {
        let sprt: Sprt = "0,50".parse().unwrap();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut errors, mut games) = ([0; 2], 0);
        for truth in [0, 1].repeat(2000) {
            let rate = expected_rate(sprt.elo[truth], seats);
            let state = sprt.run(std::iter::repeat_with(|| round(&mut random, rate)), length, seats);
            errors[truth] += usize::from(state.accepted != Some(truth));
            games += state.games;
        }
        (errors, games / 4000)
    }

    #[test]
    fn the_sequential_test_errs_as_often_as_it_says_whatever_the_openings_do() {
        fn game(random: &mut Xoshiro256PlusPlus, rate: f64) -> f64 {
            f64::from(random.random_bool(rate))
        }
        let games = |count: usize| move |random: &mut _, rate| (0..count).map(|_| game(random, rate)).sum();
        let fair = simulate(2, 2, games(2));
        let lopsided = simulate(2, 2, |random, rate| game(random, rate + 0.4) + game(random, rate - 0.4));
        for (openings, (errors, games)) in [
            ("single", simulate(1, 2, games(1))),
            ("fair", fair),
            ("good for one colour", lopsided),
            ("good for one player", simulate(2, 2, |random, rate| 2.0 * game(random, rate))),
            ("drawish", simulate(2, 2, |random, rate| (0..4).map(|_| game(random, rate)).sum::<f64>() / 2.0)),
            ("for three", simulate(6, 3, games(6))),
        ] {
            println!("{openings}: {errors:?} errors in 2000 tests of about {games} games");
            // 5% is 100, give or take 10; and the last step past a bound makes the test a little safer.
            assert!(errors.iter().all(|errors| (50..=125).contains(errors)), "{openings}: {errors:?}");
        }
        assert!(2 * lopsided.1 < fair.1, "{} and {} games", lopsided.1, fair.1);
    }
}
