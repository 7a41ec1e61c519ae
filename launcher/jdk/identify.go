package jdk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// identifyJDK tries the fastest source first: the release file, the JVM library, then java -version.
func identifyJDK(java string) (JDK, error) {
	installation := JDK{Java: java, Home: resolveHome(java)}
	library := installation.findLibrary()
	if library == "" {
		// A script or stub may select a different JDK each time, so the result is not cached.
		installation.Home = ""
		var err error
		installation.Build, err = identifyByRunning(installation)
		return installation, err
	}
	if installation.Build = readRelease(installation.Home); !installation.Release.Known() {
		value, err := installation.LoadOrCompute("build", func() ([]byte, error) { return probeBuildJSON(installation, library) })
		if err != nil || json.Unmarshal(value, &installation.Build) != nil {
			installation.Build = flagdb.Build{}
		}
	}
	// OpenJ9 also has a server/libjvm, which redirects to the one in j9vm.
	if isDir(filepath.Join(library, "..", "..", "j9vm")) {
		installation.VM = flagdb.OpenJ9VM
	}
	return installation, nil
}

func probeBuildJSON(installation JDK, library string) ([]byte, error) {
	build := scanLibrary(library)
	if !build.Release.Known() {
		build, _ = identifyByRunning(installation)
	}
	if !build.Release.Known() {
		return nil, os.ErrNotExist // the failure may be transient, so it is not cached
	}
	return json.Marshal(build)
}

func resolveHome(java string) string {
	resolved, err := filepath.EvalSymlinks(java)
	if err != nil {
		return ""
	}
	home, _ := filepath.Abs(filepath.Join(resolved, "..", ".."))
	if filepath.Base(home) == "jre" && isFile(filepath.Join(home, "..", "lib", "tools.jar")) {
		return filepath.Dir(home) // the JRE inside a JDK 8
	}
	return home
}

// findLibrary returns the path of the JVM's shared library, or "" if Home has none.
func (j JDK) findLibrary() string {
	if j.Home == "" {
		return ""
	}
	dir, name := "lib", "libjvm.so"
	switch runtime.GOOS {
	case "darwin":
		name = "libjvm.dylib"
	case "windows":
		dir, name = "bin", "jvm.dll"
	}
	arch := cmp.Or(map[string]string{"arm64": "aarch64", "386": "i386"}[runtime.GOARCH], runtime.GOARCH)
	for _, variant := range []string{"server", "client"} {
		for _, subdirs := range [][2]string{{"", ""}, {"jre", arch}, {"", arch}, {"jre", ""}} {
			if path := filepath.Join(j.Home, subdirs[0], dir, subdirs[1], variant, name); isFile(path) {
				return path
			}
		}
	}
	return ""
}

// readReleaseFile returns the text and the properties of the JDK's release file. Many JDKs have none.
func readReleaseFile(home string) (text []byte, values map[string]string) {
	text, _ = os.ReadFile(filepath.Join(home, "release"))
	values = map[string]string{}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values[key] = strings.Trim(value, `"`)
	}
	return text, values
}

func readRelease(home string) flagdb.Build {
	text, values := readReleaseFile(home)
	release, err := flagdb.ParseVersion(values["JAVA_VERSION"])
	if err != nil || release.Major <= 8 && release.Update == 0 { // some old builds omit the update number
		return flagdb.Build{}
	}
	build := flagdb.Build{Release: release, Vendor: strings.TrimPrefix(values["IMPLEMENTOR"], "N/A"), VM: flagdb.HotSpot}
	if build.Vendor == "" && values["BUILD_TYPE"] == "commercial" {
		build.Vendor = oracleVendor
	}
	if bytes.Contains(bytes.ToLower(text), []byte("zing")) {
		build.VM = ""
	}
	return build
}

const oracleVendor = "Oracle Corporation"

// scanLibrary searches the library for the version banner of HotSpot's crash reports. It reads in chunks, because the
// library exceeds jvet's memory budget.
func scanLibrary(path string) flagdb.Build {
	file, err := os.Open(path)
	if err != nil {
		return flagdb.Build{}
	}
	defer file.Close()
	const overlap = 512 // longer than any banner
	chunk := make([]byte, 128*units.KB)
	for offset := int64(0); ; offset += int64(len(chunk) - overlap) {
		n, err := file.ReadAt(chunk, offset)
		if index := bytes.Index(chunk[:n], []byte("JRE (")); index >= 0 {
			banner, _, _ := bytes.Cut(chunk[bytes.LastIndexByte(chunk[:index], 0)+1:n], []byte{0})
			if build := parseBanner(string(banner)); build.Release.Known() {
				return build
			}
		}
		if err != nil {
			return flagdb.Build{}
		}
	}
}

// parseBanner parses "OpenJDK 64-Bit Server VM (…) for linux-amd64 JRE (Zulu 8.90) (1.8.0_472-b08), built on …".
func parseBanner(banner string) flagdb.Build {
	head, _, isComplete := strings.Cut(banner, "), built on ")
	release, err := flagdb.ParseVersion(head[strings.LastIndexByte(head, '(')+1:])
	if !isComplete || err != nil || !strings.Contains(head, " VM (") {
		return flagdb.Build{}
	}
	return inferBuild(release, head)
}

// inferBuild returns the Build for release, with the VM and vendor that versionText names.
func inferBuild(release flagdb.Release, versionText string) flagdb.Build {
	build := flagdb.Build{Release: release}
	switch {
	case strings.Contains(versionText, "J9"):
		build.VM = flagdb.OpenJ9VM
	case strings.Contains(versionText, "Zing"):
	case strings.Contains(versionText, "Server VM"), strings.Contains(versionText, "Client VM"):
		build.VM = flagdb.HotSpot
	}
	for _, vendor := range [][2]string{
		{"HotSpot(TM)", oracleVendor}, {"Zulu", "Azul Systems, Inc."}, {"Temurin", "Eclipse Adoptium"},
		{"Corretto", "Amazon.com Inc."}, {"Microsoft", "Microsoft"}, {"Red_Hat", "Red Hat, Inc."},
	} {
		if strings.Contains(versionText, vendor[0]) {
			build.Vendor = vendor[1]
		}
	}
	return build
}

// probeVariable is set in the environment of a java that jvet probes. If that java is another jvet, or a script that
// runs one, it fails with this name as its error instead of probing recursively.
const probeVariable = "JVET_PROBE"

func identifyByRunning(j JDK) (flagdb.Build, error) {
	output, _ := j.RunJava("-version") // on failure, java is launched as an unknown JVM
	if bytes.Contains(output, []byte("jvet: "+probeVariable)) {
		return flagdb.Build{}, errRecursion
	}
	_, rest, _ := strings.Cut(string(output), ` version "`)
	version, versionText, _ := strings.Cut(rest, `"`)
	release, err := flagdb.ParseVersion(version)
	if err != nil {
		return flagdb.Build{}, nil //nolint:nilerr // an unknown JVM still runs
	}
	return inferBuild(release, versionText), nil
}

// RunJava runs java with args and without the user's option variables, and returns its combined output.
func (j JDK) RunJava(args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := j.NewCommand(ctx, args...)
	output := cappedBuffer{remaining: 4 * units.MB}
	cmd.Stdout, cmd.Stderr = &output, &output
	err := cmd.Run()
	return output.text, err
}

// NewCommand returns a command that runs the JDK with args and without the option variables of the environment.
func (j JDK) NewCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, j.Java, args...)
	cmd.WaitDelay = time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == string(jvm.ToolOptions) || strings.HasSuffix(name, "_JAVA_OPTIONS") || strings.HasPrefix(name, "JVET_")
	})
	cmd.Env = append(cmd.Env, probeVariable+"=1", "JVET_FORMAT=text")
	return cmd
}

// cappedBuffer is a buffer with a size limit, in case the executable is not java and writes without end.
type cappedBuffer struct {
	text      []byte
	remaining units.Bytes
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.remaining -= units.Bytes(len(p)); b.remaining < 0 {
		return 0, io.ErrShortWrite
	}
	b.text = append(b.text, p...)
	return len(p), nil
}
