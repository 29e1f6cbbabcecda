package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

const (
	// mostRows is how many rows the summary has under its headings, so that it fits a screen. Accepted losses come on top.
	mostRows = 13
	// mostAccepted is how many of those are listed.
	mostAccepted = 30
	// namesInRow is how many resources, or paths, a row with a reason names.
	namesInRow = 3
	// namesWidth is how many characters a row of names alone takes, and mostRowsOfNames how many such rows a part has.
	namesWidth      = 90
	mostRowsOfNames = 4
)

var concernTitles = [...]string{
	fails: "Fails", collides: "May fail or be lost", deletes: "Deletes", replaces: "Replaces", drifts: "Changed outside Pulumi",
	needsALook: "Needs a look", otherVersion: "Differs with the other version", comesBack: "Updates on every run",
	accepted: "Accepted", noAction: "No action needed",
}

// part is the summary's account of one concern.
type part struct {
	concern  concern
	subjects []*subject
	rows     []row
	// unlisted counts the resources whose rows did not fit.
	unlisted int
}

// row is some resources with one reason. Its reason may be empty.
type row struct {
	concern  concern
	subjects []*subject
	reason   string
}

// longestInSummary is how many characters of a name or path the summary shows.
const longestInSummary = 60

func clipping(quote quoter) quoter {
	return func(text string) string { return quote(clip(text, longestInSummary)) }
}

func clip(text string, most int) string {
	if characters := []rune(text); len(characters) > most {
		return string(characters[:most-1]) + "…"
	}
	return text
}

func (r row) text(quote quoter) string {
	quote = clipping(quote)
	if r.reason == "" {
		return plaintext.List(namesOf(r.subjects), len(r.subjects), quote)
	}
	return plaintext.List(namesOf(r.subjects), namesInRow, quote) + ": " + r.reason
}

// summary counts each resource once, under its gravest concern.
func (s story) summary(acceptedLines []*report.Line, quote quoter) (parts []*part) {
	rows := slices.Concat(s.rows(clipping(quote)), acceptedRows(acceptedLines, quote))
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.concern, b.concern) })
	type key struct {
		urn, name    string
		isComparison bool
	}
	isCounted := map[key]bool{}
	for _, r := range rows {
		r.subjects = slices.DeleteFunc(slices.Clone(r.subjects), func(own *subject) bool {
			k := key{urn: own.urn, isComparison: r.concern == otherVersion}
			if own.urn == "" {
				k.name = own.name
			}
			// A loss that was accepted is listed whatever else is said of the resource.
			isRepeat := isCounted[k] && r.concern != accepted
			isCounted[k] = true
			return isRepeat
		})
		if len(r.subjects) == 0 {
			continue
		}
		if len(parts) == 0 || parts[len(parts)-1].concern != r.concern {
			parts = append(parts, &part{concern: r.concern})
		}
		p := parts[len(parts)-1]
		p.subjects, p.rows = append(p.subjects, r.subjects...), append(p.rows, r)
	}
	fitRows(parts)
	return parts
}

func (s story) rows(quote quoter) (rows []row) {
	for _, section := range s.sections {
		rows = append(rows, row{section.entries[0].concern(), section.subjects, s.reason(section, quote)})
		following := row{concern: replaces, reason: "because of " + quote(section.subjects[0].name)}
		eachBranch(section.cascade, func(b *branch) {
			if b.Effect == explain.EffectReplace {
				following.subjects = append(following.subjects, b.subjects...)
			} else {
				rows = append(rows, row{concern: noAction, subjects: b.subjects})
			}
		})
		rows = append(rows, following)
	}
	return append(rows, row{concern: drifts, subjects: s.drifted})
}

// reason is that of a section's first entry.
func (s story) reason(section *section, quote quoter) string {
	f := section.entries[0]
	code, other := quote(f.code()), quote(s.names(f.CausedByURN))
	var text string
	switch {
	case f.Cause == explain.Renamed:
		text = "created in place of " + other + ", which is deleted. It looks like a rename " + code
	case f.Cause == explain.Removed && f.Certainty == explain.Inferred:
		text = "unless it is declared inside an apply " + code
	case f.Cause == explain.Removed && f.Detail == "":
		text = "not in your program " + code
	case f.Cause == explain.Collision && f.CausedByURN != "":
		text = "has the same name in the cloud as " + other + " " + code
	case f.Cause == explain.Collision:
		text = "its replacement has the same name in the cloud " + code
	case f.isYourEdit():
		text = "your edit of " + f.what(namesInRow, quote)
	case f.Effect == explain.EffectNone && f.Operation == explain.OperationUpdate && f.Path != "":
		text = f.what(namesInRow, quote) + " is not applied " + code
	default:
		text = strings.TrimSpace(f.what(namesInRow, quote) + " " + code)
	}
	var marks []string
	if f.Against != "" {
		marks = append(marks, wouldWords[f.Effect]+" with "+quote(f.Against))
	}
	if c := f.concern(); c == replaces || c == deletes {
		marks = caveatsOf(section.subjects[0].Place)
		if f.isPermanent() {
			marks = append(marks, "on every run")
		}
	}
	return text + finding.Marks(marks...)
}

// acceptedRows has one for each resource that an accepted note replaces or deletes.
func acceptedRows(lines []*report.Line, quote quoter) (rows []row) {
	names := namerOf(lines)
	fates, reasons := map[string]string{}, map[string]*distinct{}
	var order distinct
	for _, line := range lines {
		fate := map[explain.Effect]string{explain.EffectReplace: "replaced", explain.EffectDelete: "deleted"}[line.Effect]
		if line.Cause == explain.Renamed {
			fate = "created in place of " + quote(names(line.CausedByURN)) + ", which is deleted"
		}
		if reasons[line.URN] == nil {
			reasons[line.URN] = &distinct{}
		}
		reasons[line.URN].add(line.Reason)
		if fate != "" && line.Against == "" {
			order.add(line.URN)
			fates[line.URN] = fate
		}
	}
	for _, urn := range order.items {
		reason := fates[urn]
		for _, given := range reasons[urn].items {
			reason += ". Reason: " + quote(given)
		}
		rows = append(rows, row{accepted, []*subject{{urn: urn, name: names(urn)}}, reason})
	}
	return rows
}

// fitRows gives each part one row, and the rest to the gravest.
func fitRows(parts []*part) {
	spare := mostRows - len(parts)
	for _, p := range parts {
		room := 1 + spare
		switch p.concern {
		case noAction:
			p.rows = nil
			continue
		case accepted:
			room = mostAccepted
		case drifts:
			p.rows, room = rowsOfNames(p.subjects), min(room, mostRowsOfNames)
		case comesBack:
			// These are known already.
			p.rows, room = rowsOfNames(p.subjects), 1
		}
		kept := min(len(p.rows), room)
		for _, r := range p.rows[kept:] {
			p.unlisted += len(r.subjects)
		}
		p.rows, spare = p.rows[:kept], spare-(kept-1)
	}
}

func rowsOfNames(subjects []*subject) (rows []row) {
	width := namesWidth
	for _, own := range subjects {
		length := len(own.name + ", ")
		if width+length > namesWidth {
			rows, width = append(rows, row{}), 0
		}
		last := &rows[len(rows)-1]
		last.subjects, width = append(last.subjects, own), width+length
	}
	return rows
}

// count says how many resources the part is about, and how many of them are destroyed in an unusual way.
func (p *part) count() string {
	var resources, providers int
	caveats := map[finding.Caveat]int{}
	for _, own := range p.subjects {
		if own.urn == "" || urns.IsProvider(own.urn) {
			providers++
		} else {
			resources++
		}
		for _, caveat := range own.Caveats {
			caveats[caveat]++
		}
	}
	words := slices.DeleteFunc([]string{counted(resources, "resource"), counted(providers, "provider")}, func(word string) bool { return word == "" })
	var marks []string
	for _, caveat := range []finding.Caveat{finding.Protected, finding.ImportBlocks, finding.Retained, finding.DeletesFirst} {
		destroys := p.concern == deletes || p.concern == replaces
		if destroys && caveats[caveat] > 0 && len(p.subjects) > 1 {
			marks = append(marks, fmt.Sprintf("%d %s", caveats[caveat], countedCaveats[caveat]))
		}
	}
	if p.unlisted > 0 {
		marks = append(marks, fmt.Sprintf("%d not listed here", p.unlisted))
	}
	return strings.Join(words, " and ") + finding.Marks(marks...)
}

var countedCaveats = map[finding.Caveat]string{
	finding.Protected: "blocked by protect", finding.ImportBlocks: "blocked by import", finding.Retained: "left in the cloud", finding.DeletesFirst: "deleted first",
}

func counted(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return plaintext.Count(n, noun)
}

// Losses sums up in one line what fails or is lost, for a prompt that comes after the summary has scrolled away. It may be empty.
func Losses(document Document) string {
	var counts []string
	for _, p := range tell(document.Lines).summary(nil, plaintext.Line) {
		if p.concern <= replaces {
			counts = append(counts, concernTitles[p.concern]+": "+plaintext.Count(len(p.subjects), "resource")+".")
		}
	}
	return strings.Join(counts, " ")
}
