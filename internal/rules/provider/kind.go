package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// kind is what a provider is built on, which decides what advice can work and in what terms its author is addressed.
type kind uint8

const (
	notBridged kind = iota
	// someBridge is a bridged provider whose SDK does not show. The dynamic provider serves both alike.
	someBridge
	sdkv2
	framework
)

// kind goes by the live schema or, without one, by the keys that the bridge leaves in inputs and state. An old
// Plugin Framework bridge leaves none, and with no mapping passes for not bridged.
func (c *call) kind() kind {
	origin := c.Schema.Is().Origin
	switch {
	case origin == evidence.Framework:
		return framework
	case origin == evidence.SDKv2 || c.decoder.SawDefaults:
		return sdkv2
	case c.Schema != nil || c.decoder.SawBridgeState:
		return someBridge
	default:
		return notBridged
	}
}

// servesSDKv2 reports whether the resource is SDKv2's, under whichever bridge. That SDK adds an optional ID to every schema.
func (c *call) servesSDKv2() bool {
	id := c.terraformID().Is()
	hasOptionalID := id.Optional && id.Computed
	return c.kind() == sdkv2 || hasOptionalID
}

// idName is what both Pulumi and Terraform reserve for a resource's ID.
const idName = "id"

// terraformID returns the property that holds Terraform's ID, or nil. The dynamic provider gives it another name.
func (c *call) terraformID() *evidence.Schema { return c.Schema.Properties().ByTerraform[idName] }

// terms picks the words for the provider's kind. The last are for one that is not bridged, or whose SDK is unknown.
func (c *call) terms(forSDKv2, forFramework, forAny string) string {
	switch c.kind() {
	case sdkv2:
		return forSDKv2
	case framework:
		return forFramework
	default:
		return forAny
	}
}

// planName names the provider's planning, with the hook that its SDK has for that.
func (c *call) planName() string {
	return c.terms("The provider's plan (CustomizeDiff)", "The provider's plan (a plan modifier or ModifyPlan)", "The provider's own plan")
}
