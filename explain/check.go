package explain

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// check keeps the program's inputs for the Diff that follows, and explains the checks that have none.
func (e *Explainer) check(s *subject, request *pulumirpc.CheckRequest, response *pulumirpc.CheckResponse) []*finding {
	e.seesRun.Store(true)
	past := e.memory.take(s.urn)
	importing := past.read != nil && past.read.operation == OperationImport && past.check == nil
	switch {
	case importing:
		s.operation = OperationImport
	case len(request.GetOlds().GetFields()) == 0:
		s.operation = OperationCreate
	default:
		s.operation = OperationUpdate
	}
	if !importing && e.getsOldInputs.Load() && s.call.Err == nil && len(response.GetFailures()) == 0 &&
		evidence.OnlyAddsDefaults(request.GetNews(), response.GetInputs()) {
		past.check = &checkRecord{}
		e.memory.put(past)
		return nil
	}
	s.decoder.Secrets = past.secrets
	kept := &checkRecord{program: s.decode(request.GetNews())}
	if s.call.Err != nil {
		return s.whyCallFailed(kept.program, nil)
	}
	kept.bytes = s.decoder.Bytes
	if !e.getsOldInputs.Load() || s.decoder.SawFile {
		kept.old = s.decode(request.GetOlds())
		kept.bytes += s.decoder.Bytes
	}
	checked := s.decode(response.GetInputs())
	kept.checked = evidence.Fingerprint(checked, nil)
	if s.decoder.TooLarge {
		return nil
	}
	if len(response.GetFailures()) == 0 {
		past.check, past.secrets = kept, s.decoder.Secrets
		e.memory.put(past)
	}
	if !importing {
		return nil
	}
	s.loadSchema()
	return s.importCheck(past.read, kept.program, checked, response.GetFailures())
}
