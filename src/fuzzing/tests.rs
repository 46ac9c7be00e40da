//! A quick, seeded stand-in for the fuzzer: sound inputs with a few pieces changed.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::go::rules::{KEYS, PRESETS};
use crate::network::tests::random_file::{random_file, random_human_file};

const SESSIONS: &[&str] = &[
    "1 boardsize 7\nclear_board\nkomi 6.5\nfixed_handicap 2\nplay w D4 # a comment\ngenmove b\nundo\nshowboard\n",
    "kgs-time_settings byoyomi 10 5 3\ntime_left b 4 2\ntime_settings 5 2 1\nkata-time_settings fischer 1 2\ngenmove w",
    "kata-set-rules {\"ko\":\"SIMPLE\",\"tax\":\"ALL\"}\nkata-set-rule suicide true\nkata-get-rules\nkgs-rules aga",
    "kalpa-setup black A2 B1 B2 white C1 C2 B3 to_move w turn 3 captures 1 2\nkalpa-life A2\nkalpa-wagc C1\nkalpa-seki",
    "set_position b A1 w B2\nfinal_score\nfinal_status_list dead\nkalpa-territory b B2\nkalpa-pass_check w\nkalpa-count",
    "lz-analyze b 10 avoid b A1,pass 2\nkata-genmove_analyze w interval 5 ownership true allow w B2 1 maxmoves 2",
    "kata-search b\nkata-search_analyze w 5 movesOwnership true pvEdgeVisits true\nkata-get-param maxTime\nstop",
    "kalpa-variant medusa board=medusa:3\ngenmove b\ngenmove b\nkalpa-legal_moves\nshowboard\nkalpa-result",
    "kalpa-variant dagger board=3\nplay b A1+B2\nkalpa-why w B2\nis_legal w swap\nkalpa-rule ko simple\ngg-undo 1",
    "kalpa-variant multi_hexgo board=hex:2\ngenmove b\nplay r pass\nlist_stones red\ncaptures r\nfinal_score",
    "kalpa-variant dots board=square:4x3\ngogui-play_sequence b A1 w B1\nkalpa-captured\ngogui-rules_board",
    "kalpa-nil 1,2/2,1 black_eyes=0,1 white_eyes=1,0\nkalpa-neighbours A1\nhelp play\nkgs-chat game x hello",
    "rectangular_boardsize 4 3\nplace_free_handicap 3\nclear_board\nset_free_handicap A1 B2\nkgs-genmove_cleanup w",
    "gogui-setup b A1 w C3\ngogui-setup_player w\nkalpa-ownership\nkalpa-candidates\ngomill-genmove_ex b claim",
];
const QUERIES: &[&str] = &[
    r#"{"id":"a","rules":"aga","komi":6.5,"boardXSize":4,"boardYSize":3,"initialStones":[["B","A1"],["b","(1,1)"]],"moves":[["W","C1"],["W","pass"]],"analyzeTurns":[0,2],"priorities":[1,-1],"includePolicy":true,"includeMovesOwnership":true}"#,
    r#"{"id":"b","rules":"dagger board=3","moves":[["B","A1+B2"]],"maxVisits":9,"allowMoves":[{"player":"W","moves":["C1"],"untilDepth":2}],"overrideSettings":{"wideRootNoise":0.5},"reportDuringSearchEvery":0.001}"#,
    r#"{"id":"c","rules":{"ko":"SIMPLE"},"boardXSize":2,"boardYSize":2,"moves":[],"initialPlayer":"W","includeOwnershipStdev":true}
{"id":"d","action":"terminate","terminateId":"c","turnNumbers":[0]}"#,
];
const RECORDS: &[&str] = &[
    "(;GM[1]FF[4]CA[UTF-8]SZ[5:4]KM[6.5]RU[Japanese]HA[2]AB[aa:ba]PL[W]C[a \\] b];W[cc](;B[];AE[aa]AW[dd];W[tt])(;B[bb]))",
    "From: a friend\r\n\r\n(;CA[Shift_JIS]AP[YuanYu]SiZe[9]KM[375]RE[B+R];Black[ee];W[ee])(;SZ[19]HA[3];W[pd])",
];
const CONFIGS: &[&str] =
    &["# a\nmaxVisits = 5 # b\r\nrules = \"a b\"\n", "wideRootNoise=0.5,numSearchThreads=2,x="];
const GRAPHS: &[&str] = &["a b\nb c # a triangle\nc a\nlone\n", "\u{feff}1 2\r\n2 3\r\n\r\n3 x-1\r\né 1\r\n"];
const SCRIPTS: &[&str] = &[
    "# A script\nboardsize 5\n10 genmove b\n#? [!A1|(B|C)[1-5]]*\n20 play w Z9 # far\n#? [?illegal.*]&\r\n",
    "10, 20-30,50-",
];

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

fn rules_strings() -> Vec<Vec<u8>> {
    let presets = PRESETS.iter().map(|preset| preset.name.to_owned());
    let keys =
        KEYS.iter().flat_map(|key| key.words.iter().map(|word| format!("go board=3 {}={word}", key.name)));
    let boards = ["square:4x2", "line:5", "torus:3", "cylinder:3", "hex:2", "honeycomb:2", "edges:a/b,b/c,d"];
    let boards = boards.map(|board| format!("aga board=\"{board}\" komi=-0.5 players=2 daggers=1"));
    let open =
        ["series=12(321) setup=cross", "series=thue_morse", "series=1234 players=3 setup=b:A1,B2/red:C3"];
    let open = open.map(|keys| format!("go board=3 {keys}"));
    presets.chain(keys).chain(boards).chain(open).map(String::into_bytes).collect()
}

fn records() -> Vec<Vec<u8>> {
    let opening = |preset: &'static crate::go::rules::Preset| {
        let mut game = Game::new(preset.rules()).unwrap();
        for _ in 0..6 {
            let action = game.state().legal_actions().next();
            action.inspect(|&action| game.play(game.state().to_move(), action).unwrap());
        }
        crate::go::records::to_tree(&game).to_string().into_bytes()
    };
    let reviewed = texts(&[include_str!("../../tests/data/records/lessons.sgf")]);
    PRESETS.iter().map(opening).chain(texts(RECORDS)).chain(reviewed).collect()
}

type Target = (&'static str, fn(&[u8]), Vec<Vec<u8>>);

/// Each target's name, check and sound inputs.
fn targets() -> [Target; 13] {
    let learnt = include_bytes!("../../tests/data/stored-networks/graph-1.kalpa");
    let shard = include_bytes!("../../tests/data/stored-networks/atari-1.episodes");
    let mut unpacked = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&shard[b"kalpa-episodes 1\n".len()..]), &mut unpacked)
        .unwrap();
    [
        ("gtp", gtp, texts(SESSIONS)),
        ("analysis", analysis, texts(QUERIES)),
        ("config", config, texts(CONFIGS)),
        ("sgf", sgf, records()),
        ("gib", gib, texts(&[include_str!("../../tests/data/records/tygem.gib")])),
        ("ngf", ngf, texts(&[include_str!("../../tests/data/records/wbaduk.ngf")])),
        ("ugf", ugf, texts(&[include_str!("../../tests/data/records/pandanet.ugf")])),
        ("rules", rules, rules_strings()),
        ("graph", graph, texts(GRAPHS)),
        ("script", script, texts(SCRIPTS)),
        (
            "network",
            network,
            [8, 11, 15, 17]
                .map(|version| random_file(version, 2, true))
                .into_iter()
                .chain([random_human_file(2)])
                .collect(),
        ),
        ("learnt", graph_network, vec![learnt.to_vec()]),
        ("episodes", episodes, vec![unpacked]),
    ]
}

#[test]
fn changed_inputs_break_no_parser() {
    for (name, check, seeds) in targets() {
        seeds.iter().for_each(|seed| check(seed));
        let rng_seed = RngSeed::Fixed(1);
        let config = Config { cases: 400, rng_seed, failure_persistence: None, ..Config::default() };
        // Each edit replaces a few bytes with a few from another input.
        let edits = prop::collection::vec((any::<[Index; 3]>(), 0..4usize, 0..8usize), 1..4);
        let outcome = TestRunner::new(config).run(&(any::<Index>(), edits), |(seed, edits)| {
            let mut bytes = seed.get(&seeds).clone();
            for ([at, donor, from], removed, added) in edits {
                let (at, donor) = (at.index(bytes.len() + 1), donor.get(&seeds));
                let piece = donor[from.index(donor.len())..].iter().copied().take(added);
                bytes.splice(at..bytes.len().min(at + removed), piece);
            }
            check(&bytes);
            Ok(())
        });
        assert!(outcome.is_ok(), "{name}: {outcome:?}");
    }
}

#[test]
fn what_the_fuzzer_found_stays_fixed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/findings");
    for file in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_name().unwrap().to_string_lossy();
        let (_, check, _) = targets().into_iter().find(|target| name.starts_with(target.0)).unwrap();
        check(&std::fs::read(&file).unwrap());
    }
}

#[test]
#[ignore = "not a test: fuzz/run calls it"]
fn write_corpus() {
    for (name, _, seeds) in targets() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        for (number, seed) in seeds.iter().enumerate() {
            std::fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}
