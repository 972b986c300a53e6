//! `hexgym completions`.

use super::{Arguments, Context};
use crate::base::Result;
use clap::CommandFactory;
use std::path::Path;

/// Print a script that makes a shell complete commands and options
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(hexgym completions bash)
  hexgym completions zsh > ~/.zfunc/_hexgym
  hexgym completions fish > ~/.config/fish/completions/hexgym.fish")]
pub(super) struct Completions {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(&self, context: &Context) -> Result<()> {
        // Use the name that the program was started by, since a program that extends hexgym is not called `hexgym`.
        let name = Path::new(&context.program).file_stem().unwrap_or_default().to_string_lossy();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), name, &mut script);
        let script = String::from_utf8_lossy(&script);
        context.print(&serde_json::json!({"script": script}), &script)
    }
}
