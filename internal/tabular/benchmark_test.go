package tabular

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func BenchmarkPasses(b *testing.B) {
	var text strings.Builder
	text.WriteString("id,customer,amount,day,seen,paid\n")
	for i := range 100_000 {
		fmt.Fprintf(&text, "%d,Customer %d,%d.%02d,2026-03-%02d,2026-03-14 10:%02d:00,%v\n",
			i, i%977, i%5000, i%100, 1+i%28, i%60, i%3 == 0)
	}
	file := newFile(text.String())
	plan, err := InferSchema(b.Context(), file, Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Run("infer", func(b *testing.B) {
		for b.SetBytes(file.Size); b.Loop(); {
			if _, err := InferSchema(b.Context(), file, Options{}); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("copy", func(b *testing.B) {
		for b.SetBytes(file.Size); b.Loop(); {
			if err := plan.Copy(b.Context(), io.Discard); err != nil {
				b.Fatal(err)
			}
		}
	})
}
