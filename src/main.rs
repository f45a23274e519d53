fn main() -> std::process::ExitCode {
    session_ledger::cli::main()
}
