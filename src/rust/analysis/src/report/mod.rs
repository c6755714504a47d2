//! Turns summaries into answers for users.

mod blind_spots;
mod explanation;
mod parameters;
mod r_calls;
mod reference;
mod registration_code;
mod signature;

pub use blind_spots::BlindSpot;
pub use parameters::Parameter;
pub use registration_code::RegistrationCode;
pub use signature::{Alternative, Signature};
