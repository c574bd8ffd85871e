//! The size and the time left of long jobs.

use std::time::{Duration, Instant};

use cipherlift_protocols::lifted::BYTES_PER_BYTE;
use cipherlift_protocols::sealed::Progress;

use crate::output::note;

const FIRST_ESTIMATE: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_secs(20);

/// Hears the steps done and their number. A report of none done restarts its clock.
pub fn step_reporter(unit: &'static str) -> impl FnMut(usize, usize) {
    let (mut start, mut next_report) = (Instant::now(), FIRST_ESTIMATE);
    move |done, total| {
        if done == 0 {
            start = Instant::now();
        } else if done < total && start.elapsed() >= next_report {
            next_report = start.elapsed() + INTERVAL;
            let left = start.elapsed().as_secs_f64() * (total - done) as f64 / done as f64;
            note(format_args!("{done} of {total} {unit}; about {} left", duration(left)));
        }
    }
}

pub fn lift_reporter() -> impl FnMut(Progress) {
    let (mut report, mut is_first) = (step_reporter("bytes"), true);
    move |Progress { cipher, done_bits, total_bits }| {
        let total = (total_bits / 8) as usize;
        if std::mem::take(&mut is_first) {
            note(format_args!(
                "lifting {total} bytes of {cipher} into {:.2} MB",
                (total * BYTES_PER_BYTE) as f64 / 1e6
            ));
        }
        report((done_bits / 8) as usize, total);
    }
}

pub fn duration(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (length, name) = units.into_iter().find(|(length, _)| seconds >= 2.0 * length).unwrap_or((1.0, "s"));
    format!("{:.0} {name}", (seconds / length).ceil())
}
