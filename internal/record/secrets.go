package record

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// markedSecrets has the secrets that the log marks anywhere, also in calls that are not kept.
type markedSecrets struct {
	// messages has each request or response with a secret in it.
	messages map[Bag]bool
	// config has the secret values of the stacks' configuration.
	config map[string]bool
}

func (m *markedSecrets) read(entry *grpclog.Entry, s *store) {
	if m.messages == nil {
		m.messages, m.config = map[Bag]bool{}, map[string]bool{}
	}
	for _, message := range []Bag{Bag(entry.Request), Bag(entry.Response)} {
		if message.HasSecret() {
			m.messages[s.keep(message)] = true
		}
	}
	if entry.Fields()["configSecretKeys"] == nil {
		return
	}
	// Run, Construct and Call all have these two fields.
	var request struct {
		Config           map[string]string `json:"config"`
		ConfigSecretKeys []string          `json:"configSecretKeys"`
	}
	_ = json.Unmarshal(entry.Request, &request) // A field of another type stays empty.
	for _, key := range request.ConfigSecretKeys {
		m.config[request.Config[key]] = true
	}
}

// Secrets returns every logged message that has a value marked as secret, and the secret values of the configuration.
func (r *Record) Secrets() (messages []Bag, config []string) {
	return slices.Collect(maps.Keys(r.secrets.messages)), slices.Collect(maps.Keys(r.secrets.config))
}

// Marks gathers which of the resource's values are secret, from its registrations and steps. They reach a bridged
// provider unmarked.
func (r *Resource) Marks() *secrets.Marks {
	marks := &secrets.Marks{}
	for _, registration := range r.registrations {
		if registration.Transform != nil {
			markSecrets(marks, registration.Transform.Arguments)
		}
		for _, name := range registration.Request.GetAdditionalSecretOutputs() {
			marks.Mark(evidence.Path{evidence.Key(name)})
		}
		markSecrets(marks, registration.Program, registration.Outputs)
		marks.Show(registration.Program.Value())
	}
	for _, step := range r.Steps {
		for _, state := range step.States() {
			markSecrets(marks, state.Inputs, state.Outputs)
		}
	}
	return marks
}

func markSecrets(marks *secrets.Marks, bags ...Bag) {
	for _, bag := range bags {
		if !bag.HasSecret() {
			continue
		}
		value, paths := bag.ValueAndSecrets()
		if value == nil {
			marks.MarkAll()
		}
		marks.Mark(paths...)
	}
}

// HasSecret reports whether [Resource.Marks] has any. It is much quicker.
func (r *Resource) HasSecret() bool {
	for _, registration := range r.registrations {
		hasSecretArgument := registration.Transform != nil && registration.Transform.Arguments.HasSecret()
		hasSecretOutput := registration.Outputs.HasSecret() || len(registration.Request.GetAdditionalSecretOutputs()) > 0
		if hasSecretArgument || hasSecretOutput || registration.Program.HasSecret() {
			return true
		}
	}
	return slices.ContainsFunc(r.Steps, func(step *Step) bool { return slices.ContainsFunc(step.States(), (*StepState).HasSecret) })
}

// HasSecret reports whether the inputs or outputs have one.
func (s *StepState) HasSecret() bool { return s.Inputs.HasSecret() || s.Outputs.HasSecret() }
