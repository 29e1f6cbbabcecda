// Package causes embeds the manual's page on each cause.
package causes

import "embed"

// Pages holds CODE.md for each cause code.
//
//go:embed *.md
var Pages embed.FS
