# `make cluster CLUSTER_FLAGS=--help` lists what may be changed.

.PHONY: cluster

cluster: $(TOOLS_ENV) ## run PostgreSQL, two replicas and nginx here, until Ctrl-C
	@exec $(TOOLS_BIN)/python -m deploy.cluster $(CLUSTER_FLAGS)
