name: jvet
version: ${VERSION}
arch: ${ARCH}
section: java
license: Apache-2.0
maintainer: The jvet maintainers
description: |-
  JVM launch wrapper and flag advisor
  jvet stands where java stood. It vets the options before the run,
  watches the run, and says afterwards what to change.
suggests: [default-jre-headless]
contents:
  - {src: "dist/jvet-linux-${ARCH}", dst: /usr/bin/jvet, expand: true}
  - {src: dist/work/jvet.bash, dst: /usr/share/bash-completion/completions/jvet}
  - {src: dist/work/jvet.fish, dst: /usr/share/fish/vendor_completions.d/jvet.fish}
  - {src: dist/NOTICE, dst: /usr/share/doc/jvet/NOTICE}
  - {src: LICENSE, dst: /usr/share/doc/jvet/copyright}
  - {src: README.md, dst: /usr/share/doc/jvet/README.md}
  - {src: docs/*.md, dst: /usr/share/doc/jvet/docs/}
