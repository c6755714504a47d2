test_that("a control-flow graph labels its edges", {
  m <- sample_module()
  edges <- getBlockGraph(m$choose)
  expect_identical(edges$label, c("true", "false", NA, "default", "8", "9", "true", "false"))
  expect_identical(paste(edges$from, edges$to)[edges$back], "spin spin")
  expect_identical(as.data.frame(controlFlowGraph(m$choose)), edges)
  expect_identical(getBlockGraph(m$guarded, cleanNames = FALSE)$to, c("%fine", "%failed"))
  expect_identical(controlFlowGraph(m$copy.part)$nodes$name, "2")
})

test_that("a call graph counts direct and indirect calls", {
  m <- sample_module()
  graph <- callGraph(m)
  expect_identical(as.data.frame(graph), data.frame(from = c("choose", "guarded"), to = "puts", calls = 1L))
  expect_identical(graph$nodes$name[graph$nodes$indirect > 0], "choose")
  expect_identical(callGraph(m$choose)$nodes$name, c("puts", "choose"))
  expect_identical(nrow(callGraph(m, declarations = FALSE)$edges), 0L)
  expect_identical(findCalledFunctions(m$choose), "puts")
  expect_output(print(graph), "choose -> puts")
})

test_that("DOT escapes its labels", {
  m <- parseIR('define void @"a\\22];\\5CN&lt;"() { ret void }')
  expect_identical(toDot(callGraph(m))[3], '  n1 [label="a\\"];\\\\N&amp;lt;"];')
  expect_true('  n4 -> n4 [label="true", style=dashed];' %in% toDot(sample_module()$choose))
})

test_that("graphs convert to igraph", {
  skip_if_not_installed("igraph")
  f <- sample_module()$choose
  expect_identical(igraph::as_data_frame(igraph::as.igraph(f)), getBlockGraph(f))
  expect_equal(igraph::ecount(igraph::as.igraph(DominatorTree(f))), 4)
  expect_equal(igraph::vcount(igraph::as.igraph(callGraph(parseIR("@g = global i32 0")))), 0)
})
