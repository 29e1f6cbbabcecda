package provider

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// check keeps the program's inputs for the Diff that follows, and explains the checks that have none.
func (e *Explainer) check(c *call, request *pulumirpc.CheckRequest, response *pulumirpc.CheckResponse) []*draft {
	e.seesRun.Store(true)
	past := e.memory.take(c.urn)
	importing := past.read != nil && past.read.operation == note.OperationImport && past.check == nil
	switch {
	case importing:
		c.operation, c.followsRead = note.OperationImport, true
	case len(request.GetOlds().GetFields()) == 0:
		c.operation = note.OperationCreate
	default:
		c.operation = note.OperationUpdate
	}
	// The Diff's own request then shows the program, so nothing needs decoding or keeping.
	isAccepted := c.Err == nil && len(response.GetFailures()) == 0
	if isAccepted && !importing && e.getsOldInputs.Load() && evidence.OnlyAddsDefaults(request.GetNews(), response.GetInputs()) {
		past.check = &checkRecord{}
		e.memory.put(past)
		return nil
	}
	c.decoder.Secrets = past.secrets
	kept := &checkRecord{program: c.decode(request.GetNews())}
	if c.Err != nil {
		return whyCallFailed(c, kept.program, nil)
	}
	kept.bytes = c.decoder.Bytes
	if !e.getsOldInputs.Load() || c.decoder.SawFile {
		kept.old = c.decode(request.GetOlds())
		kept.bytes += c.decoder.Bytes
	}
	checked := c.decode(response.GetInputs())
	kept.checked = evidence.Fingerprint(checked, nil)
	if c.decoder.TooLarge {
		return nil
	}
	if len(response.GetFailures()) == 0 {
		past.check, past.secrets = kept, c.decoder.Secrets
		e.memory.put(past)
	}
	if !importing {
		return nil
	}
	findings := explainImport(&importCheck{call: c}, past.read, kept.program, checked, response.GetFailures())
	// `pulumi import` checks just what it has read, and only warns of the failures. A program has no list of defaults.
	isProgram := c.InProgram || (past.read.inputs.ListsDefaults() && !kept.program.ListsDefaults())
	if mayBeWarning := !isProgram && evidence.Survives(kept.program, past.read.inputs, c.Schema); mayBeWarning {
		for _, f := range findings {
			onlyWarned(&f.Finding)
		}
	}
	return findings
}
