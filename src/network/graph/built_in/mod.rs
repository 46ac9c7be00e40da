//! The graph networks that come with kalpa. `training/graph_networks.sh` makes them.

use std::sync::{Arc, OnceLock};

use super::GraphNetwork;
use crate::go::rules::Rules;

/// A network, and the games in which matches have shown it to be kalpa's best player.
struct Player {
    file: &'static [u8],
    games: &'static [&'static str],
}

/// Where two of the [`PLAYERS`] stand.
const GENERAL: usize = 0;
const KIN: usize = 1;

/// The first has learnt a little of every game, and the others are what it became with more of a few.
const PLAYERS: [Player; 12] = [
    Player { file: include_bytes!("general.kalpa"), games: &["atari", "capture_in_atari"] },
    Player {
        file: include_bytes!("kin.kalpa"),
        games: &["one_eyed", "paper", "killall", "go board=torus:8"],
    },
    Player { file: include_bytes!("hex.kalpa"), games: &["hexgo", "trigo"] },
    Player { file: include_bytes!("multi_hexgo.kalpa"), games: &["multi_hexgo"] },
    Player { file: include_bytes!("honeycomb.kalpa"), games: &["three_liberty", "rosette"] },
    Player { file: include_bytes!("medusa.kalpa"), games: &["medusa"] },
    Player { file: include_bytes!("connect.kalpa"), games: &["gonnect", "hexgonnect"] },
    Player { file: include_bytes!("nogo.kalpa"), games: &["nogo"] },
    Player {
        file: include_bytes!("series.kalpa"),
        games: &["progressive", "progressive_atari", "progressive_hexgo", "keima"],
    },
    Player { file: include_bytes!("anchor.kalpa"), games: &["anchor"] },
    Player { file: include_bytes!("dots.kalpa"), games: &["dots"] },
    Player { file: include_bytes!("small.kalpa"), games: &["go board=6"] },
];

/// Each is decoded when it is first needed.
fn network(index: usize) -> Option<&'static Arc<GraphNetwork>> {
    static NETWORKS: [OnceLock<Option<Arc<GraphNetwork>>>; PLAYERS.len()] =
        [const { OnceLock::new() }; PLAYERS.len()];
    NETWORKS.get(index)?.get_or_init(|| decode(PLAYERS[index].file)).as_ref()
}

fn decode(bytes: &[u8]) -> Option<Arc<GraphNetwork>> {
    let network = GraphNetwork::read(bytes);
    network.inspect_err(|error| log::error!("cannot use a built-in network: {error}")).ok().map(Arc::new)
}

/// The network from which one for new rules starts.
pub fn built_in() -> Option<&'static Arc<GraphNetwork>> {
    network(GENERAL)
}

/// The network that has learnt Go both with daggers and without.
pub fn built_in_for_daggers() -> Option<&'static Arc<GraphNetwork>> {
    network(KIN)
}

/// The network that guides the reading of fights.
pub fn built_in_reader() -> Option<&'static Arc<GraphNetwork>> {
    static READER: OnceLock<Option<Arc<GraphNetwork>>> = OnceLock::new();
    READER.get_or_init(|| decode(include_bytes!("reader.kalpa"))).as_ref()
}

/// The network that plays these rules by default.
pub fn built_in_for(rules: &Rules) -> Option<&'static Arc<GraphNetwork>> {
    static GAMES: OnceLock<[Vec<Rules>; PLAYERS.len()]> = OnceLock::new();
    let games = GAMES.get_or_init(|| {
        PLAYERS.map(|player| player.games.iter().map(|game| game.parse().expect("a built-in game")).collect())
    });
    // Beyond the board that is listed, ordinary Go is the Go network's, whose teacher misjudges only small ones.
    let is_large_go = |game: &Rules| {
        let is_go = game.is_like(&Rules { board: game.board.clone(), ..Rules::default() });
        is_go && rules.board.points() > game.board.points()
    };
    let plays = |&index: &usize| games[index].iter().any(|game| game.is_like(rules) && !is_large_go(game));
    (0..PLAYERS.len()).filter(plays).filter_map(network).find(|network| network.header.suits(rules))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn player_of(rules: &str) -> Option<usize> {
        let found = built_in_for(&rules.parse().unwrap())?;
        (0..PLAYERS.len()).find(|&index| Arc::ptr_eq(network(index).unwrap(), found))
    }

    #[test]
    fn each_network_plays_the_games_that_are_listed_for_it() {
        for (index, player) in PLAYERS.iter().enumerate() {
            player.games.iter().for_each(|game| assert_eq!(player_of(game), Some(index), "{game}"));
        }
    }

    #[test]
    fn a_network_also_plays_nearby_boards_and_rules_but_no_others() {
        for near in ["hexgo board=hex:8", "hexgo board=hex:4 komi=3 suicide=true"] {
            assert_eq!(player_of(near), player_of("hexgo"), "{near}");
        }
        assert_eq!(player_of("rosette board=honeycomb:2"), player_of("rosette"));
        assert!(player_of("japanese board=5").is_some() && player_of("chinese board=7").is_none());
        assert!(player_of("toroidal board=torus:7").is_some() && player_of("go board=torus:9").is_none());
        for far in ["hexgo board=hex:14", "hexgo capture=one_eyed", "chinese board=9", "dagger board=9"] {
            assert_eq!(player_of(far), None, "{far}");
        }
    }

    #[test]
    fn the_network_for_daggers_has_learnt_go_with_them_and_without() {
        for game in ["dagger", "dagger board=9", "blunt_dagger board=9", "chinese", "chinese board=9"] {
            assert!(built_in_for_daggers().unwrap().header.suits(&game.parse().unwrap()), "{game}");
        }
    }

    #[test]
    fn the_weights_stay_within_six_megabytes() {
        assert!(PLAYERS.iter().map(|player| player.file.len()).sum::<usize>() <= 6_000_000);
    }
}
