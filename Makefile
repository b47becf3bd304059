PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null || echo v0.1.0-$$(git rev-parse --short HEAD 2>/dev/null || echo source))
BUILD    = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
NFPM     = go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.49.1
PEERS   ?= $(CURDIR)/build/peers
FUZZTIME ?= 5m
SEEDS   ?= 1 2

export AWS_EC2_METADATA_DISABLED = true

.PHONY: pqfs demo test race lint prove stress fuzz mutate bench-tools bench floors scaling forecasts pgo share install package clean

pqfs:
	$(BUILD) -o pqfs ./cmd/pqfs

demo: pqfs
	@scripts/demo.sh

test:
	go test ./...

# The race detector needs cgo, and so a C compiler. pqfs itself needs neither.
# By default it waits a second at the end of each package, for goroutines that are still running.
race:
	GORACE="atexit_sleep_ms=50 $$GORACE" go test -race -timeout 30m ./...

lint:
	golangci-lint run
	go vet ./...
	GOOS=darwin go vet ./...
	GOARCH=s390x go build ./decode/base/buffer 2>&1 | grep -q LittleEndian
	ruff check scripts
	mypy scripts

stress:
	go test -race -count 1 -timeout 30m -run TestStress ./cmd/pqfs -stress 1m

fuzz:
	@grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' decode nodes | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x "./$${file%/*}" || exit 1; done

# CORPUS may name more folders of Parquet files.
mutate: pqfs
	python3 scripts/mutate.py ./pqfs testdata $(CORPUS)

$(PEERS):
	micromamba create -y -q -p $@ -c conda-forge python=3.13 pyarrow polars fastparquet numpy pandas \
		python-duckdb duckdb-cli pyspark openjdk=17 ripgrep

# DataFusion, which writes through parquet-rs, needs an older Python than the others.
$(PEERS)-rust:
	micromamba create -y -q -p $@ -c conda-forge python=3.12 datafusion numpy pandas

# The two table libraries need different Pythons.
$(PEERS)-delta:
	micromamba create -y -q -p $@ -c conda-forge python=3.12 deltalake pyarrow

$(PEERS)-iceberg:
	micromamba create -y -q -p $@ -c conda-forge python=3.13 pyiceberg sqlalchemy pyarrow

# It holds the tables of decode/query/trust and decode/query, and the advice of findings, against the real writers and readers.
prove: pqfs $(PEERS) $(PEERS)-rust $(PEERS)-delta $(PEERS)-iceberg
	rm -rf build/statistics && mkdir -p build/statistics
	for seed in $(SEEDS); do \
		$(PEERS)/bin/python scripts/make_statistics.py build/statistics $$seed pyarrow polars duckdb spark && \
		$(PEERS)-rust/bin/python scripts/make_statistics.py build/statistics $$seed datafusion || exit 1; done
	PQFS_STATISTICS=$(CURDIR)/build/statistics go test -count 1 -run RealWriters ./decode/query/trust
	$(PEERS)/bin/python scripts/prove_readers.py ./pqfs
	$(PEERS)/bin/python scripts/prove_advice.py ./pqfs
	$(PEERS)/bin/python scripts/prove_tuning.py ./pqfs
	$(PEERS)/bin/python scripts/prove_salvage.py ./pqfs
	$(PEERS)-delta/bin/python scripts/prove_tables.py ./pqfs deltalake
	$(PEERS)-iceberg/bin/python scripts/prove_tables.py ./pqfs pyiceberg

WITH_TOOLS = PATH=$(CURDIR)/build/bin:$(PEERS)/bin:$$PATH python

bench-tools: $(PEERS)
	$(BUILD) -o build/bin/ ./cmd/pqfs ./scripts/floor ./scripts/slowstore

# BENCH takes options, such as BENCH='--shapes trips events --jobs grep'.
bench: bench-tools
	$(WITH_TOOLS) scripts/bench.py build/bench $(BENCH)
	$(WITH_TOOLS) scripts/memory.py build/bench/memory

floors scaling: bench-tools
	$(WITH_TOOLS) scripts/$@.py build/bench $(BENCH)

forecasts: bench-tools
	$(WITH_TOOLS) scripts/forecasts.py build/bench/seed-*/*.parquet

# It profiles the inputs that `make bench` has written.
pgo:
	CGO_ENABLED=0 go test -c -trimpath -o build/nodes.test ./nodes
	cd build && PQFS_SHAPES='bench/seed-1/*.parquet' ./nodes.test -test.run '^$$' -test.bench Shapes -test.benchtime 1x -test.cpuprofile cpu.prof
	cd build && go tool pprof -symbolize=none -proto -output ../cmd/pqfs/default.pgo nodes.test cpu.prof

share: pqfs
	mkdir -p build/share/man/man1 build/share/bash-completion/completions build/share/zsh/site-functions build/share/fish/vendor_completions.d
	./pqfs man > build/share/man/man1/pqfs.1
	./pqfs completion bash > build/share/bash-completion/completions/pqfs
	./pqfs completion zsh > build/share/zsh/site-functions/_pqfs
	./pqfs completion fish > build/share/fish/vendor_completions.d/pqfs.fish

install: share
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share"
	install -m 755 pqfs "$(DESTDIR)$(PREFIX)/bin/pqfs"
	cp -R build/share/. "$(DESTDIR)$(PREFIX)/share"

PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

package: share
	rm -rf dist build/package && mkdir -p dist
	set -e; for platform in $(PLATFORMS); do \
		name=pqfs-$(VERSION)-$$platform; mkdir -p build/package/$$name; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -o build/package/$$name/pqfs ./cmd/pqfs; \
		cp -R README.md docs build/share build/package/$$name; \
		tar -C build/package -czf dist/$$name.tar.gz $$name; \
		case $$platform in linux-*) cp build/package/$$name/pqfs build/package/pqfs; for format in deb rpm; do \
			ARCH=$${platform#*-} VERSION=$(VERSION) $(NFPM) package -f scripts/nfpm.yaml -p $$format -t dist; done;; esac; \
	done
	cd dist && shasum -a 256 pqfs* > checksums.txt

clean:
	rm -rf pqfs build dist
