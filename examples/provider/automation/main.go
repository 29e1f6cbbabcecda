// Command automation previews or updates two stacks through Pulumi's Automation API. It needs no change to be explained:
//
//	pulumi-diff-explain run -- automation preview 10.1.0.0/16
package main

import (
	"context"
	"log"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: automation preview|up CIDR")
	}
	program := func(run *pulumi.Context) error {
		var network pulumi.CustomResourceState
		return run.RegisterResource("example:index/network:Network", "net", pulumi.Map{"cidr": pulumi.String(os.Args[2])}, &network)
	}
	for _, name := range []string{"staging", "production"} {
		if err := operate(context.Background(), name, program); err != nil {
			log.Fatal(err)
		}
	}
}

func operate(ctx context.Context, name string, program pulumi.RunFunc) error {
	stack, err := auto.UpsertStackInlineSource(ctx, name, "shop", program)
	switch {
	case err != nil:
	case os.Args[1] == "up":
		_, err = stack.Up(ctx)
	default:
		_, err = stack.Preview(ctx)
	}
	return err
}
