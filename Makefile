# One Cargo build folder serves installing, testing, linting and checking.
export CARGO_TARGET_DIR ?= $(CURDIR)/target
export RLLVM_SHIM_CACHE ?= $(CARGO_TARGET_DIR)/shim

# Cargo is run by hand against the LLVM that configure wrote to src/Makevars.
configured = $(shell sed -n 's/^$(1) = //p' src/Makevars)
LLVM_MAJOR = $(call configured,LLVM_MAJOR)
CARGO = cd src/rust && LLVM_CONFIG="$(call configured,LLVM_CONFIG)" \
	LLVM_SYS_$(LLVM_MAJOR)1_PREFIX="$(call configured,LLVM_PREFIX)" cargo
WORKSPACE = --workspace --locked --no-default-features --features llvm$(LLVM_MAJOR)
CHECK_DIR = $(CURDIR)/target/check

.NOTPARALLEL:
.PHONY: help demo install test check lint docs clean setup setup-dev

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile | awk -F: '{ printf "make %-8s %s\n", $$1, $$2 }'

demo: install ## Install, and print the signatures of the example package
	Rscript -e 'Rllvm::inferSignatures(system.file("extdata", "runs", package = "Rllvm"))'

install: setup ## Install what is missing, then Rllvm
	R CMD INSTALL .

test: setup-dev install ## Install, and run the Rust and R tests
	$(CARGO) test $(WORKSPACE)
	NOT_CRAN=true Rscript -e 'testthat::test_dir("tests/testthat", package = "Rllvm", load_package = "installed")'

check: setup-dev ## Run R CMD check, less the tests; a warning fails it
	rm -rf "$(CHECK_DIR)" && mkdir -p "$(CHECK_DIR)"
	cd "$(CHECK_DIR)" && R CMD build "$(CURDIR)" && R CMD check --no-manual --no-tests Rllvm_*.tar.gz
	grep -Ex 'Status: (OK|[0-9]+ NOTEs?)' "$(CHECK_DIR)/Rllvm.Rcheck/00check.log"

lint: setup-dev src/Makevars ## Run rustfmt, clippy and lintr
	$(CARGO) fmt --all --check
	$(CARGO) clippy $(WORKSPACE) --all-targets -- -D warnings
	Rscript -e 'lints <- c(lintr::lint_package(), lintr::lint_dir("tools"), lintr::lint_dir("bench"))' \
		-e 'for (lint in lints) print(lint)' -e 'quit(status = length(lints) > 0)'

docs: setup-dev ## Regenerate R/wrappers.R, NAMESPACE and man/
	Rscript tools/document.R

clean: ## Remove what the other targets built
	./cleanup
	rm -rf target

setup:
	@tools/setup.sh

setup-dev:
	@tools/setup.sh --dev

src/Makevars: configure src/Makevars.in
	./configure
