// A later Go release defers nothing until its runtime.initTask has been compared with initTask.

//go:build !go1.28

package lazyinit

import _ "unsafe" // for go:linkname

// init precedes the libraries' own, because they import packages that are initialized after this one.
func init() {
	Compress.deferTasks(&snapref, &huff0, &flate, &zstd)
	Semver.deferTasks(&semver)
	Shell.deferTasks(&shellFileutil, &shellPattern, &shellInternal, &shellSyntax, &shellExpand)
	TOML.deferTasks(&tomlInternal, &toml)
	XZ.deferTasks(&xzLog, &lzma, &xz)
	YAML.deferTasks(&libyaml, &yamlPlugin, &yamlAliasData, &yaml)
}

//go:linkname snapref github.com/klauspost/compress/internal/snapref..inittask
var snapref initTask

//go:linkname huff0 github.com/klauspost/compress/huff0..inittask
var huff0 initTask

//go:linkname flate github.com/klauspost/compress/flate..inittask
var flate initTask

//go:linkname zstd github.com/klauspost/compress/zstd..inittask
var zstd initTask

//go:linkname semver github.com/Masterminds/semver/v3..inittask
var semver initTask

//go:linkname shellFileutil mvdan.cc/sh/v3/fileutil..inittask
var shellFileutil initTask

//go:linkname shellPattern mvdan.cc/sh/v3/pattern..inittask
var shellPattern initTask

//go:linkname shellInternal mvdan.cc/sh/v3/internal..inittask
var shellInternal initTask

//go:linkname shellSyntax mvdan.cc/sh/v3/syntax..inittask
var shellSyntax initTask

//go:linkname shellExpand mvdan.cc/sh/v3/expand..inittask
var shellExpand initTask

//go:linkname tomlInternal github.com/BurntSushi/toml/internal..inittask
var tomlInternal initTask

//go:linkname toml github.com/BurntSushi/toml..inittask
var toml initTask

//go:linkname xzLog github.com/ulikunitz/xz/internal/xlog..inittask
var xzLog initTask

//go:linkname lzma github.com/ulikunitz/xz/lzma..inittask
var lzma initTask

//go:linkname xz github.com/ulikunitz/xz..inittask
var xz initTask

//go:linkname libyaml go.yaml.in/yaml/v4/internal/libyaml..inittask
var libyaml initTask

//go:linkname yamlPlugin go.yaml.in/yaml/v4/internal/plugin..inittask
var yamlPlugin initTask

//go:linkname yamlAliasData go.yaml.in/yaml/v4/plugin/aliasdata..inittask
var yamlAliasData initTask

//go:linkname yaml go.yaml.in/yaml/v4..inittask
var yaml initTask
