//! The `hexgym` command.

fn main() -> std::process::ExitCode {
    hexgym::command_line(&hexgym::Registry::default(), std::env::args_os()).into()
}
