//! The checks. Each is one file, which holds its help, its test, its message and its fix.

mod check;
mod evidence;
mod lost;
mod mend;
mod paths;
mod refused;
mod repeats;
mod routine;
mod run;
mod shared_constants;
mod write_intent;

mod api_in_thread;
mod argument_type;
mod compiler_warning;
mod declaration_mismatch;
mod forbidden_call;
mod index_out_of_bounds;
mod leak;
mod leak_on_error;
mod length_overflow;
mod mutated_argument;
mod na_comparison;
mod non_api;
mod null_return;
mod protect_imbalance;
mod registration;
mod rng_state;
mod suppression;
mod uninitialised_result;
mod unpreserved_global;
mod unprotected_arguments;
mod unprotected_value;
mod use_after_free;
mod wrong_accessor;

pub use check::Check;
pub(crate) use run::PathChecks;

/// `suppression` stays last, since it reads the findings of the others.
pub const ALL: &[&Check] = &[
    &protect_imbalance::CHECK,
    &unprotected_value::CHECK,
    &unprotected_arguments::CHECK,
    &unpreserved_global::CHECK,
    &wrong_accessor::CHECK,
    &uninitialised_result::CHECK,
    &index_out_of_bounds::CHECK,
    &mutated_argument::CHECK,
    &null_return::CHECK,
    &leak::CHECK,
    &leak_on_error::CHECK,
    &use_after_free::CHECK,
    &rng_state::CHECK,
    &registration::CHECK,
    &argument_type::CHECK,
    &declaration_mismatch::CHECK,
    &length_overflow::CHECK,
    &na_comparison::CHECK,
    &api_in_thread::CHECK,
    &non_api::CHECK,
    &forbidden_call::CHECK,
    &compiler_warning::CHECK,
    &suppression::CHECK,
];
