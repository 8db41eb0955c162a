package sources

import (
	"strings"
	"testing"
)

const sampleZoneFile = `$ORIGIN EXAMPLE.
$TTL 900
@ IN SOA a.nic.test. admin.nic.test. ( 1 ; serial
ns 900 )
@ NS a.nic.test.
Kept NS ns1.host.test.
gone 3600 IN NS ns1.host.test.
late TXT "a ( in quotes; no delegation yet"
second DS 1 8 2 abcd
	IN 3600 NS ns1.host.test.
`

func TestDiffZonesFindsNewDelegations(t *testing.T) {
	const newZone = "example.\t900\tin\tsoa\ta.nic.test. admin.nic.test. 2 1 1 1 1\r\n" +
		"new.example.\t3600\tin\tns\tns1.host.test.\r\n" +
		"kept.example. 3600 in ns ns2.host.test.\n" +
		"ns1.glue.example. 3600 in a 192.0.2.1\n" +
		"signed.example. 3600 in rrsig ns 8 2\n" +
		"sub.kept.example. ns ns1.host.test.\n" +
		"SECOND.example. ns ns1.host.test.\n" +
		"NEW.example. 3600 in ns ns2.host.test.\n" +
		"late ns ns1.host.test. ; comment\n" +
		"ns ns ns1.host.test."

	var observations observationCollector
	oldPath := writeTempFile(t, "\uFEFF"+sampleZoneFile)
	newPath := writeTempFile(t, compressGzip(newZone))

	_, err := newReader().DiffZones(t.Context(), oldPath, newPath, observations.add)
	if err != nil || observations.joinSites() != "new.example late.example ns.example" || !observations[0].IsRegistration || observations[0].Timestamp != fixedTime {
		t.Errorf("got %v, %v; expected registrations of new.example, late.example and ns.example", observations, err)
	}
}

func TestInvalidOlderZoneYieldsNoObservations(t *testing.T) {
	compressed := compressGzip(sampleZoneFile)
	for oldZone, expectedError := range map[string]string{
		"a.example\nb.example\n":          "delegates no domain",
		"a NS ns1.host.test.\n":           "line 1: relative name",
		"a.test. NS ns1.host.test.\n":     "two snapshots of one zone",
		"$INCLUDE other\n":                "$INCLUDE",
		sampleZoneFile + "a TXT ( open\n": "unclosed parenthesis",
		compressed[:len(compressed)-12]:   "unexpected EOF",
		strings.Repeat("a", 1<<20+100):    "longer than 1 MiB",
	} {
		var observations observationCollector
		_, err := newReader().DiffZones(t.Context(), writeTempFile(t, oldZone), writeTempFile(t, sampleZoneFile), observations.add)
		assertErrorContains(t, err, expectedError)

		if len(observations) > 0 {
			t.Errorf("%s: got %v, expected no observation", expectedError, observations)
		}
	}
}

func FuzzReadDelegations(f *testing.F) {
	f.Add(sampleZoneFile)
	f.Fuzz(func(t *testing.T, zone string) {
		_ = readDelegations(strings.NewReader(zone), func(name []byte) error {
			if len(name) == 0 {
				t.Error("got a delegation with an empty name")
			}

			return nil
		})
	})
}
