package jdk

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/probe"
)

// Flags returns the flags and modules that the JVM reports, for hotspot.Target.Installed, or "" if it reports none. The
// first call for a JDK starts it several times, never with the user's options, so do not call it before a launch.
func (j JDK) Flags() flagdb.FlagList {
	if j.VM != flagdb.HotSpot || j.Java == "" {
		return ""
	}
	// The key includes the database version, because a newer one has more removed flags to probe.
	list, _ := j.LoadOrCompute("flags-"+flagdb.Newest().String(), func() ([]byte, error) {
		flags, err := probe.Flags(j.RunJava, flagdb.FlagNames())
		return []byte(flagdb.NewFlagList(flags, probe.Modules(j.RunJava)...)), err
	})
	return flagdb.FlagList(list)
}

// AcceptsOwnOptions reports whether the JVM accepts options that jvet adds, and that every release in the database accepts.
// Only a newer JVM is started to find out, and only acceptance is cached, because a failure may be transient.
func (j JDK) AcceptsOwnOptions(options []string) bool {
	if j.VM != flagdb.HotSpot || j.Release.Major <= flagdb.Newest().Major {
		return true
	}
	_, err := j.LoadOrCompute(fmt.Sprintf("accepts-%x", crc32.ChecksumIEEE(fmt.Append(nil, options))), func() ([]byte, error) {
		if !probe.AcceptsOptions(j.RunJava, options) {
			return nil, errors.ErrUnsupported
		}
		return nil, nil
	})
	return err == nil
}

// ReadModules returns a list with only the modules that the JDK's release file names. Unlike Flags, it starts no JVM.
func (j JDK) ReadModules() flagdb.FlagList {
	if j.Home == "" {
		return ""
	}
	_, values := readReleaseFile(j.Home)
	return flagdb.NewFlagList(nil, strings.Fields(values["MODULES"])...)
}

// RefineTarget returns target with this JDK's flag list if the database rejects options or has no verdict. Otherwise it
// returns target unchanged.
func (j JDK) RefineTarget(target hotspot.Target, options []jvm.Option) hotspot.Target {
	if slices.Contains([]flagdb.Verdict{flagdb.Fails, flagdb.Unknown}, hotspot.Evaluate(target, options).Verdict) {
		target.Installed = j.Flags()
	}
	return target
}
