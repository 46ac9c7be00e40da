//! The engine's answer to mirror Go.

use crate::common::player;

#[test]
fn a_copier_who_holds_the_centre_loses_stones() {
    const COLUMNS: &str = "ABCDEFGHJKLMN";
    for size in [9, 13] {
        let mut engine = player("--seed 1 --visits 100");
        let name = |column: usize, line: usize| format!("{}{line}", &COLUMNS[column..=column]);
        engine.run(&format!("boardsize {size}; komi 0.5; play b {}", name(size / 2, size / 2 + 1)));
        let mut has_captured = || {
            let reply = engine.run("genmove w");
            if engine.run("captures w") != "0" {
                return true;
            }
            let (column, line) = (COLUMNS.find(&reply[..1]).unwrap(), reply[1..].parse::<usize>().unwrap());
            engine.run(&format!("play b {}", name(size - 1 - column, size + 1 - line)));
            false
        };
        assert!((0..20).any(|_| has_captured()), "{size}");
    }
}
