package integration

import (
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// outsideCI has a command print as it does for a person. Pulumi's libraries would ask an xterm for its colours, and wait.
var outsideCI = []string{"TERM=screen", "NO_COLOR=", "CI=", "GITHUB_ACTIONS="}

// onATerminal returns all that a command prints there.
func onATerminal(command *exec.Cmd) string {
	screen := must(pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 200}))
	defer screen.Close()
	output, _ := io.ReadAll(screen) // A terminal ends with an error.
	_ = command.Wait()              // The callers go by the output.
	return strings.NewReplacer("\r\n", "\n", "\r\x1b[K", "").Replace(string(output))
}

var colourCode = regexp.MustCompile("\x1b\\[(\\d+)m")

func withoutColours(text string) string { return colourCode.ReplaceAllString(text, "") }

func TestTheReadmeShowsWhatItsFirstCommandPrints(t *testing.T) {
	t.Parallel()
	readme := string(must(os.ReadFile(sandbox.Checkout("README.md"))))
	line := regexp.MustCompile(`go run ./cmd/pulumi-diff-explain (log .*)`).FindStringSubmatch(readme)
	command := exec.Command(explainCommand(), strings.Fields(line[1])...)
	command.Dir, command.Env = sandbox.Checkout(), append(sandbox.CleanEnvironment(), outsideCI...)
	// The note stands between the summary and the closing lines.
	note := strings.Split(onATerminal(command), "\n\n")[1]

	before, rest, _ := strings.Cut(readme, "```text\n")
	_, after, _ := strings.Cut(rest, "```\n")
	expectGolden(t, sandbox.Checkout("README.md"), before+"```text\n"+withoutColours(note)+"\n```\n"+after)
	expectGolden(t, sandbox.Checkout("docs", "images", "note.svg"), pictureOf(note))
}

// pictureOf draws a terminal's text as SVG.
func pictureOf(text string) string {
	const characterWidth, lineHeight, padding = 8.4, 20, 14
	styles := map[string]string{
		"1": `font-weight="bold"`, "2": `fill="#8b949e"`, "31": `fill="#ff7b72"`, "32": `fill="#7ee787"`, "33": `fill="#e3b341"`, "35": `fill="#d2a8ff"`,
	}
	var body strings.Builder
	lines, columns := strings.Split(text, "\n"), 0
	for i, line := range lines {
		columns = max(columns, len([]rune(withoutColours(line))))
		spans := colourCode.ReplaceAllStringFunc(html.EscapeString(line), func(code string) string {
			if style := styles[colourCode.FindStringSubmatch(code)[1]]; style != "" {
				return "<tspan " + style + ">"
			}
			return "</tspan>"
		})
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\" xml:space=\"preserve\">%s</text>\n", padding, padding+(i+1)*lineHeight-5, spans)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="monospace" font-size="14" fill="#e6edf3">
<rect width="100%%" height="100%%" rx="6" fill="#0d1117"/>
%s</svg>
`, float64(columns)*characterWidth+2*padding, len(lines)*lineHeight+2*padding, &body)
}
