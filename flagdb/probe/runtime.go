package probe

import "strings"

// Logging returns the -Xlog names that differ between releases, each as "tag gc", "set gc+age" or "decorator uptime".
// It is empty before JDK 9.
func Logging(run RunJava) []string {
	output := run.captureOutput("-Xlog:logging=trace", "-version")
	var names []string
	for kind, title := range map[string]string{"tag": "log tags: ", "set": "vailable tag sets: ", "decorator": "log decorators: "} {
		for _, name := range strings.FieldsFunc(cutBetween(output, title, "\n"), func(r rune) bool { return strings.ContainsRune(", ()", r) }) {
			names = append(names, kind+" "+name)
		}
	}
	return names
}

// Modules lists the modules that the JDK contains. It is empty before JDK 9.
func Modules(run RunJava) []string {
	listing, err := run("--list-modules")
	if err != nil {
		return nil
	}
	var modules []string
	for module := range strings.FieldsSeq(string(listing)) {
		name, _, _ := strings.Cut(module, "@")
		modules = append(modules, name)
	}
	return modules
}

// Packages lists the packages of each module that the JVM resolves under these options.
// It is empty before JDK 9.
func Packages(run RunJava, options ...string) map[string][]string {
	modules := map[string][]string{}
	for line := range strings.Lines(run.captureOutput(append(options, "-Xshare:off", "-Xlog:module=trace", "-version")...)) {
		if module := cutBetween(line, "creation of module: ", ","); module != "" && modules[module] == nil {
			modules[module] = []string{} // some have no packages
		} else if name := cutBetween(line, "creation of package ", " "); name != "" {
			module := cutBetween(line, " for module ", "\n")
			modules[module] = append(modules[module], strings.ReplaceAll(name, "/", "."))
		}
	}
	return modules
}
