//! Rules in KataGo's words.

use serde_json::{Value, json};

use super::{DeadStones, Ko, Rules};

impl Rules {
    /// The nearest rules that KataGo has.
    pub fn for_katago(&self) -> Value {
        let ko = match self.ko {
            Ko::Positional => "POSITIONAL",
            Ko::Situational | Ko::NaturalSituational => "SITUATIONAL",
            Ko::Simple | Ko::SimpleStrict | Ko::Geneva | Ko::None => "SIMPLE",
        };
        json!({
            "ko": ko,
            "scoring": self.scoring.to_string().to_uppercase(),
            "tax": self.tax.to_string().to_uppercase(),
            "suicide": self.suicide,
            "hasButton": self.button,
            "whiteHandicapBonus": self.handicap_bonus.to_string().to_uppercase(),
            "friendlyPassOk": self.dead_stones == DeadStones::Agreed,
        })
    }
}
