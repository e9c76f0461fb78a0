FUZZ_ROUNDS ?= $(or $(DIKTAT_FUZZ_ROUNDS),5000)

.PHONY: fuzz
fuzz: $(ENV) ## feed the parsers and the RPCs far more bad input than `make test` does
	DIKTAT_FUZZ_ROUNDS=$(FUZZ_ROUNDS) $(BIN)/pytest -q -m fuzz -n auto --timeout 0
