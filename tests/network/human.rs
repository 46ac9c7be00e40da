//! The network that imitates people. It is a random one, so nothing here is about how they play.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::home::Home;
use super::random_file::{random_file, random_human_file};
use crate::common::Gtp;

const PROFILES: [&str; 10] = [
    "rank_20k",
    "rank_1k",
    "rank_9d",
    "preaz_5k",
    "preaz_1d",
    "rank_3k_2d",
    "preaz_7d_15k",
    "proyear_1800",
    "proyear_2020",
    "proyear_2023",
];
const OPENING: &str = "boardsize 7; play b C3; play w E4; play b D5";
/// The same, and what differs for a network: the mover, and the board's area.
const POSITIONS: [&str; 3] = [OPENING, "play w E5", "boardsize 19; play b Q16"];
const CONFIG: &str = "rules = japanese\nmaxVisits = 3\nhumanSLProfile = preaz_5k\nnnRandomize = false\n";

fn home() -> Home {
    let home = Home::new();
    home.write("human.bin", &random_human_file(8));
    home.write("human.cfg", CONFIG.as_bytes());
    home
}

fn start(home: &Home, settings: &str) -> Gtp {
    home.gtp(&format!("gtp -human-model human.bin -config human.cfg -override-config '{settings}'"))
}

/// The policy of `kata-raw-human-nn`, with a pass last and -1 for what is illegal.
fn raw_policy(kalpa: &mut Gtp) -> Vec<f64> {
    let reply = kalpa.ask("kata-raw-human-nn 0").replace("NAN", "-1");
    let words = reply.split_whitespace().skip_while(|&word| word != "policy");
    words.take_while(|&word| word != "whiteOwnership").flat_map(str::parse).collect()
}

fn point_name(at: usize) -> String {
    format!("{}{}", &"ABCDEFG"[at % 7..][..1], 7 - at / 7)
}

#[test]
fn the_stored_file_is_the_generated_one() {
    assert!(std::fs::read("tests/data/random-human.bin").unwrap() == random_human_file(8));
}

#[test]
fn each_profile_has_a_policy_of_its_own_in_both_protocols() {
    let home = home();
    let query = |profile| {
        let settings = json!({"humanSLProfile": profile, "ignorePreRootHistory": false});
        let moves = [["B", "C3"], ["W", "E4"], ["B", "D5"]];
        json!({"boardXSize": 7, "boardYSize": 7, "rules": "japanese", "komi": 6.5, "moves": moves,
            "includePolicy": true, "overrideSettings": settings})
    };
    let replies =
        home.analyse("-human-model human.bin -override-config nnRandomize=false", &PROFILES.map(query));
    let (mut kalpa, mut seen) = (start(&home, ""), Vec::new());
    kalpa.run(OPENING);
    for (profile, reply) in PROFILES.iter().zip(replies) {
        kalpa.ask(&format!("kata-set-param humanSLProfile {profile}"));
        assert_eq!(kalpa.ask("kata-get-param humanSLProfile"), *profile);
        let raw = raw_policy(&mut kalpa);
        let policy: Vec<f64> = serde_json::from_value(reply["humanPolicy"].clone()).unwrap();
        assert!(
            policy.len() == 50 && raw.iter().zip(&policy).all(|(a, b)| (a - b).abs() < 1e-5),
            "{profile}"
        );
        let best = &reply["moveInfos"][0];
        let at = (0..49).position(|at| best["move"] == point_name(at)).unwrap();
        assert!(best["humanPrior"] == policy[at] && reply["rootInfo"]["humanWinrate"].is_number());
        assert!(!seen.contains(&raw), "{profile}");
        seen.push(raw);
    }
    for wrong in ["rank_21k", "rank_10d", "rank_5k_", "rank_1k_2k_3k", "proyear_2024", "5k"] {
        assert!(kalpa.refusal(&format!("kata-set-param humanSLProfile {wrong}")).contains("rank_20k"));
    }
}

#[test]
fn play_follows_the_human_policy_as_far_as_the_settings_say() {
    let home = home();
    let plays = |settings: &str| -> Vec<String> {
        let mut kalpa = start(&home, settings);
        kalpa.run(OPENING);
        // The seed depends on the position, so each play is from another.
        let play = |_| {
            let policy = raw_policy(&mut kalpa);
            let likeliest = point_name((0..49).max_by(|&a, &b| policy[a].total_cmp(&policy[b])).unwrap());
            let (mover, other) = (kalpa.ask("kalpa-to_move"), kalpa.ask("kalpa-legal_moves"));
            let play = kalpa.run(&format!("clear_cache; genmove {mover}"));
            kalpa.run(&format!("undo; play {mover} {}", other.split_whitespace().next().unwrap()));
            if play == likeliest { "likeliest".to_owned() } else { play }
        };
        (0..6).map(play).collect()
    };
    let cold = "humanSLChosenMoveProp=1,chosenMoveTemperatureEarly=0,chosenMoveTemperature=0";
    assert_eq!(plays(cold), ["likeliest"; 6]);
    let (sampled, searched) = (plays(&format!("{cold},chosenMoveTemperatureOnlyBelowProb=0")), plays(""));
    assert!(sampled != ["likeliest"; 6] && searched != ["likeliest"; 6] && sampled != searched);
    assert_ne!(plays(&format!("{cold},humanSLChosenMovePiklLambda=0,maxVisits=30")), ["likeliest"; 6]);
}

#[test]
fn a_profile_needs_a_human_network_which_may_be_an_installed_one() {
    let home = home();
    home.write("plain.bin", &random_file(15, 8, true));
    home.fail("gtp -config human.cfg", "no human network");
    home.fail("gtp -config human.cfg -human-model plain.bin", "not a network that imitates people");
    home.fail("gtp -model human.bin", "-human-model");
    let mut kalpa = home.gtp("gtp -human-model missing.bin");
    assert!(kalpa.refusal("kata-set-param humanSLProfile rank_5k").contains("missing.bin"));

    home.succeed("networks install human.bin");
    let mut kalpa = home.gtp("gtp -config human.cfg -model plain.bin");
    assert_eq!(raw_policy(&mut kalpa), raw_policy(&mut start(&home, "")));
    let models: Value = serde_json::from_str(&home.gtp("gtp").ask("kata-get-models")).unwrap();
    assert_eq!([0, 1].map(|at| models[at]["usesHumanSLProfile"].as_bool()), [Some(false), Some(true)]);
    assert!(home.gtp("gtp").refusal("kata-raw-human-nn 0").contains("not set"));
}

#[test]
fn a_rank_is_played_by_an_installed_human_network_that_knows_it() {
    let home = home();
    let game = |flags: &str, clock: &str| {
        let mut kalpa = home.gtp(&format!("--threads 1 --seed 1 --visits 1 {flags}"));
        (0..3).map(|_| kalpa.run(&format!("{clock} genmove b; genmove w"))).collect::<Vec<_>>()
    };
    let games = || {
        let flags = [
            "--rank 20k",
            "--rank 3d",
            "--rank 21k",
            "--rank 5k --model embedded",
            "--rank 5k --rules hexgo",
        ];
        [flags.map(|flags| game(flags, "")).to_vec(), vec![game("--rank 5k", "time_settings 0 3 1;")]]
            .concat()
    };
    let before = games();
    home.succeed("networks install human.bin");
    let changed: Vec<_> = before.iter().zip(games()).map(|(before, after)| *before != after).collect();
    assert_eq!(changed, [true, true, false, false, false, false]);
}

#[test]
fn the_search_can_be_led_to_the_plays_that_people_like() {
    let home = home();
    let is_favourite_searched = |share: f64| {
        let query = json!({"boardXSize": 19, "boardYSize": 19, "rules": "japanese", "komi": 6.5, "maxVisits": 40,
            "moves": [["B", "C4"], ["W", "Q17"]], "includePolicy": true, "overrideSettings": {"humanSLProfile": "rank_5k",
            "ignorePreRootHistory": false, "humanSLRootExploreProbWeightless": share, "humanSLCpuctPermanent": 100}});
        let reply = &home.analyse("-human-model human.bin -override-config nnRandomize=false", &[query])[0];
        let policy: Vec<f64> = serde_json::from_value(reply["humanPolicy"].clone()).unwrap();
        let most = policy[..361].iter().copied().fold(0.0, f64::max);
        let plays = reply["moveInfos"].as_array().unwrap();
        plays.iter().any(|play| play["humanPrior"] == most && play["visits"].as_u64() > Some(0))
    };
    assert_eq!([0.0, 0.5].map(is_favourite_searched), [false, true]);
}

#[test]
fn a_setting_that_cannot_be_honoured_is_refused_by_name() {
    let home = home();
    let settings = [
        "PlaExploreProbWeightless",
        "PlaExploreProbWeightful",
        "OppExploreProbWeightless",
        "OppExploreProbWeightful",
    ];
    for (name, taken, refused) in settings.map(|name| (name, "0.0", "0.5")).into_iter().chain([(
        "ChosenMoveIgnorePass",
        "true",
        "false",
    )]) {
        start(&home, &format!("humanSL{name}={taken}")).ask("name");
        home.fail(&format!("gtp -override-config humanSL{name}={refused}"), name);
    }
}

#[test]
fn a_move_is_held_back_as_long_as_the_settings_and_the_clock_allow() {
    let home = home();
    let (mut kalpa, began) = (start(&home, "delayMoveScale=10000,delayMoveMax=0.4"), Instant::now());
    kalpa.run("boardsize 7; genmove b");
    assert!(began.elapsed() >= Duration::from_millis(400));
    kalpa.run("kata-set-param delayMoveMax 60; time_settings 0 1 1; genmove w");
    assert!(began.elapsed() < Duration::from_secs(60));
}

#[test]
#[ignore = "it needs KataGo's program, in KALPA_KATAGO"]
fn human_outputs_agree_with_katago_s() {
    let home = home();
    let arguments = "gtp -human-model human.bin -config human.cfg";
    let needed = "numSearchThreads=1,logAllGTPCommunication=false,logSearchInfo=false,logToStderr=false";
    let mut katago = Command::new(std::env::var_os("KALPA_KATAGO").unwrap());
    katago.current_dir(home.path("")).args(arguments.split(' ')).args([
        "-model",
        "human.bin",
        "-override-config",
        needed,
    ]);
    let mut engines =
        [Gtp::spawn(home.command(arguments).env("KALPA_KERNELS", "fp32")), Gtp::spawn(&mut katago)];
    let mut largest = 0f64;
    for (position, symmetry) in POSITIONS.iter().zip([0, 5, 3]) {
        engines.iter_mut().for_each(|engine| drop(engine.run(&format!("{position}; komi 6.5"))));
        for profile in PROFILES {
            let ask = format!("kata-set-param humanSLProfile {profile}; kata-raw-human-nn {symmetry}");
            let [ours, theirs] = engines.each_mut().map(|engine| engine.run(&ask));
            assert_eq!(ours.split_whitespace().count(), theirs.split_whitespace().count());
            for (a, b) in ours.split_whitespace().zip(theirs.split_whitespace()).filter(|(a, b)| a != b) {
                let [x, y] = [a, b].map(|word| word.parse::<f64>().unwrap());
                // Scores are large, and have only three decimals.
                if a.split('.').nth(1).unwrap().len() == 3 {
                    assert!((x - y).abs() < 0.002 + 1e-4 * y.abs(), "{position}, {profile}: {a} for {b}");
                } else {
                    assert!((x - y).abs() < 1e-4, "{position}, {profile}: {a} for {b}");
                    largest = largest.max((x - y).abs());
                }
            }
        }
    }
    println!("the largest difference in a probability or an ownership is {largest:.7}");
}
