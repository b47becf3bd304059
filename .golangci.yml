version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, nolintlint, revive, unconvert, unparam]
  settings:
    staticcheck:
      dot-import-whitelist: [pqfs/decode/pqtest]
    errorlint:
      errorf: false # %v is used on purpose where a cause must not set an error's kind
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unreachable-code
        - name: unused-parameter
    # Imports run one way: cmd/pqfs -> fs -> nodes -> decode.
    depguard:
      rules:
        decode:
          files: ["**/decode/**"]
          deny:
            - {pkg: pqfs/nodes, desc: decode knows nothing of paths}
            - {pkg: pqfs/fs, desc: decode knows nothing of FUSE}
            - {pkg: github.com/hanwen, desc: decode knows nothing of FUSE}
        nodes:
          files: ["**/nodes/**"]
          deny:
            - {pkg: pqfs/fs, desc: nodes knows nothing of FUSE}
            - {pkg: github.com/hanwen, desc: nodes knows nothing of FUSE}
        without-parquet:
          files: ["**/fs/*.go", "**/nodes/vfs/*.go"]
          list-mode: strict
          allow: [$gostd, pqfs/nodes/vfs, pqfs/decode/cache, pqfs/decode/fault, github.com/hanwen, github.com/moby/sys, golang.org/x/sys]
  exclusions:
    rules:
      - {path: decode/pqtest/, linters: [revive], text: "exported method Memory"}
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
