name: pqfs
arch: ${ARCH}
version: ${VERSION}
section: utils
maintainer: The pqfs maintainers
description: Browse, grep and diff the insides of Parquet files as a read-only filesystem.
recommends:
  - fuse3
contents:
  - src: build/package/pqfs
    dst: /usr/bin/pqfs
  - src: ../bin/pqfs
    dst: /usr/sbin/mount.fuse.pqfs
    type: symlink
  - src: build/share/man/man1/pqfs.1
    dst: /usr/share/man/man1/pqfs.1
  - src: build/share/bash-completion/completions/pqfs
    dst: /usr/share/bash-completion/completions/pqfs
  - src: build/share/zsh/site-functions/_pqfs
    dst: /usr/share/zsh/vendor-completions/_pqfs
    packager: deb
  - src: build/share/zsh/site-functions/_pqfs
    dst: /usr/share/zsh/site-functions/_pqfs
    packager: rpm
  - src: build/share/fish/vendor_completions.d/pqfs.fish
    dst: /usr/share/fish/vendor_completions.d/pqfs.fish
