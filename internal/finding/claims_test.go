package finding

import (
	"fmt"
	"testing"

	"github.com/diffexplain/diffexplain/internal/note"
)

func TestNoClaimIsMadeWithoutItsEvidence(t *testing.T) {
	for reason, c := range map[string]struct {
		rules func(*Finding)
		want  string
	}{
		"no rule has any":      {func(*Finding) {}, "observed no edit"},
		"an experiment":        {(*Finding).Prove, "proved no edit"},
		"an experiment before": {func(f *Finding) { f.Prove(); f.Cause = "another" }, "observed no edit"},
		"two histories":        {func(f *Finding) { f.Add(Say("Or not.").WithCode(MayBeDrift)); f.Prove() }, "observed no edit"},
		"a later doubt":        {func(f *Finding) { f.Prove(); f.Certainty = note.Inferred }, "inferred no edit"},
		"a mere expectation":   {func(f *Finding) { f.Recurs = note.RecursLikely }, "observed unknown edit"},
		"an up that left it":   {func(f *Finding) { f.MustRepeat(note.RecursLikely) }, "observed likely edit"},
		"nothing to apply":     {func(f *Finding) { f.Recurs, f.Effect = note.RecursLikely, note.EffectNone }, "observed likely edit"},
		"only an edit is left": {func(f *Finding) { f.Support.IsEdit = true }, "observed no your-edit"},
	} {
		f := New(differs, note.EffectUpdate, Say("It differs.").WithCode(Edit))
		c.rules(f)
		p := Publish([]*Finding{f}, Audience{})[0]
		if got := fmt.Sprint(p.Certainty, " ", p.Recurs, " ", p.Sentences[0].Code); got != c.want {
			t.Errorf("%s: got %s, want %s", reason, got, c.want)
		}
	}
}
