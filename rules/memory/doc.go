// Package memory contains the rules about memory capacity: exhaustion, leaks, and a heap that is too small or too large.
package memory
