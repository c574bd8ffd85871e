//! The size and the time left of a lift.

use std::time::{Duration, Instant};

use cipherlift_protocols::lifted::BYTES_PER_BYTE;
use cipherlift_protocols::sealed::Progress;

use crate::output::note;

const FIRST_ESTIMATE: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_secs(20);

pub fn reporter() -> impl FnMut(Progress) {
    let mut started: Option<Instant> = None;
    let mut next_report = FIRST_ESTIMATE;
    move |Progress { cipher, done_bits, total_bits }| match started {
        Some(start) if done_bits > 0 => {
            if start.elapsed() >= next_report && done_bits < total_bits {
                next_report = start.elapsed() + INTERVAL;
                let left = start.elapsed().as_secs_f64() * (total_bits - done_bits) as f64 / done_bits as f64;
                note(format_args!(
                    "{} of {} bytes; about {} left",
                    done_bits / 8,
                    total_bits / 8,
                    duration(left)
                ));
            }
        }
        _ => {
            // The report after the warm-up restarts the clock.
            if started.replace(Instant::now()).is_none() {
                let megabytes = (total_bits / 8) as f64 * BYTES_PER_BYTE as f64 / 1e6;
                note(format_args!("lifting {} bytes of {cipher} into {megabytes:.2} MB", total_bits / 8));
            }
        }
    }
}

fn duration(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (length, name) = units.into_iter().find(|(length, _)| seconds >= 2.0 * length).unwrap_or((1.0, "s"));
    format!("{:.0} {name}", seconds / length)
}
