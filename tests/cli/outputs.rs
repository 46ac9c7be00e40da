//! No command that writes harms an existing file: by a slip of arguments, a closed pipe, Ctrl-C or a second run.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::common::{Gtp, KALPA};
use tempfile::TempDir;

/// Three in a row in the corner, and the same with the colours exchanged.
const PROBLEMS: [&str; 2] =
    ["(;SZ[7]AW[ab:db][da]AB[ac:ec][ea:eb]MA[da]PL[B])", "(;SZ[7]AB[ab:db][da]AW[ac:ec][ea:eb]MA[da]PL[W])"];

struct Writer {
    /// A command line, in which `OUT` stands for the output and `WORK` for one of `work`.
    line: &'static str,
    /// Arguments for a short run, and for one that lasts until it is stopped.
    work: [&'static str; 2],
    /// The file that exists while a run holds the output `out`.
    lock: &'static str,
    /// Arguments for other work, which must not take the place of the first.
    other_work: &'static str,
    /// Whether the same command is taken again, to go on or to bring the file up to date.
    repeats: bool,
}

const WRITERS: [Writer; 6] = [
    Writer {
        line: "solve --threads 1 --visits 5 --out OUT WORK",
        work: ["a.sgf b.sgf", "a.sgf many.sgf b.sgf"],
        lock: ".out.lock",
        other_work: "a.sgf",
        repeats: true,
    },
    Writer {
        line: "review --threads 1 --model none --out OUT game.sgf WORK",
        work: ["--visits 5", "--seconds 600 --force"],
        lock: ".out.lock",
        other_work: "--visits 6",
        repeats: false,
    },
    Writer {
        line: "learn --from none --size 1x16 --visits 6 --threads 1 --seed 1 --out OUT WORK",
        work: ["--rules 'atari board=5' --games 150", "--rules 'atari board=5' --minutes 600"],
        lock: ".out.lock",
        other_work: "--rules 'nogo board=5' --games 150",
        repeats: true,
    },
    Writer {
        line: "drill game.sgf --threads 1 --out OUT WORK",
        work: ["--minutes 0.001", "--minutes 600"],
        lock: ".out.lock",
        other_work: "--minutes 0.001 --from none",
        repeats: true,
    },
    Writer {
        line: "match --first random --second random --rules 'cgos board=4' --out OUT WORK",
        work: ["--games 2", "--games 500000"],
        lock: "out/.results.jsonl.lock",
        other_work: "--games 2 --seed 2",
        repeats: true,
    },
    Writer {
        line: "regress --verbose --junit OUT a.tst WORK",
        work: ["", "--engine 'sleep 600'"],
        lock: ".out.lock",
        other_work: "--tests 99",
        repeats: true,
    },
];

struct Folder(TempDir);

type Contents = BTreeMap<PathBuf, Vec<u8>>;

impl Folder {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("a.sgf", PROBLEMS[0]),
            ("b.sgf", PROBLEMS[1]),
            ("many.sgf", &PROBLEMS[0].repeat(5000)),
            ("game.sgf", "(;SZ[9]C[mine];B[cc];W[gg];B[cg];W[gc])"),
            ("a.tst", "1 name\n#? [kalpa]\n"),
            ("notes.txt", "mine"),
            ("other.xml", "<?xml version=\"1.0\"?>\n<testsuites name=\"pytest\"/>"),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        fs::copy("tests/data/stored-networks/go-1.kalpa", folder.path().join("teacher.kalpa")).unwrap();
        std::os::unix::fs::symlink("notes.txt", folder.path().join("link")).unwrap();
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(KALPA);
        command.current_dir(&self.0).env_remove("RUST_LOG").args(shell_words::split(line).unwrap());
        command
    }

    /// Checks the exit status, and returns standard error.
    #[track_caller]
    fn run(&self, line: &str, code: i32) -> String {
        let Output { status, stderr, .. } = self.command(line).output().unwrap();
        let said = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(code), "{line}: {said}");
        said
    }

    fn contents(&self) -> Contents {
        files_below(self.0.path()).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    /// Every file is as it was, though a match's results may have grown.
    #[track_caller]
    fn assert_holds(&self, before: &Contents, after_what: &str) {
        for (path, old) in before {
            let (new, may_grow) = (fs::read(path).unwrap(), path.ends_with("results.jsonl"));
            assert!(new == *old || (may_grow && new.starts_with(old)), "{}: {after_what}", path.display());
        }
    }
}

fn files_below(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// A run that a failed test does not leave behind.
struct Running(Child);

impl Running {
    fn interrupt(&self) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -INT {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn check(writer: &Writer) {
    let line = |out: &str, work: &str| writer.line.replace("OUT", out).replace("WORK", work);
    let (folder, [short, long]) = (Folder::new(), writer.work);

    // A refusal that came only after the long work would never come.
    let before = folder.contents();
    for slip in
        ["notes.txt", "link", "game.sgf", "a.sgf", "a.tst", "other.xml", "teacher.kalpa", "notes.txt/out"]
    {
        let slip = line(slip, &long.replace("--force", ""));
        assert!(folder.run(&slip, 2).contains("cannot write"), "{slip}");
    }
    assert!(folder.contents() == before, "{}", writer.line);

    let writer_without_reader = std::io::pipe().unwrap().1;
    let status = folder.command(&line("out", short)).stdout(writer_without_reader).status().unwrap();
    assert!(status.success() && folder.contents().len() > before.len(), "{}", writer.line);

    let before = folder.contents();
    assert!(!before.keys().any(|path| path.extension().is_some_and(|end| end == "lock")), "{}", writer.line);
    folder.run(&line("out", writer.other_work), 2);
    folder.assert_holds(&before, &line("out", writer.other_work));

    let long = line("out", long);
    let mut first =
        Running(folder.command(&long).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    while !folder.path(writer.lock).exists() {
        assert!(first.0.try_wait().unwrap().is_none(), "{long}");
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(folder.run(&long, 2).contains("another run of kalpa is writing it"), "{long}");
    first.interrupt();
    // Whoever runs the tests may have Ctrl-C ignored. A command that inherits that is killed, which must do no harm either.
    let patience = Instant::now() + Duration::from_secs(2);
    while first.0.try_wait().unwrap().is_none() && Instant::now() < patience {
        std::thread::sleep(Duration::from_millis(5));
    }
    drop(first);
    folder.assert_holds(&before, &long);

    let games = || {
        fs::read(folder.path("out")).unwrap_or_default().windows(7).filter(|text| text == b"GM[1]FF").count()
    };
    let (whole, writer_without_reader) = (games(), std::io::pipe().unwrap().1);
    let again = folder.command(&line("out", short)).stdout(writer_without_reader).output().unwrap();
    assert_eq!((again.status.success(), games()), (writer.repeats, whole), "{}: {again:?}", writer.line);
}

#[test]
fn no_writing_command_harms_an_existing_file() {
    std::thread::scope(|scope| WRITERS.iter().for_each(|writer| drop(scope.spawn(|| check(writer)))));
}

#[test]
fn force_replaces_a_strange_file_and_a_missing_folder_is_noticed_at_once() {
    for writer in WRITERS.iter().filter(|writer| writer.lock == ".out.lock") {
        let line = |out: &str, work: &str| writer.line.replace("OUT", out).replace("WORK", work);
        let folder = Folder::new();
        folder.run(&format!("{} --force", line("link", writer.work[0])), 0);
        assert!(folder.path("link").is_symlink() && fs::read(folder.path("notes.txt")).unwrap() != b"mine");
        // A report's folder is made, since a fresh checkout has none.
        if !writer.line.contains("--junit") {
            assert!(folder.run(&line("missing/out", writer.work[1]), 2).contains("cannot write missing/out"));
        }
    }
}

#[test]
fn solutions_that_are_cut_short_are_saved_beside_the_whole_ones() {
    let folder = Folder::new();
    folder.run("solve a.sgf b.sgf --visits 5 --out solved.sgf", 0);
    let before = folder.contents();
    let mut command = folder.command("solve many.sgf b.sgf --json --threads 1 --visits 5 --out solved.sgf");
    let mut run = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    BufReader::new(run.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    run.interrupt();
    assert_eq!(run.0.wait().unwrap().code(), Some(130));
    folder.assert_holds(&before, "Ctrl-C");
    assert!(fs::read_to_string(folder.path("solved-2.sgf")).unwrap().contains("RIGHT"));
}

#[test]
fn solutions_that_a_person_has_added_to_are_kept_and_so_is_a_problem_even_by_force() {
    let folder = Folder::new();
    folder.run("solve a.sgf --visits 5 --out out", 0);
    folder.run("solve b.sgf a.sgf --visits 5 --out out", 0);
    let text = fs::read_to_string(folder.path("out")).unwrap();
    fs::write(folder.path("out"), text.replacen(" to play:", " to play, I think:", 1)).unwrap();
    let before = folder.contents();
    folder.run("solve b.sgf a.sgf --visits 5 --out out", 2);
    folder.run("solve a.sgf --visits 5 --out ./a.sgf --force", 2);
    assert!(folder.contents() == before);
}

#[test]
fn printsgf_replaces_only_what_it_wrote() {
    let folder = Folder::new();
    let of_another_version = Gtp::start(&[]).ask("printsgf").replace("AP[kalpa:", "AP[kalpa:0.") + "\n";
    fs::write(folder.path("old.sgf"), of_another_version).unwrap();
    fs::write(folder.path("named.sgf"), include_str!("../data/records/0.1.0/web.sgf")).unwrap();
    let (before, mut gtp) = (folder.contents(), Gtp::spawn(&mut folder.command("")));
    for name in ["game.sgf", "named.sgf", "link", "teacher.kalpa", ".", "missing/a.sgf", "--force"] {
        gtp.refusal(&format!("printsgf {name}"));
    }
    assert!(folder.contents() == before);
    let starts = crate::common::small_games().into_iter().map(|rules| format!("kalpa-variant {rules}"));
    let others =
        ["kalpa-variant chinese; fixed_handicap 3", "play b A1; komi 0; kgs-rules japanese", "loadsgf a.sgf"];
    for start in starts.chain(others.map(str::to_owned)) {
        let legal = gtp.run(&format!("{start}; printsgf old.sgf; kalpa-legal_moves"));
        let mover = gtp.ask("kalpa-to_move");
        gtp.run(&format!("play {mover} {}; printsgf old.sgf", legal.split_whitespace().next().unwrap()));
    }
    let game = gtp.run("printsgf old.sgf; printsgf --force game.sgf; printsgf");
    for name in ["old.sgf", "game.sgf"] {
        assert_eq!(fs::read_to_string(folder.path(name)).unwrap().trim(), game);
    }
}

#[test]
fn a_log_is_appended_only_to_a_log() {
    let folder = Folder::new();
    let before = folder.contents();
    assert!(folder.run("score --log-file a.sgf b.sgf", 2).contains("not a log"));
    assert!(folder.contents() == before);
    for arguments in ["--log-file log", "--log-file log", "--log-file notes.txt --force"] {
        Gtp::spawn(&mut folder.command(arguments)).refusal("loadsgf absent.sgf");
    }
    let read = |name| fs::read_to_string(folder.path(name)).unwrap();
    assert_eq!(read("log").lines().filter(|line| line.contains("absent.sgf")).count(), 2);
    assert!(read("notes.txt").starts_with("mine["));
}

#[test]
fn only_the_module_of_the_rule_can_change_an_existing_file() {
    let call = regex::Regex::new(
        r"\bfs::(write|rename|copy|remove_file|remove_dir_all)\b|File::(create|options)\b|OpenOptions|\.persist\(",
    )
    .unwrap();
    for file in files_below(Path::new("src")) {
        let is_product =
            file.extension().is_some_and(|end| end == "rs") && !file.to_string_lossy().contains("tests");
        if is_product && !file.starts_with("src/files") {
            let text = fs::read_to_string(&file).unwrap();
            let found = call.find(text.split("#[cfg(test)]\nmod tests {").next().unwrap());
            assert_eq!(found.map(|found| found.as_str()), None, "{}", file.display());
        }
    }
}
