//! `--program NAME=COMMAND`: the only way that an outside program comes to run.

use crate::base::{Error, Registry, Result};
use hexgym_minds::Program;
use std::sync::Arc;
use std::time::Duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Outside minds")]
pub(super) struct Programs {
    /// Make a shell command the mind called NAME; it speaks JSON lines
    #[arg(long, global = true, value_name = "NAME=COMMAND")]
    program: Vec<String>,
    /// How long such a mind may take to answer
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 10.0)]
    program_timeout: f64,
}

impl Programs {
    /// A copy of `registry` with these programs added as minds.
    pub fn added_to(&self, registry: &Registry) -> Result<Registry> {
        let patience =
            Duration::try_from_secs_f64(self.program_timeout).ok().filter(|patience| !patience.is_zero());
        let patience =
            patience.ok_or_else(|| Error::input("--program-timeout must be a number of seconds above 0"))?;
        let mut registry = registry.clone();
        for given in &self.program {
            let is_name = |name: &str| {
                !name.is_empty() && name.chars().all(|sign| sign.is_alphanumeric() || "_-".contains(sign))
            };
            let Some((name, command)) =
                given.split_once('=').filter(|(name, command)| is_name(name) && !command.trim().is_empty())
            else {
                return Err(Error::input(format!(
                    "--program takes NAME=COMMAND, as in bot='python3 bot.py', not `{given}`"
                )));
            };
            if ["self", "league"].contains(&name)
                || registry.minds.list().any(|(usage, _)| usage.split(':').next() == Some(name))
            {
                return Err(Error::input(format!("--program: the name `{name}` is taken")));
            }
            let program = Program::new(name, command, patience);
            registry.add_outside_mind(name, command, crate::base::identity::of_program(command), move |_| {
                Ok(Arc::new(program.clone()))
            });
        }
        Ok(registry)
    }

    /// The command-line arguments that give another command the same outside minds.
    pub fn arguments(&self) -> Vec<String> {
        let timeout = self.program.first().map(|_| format!("--program-timeout={}", self.program_timeout));
        self.program.iter().map(|given| format!("--program={given}")).chain(timeout).collect()
    }
}
