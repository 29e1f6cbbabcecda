package finding

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Audience is what may be shown to whoever gets the notes. The zero value shows every key that no call marked as secret.
type Audience struct {
	// Secrets returns what else is known of a resource's secrets, or nil.
	Secrets func(urn string) *secrets.View
	// WhenCut is added to a note whose path is cut for that.
	WhenCut []Remark
	// StackFlags returns the flags that make Pulumi act on a resource's stack. Without it the stack is named as in the URN.
	StackFlags func(urn string) []string
	// ConfigFile is the --config-file that Pulumi was given, if any.
	ConfigFile string
	// TraceID names the trace that has the same notes, if there is one.
	TraceID string
}

// Published is a note, with what some outputs need besides.
type Published struct {
	note.Note
	// Sentences are the parts of its message.
	Sentences []Sentence
	// Finding is what it was made from. Its paths are not redacted.
	Finding *Finding
	// IsCut is set when the note shows only a part of the finding's path, and IsCutInDoubt when that is only because
	// it is not known what is secret.
	IsCut, IsCutInDoubt bool
}

// Notes returns the notes alone.
func Notes(published []*Published) []note.Note {
	var notes []note.Note
	for _, p := range published {
		notes = append(notes, p.Note)
	}
	return notes
}

// Publish turns findings into notes, roots first. It is the one way from a finding to any output, and it changes no finding.
//
// It makes only the claims that have their evidence, cuts every path at the resource's secrets, holds the offers to the
// rules of advice, drops repeats, and words what is left.
func Publish(findings []*Finding, audience Audience) []*Published {
	p := publisher{audience: audience, redactors: map[string]redactor{}, byURN: ByURN(findings)}
	var all []*Published
	for _, ofResource := range byResource(findings) {
		published := p.publishResource(ofResource)
		published = withoutRepeats(published)
		shareAndWordFixes(published)
		all = append(all, published...)
	}
	slices.SortStableFunc(all, func(x, y *Published) int { return x.Finding.rank() - y.Finding.rank() })
	return all
}

// byResource keeps what another version would do to a resource apart from what the present one does.
func byResource(findings []*Finding) [][]*Finding {
	type resource struct{ urn, against string }
	return groupBy(findings, func(f *Finding) resource { return resource{f.URN, f.Against} })
}

type publisher struct {
	audience  Audience
	byURN     map[string][]*Finding
	redactors map[string]redactor
}

func (p publisher) redactor(urn string) redactor {
	if known, isKnown := p.redactors[urn]; isKnown {
		return known
	}
	var view *secrets.View
	if p.audience.Secrets != nil {
		view = p.audience.Secrets(urn)
	}
	p.redactors[urn] = newRedactor(p.byURN[urn], view)
	return p.redactors[urn]
}

func (p publisher) publishResource(findings []*Finding) (published []*Published) {
	r := p.redactor(findings[0].URN)
	isReplaced := slices.ContainsFunc(findings, (*Finding).Replaces)
	edits := editedPaths(findings, r)
	for _, f := range findings {
		offers := r.offers(f)
		for i := range offers {
			// A path that was cut may have come to hold an edit.
			holdsEdit := offers[i].Path != nil && edits.HasAtOrBelow(offers[i].Path)
			offers[i].HoldsEdit = offers[i].HoldsEdit || holdsEdit
		}
		a := adviser{Finding: f, isReplacedAnyway: isReplaced}
		result := p.redact(f, r)
		result.Fixes = p.fixesOf(f, a.advise(offers))
		if result.Fixes == nil {
			result.Fix = a.fallback()
		}
		published = append(published, result)
	}
	return published
}

// editedPaths leaves out an element that an edit only moves, which has the edit's cause too.
func editedPaths(findings []*Finding, r redactor) *evidence.PathSet {
	edits := &evidence.PathSet{}
	for _, f := range findings {
		isMoved := f.Root != nil && f.Root.URN == ""
		if f.IsAsked() && f.Effect != note.EffectNone && !isMoved {
			edits.Add(r.cut(f.Path))
		}
	}
	return edits
}

// redact returns the finding's note, without its advice.
func (p publisher) redact(f *Finding, r redactor) *Published {
	path := r.cut(f.Path)
	result := &Published{Finding: f, IsCut: len(path) < len(f.Path), Note: note.Note{
		Provider: f.Provider, Evidence: f.Evidence, URN: f.URN, RPC: f.RPC, Operation: f.Operation,
		Path: path.String(), TFPath: f.TFPath, TFType: f.TFType,
		Cause: f.Cause, Detail: f.Detail, Role: note.RoleRoot, CausedByURN: f.OtherURN,
		Effect: f.Effect, Certainty: f.claimedCertainty(), Recurs: f.claimedRecurs(),
		ProviderFix: f.ProviderFix, Source: f.Source, Standing: f.Standing, TraceID: p.audience.TraceID,
	}}
	if root := f.Root; root != nil {
		result.Role = note.RoleKnockOn
		result.CausedBy = p.redactor(cmp.Or(root.URN, f.URN)).cut(root.Path).String()
		result.CausedByURN = root.URN
	}

	remarks := f.Remarks
	if result.IsCut {
		remarks = remarksForCutPath(f)
	}
	if isCutForAudience := r.view != nil && len(path) < len(f.OpenPath()); isCutForAudience {
		result.TFPath = r.view.Schema.TerraformPath(path)
		result.IsCutInDoubt = r.view.Doubt
		remarks = slices.Concat(remarks, p.audience.WhenCut)
	}
	result.Sentences = sentencesOf(f.claimedRemarks(remarks))
	result.Message = Join(result.Sentences)
	return result
}

func (p publisher) fixesOf(f *Finding, offers []Offer) *[]note.Fix {
	if len(offers) == 0 {
		return nil
	}
	fixes := make([]note.Fix, len(offers))
	for i, offer := range offers {
		fixes[i] = note.Fix{Action: offer.Action, Command: p.commandOf(f, offer), Alias: offer.Alias, AliasParts: offer.AliasParts, Risk: offer.Risk, Tried: offer.Tried}
		if offer.Path != nil {
			fixes[i].Paths = []string{offer.Path.String()}
		}
	}
	return &fixes
}
