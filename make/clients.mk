# The TypeScript, Go and Java clients, the contract's reference, and what is released.
# The clients need node, go, java and mvn, which fetch the rest at pinned versions.

.PHONY: proto-typescript proto-go proto-reference
.PHONY: lint-clients lint-typescript lint-go lint-java format-clients
.PHONY: dist dist-python dist-typescript dist-go dist-java

PROTOC_GEN_GO := v1.36.12
PROTOC_GEN_GO_GRPC := v1.6.2
STATICCHECK := v0.8.2

CLIENT_TOOLS := .tools/clients
TS_DEPS := clients/typescript/node_modules/.package-lock.json
GO_INSTALL := GOBIN="$(abspath $(CLIENT_TOOLS))" go install
MVN := mvn --batch-mode --quiet
GENERATE := $(BIN)/buf generate --template

$(TS_DEPS): clients/typescript/package-lock.json
	cd clients/typescript && npm ci --ignore-scripts
	touch $@

$(CLIENT_TOOLS)/protoc-gen-go: make/clients.mk
	$(GO_INSTALL) google.golang.org/protobuf/cmd/protoc-gen-go@$(PROTOC_GEN_GO)
	touch $@

$(CLIENT_TOOLS)/protoc-gen-go-grpc: make/clients.mk
	$(GO_INSTALL) google.golang.org/grpc/cmd/protoc-gen-go-grpc@$(PROTOC_GEN_GO_GRPC)
	touch $@

$(CLIENT_TOOLS)/staticcheck: make/clients.mk
	$(GO_INSTALL) honnef.co/go/tools/cmd/staticcheck@$(STATICCHECK)
	touch $@

# Maven generates the Java stubs in each build.
proto: proto-typescript proto-go proto-reference

proto-typescript: $(ENV) $(TS_DEPS)
	$(GENERATE) buf.gen.typescript.yaml
	cd clients/typescript/src/gen && ls diktat/v1/*.ts | LC_ALL=C sort \
		| sed 's|\(.*\)\.ts|export * from "./\1.js";|' > index.ts

proto-go: $(ENV) $(CLIENT_TOOLS)/protoc-gen-go $(CLIENT_TOOLS)/protoc-gen-go-grpc
	$(GENERATE) buf.gen.go.yaml

proto-reference: $(ENV)
	$(BIN)/python proto/reference.py docs/reference.md

lint: lint-clients

lint-clients: lint-typescript lint-go lint-java ## check the TypeScript, Go and Java clients

lint-typescript: $(TS_DEPS)
	cd clients/typescript && npm run --silent lint

lint-go: $(CLIENT_TOOLS)/staticcheck
	cd clients/go && unformatted=$$(gofmt -d .) && test -z "$$unformatted" || { echo "$$unformatted"; exit 1; }
	cd clients/go && go mod tidy -diff && go vet ./... && "$(abspath $<)" ./...

lint-java:
	mvn --batch-mode --no-transfer-progress --file clients/java spotless:check checkstyle:check

format-clients: $(TS_DEPS) ## format the TypeScript, Go and Java clients
	cd clients/typescript && npm run --silent format
	gofmt -w clients/go
	$(MVN) --file clients/java spotless:apply

dist: dist-python dist-typescript dist-go dist-java ## build every package into dist/

dist-python: $(TOOLS_ENV)
	$(TOOLS_BIN)/python -m build --outdir dist

dist-typescript: $(TS_DEPS)
	mkdir -p dist
	rm -rf clients/typescript/dist
	cd clients/typescript && npm pack --loglevel warn --pack-destination ../../dist

dist-go:
	$(PYTHON) tools/go_proxy.py dist/go

dist-java:
	mkdir -p dist
	rm -rf clients/java/target
	$(MVN) --file clients/java package
	cp clients/java/target/diktat-client-*.jar dist
