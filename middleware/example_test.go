package middleware_test

import (
	"context"
	"fmt"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/middleware"
)

func ExampleWrap() {
	server := middleware.Wrap(answering("size"), middleware.WithNotes(func(notes []explain.Note) {
		fmt.Println(explain.Warning(notes))
	}))
	_, _ = server.Diff(context.Background(), editing("size"))
	// Output:
	// why this is updated
	//   size  [input-changed]
	//     Your value differs from what the last update or refresh recorded. If you did not edit it, a
	//     refresh changed the recorded value.
}
