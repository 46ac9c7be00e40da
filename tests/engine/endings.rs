//! How the engine ends a game: passing, filling and resigning.

use crate::common::player;

/// Black has columns A to D and White the rest. Black is ten points behind on the board.
const FINISHED: &str = "boardsize 9; kalpa-setup black D1 D2 D3 D4 D5 D6 D7 D8 D9 B2 B4 C6 B8 \
                        white E1 E2 E3 E4 E5 E6 E7 E8 E9 H2 H5 F6 F3 G3 H8";
const NINE_STONES: &str = "D4 D10 D16 K4 K10 K16 Q4 Q10 Q16";

#[test]
fn a_decided_game_on_an_open_board_is_played_on() {
    for model in ["embedded", "none"] {
        let mut engine = player(&format!("--seed 1 --visits 200 --no-resign --model {model}"));
        for (komi, rules) in [(0.5, "chinese"), (150.5, "chinese"), (-60.5, "japanese")] {
            engine.run(&format!("kalpa-variant {rules} board=13 komi={komi}; fixed_handicap 9"));
            assert_ne!(engine.run("play w C6; play b C7; play w pass; genmove b"), "pass", "{model} {komi}");
        }
    }
}

#[test]
fn no_level_fills_its_own_territory_whoever_is_ahead() {
    for (seed, level) in
        ["level 1", "level 4", "level 7", "level 10", "rank 25k", "rank 1d"].into_iter().enumerate()
    {
        for rules in ["chinese", "japanese"] {
            let mut engine =
                player(&format!("--seed {seed} --visits 200 --no-resign --{level} --rules {rules}"));
            for komi in [-40.5, -9.5, -8.5, 0.5, 30.5] {
                let reply = engine.run(&format!("{FINISHED}; komi {komi}; play w pass; genmove b"));
                assert!(!reply.starts_with(['A', 'B', 'C']), "{level}, {rules}, komi {komi}: {reply}");
            }
        }
    }
}

#[test]
fn dead_stones_are_captured_first_where_the_count_would_let_them_live() {
    for (rules, command) in
        [("cgos", "genmove"), ("tromp_taylor", "genmove"), ("chinese", "kgs-genmove_cleanup")]
    {
        for level in [1, 10] {
            let mut engine = player(&format!("--seed 1 --visits 200 --level {level} --rules {rules}"));
            engine.run(&format!("{FINISHED} B6; komi -40.5"));
            let plays =
                (0..30).take_while(|_| engine.run(&format!("play w pass; {command} b")) != "pass").count();
            assert!(
                plays < 30 && !engine.ask("list_stones white").contains("B6"),
                "{rules}, level {level}: {plays} plays"
            );
        }
    }
}

/// The search takes the dead chain's capture for granted, so a pass can look as good as any play.
#[test]
fn a_large_dead_chain_is_captured_although_a_pass_would_win() {
    for seed in 1..=4 {
        let mut engine = player(&format!("--seed {seed} --visits 100 --level 4 --rules tromp_taylor"));
        engine.run("loadsgf tests/data/endings/large-dead-chain.sgf; komi 22.5; play w pass");
        assert_ne!(engine.ask("genmove b"), "pass", "seed {seed}");
    }
}

/// White needs a stone near M2, which changes nothing but the margin.
#[test]
fn a_defence_is_made_in_a_game_that_is_decided() {
    for komi in [-20.5, 60.5] {
        let mut engine = player("--seed 1 --visits 400 --no-resign --rules chinese");
        engine.run(&format!("loadsgf tests/data/endings/decided-defence.sgf; komi {komi}"));
        assert_ne!(engine.ask("genmove w"), "pass", "komi {komi}");
    }
}

/// Black needs a stone near H7. The network is unsure of the result after a pass, which must not hide what the stone gains.
#[test]
fn a_defence_is_made_where_the_pass_leaves_the_result_in_doubt() {
    for seed in 1..=4 {
        let mut engine = player(&format!("--seed {seed} --visits 400 --no-resign --rules chinese"));
        engine.ask("loadsgf tests/data/endings/unsettled-territory.sgf");
        assert_ne!(engine.ask("genmove b"), "pass", "seed {seed}");
    }
}

/// The network overlooks both fights.
#[test]
fn no_pass_leaves_stones_whose_fate_is_read_to_hang_on_the_next_move() {
    for (file, colour) in [("hanging-group", "w"), ("unsettled-stones", "b")] {
        for seed in 1..=3 {
            let mut engine = player(&format!("--seed {seed} --visits 400 --no-resign"));
            engine.ask(&format!("loadsgf tests/data/endings/{file}.sgf"));
            assert_ne!(engine.ask(&format!("genmove {colour}")), "pass", "{file}, seed {seed}");
        }
    }
}

#[test]
fn territory_is_made_pass_alive_where_every_stone_counts() {
    for rules in ["cgos", "tromp_taylor"] {
        let mut engine = player(&format!("--seed 1 --visits 200 --no-resign --rules {rules}"));
        engine.run(&format!("{FINISHED}; komi -20.5"));
        let plays = (0..30).take_while(|_| engine.ask("genmove b") != "pass").count();
        assert!(plays < 30 && engine.ask("kalpa-pass_alive").contains("D5"), "{rules}: {plays} plays");
    }
}

#[test]
fn a_handicap_game_is_not_resigned_however_its_stones_came() {
    let singly: String =
        NINE_STONES.split(' ').map(|point| format!("play w pass; play b {point};")).collect();
    let at_once = format!("set_position b {}", NINE_STONES.replace(' ', " b "));
    for stones in [format!("kalpa-setup black {NINE_STONES}"), at_once, singly] {
        let mut engine = player("--seed 1 --visits 12");
        engine.run(&format!("komi 0.5; {stones}"));
        for colour in ["w", "b"].repeat(20) {
            assert_ne!(engine.ask(&format!("genmove {colour}")), "resign", "{stones}");
        }
    }
}

#[test]
fn only_the_strongest_level_resigns() {
    let lost = "boardsize 7; komi 60.5; kalpa-setup black C1 C2 C3 C4 C5 B2 B4 A3 white E1 E2 E3 E4 E5 E6 E7 F2 F4 F6";
    let reply = |level: u8| {
        player(&format!("--seed 1 --visits 200 --level {level}")).run(&format!("{lost}; genmove b"))
    };
    assert_eq!(reply(10), "resign");
    assert!([1, 5, 9].into_iter().all(|level| reply(level) != "resign"));
}

#[test]
fn without_a_seed_each_game_is_a_new_one() {
    for (flags, restart) in [("--model embedded", "clear_board"), ("--model none", "boardsize 9")] {
        let mut engine = player(&format!("--visits 12 --rules chinese {flags}"));
        engine.ask("boardsize 9");
        let mut game =
            || engine.run(&format!("{restart}; {} list_stones b", "genmove b; genmove w;".repeat(12)));
        let first = game();
        assert!((0..8).any(|_| game() != first), "{flags}");
    }
}

#[test]
fn a_narrow_win_is_not_filled_away() {
    let unannounced = "bf5 wd4 bd6 wg7 be3 wh5 bf7 wd3 bg6 we4 bf4 wf3 bg3 we2 bf2 wg8 bh6 wf8 be7 we8 bd8 \
wc5 bh7 wh3 be3 wd2 bc6 wb5 bb6 wa6 ba7 wa5 bb7 wf1 bg2 wg1 bh1 we1 bh2 wf3 bg4 we5 \
be6 we3 bd5 wc4";
    for seed in 1..=5 {
        let mut engine = player(&format!("--seed {seed} --visits 400"));
        let reply = engine.run("loadsgf tests/data/endings/finished.sgf; komi 7.5; genmove w");
        assert!(!reply.ends_with(['1', '2', '3']), "seed {seed}: {reply}");
        engine.run("kalpa-variant chinese board=9 komi=24.5");
        for play in unannounced.split(' ') {
            engine.ask(&format!("play {} {}", &play[..1], &play[1..]));
        }
        assert_eq!(engine.ask("genmove b"), "pass", "seed {seed}");
    }
}

#[test]
fn eyes_are_not_filled_against_an_opponent_who_only_passes() {
    let stones = "black A5 D5 E5 A4 B4 C4 D4 E4 A3 C3 E3 A2 B2 D2 A1 B1 C1 D1 E1 white C5";
    let mut engine = player("--seed 16 --visits 24 --rank 10k");
    engine.run(&format!("kalpa-variant aga board=5; kalpa-setup {stones}"));
    assert!((0..3).any(|_| engine.run("play w pass; genmove b") == "pass"));
}

#[test]
fn a_handicap_game_saved_without_its_handicap_is_not_resigned() {
    assert_ne!(
        player("--seed 1 --visits 200").run("loadsgf tests/data/endings/nine-stones.sgf; genmove w"),
        "resign"
    );
}

#[test]
fn four_by_four_is_solved() {
    assert_eq!(player("--seed 1").run("kalpa-variant go board=4 komi=0; kalpa-solve 110"), "+2 B3 C3 B2 C2");
}
