//! `kalpa regress`, and through it every script in gtp-scripts/.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use quick_xml::events::Event;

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
#[cfg(unix)]
fn each_test_is_counted_over_the_seeds() {
    let script = "1 seed\n#? [[1-5]]\n2 seed\n#? [1|3]\n3 seed\n#? [2]*\n4 seed\n#? [.]*\n";
    let expected = "\
a.tst:1: 1 passed with 4 of 4 seeds
a.tst:3: 2 unexpected FAIL: Correct '1|3', got '2' (passed with 2 of 4 seeds, but not with 2,5)
a.tst:5: 3 failed as known: Correct '2', got '1' (passed with 1 of 4 seeds, but not with 1,3,5)
a.tst:7: 4 unexpected PASS! (passed with 4 of 4 seeds)
1 script: 1 passed with 4 of 4 seeds, 1 failed as known, 1 failed unexpectedly, 1 passed unexpectedly
";
    for (seed, rest) in [("$1", ""), ("$0", "{seed}")] {
        let engine = format!("sh -c 'while read line; do echo = {seed}; echo; done' {rest}");
        let found = run_script(script, &["--engine", &engine, "--seeds", "5,1-3,2", "--verbose"]);
        assert_eq!(found, (Some(1), expected.to_owned()));
    }
    assert_eq!(
        run_script("1 name\n", &["--seeds", "1-2"]),
        (Some(0), "1 script: 1 passed with 2 of 2 seeds\n".into())
    );
    assert!(run_script("1 name\n", &["--seeds", "1-"]).1.contains("up to 1000 seeds"));
}

#[test]
fn a_script_that_cannot_be_run_is_an_error() {
    for (script, options, message) in [
        ("# nothing\n", &[][..], "a.tst: the script holds no command"),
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

#[test]
fn a_malformed_line_is_reported_and_the_rest_runs() {
    let script = "#? [stray]\n1 play b A1\n#? A1\n2 name\n#? [kalpa]!\n3 nonsense\n#? [(]\n\
                  4 name\n#? [kalpa]\n#? [twice]\n5 name\n#? [kalpa\n6 list_stones b\n#? [A1]\n";
    let expected = "\
a.tst:1: this `#?` line follows no command
a.tst:3: expected `#? [pattern]`, with `*` or `&` at most after it
a.tst:5: expected `#? [pattern]`, with `*` or `&` at most after it
a.tst:7: bad pattern: unclosed group
a.tst:10: this `#?` line follows no command
a.tst:12: expected `#? [pattern]`, with `*` or `&` at most after it
1 script: 2 passed, 6 malformed
";
    assert_eq!(run_script(script, &[]), (Some(2), expected.to_owned()));
}

#[test]
fn tests_are_selected_by_number_and_find_the_position_that_they_expect() {
    let folder = tempfile::tempdir().unwrap();
    // Sending `quit` would break the script.
    let script = "boardsize 5\n1 play b A1\n#? [wrong]\n2 quit\n#? broken\n3 list_stones b\n#? [A1]\n\
                  10 name\n11 name\n20 name\nnonsense\n";
    fs::write(folder.path().join("a.tst"), script).unwrap();
    fs::write(folder.path().join("b.tst"), "nonsense\n7 name\n").unwrap();
    fs::write(folder.path().join("list"), "a.tst:3\na.tst:20\n").unwrap();
    for (arguments, passed) in [
        (&["a.tst:3"][..], "3"),
        (&["a:3,11-20"], "3 11 20"),
        (&["a.tst", "--tests", "10-"], "10 11 20"),
        (&["a.tst:3-11", "--tests", "11-20"], "11"),
        (&[".", "--tests", "3,10"], "3 10"),
        (&["@list"], "3 20"),
    ] {
        let (status, output) = regress(folder.path(), &[arguments, &["--verbose"]].concat());
        let tests =
            output.lines().filter(|line| line.contains(".tst:")).filter_map(|line| line.split(' ').nth(1));
        assert_eq!((status, &*Vec::from_iter(tests).join(" ")), (Some(0), passed), "{output}");
    }
    for (arguments, message) in [
        (&["a.tst:3,4"][..], "a.tst: no test has the number 4"),
        (&[".", "--tests", "30-40"], "no test has a number from 30 to 40"),
        (&["a.tst:5-4"], "expected test numbers"),
        (&["a.tst", "--tests", "x"], "expected test numbers"),
    ] {
        let (status, output) = regress(folder.path(), arguments);
        assert!(status == Some(2) && output.contains(message), "{output}");
    }
}

/// Each element's name with some of its attributes.
fn outline(xml: &str) -> Vec<String> {
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return elements,
            Event::Start(element) | Event::Empty(element) => {
                // Of the attributes in Jenkins's `junit-10.xsd`, those that a report has use for.
                let allowed = match &*element.name().0.to_string() {
                    "testsuites" => "name tests failures errors time",
                    "testsuite" => "name tests failures errors time skipped file",
                    "testcase" => "name classname time",
                    _ => "message",
                };
                for key in element.attributes().map(|attribute| attribute.unwrap().key.0.to_string()) {
                    assert!(allowed.split(' ').any(|allowed| allowed == key), "{key} in {xml}");
                }
                let keys = ["name", "tests", "failures", "errors", "skipped", "message"];
                let values = keys.into_iter().filter_map(|key| element.try_get_attribute(key).unwrap());
                let values =
                    values.map(|value| quick_xml::escape::unescape(&value.value).unwrap().into_owned());
                elements.push(format!("{} {}", element.name().0, Vec::from_iter(values).join("|")));
            }
            _ => {}
        }
    }
}

#[test]
fn the_junit_report_has_every_test_and_keeps_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        "1 name\n2 name\n#? [<a b=\"&\">\u{1}\u{ffff}]\n3 name\n#? [x]*\n4 name\n#? [kalpa]*\n5 name\n#? x\n";
    fs::write(folder.path().join("a&b.tst"), script).unwrap();
    fs::write(folder.path().join("empty.tst"), "").unwrap();
    assert_eq!(regress(folder.path(), &["a&b.tst", "empty.tst", "--junit", "new/report.xml"]).0, Some(2));
    let expected = [
        "testsuites kalpa regress|6|2|2",
        "testsuite a&b.tst|5|2|1|1",
        "testcase 1 name",
        "testcase 2 name",
        "failure 2 unexpected FAIL: Correct '<a b=\"&\">\u{fffd}\u{fffd}', got 'kalpa'",
        "testcase 3 name",
        "skipped 3 failed as known: Correct 'x', got 'kalpa'",
        "testcase 4 name",
        "failure 4 unexpected PASS!",
        "testcase 5 name",
        "error expected `#? [pattern]`, with `*` or `&` at most after it",
        "testsuite empty.tst|1|0|1|0",
        "testcase the script",
        "error the script holds no command",
    ];
    let report = fs::read_to_string(folder.path().join("new/report.xml")).unwrap();
    assert_eq!(outline(&report), expected);
    assert!(report.contains(">a&amp;b.tst:6: 4 unexpected PASS!<"), "{report}");

    let of_first_release = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
        <testsuites tests=\"0\" failures=\"0\" errors=\"0\" skipped=\"0\" time=\"0.000\">\n</testsuites>\n";
    fs::write(folder.path().join("old.xml"), of_first_release).unwrap();
    regress(folder.path(), &["a&b.tst", "empty.tst", "--junit", "old.xml"]);
    assert_eq!(outline(&fs::read_to_string(folder.path().join("old.xml")).unwrap()), expected);

    assert_eq!(regress(folder.path(), &["--junit", "a&b.tst", "empty.tst"]).0, Some(2));
    assert_eq!(fs::read_to_string(folder.path().join("a&b.tst")).unwrap(), script);
}
