PREFIX ?= $(HOME)/.local
TAGS   := urfave_cli_no_docs
export CGO_ENABLED := 0

.PHONY: build install demo test race lint docs e2e soak fuzz bench accuracy plans replay proof dist

build:
	go build -tags $(TAGS) -trimpath -ldflags '-s -w' -o bin/oac-guard ./cmd/oac-guard

install: build
	install -d '$(PREFIX)/bin'
	install -m 755 bin/oac-guard '$(PREFIX)/bin/oac-guard'

demo: build
	bin/oac-guard demo

test:
	go test -tags $(TAGS) -timeout 30m ./...

race:
	CGO_ENABLED=1 go test -race -tags $(TAGS) -timeout 30m ./...

lint:
	go vet -tags $(TAGS),e2e ./...
	golangci-lint run ./...

# Rewrites the parts of the docs that are generated from the code.
docs: build
	bin/oac-guard demo | awk -f tools/picture.awk >docs/demo.svg
	go test -tags $(TAGS) ./cmd/oac-guard -run TheDocs -update

CLIENTS := $(CURDIR)/.cache/clients

$(CLIENTS)/package.json: e2e/package.json
	rm -rf '$(CLIENTS)' '$(CLIENTS).new'
	mkdir -p '$(CLIENTS).new'
	cp $< '$(CLIENTS).new'
	npm install --prefix '$(CLIENTS).new' --ignore-scripts --no-audit --no-fund
	mv '$(CLIENTS).new' '$(CLIENTS)'

FORGES := $(CURDIR)/.cache/forges

# Without micromamba, the tests of pull requests are skipped.
$(FORGES)/bin/gitea:
	if command -v micromamba; then micromamba create -q -y -p '$(FORGES)' -c conda-forge gitea=1.25.5 tea=0.12.0 gh=2.102.0; fi

e2e: $(CLIENTS)/package.json $(FORGES)/bin/gitea
	OAC_E2E_FORGES='$(FORGES)/bin' OAC_E2E_PACKAGES='$(CLIENTS)/node_modules' go test -tags $(TAGS),e2e -count=1 -timeout 30m ./e2e ./loop/project $(E2E_FLAGS)

# BENCH takes -large, and -only TEXT.
bench: build
	go run ./tools/bench $(BENCH) bin/oac-guard

# A thousand kill -9 at random moments, with racing ticks and an owner who rejects, syncs and adds units.
JOBS ?= 1
soak: build
	go run ./tools/soak -jobs $(JOBS) bin/oac-guard

FUZZ_TIME ?= 20s
fuzz:
	grep -rH --include='*_test.go' --exclude-dir=.cache -o '^func Fuzz[A-Za-z]*' . | while IFS=' :' read -r file _ name; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZ_TIME) || exit; done

# These two take a FOLDER of samples. No command in them is run.
accuracy: build
	go run ./tools/accuracy '$(FOLDER)' 'bin/oac-guard hook' $(PEER)

plans: build
	go run ./tools/plans bin/oac-guard '$(FOLDER)'

# Real commits of the git repository in FOLDER, as an agent's work: the last COMMITS, a RANGE, or a PLAN and its RANGE.
# UNITS names a file with each unit's last commit, for a plan that its commits do not tick. The project's checks are run.
COMMITS ?= $(if $(RANGE),0,50)
replay: build
	go run ./tools/replay -range '$(or $(RANGE),HEAD)' -commits $(COMMITS) -plan '$(PLAN)' -units '$(UNITS)' bin/oac-guard '$(or $(FOLDER),.)'

proof: build
	go run ./tools/proof -commits $(or $(filter-out 0,$(COMMITS)),20) $(CURDIR)/bin/oac-guard '$(or $(FOLDER),.)'

# URL is where the archives will be published, for the Homebrew formula.
dist:
	go run ./tools/dist -url '$(URL)' $(VERSION)
