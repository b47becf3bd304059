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
        # Within decode, from the bottom up. analyze may import them all.
        base:
          files: ["**/decode/base/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base]
        source:
          files: ["**/decode/source/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source]
        format:
          files: ["**/decode/format/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format]
        file:
          files: ["**/decode/file/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format, pqfs/decode/file]
        value:
          files: ["**/decode/value/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format, pqfs/decode/file, pqfs/decode/value]
        text:
          files: ["**/decode/text/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format, pqfs/decode/file, pqfs/decode/value, pqfs/decode/text]
        column:
          files: ["**/decode/column/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format, pqfs/decode/file, pqfs/decode/value, pqfs/decode/text, pqfs/decode/column]
        record:
          files: ["**/decode/record/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format, pqfs/decode/file, pqfs/decode/value, pqfs/decode/text, pqfs/decode/column, pqfs/decode/record]
        query:
          files: ["**/decode/query/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format, pqfs/decode/file, pqfs/decode/value, pqfs/decode/text, pqfs/decode/column, pqfs/decode/record, pqfs/decode/query]
        dataset:
          files: ["**/decode/dataset/**", "!$test"]
          list-mode: lax
          deny: [{pkg: pqfs/decode, desc: a group imports only those below it}]
          allow: [pqfs/decode/base, pqfs/decode/source, pqfs/decode/format, pqfs/decode/file, pqfs/decode/value, pqfs/decode/text, pqfs/decode/column, pqfs/decode/record, pqfs/decode/query, pqfs/decode/dataset]
        nodes:
          files: ["**/nodes/**"]
          deny:
            - {pkg: pqfs/fs, desc: nodes knows nothing of FUSE}
            - {pkg: github.com/hanwen, desc: nodes knows nothing of FUSE}
        without-parquet:
          files: ["**/fs/*.go", "**/nodes/vfs/*.go"]
          list-mode: strict
          allow: [$gostd, pqfs/nodes/vfs, pqfs/decode/base, github.com/hanwen, github.com/moby/sys, golang.org/x/sys]
  exclusions:
    rules:
      - {path: decode/pqtest/, linters: [revive], text: "exported method Memory"}
formatters:
  enable: [gofumpt]
  settings:
    gofumpt: {module-path: pqfs}
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
