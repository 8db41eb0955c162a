// Package botauth signs and verifies requests with Web Bot Auth, a profile of HTTP Message Signatures (RFC 9421).
package botauth

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
)

// Key is an Ed25519 key pair.
type Key struct {
	id         string
	privateKey ed25519.PrivateKey
}

// NewSeed returns a random seed for NewKeyFromSeed.
func NewSeed() []byte { return generateRandomBytes(ed25519.SeedSize) }

func generateRandomBytes(size int) []byte {
	randomBytes := make([]byte, size)
	_, _ = rand.Read(randomBytes) // documented never to fail

	return randomBytes
}

// NewKeyFromSeed derives a key from seed.
func NewKeyFromSeed(seed []byte) (Key, error) {
	if len(seed) != ed25519.SeedSize {
		return Key{}, fmt.Errorf("invalid signing key seed: got %d bytes, expected %d", len(seed), ed25519.SeedSize)
	}

	key := Key{privateKey: ed25519.NewKeyFromSeed(seed)}

	canonicalJWK := `{"crv":"Ed25519","kty":"OKP","x":"` + key.encodePublicKey() + `"}`
	thumbprint := sha256.Sum256([]byte(canonicalJWK))
	key.id = base64.RawURLEncoding.EncodeToString(thumbprint[:])

	return key, nil
}

// ID returns the key's JWK thumbprint (RFC 7638), which signatures use as their keyid.
func (k Key) ID() string { return k.id }

// String returns the ID, so that formatting a Key never prints the private key.
func (k Key) String() string { return k.id }

func (k Key) publicKey() ed25519.PublicKey { return k.privateKey.Public().(ed25519.PublicKey) }

func (k Key) encodePublicKey() string { return base64.RawURLEncoding.EncodeToString(k.publicKey()) }

// SignChallenge signs the challenge with which a bot registry verifies that the operator holds the key.
func (k Key) SignChallenge(challenge string) []byte {
	return ed25519.Sign(k.privateKey, []byte(challenge))
}
