//go:build live

package integration

import (
	"path/filepath"
	"regexp"
	"strings"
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
