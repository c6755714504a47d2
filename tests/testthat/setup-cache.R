# Tests, and the processes that they start, use a cache that goes when they end.
withr::local_envvar(R_USER_CACHE_DIR = tempfile("cache"), RLLVM_CACHE = "true", .local_envir = teardown_env())
