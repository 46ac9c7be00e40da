//! The referee's clock: it decides a loss on time, and tells engines their time by commands that they know.
//!
//! Every action is one move, for overtime and for increments.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::TimeControl::{self, Absolute, ByoYomi, Canadian, Fischer, Unlimited};

/// The richest command for setting a clock that an engine lists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClockDialect {
    /// `time_settings`: whole seconds, absolute and Canadian time.
    Plain,
    /// `kgs-time_settings` adds byo-yomi.
    Kgs,
    /// `kata-time_settings` adds Fischer time and fractions of a second.
    Kata,
}

/// Reads the kinds of clock that a match can have, as `kata-time_settings` takes them.
impl FromStr for TimeControl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TimeControl, Self::Err> {
        let time = |word: &str| {
            word.parse().ok().filter(|seconds| (0.0..=1e7).contains(seconds)).map(Duration::from_secs_f64)
        };
        let positive = |word| time(word).filter(|time| !time.is_zero());
        let count = |word: &str| word.parse().ok().filter(|count| (1..=1000).contains(count));
        let text = text.to_lowercase().replace("byo-yomi", "byoyomi");
        let words: Vec<_> = text.split([' ', ':']).filter(|word| !word.is_empty()).collect();
        let read = || {
            Some(match words[..] {
                ["absolute", main] => Absolute { main: positive(main)? },
                ["fischer", main, increment] => {
                    Fischer { main: positive(main)?, increment: time(increment)?, cap: None, per_move: None }
                }
                ["canadian", main, period, stones] => {
                    Canadian { main: time(main)?, period: positive(period)?, stones: count(stones)? }
                }
                ["byoyomi", main, period, periods] => {
                    ByoYomi { main: time(main)?, period: positive(period)?, periods: count(periods)? }
                }
                _ => return None,
            })
        };
        read().ok_or(
            "expected 'absolute MAIN', 'canadian MAIN PERIOD STONES', 'byoyomi MAIN PERIOD PERIODS' \
             or 'fischer MAIN INCREMENT', with times in seconds",
        )
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.words(ClockDialect::Kata))
    }
}

impl ClockDialect {
    /// Rounds down, so that no engine believes in time that it does not have.
    fn seconds(self, time: Duration) -> f64 {
        if self == ClockDialect::Kata { time.as_millis() as f64 / 1000.0 } else { time.as_secs() as f64 }
    }
}

impl TimeControl {
    fn words(&self, dialect: ClockDialect) -> String {
        let main = dialect.seconds(self.main());
        match *self {
            Unlimited => "none".to_owned(),
            Absolute { .. } => format!("absolute {main}"),
            Canadian { period, stones, .. } => {
                format!("canadian {main} {} {stones}", dialect.seconds(period))
            }
            ByoYomi { period, periods, .. } => {
                format!("byoyomi {main} {} {periods}", dialect.seconds(period))
            }
            Fischer { increment, .. } => format!("fischer {main} {}", dialect.seconds(increment)),
        }
    }

    /// The command that sets this time control, or the nearest stricter one that the dialect has.
    pub fn command(&self, dialect: ClockDialect) -> String {
        let (main, period, stones) = match (dialect, *self) {
            (ClockDialect::Kata, _) => return format!("kata-time_settings {self}"),
            (_, Fischer { increment, .. }) => (self.main().saturating_sub(increment), increment, 1),
            (ClockDialect::Kgs, _) => return format!("kgs-time_settings {}", self.words(dialect)),
            (_, Absolute { .. } | Unlimited) => (self.main(), Duration::ZERO, 0),
            (_, Canadian { period, stones, .. }) => (self.main(), period, stones),
            (_, ByoYomi { period, .. }) => (self.main(), period, 1),
        };
        let stones = if period.as_secs() == 0 { 0 } else { stones };
        format!("time_settings {} {} {stones}", main.as_secs(), period.as_secs())
    }

    /// The record's `TM` and `OT`, spelled as the servers spell them.
    pub fn sgf_values(&self) -> (String, Option<String>) {
        let overtime = match *self {
            Absolute { .. } | Unlimited => None,
            Canadian { period, stones, .. } => Some(format!("{stones}/{} Canadian", period.as_secs_f64())),
            ByoYomi { period, periods, .. } => Some(format!("{periods}x{} byo-yomi", period.as_secs_f64())),
            Fischer { increment, .. } => Some(format!("{} fischer", increment.as_secs_f64())),
        };
        (self.main().as_secs_f64().to_string(), overtime)
    }

    /// Reads what [`TimeControl::sgf_values`] writes. Any other overtime gives `None`.
    pub fn from_sgf_values(main: &str, overtime: Option<&str>) -> Option<Self> {
        let overtime = overtime.unwrap_or_default().to_lowercase();
        let text = match overtime.split_whitespace().collect::<Vec<_>>()[..] {
            [] => format!("absolute {main}"),
            [increment, "fischer"] => format!("fischer {main} {increment}"),
            [terms, kind] => {
                let (count, period) = terms.split_once(['x', '/'])?;
                format!("{kind} {main} {period} {count}")
            }
            _ => return None,
        };
        text.parse().ok()
    }
}

/// What one player's clock shows, as in a record's `BL` and `OB`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockReading {
    pub seconds: f64,
    /// 0 in main time, and then the stones due in this period, or the periods left.
    pub count: u32,
}

impl ClockReading {
    /// More than any game can gather, and little enough that sums cannot overflow.
    const MOST_SECONDS: f64 = 1e12;

    pub fn time(self) -> Duration {
        Duration::try_from_secs_f64(self.seconds.min(Self::MOST_SECONDS)).unwrap_or_default()
    }
}

/// One player's time, under a time control that was read from text.
#[derive(Clone, Copy, Debug)]
pub struct Timekeeper {
    control: TimeControl,
    main: Duration,
    /// What remains of the current period.
    period: Duration,
    /// Stones due in this period, or periods left.
    count: u32,
}

impl Timekeeper {
    pub fn new(control: TimeControl) -> Timekeeper {
        let (period, count) = match control {
            Canadian { period, stones: count, .. } | ByoYomi { period, periods: count, .. } => {
                (period, count)
            }
            _ => (Duration::ZERO, 0),
        };
        Timekeeper { control, main: control.main(), period, count }
    }

    /// The clock that showed `reading` after its player's last move.
    pub fn resume(control: TimeControl, reading: ClockReading) -> Timekeeper {
        let full = Timekeeper::new(control);
        let (main, count) = (Duration::ZERO, reading.count.min(full.count));
        match control {
            _ if count == 0 => Timekeeper { main: reading.time(), ..full },
            Canadian { .. } => Timekeeper { main, period: reading.time(), count, ..full },
            _ => Timekeeper { main, count, ..full },
        }
    }

    /// What the clock shows now, and then each time that it has run down to zero during the next move. When the last
    /// has run down, the game is lost.
    pub fn countdown(&self) -> Vec<ClockReading> {
        let reading = |time: Duration, count| ClockReading { seconds: time.as_secs_f64(), count };
        let main = (!self.main.is_zero() || self.count == 0).then(|| reading(self.main, 0));
        let last = if matches!(self.control, ByoYomi { .. }) { 1 } else { self.count.max(1) };
        main.into_iter().chain((last..=self.count).rev().map(|count| reading(self.period, count))).collect()
    }

    /// The longest that the next move may take.
    pub fn allowance(&self) -> Duration {
        match self.control {
            ByoYomi { .. } => self.main + self.period * self.count,
            _ => self.main + self.period,
        }
    }

    /// The time in hand, as a record shows it.
    pub fn seconds_left(&self) -> f64 {
        ClockDialect::Kata.seconds(if self.main.is_zero() { self.period } else { self.main })
    }

    /// Charges one move, and says whether it came in time.
    pub fn charge(&mut self, time: Duration) -> bool {
        if time > self.allowance() {
            return false;
        }
        let over = time.saturating_sub(self.main);
        self.main = self.main.saturating_sub(time);
        match self.control {
            Fischer { increment, .. } => self.main += increment,
            _ if over.is_zero() => {}
            Canadian { period, stones, .. } if self.count == 1 => {
                (self.period, self.count) = (period, stones)
            }
            Canadian { .. } => (self.period, self.count) = (self.period - over, self.count - 1),
            ByoYomi { period, .. } => self.count -= ((over.as_nanos() - 1) / period.as_nanos()) as u32,
            Absolute { .. } | Unlimited => {}
        }
        true
    }

    /// The last two arguments of `time_left`, to suit what [`TimeControl::command`] told the engine.
    pub fn time_left(&self, dialect: ClockDialect) -> String {
        let (time, count) = match self.control {
            Fischer { increment, .. } if dialect != ClockDialect::Kata && increment.as_secs() > 0 => {
                match self.main.checked_sub(increment).filter(|spare| spare.as_secs() > 0) {
                    Some(spare) => (spare, 0),
                    None => (self.main, 1),
                }
            }
            _ if !self.main.is_zero() || self.count == 0 => (self.main, 0),
            ByoYomi { .. } if dialect == ClockDialect::Plain => (self.period, 1),
            _ => (self.period, self.count),
        };
        format!("{} {count}", dialect.seconds(time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `time_left` says after each move, or `lost`.
    fn run(control: &str, moves: &[f64], dialect: ClockDialect) -> Vec<String> {
        let mut clock = Timekeeper::new(control.parse().unwrap());
        let mut after = |seconds| match clock.charge(Duration::from_secs_f64(seconds)) {
            true => clock.time_left(dialect),
            false => "lost".to_owned(),
        };
        moves.iter().copied().map(&mut after).collect()
    }

    #[test]
    fn each_kind_of_clock_runs_down_by_its_own_rule() {
        let kata = ClockDialect::Kata;
        assert_eq!(run("absolute 10", &[4.5, 5.0, 0.75], kata), ["5.5 0", "0.5 0", "lost"]);
        assert_eq!(run("fischer 5 2", &[1.0, 6.0, 2.5], kata), ["6 0", "2 0", "lost"]);
        assert_eq!(
            run("canadian 5 10 2", &[4.0, 3.0, 8.0, 9.0, 2.0], kata),
            ["1 0", "8 1", "10 2", "1 1", "lost"]
        );
        assert_eq!(
            run("byoyomi 1 5 3", &[6.0, 5.5, 5.0, 9.0, 5.5], kata),
            ["5 3", "5 2", "5 2", "5 1", "lost"]
        );
    }

    #[test]
    fn a_plainer_engine_is_never_told_of_more_time_than_it_has() {
        let command = |control: &str, dialect| control.parse::<TimeControl>().unwrap().command(dialect);
        assert_eq!(command("byo-yomi 60 5.5 3", ClockDialect::Kgs), "kgs-time_settings byoyomi 60 5 3");
        assert_eq!(command("byoyomi 60 5 3", ClockDialect::Plain), "time_settings 60 5 1");
        assert_eq!(command("fischer 60 2", ClockDialect::Kgs), "time_settings 58 2 1");
        assert_eq!(command("fischer 60 0.5", ClockDialect::Plain), "time_settings 59 0 0");
        assert_eq!(run("fischer 5 2", &[1.5, 5.0], ClockDialect::Plain), ["3 0", "2 1"]);
        assert_eq!(run("byoyomi 0 5 3", &[1.0], ClockDialect::Plain), ["5 1"]);
    }

    #[test]
    fn a_clock_resumes_from_its_record_and_counts_down_to_its_allowance() {
        let mut random = crate::go::random::Random::new(1);
        for text in ["absolute 60", "fischer 5 2.5", "canadian 9 10 3", "byoyomi 9 4 5", "byoyomi 0 4 2"] {
            let control: TimeControl = text.parse().unwrap();
            let (main, overtime) = control.sgf_values();
            assert_eq!(TimeControl::from_sgf_values(&main, overtime.as_deref()), Some(control));
            let mut clock = Timekeeper::new(control);
            for _ in 0..200 {
                let countdown = clock.countdown();
                assert_eq!(countdown.iter().map(|part| part.time()).sum::<Duration>(), clock.allowance());
                assert_eq!(Timekeeper::resume(control, countdown[0]).countdown(), countdown, "{text}");
                if !clock.charge(Duration::from_millis(random.below(6000) as u64)) {
                    clock = Timekeeper::new(control);
                }
            }
        }
        assert_eq!(TimeControl::from_sgf_values("0", None), None);
        assert_eq!(TimeControl::from_sgf_values("600", Some("three periods of a minute")), None);
    }

    #[test]
    fn impossible_terms_are_refused() {
        for control in
            ["", "absolute 0", "absolute -1", "absolute nan", "canadian 5 0 3", "byoyomi 5 5 0", "60"]
        {
            assert!(control.parse::<TimeControl>().is_err(), "{control}");
        }
    }
}
