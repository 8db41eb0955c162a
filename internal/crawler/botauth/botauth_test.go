package botauth

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

var testTime = time.Date(2020, 5, 1, 12, 0, 0, 0, time.UTC)

func newTestKey(t testing.TB) Key {
	key, err := NewKeyFromSeed(NewSeed())
	if err != nil {
		t.Fatal(err)
	}

	return key
}

func buildSignedHeader(t testing.TB, key Key, publicURL string, format AgentFormat) http.Header {
	agent, err := NewAgent(publicURL, format)
	if err != nil {
		t.Fatal(err)
	}

	request := httptest.NewRequest(http.MethodGet, "https://Shop.example:443/products.json", nil)
	key.Sign(request, agent, NewNonce(), testTime)

	return request.Header
}

func TestRecordedRequestVerifiesAfterExpiry(t *testing.T) {
	key := newTestKey(t)

	for _, test := range []struct {
		publicURL     string
		format        AgentFormat
		expectedAgent string
	}{
		{"https://bot.example/", StringFormat, `"https://bot.example"`},
		{"https://bot.example", DictionaryFormat, `sig1="https://bot.example` + DirectoryPath + `"`},
		{"", "", ""},
	} {
		header := buildSignedHeader(t, key, test.publicURL, test.format)

		agent := header.Get("Signature-Agent")
		if agent != test.expectedAgent {
			t.Errorf("got Signature-Agent %s, expected %s", agent, test.expectedAgent)
		}

		signature, err := Verify("shop.example", header, []Key{newTestKey(t), key})
		if err != nil || signature.KeyID != key.ID() {
			t.Errorf("format %q: got %+v, %v, expected a signature by %s", test.format, signature, err, key)
		}

		if !signature.CreatedAt.Before(testTime) || signature.ExpiresAt.Sub(signature.CreatedAt) != time.Minute {
			t.Errorf("format %q: got %+v, expected one minute of validity from before %v", test.format, signature, testTime)
		}
	}
}

func TestVerifyReturnsSpecificErrors(t *testing.T) {
	key := newTestKey(t)

	for _, test := range []struct {
		authority, headerName, headerValue string
		expected                           error
	}{
		{"other.example", "Accept", "*/*", ErrMismatch},
		{"shop.example", "Signature-Agent", `"https://other.example"`, ErrMismatch},
		{"shop.example", "Signature-Agent", "", ErrMalformed},
		{"shop.example", "Signature", "sig1=:cut", ErrMalformed},
		{"shop.example", "Signature-Input", "", ErrUnsigned},
		{"shop.example", "Signature-Input", `sig1=("@authority");keyid="x";tag="web-bot-auth"`, ErrUnknownKey},
	} {
		header := buildSignedHeader(t, key, "https://bot.example", StringFormat)
		header.Set(test.headerName, test.headerValue)

		if _, err := Verify(test.authority, header, []Key{key}); !errors.Is(err, test.expected) {
			t.Errorf("%s with %s %q: got %v, expected %v", test.authority, test.headerName, test.headerValue, err, test.expected)
		}
	}
}

func TestVerifyIgnoresThirdPartySignatures(t *testing.T) {
	key := newTestKey(t)
	header := buildSignedHeader(t, key, "https://bot.example", DictionaryFormat)

	for name, proxyValue := range map[string]string{
		"Signature-Input": `proxy=("@authority");keyid="x";tag="web-bot-auth"`,
		"Signature":       "proxy=:AAAA:",
		"Signature-Agent": `proxy="https://proxy.example"`,
	} {
		header[name] = append([]string{proxyValue}, header[name]...)
	}

	if _, err := Verify("shop.example", header, []Key{key}); err != nil {
		t.Error(err)
	}
}

func TestVerifyCoversAllHeaderValues(t *testing.T) {
	key := newTestKey(t)
	header := buildSignedHeader(t, key, "https://bot.example", StringFormat)
	header.Add("Signature-Agent", `"https://other.example"`)

	if _, err := Verify("shop.example", header, []Key{key}); !errors.Is(err, ErrMismatch) {
		t.Errorf("got %v, expected %v", err, ErrMismatch)
	}
}

func TestSignChallengeSignsRawBytes(t *testing.T) {
	const challenge = "a challenge"

	key := newTestKey(t)
	signature := key.SignChallenge(challenge)

	if !ed25519.Verify(key.publicKey(), []byte(challenge), signature) {
		t.Error("signature does not verify with the public key")
	}
}

func TestVerifyDirectory(t *testing.T) {
	key := newTestKey(t)
	header, body := BuildDirectory([]Key{newTestKey(t), key}, "bot.example", testTime)

	if err := VerifyDirectory(header, body, "bot.example", key, testTime.Add(DirectoryTTL)); err != nil {
		t.Error(err)
	}

	for expected, err := range map[string]error{
		"Content-Type":   VerifyDirectory(http.Header{}, body, "bot.example", key, testTime),
		"Content-Digest": VerifyDirectory(header, body[1:], "bot.example", key, testTime),
		"other.example":  VerifyDirectory(header, body, "other.example", key, testTime),
		"expired":        VerifyDirectory(header, body, "bot.example", key, testTime.AddDate(0, 0, 3)),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected an error containing %q", err, expected)
		}
	}
}

func TestEachKeySignsTheDirectory(t *testing.T) {
	header, body := BuildDirectory([]Key{newTestKey(t), newTestKey(t)}, "bot.example", testTime)

	var directory struct{ Keys []struct{ X, Kid string } }
	if err := json.Unmarshal(body, &directory); err != nil || len(directory.Keys) != 2 {
		t.Fatalf("got %s, %v, expected 2 keys", body, err)
	}

	bodyHash := sha256.Sum256(body)

	digest := "sha-256=:" + base64.StdEncoding.EncodeToString(bodyHash[:]) + ":"
	if header.Get("Content-Digest") != digest {
		t.Errorf("got Content-Digest %s, expected %s", header.Get("Content-Digest"), digest)
	}

	inputMembers := strings.Split(header.Get("Signature-Input"), ", ")
	signatureParts := strings.Split(header.Get("Signature"), ":") // labels and base64 values alternate

	for i, jwk := range directory.Keys {
		_, input, _ := strings.Cut(inputMembers[i], "=")
		signature, _ := base64.StdEncoding.DecodeString(signatureParts[2*i+1])
		publicKey, _ := base64.RawURLEncoding.DecodeString(jwk.X)

		base := "\"@authority\";req: bot.example\n\"content-digest\": " + digest + "\n\"@signature-params\": " + input
		if !ed25519.Verify(publicKey, []byte(base), signature) || !strings.Contains(input, jwk.Kid) {
			t.Errorf("key %d did not sign %s", i, base)
		}
	}
}

func TestNewAgentRejectsInvalidSettings(t *testing.T) {
	for publicURL, format := range map[string]AgentFormat{"bot.example": "", "https://bot.example/a b": "", "https://bot.example": "list"} {
		if _, err := NewAgent(publicURL, format); err == nil {
			t.Errorf("public URL %q with format %q: got no error", publicURL, format)
		}
	}
}

func FuzzVerify(f *testing.F) {
	key, err := NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	if err != nil {
		f.Fatal(err)
	}

	seedHeader := buildSignedHeader(f, key, "https://bot.example", DictionaryFormat)
	f.Add(seedHeader.Get("Signature-Input"), seedHeader.Get("Signature"), seedHeader.Get("Signature-Agent"))

	f.Fuzz(func(t *testing.T, input, signature, agent string) {
		header := http.Header{"Signature-Input": {input}, "Signature": {signature}, "Signature-Agent": {agent}}
		if _, err := Verify("other.example", header, []Key{key}); err == nil {
			t.Error("a signature for another authority was accepted")
		}
	})
}
