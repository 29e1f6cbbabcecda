package pfbridge

import (
	"context"
	"sync/atomic"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/framework"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
)

// observer keeps up with a provider's schemas and plans. Parameterize puts a whole new provider behind the same server.
type observer struct {
	schemas atomic.Pointer[func(token string) *evidence.Schema]
}

func (o *observer) schema(token string) *evidence.Schema {
	if schemas := o.schemas.Load(); schemas != nil {
		return (*schemas)(token)
	}
	return nil
}

// decorate returns what to give the bridge, and answers with this provider's schemas from now on.
func (o *observer) decorate(info tfbridge.ProviderInfo, meta ProviderMetadata) (tfbridge.ProviderInfo, ProviderMetadata) {
	// Of any other kind of provider the bridge complains itself.
	if inner, ok := info.P.(pf.ShimProvider); ok {
		plain := info
		schemas := tfschema.Source(&plain, framework.SDK(inner))
		o.schemas.Store(&schemas)
		info.P = framework.Decorate(inner)
	}
	if parameterize := meta.XParamaterize; parameterize != nil {
		meta.XParamaterize = func(ctx context.Context, request plugin.ParameterizeRequest) (plugin.ParameterizeResponse, error) {
			return parameterize(parameterizing{ctx, o}, request)
		}
	}
	return info, meta
}

// resetFunc is what the bridge's XParameterizeResetProvider takes from its context and calls.
type resetFunc = func(context.Context, tfbridge.ProviderInfo, ProviderMetadata) error

// parameterizing is the context of a Parameterize. The key of the bridge's resetFunc is private, so it is known by its type.
type parameterizing struct {
	context.Context
	observer *observer
}

func (p parameterizing) Value(key any) any {
	value := p.Context.Value(key)
	reset, isReset := value.(resetFunc)
	if !isReset {
		return value
	}
	return func(ctx context.Context, info tfbridge.ProviderInfo, meta ProviderMetadata) error {
		former := p.observer.schemas.Load()
		info, meta = p.observer.decorate(info, meta)
		err := reset(ctx, info, meta)
		if err != nil {
			p.observer.schemas.Store(former)
		}
		return err
	}
}
