//! The rules as plain data, and the rules string that names them.
//!
//! Start with `parts`, which has an enum for each rule, and `presets`. Other modules ask `traits` what follows from them.

mod colour;
mod conflicts;
mod description;
mod katago;
mod keys;
mod parts;
mod presets;
mod series;
mod start;
mod text;
mod traits;

pub use colour::{ByColour, Colour};
pub use katago::{KataGoKo, KataGoRules, MAX_KATAGO_KOMI};
pub use keys::{KEYS, Key};
pub use parts::{
    AtariStop, Bonus, Capture, Cycle, DeadStones, Family, Goal, HandicapBonus, HeadStart, Ko, Link, Reach,
    Recapture, Scoring, Tax, Tie,
};
pub use presets::{PRESETS, Preset};
pub use series::Series;
pub use start::Start;
pub use text::RulesError;
pub use traits::Traits;

use crate::go::topology::{MAX_POINTS, Shape};

/// How far Medusa's marker can travel either way.
pub const MARKER_RANGE: i8 = 9;

/// Everything that defines a game. Fields may be changed freely; `Game` refuses a combination that fails
/// [`Rules::validate`].
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub preset: &'static Preset,
    pub board: Shape,
    pub players: u32,
    pub first: Colour,
    pub setup: Start,
    pub komi: f64,
    pub pass: bool,
    /// `None` means one pass for each player.
    pub passes_to_end: Option<u32>,
    pub pie: bool,
    pub suicide: bool,
    pub capture: Capture,
    pub rosettes: bool,
    pub ko: Ko,
    pub recapture: Recapture,
    pub cycle: Cycle,
    pub series: Series,
    pub head_start: HeadStart,
    pub atari_stop: AtariStop,
    pub separate_groups: bool,
    pub link: Link,
    pub daggers: u32,
    pub blunt: bool,
    pub paired: bool,
    pub reach: Reach,
    pub goal: Goal,
    pub captures_to_win: u32,
    pub scoring: Scoring,
    pub tax: Tax,
    pub button: bool,
    pub pass_stones: bool,
    pub tie: Tie,
    pub handicap_bonus: HandicapBonus,
    pub dead_stones: DeadStones,
    pub bonus: Bonus,
}

impl Default for Rules {
    fn default() -> Self {
        Preset::named("chinese").expect("a built-in preset").rules()
    }
}

impl Rules {
    /// The values that every preset starts from.
    fn base(preset: &'static Preset) -> Self {
        Self {
            preset,
            board: Shape::Square { width: 19, height: 19 },
            players: 2,
            first: Colour::Black,
            setup: Start::default(),
            komi: 0.0,
            pass: true,
            passes_to_end: None,
            pie: false,
            suicide: false,
            capture: Capture::default(),
            rosettes: false,
            ko: Ko::default(),
            recapture: Recapture::default(),
            cycle: Cycle::default(),
            series: Series::default(),
            head_start: HeadStart::Stones(1),
            atari_stop: AtariStop::default(),
            separate_groups: false,
            link: Link::default(),
            daggers: 0,
            blunt: false,
            paired: false,
            reach: Reach::default(),
            goal: Goal::default(),
            captures_to_win: 1,
            scoring: Scoring::default(),
            tax: Tax::default(),
            button: false,
            pass_stones: false,
            tie: Tie::default(),
            handicap_bonus: HandicapBonus::default(),
            dead_stones: DeadStones::default(),
            bonus: Bonus::default(),
        }
    }

    #[inline]
    pub fn family(&self) -> Family {
        self.preset.family
    }

    /// Whether this is `go` or a rule set, changed only in the ways that rule sets differ. Either colour may
    /// then move at any time; in a variant, turn order holds.
    pub fn is_ordinary(&self) -> bool {
        self.preset.ordinary && self.changed_keys().all(|key| key.ordinary)
    }

    /// Whether whoever plays one of these games well can play the other, on a board of its size.
    pub fn is_like(&self, other: &Self) -> bool {
        let game = |rules: &Self| {
            let (pairs, captures) =
                (rules.daggers > 0, rules.traits().wins_by_capture.then_some(rules.captures_to_win));
            let series = (rules.series, rules.atari_stop, rules.separate_groups, rules.link);
            let turns = (series, rules.paired, pairs, pairs && rules.blunt);
            let repeats =
                (rules.ko.removes_repeats(), (!rules.recapture.is_like_ko()).then_some(rules.recapture));
            let plays = (rules.capture, rules.rosettes, rules.reach, rules.pass, repeats);
            (rules.family(), rules.players, rules.goal, rules.bonus, captures, turns, plays)
        };
        self.board.is_like(&other.board) && game(self) == game(other)
    }

    /// The players, in the order in which they move.
    #[inline]
    pub fn colours(&self) -> &'static [Colour] {
        &Colour::ALL[..self.players as usize]
    }

    /// The player who moves after `colour`.
    #[inline]
    pub fn after(&self, colour: Colour) -> Colour {
        if colour == Colour::White && self.players == 3 { Colour::Red } else { colour.opponent() }
    }

    /// The player who moves before `colour`.
    pub fn before(&self, colour: Colour) -> Colour {
        if self.players == 3 { self.after(self.after(colour)) } else { colour.opponent() }
    }

    #[inline]
    pub fn passes_to_end(&self) -> u32 {
        self.passes_to_end.unwrap_or(self.players)
    }

    /// How many stones may be played one by one in turn `number`, on a board of `points`.
    #[inline]
    pub fn stones_allowed(&self, number: u32, points: usize) -> u32 {
        let head_start = match self.head_start {
            _ if number > 1 => 1,
            HeadStart::Stones(stones) => stones,
            HeadStart::Scaled => (points as u32 * 17 + 180) / 361,
        };
        self.series.stones(number).max(head_start)
    }

    /// Whether a turn can take more than one action.
    pub fn has_long_turns(&self) -> bool {
        self.stones_allowed(1, MAX_POINTS) > 1 || !self.series.is_single_after_first() || self.traits().jumps
    }

    /// Who has the first turn after a handicap. It is White, unless the players would then exchange roles: a head start
    /// stays with its owner, and so do the turns of an uneven series.
    pub fn first_after_handicap(&self) -> Colour {
        let [first, second] = [1, 2].map(|turn| self.stones_allowed(turn, self.board.points()));
        if first > second || self.series.is_uneven() { self.first } else { Colour::White }
    }

    /// Sets the komi as GTP does, where that cannot fail: Medusa rounds it into its marker's range.
    pub fn set_komi(&mut self, komi: f64) {
        let range = if self.traits().jumps { f64::from(MARKER_RANGE) } else { f64::MAX };
        let komi = if komi.is_nan() { 0.0 } else { komi.clamp(-range, range) };
        self.komi = if self.traits().jumps { komi.round() } else { komi } + 0.0;
    }

    /// Whether they differ from the preset's in more than the komi and the size of the board.
    pub fn are_changed(&self) -> bool {
        let preset = self.preset.rules();
        std::mem::discriminant(&self.board) != std::mem::discriminant(&preset.board)
            || self.changed_keys().any(|key| !["board", "komi"].contains(&key.name))
    }

    /// The keys whose values differ from the preset's.
    fn changed_keys(&self) -> impl Iterator<Item = &'static Key> {
        let preset = self.preset.rules();
        KEYS.iter().filter(move |key| (key.differs)(self, &preset))
    }
}
