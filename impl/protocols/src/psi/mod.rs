//! Threshold private set intersection that is exact: each party learns which of its own items at
//! least T parties hold, and nothing more.
//!
//! The parties share one secret key and follow the protocol. The server never holds that key and
//! colludes with none of them. Uploads and replies must travel privately, since any party could
//! decrypt them.

mod estimate;
mod frames;
mod keys;
mod plan;
mod roles;

pub use estimate::Estimate;
pub use keys::{PartyKey, ServerKey, generate, save};
pub use plan::{MAX_ITEMS, MAX_PARTIES, Plan};
pub use roles::{evaluate, reveal, run, seal};
