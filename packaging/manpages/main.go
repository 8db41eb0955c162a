// Manpages writes a manual page for each command into a directory.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"github.com/shopwren/shopwren/internal/cli"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: manpages VERSION DIRECTORY")
	}

	commands := cli.NewCommandTree()
	commands.DisableAutoGenTag = true

	header := &doc.GenManHeader{Section: "1", Source: "Shopwren " + os.Args[1], Manual: "Shopwren manual"}
	if err := doc.GenManTree(commands, header, os.Args[2]); err != nil {
		log.Fatal(err)
	}
}
