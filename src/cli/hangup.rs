//! Ending a server whose client has gone while it had nothing to write.

/// Ends the process soon after nobody can read its standard output any more. A search that writes only when it is
/// done would otherwise go on for as long as its limits allow.
#[cfg(unix)]
pub fn exit_with_client() {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const PAUSE: std::time::Duration = std::time::Duration::from_millis(500);
    let has_gone = || {
        let output = std::io::stdout();
        let mut watched = [PollFd::new(&output, PollFlags::OUT)];
        poll(&mut watched, Some(&Timespec::default())).is_ok()
            && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
    };
    std::thread::spawn(move || {
        while !has_gone() {
            std::thread::sleep(PAUSE);
        }
        // The client's last commands, such as saving the game, get time to finish.
        std::thread::sleep(2 * PAUSE);
        std::process::exit(0);
    });
}

/// Here a closed pipe shows only at the next write.
#[cfg(not(unix))]
pub fn exit_with_client() {}
