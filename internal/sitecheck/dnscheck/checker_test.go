package dnscheck

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestCheckRecordsAgainstLocalDNSServer(t *testing.T) {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer web.Close()

	client := fetchtest.NewClient(t, storetest.NewSQLite(t).Open(t), web)

	const fourLookups = "TXT v=spf1 a mx exists:%{i}.@ ptr -all & a.@ A 127.0.0.1"
	const elevenMXValues = "1 m.@.|2 m.@.|3 m.@.|4 m.@.|5 m.@.|6 m.@.|7 m.@.|8 m.@.|9 m.@.|10 m.@.|11 m.@."

	// "@" is a domain that is unique to the case. Records are separated by " & ", and have the form "NAME TYPE VALUE|VALUE",
	// "NAME FAIL" or "NAME SIGNED". An expectation has the form "ID STATUS [substring of the evidence]".
	for i, test := range []struct{ records, host, expected string }{
		{records: "@ A 127.0.0.1", expected: "dns_a pass 127.0.0.1"},
		{records: "@ A 127.0.0.1", expected: "dns_aaaa warn no AAAA"},
		{records: "@ AAAA ::1", expected: "dns_aaaa warn no AAAA record with a public address"},
		{records: "@ FAIL", expected: "dns_a not_checked SERVFAIL"},
		{records: "@ NS a.@.|b.@.", host: "shop.@", expected: "dns_ns pass a.@, b.@"},
		{records: "@ NS a.@. & shop.@ CNAME cdn.@. & cdn.@ NS x.@.|y.@.", host: "shop.@", expected: "dns_ns warn only one"},
		{records: "@ FAIL", expected: "dns_ns not_checked"},
		{records: "@ MX 10 mail.@.", host: "www.@", expected: "dns_mx pass mail.@"},
		{records: "@ MX 0 .", expected: "dns_mx pass null MX"},
		{records: "@ MX 0 .|10 mail.@.", expected: "dns_mx fail"},
		{expected: "dns_mx warn"},
		{records: "@ FAIL", expected: "dns_mx not_checked"},
		{records: "@ A 127.0.0.1 & @ SIGNED", expected: "dnssec pass"},
		{records: "@ A 127.0.0.1", expected: "dnssec warn"},
		{records: "@ DS 1 13 2 00ff", expected: "dnssec not_checked did not validate"},
		{records: "@ FAIL", expected: "dnssec not_checked SERVFAIL"},
		{records: `@ CAA 0 issue "ca.test; account=1"`, host: "a.b.@", expected: "caa pass of @ allow ca.test."},
		{records: `@ CAA 0 issue "ca.test" & b.@ CAA 0 iodef "mailto:a@a.test"`, host: "a.b.@", expected: "caa warn no issue tag"},
		{records: `@ CAA 0 issue "ca.test" & b.@ FAIL`, host: "a.b.@", expected: "caa not_checked"},
		{records: `@ CAA 0 issue ";"`, expected: "caa fail no authority"},
		{records: `@ CAA 0 issue "ca.test"|128 future "x"`, expected: "caa fail critical"},
		{expected: "caa warn"},
		{records: "@ TXT other|V=SPF1 ip4:192.0.2.0/24 ip6:2001:db8::1 a:x.@/24//64 ~ALL", expected: "spf pass takes 1 of"},
		{records: "@ TXT v=spf10 -all", expected: "spf warn no SPF record"},
		{records: "@ FAIL", expected: "spf not_checked"},
		{records: "@ TXT v=spf1 include:a.@ -all & a.@ FAIL", expected: "spf not_checked"},
		{records: "@ TXT v=spf1 -all|v=spf1 mx -all", expected: "spf fail 2 SPF records"},
		{records: "@ TXT v=spf1 mx all", expected: "spf fail any server"},
		{records: "@ TXT v=spf1 ip4:0.0.0.0/0 -all", expected: "spf fail any server"},
		{records: "@ TXT v=spf1 include:a.@ -all & a.@ TXT v=spf1 +all", expected: "spf fail any server"},
		{records: "@ TXT v=spf1 mx ?all", expected: "spf warn says nothing"},
		{records: "@ TXT v=spf1 mx", expected: "spf warn says nothing"},
		{records: "@ TXT v=spf1 -all ip4:300.1.1.1", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 include a.@ -all", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 include:gone.@ -all", expected: "spf fail gone.@ has no SPF record"},
		{records: "@ TXT v=spf1 include:a.@ redirect=a.@ & a.@ " + fourLookups, expected: "spf pass takes 10 of"},
		{records: "@ TXT v=spf1 mx include:a.@ redirect=a.@ & a.@ " + fourLookups, expected: "spf fail more than the 10"},
		{records: "@ TXT v=spf1 redirect=gone.@ -all include:gone.@", expected: "spf pass takes 0 of"},
		{records: "@ TXT v=spf1 include:@ -all", expected: "spf fail more than the 10"},
		{records: "@ TXT v=spf1 a mx a:x.@/24 -all", expected: "spf warn 3 of them find nothing public"},
		{records: "@ TXT v=spf1 a mx a:x.@/24 -all & @ MX 10 x.@.", expected: "spf pass"},
		{records: "@ TXT v=spf1 a mx include:i.@ -all & i.@ TXT v=spf1 a & i.@ AAAA ::1", expected: "spf warn “a:i.@”"},
		{records: "@ TXT v=spf1 a mx mx:other.test a:%{i}.@ exists:x.@ ptr -all", expected: "spf pass"},
		{records: "@ TXT v=spf1 a:x.@ -all & x.@ FAIL", expected: "spf not_checked"},
		{records: "@ TXT v=spf1 mx -all & @ MX " + elevenMXValues, expected: "spf fail 10 mail servers"},
		{records: "@ TXT v=spf1 a:192.0.2.1 -all", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 mx:mail -all", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 a/33 -all", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 a:x.@/33 -all", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 ptr/24 -all", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 -all exp=a.@ exp=b.@", expected: "spf fail no valid term"},
		{records: "@ TXT v=spf1 mx//64 a/24 exists:%{ir}.%{d} -all exp=why.@. other=1", expected: "spf pass takes 3 of"},
		{records: "_dmarc.@ TXT v=DMARC1 ; p = reject", expected: "dmarc pass"},
		{records: "_dmarc.@ TXT v=DMARC1; p=none", expected: "dmarc warn still delivered"},
		{records: "_dmarc.@ TXT v=DMARC1; p=reject; pct=10", expected: "dmarc warn 10%"},
		{records: "_dmarc.@ TXT v=DMARC1; p=reject; sp=none", host: "shop.@", expected: "dmarc warn sp=none"},
		{records: "_dmarc.@ TXT v=DMARC1; p=reject", host: "shop.@", expected: "dmarc pass _dmarc.@"},
		{records: "_dmarc.@ TXT v=DMARC1; p=rejct", expected: "dmarc fail"},
		{records: "_dmarc.@ TXT v=DMARC1; p=reject|v=DMARC1; p=none", expected: "dmarc fail 2 DMARC"},
		{records: "_dmarc.@ TXT p=reject; v=DMARC1", expected: "dmarc warn no DMARC"},
		{records: "_dmarc.@ FAIL", expected: "dmarc not_checked"},
		{host: "127.0.0.1", expected: "spf not_checked IP address"},
	} {
		expandDomain := strings.NewReplacer("@", fmt.Sprint("d", i, ".test")).Replace
		for record := range strings.SplitSeq(expandDomain(test.records), " & ") {
			parts := strings.SplitN(record, " ", 3)
			switch {
			case len(parts) == 3:
				web.DNS.Set(parts[0], parts[1], strings.Split(parts[2], "|")...)
			case strings.HasSuffix(record, "FAIL"):
				web.DNS.InjectFailure(parts[0])
			case record != "":
				web.DNS.SetAuthenticated(parts[0])
			}
		}

		expectation := strings.SplitN(expandDomain(test.expected)+" ", " ", 3)
		checkID := expectation[0]
		status := expectation[1]
		evidence := strings.TrimSpace(expectation[2])
		host := expandDomain(cmp.Or(test.host, "@"))

		got := "no such check"
		for _, finding := range CheckRecords(t.Context(), client, host) {
			if finding.ID == checkID {
				got = string(finding.Status) + " " + finding.Evidence
			}
		}

		if !strings.HasPrefix(got, status) || !strings.Contains(got, evidence) {
			t.Errorf("%s: got %s, expected %s", test.records, got, test.expected)
		}
	}
}

func FuzzParseSPF(f *testing.F) {
	f.Add("ip4:192.0.2.0/24 -a:b.test/24//64 redirect=c.test ~all")
	f.Fuzz(func(t *testing.T, text string) {
		terms, _, _ := parseSPF("a.test", "v=spf1 "+text)
		for _, term := range terms {
			if !strings.ContainsRune("+-~?", rune(term.qualifier)) || term.mechanism == "" {
				t.Errorf("got term %+v, expected a valid qualifier and a mechanism", term)
			}
		}
	})
}

func FuzzEvaluateDMARC(f *testing.F) {
	f.Add("p=Reject; sp=none; pct=50; rua=mailto:a@a.test; \x1b=\u009b", true)
	f.Fuzz(func(t *testing.T, text string, inherited bool) {
		finding := evaluateDMARC("_dmarc.a.test", parseDMARCTags("v=DMARC1;"+text), inherited)
		output := strings.ReplaceAll(finding.Evidence+finding.AdviceText()+finding.AdviceSnippet(), "\n", "")

		if finding.Evidence == "" || strings.ContainsFunc(output, unicode.IsControl) {
			t.Errorf("got %+q, expected evidence without control characters", output)
		}
	})
}
