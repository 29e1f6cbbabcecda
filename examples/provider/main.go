// Command pulumi-resource-example is a muxed bridged provider. Its one line of diffexplain is the call in main,
// which was tfbridge.MainWithMuxer.
package main

import (
	"context"

	"github.com/diffexplain/diffexplain/examples/provider/example"
	"github.com/diffexplain/diffexplain/middleware/pfbridge"
)

func main() {
	pfbridge.MainWithMuxer(context.Background(), "example", example.Provider(), example.Schema)
}
