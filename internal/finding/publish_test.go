package finding

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

const (
	edited  note.Cause = "test-edited"
	differs note.Cause = "test-differs"
	wraps   note.Cause = "test-wraps"
)

func init() {
	Define(edited, Definition{Traits: IsEdit, WhenCut: "An entry changed."})
	Define(differs, Definition{})
	Define(wraps, Definition{Traits: WrapsDetail})
}

// found offers each action at the finding's own path.
func found(cause note.Cause, path string, actions ...note.Action) *Finding {
	f := New(cause, note.EffectUpdate, Say("It is %s.", string(cause)))
	f.URN, f.RPC, f.Operation = "thing", "Diff", note.OperationUpdate
	f.Path = evidence.ParsePath(path)
	for _, action := range actions {
		offer := Offer{Action: action, Path: f.Path, Tried: true}
		if action == note.ActionApply {
			offer.Path = nil
		}
		f.Offers = append(f.Offers, offer)
	}
	return f
}

func (f *Finding) with(change func(*Finding)) *Finding {
	change(f)
	return f
}

// withSecret is the audience for whom the property m is a secret map.
var withSecret = Audience{Secrets: func(string) *secrets.View {
	view := &secrets.View{Marks: &secrets.Marks{}}
	view.Mark(evidence.ParsePath("m"))
	return view
}}

func outline(published []*Published) string {
	var lines []string
	for _, p := range published {
		line := p.Path + " " + string(p.Cause)
		if p.Fixes != nil {
			for _, fix := range *p.Fixes {
				line += strings.TrimRight(fmt.Sprint(", ", fix.Action, " ", strings.Join(fix.Paths, " ")), " ")
			}
		}
		lines = append(lines, strings.ReplaceAll(line, "test-", ""))
	}
	return strings.Join(lines, "; ")
}

func TestWhatIsPublished(t *testing.T) {
	const apply, match, remove, ignore = note.ActionApply, note.ActionMatchState, note.ActionRemove, note.ActionIgnoreChanges
	replacing := func(f *Finding) { f.Effect = note.EffectReplace }
	later := func(f *Finding) { f.Entry, f.Remarks = 2, []Remark{Say("In other words.")} }
	for reason, c := range map[string]struct {
		findings []*Finding
		want     string
	}{
		"what hides changes comes last": {[]*Finding{found(differs, "a", ignore, match)}, "a differs, match-state a, ignore-changes a"},
		"like findings share their fixes": {
			[]*Finding{found(differs, "a", match), found(differs, "b", match)}, "a differs, match-state a b; b differs, match-state a b",
		},
		"a caveat does not part them": {
			[]*Finding{found(differs, "a", match).with(func(f *Finding) { f.Add(Remark{Code: AboutCaveat, Format: "Unusual."}) }), found(differs, "b", match)},
			"a differs, match-state a b; b differs, match-state a b",
		},
		"no fix undoes an edit": {[]*Finding{found(edited, "a", match, ignore)}, "a edited"},
		"nor one that an option makes a replacement": {
			[]*Finding{found(wraps, "a", match).with(func(f *Finding) { f.Detail = string(edited) })}, "a wraps",
		},
		"no up is advised beside a replacement": {
			[]*Finding{found(differs, "a", apply, match), found(edited, "b").with(replacing)}, "b edited; a differs, match-state a",
		},
		"an up that may replace is not first": {
			[]*Finding{found(differs, "a", apply, match).with((*Finding).RiskReplacing)}, "a differs, match-state a, apply",
		},
		"a cut path is neither removed nor ignored": {[]*Finding{found(differs, "m.CANARY", match, remove, ignore)}, "m differs, match-state m"},
		"a cut path may come to hold an edit":       {[]*Finding{found(differs, "m.CANARY", match), found(edited, "m.CANARY2")}, "m differs; m edited"},
		"entries of a secret map are told once":     {[]*Finding{found(edited, "m.CANARY"), found(edited, "m.CANARY2")}, "m edited"},
		"a later call repeats in other words":       {[]*Finding{found(edited, "a"), found(edited, "a").with(later)}, "a edited"},
		"two elements may share an index":           {[]*Finding{found(edited, "l[0]"), found(edited, "l[0]").with(later)}, "l[0] edited; l[0] edited"},
		"a key that only the call knew to be secret": {
			[]*Finding{found(differs, "copy.CANARY", match).with(func(f *Finding) { f.Hidden = []evidence.Path{f.Path} })}, "copy differs, match-state copy",
		},
		"a root's path is cut by its own resource": {
			[]*Finding{found(differs, "a").with(func(f *Finding) { f.Root = &Root{URN: "other", Path: evidence.ParsePath("m.CANARY")} })}, "a differs",
		},
	} {
		before := string(plaintext.JSON(c.findings))
		published := Publish(c.findings, withSecret)
		if got := outline(published); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", reason, got, c.want)
		}
		if text := plaintext.JSON(Notes(published)); bytes.Contains(text, []byte("CANARY")) {
			t.Errorf("%s: a key is shown: %s", reason, text)
		}
		if string(plaintext.JSON(c.findings)) != before {
			t.Errorf("%s: publishing changed the findings", reason)
		}
	}
}

func TestACutPathKeepsEveryWarning(t *testing.T) {
	f := found(edited, "m.CANARY")
	f.Remarks = []Remark{{Code: Edit, Format: "It is added."}, {Code: FormerIndex, Format: "Its index is old."}, Say("Do not apply this.")}
	if got := Publish([]*Finding{f}, withSecret)[0].Message; got != "An entry changed. Do not apply this." {
		t.Error(got)
	}
}

func TestACutFixIsNoLongerTried(t *testing.T) {
	for path, isTried := range map[string]bool{"m.CANARY": false, "open.key": true} {
		if fix := (*Publish([]*Finding{found(differs, path, note.ActionMatchState)}, withSecret)[0].Fixes)[0]; fix.Tried != isTried {
			t.Errorf("%s: %+v", path, fix)
		}
	}
}

func TestARemarksArgumentsStayText(t *testing.T) {
	f := New(differs, note.EffectUpdate, Say("%s is named.", "%d{paths}"), Say("It is 100%% so."))
	if got := Publish([]*Finding{f}, Audience{})[0].Message; got != "%d{paths} is named. It is 100% so." {
		t.Error(got)
	}
}
