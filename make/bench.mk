# The benchmarks measure the compiled wheel. docs/performance.md has their method.

BENCH_ENV := .venv-release/.installed-bench

.PHONY: bench bench-engine bench-server

bench: ## print every speed figure beside its baseline, in about 40 minutes
	@$(MAKE) --keep-going bench-engine bench-server

bench-engine: $(BENCH_ENV)
	$(RELEASE_BIN)/python benchmarks/engine.py

# PARTS names some of: throughput memory live lobby stored disk ladder resume greedy postgres workers.
bench-server: $(BENCH_ENV)
	$(RELEASE_BIN)/python -m benchmarks.server $(PARTS)

$(BENCH_ENV): $(RELEASE_ENV)
	$(RELEASE_BIN)/python $(PIP_INSTALL) --group bench
	@touch $@
