//! The gallery: each game's title, its rules in a few lines, and a position to picture it by.

use serde::{Deserialize, Serialize};

use super::CallError;
use super::drawing::Drawing;
use super::position::PositionView;
use crate::go::game::{Action, Game};
use crate::go::rules::{KEYS, PRESETS, Preset, Rules};

/// The first section holds the rule sets.
const SECTIONS: &str = include_str!("gallery.json");

#[derive(Serialize, Deserialize)]
struct GallerySection {
    title: String,
    cards: Vec<Card>,
}

#[derive(Serialize, Deserialize)]
struct Card {
    title: String,
    rules: String,
    summary: Vec<String>,
    /// Overrides for the picture, such as a smaller board, and then the actions that lead to it.
    #[serde(skip_serializing)]
    sample: Option<(String, String)>,
    #[serde(skip_deserializing)]
    picture: Option<Picture>,
}

#[derive(Serialize)]
struct Picture {
    drawing: Drawing,
    position: PositionView,
}

#[derive(Serialize)]
struct RuleKeyView {
    name: &'static str,
    about: &'static str,
    words: &'static [&'static str],
    meanings: &'static [&'static str],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Catalogue {
    rule_sets: Vec<Card>,
    sections: Vec<GallerySection>,
    keys: Vec<RuleKeyView>,
}

/// The sections as written, and then one for any presets that they leave out.
fn sections() -> Result<Vec<GallerySection>, CallError> {
    let mut sections: Vec<GallerySection> = serde_json::from_str(SECTIONS)?;
    let is_listed = |name| sections.iter().flat_map(|section| &section.cards).any(|card| card.rules == name);
    let plain = |preset: &Preset| Card {
        title: preset.name.to_owned(),
        rules: preset.name.to_owned(),
        summary: vec![preset.about.to_owned()],
        sample: Some(Default::default()),
        picture: None,
    };
    let cards: Vec<Card> = PRESETS.iter().filter(|preset| !is_listed(preset.name)).map(plain).collect();
    sections.extend((!cards.is_empty()).then(|| GallerySection { title: "More games".to_owned(), cards }));
    Ok(sections)
}

pub fn title(preset: &Preset) -> Result<String, CallError> {
    let mut cards = sections()?.into_iter().flat_map(|section| section.cards);
    let title = cards.find(|card| card.rules == preset.name).map(|card| card.title).unwrap_or_default();
    Ok(match preset.name {
        "go" => "Go".to_owned(),
        _ if preset.ordinary => format!("Go, {title} rules"),
        _ => title,
    })
}

fn picture(rules: &str, actions: &str) -> Result<Picture, CallError> {
    let mut game = Game::new(Rules::parse_without_files(rules)?)?;
    for text in actions.split_whitespace() {
        let action =
            Action::parse(text, game.topology()).ok_or_else(|| CallError(format!("{rules}: {text}")))?;
        game.play(game.state().to_move(), action)?;
    }
    Ok(Picture { drawing: Drawing::of(&game), position: PositionView::of(game.state()) })
}

pub fn catalogue() -> Result<Catalogue, CallError> {
    let mut sections = sections()?;
    for card in sections.iter_mut().flat_map(|section| &mut section.cards) {
        if let Some((overrides, actions)) = &card.sample {
            card.picture = Some(picture(&format!("{} {overrides}", card.rules), actions)?);
        }
    }
    let keys = KEYS
        .iter()
        .map(|key| RuleKeyView { name: key.name, about: key.about, words: key.words, meanings: key.meanings })
        .collect();
    Ok(Catalogue { rule_sets: sections.remove(0).cards, sections, keys })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_has_a_title_and_every_variant_has_a_legal_picture() {
        for preset in PRESETS {
            assert!(!title(preset).unwrap().is_empty(), "{}", preset.name);
        }
        for card in catalogue().unwrap().sections.iter().flat_map(|section| &section.cards) {
            assert!(card.picture.is_some(), "{}", card.title);
        }
    }
}
