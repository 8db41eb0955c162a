package sources

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"
)

// writeZone writes a gzip zone file with two NS records for each of count unsorted names, and returns its path.
func writeZone(b *testing.B, first, count uint64) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "zone.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()

	compressed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed)
	defer compressed.Close()

	lines := bufio.NewWriter(compressed)
	defer lines.Flush()

	var owner []byte
	for number := first; number < first+count; number++ {
		owner = fmt.Appendf(owner[:0], "n%x.example.\t172800\tin\tns\t", number*0x9E3779B1%(1<<40))
		for _, server := range []string{"ns1.host.test.\n", "ns2.host.test.\n"} {
			_, _ = lines.Write(owner)
			_, _ = lines.WriteString(server)
		}
	}

	return file.Name()
}

func BenchmarkDiffZones(b *testing.B) {
	const nameCount = 20_000_000
	const addedCount = 250_000

	oldPath := writeZone(b, 0, nameCount)
	newPath := writeZone(b, addedCount, nameCount)

	for b.Loop() {
		stats, err := newReader().DiffZones(b.Context(), oldPath, newPath, func(Observation) error { return nil })
		if err != nil || stats.FoundCount < addedCount-2 || stats.FoundCount > addedCount {
			b.Fatalf("got %+v, %v; expected about %d found", stats, err, addedCount)
		}
	}
}
