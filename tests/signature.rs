//! The searches' fingerprints. Moving code keeps them. A change of strength alters them, and quotes a match.

use assert_cmd::Command;

fn signature(model: &str) -> String {
    let mut kalpa = Command::new(env!("CARGO_BIN_EXE_kalpa"));
    kalpa.args(["bench", "search", "--seconds", "0", "--rules", "chinese board=9", "--model", model]);
    // These kernels give the same bits on every processor.
    let text = String::from_utf8(kalpa.env("KALPA_KERNELS", "portable").output().unwrap().stdout).unwrap();
    assert!(text.lines().last().unwrap().starts_with("per_second "));
    text.lines().find_map(|line| line.strip_prefix("signature ")).unwrap().to_owned()
}

#[test]
fn the_search_by_playouts_is_unchanged() {
    assert_eq!(signature("none"), "32ed56e4c71c5d56");
}

#[test]
fn the_search_by_the_built_in_network_is_unchanged() {
    assert_eq!(signature("embedded"), "70c66669e8d09380");
}
