//! A player's own clocks, and how much of one a move may use.
//!
//! The clock keeps its own account, because some clients never report the time left; a report
//! corrects it. As in GTP, every action counts as one move for overtime and for increments.

use std::time::Duration;

use super::TimeControl;

/// What a move is assumed to lose between the referee's clock and ours, unless told otherwise.
pub const DEFAULT_LAG: Duration = Duration::from_millis(200);

/// The most time that a clock alone grants one action. Correspondence clocks run to days.
const MAX_THINKING_TIME: Duration = Duration::from_secs(60);

/// On top of the lag, this part of the time in hand is never used, up to `MAX_SAFETY_MARGIN`.
const SAFETY_MARGIN: f64 = 0.05;
const MAX_SAFETY_MARGIN: Duration = Duration::from_millis(1500);

/// The lag expected of later moves is set aside, but this part of a pool is always for thinking:
/// a blitz game on one machine has far less lag than we assume.
const THINKING_FLOOR: f64 = 0.15;

/// Games outlast their estimates, so a pool that must last is shared among more turns than that.
const HORIZON_STRETCH: f64 = 1.1;
const HORIZON_EXTRA_TURNS: f64 = 8.0;

/// Moves made at once still cost their lag, so it is set aside for this many more of them.
const LAG_RESERVE_MOVES: f64 = 30.0;

/// How far past its even share an unsettled search may run.
const OVERRUN: f64 = 2.0;

impl TimeControl {
    /// Overtime with no time or no moves in it is no overtime.
    fn simplified(self) -> Self {
        match self {
            Self::Canadian { main, period, stones: count }
            | Self::ByoYomi { main, period, periods: count }
                if period.is_zero() || count == 0 =>
            {
                Self::Absolute { main }
            }
            control => control,
        }
    }

    fn start(self) -> TimeLeft {
        if self == Self::Unlimited { TimeLeft::Unlimited } else { TimeLeft::Main(self.main()) }
    }
}

/// What one player has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TimeLeft {
    Unlimited,
    Main(Duration),
    /// `count` is the moves due within `time`, or under byo-yomi the periods left. Never zero.
    Overtime {
        time: Duration,
        count: u32,
    },
}

/// How long one action may take. Both may be zero, which asks for a legal move at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeBudget {
    /// When to stop if the choice is clear.
    pub target: Duration,
    /// When to stop whatever happens. At least `target`.
    pub limit: Duration,
}

impl TimeBudget {
    fn at_most(self, most: Duration) -> Self {
        Self { target: self.target.min(most), limit: self.limit.min(most) }
    }
}

/// The clocks of up to three players, numbered from 0.
#[derive(Clone, Debug)]
pub struct Clock {
    /// `None` until the client sets a time control.
    control: Option<TimeControl>,
    time_left: [TimeLeft; 3],
    /// Whether each player's time left is as the referee reported it, rather than our own estimate.
    reported: [bool; 3],
    lag: Duration,
}

impl Clock {
    /// A clock with no limit, which will allow every move `lag` for its way to the referee.
    pub fn new(lag: Duration) -> Self {
        Self { control: None, time_left: [TimeLeft::Unlimited; 3], reported: [false; 3], lag }
    }

    /// The time control, if it sets a limit.
    pub fn control(&self) -> Option<TimeControl> {
        self.control.filter(|&control| control != TimeControl::Unlimited)
    }

    /// Sets the time control and gives every player their full time.
    pub fn set_control(&mut self, control: TimeControl) {
        self.control = Some(control.simplified());
        self.restart();
    }

    /// Gives every player their full time, for a new game under the same time control.
    pub fn restart(&mut self) {
        self.time_left = [self.control.map_or(TimeLeft::Unlimited, TimeControl::start); 3];
    }

    /// Adopts the referee's report. `count` is 0 in main time, then the moves due within `time`,
    /// or under byo-yomi the periods left. A report counts even if no time control was set.
    pub fn set_time_left(&mut self, player: usize, time: Duration, count: u32) {
        self.reported[player] = true;
        self.time_left[player] = match self.control {
            Some(TimeControl::Unlimited) => TimeLeft::Unlimited,
            Some(TimeControl::Absolute { .. } | TimeControl::Fischer { .. }) => TimeLeft::Main(time),
            _ if count == 0 => TimeLeft::Main(time),
            _ => TimeLeft::Overtime { time, count },
        };
    }

    /// Charges `player` for one action that took `thinking` here, and for the lag.
    pub fn spend(&mut self, player: usize, thinking: Duration) {
        let spent = thinking.saturating_add(self.lag);
        self.reported[player] = false;
        self.time_left[player] = match (self.time_left[player], self.control) {
            (TimeLeft::Unlimited, _) => TimeLeft::Unlimited,
            (TimeLeft::Main(time), Some(TimeControl::Fischer { increment, cap, .. })) => {
                let time = time.saturating_sub(spent).saturating_add(increment);
                TimeLeft::Main(cap.map_or(time, |cap| time.min(cap)))
            }
            (
                TimeLeft::Main(time),
                Some(
                    TimeControl::Canadian { period, stones: count, .. }
                    | TimeControl::ByoYomi { period, periods: count, .. },
                ),
            ) if spent > time => self.after_overtime_move(period, count, spent - time),
            (TimeLeft::Main(time), _) => TimeLeft::Main(time.saturating_sub(spent)),
            (TimeLeft::Overtime { time, count }, _) => self.after_overtime_move(time, count, spent),
        };
    }

    fn after_overtime_move(&self, time: Duration, count: u32, spent: Duration) -> TimeLeft {
        let (time, count) = match self.control {
            Some(TimeControl::ByoYomi { period, .. }) if spent > time => (period, (count - 1).max(1)),
            Some(TimeControl::ByoYomi { period, .. }) => (period, count),
            Some(TimeControl::Canadian { period, stones, .. }) if count == 1 => (period, stones),
            // With no time control set, all that is known of the next period is the last report.
            _ if count == 1 => (time, 1),
            _ => (time.saturating_sub(spent), count - 1),
        };
        TimeLeft::Overtime { time, count }
    }

    /// The time for `player`'s next action, or `None` if the clock sets no limit.
    ///
    /// `turns_left` estimates the player's own turns still to come, and `actions_left` counts the
    /// actions that share this turn's time, this one included. `most` is the user's limit on one
    /// action, which replaces the cap for correspondence games.
    pub fn budget(
        &self,
        player: usize,
        turns_left: u32,
        actions_left: u32,
        most: Option<Duration>,
    ) -> Option<TimeBudget> {
        let actions = actions_left.max(1);
        let turns = f64::from(turns_left) * HORIZON_STRETCH + HORIZON_EXTRA_TURNS;
        let moves = turns * f64::from(actions);
        let budget = match (self.time_left[player], self.control) {
            (TimeLeft::Unlimited, _) => return None,
            (TimeLeft::Main(time), Some(TimeControl::Fischer { increment, per_move, .. })) => {
                // The increment comes after the move, so half of the pool always stays in hand.
                let income = increment.saturating_sub(self.lag) / actions;
                let uncovered_lag = self.lag.saturating_sub(increment);
                let target = self.share(time, moves, uncovered_lag).saturating_add(income);
                let budget = with_overrun(target).at_most(self.usable(time) / 2);
                per_move.map_or(budget, |most| budget.at_most(self.usable(most)))
            }
            (TimeLeft::Main(time), Some(TimeControl::Canadian { period, stones, .. })) => {
                self.before_overtime(time, moves, self.overtime(period, stones, actions))
            }
            (TimeLeft::Main(time), Some(TimeControl::ByoYomi { period, .. })) => {
                self.before_overtime(time, moves, self.overtime(period, 1, actions))
            }
            (TimeLeft::Main(time), _) => {
                let lag = scaled(self.lag, 1.0 + LAG_RESERVE_MOVES / moves);
                with_overrun(self.share(time, moves, lag))
            }
            (TimeLeft::Overtime { time, .. }, Some(TimeControl::ByoYomi { .. })) => {
                self.overtime(time, 1, actions)
            }
            // Unless it says so, the referee's period may be out of step with ours, and time saved
            // in one of ours could fall due in its next.
            (TimeLeft::Overtime { time, count }, Some(TimeControl::Canadian { period, stones, .. }))
                if !self.reported[player] =>
            {
                self.overtime(time, count, actions).at_most(self.overtime(period, stones, actions).limit)
            }
            (TimeLeft::Overtime { time, count }, _) => self.overtime(time, count, actions),
        };
        Some(budget.at_most(most.unwrap_or(MAX_THINKING_TIME)))
    }

    /// The longest that one move can safely take out of `time`.
    fn usable(&self, time: Duration) -> Duration {
        time.saturating_sub(self.lag).saturating_sub(scaled(time, SAFETY_MARGIN).min(MAX_SAFETY_MARGIN))
    }

    /// One move's even share of a `pool` that must pay for `moves` moves, and `lag` for each.
    fn share(&self, pool: Duration, moves: f64, lag: Duration) -> Duration {
        let pool = self.usable(pool);
        let thinking = pool.saturating_sub(scaled(lag, moves - 1.0));
        scaled(thinking.max(scaled(pool, THINKING_FLOOR)), 1.0 / moves)
    }

    /// A period is not saved up, so the whole share is the target.
    fn overtime(&self, time: Duration, stones: u32, actions: u32) -> TimeBudget {
        let share = self.share(time, f64::from(stones.max(actions)), self.lag);
        TimeBudget { target: share, limit: share }
    }

    /// Main time is extra to the overtime behind it, which a move may run into.
    fn before_overtime(&self, main: Duration, moves: f64, overtime: TimeBudget) -> TimeBudget {
        let extra = with_overrun(scaled(main, 1.0 / moves));
        TimeBudget {
            target: overtime.target.saturating_add(extra.target),
            limit: overtime.limit.saturating_add(extra.limit),
        }
    }
}

fn with_overrun(target: Duration) -> TimeBudget {
    TimeBudget { target, limit: scaled(target, OVERRUN) }
}

fn scaled(time: Duration, factor: f64) -> Duration {
    Duration::try_from_secs_f64(time.as_secs_f64() * factor).unwrap_or(Duration::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn s(seconds: f64) -> Duration {
        Duration::from_secs_f64(seconds)
    }

    fn clock(control: TimeControl) -> Clock {
        let mut clock = Clock::new(DEFAULT_LAG);
        clock.set_control(control);
        clock
    }

    fn budget(clock: &Clock) -> TimeBudget {
        clock.budget(0, 50, 1, None).expect("the clock has a limit")
    }

    fn fischer(main: f64, increment: f64, cap: Option<f64>, per_move: Option<f64>) -> TimeControl {
        let (cap, per_move) = (cap.map(s), per_move.map(s));
        TimeControl::Fischer { main: s(main), increment: s(increment), cap, per_move }
    }

    /// A referee's clock, written apart from ours. It allows no byo-yomi period to be lost.
    struct Referee {
        control: TimeControl,
        main: f64,
        period: f64,
        stones: u32,
    }

    impl Referee {
        fn new(control: TimeControl) -> Self {
            let TimeLeft::Main(main) = control.start() else { panic!("no limit") };
            Self { control, main: main.as_secs_f64(), period: 0.0, stones: 0 }
        }

        fn in_time(&mut self, spent: f64) -> bool {
            let excess = spent - self.main;
            self.main = (-excess).max(0.0);
            let (period, stones) = match self.control {
                TimeControl::Fischer { increment, cap, per_move, .. } => {
                    self.main += increment.as_secs_f64();
                    self.main = self.main.min(cap.map_or(f64::MAX, |cap| cap.as_secs_f64()));
                    return excess <= 0.0 && per_move.is_none_or(|most| s(spent) <= most);
                }
                TimeControl::Canadian { period, stones, .. } if excess > 0.0 => (period, stones),
                TimeControl::ByoYomi { period, .. } if excess > 0.0 => (period, 1),
                _ => return excess <= 0.0,
            };
            if self.stones == 0 {
                (self.period, self.stones) = (period.as_secs_f64(), stones);
            }
            self.period -= excess;
            self.stones -= 1;
            let in_time = self.period >= 0.0;
            if self.stones == 0 {
                (self.period, self.stones) = (period.as_secs_f64(), stones);
            }
            in_time
        }

        fn report(&self) -> (Duration, u32) {
            (s(if self.stones == 0 { self.main } else { self.period }.floor()), self.stones)
        }
    }

    #[test]
    fn no_clock_is_overrun_even_when_every_move_takes_its_limit_and_the_game_runs_long() {
        let controls = [
            TimeControl::Absolute { main: s(30.0) },
            TimeControl::Absolute { main: s(900.0) },
            TimeControl::Canadian { main: s(0.0), period: s(1.0), stones: 1 },
            TimeControl::Canadian { main: s(5.0), period: s(4.0), stones: 10 },
            TimeControl::Canadian { main: s(600.0), period: s(300.0), stones: 25 },
            TimeControl::ByoYomi { main: s(0.0), period: s(0.5), periods: 1 },
            TimeControl::ByoYomi { main: s(60.0), period: s(10.0), periods: 3 },
            fischer(2.0, 0.2, None, None),
            fischer(30.0, 5.0, Some(60.0), Some(4.0)),
        ];
        for (control, reported) in controls.into_iter().flat_map(|c| [(c, false), (c, true)]) {
            let (mut ours, mut referee) = (clock(control), Referee::new(control));
            for turn in 0..90u32 {
                if reported {
                    let (time, count) = referee.report();
                    ours.set_time_left(0, time, count);
                }
                let budget = ours.budget(0, 60u32.saturating_sub(turn), 1, None).unwrap();
                assert!(budget.target <= budget.limit);
                let in_time = referee.in_time(budget.limit.as_secs_f64() + 0.1);
                assert!(in_time, "{control:?}, reported {reported}, turn {turn}");
                ours.spend(0, budget.limit);
            }
        }
    }

    #[test]
    fn most_of_an_absolute_clock_gets_used() {
        let mut clock = clock(TimeControl::Absolute { main: s(600.0) });
        let mut used = Duration::ZERO;
        for turns_left in (1..=100).rev() {
            let target = clock.budget(0, turns_left, 1, None).unwrap().target;
            clock.spend(0, target);
            used += target;
        }
        assert!(used > s(450.0), "{used:?}");
    }

    #[test]
    fn byo_yomi_uses_most_of_a_period_and_never_all() {
        let mut clock = clock(TimeControl::ByoYomi { main: s(0.0), period: s(5.0), periods: 3 });
        clock.set_time_left(0, s(5.0), 3);
        assert!(budget(&clock).target > s(4.0) && budget(&clock).limit < s(4.8));
    }

    #[test]
    fn no_time_left_means_at_once() {
        let mut clock = clock(TimeControl::Absolute { main: s(900.0) });
        clock.set_time_left(0, Duration::ZERO, 0);
        assert_eq!(budget(&clock).limit, Duration::ZERO);
        assert!(clock.budget(1, 50, 1, None).unwrap().target > s(5.0));
        clock.restart();
        assert!(budget(&clock).target > s(5.0));
    }

    #[test]
    fn a_report_counts_unless_the_game_is_untimed() {
        let mut clock = Clock::new(DEFAULT_LAG);
        assert_eq!(clock.budget(0, 50, 1, None), None);
        clock.set_time_left(0, s(10.0), 5);
        assert!(budget(&clock).limit < s(2.0));
        clock.set_control(TimeControl::Unlimited);
        clock.set_time_left(0, Duration::ZERO, 0);
        assert_eq!(clock.budget(0, 50, 1, None), None);
    }

    #[test]
    fn correspondence_games_are_capped_unless_the_user_allows_more() {
        let clock = clock(fischer(259_200.0, 86_400.0, None, None));
        assert_eq!(budget(&clock).limit, MAX_THINKING_TIME);
        assert_eq!(clock.budget(0, 50, 1, Some(s(600.0))).unwrap().target, s(600.0));
    }

    #[test]
    fn the_actions_of_a_turn_share_its_time() {
        let clock = clock(TimeControl::Absolute { main: s(600.0) });
        assert!(clock.budget(0, 50, 5, None).unwrap().target * 5 <= budget(&clock).target);
    }

    #[test]
    fn absurd_terms_do_not_overflow() {
        let (main, period) = (Duration::MAX, Duration::MAX);
        for control in [
            TimeControl::Canadian { main, period, stones: u32::MAX },
            TimeControl::ByoYomi { main, period, periods: 0 },
            TimeControl::Fischer { main, increment: period, cap: None, per_move: None },
        ] {
            let mut clock = clock(control);
            assert!(clock.budget(0, u32::MAX, u32::MAX, None).unwrap().limit <= MAX_THINKING_TIME);
            clock.spend(0, Duration::MAX);
        }
    }
}
