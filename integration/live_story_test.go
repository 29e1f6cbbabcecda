//go:build live

package integration

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// mostCascadeLines is what one edit that reaches nine resources may take.
const mostCascadeLines = 20

// stateIndex matches where state's own order may show, which depends on the service's random IDs.
var stateIndex = regexp.MustCompile(`\[\d+\]`)

// expectStory holds a step's text and Markdown against their goldens.
func (p *play) expectStory(step liveStep, run liveRun) {
	for format, extension := range map[string]string{"text": ".txt", "markdown": ".md"} {
		command := p.stack.Command(explainCommand(), "log", "--format", format, "-")
		if command.Stdin = strings.NewReader(run.notes); run.notes == "" {
			return
		}
		story := string(must(command.Output()))
		if p.refreshed {
			story = stateIndex.ReplaceAllString(story, "[#]")
		}
		if step.Name == "cascade" && format == "text" && strings.Count(story, "\n") > mostCascadeLines {
			p.t.Errorf("the cascade is too long:\n%s", story)
		}
		expectGolden(p.t, filepath.Join("testdata", "stories", p.name+"."+strings.ReplaceAll(step.Name, " ", "-")+extension), story)
	}
}

// expectPage holds the example on a cause's page against one resource's notes.
func (p *play) expectPage(c liveCase, run liveRun) {
	var lines strings.Builder
	for line := range strings.Lines(run.notes) {
		if note := notesIn(line)[0]; urns.Name(note.URN) == c.Resource && note.Cause == c.Example {
			lines.WriteString(line)
		}
	}
	command := p.stack.Command(explainCommand(), "log", "-")
	command.Stdin = strings.NewReader(lines.String())
	expectExample(p.t, c.Example, withoutSummary(string(must(command.Output()))))
}
