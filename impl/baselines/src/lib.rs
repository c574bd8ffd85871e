//! Published methods and peers, on stock tfhe and fhe with their own parameters.

mod boolean;
pub mod fhe_product;
pub mod peer;
mod shortint;
mod shortint_plan;
mod upload;

pub use boolean::Boolean;
pub use shortint::Shortint;
