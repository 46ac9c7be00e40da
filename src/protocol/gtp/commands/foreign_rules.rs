//! Rules in KataGo's words and in those of KGS. They change a game of ordinary Go in mid-play,
//! and keep its board and komi.

use crate::go::rules::{KataGoRules, Preset, Rules};
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "kgs-rules NAME [WORD...]",
        kgs_rules,
        "Adopts one of our rule sets, such as `chinese`, `japanese`, `aga` or `new_zealand`. Keeps the game, and ignores further words.",
    ),
    Command::new(
        "kata-set-rules NAME|JSON...",
        set_rules,
        "Adopts rules as KataGo means them, so `chinese` has simple ko and a missing field is as in Tromp-Taylor. Keeps the game.",
    ),
    Command::new("kata-set-rule KEY VALUE", set_rule, "Changes one field of `kata-get-rules`."),
    Command::new("kata-get-rules", get_rules, "The nearest rules that KataGo's JSON can express."),
];

fn kgs_rules(session: &mut Session, args: &Args) -> Reply {
    let preset = Preset::named(args[0]).map_err(Failure::new)?;
    if !preset.ordinary {
        return Err(Failure::new(format!("{} is a variant: use kalpa-variant", preset.name)));
    }
    adopt(session, Rules { komi: session.rules().komi, ..preset.rules() })
}

fn set_rules(session: &mut Session, args: &Args) -> Reply {
    adopt_katago(session, KataGoRules::parse(args.text(), session.rules()).map_err(Failure::new)?)
}

fn set_rule(session: &mut Session, args: &Args) -> Reply {
    let mut rules = katago_rules(session);
    rules.set(args[0], args[1].trim_matches('"')).map_err(Failure::new)?;
    adopt_katago(session, rules)
}

fn katago_rules(session: &Session) -> KataGoRules {
    let mut rules = KataGoRules::of(session.rules());
    rules.friendly_pass |= session.friendly_pass && session.rules().traits().scores_territory;
    rules
}

fn adopt_katago(session: &mut Session, KataGoRules { rules, friendly_pass }: KataGoRules) -> Reply {
    adopt(session, rules).inspect(|_| session.friendly_pass = friendly_pass)
}

/// Moves that the new rules forbid stand: a server announces its rules while the last game is still
/// on the board.
fn adopt(session: &mut Session, rules: Rules) -> Reply {
    let old = session.game();
    let rules = Rules { board: old.rules().board.clone(), ..rules };
    *session.game_mut() = old.replayed(rules, old.events().len(), true).map_err(Failure::new)?;
    Ok(String::new())
}

fn get_rules(session: &mut Session, _: &Args) -> Reply {
    Ok(katago_rules(session).json().to_string())
}
