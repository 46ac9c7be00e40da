//! A program together with all that it starts. The whole process tree is killed on request, or when kalpa exits.

use std::io;
use std::process::{Child, Command};

use platform::Watchdog;

/// A running program. Dropping it kills the tree.
pub struct ProcessTree {
    pub root: Child,
    watchdog: Option<Watchdog>,
}

impl ProcessTree {
    pub fn start(command: &mut Command) -> io::Result<ProcessTree> {
        let mut watchdog = Watchdog::new(command)?;
        let mut tree = ProcessTree { root: command.spawn()?, watchdog: None };
        watchdog.watch(&tree.root)?;
        tree.watchdog = Some(watchdog);
        Ok(tree)
    }

    pub fn kill(&mut self) {
        self.watchdog = None;
        // Both fail only if the process has gone already.
        let _ = self.root.kill();
        let _ = self.root.wait();
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(unix)]
mod platform {
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// Reads the number of a process group, and kills the group at the next line or the end of input.
    const SCRIPT: &str = r#"read -r group && [ "$group" ] && { read -r _; kill -s KILL -- "-$group"; }"#;

    /// A shell, outside the program's process group and ours, whose input closes however we die.
    ///
    /// Signal handlers could not do its work: none runs on SIGKILL, and one for SIGHUP would defeat `nohup`.
    pub struct Watchdog(Child);

    impl Watchdog {
        pub fn new(program: &mut Command) -> io::Result<Watchdog> {
            program.process_group(0);
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT]).process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            shell.spawn().map(Watchdog).map_err(|error| io::Error::other(format!("/bin/sh: {error}")))
        }

        pub fn watch(&mut self, program: &Child) -> io::Result<()> {
            self.tell(&format!("{}\n", program.id()))
        }

        fn tell(&mut self, line: &str) -> io::Result<()> {
            self.0.stdin.as_mut().map_or(Ok(()), |input| input.write_all(line.as_bytes()))
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            // Closing is not enough: on macOS a program that started at the same moment may share the pipe.
            let _ = self.tell("\n");
            let _ = self.0.wait();
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::process::{Child, Command};

    use win32job::{ExtendedLimitInfo, Job};

    /// A job, whose processes Windows ends when our handle to it closes.
    pub struct Watchdog(Job);

    impl Watchdog {
        pub fn new(_program: &mut Command) -> io::Result<Watchdog> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close());
            job.map(Watchdog).map_err(io::Error::other)
        }

        pub fn watch(&mut self, program: &Child) -> io::Result<()> {
            self.0.assign_process(program.as_raw_handle() as isize).map_err(io::Error::other)
        }
    }
}
