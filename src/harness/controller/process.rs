//! A program together with all that it starts. The whole tree ends when we say so, or when we end.

use std::io;
use std::process::{Child, Command};

use platform::Warden;

/// A running program. Dropping it kills the tree.
pub struct ProcessTree {
    pub root: Child,
    warden: Option<Warden>,
}

impl ProcessTree {
    pub fn start(command: &mut Command) -> io::Result<ProcessTree> {
        let mut warden = Warden::new(command)?;
        let mut tree = ProcessTree { root: command.spawn()?, warden: None };
        warden.watch(&tree.root)?;
        tree.warden = Some(warden);
        Ok(tree)
    }

    pub fn kill(&mut self) {
        self.warden = None;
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
    pub struct Warden(Child);

    impl Warden {
        pub fn new(program: &mut Command) -> io::Result<Warden> {
            program.process_group(0);
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT]).process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            shell.spawn().map(Warden).map_err(|error| io::Error::other(format!("/bin/sh: {error}")))
        }

        pub fn watch(&mut self, program: &Child) -> io::Result<()> {
            self.tell(&format!("{}\n", program.id()))
        }

        fn tell(&mut self, line: &str) -> io::Result<()> {
            self.0.stdin.as_mut().map_or(Ok(()), |input| input.write_all(line.as_bytes()))
        }
    }

    impl Drop for Warden {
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
    pub struct Warden(Job);

    impl Warden {
        pub fn new(_program: &mut Command) -> io::Result<Warden> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close());
            job.map(Warden).map_err(io::Error::other)
        }

        pub fn watch(&mut self, program: &Child) -> io::Result<()> {
            self.0.assign_process(program.as_raw_handle() as isize).map_err(io::Error::other)
        }
    }
}
