version: "2"
run:
  build-tags: [urfave_cli_no_docs, e2e]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, misspell, nolintlint, unconvert, unparam]
  settings:
    errcheck:
      # A failed write to the terminal has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    rules:
      # Its words are in many languages.
      - {path: state/plan/layout/words.go, linters: [misspell]}
formatters:
  enable: [gofmt]
