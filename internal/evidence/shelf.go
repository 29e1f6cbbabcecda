package evidence

// shelfValues bounds a [Shelf], at the price that its documents were parsed for.
const shelfValues = 2 * fullAllowance

// Shelf keeps parsed documents for a reader that explains the same calls twice. A document from the shelf costs the
// allowance what it first did, so no note depends on the shelf. The zero value is empty, and a nil *Shelf keeps
// nothing. It is not safe for concurrent use.
type Shelf struct {
	byText map[string]shelved
	values int
}

type shelved struct {
	parsed *document
	price  int
}

// parse returns nil for a text that is no document, or for which pay refuses.
func (s *Shelf) parse(text string, pay func(values int) bool) *document {
	if s != nil {
		if kept, known := s.byText[text]; known && pay(kept.price) {
			return kept.parsed
		}
	}
	var fresh shelved
	covered := true
	charge := func(values int) bool {
		fresh.price, covered = fresh.price+values, covered && pay(values)
		return covered
	}
	if charge(price(text)) {
		fresh.parsed = parseDocument(text, charge)
	}
	if s != nil && covered && s.values+fresh.price <= shelfValues {
		if s.byText == nil {
			s.byText = map[string]shelved{}
		}
		s.byText[text], s.values = fresh, s.values+fresh.price
	}
	return fresh.parsed
}
