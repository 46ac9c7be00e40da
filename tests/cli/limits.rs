//! Past a limit of `docs/limits.md` the refusal is clear and the game survives, with only 2 GB of address space.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::Command;

use crate::common::{Gtp, KALPA};

/// The binary, run after these shell commands.
fn confined(preamble: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -v 2000000; {preamble} exec \"$0\" \"$@\""), KALPA]).args(arguments);
    command
}

#[test]
fn a_command_past_a_limit_names_it_and_leaves_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    file("deep.sgf", "(;".repeat(2_100_000));
    file("setup.sgf", format!("(;SZ[52]{})", ";AB[aa:ZZ]".repeat(800)));
    file("wide.sgf", "(;SZ[53])".into());
    file("points", (0..4001).map(|point| format!("p{point}\n")).collect());
    file("star", (0..64).map(|point| format!("hub p{point}\n")).collect());
    File::create(folder.path().join("huge.sgf")).unwrap().set_len(3 << 30).unwrap();

    let mut gtp = Gtp::spawn(confined("", &["--log-file", "log"]).current_dir(&folder));
    let before = gtp.run("boardsize 5; play b C3; printsgf");
    for (command, limit) in [
        ("loadsgf /dev/zero", "134217728 bytes"),
        ("loadsgf huge.sgf", "134217728 bytes"),
        ("loadsgf deep.sgf", "2000000"),
        ("loadsgf setup.sgf", "2000000 points"),
        ("loadsgf wide.sgf", "1 to 52"),
        ("boardsize 53", "1 to 52"),
        ("kalpa-variant go board=graph:/dev/zero", "4194304 bytes"),
        ("kalpa-variant go board=graph:points", "4000 points"),
        ("kalpa-variant go board=graph:star", "63 neighbours"),
        (&format!("kalpa-nil {}", ["1"; 17].join(",")), "1 to 16"),
        ("kalpa-nil 255,255/255,255", "67108864"),
        (&"play ".repeat(300_000), "1048576 bytes"),
    ] {
        gtp.refusal(command);
        // Standard commands fail in the specification's words, and only the log has the cause.
        let log = fs::read_to_string(folder.path().join("log")).unwrap();
        assert!(log.lines().last().unwrap().contains(limit), "{command:.40}: {log}");
        assert_eq!(gtp.ask("printsgf"), before);
    }
}

#[test]
fn no_subcommand_reads_an_endless_file_to_its_end() {
    let folder = tempfile::tempdir().unwrap();
    for line in [
        "--model /dev/zero",
        "score /dev/zero",
        "review /dev/zero --out reviewed.sgf",
        "regress /dev/zero",
        "regress @/dev/zero",
        "match --report /dev/zero",
        "match --first random --second random --openings /dev/zero",
    ] {
        let output = confined("", &Vec::from_iter(line.split(' '))).current_dir(&folder).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)) && said.contains(" bytes"), "{line}: {said}");
    }
}

#[test]
fn a_failed_write_leaves_the_old_record_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.sgf");
    fs::write(&path, "(;C[good])").unwrap();
    // No file may grow, as on a full disk.
    let mut gtp = Gtp::spawn(confined("trap '' XFSZ; ulimit -f 0;", &[]).current_dir(&folder));
    assert!(gtp.refusal("printsgf --force game.sgf").starts_with("cannot write game.sgf"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "(;C[good])");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn output_to_a_full_disk_is_an_error_and_to_a_closed_pipe_is_not() {
    for line in ["completions bash", "census 2", "bench playouts --seconds 0", "score gtp-scripts/none.sgf"] {
        let arguments = Vec::from_iter(line.split(' '));
        let full = Command::new(KALPA).args(&arguments).stdout(File::create("/dev/full").unwrap()).output();
        let full = full.unwrap();
        assert_eq!(full.status.code(), Some(2), "{line}");
        assert!(String::from_utf8_lossy(&full.stderr).contains("No space left"), "{line}");

        let writer = std::io::pipe().unwrap().1;
        let closed = Command::new(KALPA).args(&arguments).stdout(writer).output().unwrap();
        assert!(matches!(closed.status.code(), Some(0 | 1)) && closed.stderr.is_empty(), "{line}");
    }
}

#[test]
fn a_search_that_outgrows_its_memory_goes_on_within_it() {
    let growth_mb = |memory: &str| {
        let mut gtp = Gtp::start(&["--model", "none", "--threads", "1", "--seed", "1", "--memory", memory]);
        let peak = |gtp: &Gtp| -> usize {
            let status = fs::read_to_string(format!("/proc/{}/status", gtp.id())).unwrap();
            status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap().parse().unwrap()
        };
        gtp.run("boardsize 13; kalpa-param_search visits 1; reg_genmove b");
        let start = peak(&gtp);
        gtp.run("kalpa-param_search visits 50000; reg_genmove b");
        (peak(&gtp) - start) / 1024
    };
    assert!(growth_mb("1024") > 20, "the search is too small to test the cap");
    assert!(growth_mb("16") <= 16);
}
