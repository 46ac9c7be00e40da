//! The table of keys: how each rule is read, written and described.

use super::parts::Word;
use super::text::{RulesError, normalised};
use super::*;
use crate::go::topology::{MAX_POINTS, ShapeError};

/// One key of a rules string.
pub struct Key {
    pub name: &'static str,
    pub about: &'static str,
    /// Its values, if they can be listed.
    pub words: &'static [&'static str],
    /// What each of those means, in sentences for a player.
    pub meanings: &'static [&'static str],
    /// Whether a game is still ordinary Go when this key is changed.
    pub(super) ordinary: bool,
    pub(super) differs: fn(&Rules, &Rules) -> bool,
    get: fn(&Rules) -> String,
    set: fn(&mut Rules, &str) -> Option<()>,
    /// What a value must be, where `words` does not say.
    wanted: &'static str,
}

impl Key {
    pub fn named(name: &str) -> Result<&'static Self, RulesError> {
        let name = normalised(name);
        let names = KEYS.iter().map(|key| key.name);
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| RulesError::unknown("key", &name, names))
    }

    /// Its value in `rules`, as a rules string spells it.
    pub fn value(&self, rules: &Rules) -> String {
        (self.get)(rules)
    }

    /// What that value means, if it is one of the listed ones.
    pub(super) fn meaning(&self, rules: &Rules) -> Option<&'static str> {
        let value = self.value(rules);
        self.words.iter().position(|&word| word == value).map(|at| self.meanings[at])
    }

    pub(super) fn apply(
        &self,
        rules: &mut Rules,
        value: &str,
        may_read_files: bool,
    ) -> Result<(), RulesError> {
        if self.name == "board" {
            rules.board = Shape::parse(value, may_read_files).map_err(|error| match error {
                ShapeError::Kind(kind) => RulesError::unknown("board kind", &kind, Shape::KINDS.into_iter()),
                other => RulesError::Board(other.to_string()),
            })?;
            return Ok(());
        }
        (self.set)(rules, value).ok_or_else(|| {
            let wanted = if self.words.is_empty() {
                self.wanted.to_owned()
            } else {
                format!("one of {}", self.words.join(", "))
            };
            RulesError::Value { key: self.name, value: text::shortened(value), wanted }
        })
    }
}

fn read_word<T: Word>(text: &str) -> Option<T> {
    let text = match normalised(text).as_str() {
        "black" => "b".to_owned(),
        "white" => "w".to_owned(),
        "null" => "none".to_owned(),
        other => other.to_owned(),
    };
    T::WORDS.iter().position(|word| normalised(word) == text).map(|at| T::VALUES[at])
}

fn write_word<T: Word>(value: T) -> String {
    T::VALUES.iter().position(|&known| known == value).map_or("?", |at| T::WORDS[at]).to_owned()
}

fn number(text: &str, least: u32, most: usize) -> Option<u32> {
    text.parse().ok().filter(|&number| least <= number && number as usize <= most)
}

macro_rules! key {
    ($field:ident: $rule:ty, $ordinary:expr, $about:literal) => {
        key!($field: $rule, $ordinary, $about, <$rule>::MEANINGS)
    };
    ($field:ident: $rule:ty, $ordinary:expr, $about:literal, $meanings:expr) => {
        key!($field, $ordinary, $about, (<$rule>::WORDS, $meanings), "", write_word, read_word)
    };
    ($field:ident, $ordinary:expr, $about:literal, $listed:expr, $wanted:literal, $write:expr, $read:expr) => {
        Key {
            name: stringify!($field),
            about: $about,
            words: $listed.0,
            meanings: $listed.1,
            wanted: $wanted,
            ordinary: $ordinary,
            differs: |a, b| a.$field != b.$field,
            get: |rules| $write(rules.$field.clone()),
            set: |rules, text| $read(text).map(|value| rules.$field = value),
        }
    };
}

const ORDINARY: bool = true;
const VARIANT: bool = false;
const UNLISTED: (&[&str], &[&str]) = (&[], &[]);

fn plain(value: impl ToString) -> String {
    value.to_string()
}

fn read_komi(text: &str) -> Option<f64> {
    // Adding zero turns -0 into 0.
    text.parse::<f64>().ok().filter(|komi| komi.is_finite()).map(|komi| komi + 0.0)
}

fn read_passes(text: &str) -> Option<Option<u32>> {
    if text.eq_ignore_ascii_case("none") { Some(None) } else { number(text, 1, 9).map(Some) }
}

fn read_head_start(text: &str) -> Option<HeadStart> {
    let scaled = text.eq_ignore_ascii_case("scaled").then_some(HeadStart::Scaled);
    scaled.or(number(text, 1, MAX_POINTS).map(HeadStart::Stones))
}

fn write_head_start(head_start: HeadStart) -> String {
    match head_start {
        HeadStart::Stones(stones) => plain(stones),
        HeadStart::Scaled => plain("scaled"),
    }
}

/// Every key, in the order in which a rules string prints them.
#[rustfmt::skip]
pub static KEYS: &[Key] = &[
    key!(board, ORDINARY, "The board", UNLISTED, "", plain, |text| Shape::parse(text, false).ok()),
    key!(komi, ORDINARY, "Points added to White's count", UNLISTED, "a number", plain, read_komi),
    key!(scoring: Scoring, ORDINARY, "What is counted beside surrounded points"),
    key!(tax: Tax, ORDINARY, "Which surrounded points do not count"),
    key!(button: bool, ORDINARY, "Half a point for the first pass",
        &["A pass gains nothing.", "The first pass of the game gains half a point, and does not help to end it."]),
    key!(pass_stones: bool, ORDINARY, "Under territory scoring, a pass costs a prisoner and White passes last",
        &["A pass costs nothing.", "A pass gives your opponent a prisoner, and White is taken to pass last."]),
    key!(tie: Tie, ORDINARY, "Who wins when the counts are equal"),
    key!(handicap_bonus: HandicapBonus, ORDINARY, "White's compensation for n handicap stones"),
    key!(dead_stones: DeadStones, ORDINARY, "Whether dead stones are lifted at the count"),
    key!(suicide: bool, ORDINARY, "Whether a play may remove its own chain",
        &["You may not leave your own chain captured.", "You may give up your own chain by a play, unless that leaves the board as it was."]),
    key!(ko: Ko, ORDINARY, "Which repetitions are forbidden"),
    key!(recapture: Recapture, ORDINARY, "A local ban on top of the ko rule"),
    key!(cycle: Cycle, ORDINARY, "What a legal repetition does to the game"),
    key!(players, VARIANT, "The number of colours",
        (&["2", "3"], &["Black and White take turns.", "Black, White and Red take turns, in that order."]), "", plain, |text| number(text, 2, 3)),
    key!(first: Colour, VARIANT, "Who moves first",
        &["Black moves first.", "White moves first."]),
    key!(setup, VARIANT, "The stones at the start: empty, cross, tibetan, sunjang, or a list such as black:C3,D4/white:C4", UNLISTED,
        "empty, cross, tibetan, sunjang, or up to 4000 stones such as black:C3,D4/white:C4", plain, Start::parse),
    key!(pass: bool, VARIANT, "Whether players may pass",
        &["Nobody may pass.", "You may pass instead of playing."]),
    key!(passes_to_end, VARIANT, "Passes in a row that end the game; none means one for each player", UNLISTED,
        "a number from 1 to 9, or none", |passes: Option<u32>| passes.map_or(plain("none"), plain), read_passes),
    key!(pie: bool, VARIANT, "Whether the first stone may be answered with swap",
        &["Nobody may swap colours.", "The second player may answer the first stone by swapping colours."]),
    key!(capture: Capture, VARIANT, "Which chains a play removes"),
    key!(rosettes: bool, VARIANT, "Whether a chain with a whole ring is immortal",
        &["A ring gives no safety.", "A chain that holds all six points round one hexagon is a rosette, and can never be captured."]),
    key!(series, VARIANT, "The stones of each turn: digits that repeat, such as 1212 or 1(3); or 1222, 1234, 1357 or thue_morse, which go on as they begin", UNLISTED,
        "up to 32 digits from 1 to 9, such as 1212 or 1(3), or thue_morse", plain, Series::parse),
    key!(head_start, VARIANT, "The stones allowed in the first turn, if more than the series gives", UNLISTED,
        "a number from 1 to 4000, or scaled", write_head_start, read_head_start),
    key!(atari_stop: AtariStop, VARIANT, "Whose atari ends a series"),
    key!(separate_groups: bool, VARIANT, "Whether the stones of a series must stay in different chains",
        &["The stones of a turn may join.", "No two stones of one turn may be in the same chain."]),
    key!(link: Link, VARIANT, "How each stone of a series must lie to the one before"),
    key!(daggers, VARIANT, "How often Black may place two stones at once", UNLISTED,
        "a number from 0 to 99", plain, |text| number(text, 0, 99)),
    key!(blunt: bool, VARIANT, "Whether a dagger's stones must touch no stone",
        &["A dagger's stones may touch others.", "Neither stone of a dagger may be next to any stone, not even the other."]),
    key!(paired: bool, VARIANT, "Two stones at once in every turn but the first",
        &["Stones are placed one at a time.", "The first turn is one stone, and every later one is two stones at once."]),
    key!(reach: Reach, VARIANT, "How near a friendly stone a play must be"),
    key!(goal: Goal, VARIANT, "How the game is won; none means a count"),
    key!(captures_to_win, VARIANT, "The stones to take under goal=captures", UNLISTED,
        "a number from 1 to 4000", plain, |text| number(text, 1, MAX_POINTS)),
    key!(bonus: Bonus, VARIANT, "Tibetan Go's adjustments to the count"),
];
