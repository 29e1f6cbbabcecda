package evidence

import (
	"math/big"
	"regexp"
	"strings"
)

// quantityPattern is a number with a prefix of the SI or its binary counterpart, as in 500m or 1Gi.
var quantityPattern = regexp.MustCompile(`^(\d{1,20}(?:\.\d{1,20})?)(|[numkMGTPE]|[KMGTPE]i)$`)

// parseQuantity returns nil for any other text.
func parseQuantity(text string) *big.Rat {
	match := quantityPattern.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	amount, _ := new(big.Rat).SetString(match[1]) // The pattern admits only numerals.
	prefix, isBinary := strings.CutSuffix(match[2], "i")
	step, power := big.NewRat(1000, 1), 0
	switch {
	case isBinary:
		step, power = big.NewRat(1024, 1), strings.Index("KMGTPE", prefix)+1
	case prefix != "":
		const prefixes = "num kMGTPE"
		power = strings.Index(prefixes, prefix) - strings.Index(prefixes, " ")
	}
	for range max(power, -power) {
		if power > 0 {
			amount.Mul(amount, step)
		} else {
			amount.Quo(amount, step)
		}
	}
	return amount
}

func sameQuantity(a, b string) bool {
	x, y := parseQuantity(a), parseQuantity(b)
	return x != nil && y != nil && x.Cmp(y) == 0
}
