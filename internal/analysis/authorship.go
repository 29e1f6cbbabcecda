package analysis

import (
	"cmp"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// authorship is what wrapped providers have said for their authors' sake. The zero value is ready.
type authorship struct {
	// types has the Terraform type of each Pulumi type.
	types map[string]string
	// blamed has the cause for which a line was given its source.
	blamed map[*report.Line]explain.Cause
}

func (w *authorship) learn(line *report.Line) {
	if w.types == nil {
		w.types = map[string]string{}
		w.blamed = map[*report.Line]explain.Cause{}
	}
	if line.TFType != "" {
		w.types[urns.Type(line.URN)] = line.TFType
	}
	if line.Source != nil {
		w.blamed[line] = line.Cause
	}
}

// addressAuthors gives the engine's notes their Terraform type too, and clears a function that the engine's view has shown blameless.
func (a *Analysis) addressAuthors() {
	for _, line := range a.lines {
		if line.TFType == "" {
			line.TFType = cmp.Or(a.authorship.types[urns.Type(line.URN)], a.schemaOf(line.URN).Is().TerraformName)
		}
		if cause := a.authorship.blamed[line]; line.Cause != cause && line.Detail != string(cause) {
			line.Source = nil
		}
	}
}
