version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      # contains would print a whole state file on a failure.
      disable: [contains, require-error]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gitopsbridge/pulumi-gitops-bridge]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
