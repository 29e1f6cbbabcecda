package evidence

import "testing"

// The words stand here a second time because a golden file would follow a change to them.
func TestAsidesOfWrittenReportsAreRecognised(t *testing.T) {
	for written, aside := range map[string]Aside{
		"If you made no edit, a refresh recorded drift or a permanent diff.":                           MayBeNoEdit,
		"Or you have just edited it: a refresh overwrites the recorded inputs, so the two look alike.": MayBeEdit,
		"The provider cannot change it in place.":                                                      NotInPlace,
		"`pulumi-diff-explain run --values` names the keys, unless the document is secret.":            ValuesWouldTell,
	} {
		message := "It differs. " + written + " It is protected."
		if rest := WithoutAsides(message, aside); !aside.In(message) || aside.In(rest) || rest != "It differs. It is protected." {
			t.Errorf("%q is not found in a report's message, or leaves %q", written, rest)
		}
	}
}
