//go:build !linux

package jq

// Only Linux limits and measures a process from outside. Elsewhere, enforceLimits is
// the only bound, and a single large allocation can exceed it briefly.

func limitAddressSpace() error { return nil }

func readMemoryUsage(int) (reserved, resident uint64) { return 0, 0 }
