package imports

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A progressBar shows the progress of a pass over a file. It draws only on a terminal.
type progressBar struct {
	out  io.Writer
	size int64

	mu      sync.Mutex
	label   string
	percent int
}

const barWidth = 25

func newProgressBar(out io.Writer, size int64) *progressBar {
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		out = io.Discard
	}
	return &progressBar{out: out, size: max(size, 1)}
}

func (b *progressBar) startPass(label string) {
	b.mu.Lock()
	b.label, b.percent = label, -1
	b.mu.Unlock()
	b.setOffset(0)
}

func (b *progressBar) setOffset(offset int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if percent := int(min(100*offset/b.size, 100)); percent != b.percent {
		b.percent = percent
		fmt.Fprintf(b.out, "\r%-9s [%-*s] %3d%%",
			b.label, barWidth, strings.Repeat("#", percent*barWidth/100), percent)
	}
}

func (b *progressBar) clear() { fmt.Fprintf(b.out, "\r%*s\r", barWidth+len("Importing [] 100%"), "") }
