package state

import (
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
	"unicode"

	"jvet/launcher/cmdline"
)

// Application identifies a program across its versions, hosts and launches.
type Application struct {
	Name string // for display
	ID   string // a file name that also distinguishes programs with the same Name
}

// instanceProperties name the instance of a server whose main class is the same for every instance.
var instanceProperties = []string{"-Dcatalina.base=", "-Djetty.base=", "-Djboss.server.base.dir=", "-Dkaraf.base="}

// IdentifyApplication derives the application from line, unless configuredName, the value of JVET_APP, is set.
func IdentifyApplication(configuredName string, line cmdline.CommandLine) Application {
	if configuredName != "" || len(line.Program) == 0 {
		return newApplication(configuredName, "")
	}
	name, location := line.Program[len(line.Program)-1], ""
	if line.Program[0] == "-jar" || strings.HasSuffix(name, ".java") || line.IsIncomplete {
		location, _ = filepath.Abs(filepath.Dir(name))
		location = strings.Map(dropDigit, location) // release directories are numbered
		name = trimVersion(strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)))
	}
	for _, option := range line.Options {
		for _, prefix := range instanceProperties {
			if instance, found := strings.CutPrefix(option.Text, prefix); found {
				location += instance
			}
		}
	}
	return newApplication(name, location)
}

func newApplication(name, location string) Application {
	const maxPrefixLength = 80
	prefix := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, name)
	return Application{Name: name, ID: fmt.Sprintf("%.*s-%08x", maxPrefixLength, prefix, crc32.ChecksumIEEE([]byte(name+"\x00"+location)))}
}

func dropDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

// trimVersion removes the version from a file name such as shop-1.4.2-SNAPSHOT or shop_v2.
func trimVersion(name string) string {
	for index := 1; index < len(name); index++ {
		if rest := strings.TrimPrefix(name[index+1:], "v"); (name[index] == '-' || name[index] == '_') && rest != "" && unicode.IsDigit(rune(rest[0])) {
			return name[:index]
		}
	}
	return name
}
