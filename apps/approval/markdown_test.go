package approval

import (
	"strings"
	"testing"
)

func TestMarkdownIsInertAndShowsAllSource(t *testing.T) {
	t.Parallel()
	for source, expected := range map[string]string{
		"**bold** and `a<b`":               "<strong>bold</strong> and <code>a&lt;b</code>",
		"To: Ada\nCc: Sam":                 "To: Ada<br>",
		"<script>alert(1)</script>":        "&lt;script&gt;alert(1)&lt;/script&gt;",
		"Pay <!-- twice -->":               "Pay &lt;!-- twice --&gt;",
		"[note]: twice":                    "<p>[note]: twice</p>",
		"![chart](https://a.test/c.png)":   `<p>chart (<a href="https://a.test/c.png">https://a.test/c.png</a>)</p>`,
		`[bank](https://b.test "<twice>")`: `<p>bank (<a href="https://b.test">https://b.test</a> &lt;twice&gt;)</p>`,
		`[x](https://a.test/"onclick="y)`:  `href="https://a.test/&quot;onclick=&quot;y"`,
		"[x](javascript:alert(1))":         "<p>x (javascript:alert(1))</p>",
		"```sh <twice>\nrm <x>\n```":       "<pre><small>sh &lt;twice&gt;</small><code>rm &lt;x&gt;\n</code></pre>",
		"| run |\n|---|\n| ls | rm <x> |":  "<td>ls</td>\n<td>rm &lt;x&gt;</td></tr>",
		"| a | b |\n|---|---|\n| 1 | 2 |":  "<td>2</td>\n</tr>",
		"| a | b |\n|---|---|\n| 1 |":      "<td></td>\n</tr>",
	} {
		if actual, err := renderMarkdown(source); err != nil || !strings.Contains(actual, expected) {
			t.Errorf("render(%q) = %q, %v; expected it to contain %q", source, actual, err, expected)
		}
	}
}
