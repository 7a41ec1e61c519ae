version: "2"

run:
  build-tags: [vm]

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    usetesting:
      os-mkdir-temp: false # cgroups and shared classes cannot be in t.TempDir
    misspell:
      mode: restricted
    # Imports point only down: cmd/jvet, rules, advisor, launcher, flagdb. See docs/architecture.md.
    depguard:
      rules:
        flagdb:
          files: ["${base-path}/flagdb/**", "!$test"] # its tests start real JDKs
          list-mode: lax
          allow: [jvet/advisor/classfile] # gen reads the JDKs' classes with it; it imports nothing
          deny: [{pkg: jvet/launcher}, {pkg: jvet/advisor}, {pkg: jvet/rules}]
        flagdb-model:
          files: ["${base-path}/flagdb/**", "!${base-path}/flagdb/{gen,probe}/**", "!$test"]
          deny: [{pkg: os, desc: the host is passed in as an fs.FS}]
        launcher:
          files: ["${base-path}/launcher/**"]
          deny: [{pkg: jvet/advisor}, {pkg: jvet/rules}]
        advisor:
          files: ["${base-path}/advisor/**", "!$test"]
          deny: [{pkg: jvet/rules}]
        advisor-values:
          files: ["${base-path}/advisor/{sizing,patch,evidence,gclog,stats}/**", "!$test"]
          deny: [{pkg: jvet/advisor$, desc: these packages receive plain values instead of Facts}]
        scan-syntax:
          files: ["${base-path}/advisor/scan/*/**", "!$test"]
          deny:
            - {pkg: jvet/advisor$, desc: only package scan runs the rules}
            - {pkg: os, desc: a reader receives the file's text and nothing from the host}
        processes:
          files: ["${base-path}/{advisor,rules}/**", "!$test"]
          deny:
            - {pkg: jvet/launcher$, desc: only cmd controls processes}
            - {pkg: jvet/launcher/attach, desc: only cmd controls processes}
            - {pkg: jvet/launcher/capture, desc: only cmd controls processes}
            - {pkg: jvet/launcher/jdk, desc: only cmd controls processes}
            - {pkg: jvet/launcher/procfs, desc: only cmd controls processes}
            - {pkg: os/exec, desc: only cmd controls processes}
        rules:
          files: ["${base-path}/rules/*/**", "!$test"]
          list-mode: lax
          allow: [jvet/rules/internal]
          deny:
            - {pkg: jvet/rules, desc: rule packages share code only through rules/internal}
            - {pkg: jvet/advisor/report, desc: a rule returns evidence and does not render it}
            - {pkg: jvet/advisor/scan, desc: a rule reads only Facts}
            - {pkg: os, desc: a rule reads only Facts}
        commands:
          files: ["${base-path}/cmd/jvet/internal/{config,pipeline,monitor,tune}/**"]
          deny: [{pkg: github.com/urfave/cli, desc: only the cli package parses flags}]
        product:
          files: ["!$test", "!**/testdata/**"]
          deny:
            - {pkg: jvet/testdata, desc: only tests may use it}
            - {pkg: net/http, desc: jvet sends nothing anywhere}
  exclusions:
    presets: [std-error-handling]

issues:
  max-same-issues: 0
  max-issues-per-linter: 0

formatters:
  enable: [gofmt]
