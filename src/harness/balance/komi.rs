//! The komi at which Black and White score alike, from games that were played at others.
//!
//! Only who won says on which side of the fair komi a game was played. A margin is a biased witness, since a player who
//! is ahead plays safe and one who is behind gambles. So the margins give just a broad prior, which leads the first few
//! games to the right range, and the results give the likelihood: Black's score is a logistic curve of the komi, with
//! an unknown middle and width. The posterior is kept on a grid. It stays valid however each game's komi was chosen.

use crate::harness::matches::statistics::{mean, median};

/// The chance that a game goes the other way, however lopsided its komi.
const UPSET: f64 = 0.01;
/// The grid's finest step and most cells, and its narrowest curve and the ratio from each width to the next.
const STEP: f64 = 0.25;
const MAX_CELLS: f64 = 3000.0;
const NARROWEST: f64 = 0.1;
const WIDTH_RATIO: f64 = 1.5;
/// The mean absolute deviation of the logistic distribution, in widths.
const DEVIATION: f64 = 2.0 * std::f64::consts::LN_2;

pub struct KomiFit {
    points: f64,
    /// The first guess, until there are margins.
    guess: f64,
    middles: Vec<f64>,
    widths: Vec<f64>,
    /// A row of middles for each width.
    log_likelihoods: Vec<f64>,
    /// Black's margins before komi, in the games that were meant to be even.
    margins: Vec<f64>,
}

/// What the games so far say.
#[derive(Clone, Copy, Debug)]
pub struct KomiEstimate {
    pub fair: f64,
    /// It holds the fair komi with a chance of 95%.
    pub interval: [f64; 2],
    width: f64,
}

impl KomiEstimate {
    /// The komi of even game `number`. Games on either side of the fair komi show the width of the curve, and say
    /// almost as much about its middle.
    pub fn komi_for(&self, number: usize) -> f64 {
        let offset = [0.0, 1.0, -1.0][number % 3] * (0.7 * self.width).max(0.5);
        (2.0 * (self.fair + offset)).round() / 2.0
    }
}

impl KomiFit {
    pub fn new(points: usize, guess: f64) -> Self {
        let (points, reach) = (points as f64, points as f64 + 2.0);
        let step = STEP.max(2.0 * reach / MAX_CELLS);
        let half = (reach / step) as i32;
        let middles: Vec<f64> = (-half..=half).map(|cell| f64::from(cell) * step).collect();
        let widths = std::iter::successors(Some(NARROWEST), |width| Some(width * WIDTH_RATIO));
        let widths: Vec<f64> = widths.take_while(|&width| width < reach).collect();
        let log_likelihoods = vec![0.0; middles.len() * widths.len()];
        Self {
            points,
            guess: guess.clamp(-points, points),
            middles,
            widths,
            log_likelihoods,
            margins: Vec::new(),
        }
    }

    /// Notes a game in which Black scored 1, 0 or a half.
    pub fn add_result(&mut self, komi: f64, score: f64) {
        for (row, width) in self.log_likelihoods.chunks_mut(self.middles.len()).zip(&self.widths) {
            for (sum, middle) in row.iter_mut().zip(&self.middles) {
                let chance = UPSET + (1.0 - 2.0 * UPSET) / (1.0 + ((komi - middle) / width).exp());
                *sum += score * chance.ln() + (1.0 - score) * (1.0 - chance).ln();
            }
        }
    }

    pub fn add_margin(&mut self, margin: f64) {
        self.margins.push(margin);
    }

    pub fn margins(&self) -> &[f64] {
        &self.margins
    }

    pub fn estimate(&self) -> KomiEstimate {
        let centre = median(&self.margins).unwrap_or(self.guess);
        // As if one more margin had been seen, of the size that is usual on such a board.
        let deviations = self.margins.iter().map(|margin| (margin - centre).abs());
        let spread = mean(deviations.chain([self.points.sqrt()]));
        // Both priors are Cauchy distributions, whose long tails give way to the results.
        let cauchy = |distance: f64| 1.0 / (1.0 + distance * distance);
        let most = self.log_likelihoods.iter().copied().fold(f64::MIN, f64::max);
        let (mut weights, mut log_width) = (vec![0.0; self.middles.len()], 0.0);
        for (row, width) in self.log_likelihoods.chunks(self.middles.len()).zip(&self.widths) {
            let prior = cauchy((width * DEVIATION / spread).ln());
            for ((weight, sum), middle) in weights.iter_mut().zip(row).zip(&self.middles) {
                let posterior =
                    (sum - most).exp() * prior * cauchy((middle - centre) / (spread + self.points.sqrt()));
                *weight += posterior;
                log_width += posterior * width.ln();
            }
        }
        let (total, step) = (weights.iter().sum::<f64>(), self.middles[1] - self.middles[0]);
        let quantile = |share: f64| {
            let mut left = share * total;
            for (weight, middle) in weights.iter().zip(&self.middles) {
                if left < *weight {
                    return middle + step * (left / weight - 0.5);
                }
                left -= weight;
            }
            self.middles[self.middles.len() - 1]
        };
        KomiEstimate {
            fair: quantile(0.5),
            interval: [0.025, 0.975].map(quantile),
            width: (log_width / total).exp(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::random::Random;

    /// Turns how far Black is really ahead into the margin that is seen.
    type Style = fn(f64) -> f64;

    /// The estimate after so many games.
    fn measure(fair: f64, width: f64, games: usize, margin: Style, random: &mut Random) -> KomiEstimate {
        let mut fit = KomiFit::new(25, 0.0);
        for number in 0..games {
            let (komi, luck) =
                (fit.estimate().komi_for(number), f64::from(random.fraction()).clamp(1e-6, 0.999));
            let lead = fair + width * (luck / (1.0 - luck)).ln() - komi;
            fit.add_result(komi, if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) });
            fit.add_margin(komi + margin(lead));
        }
        fit.estimate()
    }

    #[test]
    fn the_interval_holds_the_fair_komi_whatever_the_players_do_to_the_margins() {
        let styles: [(&str, Style); 3] = [
            ("true", |lead| lead),
            ("safe", |lead| lead / 4.0),
            ("Black wins by a point and loses by many", |lead| if lead > 0.0 { 1.0 } else { 3.0 * lead }),
        ];
        for (style, margin) in styles {
            let mut random = Random::new(1);
            let estimates: Vec<_> = (0..100).map(|_| measure(9.0, 2.0, 24, margin, &mut random)).collect();
            let held =
                estimates.iter().filter(|found| found.interval[0] <= 9.0 && 9.0 <= found.interval[1]).count();
            let lengths: Vec<_> =
                estimates.iter().map(|found| found.interval[1] - found.interval[0]).collect();
            let (error, length) =
                (mean(estimates.iter().map(|found| found.fair - 9.0)), median(&lengths).unwrap());
            assert!(held >= 88 && error.abs() < 0.4 && length < 10.0, "{style}: {held}, {error}, {length}");
        }
    }

    #[test]
    fn a_game_without_luck_is_pinned_down_even_at_the_end_of_the_range() {
        for fair in [25.0, -3.0] {
            let found = measure(fair, 0.0, 60, |lead| lead, &mut Random::new(1));
            assert!(found.interval.iter().all(|end| (end - fair).abs() < 0.5), "{found:?}");
        }
    }
}
