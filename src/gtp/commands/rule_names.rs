//! Rules in KataGo's words and in those of KGS. They change a game of ordinary Go in mid-play,
//! and keep its board and komi.

use serde_json::{Map, Value};

use crate::game::{Game, Step};
use crate::gtp::args::{Args, boolean};
use crate::gtp::reply::{Failure, Reply};
use crate::gtp::session::Session;
use crate::gtp::table::Command;
use crate::rules::{Ko, Preset, Rules};

pub const COMMANDS: &[Command] = &[
    Command::new(
        "kgs-rules NAME",
        kgs_rules,
        "Adopts one of our rule sets, such as `chinese`, `japanese`, `aga` or `new_zealand`. Keeps the game.",
    ),
    Command::new(
        "kata-set-rules NAME|JSON...",
        set_rules,
        "Adopts rules as KataGo means them, so `chinese` has simple ko. Keeps the game.",
    ),
    Command::new("kata-set-rule KEY VALUE", set_rule, "Changes one field of `kata-get-rules`."),
    Command::new("kata-get-rules", get_rules, "The nearest rules that KataGo's JSON can express."),
];

/// KataGo's names, with `_` for `-`, and their rules strings.
const KATAGO_NAMES: &[(&[&str], &str)] = &[
    (&["chinese"], "chinese ko=simple cycle=no_result"),
    (&["chinese_kgs", "chinese_ogs"], "chinese"),
    (&["japanese"], "japanese"),
    (&["korean"], "korean"),
    (&["aga", "bga", "french"], "aga"),
    (&["aga_button"], "aga button=true"),
    (&["new_zealand", "nz"], "new_zealand"),
    (&["tromp_taylor"], "tromp_taylor"),
    (&["ing", "goe"], "go suicide=true"),
    (&["stone_scoring", "ancient_area"], "stone_scoring"),
];

/// KataGo's fields, and our keys for those that take the same values.
const SHARED_FIELDS: &[(&str, &str)] = &[
    ("ko", "ko"),
    ("scoring", "scoring"),
    ("tax", "tax"),
    ("suicide", "suicide"),
    ("hasButton", "button"),
    ("whiteHandicapBonus", "handicap_bonus"),
];

fn kgs_rules(session: &mut Session, args: &Args) -> Reply {
    let preset = Preset::named(args[0]).map_err(Failure::new)?;
    if !preset.ordinary {
        return Err(Failure::new(format!("{} is a variant: use kalpa-variant", preset.name)));
    }
    adopt(session, Rules { komi: session.rules().komi, ..preset.rules() })
}

fn set_rules(session: &mut Session, args: &Args) -> Reply {
    let rules = if args.text().starts_with('{') {
        let fields: Map<String, Value> = serde_json::from_str(args.text()).map_err(Failure::syntax)?;
        let mut rules = session.rules().clone();
        for (field, value) in fields {
            set_field(&mut rules, &field, &value.as_str().map_or_else(|| value.to_string(), str::to_owned))?;
        }
        rules
    } else {
        let name = args.join("_").replace('-', "_").to_ascii_lowercase();
        let Some((_, rules)) = KATAGO_NAMES.iter().find(|(names, _)| names.contains(&name.as_str())) else {
            let known: Vec<&str> = KATAGO_NAMES.iter().flat_map(|(names, _)| *names).copied().collect();
            return Err(Failure::new(format!("unknown rules {name}; the names are {}", known.join(", "))));
        };
        Rules { komi: session.rules().komi, ..rules.parse().map_err(Failure::new)? }
    };
    adopt(session, rules)
}

fn set_rule(session: &mut Session, args: &Args) -> Reply {
    let mut rules = session.rules().clone();
    set_field(&mut rules, args[0], args[1].trim_matches('"'))?;
    adopt(session, rules)
}

fn set_field(rules: &mut Rules, field: &str, value: &str) -> Result<(), Failure> {
    let (key, value) = match (field, SHARED_FIELDS.iter().find(|(name, _)| *name == field)) {
        (_, Some(&(_, key))) => (key, value),
        ("friendlyPassOk", _) => ("dead_stones", if boolean(value)? { "agreed" } else { "alive" }),
        ("komi", _) => ("komi", value),
        _ => return Err(Failure::new(format!("unknown rule {field}; see kata-get-rules"))),
    };
    rules.set(key, value).map_err(Failure::new)?;
    // KataGo's simple ko comes with the triple-ko rule, and its superko leaves no cycle to judge.
    if key == "ko" {
        rules
            .set("cycle", if rules.ko == Ko::Simple { "no_result" } else { "continue" })
            .map_err(Failure::new)?;
    }
    Ok(())
}

/// Moves that the new rules forbid stand: a server announces its rules while the last game is still
/// on the board.
fn adopt(session: &mut Session, rules: Rules) -> Reply {
    let old = session.game();
    let mut game = Game::new(Rules { board: old.rules().board.clone(), ..rules }).map_err(Failure::new)?;
    game.set_up(old.setup().clone()).map_err(Failure::new)?;
    for step in old.steps() {
        match step {
            Step::Move { colour, action, .. } => {
                game.force(*colour, *action).map(drop).map_err(Failure::new)?
            }
            Step::Edit { changes, to_move } => game.edit(changes.clone(), *to_move).map_err(Failure::new)?,
        }
    }
    *session.game_mut() = game;
    Ok(String::new())
}

fn get_rules(session: &mut Session, _: &Args) -> Reply {
    Ok(session.rules().for_katago().to_string())
}
