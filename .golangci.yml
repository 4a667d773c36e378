version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, gocyclo, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocyclo:
      min-complexity: 25
    depguard:
      rules:
        collectors:
          files: ["**/collectors/**", "!$test"]
          deny:
            - { pkg: github.com/rdtop/rdtop/actions, desc: "imports run cmd -> tui -> actions -> collectors" }
            - { pkg: github.com/rdtop/rdtop/internal/report, desc: "collectors do not format output" }
        below-tui:
          files: ["**/collectors/**", "**/actions/**", "**/internal/**", "**/theme/**"]
          deny:
            - { pkg: github.com/rdtop/rdtop/tui, desc: "imports run cmd -> tui -> actions -> collectors" }
        bubbletea:
          files: ["$all", "!**/tui/**"]
          deny:
            - { pkg: charm.land/bubbletea, desc: "Bubble Tea appears only in tui" }
        go-redis:
          files: ["**/tui/**", "**/theme/**", "**/collectors/keyspace/**", "**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/redis/go-redis, desc: "this layer does not talk to servers" }
formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/rdtop/rdtop]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
