# pkgdown's default, docs/, holds pages that are written by hand.
destination: target/site

template:
  bootstrap: 5

news:
  cran_dates: false

# tools/site.R writes the pages of the checks.
navbar:
  structure:
    left: [reference, checks, articles, news]
  components:
    checks: {text: Checks, href: checks.html}

reference:
  - title: Routines of a package
    desc: What native routines take and return, and what is wrong with them.
    contents: [inferSignatures, inferParameters, explainType, checkRoutines, fixRoutines, checks, settings, writeBaseline, installCommandLine, blindSpots, checkPackages]
  - title: Files to keep in a package
    contents: [registrationCode, routineReference]
  - title: Sharing and automating
    contents: [reportPage, writeWorkflow, expect_clean_routines]
  - title: Getting a module
    contents: [readPackage, clearCache, compileIR, parseIR, Module, clone]
  - title: Exploring IR
    contents:
      [handles, subsetting, print.Value, as.data.frame.Module, getModuleFunctions, getBlocks, getName, getAllUsers,
       getValue, demangle]
  - title: Functions and variables
    contents:
      [getReturnType, inferParamTypes, onlyReadsMemory, function-attributes, parameter-attributes, getCallingConv, getUnnamedAddr,
       linkage]
  - title: Instructions
    contents:
      [getOperands, instruction-tests, instruction-flags, getCalledFunction, getSuccessors, getCondition, blocks,
       getAlignment]
  - title: Types
    contents: [types, make-types, getType, type-kinds, getElementType, sameType, getDataLayout, string]
  - title: Metadata and debug information
    contents: [getLocation, getLine, lapplyDebugInfoTypes, debug-flags, stripDebugInfo, getMetadata]
  - title: LLVM's analyses
    contents:
      [evaluateFunction, mustExecute, DominatorTree, loopAnalysis, getHeader, getInductionVariable, getScops,
       virtualUses, stackFrame, stackUsage]
  - title: Graphs
    contents: [callGraph, plot.Function, toDot]
  - title: Building and editing
    contents:
      [Function, IRBuilder, binOp, operators, createCast, createLoad, createRet, createConstant, createGlobalVariable,
       createIf, createExtractValue, getPoison, setFlags, createAtomicRMW, createInvoke, createIndirectBr, DIBuilder,
       copyFunction, eraseFromParent, splitBasicBlock]
  - title: Optimising and emitting
    contents: [Optimize, getAssemblyCode, getTargetTriple]
  - title: Running
    contents: [run, makeNativeFunction, ExecutionEngine, getGlobalValue, llvmAddSymbol, mkCallProxy]
  - title: The package
    contents: [rllvm_error, llvmVersion, original]

articles:
  - title: Articles
    navbar: ~
    contents:
      [reading-a-contract, checking-a-package, continuous-integration, cxx, api-tables, package-builds, limits,
       exploring-ir, llvm-analyses, building-and-running, migrating, glossary]
