// Command tfgen generates the example's Pulumi schema and bridge metadata. `go generate ./...` runs it.
package main

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfgen"

	"github.com/diffexplain/diffexplain/examples/provider/example"
)

func main() {
	tfgen.MainWithMuxer("example", example.Provider())
}
