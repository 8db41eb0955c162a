package botauth

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
)

// The errors of Verify.
var (
	ErrUnsigned   = errors.New("request has no Web Bot Auth signature")
	ErrMalformed  = errors.New("signature headers are incomplete or malformed")
	ErrUnknownKey = errors.New("signature has an unknown keyid")
	ErrMismatch   = errors.New("signature does not match the authority and headers")
)

// Signature holds the parameters of a verified signature.
type Signature struct {
	KeyID     string
	Nonce     string
	CreatedAt time.Time
	ExpiresAt time.Time
}

// Verify checks that one of keys signed a recorded request to authority. It ignores expiry. Because anyone can replay
// headers, the caller must compare the signature's times with the time at which the request was received.
func Verify(authority string, header http.Header, keys []Key) (Signature, error) {
	return verifyTaggedSignature(requestTag, authority, header, keys)
}

func verifyTaggedSignature(tag, authority string, header http.Header, keys []Key) (Signature, error) {
	entry, err := findSignature(tag, header, keys)
	if err != nil {
		return Signature{}, err
	}

	base, err := rebuildSignatureBase(strings.ToLower(authority), header, entry.input)
	if err != nil {
		return Signature{}, fmt.Errorf("%w: %w", ErrMalformed, err)
	}

	if !ed25519.Verify(entry.key.publicKey(), base, entry.signature) {
		return Signature{}, ErrMismatch
	}

	parameters := entry.input.Params

	return Signature{
		KeyID:     entry.key.id,
		Nonce:     getParameter[string](parameters, "nonce"),
		CreatedAt: time.Unix(getParameter[int64](parameters, "created"), 0).UTC(),
		ExpiresAt: time.Unix(getParameter[int64](parameters, "expires"), 0).UTC(),
	}, nil
}

// signatureEntry holds the members of Signature-Input and Signature that share a label, and the key that they name.
type signatureEntry struct {
	key       Key
	input     httpsfv.InnerList
	signature []byte
}

// findSignature returns the first signature with tag by one of keys. It skips others, which a proxy may have added.
func findSignature(tag string, header http.Header, keys []Key) (signatureEntry, error) {
	inputs, err := parseDictionaryHeader(header, "Signature-Input")
	if err != nil {
		return signatureEntry{}, fmt.Errorf("%w: %w", ErrMalformed, err)
	}

	signatures, err := parseDictionaryHeader(header, "Signature")
	if err != nil {
		return signatureEntry{}, fmt.Errorf("%w: %w", ErrMalformed, err)
	}

	notFoundErr := ErrUnsigned

	for _, label := range inputs.Names() {
		inputMember, _ := inputs.Get(label)

		input, ok := inputMember.(httpsfv.InnerList)
		if !ok || getParameter[string](input.Params, "tag") != tag {
			continue
		}

		keyID := getParameter[string](input.Params, "keyid")

		keyIndex := slices.IndexFunc(keys, func(key Key) bool { return key.id == keyID })
		if keyIndex < 0 {
			notFoundErr = ErrUnknownKey
			continue
		}

		signatureMember, _ := signatures.Get(label)
		signatureItem, _ := signatureMember.(httpsfv.Item)

		signature, ok := signatureItem.Value.([]byte)
		if !ok {
			return signatureEntry{}, fmt.Errorf("%w: Signature has no member %q", ErrMalformed, label)
		}

		return signatureEntry{key: keys[keyIndex], input: input, signature: signature}, nil
	}

	return signatureEntry{}, notFoundErr
}

func parseDictionaryHeader(header http.Header, name string) (*httpsfv.Dictionary, error) {
	dictionary, err := httpsfv.UnmarshalDictionary(header.Values(name))
	if err != nil {
		return nil, fmt.Errorf("parse header %s: %w", name, err)
	}

	return dictionary, nil
}

// getParameter returns the zero value if the parameter is missing or has another type.
func getParameter[Value any](parameters *httpsfv.Params, name string) Value {
	untypedValue, _ := parameters.Get(name)
	value, _ := untypedValue.(Value)

	return value
}

func rebuildSignatureBase(authority string, header http.Header, input httpsfv.InnerList) ([]byte, error) {
	var components []component
	for _, item := range input.Items {
		name, err := httpsfv.Marshal(item)
		if err != nil {
			return nil, err
		}

		value := authority
		if item.Value != "@authority" {
			value, err = getCoveredHeaderValue(header, item)
			if err != nil {
				return nil, err
			}
		}

		components = append(components, component{name: name, value: value})
	}

	serializedInput, err := httpsfv.Marshal(httpsfv.List{input})
	if err != nil {
		return nil, err
	}

	return buildSignatureBase(components, serializedInput), nil
}

// getCoveredHeaderValue returns the header, or the dictionary member of a header, that identifier names.
func getCoveredHeaderValue(header http.Header, identifier httpsfv.Item) (string, error) {
	name, _ := identifier.Value.(string)
	if header.Get(name) == "" {
		return "", fmt.Errorf("covered header %q is missing", name)
	}

	memberKey := getParameter[string](identifier.Params, "key")
	if memberKey == "" {
		return joinHeaderValues(header, name), nil
	}

	dictionary, err := parseDictionaryHeader(header, name)
	if err != nil {
		return "", err
	}

	member, ok := dictionary.Get(memberKey)
	if !ok {
		return "", fmt.Errorf("covered header %q has no member %q", name, memberKey)
	}

	return httpsfv.Marshal(httpsfv.List{member})
}

// joinHeaderValues combines the lines of a header field (RFC 9421, section 2.1).
func joinHeaderValues(header http.Header, name string) string {
	var lines []string
	for _, line := range header.Values(name) {
		lines = append(lines, strings.TrimSpace(line))
	}

	return strings.Join(lines, ", ")
}
