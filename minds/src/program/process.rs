//! A child process that answers each request line with a reply line. It is killed when it is dropped.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

const LONGEST_REPLY: u64 = 1 << 16;
/// How long a program has to finish by itself once its input has closed.
const GRACE: Duration = Duration::from_millis(500);
/// The same for a program that learns, which may have a large model to save.
const GRACE_TO_SAVE: Duration = Duration::from_secs(60);

/// A line for the program, and whether it must be answered.
type Line = (String, bool);

pub(super) struct Process {
    child: Child,
    /// On Unix, a helper process that leads the program's process group and kills the whole group when its own
    /// input closes. The system closes that input however hexgym exits, so neither the program nor its children
    /// outlive hexgym.
    guard: Option<Child>,
    /// Sends requests to a thread that does the I/O, so that the timeout covers a blocked write as well as a
    /// blocked read.
    requests: Option<Sender<Line>>,
    replies: Receiver<io::Result<String>>,
    /// For each mind id handed out so far, whether it is still in use.
    numbers: Vec<bool>,
    /// Whether the program has asked for rewards and for the end of each episode.
    pub learns: bool,
}

impl Process {
    pub fn start(command: &str) -> io::Result<Self> {
        let (mut shell, guard) = shell(command)?;
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are pipes");
        let ((requests, asked), (answered, replies)) = (channel(), channel());
        std::thread::Builder::new()
            .spawn(move || converse(input, BufReader::new(output), &asked, &answered))?;
        Ok(Self { child, guard, requests: Some(requests), replies, numbers: Vec::new(), learns: false })
    }

    /// Sends `request` and waits for the reply. An error message is worded to follow the program's name.
    pub fn ask(&mut self, request: String, patience: Duration) -> Result<String, String> {
        self.requests.iter().for_each(|requests| _ = requests.send((request.clone(), true)));
        let reply = self.replies.recv_timeout(patience);
        // A program that hangs will not save anything, so it is not waited for at the end.
        self.learns &= reply.is_ok();
        match reply {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                Err(format!("answered nonsense: {cause}"))
            }
            Err(RecvTimeoutError::Timeout) => {
                Err(format!("did not answer within {patience:?}; does it flush each line?"))
            }
            _ => Err(self.wait(GRACE).map_or("closed its input or output".to_owned(), |status| {
                format!("ended before it answered ({status})")
            })),
        }
    }

    /// Sends a line that takes no reply.
    pub fn tell(&mut self, line: String) {
        self.requests.iter().for_each(|requests| _ = requests.send((line.clone(), false)));
    }

    pub fn take_number(&mut self) -> usize {
        let number = self.numbers.iter().position(|taken| !taken).unwrap_or(self.numbers.len());
        self.numbers.resize(self.numbers.len().max(number + 1), true);
        self.numbers[number] = true;
        number
    }

    pub fn return_number(&mut self, number: usize) {
        self.numbers[number] = false;
    }

    fn wait(&mut self, grace: Duration) -> Option<std::process::ExitStatus> {
        let started = Instant::now();
        while started.elapsed() < grace && matches!(self.child.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.child.try_wait().ok()?
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.requests = None;
        self.wait(if self.learns { GRACE_TO_SAVE } else { GRACE });
        // `wait` closes the guard's input first, which makes the guard kill the process group.
        self.guard.iter_mut().for_each(|guard| _ = guard.wait());
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Builds the shell command that runs `command`, and starts the guard of its process group.
#[cfg(unix)]
fn shell(command: &str) -> io::Result<(Command, Option<Child>)> {
    use std::os::unix::process::CommandExt;
    let mut guard = Command::new("sh");
    guard
        .args(["-c", "read -r line; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let (guard, mut shell) = (guard.process_group(0).spawn()?, Command::new("sh"));
    shell.args(["-c", command]).process_group(guard.id() as i32);
    Ok((shell, Some(guard)))
}

#[cfg(windows)]
fn shell(command: &str) -> io::Result<(Command, Option<Child>)> {
    use std::os::windows::process::CommandExt;
    // `cmd` does not undo the usual escapes of an argument. With /S it strips the outer quotes and nothing else.
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{command}\""));
    Ok((shell, None))
}

#[cfg(not(any(unix, windows)))]
fn shell(_command: &str) -> io::Result<(Command, Option<Child>)> {
    Err(io::ErrorKind::Unsupported.into())
}

fn converse(
    mut input: ChildStdin,
    mut output: BufReader<ChildStdout>,
    asked: &Receiver<Line>,
    answered: &Sender<io::Result<String>>,
) {
    let mut read_reply = || {
        let (mut reply, nonsense) =
            (String::new(), |cause: String| Err(io::Error::new(io::ErrorKind::InvalidData, cause)));
        match output.by_ref().take(LONGEST_REPLY).read_line(&mut reply)? as u64 {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            LONGEST_REPLY => nonsense(format!("a line of {LONGEST_REPLY} bytes or more")),
            _ if !output.buffer().is_empty() => nonsense(format!(
                "more than one line, starting {:?}",
                reply.trim_end().chars().take(80).collect::<String>()
            )),
            _ => Ok(reply),
        }
    };
    for (line, takes_reply) in asked {
        // A write error is ignored, because a program that has exited may still have written why.
        _ = input.write_all(line.as_bytes());
        if takes_reply {
            _ = answered.send(read_reply());
        }
    }
}
