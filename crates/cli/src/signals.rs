use std::sync::Arc;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use weir::{Control, Diagnostic, Result};

/// A terminal and a wrapper such as `timeout` may each pass on the same request.
const ECHO_TIME: Duration = Duration::from_millis(500);

/// Ctrl-C and SIGTERM stop the job at a checkpoint. Asked again, the process ends at once, which
/// loses no more than a crash does.
pub fn stop_on_interrupt(control: Arc<Control>) -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(Diagnostic::internal)?;
    std::thread::spawn(move || {
        let mut first = None;
        for signal in signals.forever() {
            if first.get_or_insert_with(Instant::now).elapsed() > ECHO_TIME {
                std::process::exit(128 + signal);
            }
            control.stop();
        }
    });
    Ok(())
}
