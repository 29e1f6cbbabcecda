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
	// why this updates
	//   size  [input-changed]
	//     Your program's value differs from what the last up or refresh recorded. If you made no edit, a
	//     refresh recorded drift or a permanent diff.
}
