// Package gc contains the rules about the collector's behavior: pauses, failed cycles, promotion and the choice of collector.
package gc
