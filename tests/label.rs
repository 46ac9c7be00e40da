//! `kalpa label`, with the built-in network as the teacher.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use assert_cmd::Command;
use assert_cmd::assert::Assert;

const TEACHER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/network/embedded.kalpa");

fn label(folder: &Path, arguments: &str) -> Assert {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    command.current_dir(folder).args(["label", "--teacher", TEACHER]).args(arguments.split(' ')).assert()
}

fn shards(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

fn complaint(run: Assert) -> String {
    String::from_utf8_lossy(&run.code(2).get_output().stderr).into_owned()
}

#[test]
fn a_shard_holds_the_records_board_in_whole_samples() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game.sgf"), "(;SZ[6:4];B[bb];W[ec];B[cc];W[db])").unwrap();
    fs::write(folder.path().join("damaged.sgf"), "no game here").unwrap();
    let run = label(folder.path(), ". --out out --positions 40 --records-share 100").success();
    let reply = String::from_utf8_lossy(&run.get_output().stdout).into_owned();
    let positions: usize = reply.split(' ').next().unwrap().parse().unwrap();
    let shards = shards(&folder.path().join("out"));
    assert_eq!(shards.keys().collect::<Vec<_>>(), ["6x4-1.shard"]);
    let (header, samples) = shards["6x4-1.shard"].split_at(16);
    assert_eq!(header, b"KALPASHD\x01\0\x06\0\x04\0\x13\0");
    assert!(positions >= 40);
    assert_eq!(samples.len(), positions * (6 * 24 + 101));
}

#[test]
fn a_folder_may_hold_the_servers_formats() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("GAME.UGF"), include_str!("records/pandanet.ugf")).unwrap();
    label(folder.path(), ". --out out --positions 1 --records-share 100").success();
    assert!(shards(&folder.path().join("out")).contains_key("9x9-1.shard"));
}

#[test]
fn a_student_leads_to_other_positions() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(TEACHER, folder.path().join("student.kalpa")).unwrap();
    let [alone, led] = [("a", ""), ("b", " --student student.kalpa")].map(|(out, student)| {
        label(folder.path(), &format!("--out {out} --positions 60{student}")).success();
        shards(&folder.path().join(out)).into_values().collect::<Vec<_>>()
    });
    assert_ne!(alone, led);
    assert!(complaint(label(folder.path(), "--out c --positions 1 --student absent")).contains("absent"));
}

#[test]
fn a_student_moves_between_lessons() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(TEACHER, folder.path().join("student.kalpa")).unwrap();
    let [alone, led] = [("a", ""), ("b", " --student student.kalpa")].map(|(out, student)| {
        label(folder.path(), &format!("--out {out} --positions 75 --seed 2{student}")).success();
        let shard = &shards(&folder.path().join(out))["19x19-2.shard"];
        let stones =
            |sample: &[u8]| sample.chunks(4).take(361).filter(|planes| planes[0] & 0b110 != 0).count();
        shard[16..].chunks(6 * 361 + 101).map(stones).max().unwrap()
    });
    assert!(led > alone + 30, "the fullest boards had {alone} and {led} stones");
}

#[test]
fn the_seed_decides_the_positions() {
    let folder = tempfile::tempdir().unwrap();
    let [first, again, other] = [("a", 7), ("b", 7), ("c", 8)].map(|(out, seed)| {
        label(folder.path(), &format!("--out {out} --positions 60 --seed {seed}")).success();
        shards(&folder.path().join(out)).into_values().collect::<Vec<_>>()
    });
    assert!(first == again && first != other);
}

#[test]
fn a_shard_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    label(folder.path(), "--out out --positions 30").success();
    let before = shards(&folder.path().join("out"));
    assert!(complaint(label(folder.path(), "--out out --positions 1")).contains("-1.shard"));
    assert!(before == shards(&folder.path().join("out")));
}

#[test]
fn missing_records_are_an_error() {
    let folder = tempfile::tempdir().unwrap();
    assert!(complaint(label(folder.path(), ". --out out --positions 1")).contains("no record"));
    assert!(complaint(label(folder.path(), "absent --out out --positions 1")).contains("absent"));
}
