package jvmargs

import "jvet/advisor/scan/internal/lazyregexp"

// IsOptionsSetting matches the names of settings that contain options for a JVM that the program starts.
var IsOptionsSetting = lazyregexp.NewMatcher(`^[\w.-]*(_opts|(java|jvm|vm)[\w.-]*(opts?|options?|args?|arguments|flags)|argline)$`)

// IsProgramVariable matches the names of variables that contain a main class.
var IsProgramVariable = lazyregexp.NewMatcher(`main|class$|classname`)

var matchesOptionsName = lazyregexp.NewMatcher(`(opts?|options?|flags?|args?|arguments?|param(eter)?s|argline|settings|tune|tuning)([_.-]?\d+|_[a-z]+)?$` +
	`|java|jvm|(^|[_.-])(gc|heap|mem|memory)([_.-]|$)`)

var matchesAlternativesName = lazyregexp.NewMatcher(`variant|choice|matrix|expect|candidate|alternative`)

// IsOptionsName reports whether, by convention, a variable of that name is passed to a JVM as its options.
func IsOptionsName(name string) bool {
	return matchesOptionsName(name) && !matchesAlternativesName(name)
}

// IdentifierPattern matches an identifier.
var IdentifierPattern = lazyregexp.New(`[A-Za-z_]\w*`)
