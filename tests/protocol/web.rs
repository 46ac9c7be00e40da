//! `kalpa web` over real HTTP: its guards, and the calls that the page makes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only a hang takes this long, however busy the machine.
const PATIENCE: Duration = Duration::from_secs(120);

struct Server {
    child: Child,
    host: String,
}

impl Server {
    fn start(options: &[&str]) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_kalpa"))
            .args(["web", "--port", "0", "--threads", "1"])
            .args(options)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let host = address.trim().trim_start_matches("http://").trim_end_matches('/').to_owned();
        assert!(host.starts_with("127.0.0.1:"), "{address}");
        Self { child, host }
    }

    /// HTTP/1.0, so that the answer is neither chunked nor kept open.
    fn send(&self, request: &str, headers: &str, body: &[u8]) -> TcpStream {
        let mut link = TcpStream::connect(&self.host).unwrap();
        link.set_read_timeout(Some(PATIENCE)).unwrap();
        let head = format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        link.write_all(&[head.as_bytes(), body].concat()).unwrap();
        link
    }

    fn own_host(&self) -> String {
        format!("Host: {}\r\n", self.host)
    }

    fn exchange(&self, request: &str, headers: &str, body: &[u8]) -> (u16, String) {
        let mut response = String::new();
        self.send(request, headers, body).read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn post(&self, name: &str, body: &[u8]) -> (u16, String) {
        self.exchange(&format!("POST /api/{name}"), &self.own_host(), body)
    }

    /// The last line of a call's answer.
    #[track_caller]
    fn call(&self, name: &str, request: Value) -> Value {
        let (status, answer) = self.post(name, request.to_string().as_bytes());
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(answer.lines().last().unwrap()).unwrap()
    }

    #[track_caller]
    fn refusal(&self, name: &str, request: Value) -> String {
        let (status, cause) = self.post(name, request.to_string().as_bytes());
        assert_eq!(status, 400, "{cause}");
        cause
    }

    #[track_caller]
    fn await_searches(&self, count: usize) {
        let start = Instant::now();
        while self.call("status", Value::Null)["searches"] != count {
            assert!(start.elapsed() < PATIENCE, "expected {count} searches");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// `steps` is like `b:C3 w:pass`.
fn game(rules: &str, steps: &str) -> Value {
    let steps = steps.split(' ').filter_map(|step| step.split_once(':'));
    let steps: Vec<Value> =
        steps.map(|(colour, action)| json!({"colour": colour, "action": action})).collect();
    json!({"rules": rules, "steps": steps})
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let server = Server::start(&[]);
    let own = server.own_host();
    let cases = [
        (own.clone(), 200),
        (format!("{own}Origin: http://{}\r\n", server.host), 200),
        ("Host: localhost:9000\r\nOrigin: http://localhost:9000\r\n".to_owned(), 200),
        (String::new(), 403),
        ("Host: example.test\r\n".to_owned(), 403),
        ("Host: localhost.example.test:80\r\n".to_owned(), 403),
        ("Host: example.test\r\nOrigin: http://example.test\r\n".to_owned(), 403),
        (format!("{own}Origin: http://example.test\r\n"), 403),
        (format!("{own}Origin: http://127.0.0.1:1\r\n"), 403),
        (format!("{own}Origin: null\r\n"), 403),
    ];
    for (headers, status) in cases {
        for request in ["GET /", "POST /api/status"] {
            assert_eq!(server.exchange(request, &headers, b"").0, status, "{request} with {headers}");
        }
    }
}

#[test]
fn only_the_embedded_page_and_its_calls_are_served() {
    let server = Server::start(&[]);
    let get = |path: &str| server.exchange(&format!("GET {path}"), &server.own_host(), b"");
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/protocol/web/page")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert_eq!(get(&format!("/{name}")).0 == 200, !name.ends_with(".d.ts"), "{name}");
    }
    assert_eq!([get("/Cargo.toml").0, get("/../mod.rs").0, get("/api/status").0], [404, 404, 405]);
    assert_eq!(server.refusal("gtp", json!("name")), "no such call");
    let mut page = String::new();
    server.send("GET /", &server.own_host(), b"").read_to_string(&mut page).unwrap();
    assert!(page.contains("content-security-policy: default-src 'self'"));
}

#[test]
fn the_page_cannot_name_a_file_but_the_command_line_can() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pair.txt");
    std::fs::write(&path, "left right\n").unwrap();
    let rules = format!("go board=graph:\"{}\"", path.display());
    let server = Server::start(&["--rules", &rules]);
    assert_eq!(server.call("defaults", Value::Null)["rules"], "go board=edges:LEFT,LEFT/RIGHT");
    assert!(server.refusal("start", json!({"rules": rules})).contains("cannot be named"));
    for name in ["view", "think", "count"] {
        let request = json!({"game": game(&rules, ""), "purpose": "play", "level": 1});
        assert!(server.refusal(name, request).contains("cannot be named"), "{name}");
    }
    let record = format!("(;RU[{}])", rules.replace('\\', "\\\\"));
    assert!(!server.post("tree", json!(record).to_string().as_bytes()).1.contains("LEFT"));
    assert_eq!(Server::start(&[]).call("defaults", Value::Null)["rules"], Value::Null);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let server = Server::start(&[]);
    let mut record = b"(;SZ[9])".to_vec();
    record.resize(4 << 20, b' ');
    assert_eq!(server.post("read", &record).0, 200);
    record.push(b' ');
    assert_eq!(server.post("read", &record), (413, "larger than the limit of 4 MB".to_owned()));
    let long = game("go", &"b:pass ".repeat(20_001));
    assert!(server.refusal("view", json!({"game": long})).contains("limit of 20000"));
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let server = Server::start(&[]);
    let small = game("go board=square:3", "b:pass w:pass");
    let setup =
        json!({"stones": [[9, "b"]], "toMove": "b", "turn": 1, "prisoners": [0, 0, 0], "handicap": 0});
    let edit = json!([{"colour": "b", "edit": [[9, null]]}]);
    for (name, request, cause) in [
        ("view", json!({}), "missing field"),
        ("view", json!({"game": game("go", "b:Z99")}), "not a move"),
        ("view", json!({"game": game("go", "b:C3 w:c3")}), "C3: the point is occupied"),
        ("view", json!({"game": game("go", "r:C3")}), "red does not play"),
        ("view", json!({"game": small, "selected": 9}), "no point"),
        ("view", json!({"game": {"rules": "go board=square:3", "setup": setup, "steps": []}}), "no point"),
        ("view", json!({"game": {"rules": "go board=square:3", "steps": edit}}), "no point"),
        ("count", json!({"game": small, "judged": {"dead": [9], "seki": []}}), "no point"),
        ("count", json!({"game": small, "toggle": 9}), "no point"),
        (
            "write",
            json!([{"tree": {"start": small, "nodes": [], "levels": {}}, "info": {"A]": ""}}]),
            "property",
        ),
        ("think", json!({"game": small, "purpose": "play", "level": 1}), "over"),
        ("think", json!({"game": small, "purpose": "play", "level": 0}), "levels"),
        ("think", json!({"game": small, "purpose": "play", "level": "40k"}), "rank"),
        ("start", json!({"rules": "japanes"}), "japanese"),
    ] {
        let refusal = server.refusal(name, request);
        assert!(refusal.contains(cause), "{name}: {refusal}");
    }
    assert!(server.post("graph", b"a b\n\na b c\n").1.contains("line 3"));
}

#[test]
fn a_point_offers_an_action_half_of_one_or_the_reason_against() {
    let server = Server::start(&[]);
    // Points are numbered from the top left: 0 is A3, 4 is B2 and 8 is C1.
    let offers = |rules: &str, steps: &str, dagger: bool, selected: Option<u16>| {
        let game = game(&format!("{rules} board=square:3"), steps);
        server.call("view", json!({"game": game, "dagger": dagger, "selected": selected}))["offers"].take()
    };
    assert_eq!(offers("go", "b:B3 w:pass b:A2", false, None)[0], json!({"why": "suicide is forbidden"}));
    assert_eq!(offers("dagger", "", false, None)[0], json!({"action": "A3"}));
    assert_eq!(offers("dagger", "", true, None)[0], json!({"select": true}));
    assert_eq!(offers("dagger", "", true, Some(0))[8], json!({"action": "A3+C1"}));
    let touching = json!({"why": "the stones of a blunt dagger may not touch any stone"});
    assert_eq!(offers("blunt_dagger", "", true, Some(0))[1], touching);
    assert_eq!(offers("blunt_dagger", "b:B2 w:pass", true, None)[1], touching);
    assert_eq!(offers("go paired=true", "b:B2", false, None)[4], json!({"why": "the point is occupied"}));
}

#[test]
fn an_opened_record_keeps_its_setup_edits_illegal_moves_and_comments() {
    let server = Server::start(&[]);
    let record =
        r"(;SZ[5]RU[Chinese]PW[a\]b]AB[ab]C[root];B[ba];W[aa]C[suicide];AW[ee];B[cc](;W[dd])(;W[bb]))";
    let opened = server.open(record.as_bytes());
    let (tree, comment) = (&opened["tree"], |node: usize| &opened["tree"]["nodes"][node]["comment"]);
    assert!(tree["warnings"][0].as_str().unwrap().contains("suicide"));
    assert_eq!([comment(0), comment(2)], ["root", "suicide"]);
    assert_eq!(tree["names"], json!({"white": "a]b"}));
    assert_eq!(server.main_line(record.as_bytes())["steps"].as_array().unwrap().len(), 5);
    assert_eq!(server.written(&opened), record);
}

#[test]
fn older_saves_and_other_formats_keep_their_players_names() {
    let server = Server::start(&[]);
    let names = |record: &[u8]| server.open(record)["tree"]["names"].take();
    assert_eq!(names(include_bytes!("../data/records/0.1.0/web.sgf"))["red"], "third");
    assert_eq!(names(b"(;RU[multi_hexgo]KPR[third])")["red"], "third");
    assert_eq!(names(b"(;AP[kalpa:0.1.0]PW[kalpa])")["white"], "kalpa");
    assert_eq!(names(include_bytes!("../data/records/tygem.gib"))["white"], "two");
}

impl Server {
    /// The first game of a record, as the page holds it.
    fn open(&self, record: &[u8]) -> Value {
        let mut page = serde_json::from_str::<Value>(&self.post("read", record).1).unwrap()[0].take();
        page["tree"] = self.call("tree", page["text"].clone());
        page
    }

    /// The main line of a record's tree, as the page sends it with a call.
    fn main_line(&self, record: &[u8]) -> Value {
        let tree = self.open(record)["tree"].take();
        let (nodes, mut game) = (&tree["nodes"], tree["start"].clone());
        let first_child = |&node: &usize| nodes[node]["children"][0].as_u64().map(|child| child as usize);
        let line = std::iter::successors(Some(0), first_child);
        game["steps"] = line.flat_map(|node| nodes[node]["steps"].as_array().unwrap().clone()).collect();
        game
    }

    fn written(&self, page: &Value) -> String {
        self.call("write", json!([page])).as_str().unwrap().replace('\n', "")
    }
}

#[test]
fn the_main_line_of_a_tree_is_the_game_that_the_referee_reads() {
    let server = Server::start(&[]);
    for record in [
        &b"(;SZ[9]HA[2];AB[cg][gc];W[ee])"[..],
        b"(;SZ[9]HA[2]AP[foxwq];W[ee])",
        b"(;SZ[9]AB[aa];AW[bb]AE[aa];W[cc];AB[dd];W[ee];PL[W])",
        b"(;SZ[9]B[aa];W[bb];W[cc]AB[dd])",
        b"(;SZ[9](;AB[aa];W[bb])(;AW[aa]))",
        include_bytes!("../data/records/0.1.0/variant.sgf"),
        include_bytes!("../data/records/0.1.0/web.sgf"),
        include_bytes!("../data/records/tygem.gib"),
    ] {
        let (page, name) = (server.open(record), String::from_utf8_lossy(record));
        // The referee's own record of the game has only one line, with its setup in the root.
        let plain = kalpa::Game::from_sgf(record).unwrap().to_sgf();
        let [ours, loaded] = [record, plain.as_bytes()]
            .map(|record| server.call("view", json!({"game": server.main_line(record)})));
        for part in ["offers", "toMove", "players"] {
            assert_eq!(ours[part], loaded[part], "{name}");
        }
        assert_eq!(ours["position"]["stones"], loaded["position"]["stones"], "{name}");
        assert_eq!(server.written(&page), page["text"].as_str().unwrap().replace('\n', ""), "{name}");
    }
}

#[test]
fn a_record_s_result_changes_only_with_the_end_of_its_main_line() {
    let server = Server::start(&[]);
    let pass = |parent: usize, colour: &str| json!({"parent": parent, "steps": [{"colour": colour, "action": "pass"}]});
    let saved = |result: &str, added: Value, children: Value| {
        let mut page = server.open(format!("(;SZ[3]RE[{result}];B[bb];W[])").as_bytes());
        page["tree"]["nodes"].as_array_mut().unwrap().push(added);
        page["tree"]["nodes"][2]["children"] = children;
        server.written(&page)
    };
    assert_eq!(saved("W+T", pass(2, "b"), json!([3])), "(;SZ[3]RE[W+T];B[bb];W[];B[])");
    assert_eq!(saved("", pass(2, "b"), json!([3])), "(;SZ[3]RE[B+9];B[bb];W[];B[])");
    assert_eq!(saved("W+Resign", pass(2, "b"), json!([3])), "(;SZ[3]RE[W+Resign];B[bb];W[])");
    assert_eq!(saved("W+R", pass(2, "b"), json!([3, 4])), "(;SZ[3]RE[W+R];B[bb];W[](;KRESIGN[B])(;B[]))");
    assert_eq!(saved("W+R", pass(2, "b"), json!([4, 3])), "(;SZ[3]RE[B+9];B[bb];W[](;B[])(;KRESIGN[B]))");
    assert_eq!(saved("W+R", pass(2, "b"), json!([])), "(;SZ[3];B[bb];W[])");
    // A node is written once, and only under its own parent.
    assert_eq!(saved("0", pass(2, "b"), json!([3, 3, 0, 2, 99])), "(;SZ[3]RE[0];B[bb];W[];B[])");
}

#[test]
fn a_tree_that_does_not_fit_its_record_is_refused() {
    let server = Server::start(&[]);
    for nodes in [json!([]), json!([{}, {}, {"parent": 2}]), json!([{}, {}, {}])] {
        let mut page = server.open(b"(;SZ[3];B[bb])");
        page["tree"]["nodes"] = nodes;
        assert!(server.refusal("write", json!([page])).contains("do not make a tree"));
    }
    assert!(server.refusal("tree", json!(format!("({})", ";".repeat(100_001)))).contains("limit of 100000"));
    let task = json!({"solver": "b", "stake": [], "region": [], "grade": 0, "text": ""});
    let request = json!({"game": game("go board=3", "b:B2"), "task": task, "steps": []});
    assert!(server.refusal("answer", request).contains("no stones are at stake"));
}

#[test]
fn a_damaged_game_keeps_its_text_and_hides_no_other() {
    let server = Server::start(&[]);
    let read =
        |file: &str| serde_json::from_str::<Vec<Value>>(&server.post("read", file.as_bytes()).1).unwrap();
    let (sound, damaged) = ("(;SZ[9];B[aa])\n", "(;SZ[9];B[aa];[bb])\n");
    for faults in [[true, false, false], [false, true, false], [true, true, false], [false, false, true]] {
        let file = faults.map(|is_damaged| if is_damaged { damaged } else { sound }).concat();
        let games = read(&file);
        assert_eq!(games.iter().map(|game| game["fault"].is_string()).collect::<Vec<_>>(), faults);
        let line = faults.iter().rposition(|&is_damaged| is_damaged).unwrap();
        assert!(games[line]["fault"].as_str().unwrap().starts_with(&format!("line {}:", line + 1)));
        assert_eq!(
            server.call("write", json!(games)).as_str().unwrap().replace('\n', ""),
            file.replace('\n', "")
        );
    }
    assert_eq!(read(&[sound, &damaged.repeat(500)].concat()).len(), 102);
    assert_eq!(server.post("read", damaged.repeat(2).as_bytes()).0, 400);
}

#[test]
fn a_review_that_is_hung_up_on_frees_its_engine() {
    let server = Server::start(&["--visits", "1000000000", "--memory", "64"]);
    let request = json!({"game": server.open(b"(;SZ[9];B[cc];W[gg])")}).to_string();
    let review = server.send("POST /api/review", &server.own_host(), request.as_bytes());
    server.await_searches(1);
    drop(review);
    server.await_searches(0);
    assert!(
        server.refusal("review", json!({"game": server.open(b"(;RU[multi_hexgo])")})).contains("two colours")
    );
}

#[test]
fn a_search_ends_with_a_choice_or_when_its_caller_hangs_up() {
    let request = json!({"game": game("go board=square:9", "b:C3"), "purpose": "play", "level": 10});
    assert!(Server::start(&["--visits", "8"]).call("think", request.clone())["choice"].is_string());

    let server = Server::start(&["--visits", "1000000000", "--memory", "64"]);
    let think = || server.send("POST /api/think", &server.own_host(), request.to_string().as_bytes());
    let (first, second) = (think(), think());
    server.await_searches(2);
    drop(first);
    server.await_searches(1);
    drop(second);
    server.await_searches(0);
}

#[test]
fn a_clock_is_charged_by_the_timekeeper_and_ends_a_search() {
    // This search would outlast the test, so only the clock can have ended it.
    let server = Server::start(&["--visits", "1000000000", "--memory", "64"]);
    let (game, control) = (game("go board=square:9", "b:C3"), "byoyomi 10 5 3");
    let charged = |millis: u64| json!({"game": game, "clocks": {"control": control, "left": {}, "charge": ["black", millis]}});
    let clocks = server.call("view", charged(16_000))["clocks"].take();
    assert_eq!(clocks["black"], json!([{"seconds": 5.0, "count": 2}, {"seconds": 5.0, "count": 1}]));
    assert_eq!(clocks["white"][0], json!({"seconds": 10.0, "count": 0}));
    assert!(server.refusal("view", charged(25_001)).contains("run out"));
    assert!(server.refusal("start", json!({"rules": "go", "clock": "absolute 0"})).contains("time to play"));
    for seconds in [0.3, 0.0, -1.0] {
        let clock = json!({"control": "byoyomi 0 3600 1", "left": {"seconds": seconds, "count": 1}});
        let request = json!({"game": game, "purpose": "play", "level": 10, "clock": clock});
        assert!(server.call("think", request)["choice"].is_string());
    }
}

#[test]
fn no_two_points_of_any_graph_are_drawn_without_room_for_an_edge_between() {
    let (server, mut state) = (Server::start(&[]), 1u64);
    let mut below = |bound: u64| {
        state = state * 48271 % 0x7fff_ffff;
        state % bound
    };
    let star = (1..=63).map(|leaf| (0, leaf)).collect();
    let mut random = |(points, edges)| (0..edges).map(|_| (below(points), below(points))).collect();
    let graphs: [Vec<(u64, u64)>; 5] = [(5, 9), (12, 60), (40, 50), (90, 300), (600, 2000)].map(&mut random);
    for edges in graphs.into_iter().chain([star]) {
        let edges: Vec<_> = edges.iter().filter(|(a, b)| a != b).map(|(a, b)| format!("p{a}/p{b}")).collect();
        let mut start = server.call("start", json!({"rules": format!("go board=edges:{}", edges.join(","))}));
        let places: Vec<(f64, f64)> = serde_json::from_value(start["drawing"]["points"].take()).unwrap();
        for (at, a) in places.iter().enumerate() {
            assert!(places[..at].iter().all(|b| (a.0 - b.0).hypot(a.1 - b.1) > 1.24), "{edges:?}");
        }
    }
}

#[test]
fn every_front_end_gives_the_same_count() {
    let (server, mut gtp, mut dead_stones) = (Server::start(&[]), crate::common::Gtp::start(&[]), 0);
    let kalpa =
        |arguments: &[&str]| Command::new(crate::common::KALPA).args(arguments).output().unwrap().stdout;
    let player =
        format!("'{}' --model none --visits 40 --threads 1 --seed 1 --no-resign", crate::common::KALPA);
    let more =
        ["japanese board=7 tax=none", "chinese board=7 tax=seki", "go board=cube:3"].map(str::to_owned);
    for rules in crate::common::small_games().into_iter().chain(more) {
        // The random mover names no dead stones, so the match has to judge them itself.
        let folder = tempfile::tempdir().unwrap();
        let mut arguments =
            vec!["match", "--games", "1", "--rules", &rules, "--first", &player, "--second", "random"];
        // A game that is stopped at the move limit has no result to compare.
        arguments.extend(["--move-limit", "2000", "--out", folder.path().to_str().unwrap()]);
        arguments.extend(rules.starts_with("multi").then_some(["--third", "random"]).into_iter().flatten());
        kalpa(&arguments);
        let file = folder.path().join("game-0001.sgf");
        let (path, record) = (file.to_str().unwrap(), std::fs::read(&file).expect(&rules));

        let score: Value = serde_json::from_slice(&kalpa(&["score", "--json", path])).unwrap();
        let result = score["result"].as_str().expect(&rules);
        assert_eq!(score["recorded"], result, "{rules}: the match");
        assert_eq!(gtp.run(&format!("loadsgf {path}; final_score")), result, "{rules}: GTP");

        let page = server.call("count", json!({"game": server.main_line(&record)}));
        let (winner, margin) = result.split_once('+').unwrap_or(("", ""));
        let name = page["winner"].as_str().map_or(String::new(), |name| name[..1].to_uppercase());
        assert!(name == winner && page["verdict"].as_str().unwrap().ends_with(margin), "{rules}: {page}");

        let game = kalpa::Game::from_sgf(&record).unwrap();
        let dead = kalpa::Engine::new().dead_stones(&game);
        dead_stones += dead.len();
        if let Ok(margin) = margin.parse::<f64>() {
            let colours =
                [("B", kalpa::Colour::Black), ("W", kalpa::Colour::White), ("R", kalpa::Colour::Red)];
            let colour = colours.into_iter().find(|&(initial, _)| initial == winner).unwrap().1;
            assert_eq!(game.lead(colour, &dead).unwrap(), margin, "{rules}: the library");
        }
    }
    assert!(dead_stones > 0);
}

#[test]
fn the_page_marks_the_points_that_it_counts() {
    let server = Server::start(&[]);
    // Black has to connect at B1 once White fills the dame.
    for rules in ["japanese", "japanese tax=none"] {
        let record =
            format!("(;SZ[5]KM[0]RU[{rules}]AB[ba][bb][bc][bd][ce]AW[ca][cb][cc][cd][dd][ed];B[];W[])");
        let page = server.call(
            "count",
            json!({"game": server.main_line(record.as_bytes()), "judged": {"dead": [], "seki": []}}),
        );
        for count in page["sums"].as_array().unwrap() {
            let marks = page["territory"].as_array().unwrap().iter().filter(|mark| mark[1] == count[0]);
            assert_eq!(marks.count() as f64, count[1]["total"].as_f64().unwrap(), "{rules}: {page}");
        }
    }
}
