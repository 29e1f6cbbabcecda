package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/docs/causes"
	"github.com/diffexplain/diffexplain/explain"
)

func causeCodes() []string {
	var codes []string
	for _, cause := range explain.Causes() {
		codes = append(codes, string(cause))
	}
	return codes
}

func newCauseCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "cause [CODE]",
		Short:     "Describe a cause, or list all causes",
		Example:   "  pulumi-diff-explain cause\n  pulumi-diff-explain cause state-omitted",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: causeCodes(),
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				for _, code := range causeCodes() {
					page, err := causes.Pages.ReadFile(code + ".md")
					if err != nil {
						return err
					}
					// A page is its title, then a paragraph of one line that sums it up.
					fmt.Fprintf(command.OutOrStdout(), "%-24s %s\n", code, strings.Split(string(page), "\n")[2])
				}
				return nil
			}
			// A warning shows a cause with its detail, and that is what gets pasted.
			code, _, _ := strings.Cut(strings.ToLower(strings.Trim(arguments[0], "[], ")), "/")
			page, err := causes.Pages.ReadFile(code + ".md")
			if err != nil {
				return fmt.Errorf("there is no cause %q; `pulumi-diff-explain cause` lists them", arguments[0])
			}
			_, err = command.OutOrStdout().Write(page)
			return err
		},
	}
}
