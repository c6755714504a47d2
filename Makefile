# One Cargo build folder serves installing, testing, linting and checking.
export CARGO_TARGET_DIR ?= $(CURDIR)/target
export RLLVM_SHIM_CACHE ?= $(CARGO_TARGET_DIR)/shim

# Cargo is run by hand against the LLVM that configure wrote to src/Makevars.
configured = $(shell sed -n 's/^$(1) = //p' src/Makevars)
LLVM_MAJOR = $(call configured,LLVM_MAJOR)
CARGO = cd src/rust && LLVM_CONFIG="$(call configured,LLVM_CONFIG)" RLLVM_POLLY=$(call configured,LLVM_POLLY) \
	LLVM_SYS_$(LLVM_MAJOR)1_PREFIX="$(call configured,LLVM_PREFIX)" cargo
WORKSPACE = --workspace --locked --no-default-features --features rllvm-ir/llvm$(LLVM_MAJOR)
SOURCE_CHECKS = --manifest-path ../../tools/source-checks/Cargo.toml
CLANG_FORMAT = $(shell "$(call configured,LLVM_CONFIG)" --bindir)/clang-format
LLVM_VERSIONS = $(shell ./configure --llvm-versions)
NEWEST_R = 4.6
BUILD_DIR = $(CURDIR)/target/build
TARBALL = Rllvm_$(shell sed -n 's/^Version: //p' DESCRIPTION).tar.gz

.NOTPARALLEL:
.DELETE_ON_ERROR:
.PHONY: help demo install test test-rust test-r test-platforms build dist check check-dist lint bench valgrind \
	docs site shim-declarations clean setup setup-dev

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile | awk -F: '{ printf "make %-15s %s\n", $$1, $$2 }'

demo: install ## Install, and print the signatures of the example package
	Rscript -e 'Rllvm::inferSignatures(system.file("extdata", "runs", package = "Rllvm"))'

install: setup ## Install what is missing, then Rllvm
	R CMD INSTALL .

test: setup-dev install test-rust test-r ## Install, and run the Rust and R tests

test-rust: src/Makevars
	$(CARGO) test $(WORKSPACE)

test-r:
	NOT_CRAN=true Rscript -e 'testthat::test_dir("tests/testthat", package = "Rllvm", load_package = "installed")'

test-platforms: setup-dev ## Run the tests on the oldest LLVM, and on conda-forge's LLVM and newest Rs (needs micromamba)
	tools/test-platform.sh debian $(lastword $(LLVM_VERSIONS))
	tools/test-platform.sh conda $(firstword $(LLVM_VERSIONS))
	tools/test-platform.sh conda $(firstword $(LLVM_VERSIONS)) $(NEWEST_R)

# In the checkout, R CMD build would copy all of target/ before it read .Rbuildignore.
build: setup-dev
	tools/copy-sources.sh "$(BUILD_DIR)"
	cd "$(BUILD_DIR)" && R CMD build Rllvm

dist: inst/AUTHORS build ## Make a tarball that holds the crates, and so installs offline
	tools/vendor.sh "$(BUILD_DIR)/$(TARBALL)" $(TARBALL)

check: build ## Run R CMD check --as-cran, less the tests and the PDF manual; a warning fails it
	tools/check.sh "$(BUILD_DIR)/$(TARBALL)" --no-tests --no-manual

check-dist: dist ## Run all of R CMD check --as-cran on the tarball of dist, built from nothing (needs LaTeX)
	env -u CARGO_TARGET_DIR -u RLLVM_SHIM_CACHE -u RLLVM_PROFILE tools/check.sh "$(CURDIR)/$(TARBALL)"

lint: setup-dev src/Makevars ## Run rustfmt, clippy, clang-format, shellcheck, lintr and tools/source-checks
	$(CARGO) fmt --all --check
	$(CARGO) clippy $(WORKSPACE) --all-targets -- -D warnings
	$(CARGO) fmt $(SOURCE_CHECKS) --check
	$(CARGO) test $(SOURCE_CHECKS) --locked
	"$(CLANG_FORMAT)" --dry-run --Werror src/*.cpp src/rust/ir/shim/*.h src/rust/ir/shim/*/*
	shellcheck configure cleanup .ci/run tools/*.sh inst/sh/*.sh
	Rscript -e 'lints <- c(lintr::lint_package(), lintr::lint_dir("tools"), lintr::lint_dir("bench"))' \
		-e 'for (lint in lints) print(lint)' -e 'quit(status = length(lints) > 0)'

bench: install target/venv/ready ## Run the benchmarks, on a generated module or on PACKAGE=path
	PYTHON="$(CURDIR)/target/venv/bin/python" Rscript bench/ir.R "$(PACKAGE)"
	Rscript bench/jit.R

# Freeing the C library's memory in a child would rewind the script that R is reading.
valgrind: install ## Run the core paths under valgrind
	@tools/setup.sh --valgrind
	VALGRIND_OPTS="--error-exitcode=1 --child-silent-after-fork=yes --run-libc-freeres=no \
		--suppressions=tools/valgrind.supp" R -d valgrind --no-echo -f tools/valgrind.R

docs: setup-dev src/Makevars inst/AUTHORS ## Regenerate ?checks, R/wrappers.R, Collate, NAMESPACE, man/ and inst/AUTHORS
	export UPDATE_EXPECT=1 && $(CARGO) test --locked --package rllvm-analysis --test help
	Rscript tools/document.R

site: install ## Build the pkgdown site in target/site, with a page for each check
	@tools/setup.sh --site
	tools/copy-sources.sh "$(CURDIR)/target/site-sources"
	Rscript tools/site.R "$(CURDIR)/target/site-sources/Rllvm" "$(CURDIR)/target/site"

shim-declarations: setup-dev src/Makevars ## Regenerate src/rust/ir/src/sys.rs from the shim's header
	$(CARGO) run $(SOURCE_CHECKS) --locked

clean: ## Remove what the other targets built
	./cleanup
	rm -rf target $(TARBALL)

setup:
	@tools/setup.sh

setup-dev:
	@tools/setup.sh --dev

src/Makevars: configure src/Makevars.in
	./configure

inst/AUTHORS: src/rust/Cargo.lock tools/authors.R | setup-dev
	Rscript tools/authors.R >$@

# llvmlite is the peer that the benchmarks are measured against.
target/venv/ready:
	@tools/setup.sh --python
	python3 -m venv target/venv
	target/venv/bin/pip install --quiet llvmlite
	touch $@
