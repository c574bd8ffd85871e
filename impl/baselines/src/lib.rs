//! Published methods and peers, on stock tfhe with its own parameters.

mod boolean;
pub mod peer;
mod shortint;
mod shortint_plan;
mod upload;

pub use boolean::Boolean;
pub use shortint::Shortint;
