package main

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/binary"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"time"

	"github.com/goccy/go-json"
)

// Input sizes of the "domains" steps, per site of a trial.
const (
	listDomainsPerSite    = 5000
	zoneDomainsPerSite    = 50_000
	newZoneDomainsPerSite = 500
	tilesPerSite          = 10
)

const entriesPerTile = 256

// generateDomain returns a name of fixed length. Consecutive indexes yield unsorted names.
func generateDomain(prefix byte, index int) string {
	return fmt.Sprintf("%c%010x.example", prefix, uint64(index)*0x9E3779B1%(1<<40))
}

// measureDomainImport runs a subcommand of "domains", which must report expectedCount new domains.
func (t *trial) measureDomainImport(ctx context.Context, expectedCount int, args ...string) (resourceUsage, error) {
	var output bytes.Buffer

	command := t.newStepCommand(ctx, append([]string{"domains", "--json"}, args...)...)
	command.Stdout = &output

	usage, err := measureCommand(command)
	if err != nil {
		return usage, err
	}

	var result struct{ New int }
	if err := json.Unmarshal(output.Bytes(), &result); err != nil {
		return usage, fmt.Errorf("decode the output of domains %s: %w", args[0], err)
	}

	if result.New != expectedCount {
		return usage, fmt.Errorf("imported %d domains, expected %d: %s", result.New, expectedCount, &output)
	}

	return usage, nil
}

func (t *trial) measureListImport(ctx context.Context) (resourceUsage, error) {
	domainCount := listDomainsPerSite * t.siteCount

	var list []byte
	for index := range domainCount {
		list = fmt.Appendln(list, generateDomain('l', index))
	}

	path := t.resolvePath("list")
	if err := os.WriteFile(path, list, 0o644); err != nil {
		return resourceUsage{}, err
	}

	return t.measureDomainImport(ctx, domainCount, "list", path)
}

// measureZoneImport compares two zone files that differ in 1% of their names.
func (t *trial) measureZoneImport(ctx context.Context) (resourceUsage, error) {
	domainCount := zoneDomainsPerSite * t.siteCount
	newCount := newZoneDomainsPerSite * t.siteCount
	olderPath := t.resolvePath("older")
	newerPath := t.resolvePath("newer")

	if err := writeZoneFile(olderPath, 0, domainCount); err != nil {
		return resourceUsage{}, err
	}

	if err := writeZoneFile(newerPath, newCount, domainCount); err != nil {
		return resourceUsage{}, err
	}

	return t.measureDomainImport(ctx, newCount, "zone", olderPath, newerPath)
}

func writeZoneFile(path string, firstIndex, domainCount int) error {
	var zone []byte
	for offset := range domainCount {
		domain := generateDomain('z', firstIndex+offset)
		zone = fmt.Appendf(zone, "%s.\t172800\tin\tns\tns1.host.test.\n", domain)
		zone = fmt.Appendf(zone, "%s.\t172800\tin\tns\tns2.host.test.\n", domain)
	}

	return os.WriteFile(path, zone, 0o644)
}

// measureLogImport reads a Certificate Transparency log in which each entry has one new domain.
func (t *trial) measureLogImport(ctx context.Context) (resourceUsage, error) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	placeholder := generateDomain('c', 0)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{placeholder, "www." + placeholder}}

	certificate, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		return resourceUsage{}, err
	}

	entryCount := tilesPerSite * entriesPerTile * t.siteCount

	mux := http.NewServeMux()
	mux.HandleFunc("/checkpoint", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "log.example\n%d\nAAAA\n\n", entryCount)
	})

	mux.HandleFunc("/tile/data/{tile}", func(w http.ResponseWriter, r *http.Request) {
		tileIndex, _ := strconv.Atoi(r.PathValue("tile"))

		for i := range entriesPerTile {
			// The signature is not verified, so the name can be replaced in the encoded certificate.
			domain := generateDomain('c', tileIndex*entriesPerTile+i)
			renamed := bytes.ReplaceAll(certificate, []byte(placeholder), []byte(domain))
			_, _ = w.Write(encodeTileLeaf(renamed))
		}
	})

	logServer := httptest.NewServer(mux)
	defer logServer.Close()

	return t.measureDomainImport(ctx, entryCount, "log", logServer.URL, "--back", strconv.Itoa(entryCount))
}

func encodeTileLeaf(certificate []byte) []byte {
	leaf := binary.BigEndian.AppendUint64(nil, uint64(time.Now().UnixMilli()))
	leaf = append(leaf, 0, 0, 0) // the entry type, and the high byte of the 24-bit length
	leaf = binary.BigEndian.AppendUint16(leaf, uint16(len(certificate)))
	leaf = append(leaf, certificate...)

	return append(leaf, 0, 0, 0, 0) // no extensions and no chain
}
