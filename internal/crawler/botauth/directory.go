package botauth

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	// DirectoryPath is the URL path of the key directory.
	DirectoryPath = "/.well-known/http-message-signatures-directory"
	// DirectoryTTL is how long verifiers may cache the directory, and therefore how long a new key is published before
	// it signs.
	DirectoryTTL = 24 * time.Hour

	directorySignatureTTL = 2 * DirectoryTTL
	directoryContentType  = "application/http-message-signatures-directory+json"
	directoryTag          = "http-message-signatures-directory"
)

// BuildDirectory returns the header and body of the key directory response, which has status 200. Each key signs the
// response to prove that it belongs to authority.
func BuildDirectory(keys []Key, authority string, now time.Time) (http.Header, []byte) {
	jwks := make([]string, len(keys))
	for i, key := range keys {
		jwks[i] = fmt.Sprintf(`{"kty":"OKP","crv":"Ed25519","kid":"%s","x":"%s","use":"sig"}`, key.id, key.encodePublicKey())
	}

	body := []byte(`{"keys":[` + strings.Join(jwks, ",") + "]}\n")
	digest := computeContentDigest(body)

	components := []component{{name: `"@authority";req`, value: authority}, {name: `"content-digest"`, value: digest}}
	createdAt := now.Add(-clockSkewMargin)
	expiresAt := now.Add(directorySignatureTTL)

	var inputs, signatures []string
	for i, key := range keys {
		input, signature := key.signComponents(components, createdAt, expiresAt, NewNonce(), directoryTag)
		label := fmt.Sprintf("sig%d=", i+1)
		inputs = append(inputs, label+input)
		signatures = append(signatures, label+signature)
	}

	header := http.Header{
		"Content-Type":    {directoryContentType},
		"Content-Digest":  {digest},
		"Cache-Control":   {fmt.Sprintf("max-age=%.0f, no-transform", DirectoryTTL.Seconds())}, // compression would change the digest
		"Signature-Input": {strings.Join(inputs, ", ")},
		"Signature":       {strings.Join(signatures, ", ")},
	}

	return header, body
}

func computeContentDigest(body []byte) string {
	digest := sha256.Sum256(body)
	return "sha-256=" + encodeByteSequence(digest[:])
}

// VerifyDirectory returns an error unless the key directory response proves that key belongs to authority.
func VerifyDirectory(header http.Header, body []byte, authority string, key Key, now time.Time) error {
	mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	if mediaType != directoryContentType {
		return fmt.Errorf("got Content-Type %q, expected %s", mediaType, directoryContentType)
	}

	if header.Get("Content-Digest") != computeContentDigest(body) {
		return errors.New("the Content-Digest header does not match the body")
	}

	signature, err := verifyTaggedSignature(directoryTag, authority, header, []Key{key})
	if err != nil {
		return fmt.Errorf("no valid signature for authority %s", authority)
	}

	if now.After(signature.ExpiresAt) {
		return fmt.Errorf("signature expired at %s", signature.ExpiresAt.Format(time.RFC3339))
	}

	return nil
}
