//! `kalpa positions`.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Stdio;

use assert_cmd::Command;
use assert_cmd::assert::Assert;

const KALPA: &str = env!("CARGO_BIN_EXE_kalpa");
const SMALL_PLAYER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/stored-networks/go-1.kalpa");
const STONES: u32 = 0b110;
const LEGAL: u32 = 1 << 24;

struct Position {
    size: (usize, usize),
    points: Vec<u32>,
    globals: Vec<f32>,
}

fn run(folder: &Path, arguments: &str) -> Assert {
    Command::new(KALPA).current_dir(folder).arg("positions").args(arguments.split(' ')).assert()
}

/// A folder with a network that is quick to play with.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(SMALL_PLAYER, folder.path().join("small.kalpa")).unwrap();
    folder
}

fn positions(run: Assert) -> Vec<Position> {
    let run = run.success();
    let (mut rest, mut positions) = (&run.get_output().stdout[..], Vec::new());
    while !rest.is_empty() {
        let header = rest.split_off(..16).unwrap();
        assert_eq!(&header[..10], b"KALPAPOS\x01\0");
        let [columns, lines, count] =
            [10, 12, 14].map(|at| usize::from(u16::from_le_bytes([header[at], header[at + 1]])));
        for _ in 0..count {
            let words = rest.split_off(..4 * (columns * lines + 20)).unwrap().as_chunks().0;
            let (points, globals) = words.split_at(columns * lines);
            positions.push(Position {
                size: (columns, lines),
                points: points.iter().copied().map(u32::from_le_bytes).collect(),
                globals: globals[..19].iter().copied().map(f32::from_le_bytes).collect(),
            });
        }
    }
    positions
}

fn complaint(run: Assert) -> String {
    String::from_utf8_lossy(&run.code(2).get_output().stderr).into_owned()
}

#[test]
fn positions_come_from_the_records_and_from_games() {
    let folder = folder();
    fs::write(folder.path().join("game.sgf"), "(;SZ[6:4];B[bb];W[ec];B[cc];W[db])").unwrap();
    fs::write(folder.path().join("GAME.UGF"), include_str!("../data/records/pandanet.ugf")).unwrap();
    fs::write(folder.path().join("damaged.sgf"), "no game here").unwrap();
    let positions = positions(run(folder.path(), ". --player small.kalpa --count 1500"));
    assert!(positions.len() >= 1500);
    for size in [(6, 4), (9, 9), (19, 19)] {
        assert!(positions.iter().any(|position| position.size == size), "{size:?}");
    }
    for Position { points, .. } in &positions {
        assert!(points.iter().all(|word| word & STONES == 0 || word & LEGAL == 0));
    }
    assert!(positions.iter().any(|position| position.points.iter().all(|word| word & LEGAL != 0)));
    let doublings: Vec<_> = positions.iter().map(|position| 2.0 * position.globals[16]).collect();
    assert!(doublings.contains(&0.0) && doublings.iter().any(|&each| each < -1.0));
    assert!(doublings.iter().all(|each| each.abs() <= 3.0));
}

#[test]
fn the_seed_and_the_player_decide_the_positions() {
    let folder = folder();
    let [first, again, other, built_in] =
        ["7 --player small.kalpa", "7 --player small.kalpa", "8 --player small.kalpa", "7"].map(|rest| {
            run(folder.path(), &format!("--count 1 --seed {rest}")).success().get_output().stdout.clone()
        });
    assert!(first == again && first != other && first != built_in);
}

#[test]
fn it_stops_when_its_reader_does() {
    let mut command = std::process::Command::new(KALPA);
    let mut child =
        command.args(["positions", "--player", SMALL_PLAYER]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 16]).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn missing_files_are_an_error() {
    let folder = folder();
    assert!(complaint(run(folder.path(), ". --count 1")).contains("no record"));
    assert!(complaint(run(folder.path(), "absent --count 1")).contains("absent"));
    assert!(complaint(run(folder.path(), "--count 1 --player absent")).contains("absent"));
}
