package htmldoc

import (
	"slices"
	"strings"
	"testing"
)

func TestListHeadMetaValuesReadsOnlyTheSourceHead(t *testing.T) {
	for page, isExpected := range map[string]bool{
		`<!doctype html><html><head>TAG</head><body></body>`:                       true,
		"\uFEFF<?xml version='1.0'?><!-- x -->\n<HTML><HEAD lang=de>\nTAG":         true,
		`<head><title>a < b</title><script>"</head>"</script><link rel=x>TAG`:      true,
		`<head><noscript><img src=x></noscript><template><p>a</p></template>TAG`:   true,
		`<head><META CONTENT=code NAME='Proof' /></head>`:                          true,
		`<head></head><body>TAG</body>`:                                            false,
		`<head></head>TAG<body></body>`:                                            false,
		`<head></head><body><head>TAG</head></body>`:                               false,
		`<head><title>x</title><body>TAG`:                                          false,
		`<head><title>x</title><div>TAG</div></head>`:                              false,
		`<head>A visitor wrote: TAG</head>`:                                        false,
		`TAG<html><head></head>`:                                                   false,
		`<!doctype html><title>x</title>TAG`:                                       false,
		`<p>Guest book</p><head>TAG</head>`:                                        false,
		`<head><!-- TAG --></head>`:                                                false,
		`<head><title>TAG</title></head>`:                                          false,
		`<head><script>document.write('TAG')</script></head>`:                      false,
		`<head><script/>TAG</script></head>`:                                       false,
		`<head><script><!--<script></script>TAG--></script></head>`:                false,
		`<head><style>/* TAG */</style></head>`:                                    false,
		`<head><noscript>TAG</noscript></head>`:                                    false,
		`<head><template><template></template>TAG</template></head>`:               false,
		`<head><template><textarea></template>TAG</textarea></template></head>`:    false,
		`<head><meta name=description content='TAG'></head>`:                       false,
		`<head><meta name=description content="x" name=proof content=code></head>`: false,
	} {
		source := strings.ReplaceAll(page, "TAG", `<meta name="proof" content="code">`)

		values, err := ListHeadMetaValues([]byte(source), "text/html", "proof")
		if err != nil || slices.Equal(values, []string{"code"}) != isExpected || !isExpected && len(values) > 0 {
			t.Errorf("%s: got %q, %v; expected the tag to count: %t", page, values, err, isExpected)
		}
	}
}
