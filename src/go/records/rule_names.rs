//! The names by which records and other programs know rule sets.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::opt;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::{SgfError, quoted};
use crate::go::rules::{Preset, Rules};

/// Other programs' names for rule sets, in lower case and with nothing between the words.
const ALIASES: [(&[&str], &str); 10] = [
    (&["jp", "jpn", "japan", "japanese", "日本"], "japanese"),
    (&["cn", "zh", "chn", "china", "chinese", "chinesekgs", "chineseogs", "中国", "中國"], "chinese"),
    (&["ko", "kr", "kor", "korea", "korean", "韩国", "한국"], "korean"),
    (&["aga", "us", "american", "french"], "aga"),
    (&["agabutton"], "aga button=true"),
    (&["british"], "bga"),
    (&["nz", "newzealand"], "new_zealand"),
    (&["goe", "ing", "ings", "inggoe", "ingsst", "sst", "应氏", "應氏"], "ing"),
    (&["tromptaylor", "tt"], "tromp_taylor"),
    (&["stonescoring"], "stone_scoring"),
];

/// The rule sets that other programs know, in the spellings that they expect.
const KNOWN_NAMES: [(&str, &str); 8] = [
    ("chinese", "Chinese"),
    ("japanese", "Japanese"),
    ("korean", "Korean"),
    ("aga", "AGA"),
    ("new_zealand", "NZ"),
    ("tromp_taylor", "Tromp-Taylor"),
    ("ing", "GOE"),
    ("stone_scoring", "stone_scoring"),
];

/// The known rule set that comes closest to ordinary `rules`, and its name. Counting matters most.
pub fn nearest_known(rules: &Rules) -> (Rules, &'static str) {
    let known =
        KNOWN_NAMES.iter().map(|&(preset, name)| (Preset::named(preset).expect("a preset").rules(), name));
    let distance = |(known, _): &(Rules, _)| {
        // With pass stones, either way of counting gives the same result.
        let counts_alike = known.scoring == rules.scoring || (known.pass_stones && rules.pass_stones);
        let counting = (known.pass_stones != rules.pass_stones, known.tax != rules.tax);
        let play = (known.suicide != rules.suicide, known.ko != rules.ko);
        (!counts_alike, known.preset != rules.preset, counting, play)
    };
    known.min_by_key(distance).expect("the list is not empty")
}

/// `None` for a name that we do not know; but a faulty rules string of our own is an error.
pub fn read(name: &str, warnings: &mut Vec<String>) -> Result<Option<Rules>, SgfError> {
    let lower = name.to_lowercase();
    let (tail, spelled_out) = match katago_rules(&lower) {
        Ok((tail, rules)) => (tail, rules),
        Err(_) => ("", alias(name).to_owned()),
    };
    let rules = match Rules::parse_without_files(&spelled_out) {
        Ok(rules) if tail.is_empty() => return Ok(Some(rules)),
        Ok(rules) => Some(rules),
        Err(error) if name.contains('=') => return Err(SgfError::Rules(error)),
        // Such as `Japanese 1989` or `AGA (area)`.
        Err(_) => {
            let first_word = name.split([' ', '(', ',']).next().unwrap_or_default();
            Preset::named(alias(first_word)).ok().filter(|preset| preset.ordinary).map(Preset::rules)
        }
    };
    warnings.push(match &rules {
        Some(rules) => {
            format!("only the start of {} is understood, and was read as {rules}", quoted("RU", name))
        }
        None => format!("the rules {} are unknown", quoted("RU", name)),
    });
    Ok(rules)
}

fn alias(name: &str) -> &str {
    let squeezed: String = name.to_lowercase().split([' ', '-', '_']).collect();
    let endings = ["rules", "rule", "规则", "規則", "ルール", "룰"];
    let squeezed = endings.iter().find_map(|ending| squeezed.strip_suffix(ending)).unwrap_or(&squeezed);
    ALIASES.iter().find(|(names, _)| names.contains(&squeezed)).map_or(name, |&(_, rules)| rules)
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
        opt(preceded(tag("fpok"), switch())),
    );
    let mut rules = parts.map(|(ko, scoring, tax, suicide, button, bonus, _)| {
        let cycle = if ko == "simple" { "no_result" } else { "continue" };
        let (tax, button, bonus) = (tax.unwrap_or("none"), button.unwrap_or(false), bonus.unwrap_or("0"));
        format!(
            "go ko={ko} cycle={cycle} scoring={scoring} tax={tax} suicide={suicide} button={button} \
             handicap_bonus={bonus}"
        )
    });
    rules.parse(text)
}
