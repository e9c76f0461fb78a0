.PHONY: bench-bots train-bots house-ratings

bench-bots: $(BENCH_ENV) ## measure the opponents' strength and the built-in packs' balance (ARGS=--help)
	$(RELEASE_BIN)/python -m benchmarks.bots $(ARGS)

train-bots: $(BENCH_ENV) ## train the bots' two networks by self-play, in about a CPU hour (ARGS=--help)
	OPENBLAS_NUM_THREADS=1 $(RELEASE_BIN)/python -m tools.training $(ARGS)

house-ratings: $(BENCH_ENV) ## measure the house bots for their initial ratings, in about a CPU hour (ARGS=--help)
	OPENBLAS_NUM_THREADS=1 $(RELEASE_BIN)/python tools/measure_house_bots.py $(ARGS)
