package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/shopwren/shopwren/internal/model"
)

const tableColumnPadding = 2

// printJSON writes record to standard output as one line of JSON.
func (inv *invocation) printJSON(record any) error {
	encoder := json.NewEncoder(inv.Stdout)
	encoder.SetEscapeHTML(false)

	return encoder.Encode(record)
}

// printResult writes record to standard output with --json, and the formatted line otherwise.
func (inv *invocation) printResult(record any, format string, args ...any) error {
	if inv.config.JSON {
		return inv.printJSON(record)
	}

	line := model.SanitizeLine(fmt.Sprintf(format, args...))
	_, err := fmt.Fprintln(inv.Stdout, line)

	return err
}

// printTable writes records to standard output as JSON lines with --json, and as aligned columns otherwise.
func printTable[Record any](inv *invocation, records []Record, header []string, formatRow func(Record) []string) error {
	if inv.config.JSON {
		for _, record := range records {
			if err := inv.printJSON(record); err != nil {
				return err
			}
		}

		return nil
	}

	if len(records) == 0 {
		return nil
	}

	table := tabwriter.NewWriter(inv.Stdout, 0, 0, tableColumnPadding, ' ', 0)
	fmt.Fprintln(table, strings.ToUpper(strings.Join(header, "\t")))

	for _, record := range records {
		cells := formatRow(record)
		for i, cell := range cells {
			cells[i] = model.SanitizeLine(cell)
		}

		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}

	return table.Flush()
}

// printMessage writes a human-readable line to standard error.
func (inv *invocation) printMessage(format string, args ...any) {
	fmt.Fprintf(inv.Stderr, format+"\n", args...)
}

// printError writes err to standard error, with the program name before each line.
func (inv *invocation) printError(err error) {
	for line := range strings.Lines(err.Error()) {
		line = model.SanitizeLine(line)
		if line != "" {
			inv.printMessage("shopwren: %s", line)
		}
	}
}

func isTerminal(stream io.Writer) bool {
	file, isFile := stream.(*os.File)

	return isFile && term.IsTerminal(int(file.Fd()))
}
