package secrets_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
)

func inJSON(text string) string {
	quoted, _ := json.Marshal(text) // Any string can be written.
	return string(quoted)
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// holders put a password into a secret.
var holders = map[string]func(string) string{
	"alone":  func(p string) string { return p },
	"URL":    func(p string) string { return "postgres://" + url.UserPassword("app", p).String() + "@db/shop" },
	".env":   func(p string) string { return "HOST=db\r\nexport TOKEN=" + p + "\r\n" },
	"YAML":   func(p string) string { return "db:\n  key: " + inJSON(p) + "\n" },
	"JSON":   func(p string) string { return `{"db":{"key":` + inJSON(p) + `,"port":1}}` },
	"XML":    func(p string) string { return "<db><key>" + html.EscapeString(p) + "</key></db>" },
	"base64": func(p string) string { return inBase64("TOKEN=" + p) },
}

// escapes put it into other text.
var escapes = map[string]func(string) string{
	"none":         func(p string) string { return p },
	"upper case":   strings.ToUpper,
	"URL query":    url.QueryEscape,
	"URL, twice":   func(p string) string { return url.QueryEscape(url.PathEscape(p)) },
	"XML":          html.EscapeString,
	"JSON":         inJSON,
	"ASCII":        strconv.QuoteToASCII,
	"shell quotes": func(p string) string { return "'" + strings.ReplaceAll(p, "'", `'\''`) + "'" },
	"backslashes":  func(p string) string { return regexp.MustCompile(`\W`).ReplaceAllString(p, `\$0`) },
	"SQL":          func(p string) string { return strings.ReplaceAll(p, "'", "''") },
	"base64":       func(p string) string { return inBase64("x=" + url.QueryEscape(p)) },
	"hex":          func(p string) string { return hex.EncodeToString([]byte(p)) },
	"SHA-256":      func(p string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(p))) },
}

func TestAPasswordIsFoundInEveryEscapeOfEverySecretThatHoldsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from string) string { return string([]rune(from)[random.IntN(len([]rune(from)))]) }
	const letters, marks = "ghjkqvwxyzGHJKQ0123456789é", `!#$%&'()*+/:;<=>?@\^|~ "`
	for range 100 {
		password := pick(letters)
		for range 3 + random.IntN(6) {
			password += strings.Repeat(pick(marks), random.IntN(2)) + pick(letters)
		}
		for holder, hold := range holders {
			var texts secrets.Texts
			texts.Add(hold(password))
			for name, escape := range escapes {
				if text := "pw " + escape(password) + " end"; !texts.ShowIn(text) {
					t.Errorf("%q, as %s, is not found in %q (%s)", password, holder, text, name)
				}
			}
			for _, unrelated := range []string{"silver", "t3.micro", "10.0.0.0/16", "db"} {
				if texts.ShowIn(unrelated) {
					t.Errorf("%q, as %s, is found in %q", password, holder, unrelated)
				}
			}
		}
	}
}

func TestAPieceOfALongSecretIsFound(t *testing.T) {
	var texts secrets.Texts
	texts.Add("q8Zr31LxVb90TtKd7wYh")
	for text, want := range map[string]bool{"it starts with q8Zr31Lx...": true, "…90TtKd7wYh": true, "q8Z": false} {
		if texts.ShowIn(text) != want {
			t.Errorf("%q: %v", text, !want)
		}
	}
}

func TestAShortPasswordIsFoundInAConnectionString(t *testing.T) {
	for secret, password := range map[string]string{
		"app:Xy7!k@tcp(db)/shop": "Xy7!k", "db:5432:shop:app:Xy7!k": "Xy7!k", "mysql -u app -pS3cret7 shop": "S3cret7",
	} {
		var texts secrets.Texts
		if texts.Add(secret); !texts.ShowIn("password=" + password) {
			t.Errorf("%q is not found in %q", password, secret)
		}
	}
}

func TestAKeyHoldsASecretOnlyIfItHasAllOfIt(t *testing.T) {
	var texts secrets.Texts
	texts.Add("q8Zr31Lx")
	texts.Add(`{"owner": "shop"}`)
	hash := sha256.Sum256([]byte("q8Zr31Lx"))
	for key, want := range map[string]bool{
		"q8Zr31Lx": true, "token/Q8ZR31LX": true, inBase64("q8Zr31Lx"): true, hex.EncodeToString(hash[:]): true,
		"owner": false, "shop": false, "q8Z": false,
	} {
		if texts.WholeIn(key) != want {
			t.Errorf("%q: %v", key, !want)
		}
	}
}
