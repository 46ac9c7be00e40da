//! `kalpa networks`, against servers on loopback.

use std::fs;

use super::home::{Home, IN_TESTS};
use super::random_file::random_file;
use super::server::{Server, redirect, response, whole};
use crate::common::KALPA;

fn network() -> Vec<u8> {
    random_file(17, 16, true)
}

/// The same length, and as sound, but with another name inside.
fn other_network() -> Vec<u8> {
    [b"R", &network()[1..]].concat()
}

#[test]
fn other_tests_have_no_data_folder_whatever_the_user_has_set() {
    let home = Home::new();
    home.install("mine.bin", &network());
    let output =
        std::process::Command::new(KALPA).arg("networks").env("KALPA_HOME", home.path("home")).output();
    let list = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(list.starts_with("There is no data folder") && !list.contains("mine"), "{IN_TESTS}: {list}");
    // This is also the one test that reads the real catalogue.
    assert!(regex::regex!(r"b10c384h6nbttflrs +38.2 MB +licence: .* recommended").is_match(&list), "{list}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_kalpa_home_they_live_in_the_user_s_data_folder() {
    let home = Home::new();
    home.write("mine.bin", &network());
    let mut install = home.command("networks install mine.bin");
    install.env_remove("KALPA_HOME").env_remove("XDG_DATA_HOME").env("HOME", home.path("user"));
    assert!(install.output().unwrap().status.success());
    assert!(home.path("user/.local/share/kalpa/networks/mine.bin").is_file());
}

#[test]
fn the_recommended_network_is_fetched_through_redirects_once_and_only_when_asked_for() {
    let (home, store) = (Home::new(), Server::start(|_| whole(&network())));
    let elsewhere = format!("{}/blob?signature=1", store.url);
    let server = Server::start(move |path| redirect(if path == "/moved" { &elsewhere } else { "/moved" }));
    let [first, second] = ["first.bin", "second.bin"].map(|name| format!("{}/{name}", server.url));
    home.list(&[(&first, &network()), (&second, &network())]);

    let list = home.succeed("networks");
    assert!(list.contains("No network is installed") && list.contains("licence: CC0"), "{list}");
    home.gtp("--visits 2").ask("genmove b");
    home.fail("--model first", "cannot load first");
    assert!(server.requests().is_empty() && !home.path("home").exists());

    assert!(home.succeed("networks install").contains("installed first"));
    assert_eq!(server.requests(), ["GET /first.bin", "GET /moved"]);
    assert_eq!(store.requests(), ["GET /blob?signature=1"]);
    assert!(fs::read(home.path("home/networks/first.bin")).unwrap() == network());
    assert!(home.succeed("networks install").contains("already") && server.requests().is_empty());

    home.write("home/networks/first.bin", &network()[..999]);
    assert!(home.succeed("networks").contains("NOT USED"));
    home.succeed("networks install first");
    assert!(!home.succeed("networks").contains("NOT USED"));

    home.succeed("networks install second");
    home.succeed("networks remove first");
    assert_eq!(home.contents(), ["second.bin"]);
    home.fail("networks remove first", "not installed");
    home.fail("networks remove ../../catalogue.json", "not installed");
    home.fail("networks install third", "first, second");
}

#[test]
fn a_failed_short_or_wrong_download_leaves_nothing_behind() {
    let (home, file) = (Home::new(), network());
    let (length, half) = (format!("200 OK\r\nContent-Length: {}", file.len()), &file[..file.len() / 2]);
    let long = [&file[..], b"more"].concat();
    // The answer, and what is said of it when the sum is known and when it is not.
    let faults = [
        (response("404 Not Found", b""), "404", "404"),
        (response("503 Busy", &file), "503", "503"),
        (Vec::new(), "cannot download", "cannot download"),
        (redirect("/listed.bin"), "redirects", "redirects"),
        (response(&length, half), "broke off", "broke off"),
        (response("200 OK\r\nTransfer-Encoding: chunked", b"fff\r\nrandom"), "broke off", "broke off"),
        (response("200 OK", half), "SHA-256", "ends too soon"),
        (whole(b"<html>Please sign in</html>"), "SHA-256", "not a KataGo network"),
        (whole(b""), "SHA-256", "not a KataGo network"),
        (response("200 OK", &long), "larger than", "data follows"),
        (response("200 OK\r\nContent-Length: 99999999999", b""), "larger than", "larger than"),
    ];
    for (answer, if_listed, if_not) in faults {
        let server = Server::start(move |_| answer.clone());
        home.list(&[(&format!("{}/listed.bin", server.url), &file)]);
        home.fail("networks install", if_listed);
        home.fail(&format!("networks install {}/unlisted.bin", server.url), if_not);
    }
    assert!(home.contents().is_empty());
}

#[test]
fn a_sound_network_with_the_wrong_sum_is_refused_and_the_old_one_stays() {
    let (home, server) = (Home::new(), Server::start(|_| whole(&other_network())));
    let url = format!("{}/listed.bin", server.url);
    home.install("listed.txt", &random_file(8, 4, false));
    home.list(&[(&url, &network())]);
    home.write("listed.bin", &other_network());
    for source in ["", "listed", &url, "listed.bin"] {
        home.fail(&format!("networks install --force {source}"), "SHA-256");
    }
    assert_eq!(home.contents(), ["listed.txt"]);
}

#[test]
fn a_download_goes_through_the_proxy_that_the_environment_names() {
    let (home, origin) = (Home::new(), Server::start(|_| whole(&other_network())));
    let is_plain = |target: &str| target.starts_with("http:");
    let proxy =
        Server::start(move |to| if is_plain(to) { whole(&network()) } else { response("403 No", b"") });
    let install = |url: &str, variable, exceptions| {
        let mut command = home.command(&format!("networks install {url}"));
        command.env(variable, &proxy.url).env("NO_PROXY", exceptions).output().unwrap().status.success()
    };
    assert!(install(&format!("{}/a.bin", origin.url), "http_proxy", ""));
    assert_eq!(proxy.requests(), [format!("GET {}/a.bin", origin.url)]);
    let host = origin.url.trim_start_matches("http://");
    assert!(!install(&format!("https://{host}/b.bin"), "HTTPS_PROXY", ""));
    assert_eq!(proxy.requests(), [format!("CONNECT {host}")]);
    assert!(origin.requests().is_empty());

    assert!(install(&format!("{}/c.bin?a=b/d", origin.url), "http_proxy", "127.0.0.1"));
    assert!(proxy.requests().is_empty());
    assert_eq!(home.contents(), ["a.bin", "c.bin"]);
}

#[test]
fn a_file_is_checked_and_named_and_replaces_another_only_by_force() {
    let home = Home::new();
    home.list(&[("nowhere:///listed.bin", &network())]);
    home.write("listed (1).bin", &network());
    home.succeed("networks install 'listed (1).bin'");
    home.write(".my net.bin", &other_network());
    home.succeed("networks install '.my net.bin'");
    assert_eq!(home.contents(), ["listed.bin", "my-net.bin"]);

    home.write("my-net.txt", &random_file(8, 4, false));
    home.fail("networks install my-net.txt", "--force");
    home.succeed("networks install my-net.txt --force");
    assert_eq!(home.contents(), ["listed.bin", "my-net.txt"]);

    home.write("none.bin", &other_network());
    home.fail("networks install none.bin", "cannot be called");
    home.fail("networks install catalogue.json", "not a KataGo network");
    home.fail("networks install home", "cannot read");
    home.write("catalogue.json", b"[]");
    home.fail("networks install", "KALPA_CATALOGUE");
}

#[test]
#[cfg(unix)]
fn a_file_that_is_linked_into_the_folder_is_neither_replaced_nor_removed() {
    let home = Home::new();
    home.install("a.bin", &network());
    home.write("b.bin", &other_network());
    for line in ["networks remove b", "networks install b.bin --force"] {
        std::os::unix::fs::symlink(home.path("a.bin"), home.path("home/networks/b.bin")).unwrap();
        home.succeed(line);
        assert!(fs::read(home.path("a.bin")).unwrap() == network());
    }
}
