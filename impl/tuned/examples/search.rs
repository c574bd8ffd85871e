//! Prints the result of the parameter search.

use cipherlift_tuned::noise::NoiseModel;
use cipherlift_tuned::search::{cheapest, worst_log2_failure};

fn main() {
    match cheapest() {
        Some(found) => println!(
            "{found:#?}\n{:#?}\nfailure 2^{:.1}",
            NoiseModel::new(&found),
            worst_log2_failure(&found)
        ),
        None => println!("no parameters carry the promised sums"),
    }
}
