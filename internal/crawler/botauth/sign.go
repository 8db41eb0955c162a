package botauth

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// AgentFormat is a syntax of the Signature-Agent header.
type AgentFormat string

// The formats in use. The zero value means StringFormat.
const (
	StringFormat     AgentFormat = "string"     // as documented by Cloudflare
	DictionaryFormat AgentFormat = "dictionary" // as specified by the IETF draft
)

const (
	requestTag          = "web-bot-auth"
	requestLabel        = "sig1"
	requestSignatureTTL = time.Minute
	clockSkewMargin     = 5 * time.Second // for verifiers whose clock is behind ours
	nonceBytes          = 64
	// typicalSignatureBaseBytes is the initial capacity of a signature base.
	typicalSignatureBaseBytes = 512
)

// Agent is a Signature-Agent header, which tells verifiers where to find the keys. The zero value omits the header.
type Agent struct {
	headerValue      string
	coveredComponent component
}

// NewAgent returns the Agent for the key directory at the origin of publicURL, or the zero Agent if publicURL is empty.
func NewAgent(publicURL string, format AgentFormat) (Agent, error) {
	if format != "" && format != StringFormat && format != DictionaryFormat {
		return Agent{}, fmt.Errorf("invalid Signature-Agent format %q: expected %q or %q", format, StringFormat, DictionaryFormat)
	}

	if publicURL == "" {
		return Agent{}, nil
	}

	origin, err := parseOrigin(publicURL) // well-known URIs are relative to the origin (RFC 8615)
	if err != nil {
		return Agent{}, err
	}

	if format == DictionaryFormat {
		member := strconv.Quote(origin + DirectoryPath)

		return Agent{
			headerValue:      requestLabel + "=" + member,
			coveredComponent: component{name: `"signature-agent";key="` + requestLabel + `"`, value: member},
		}, nil
	}

	headerValue := strconv.Quote(origin)
	return Agent{headerValue: headerValue, coveredComponent: component{name: `"signature-agent"`, value: headerValue}}, nil
}

func parseOrigin(publicURL string) (string, error) {
	isVisibleASCII := !strings.ContainsFunc(publicURL, func(char rune) bool { return char <= ' ' || char > '~' })

	parsed, err := url.Parse(publicURL)
	if err != nil || !isVisibleASCII || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return "", fmt.Errorf("invalid public URL %q: expected an HTTP(S) URL in ASCII, such as https://bot.example", publicURL)
	}

	return parsed.Scheme + "://" + NormalizeAuthority(parsed), nil
}

// NormalizeAuthority returns the @authority component of requestURL: its host in lower case, without a default port.
func NormalizeAuthority(requestURL *url.URL) string {
	defaultPort := ":443"
	if requestURL.Scheme == "http" {
		defaultPort = ":80"
	}

	return strings.TrimSuffix(strings.ToLower(requestURL.Host), defaultPort)
}

// NewNonce returns a random nonce for one signature.
func NewNonce() string { return base64.StdEncoding.EncodeToString(generateRandomBytes(nonceBytes)) }

// Sign adds the signature headers to request.
func (k Key) Sign(request *http.Request, agent Agent, nonce string, now time.Time) {
	components := []component{{name: `"@authority"`, value: NormalizeAuthority(request.URL)}}
	if agent.headerValue != "" {
		request.Header.Set("Signature-Agent", agent.headerValue)
		components = append(components, agent.coveredComponent)
	}

	createdAt := now.Add(-clockSkewMargin)
	input, signature := k.signComponents(components, createdAt, createdAt.Add(requestSignatureTTL), nonce, requestTag)

	request.Header.Set("Signature-Input", requestLabel+"="+input)
	request.Header.Set("Signature", requestLabel+"="+signature)
}

// component is a part of a message that a signature covers. Its name is a serialized component identifier.
type component struct{ name, value string }

// signComponents returns the dictionary member values for the Signature-Input and Signature headers.
func (k Key) signComponents(components []component, createdAt, expiresAt time.Time, nonce, tag string) (input, signature string) {
	names := make([]string, len(components))
	for i := range components {
		names[i] = components[i].name
	}

	input = fmt.Sprintf(`(%s);created=%d;keyid="%s";alg="ed25519";expires=%d;nonce="%s";tag="%s"`,
		strings.Join(names, " "), createdAt.Unix(), k.id, expiresAt.Unix(), nonce, tag)
	base := buildSignatureBase(components, input)

	return input, encodeByteSequence(ed25519.Sign(k.privateKey, base))
}

// buildSignatureBase returns the bytes that are signed (RFC 9421, section 2.5).
func buildSignatureBase(components []component, input string) []byte {
	base := make([]byte, 0, typicalSignatureBaseBytes)
	for _, covered := range components {
		base = fmt.Appendf(base, "%s: %s\n", covered.name, covered.value)
	}

	base = append(base, `"@signature-params": `...)
	return append(base, input...)
}

// encodeByteSequence serializes value as a structured field byte sequence.
func encodeByteSequence(value []byte) string {
	return ":" + base64.StdEncoding.EncodeToString(value) + ":"
}
