package hotspot

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// checkAgent validates the path of an agent, which ends at the first equals sign.
func (e *evaluator) checkAgent(option jvm.Option, known flagdb.KnownOption) {
	path, _, _ := strings.Cut(known.Suffix, "=")
	// The dynamic linker searches for a name without a directory.
	usesLinkerSearch := known.Name == "-agentpath:" && path != "" && extractDirectory(path) == ""
	switch {
	case path == "":
		e.reportError(flagdb.BadPath, option, "The file path is empty.")
	case usesLinkerSearch:
		e.checkAgentLibrary(option)
	case e.isMissing(path) && path[0] == '~':
		e.reportError(flagdb.BadPath, option, "Neither the shell nor java expands a ~ inside an option; use $HOME.")
	case e.isMissing(path):
		e.reportError(flagdb.BadPath, option, fmt.Sprintf("The agent %q does not exist.", option.MaskExcerpt(path)))
	case e.isDirectory(path):
		e.reportError(flagdb.BadPath, option, fmt.Sprintf("The agent %q is a directory, not a file.", option.MaskExcerpt(path)))
	case e.IsLocal() && known.Name == "-javaagent:":
		if reason := validateAgentJar(e.Host, path); reason != "" {
			e.reportError(flagdb.BadPath, option, fmt.Sprintf("The file %q %s.", option.MaskExcerpt(path), reason))
		}
	}
}

// checkAgentLibrary reports an unknown verdict for a native agent outside the JDK, which the dynamic linker must find.
func (e *evaluator) checkAgentLibrary(option jvm.Option) {
	if e.IsLocal() {
		e.reportUnknown(option, "The JVM starts only if the dynamic linker finds this agent's library.")
	}
}

// validateAgentJar returns why the file at path is not a valid agent, or "". Listing a large jar would dominate the
// time of a check, so above maxListedSize only the zip trailer is verified, which detects truncation.
func validateAgentJar(host fs.FS, path string) string {
	const trailerSize, maxListedSize = 66 << 10, 1 << 20
	info, err := fs.Stat(host, path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	opened, err := host.Open(path)
	if err != nil {
		return "cannot be read by this user"
	}
	defer opened.Close()
	file, isSeekable := opened.(io.ReaderAt)
	if !isSeekable {
		return ""
	}
	end, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-trailerSize), trailerSize))
	if err == nil && !bytes.Contains(end, []byte("PK\x05\x06")) {
		return "is truncated or not a jar; its download may have failed"
	}
	if info.Size() <= maxListedSize && isPremainMissing(file, info.Size()) {
		return "is not an agent: its manifest has no Premain-Class"
	}
	return ""
}

func isPremainMissing(file io.ReaderAt, size int64) bool {
	jar, err := zip.NewReader(file, size)
	if err != nil {
		return false
	}
	manifest, err := jar.Open("META-INF/MANIFEST.MF")
	if err != nil {
		return true
	}
	defer manifest.Close()
	const maxManifestSize = 1 << 20
	text, err := io.ReadAll(io.LimitReader(manifest, maxManifestSize))
	return err == nil && len(text) < maxManifestSize && !bytes.Contains(bytes.ToLower(text), []byte("premain-class"))
}

// checkDebugger validates the arguments of the JDWP agent. They are masked in reports, so no diagnostic includes their
// values.
func (e *evaluator) checkDebugger(option jvm.Option, text string) {
	if text == "help" {
		return
	}
	booleanKeys := "server suspend quiet strict onuncaught coredump pause errorexit mutf8 stdalloc debug precrash"
	if flagdb.Span("11-23").Contains(e.Release) {
		booleanKeys += " onjcmd"
	}
	if e.Release.Major >= 19 {
		booleanKeys += " includevirtualthreads"
	}
	others := "transport address timeout launch onthrow logfile logflags debugflags"
	if e.Release.Major >= 10 {
		others += " allow"
	}
	values := map[string]string{}
	for pair := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		key, value, _ := strings.Cut(pair, "=")
		switch values[key] = value; {
		case text == "":
		case match.InList(booleanKeys, key) && value != "y" && value != "n":
			e.reportError(flagdb.BadValue, option, fmt.Sprintf("The JDWP argument %s must be y or n.", key))
			return
		case !match.InList(booleanKeys+" "+others, key):
			e.reportUnknownName(flagdb.BadValue, option, key, "The JDWP agent does not recognize one of the arguments; common ones are transport, server, suspend and address.")
			return
		}
	}
	switch transport, address, isClient := values["transport"], values["address"], values["server"] != "y"; {
	case transport == "":
		e.reportError(flagdb.BadValue, option, "The JDWP agent requires a transport, as in transport=dt_socket,server=y,address=5005.")
	case transport == "dt_shmem" && !e.mayRunOn("windows"), e.IsLocal() && !strings.HasPrefix(transport, "dt_"):
		e.reportError(flagdb.BadValue, option, "The JDWP transport must be dt_socket or, on Windows, dt_shmem.")
	case isClient && address == "":
		e.reportError(flagdb.BadValue, option, "Without server=y the JVM connects to a debugger, and requires the argument address.")
	case (values["onthrow"] != "" || values["onuncaught"] == "y") && values["launch"] == "":
		e.reportError(flagdb.BadValue, option, "The JDWP arguments onthrow and onuncaught require launch, the command that starts the debugger.")
	case e.Release.Major <= 8 && strings.HasPrefix(address, "*:"):
		e.reportUnknown(option, "The address *:PORT requires JDK 9. On earlier releases, the port alone listens on every interface.")
	case isClient && e.IsLocal() && values["launch"] == "":
		e.reportUnknown(option, "Without server=y the JVM starts only if a debugger is listening at that address.")
	}
}
