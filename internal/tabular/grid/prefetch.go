package grid

import "github.com/porthole-mcp/porthole/internal/jobs"

// Prefetch returns a Reader that reads r in a goroutine, and applies clean to each cell that is not a
// number. Close stops the goroutine and closes r.
func Prefetch(r Reader, clean func(string) string) Reader {
	const batches = 3
	p := &prefetcher{r: r, full: make(chan *batch, batches), free: make(chan *batch, batches), batch: &batch{}}
	for range batches - 1 {
		p.free <- &batch{}
	}
	go func() {
		defer close(p.full)
		for b := range p.free {
			b.err = jobs.RecoverPanic(func() error { return b.fill(r, clean) })
			p.full <- b
			if b.err != nil {
				return
			}
		}
	}()
	return p
}

type prefetcher struct {
	r          Reader
	full, free chan *batch
	batch      *batch
	next       int // in batch
}

// A batch is a sequence of rows, and the error that followed them.
type batch struct {
	rows  []Row
	cells []Cell
	err   error
}

// fill replaces the rows of b with the next ones of r, and returns the error of r.Next, if any.
func (b *batch) fill(r Reader, clean func(string) string) error {
	const batchSize, cellSize = 512 << 10, 24
	b.rows, b.cells = b.rows[:0], b.cells[:0]
	for size := 0; size < batchSize; size += cellSize {
		row, err := r.Next()
		if err != nil {
			return err
		}
		from := len(b.cells)
		for _, c := range row.Cells {
			size += cellSize + len(c.Text)
			if !c.Number {
				c.Text = clean(c.Text)
			}
			b.cells = append(b.cells, c)
		}
		row.Cells = b.cells[from:]
		b.rows = append(b.rows, row)
	}
	return nil
}

func (p *prefetcher) Next() (Row, error) {
	for p.next == len(p.batch.rows) {
		if p.batch.err != nil {
			return Row{}, p.batch.err
		}
		p.free <- p.batch
		p.batch, p.next = <-p.full, 0
	}
	p.next++
	return p.batch.rows[p.next-1], nil
}

func (p *prefetcher) Close() error {
	close(p.free)
	for range p.full { //nolint:revive // it waits for the goroutine
	}
	return p.r.Close()
}
