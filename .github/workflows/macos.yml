name: macOS
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make demo
      # The scenarios' own scripts are written for GNU's tools.
      - name: Install GNU's tools
        run: |
          brew install coreutils findutils gnu-sed grep
          for tool in coreutils findutils gnu-sed grep; do
            echo "$(brew --prefix "$tool")/libexec/gnubin" >>"$GITHUB_PATH"
          done
      - run: make test
