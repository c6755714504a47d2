# RLLVM_SEEDS=1:500 gives a longer search.
seeds <- eval(str2lang(Sys.getenv("RLLVM_SEEDS", "2:4")))

test_that("random building, editing and optimising never ends R", {
  looks <- inspectors()
  for (seed in seeds) expect_no_faults(function(attempt) random_session(attempt, seed, 160L, looks))
})

test_that("damaged text gives an error, or a module that can be used", {
  for (seed in seeds) expect_no_faults(function(attempt) damage_session(attempt, seed, 100L, charToRaw(scene_text)))
})

test_that("damaged bitcode gives an error, or a module that can be used", {
  bytes <- writeBitcode(parseIR(scene_text))
  for (seed in seeds) expect_no_faults(function(attempt) damage_session(attempt, seed, 10L, bytes))
})
