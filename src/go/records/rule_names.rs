//! The names by which records and other programs know rule sets.

use super::{SgfError, quoted};
use crate::go::rules::{KataGoRules, Preset, Rules};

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
    let rules = match (Rules::parse_without_files(alias(name)), KataGoRules::from_record(name)) {
        (Ok(rules), _) | (_, Some((rules, true))) => return Ok(Some(rules)),
        (_, Some((rules, false))) => Some(rules),
        (Err(error), None) if name.contains('=') => return Err(SgfError::Rules(error)),
        // Such as `Japanese 1989` or `AGA (area)`.
        (Err(_), None) => {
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
