SOAK ?= full

.PHONY: soak
soak: $(ENV) $(RELEASE_ENV) ## kill, flood and starve a real server for minutes (SOAK=quick, ARGS=--help)
	$(BIN)/python -m tools.soak --size $(SOAK) --diktat $(RELEASE_BIN)/diktat $(ARGS)
