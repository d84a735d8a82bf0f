package jq

import (
	"fmt"
	"os"
	"syscall"
)

// limitAddressSpace limits this process's address space to slightly over maxMemory, and makes it the OOM killer's
// first choice.
func limitAddressSpace() error {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) // some sandboxes forbid it
	reserved, _ := readMemoryUsage(os.Getpid())
	const slack = 48 << 20 // for threads and the runtime's own tables
	limit := reserved + maxMemory + slack
	return syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit})
}

// readMemoryUsage returns the virtual and resident bytes of a process, or zeros if it has exited.
func readMemoryUsage(pid int) (reserved, resident uint64) {
	pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(pages), &reserved, &resident)
	size := uint64(os.Getpagesize())
	return reserved * size, resident * size
}
