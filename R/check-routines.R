#' Check how native code uses R's C API
#'
#' @inheritParams inferSignatures
#' @return A data frame with a row for each finding.
#' @family routines
#' @export
checkRoutines <- function(x) {
  request <- analysis_request(x)
  found <- rs_findings(request)
  reader <- source_reader(request$facts)
  found$findings$steps <- lapply(found$findings$steps, function(steps) list2DF(with_code(steps, reader)))
  structure(report_frame(found$findings, "rllvm_findings"), notAnalysed = list2DF(found$gaps))
}
