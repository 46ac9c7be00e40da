//! Which combinations of rules cannot be played.

use super::*;
use crate::go::topology::Topology;

type ConflictTest = fn(&Rules) -> bool;

/// The keys in conflict, why, and the test that finds it.
#[rustfmt::skip]
const CONFLICTS: &[(&[&str], &str, ConflictTest)] = &[
    (&["players", "pie"], "only two players can swap", |r| r.players == 3 && r.pie),
    (&["players", "goal"], "three players need a count", |r| r.players == 3 && r.goal != Goal::Count),
    (&["players", "paired"], "prisoners need a single opponent", |r| r.players == 3 && r.paired),
    (&["players", "capture"], "prisoners need a single opponent", |r| r.players == 3 && r.capture == Capture::None),
    (&["players", "recapture"], "no-ko needs a single opponent", |r| r.players == 3 && r.recapture == Recapture::NoKo),
    (&["players", "bonus"], "the corners belong to two players", |r| r.players == 3 && r.bonus != Bonus::None),
    (&["players", "scoring", "tax", "button"], "three players count plain area", |r| r.players == 3 && !plain_area(r)),
    (&["goal", "scoring", "tax", "button"], "this goal has no count", |r| r.goal != Goal::Count && !plain_area(r)),
    (&["capture", "scoring", "tax", "button"], "this capture rule has a count of its own",
        |r| matches!(r.capture, Capture::Alak | Capture::None) && !plain_area(r)),
    (&["paired", "scoring", "tax", "button"], "paired play has a count of its own", |r| r.paired && !plain_area(r)),
    (&["button", "scoring"], "the button belongs to area scoring", |r| r.button && r.scoring == Scoring::Territory),
    (&["scoring", "tax"], "walls are counted in place of a tax on groups", |r| r.traits().scores_inside_walls && r.tax.on_groups()),
    (&["tie", "players"], "a tie is broken between two players", |r| r.tie != Tie::Draw && r.players == 3),
    (&["tie", "goal"], "this goal has no count", |r| r.tie != Tie::Draw && !r.traits().is_counted),
    (&["tie", "button"], "the button is another way to break a tie", |r| r.tie != Tie::Draw && r.button),
    (&["button", "pass"], "the button is taken by passing", |r| r.button && !r.pass),
    (&["goal", "board"], "only square and hex boards have opposite sides",
        |r| r.goal == Goal::OppositeSides && !matches!(r.board, Shape::Square { .. } | Shape::Hex { .. })),
    (&["goal", "board"], "only a hex board has three alternate sides",
        |r| r.goal == Goal::ThreeSides && !matches!(r.board, Shape::Hex { .. })),
    (&["goal", "capture"], "nothing can be captured",
        |r| matches!(r.goal, Goal::Captures | Goal::KillAll) && !r.traits().takes_stones),
    (&["goal", "pass"], "the last play wins only if nobody can pass", |r| r.goal == Goal::LastPlay && r.pass),
    (&["pass", "goal", "capture"], "with no pass, no goal and chains that can die, the game would never end", endless),
    (&["pass", "ko", "cycle"], "with no pass, a repetition must be forbidden or end the game", |r| {
        let Traits { reuses_points, takes_stones, wins_by_capture, .. } = r.traits();
        !r.pass && reuses_points && takes_stones && !r.ko.is_superko() && !r.cycle.ends_the_game() && !wins_by_capture
    }),
    (&["capture", "suicide"], "suicide is a capture", |r| r.capture == Capture::Forbidden && r.suicide),
    (&["rosettes", "board"], "only honeycomb and Medusa boards have rings",
        |r| r.rosettes && !matches!(r.board, Shape::Honeycomb { .. } | Shape::Medusa { .. })),
    (&["reach", "board"], "distance is measured on a square board",
        |r| r.reach != Reach::Anywhere && r.board.square().is_none()),
    (&["link", "board"], "a knight moves on a square board", |r| r.link != Link::Free && r.board.square().is_none()),
    (&["link", "series", "head_start"], "only a series has stones to link", |r| r.link != Link::Free && !r.has_long_turns()),
    (&["link", "pass"], "a player with no room for a whole series must pass", |r| r.link != Link::Free && !r.pass),
    (&["bonus", "board"], "the bonuses need square:17", |r| r.bonus != Bonus::None && r.board.square() != Some((17, 17))),
    (&["daggers", "paired"], "every turn has two stones already", |r| r.daggers > 0 && r.paired),
    (&["daggers", "series", "head_start"], "a dagger is a whole turn", |r| r.daggers > 0 && r.has_long_turns()),
    (&["paired", "series", "head_start"], "a pair is a whole turn", |r| r.paired && r.has_long_turns()),
    (&["separate_groups", "paired", "daggers"], "two stones placed at once are no series",
        |r| r.separate_groups && (r.paired || r.daggers > 0)),
    (&["pie", "series", "head_start"], "a swap answers a single stone", |r| r.pie && r.stones_allowed(1, MAX_POINTS) > 1),
    (&["series", "players"], "the Thue-Morse sequence is for two", |r| r.series == Series::ThueMorse && r.players == 3),
    (&["board"], "Anchor needs a hex board", |r| r.family() == Family::Anchor && !matches!(r.board, Shape::Hex { .. })),
    (&["board"], "Dots needs a square board", |r| r.family() == Family::Dots && r.board.square().is_none()),
    (&["board"], "Medusa needs a Medusa board",
        |r| r.family() == Family::Medusa && !matches!(r.board, Shape::Medusa { .. })),
    (&["komi"], "Medusa's marker starts a whole number of steps from -9 to 9",
        |r| r.family() == Family::Medusa && (r.komi.fract() != 0.0 || r.komi.abs() > f64::from(MARKER_RANGE))),
    (&["ko"], "Medusa never removes a stone", |r| r.family() == Family::Medusa && r.ko == Ko::Geneva),
];

fn plain_area(rules: &Rules) -> bool {
    rules.scoring == Scoring::Area && !rules.tax.on_seki() && !rules.button
}

fn endless(rules: &Rules) -> bool {
    let Traits { reuses_points, ataris_matter, wins_by_connection, wins_by_capture, .. } = rules.traits();
    !rules.pass && reuses_points && ataris_matter && !wins_by_connection && !wins_by_capture
}

/// Whether a game with rules of its own leaves this key free.
fn may_change(family: Family, key: &str) -> bool {
    let own: &[&str] = match family {
        Family::Go => return true,
        Family::Anchor | Family::Dots => &["pass", "pie"],
        Family::Medusa => &["rosettes", "ko"],
        Family::Paper => &["pass", "pie", "series", "head_start", "daggers", "blunt", "handicap_bonus"],
    };
    ["board", "komi", "first", "setup", "passes_to_end", "dead_stones"].contains(&key) || own.contains(&key)
}

impl Rules {
    /// Checks that these rules can be played.
    ///
    /// # Errors
    ///
    /// Names the keys that conflict.
    pub fn validate(&self) -> Result<(), RulesError> {
        let conflict = |keys: &[&str], reason: String| {
            let setting = |name: &&str| {
                Key::named(name).map(|key| format!("{name}={}", text::shortened(&key.value(self))))
            };
            let settings = keys.iter().flat_map(setting).collect::<Vec<_>>().join(" ");
            Err(RulesError::Conflict { settings, reason })
        };
        if let Some(key) = self.changed_keys().find(|key| !may_change(self.family(), key.name)) {
            return conflict(&[key.name], format!("{} has a rule of its own for that", self.preset.name));
        }
        if let Some((keys, reason, _)) = CONFLICTS.iter().find(|(.., holds)| holds(self)) {
            return conflict(keys, (*reason).to_owned());
        }
        if self.setup == Start::Empty {
            return Ok(());
        }
        match self.setup.stones(&Topology::new(&self.board)) {
            Err(reason) => conflict(&["setup", "board"], reason),
            Ok(stones) if stones.iter().all(|(_, colour)| self.colours().contains(colour)) => Ok(()),
            Ok(_) => conflict(&["setup", "players"], "red does not play".to_owned()),
        }
    }
}
