//! The `flitwise` program.

fn main() -> std::process::ExitCode {
    flitwise::main()
}
