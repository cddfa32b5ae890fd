fn main() -> std::process::ExitCode {
    tfuplift::cli::main()
}
