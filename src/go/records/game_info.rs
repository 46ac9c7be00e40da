//! The rules of a record, from `RU`, `SZ`, `KM` and `HA` as real programs and servers write them.

use super::numbers::{self, Amount};
use super::tree::{SgfNode, Tree};
use super::{GivenRules, SgfError, dots, q5go, quoted, rule_names};
use crate::go::rules::Rules;
use crate::go::topology::Shape;

/// The exact rules string, where `RU` can only come close.
const EXACT_RULES: &str = "KRU";

/// Servers that write no `RU`: a name, the words by which their records are told, and their rules.
const SERVERS: [(&str, &[&str], &str); 4] = [
    ("Pandanet", &["pandanet", "panda-net", "igs:", "internet go server"], "japanese"),
    ("NNGS", &["nngs", "no name go server"], "japanese"),
    ("Tygem", &["tygem"], "korean"),
    ("WBaduk", &["wbaduk", "cyberoro"], "korean"),
];

/// What the main line says about the whole game. Most writers use only the root.
pub struct GameInfo<'a>(Vec<&'a SgfNode>);

impl<'a> GameInfo<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        GameInfo(tree.main_line().map(|node| &tree[node]).collect())
    }

    /// An empty value counts as none.
    fn values(&self, name: &str) -> impl Iterator<Item = String> {
        let values = self.0.iter().flat_map(move |node| node.values(name));
        values.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.values(name).next()
    }

    /// The value of a property that should have only one.
    fn single(&self, name: &str, warnings: &mut Vec<String>) -> Option<String> {
        let first = self.get(name)?;
        if let Some(other) = self.values(name).find(|other| *other != first) {
            let (first, other) = (quoted(name, &first), quoted(name, &other));
            warnings.push(format!("{first} was taken, and a later {other} ignored"));
        }
        Some(first)
    }

    fn mentions(&self, names: &[&str], words: &[&str]) -> bool {
        let mut values =
            names.iter().flat_map(|name| self.0[0].values(name)).map(|value| value.to_lowercase());
        values.any(|value| words.iter().any(|word| value.contains(word)))
    }

    /// Whether kalpa wrote the record, so that it means exactly what it says.
    pub fn is_native(&self) -> bool {
        self.get("AP").is_some_and(|program| program.starts_with("kalpa:"))
    }

    fn is_from_fox(&self) -> bool {
        !self.is_native() && self.mentions(&["AP"], &["foxwq", "yuanyu"])
    }

    fn game_number(&self) -> Option<u32> {
        self.get("GM")?.parse().ok()
    }

    /// Whether a Dots program wrote the record. kalpa's own records of Dots have a rules string instead.
    pub(super) fn is_from_dots(&self) -> bool {
        self.game_number() == Some(dots::GAME_NUMBER) && !self.is_native()
    }

    pub(super) fn rules(&self, given: &GivenRules, warnings: &mut Vec<String>) -> Result<Rules, SgfError> {
        let mut rules = self.own_rules(&given.fallback, warnings)?;
        rules.board = q5go::board(self.0[0], rules.board)?;
        given.overrule(&mut rules, self.get("SZ").is_some(), warnings).map_err(SgfError::Given)?;
        Ok(rules)
    }

    fn own_rules(&self, fallback: &Rules, warnings: &mut Vec<String>) -> Result<Rules, SgfError> {
        if let Some(number) = self.game_number().filter(|number| ![1, dots::GAME_NUMBER].contains(number)) {
            return Err(SgfError::NotGo(number.to_string()));
        }
        let name = self.rules_name(warnings)?;
        let states = |key: &str| name.to_ascii_lowercase().contains(key);
        let named = match &*name {
            name if self.is_from_dots() => Some(dots::rules(name, warnings)),
            "" => None,
            name => rule_names::read(name, warnings)?,
        };
        let mut rules = match named {
            Some(rules) if rules.board.grid().is_none() => rules,
            Some(rules) if states("board=") => {
                let by_size = self.board(&rules.board, rules.board.grid(), warnings).ok();
                if by_size.is_none_or(|board| board.grid() != rules.board.grid()) {
                    warnings
                        .push(format!("SZ was ignored, because the rules name the board {}", rules.board));
                }
                rules
            }
            Some(rules) => {
                let own_size = rules.board.grid().filter(|_| !rules.preset.ordinary);
                Rules { board: self.board(&rules.board, own_size, warnings)?, ..rules }
            }
            None => {
                let board = self.board(&Rules::default().board, None, warnings)?;
                let on_squares = fallback.is_ordinary() || fallback.board.square().is_some();
                let kept = Rules { board: board.clone(), ..fallback.clone() };
                if on_squares && kept.validate().is_ok() { kept } else { Rules { board, ..Rules::default() } }
            }
        };
        let own_komi = states("komi=") || !rules.preset.ordinary;
        rules.set_komi(self.komi(&rules, warnings).unwrap_or(if own_komi { rules.komi } else { 0.0 }));
        Ok(rules)
    }

    /// Empty if nothing tells the rules.
    fn rules_name(&self, warnings: &mut Vec<String>) -> Result<String, SgfError> {
        let name = self.single("RU", warnings);
        if let Some(exact) = self.single(EXACT_RULES, warnings) {
            let (_, nearest) =
                rule_names::nearest_known(&Rules::parse_without_files(&exact).map_err(SgfError::Rules)?);
            // An editor that changes `RU` leaves our own property behind.
            match name.as_ref().filter(|name| !name.eq_ignore_ascii_case(nearest)) {
                None => return Ok(exact),
                Some(name) => warnings.push(format!(
                    "{} was ignored, because {} no longer matches it",
                    quoted(EXACT_RULES, &exact),
                    quoted("RU", name)
                )),
            }
        }
        if let Some(name) = name {
            return Ok(name);
        }
        let is_mentioned = |words| self.mentions(&["PC", "US", "EV", "AP", "CP", "SO"], words);
        let Some((server, _, rules)) = SERVERS.into_iter().find(|&(_, words, _)| is_mentioned(words)) else {
            return Ok(String::new());
        };
        warnings.push(format!("the rules were taken to be {rules}, as on {server}, because there is no RU"));
        Ok(rules.to_owned())
    }

    fn board(
        &self,
        kind: &Shape,
        unless_stated: Option<(usize, usize)>,
        warnings: &mut Vec<String>,
    ) -> Result<Shape, SgfError> {
        let text = self.single("SZ", warnings).unwrap_or_default();
        let sides: Option<Vec<usize>> = text.split([':', 'x', 'X', '×', '*']).map(numbers::count).collect();
        let size = match sides.as_deref() {
            _ if text.is_empty() => unless_stated.or(Some((19, 19))),
            Some(&[side]) => Some((side, side)),
            Some(&[width, height]) => Some((width, height)),
            _ => None,
        };
        size.and_then(|(width, height)| kind.resized(width, height))
            .ok_or_else(|| SgfError::Size(quoted("SZ", &text)))
    }

    /// The number of handicap stones that the record states for a board of `points`: none, or at least two.
    pub fn handicap(&self, points: usize, warnings: &mut Vec<String>) -> u32 {
        let Some(text) = self.single("HA", warnings) else { return 0 };
        let stones = numbers::count(&text).filter(|&stones| stones < points.max(2));
        match stones {
            None => warnings.push(format!("{} is no number of stones, and was ignored", quoted("HA", &text))),
            Some(stones) if text.parse() != Ok(stones) => {
                warnings.push(format!("{} was read as {stones}", quoted("HA", &text)));
            }
            Some(_) => {}
        }
        stones.filter(|&stones| stones >= 2).unwrap_or(0) as u32
    }

    fn komi(&self, rules: &Rules, warnings: &mut Vec<String>) -> Option<f64> {
        // Sina writes `KO`, which in the standard has no value.
        let (name, text) =
            ["KM", "KO"].into_iter().find_map(|name| Some((name, self.single(name, warnings)?)))?;
        let Some(Amount { value, in_stones, tail }) = numbers::amount(&text) else {
            warnings.push(format!("the komi {} is not a number, and was ignored", quoted(name, &text)));
            return None;
        };
        let is_even_game = self.get("HA").is_some_and(|stones| stones == "0") && self.get("AB").is_none();
        let (komi, reason) = match value {
            _ if in_stones => (2.0 * value, ", at two points to a stone"),
            _ if self.is_native() => (value, ""),
            // Fox marks a game without komi by `HA[1]`.
            0.0 if self.is_from_fox() && is_even_game => (
                if rules.scoring.is_territory() { 6.5 } else { 7.5 },
                ", which Fox means by it in an even game",
            ),
            _ => converted(value, self.is_from_fox()),
        };
        if name != "KM" || text.parse() != Ok(komi) {
            let tail = if tail.is_empty() {
                tail
            } else {
                format!("; `{}` is not understood", super::excerpt(&tail))
            };
            warnings.push(format!("{} was read as a komi of {komi}{reason}{tail}", quoted(name, &text)));
        }
        Some(komi)
    }

    /// Black's margin in points, if `RE` is a count.
    pub fn margin(&self, rules: &Rules, warnings: &mut Vec<String>) -> Option<f64> {
        let text = self.get("RE")?;
        let lower = text.to_lowercase();
        let (sign, amount) = match lower.split_once('+').map(|(winner, amount)| (winner.trim(), amount)) {
            Some(("b", amount)) => (1.0, amount),
            Some(("w", amount)) => (-1.0, amount),
            _ => return ["0", "draw", "jigo"].contains(&&*lower).then_some(0.0),
        };
        // Fox writes `W+0.0` where it has no margin.
        let Amount { value, in_stones, .. } = numbers::amount(amount).filter(|amount| {
            amount.value > 0.0 && (amount.tail.is_empty() || amount.tail.starts_with('('))
        })?;
        // A count in points has no quarters unless the komi has. Fox counts area in stones, and with a whole komi
        // those have no quarters either.
        let has_quarter = |number: f64| number.abs() % 0.5 == 0.25;
        let is_foxs_area = self.is_from_fox() && !rules.scoring.is_territory() && rules.komi.fract() == 0.0;
        if !(in_stones || is_foxs_area || has_quarter(value) && !has_quarter(rules.komi)) {
            return Some(sign * value);
        }
        let points = 2.0 * value;
        warnings
            .push(format!("{} was read as {points} points, at two points to a stone", quoted("RE", &text)));
        Some(sign * points)
    }
}

/// A bare number's worth in points, and why. Chinese records count in stones, and Fox writes hundredths.
fn converted(komi: f64, is_from_fox: bool) -> (f64, &'static str) {
    let (size, is_round) = (komi.abs(), komi % 25.0 == 0.0);
    // Without Fox's mark, only a number that is no likely komi as it stands.
    let is_unlikely =
        [275.0, 325.0, 350.0, 375.0].contains(&size) || (is_round && (425.0..1000.0).contains(&size));
    let in_hundredths = is_unlikely || (is_from_fox && (size >= 100.0 || (is_round && size > 0.0)));
    let stated = if in_hundredths { komi / 100.0 } else { komi };
    let has_quarter = stated.abs() % 0.5 == 0.25 && (in_hundredths || (2.0..4.0).contains(&stated.abs()));
    match (in_hundredths, has_quarter || size == 350.0) {
        (true, true) => (2.0 * stated, ", from hundredths of a stone"),
        (true, false) => (stated, ", from hundredths"),
        (false, true) => (2.0 * stated, ", at two points to a stone"),
        (false, false) => (komi, ""),
    }
}

/// Writes `SZ`, `KM` and `RU`. Ordinary Go on a square board gets a name that other programs know, and the exact rules
/// beside it if they differ; neither repeats the size or the komi.
pub fn write_rules(root: &mut SgfNode, rules: &Rules) {
    match rules.board.grid() {
        Some((width, height)) if width == height => root.set("SZ", width.to_string()),
        Some((width, height)) => root.set("SZ", format!("{width}:{height}")),
        None => {}
    }
    root.set("KM", rules.komi.to_string());
    if !rules.is_ordinary() || rules.board.square().is_none() {
        return root.set("RU", rules.self_contained().to_string());
    }
    let preset = rules.preset.rules();
    let exact = Rules { board: preset.board, komi: preset.komi, ..rules.clone() };
    let (known, name) = rule_names::nearest_known(&exact);
    root.set("RU", name);
    root.set_all(EXACT_RULES, (known != exact).then(|| exact.to_string()));
}
