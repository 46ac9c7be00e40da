//! The named games. Each gives its parent and its differences.

use super::text::{RulesError, normalised};
use super::{Family, Rules};

/// A named rule set or variant.
#[derive(Debug, PartialEq)]
pub struct Preset {
    pub name: &'static str,
    pub about: &'static str,
    /// Whether it is `go` or a rule set, and not a variant.
    pub ordinary: bool,
    pub(super) family: Family,
    parent: Option<&'static str>,
    differences: &'static str,
}

impl Preset {
    pub fn named(name: &str) -> Result<&'static Self, RulesError> {
        let name = normalised(name);
        let names = PRESETS.iter().map(|preset| preset.name);
        let found = PRESETS.iter().find(|preset| preset.name == name);
        found.ok_or_else(|| RulesError::unknown("preset", &name, names))
    }

    pub fn rules(&'static self) -> Rules {
        let mut rules = match self.parent {
            Some(parent) => Rules { preset: self, ..Self::named(parent).expect("a built-in preset").rules() },
            None => Rules::base(self),
        };
        for (key, value) in self.differences.split(' ').filter_map(|setting| setting.split_once('=')) {
            rules.set(key, value).expect("a built-in setting");
        }
        rules
    }

    const fn from(self, parent: &'static str) -> Self {
        Self { parent: Some(parent), ..self }
    }

    const fn with_own_rules(self, family: Family) -> Self {
        Self { family, ..self }
    }
}

const fn variant(name: &'static str, differences: &'static str, about: &'static str) -> Preset {
    Preset { name, about, ordinary: false, family: Family::Go, parent: None, differences }
}

const fn rule_set(name: &'static str, differences: &'static str, about: &'static str) -> Preset {
    Preset { ordinary: true, ..variant(name, differences, about) }
}

/// Every preset: the rule sets, then the variants.
#[rustfmt::skip]
pub static PRESETS: &[Preset] = &[
    rule_set("go", "", "Go with area scoring, positional superko and no komi"),
    rule_set("chinese", "komi=7.5 handicap_bonus=n", "Chinese rules: area scoring and positional superko"),
    rule_set("japanese", "komi=6.5 scoring=territory tax=seki ko=simple cycle=no_result",
        "Japanese rules: territory scoring, and no result for a triple ko"),
    rule_set("korean", "", "Korean rules, which play and count as the Japanese do").from("japanese"),
    rule_set("aga", "komi=7.5 ko=situational handicap_bonus=n-1 pass_stones=true",
        "American rules: area scoring and situational superko"),
    rule_set("bga", "ko=natural_situational recapture=simple", "British rules: natural situational superko").from("aga"),
    rule_set("new_zealand", "komi=7 ko=situational suicide=true", "New Zealand rules: situational superko, with suicide"),
    rule_set("ing", "komi=8 tie=b suicide=true handicap_bonus=n", "Ing rules: area scoring, with suicide, and Black wins a tie"),
    rule_set("tromp_taylor", "suicide=true", "Tromp-Taylor rules: suicide is legal and every stone counts as alive")
        .from("cgos"),
    rule_set("cgos", "komi=7.5 dead_stones=alive", "The Computer Go Server's rules: every stone counts as alive"),
    rule_set("stone_scoring", "komi=7.5 tax=all ko=simple cycle=no_result",
        "Ancient Chinese counting: each group pays for its two eyes"),
    variant("alak", "board=line:11 capture=alak recapture=delayed ko=none pass=false cycle=draw",
        "Go on a line, where your own stones need no liberty"),
    variant("hexgo", "board=hex:6", "Go with six neighbours to a point"),
    variant("trigo", "board=hex:8", "Go on a large triangular grid; paired=true places two stones a turn"),
    variant("three_liberty", "board=honeycomb:4", "Go with three neighbours to a point"),
    variant("rosette", "rosettes=true", "Three-liberty Go where a ring of six lives for ever").from("three_liberty"),
    variant("multi_hexgo", "players=3", "HexGo for Black, White and Red").from("hexgo"),
    variant("toroidal", "board=torus:11 komi=4.5", "Go on a board with no edge"),
    variant("progressive", "board=square:9 series=1234", "One stone, then two, then three, and so on"),
    variant("progressive_atari", "board=square:13 atari_stop=enemy", "Progressive Go where an atari ends the series")
        .from("progressive"),
    variant("progressive_hexgo", "board=hex:6", "Progressive Go on the hex board").from("progressive"),
    variant("keima", "board=square:9 komi=2 series=1222 head_start=2 link=knight ko=none cycle=no_result dead_stones=alive",
        "Keima Go: each turn is two stones, a knight's move apart"),
    variant("dagger", "daggers=1", "Once in the game, Black may place two stones at once"),
    variant("blunt_dagger", "blunt=true", "Dagger Go where the two stones may touch nothing").from("dagger"),
    variant("simultaneous", "capture=simultaneous", "Chains of both colours without liberties are removed together"),
    variant("one_eyed", "capture=one_eyed", "A play needs a liberty before it captures, so one eye lives"),
    variant("capture_in_atari", "capture=atari", "A chain is captured when one liberty is left"),
    variant("no_ko", "recapture=no_ko", "A play that would start a ko is illegal"),
    variant("geneva", "ko=geneva", "A stone that repeats a position is removed"),
    variant("stoical", "recapture=stoical ko=none cycle=draw", "No ko rule, but no capture straight after a capture"),
    variant("tibetan", "board=square:17 setup=tibetan first=w recapture=delayed reach=knight bonus=centre_and_corners",
        "Go from twelve fixed stones, played near your own, with bonuses"),
    variant("paper", "ko=none", "Paper and Pencil Go: surrounded stones are marked, never removed")
        .with_own_rules(Family::Paper),
    variant("gonnect", "board=square:13 pass=false pie=true goal=opposite_sides",
        "Connect two opposite sides, with Go's captures and no pass"),
    variant("hexgonnect", "board=hex:6 goal=three_sides", "Gonnect on the hex board: connect three alternate sides")
        .from("gonnect"),
    variant("anchor", "board=hex:8 capture=none pie=true", "Chains live by touching two sides of the hex board")
        .with_own_rules(Family::Anchor),
    variant("medusa", "board=medusa:10 rosettes=true komi=3", "Captured stones change colour, and stones may jump")
        .with_own_rules(Family::Medusa),
    variant("dots", "board=square:39x32 pass=false", "Enclose the other player's dots with loops of your own")
        .with_own_rules(Family::Dots),
    variant("atari", "board=square:9 pass=false goal=captures", "Atari Go: the first to capture wins"),
    variant("nogo", "board=square:9 pass=false capture=forbidden goal=last_play",
        "Nobody may capture, and the player with no play left loses"),
    variant("killall", "board=square:9 head_start=scaled goal=kill_all dead_stones=alive",
        "Black starts with several stones, and must kill every white one"),
    variant("sunjang", "setup=sunjang first=w komi=4.5 scoring=sunjang tax=seki ko=simple cycle=no_result",
        "Sunjang Baduk: old Korean Go from seventeen fixed stones, counted inside the walls"),
];
