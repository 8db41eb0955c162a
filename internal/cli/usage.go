package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// wrapArgumentValidators makes the argument errors of command and its descendants name the expected arguments.
// Cobra's own errors state only their number.
func wrapArgumentValidators(command *cobra.Command) {
	validate := command.Args
	if validate != nil && !command.HasSubCommands() {
		command.Args = func(command *cobra.Command, args []string) error {
			if err := validate(command, args); err != nil {
				return newArgumentCountError(command, len(args))
			}

			return nil
		}
	}

	for _, child := range command.Commands() {
		wrapArgumentValidators(child)
	}
}

func newArgumentCountError(command *cobra.Command, argumentCount int) error {
	_, expected, hasArguments := strings.Cut(command.Use, " ")
	if !hasArguments {
		expected = "no argument"
	}

	return fmt.Errorf("%s takes %s, and got %s", command.Name(), expected, formatCount(argumentCount, "argument"))
}

// writeUsage writes cobra's default usage text without the suffix that pflag appends to boolean flags.
func writeUsage(command *cobra.Command) error {
	const booleanSuffix = "[=true|false]"

	output := command.OutOrStderr()
	defer command.SetOut(output)

	var usage strings.Builder
	command.SetOut(&usage)

	writeDefaultUsage := new(cobra.Command).UsageFunc()
	if err := writeDefaultUsage(command); err != nil {
		return err
	}

	// Padding keeps the flag descriptions aligned.
	padding := strings.Repeat(" ", len(booleanSuffix))
	_, err := fmt.Fprint(output, strings.ReplaceAll(usage.String(), booleanSuffix, padding))

	return err
}
