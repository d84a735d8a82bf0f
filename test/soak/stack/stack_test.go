//go:build unix

package stack

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestDocumentedSettingsMatchTheStack(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/deploy.md")
	if err != nil {
		t.Fatal(err)
	}
	for language, file := range map[string]string{"ini": "pgbouncer.ini", "nginx": "nginx.conf"} {
		tested, err := configFiles.ReadFile(file)
		block := regexp.MustCompile("(?s)```" + language + "\n(.+?)```").FindSubmatch(docs)
		if err != nil || block == nil {
			t.Fatalf("no %s in the docs, or no %s: %v", language, file, err)
		}
		for line := range strings.Lines(string(block[1])) {
			line = regexp.MustCompile(`^ *(server \S+:\d+)?`).ReplaceAllString(line, "")
			if !strings.Contains(string(tested), line) {
				t.Errorf("%s lacks %q", file, line)
			}
		}
	}
}
