//! `kalpa regress`, and through it every script in gtp-scripts/.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

/// The exit status and everything printed.
fn regress(folder: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    let output = command.current_dir(folder).arg("regress").args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn run_script(script: &str, options: &[&str]) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.tst"), script).unwrap();
    regress(folder.path(), &[&["a.tst"], options].concat())
}

#[test]
fn every_script_passes() {
    let (status, output) = regress(Path::new(env!("CARGO_MANIFEST_DIR")), &["gtp-scripts"]);
    assert_eq!(status, Some(0), "{output}");
}

#[test]
fn each_surprise_is_reported_with_its_file_and_line() {
    let script =
        "1 name\n#? [other]\n2 name\n#? [kalpa]*\n3 name\n#? [other]*\nnonsense\n4 undo\n#? [?cannot undo]\n";
    let expected = "\
a.tst:1: 1 unexpected FAIL: Correct 'other', got 'kalpa'
a.tst:3: 2 unexpected PASS!
a.tst:7: `nonsense` unexpected FAIL: got '?unknown command'
1 script: 1 passed, 1 failed as known, 2 failed unexpectedly, 1 passed unexpectedly
";
    assert_eq!(run_script(script, &[]), (Some(1), expected.to_owned()));
}

#[test]
fn a_script_that_cannot_be_run_is_an_error() {
    for (script, options, message) in [
        ("name\n#? [(]\n", &[][..], "a.tst:1: bad pattern"),
        ("\n#? [1]\n", &[], "a.tst:2: this `#?` line follows no command"),
        ("# nothing\n", &[], "a.tst: the script holds no command"),
        ("quit\nname\n", &[], "a.tst:2: the engine exited on `name`"),
        ("name\n", &["--engine", "no-such-engine"], "cannot start no-such-engine"),
        ("name\n", &["missing.tst"], "cannot read missing.tst"),
    ] {
        let (status, output) = run_script(script, options);
        assert!(status == Some(2) && output.contains(message), "{script}: {output}");
    }
}

#[test]
#[cfg(unix)]
fn an_engine_that_hangs_or_babbles_is_stopped() {
    let (status, output) = run_script("name\n", &["--engine", "sleep 600", "--timeout", "0.1"]);
    assert!(status == Some(2) && output.contains("no answer to `name`"), "{output}");
    let (status, output) = run_script("name\n", &["--engine", "cat"]);
    assert!(status == Some(2) && output.contains("is not GTP: name"), "{output}");
}

#[test]
fn lists_and_records_are_found_beside_the_file_that_names_them() {
    let folder = tempfile::tempdir().unwrap();
    let suite = folder.path().join("my suite");
    fs::create_dir(&suite).unwrap();
    fs::write(suite.join("all.list"), "# everything\r\nLOAD.TST\r\n\r\n@all.list\r\n").unwrap();
    fs::write(suite.join("LOAD.TST"), "\u{feff}loadsgf a.sgf\r\n1 list_stones b\r\n\r\n#? [A5]\r\n").unwrap();
    fs::write(suite.join("a.sgf"), "(;SZ[5];B[aa])").unwrap();
    for path in ["@my suite/all.list", "."] {
        assert_eq!(regress(folder.path(), &[path]), (Some(0), "1 script: 1 passed\n".to_owned()));
    }
}
