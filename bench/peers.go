package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
)

// Names of the peers.
const (
	collyPeer       = "colly"
	scrapyPeer      = "scrapy"
	openSearchPeer  = "opensearch"
	meilisearchPeer = "meilisearch"
)

var (
	allPeers      = []string{collyPeer, scrapyPeer, openSearchPeer, meilisearchPeer}
	selectedPeers = allPeers
)

func init() {
	flag.BoolFunc("peers", "the peers to run: true (the default), false, or a list from "+strings.Join(allPeers, ","), selectPeers)
}

func selectPeers(value string) error {
	switch value {
	case "true":
		selectedPeers = allPeers
	case "false":
		selectedPeers = nil
	default:
		selectedPeers = strings.Split(value, ",")
	}

	for _, name := range selectedPeers {
		if !slices.Contains(allPeers, name) {
			return fmt.Errorf("unknown peer %q, expected true, false or a list from %s", name, strings.Join(allPeers, ","))
		}
	}

	return nil
}

func isPeerSelected(name string) bool {
	return slices.Contains(selectedPeers, name)
}
