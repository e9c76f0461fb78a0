# `make proto-go`. The plugins' versions are in make/clients.mk.
version: v2
clean: true
plugins:
  - local: .tools/clients/protoc-gen-go
    out: clients/go/gen
    opt: paths=source_relative
  - local: .tools/clients/protoc-gen-go-grpc
    out: clients/go/gen
    opt: paths=source_relative
