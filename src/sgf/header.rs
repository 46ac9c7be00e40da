//! The rules of a record, from `RU`, `SZ` and `KM` as real programs write them.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::opt;
use nom::number::complete::recognize_float;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::tree::{Node, Tree};
use super::{SgfError, quoted};
use crate::rules::{Preset, Rules};
use crate::topology::Shape;

/// Other programs' names for rule sets, in lower case and with nothing between the words.
const ALIASES: [(&[&str], &str); 10] = [
    (&["jp", "jpn", "japan", "日本"], "japanese"),
    (&["cn", "zh", "chn", "china", "chinesekgs", "chineseogs", "中国"], "chinese"),
    (&["ko", "kr", "kor", "korea"], "korean"),
    (&["us", "american", "french"], "aga"),
    (&["agabutton"], "aga button=true"),
    (&["british"], "bga"),
    (&["nz", "newzealand"], "new_zealand"),
    (&["goe", "ing"], "go suicide=true"),
    (&["tromptaylor", "tt"], "tromp_taylor"),
    (&["stonescoring"], "stone_scoring"),
];

/// The spellings that other programs expect.
const STANDARD_NAMES: [(&str, &str); 7] = [
    ("chinese", "Chinese"),
    ("japanese", "Japanese"),
    ("korean", "Korean"),
    ("aga", "AGA"),
    ("bga", "BGA"),
    ("new_zealand", "NZ"),
    ("tromp_taylor", "Tromp-Taylor"),
];

/// What the nodes up to the first move say about the whole game. Most writers use only the root.
pub struct Header<'a>(Vec<&'a Node>);

impl<'a> Header<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let before_moves = tree.main_line().take_while(|&node| tree[node].moves().next().is_none()).count();
        Header(tree.main_line().take(before_moves + 1).map(|node| &tree[node]).collect())
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<String> {
        let values = self.0.iter().flat_map(|node| node.values(name));
        values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
    }

    /// Whether kalpa wrote the record, so that it means exactly what it says.
    pub fn is_native(&self) -> bool {
        self.get("AP").is_some_and(|program| program.starts_with("kalpa:"))
    }

    pub fn rules(&self, fallback: &Rules, warnings: &mut Vec<String>) -> Result<Rules, SgfError> {
        if let Some(game) = self.get("GM").filter(|game| game.parse().is_ok_and(|number: u32| number != 1)) {
            return Err(SgfError::NotGo(game));
        }
        let name = self.get("RU").unwrap_or_default();
        let states = |key: &str| name.to_ascii_lowercase().contains(key);
        let mut rules = match named_rules(&name)? {
            Some(rules) if states("board=") || rules.board.grid().is_none() => rules,
            Some(rules) => {
                let own_size = rules.board.grid().filter(|_| !rules.preset.ordinary);
                Rules { board: self.board(&rules.board, own_size)?, ..rules }
            }
            None => {
                if !name.is_empty() {
                    warnings.push(format!("the rules {} are unknown", quoted("RU", &name)));
                }
                let board = self.board(&Rules::default().board, None)?;
                let on_squares = fallback.is_ordinary() || fallback.board.square().is_some();
                let kept = Rules { board: board.clone(), ..fallback.clone() };
                if on_squares && kept.validate().is_ok() { kept } else { Rules { board, ..Rules::default() } }
            }
        };
        let own_komi = states("komi=") || !rules.preset.ordinary;
        rules.set_komi(self.komi(warnings).unwrap_or(if own_komi { rules.komi } else { 0.0 }));
        Ok(rules)
    }

    fn board(&self, kind: &Shape, unless_stated: Option<(usize, usize)>) -> Result<Shape, SgfError> {
        let text = self.get("SZ").unwrap_or_default();
        let sides: Option<Vec<usize>> =
            text.split([':', 'x', 'X']).map(|side| side.trim().parse().ok()).collect();
        let size = match sides.as_deref() {
            _ if text.is_empty() => unless_stated.or(Some((19, 19))),
            Some(&[side]) => Some((side, side)),
            Some(&[width, height]) => Some((width, height)),
            _ => None,
        };
        size.and_then(|(width, height)| kind.resized(width, height))
            .ok_or_else(|| SgfError::Size(quoted("SZ", &text)))
    }

    fn komi(&self, warnings: &mut Vec<String>) -> Option<f64> {
        let text = self.get("KM")?;
        let decimal = text.replace(',', ".");
        let number: IResult<_, _> = recognize_float(decimal.as_str());
        let Some(komi) = number.ok().and_then(|(_, number)| number.parse::<f64>().ok()) else {
            warnings.push(format!("the komi {} is not a number", quoted("KM", &text)));
            return None;
        };
        Some(match komi {
            _ if self.is_native() => komi,
            // Chinese records count in stones, which are worth two points, and Fox writes hundredths.
            2.25 | 2.75 | 3.25 | 3.75 => 2.0 * komi,
            275.0 | 325.0 | 350.0 | 375.0 => komi / 50.0,
            550.0 | 650.0 | 700.0 | 750.0 => komi / 100.0,
            50.0 if self.0[0].values("AP").any(|program| program.contains("foxwq")) => 0.5,
            _ if text.contains('半') => komi + 0.5,
            _ => komi,
        })
    }
}

/// `None` for a name that we do not know; but a faulty rules string of our own is an error.
fn named_rules(name: &str) -> Result<Option<Rules>, SgfError> {
    let squeezed: String = name.to_lowercase().split([' ', '-', '_']).collect();
    let squeezed = squeezed.trim_end_matches("rules");
    let alias =
        ALIASES.iter().find(|(names, _)| names.contains(&squeezed)).map(|&(_, rules)| rules.to_owned());
    let spelled_out = alias.or_else(|| katago_rules(&name.to_lowercase()).ok().map(|(_, rules)| rules));
    match Rules::parse_without_files(spelled_out.as_deref().unwrap_or(name)) {
        Ok(rules) => Ok(Some(rules)),
        Err(error) if name.contains('=') => Err(SgfError::Rules(error)),
        // Such as `Japanese 1989` or `AGA (area)`.
        Err(_) => {
            let first_word = name.split([' ', '(', ',']).next().unwrap_or_default();
            Ok(Preset::named(first_word).ok().filter(|preset| preset.ordinary).map(Preset::rules))
        }
    }
}

/// KataGo writes rules that have no name as `koSIMPLEscoreAREAtaxNONEsui0button1whbN-1`.
fn katago_rules(text: &str) -> IResult<&str, String> {
    let switch = || alt((tag("0").map(|_| false), tag("1").map(|_| true)));
    let parts = (
        preceded(tag("ko"), alt((tag("simple"), tag("positional"), tag("situational")))),
        preceded(tag("score"), alt((tag("area"), tag("territory")))),
        opt(preceded(tag("tax"), alt((tag("none"), tag("seki"), tag("all"))))),
        preceded(tag("sui"), switch()),
        opt(preceded(tag("button"), switch())),
        opt(preceded(tag("whb"), alt((tag("n-1"), tag("n"), tag("0"))))),
    );
    let mut rules = parts.map(|(ko, scoring, tax, suicide, button, bonus)| {
        let cycle = if ko == "simple" { "no_result" } else { "continue" };
        let (tax, button, bonus) = (tax.unwrap_or("none"), button.unwrap_or(false), bonus.unwrap_or("0"));
        format!(
            "go ko={ko} cycle={cycle} scoring={scoring} tax={tax} suicide={suicide} button={button} \
             handicap_bonus={bonus}"
        )
    });
    rules.parse(text)
}

/// Writes `SZ`, `KM` and `RU`. In ordinary Go on a square board, `RU` leaves the size and komi to the other two.
pub fn write_rules(root: &mut Node, rules: &Rules) {
    match rules.board.grid() {
        Some((width, height)) if width == height => root.set("SZ", width.to_string()),
        Some((width, height)) => root.set("SZ", format!("{width}:{height}")),
        None => {}
    }
    root.set("KM", rules.komi.to_string());
    let mut named = rules.self_contained();
    if rules.is_ordinary() && rules.board.square().is_some() {
        let preset = rules.preset.rules();
        (named.board, named.komi) = (preset.board, preset.komi);
    }
    let name = named.to_string();
    root.set(
        "RU",
        STANDARD_NAMES.iter().find(|(ours, _)| *ours == name).map_or(&*name, |(_, theirs)| theirs),
    );
}
