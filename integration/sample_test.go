package integration

import (
	"flag"
	"fmt"
)

var everyCase = flag.Bool("all", false, "run every case under the real CLI, and not only one of each kind")

// sample returns the first case of each kind, or with -all or -record every case. A run of Pulumi takes about a second,
// and the same cases are played in process, or replayed by the command's own tests.
func sample[Case any](cases []Case, kindOf func(Case) string) (chosen []Case) {
	if *everyCase || *record {
		return cases
	}
	seen := map[string]bool{}
	for _, c := range cases {
		if kind := kindOf(c); !seen[kind] {
			seen[kind] = true
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// kindOfRun tells cases apart by what Pulumi is made to do.
func (c labCase) kindOfRun() string {
	hasSettings := c.config != [2]string{} || c.env != [2]string{}
	return fmt.Sprint(c.kind(), c.step, c.fails, hasSettings)
}

// firstCause is the cause of the case's first note, or "".
func (c labCase) firstCause() string { return firstCauseIn(c.want) }

func firstCauseIn(summaries []string) string {
	if len(summaries) == 0 {
		return ""
	}
	return claimOf(summaries[0]).cause
}
