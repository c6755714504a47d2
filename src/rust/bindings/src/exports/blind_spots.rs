//! The columns of `blindSpots()`.

use extendr_api::Robj;
use rllvm_analysis::report::BlindSpot;
use rllvm_ir::Result;

use crate::boundary::to_r::{named_list, strings};
use crate::exports::analysis::{Request, place_columns};

fn blind_spots(request: Request) -> Result<Robj> {
    let results = &request.analysis.results;
    let is_asked_about = |name: &str| request.entries.iter().any(|entry| results.routine(entry) == name);
    let spots = results.blind_spots(|name| !request.is_for_function || is_asked_about(name));
    let text = |cell: fn(&BlindSpot) -> &str| strings(spots.iter().map(|spot| Some(cell(spot))));
    let [file, line] = place_columns(spots.iter().map(|spot| spot.span.as_ref()));
    let (reasons, explanations) = (text(|spot| spot.reason), text(|spot| spot.explanation));
    Ok(named_list([
        ("routine", text(|spot| &spot.routine)),
        file,
        line,
        ("reason", reasons),
        ("explanation", explanations),
    ]))
}

export! {
    mod blind_spots;
    blind_spots(request);
}
