//! The graph networks that come with kalpa. `tools/rebuild_networks.sh` makes them.

use std::sync::{Arc, OnceLock};

use super::GraphNetwork;
use crate::rules::Rules;

/// Each file, and the games and boards on which matches have shown it to be kalpa's best player. The first has learnt
/// a little of every game.
const FILES: [(&[u8], &[&str]); 1] = [(
    include_bytes!("general.kalpa"),
    &[
        "atari",
        "killall",
        "three_liberty",
        "rosette",
        "multi_hexgo",
        "progressive_hexgo",
        "progressive_atari",
        "gonnect",
        "trigo",
        "medusa",
        "one_eyed",
        "capture_in_atari",
        "paper",
        "dots",
    ],
)];

/// Each is decoded when it is first needed.
fn network(index: usize) -> Option<&'static Arc<GraphNetwork>> {
    static NETWORKS: [OnceLock<Option<Arc<GraphNetwork>>>; FILES.len()] =
        [const { OnceLock::new() }; FILES.len()];
    NETWORKS.get(index)?.get_or_init(|| decode(FILES[index].0)).as_ref()
}

fn decode(bytes: &[u8]) -> Option<Arc<GraphNetwork>> {
    let network = GraphNetwork::read(bytes);
    network.inspect_err(|error| log::error!("cannot use a built-in network: {error}")).ok().map(Arc::new)
}

/// The network from which one for new rules starts.
pub fn built_in() -> Option<&'static Arc<GraphNetwork>> {
    network(0)
}

/// The network that guides the reading of fights.
pub fn built_in_reader() -> Option<&'static Arc<GraphNetwork>> {
    static READER: OnceLock<Option<Arc<GraphNetwork>>> = OnceLock::new();
    READER.get_or_init(|| decode(include_bytes!("reader.kalpa"))).as_ref()
}

/// The network that plays these rules by default.
pub fn built_in_for(rules: &Rules) -> Option<&'static Arc<GraphNetwork>> {
    static GAMES: OnceLock<[Vec<Rules>; FILES.len()]> = OnceLock::new();
    let games = GAMES.get_or_init(|| {
        FILES.map(|(_, games)| games.iter().map(|game| game.parse().expect("a built-in game")).collect())
    });
    let experts = games
        .iter()
        .enumerate()
        .filter(|(_, games)| games.iter().any(|game| game.is_like(rules) && game.board == rules.board));
    experts.filter_map(|(index, _)| network(index)).find(|network| network.header.suits(rules))
}
