package plaintext

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellGetsEachWordAsItIs(t *testing.T) {
	words := []string{"plain", "urn:pulumi:dev::app::a:b:Group$a:b:Thing::web", "it's; `id` $(id) *", "two words", ""}
	output, err := exec.Command("sh", "-c", `printf '%s\n' `+shellLine(words, false)).Output()
	if want := strings.Join(words, "\n") + "\n"; err != nil || string(output) != want {
		t.Errorf("%q, %v", output, err)
	}
}

func TestPowerShellsQuotesAreDoubled(t *testing.T) {
	if got := shellLine([]string{"up", "it's $a’"}, true); got != "up 'it''s $a’’'" {
		t.Error(got)
	}
}
