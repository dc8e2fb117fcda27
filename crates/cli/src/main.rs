//! The `weir` command.

mod arguments;
mod logging;
mod signals;
mod status;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use weir::{Diagnostic, Result, Runner, Script};

use crate::arguments::{Arguments, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DEMO: &str = include_str!("demo.sql");

fn main() -> ExitCode {
    weir::allow_huge_pages(false);
    let arguments = Arguments::parse();
    logging::start();
    let outcome = match arguments.command {
        Command::Run(job) => job.load().and_then(|(runner, script)| run(&runner, &script)),
        Command::Check(job) => job.load().and_then(|(runner, script)| check(&runner, &script)),
        Command::Demo { events } => run(
            &Runner::default(),
            &Script::new("demo.sql", DEMO.replace("${events}", &events.to_string())),
        ),
    };
    outcome.unwrap_or_else(|error| {
        report(&error);
        ExitCode::FAILURE
    })
}

fn run(runner: &Runner, script: &Script) -> Result<ExitCode> {
    signals::stop_on_interrupt(runner.control.clone())?;
    let _status = status::StatusLine::show(runner.control.clone());
    runner.run(script).map(|_| ExitCode::SUCCESS)
}

fn check(runner: &Runner, script: &Script) -> Result<ExitCode> {
    let findings = runner.check(script)?;
    findings.errors.iter().for_each(report);
    let mut lines = vec![];
    if let Some(state) = &findings.state {
        for (verdict, items) in [("kept", &state.kept), ("lost", &state.lost), ("new", &state.new)]
        {
            lines.extend(items.iter().map(|item| format!("{verdict:<5}{item}")));
        }
    }
    lines.push(format!("statements: {}, failing: {}", findings.statements, findings.errors.len()));
    // The exit status says it all to a reader that has gone away.
    _ = writeln!(std::io::stdout(), "{}", lines.join("\n"));
    Ok(if findings.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report(error: &Diagnostic) {
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    logging::write_line(&error.render(colour));
}
