package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// branch is resources that change because the one above them does.
type branch struct {
	// entry has the gravest of their lines, and the paths of all.
	entry
	subjects []*subject
	below    []*branch
	// isTentative is set when it rests on a value that is not known yet.
	isTentative bool
}

func followsAnother(line *report.Line) bool {
	return line.Role == explain.RoleKnockOn && line.CausedByURN != "" && line.CausedByURN != line.URN && line.Against == ""
}

// growCascades moves each line that follows from another resource into a tree under that resource's own section.
func growCascades(subjects []*subject) {
	roots := map[string]*subject{}
	for _, own := range subjects {
		if slices.ContainsFunc(own.own, func(line *report.Line) bool { return line.Role != explain.RoleKnockOn && line.Against == "" }) {
			roots[own.urn] = own
		}
	}
	type place struct{ root, urn string }
	branches, order := map[place]*branch{}, []place(nil)
	for _, own := range subjects {
		own.takeFollowing(func(line *report.Line) bool { return followsAnother(line) && roots[line.CausedByURN] != nil })
		for _, line := range own.following {
			at := place{line.CausedByURN, own.urn}
			if branches[at] == nil {
				branches[at] = &branch{entry: entry{Line: line}, subjects: []*subject{own}}
				order = append(order, at)
			}
			branches[at].take(line)
		}
	}
	above := map[*branch]*branch{}
	for _, at := range order {
		b := branches[at]
		parent := branches[place{at.root, branches[at].Via}]
		// A log can have a cycle in it.
		for ancestor, steps := parent, 0; ancestor != nil && steps < deepest; ancestor, steps = above[ancestor], steps+1 {
			if ancestor == b {
				parent = nil
			}
		}
		above[b] = parent
	}
	for _, at := range order {
		if b := branches[at]; depthOf(b, above) > 0 {
			above[b].below = append(above[b].below, b)
		} else {
			roots[at.root].cascade = append(roots[at.root].cascade, b)
		}
	}
	for _, root := range roots {
		root.cascade = mergeLeaves(root.cascade)
	}
}

// deepest is how far a cascade is indented. What lies deeper is listed under the root.
const deepest = 8

// depthOf is 0 for a branch that stands right under the root.
func depthOf(b *branch, above map[*branch]*branch) (depth int) {
	for ; above[b] != nil; b = above[b] {
		depth++
		if depth == deepest {
			return 0
		}
	}
	return depth
}

// takeFollowing sets apart the lines that pass, and drops their knock-ons. One that has a fix is also told in full.
func (own *subject) takeFollowing(passes func(*report.Line) bool) {
	followed := map[string]bool{}
	for _, line := range own.own {
		if passes(line) {
			own.following = append(own.following, line)
			followed[line.Path] = true
		}
	}
	own.own = slices.DeleteFunc(own.own, func(line *report.Line) bool {
		isKnockOn := line.Role == explain.RoleKnockOn && line.CausedByURN == "" && followed[line.CausedBy] && line.Effect != explain.EffectReplace
		onlyPassesOn := passes(line) && line.Fix == ""
		return isKnockOn || onlyPassesOn
	})
}

func (b *branch) take(line *report.Line) {
	if line.Effect == explain.EffectReplace && b.Effect != explain.EffectReplace {
		b.Line = line
	}
	b.paths.add(evidence.ParsePath(line.Path).Top())
	b.isTentative = b.isTentative || line.Remark(finding.MayTurnOutSame) != ""
}

// mergeLeaves puts on one line the resources that change alike, and replacements first.
func mergeLeaves(branches []*branch) (merged []*branch) {
	alike := map[string]*branch{}
	for _, b := range branches {
		key := strings.Join(append([]string{b.code(), b.verdict(plaintext.Line)}, b.paths.items...), "\x00")
		switch {
		case b.below != nil:
			b.below, merged = mergeLeaves(b.below), append(merged, b)
		case alike[key] == nil:
			alike[key], merged = b, append(merged, b)
		default:
			alike[key].subjects = append(alike[key].subjects, b.subjects...)
		}
	}
	slices.SortStableFunc(merged, func(a, b *branch) int { return cmp.Compare(a.concern(), b.concern()) })
	return merged
}

// verdict says what happens to the branch's resources, and through which inputs.
func (b *branch) verdict(quote quoter) string {
	text := map[explain.Effect]string{explain.EffectReplace: "replaced", explain.EffectUpdate: "updated"}[b.Effect]
	if paths := b.what(namesInRow, quote); paths != "" {
		text += " because of " + paths
	}
	marks := caveatsOf(b.subjects[0].Place)
	if b.Certainty == explain.Inferred {
		marks = append(marks, finding.CertaintyWords(b.Certainty))
	}
	return cmp.Or(text, "affected") + finding.Marks(marks...)
}

func eachBranch(branches []*branch, visit func(*branch)) {
	for _, b := range branches {
		visit(b)
		eachBranch(b.below, visit)
	}
}

// doubt is the sentence under a cascade, or "".
func (s *section) doubt() (sentence string) {
	eachBranch(s.cascade, func(b *branch) {
		if b.isTentative {
			sentence = "These resources change only if the values that they depend on really turn out different."
		}
	})
	return sentence
}
