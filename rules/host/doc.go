// Package host contains the rules about the JVM's environment: container limits, CPU time, the kernel and native crashes.
package host
