package stack_test

import (
	"cmp"
	"context"
	"io"
	"testing"

	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

func stamped(now string) resource {
	const old = "one"
	return resource{name: "a", old: "'at':'" + old + "'", program: "'at':'" + now + "'", changes: "'at'"}
}

func TestAnUpShowsAValueThatNeverSettles(t *testing.T) {
	for second, want := range map[string]string{"three": "a at input-volatile update", "two": "a at input-changed update"} {
		got := preview(stamped("two")).before(update(stamped(second))).explainWith(t, oneCommand(t))
		if got.String() != want {
			t.Errorf("two, then %s: %s", second, got)
		}
	}
}

func TestAScriptMayHaveEditedTheProgramInBetween(t *testing.T) {
	unedited := resource{name: "a", program: "'at':'one'"}
	cases{"the preview had no diff": {preview(unedited).before(update(stamped("two"))), "a at input-changed update"}}.check(t)

	got := preview(stamped("two")).before(update(stamped("three"))).explain(t)
	if got.String() != "a at input-volatile update" || got[0].Certainty != note.Inferred {
		t.Errorf("%s, %s", got, got[0].Certainty)
	}
}

func TestASecondPreviewShowsAValueThatNeverSettles(t *testing.T) {
	for second, want := range map[string]string{"three": "match-state at", "two": ""} {
		options := oneCommand(t)
		options.Live.PreviewAgain = func(_ context.Context, read func(io.Reader) (bool, error)) error {
			if isWhole, err := read(asJSON(preview(stamped(second)).log)); !isWhole {
				return cmp.Or(err, io.ErrUnexpectedEOF)
			}
			return nil
		}
		got := preview(stamped("two")).explainWith(t, options)
		if isVolatile := got[0].Cause == stack.InputVolatile; isVolatile != (want != "") || sandbox.Actions(got[0].Note) != want {
			t.Errorf("two, then %s: %s, %s", second, got, got[0].Fix)
		}
	}
}
