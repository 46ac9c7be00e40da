//! The rules that a user gives along with a record.

use std::str::FromStr;

use crate::go::rules::{Key, Rules, RulesError};

/// A rules string such as `japanese komi=0`. All of it serves for a record that names no rules, and the keys that it
/// spells out overrule any record.
#[derive(Clone)]
pub struct GivenRules {
    pub fallback: Rules,
    keys: Vec<&'static Key>,
}

/// With no key that overrules.
impl From<Rules> for GivenRules {
    fn from(fallback: Rules) -> Self {
        Self { fallback, keys: Vec::new() }
    }
}

impl From<GivenRules> for Rules {
    fn from(given: GivenRules) -> Self {
        given.fallback
    }
}

impl FromStr for GivenRules {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        Rules::parse(text, true).map(|(fallback, keys)| Self { fallback, keys })
    }
}

impl GivenRules {
    /// Changes a record's `rules`. If it `has_size`, a grid keeps that size, on which the record's points depend.
    pub(super) fn overrule(
        &self,
        rules: &mut Rules,
        has_size: bool,
        warnings: &mut Vec<String>,
    ) -> Result<(), RulesError> {
        for key in &self.keys {
            let (recorded, given) = (key.value(rules), key.value(&self.fallback));
            if key.name == "board" {
                let size = rules.board.grid().filter(|_| has_size);
                let resized = size.and_then(|(width, height)| self.fallback.board.resized(width, height));
                rules.board = resized.unwrap_or_else(|| self.fallback.board.clone());
            } else {
                rules.set(key.name, &given)?;
            }
            let (name, taken) = (key.name, key.value(rules));
            if taken != recorded {
                warnings.push(format!("{name}={recorded} was overruled by {name}={taken}"));
            }
            if taken != given {
                warnings.push(format!("the size of {name}={given} gave way to the record's SZ"));
            }
        }
        rules.validate()
    }
}
