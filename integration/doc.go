// Package integration tests diffexplain against the real bridge, Pulumi CLI and Jaeger. It is a module of
// its own because SDKv2 resources need Pulumi's fork of the SDK, and the library's go.mod may have no replace.
package integration
