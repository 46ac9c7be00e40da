//! Damages records by one character: no move may be lost without a warning or a refusal.

use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{Record, load, to_tree};
use crate::go::game::{Event, Game};
use crate::go::rules::{Colour, Rules};

pub const GIB: &str = include_str!("../../../tests/data/records/tygem.gib");
pub const NEWER_GIB: &str = include_str!("../../../tests/data/records/tygem-newer.gib");
pub const NGF: &str = include_str!("../../../tests/data/records/wbaduk.ngf");
pub const UGF: &str = include_str!("../../../tests/data/records/pandanet.ugf");

/// The layouts of real writers: plain, commented with variations, nested at every move, and with the move last.
const RECORDS: [&str; 5] = [
    "(;GM[1]FF[4]SZ[9]KM[6.5]RU[Japanese]RE[B+R];B[cc];W[gg];B[cg];W[gc];B[];W[tt])",
    "(;GM[1]SZ[9]HA[2]PB[ann]AB[cg][gc]C[Hello (all); go!]\n;W[ee]WL[30]C[bob [3k\\]: hi]\n(;B[cc]TR[ee];W[dd]C[end])\n\
     (;B[gg]C[or this]))\n",
    "(;FF[4]SZ[9]PW[黒]\n;B[cc]\n(;W[gg]\n(;B[cg]C[a]\n(;W[gc]))))",
    "(;SZ[9]\n(;BL[9]B[cc];C[Now]W[gg];N[x]B[cg])(;B[dd]))",
    "(;SZ[9];B[cc];W[gg];B[ee])\n(;SZ[9];B[dd])",
];

/// The characters that mean something to one of the formats, and a few that do not.
const CHARACTERS: &[u8] = b"()[];\\:,.&'#- \nABCLNPRTVWYabtx0129_\xE9\x83";

fn moves(record: &Record) -> usize {
    record.game.events().iter().filter(|event| matches!(event, Event::Move { .. })).count()
}

fn position(record: &Record) -> Vec<Option<Colour>> {
    record.game.topology().points().map(|point| record.game.state().board().stone(point)).collect()
}

/// An offset, how many bytes are removed there, and what is added.
type ByteEdit = (usize, usize, Option<u8>);

/// How many damaged records were read rather than refused, and the text around each silent loss.
#[derive(Default)]
struct DamageTest {
    accepted: usize,
    losses: Vec<String>,
}

impl DamageTest {
    fn add(&mut self, bytes: &[u8], changes: impl Iterator<Item = ByteEdit>) {
        let sound = load(bytes, &Rules::default(), None).unwrap();
        for (at, removed, added) in changes {
            let damaged = [&bytes[..at], added.as_slice(), &bytes[at + removed..]].concat();
            let Ok(read) = load(&damaged, &Rules::default(), None) else { continue };
            self.accepted += 1;
            let is_warned = read.warnings.iter().any(|warning| !sound.warnings.contains(warning));
            // A first move that has become a setup stone is still on the board.
            let is_set_up = read.game.setup().stones.len() > sound.game.setup().stones.len()
                && position(&read) == position(&sound);
            if moves(&read) < moves(&sound) && !is_set_up && !is_warned {
                let around = [&damaged[at.saturating_sub(30)..at], &damaged[at..damaged.len().min(at + 30)]];
                self.losses.push(around.map(String::from_utf8_lossy).join("→"));
            }
        }
    }

    fn add_at_random(&mut self, bytes: &[u8], random: &mut Random, times: usize) {
        let change = |_| {
            let added =
                if random.random() { CHARACTERS.choose(random).copied() } else { Some(random.random()) };
            let (removed, added) = [(1, None), (0, added), (1, added)][random.random_range(0..3)];
            (random.random_range(0..bytes.len()), removed, added)
        };
        self.add(bytes, (0..times).map(change));
    }

    /// A reader that refused everything would lose nothing.
    fn assert_no_loss(&self, least_accepted: usize) {
        assert!(self.losses.is_empty(), "moves are lost in silence: {:#?}", self.losses);
        assert!(self.accepted >= least_accepted, "only {} were read", self.accepted);
    }
}

#[test]
fn no_damage_to_a_short_record_loses_a_move_in_silence() {
    let mut test = DamageTest::default();
    for text in RECORDS.into_iter().chain([GIB, NGF, UGF]) {
        let sound = load(text.as_bytes(), &Rules::default(), None).unwrap();
        assert!(sound.warnings.is_empty() && moves(&sound) >= 3, "{text}: {:?}", sound.warnings);
        let changes = |at| {
            let additions =
                CHARACTERS.iter().flat_map(move |&added| [(at, 0, Some(added)), (at, 1, Some(added))]);
            additions.chain([(at, 1, None)])
        };
        test.add(text.as_bytes(), (0..text.len()).flat_map(changes));
    }
    test.assert_no_loss(50_000);
}

#[test]
fn no_damage_to_a_game_of_our_own_loses_a_move_in_silence() {
    let (mut test, mut random) = (DamageTest::default(), Random::seed_from_u64(1));
    for rules in ["chinese board=9", "japanese board=13", "cgos board=7", "hexgo"] {
        let mut game = Game::new(rules.parse().unwrap()).unwrap();
        for _ in 0..40 {
            let actions: Vec<_> = game.state().legal_actions().collect();
            actions
                .choose(&mut random)
                .inspect(|&&action| game.play(game.state().to_move(), action).unwrap());
        }
        test.add_at_random(to_tree(&game).to_string().as_bytes(), &mut random, 2000);
    }
    test.assert_no_loss(2000);
}

#[test]
#[ignore = "needs real records: a step of .ci/run names their folder in KALPA_RECORDS"]
fn no_damage_to_a_real_record_loses_a_move_in_silence() {
    fn files(path: &Path) -> Vec<std::path::PathBuf> {
        let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
        entries.flat_map(|entry| files(&entry.unwrap().path())).collect()
    }
    let folders = std::env::var_os("KALPA_RECORDS").expect("KALPA_RECORDS names folders of records");
    let mut paths: Vec<_> = std::env::split_paths(&folders).flat_map(|folder| files(&folder)).collect();
    paths.retain(|path| super::EXTENSIONS.iter().any(|ending| path.to_string_lossy().ends_with(ending)));
    paths.sort();
    let (mut test, mut random, times) = (DamageTest::default(), Random::seed_from_u64(1), 100);
    paths.iter().for_each(|path| test.add_at_random(&std::fs::read(path).unwrap(), &mut random, times));
    test.assert_no_loss(paths.len().max(1));
    let (damaged, accepted) = (paths.len() * times, test.accepted);
    println!("{damaged} damaged records: {accepted} were read, and none lost a move in silence");
}
