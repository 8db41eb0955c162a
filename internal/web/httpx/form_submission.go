package httpx

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"
)

const (
	// epochCookieName changes with each sign-out. It is part of each submission's hash.
	epochCookieName = "shopwren_forms"
	epochLifetime   = 7 * 24 * time.Hour
)

// SubmissionStore keeps the responses to forms for all processes of an installation.
type SubmissionStore interface {
	WithSubmissionLock(ctx context.Context, name string, fn func(context.Context) error) error
	FindSubmission(ctx context.Context, hash string) (response []byte, isFound bool, err error)
	SaveSubmission(ctx context.Context, hash string, response []byte) error
}

// submission identifies a form with its values. A response may hold a token, so it is stored under a key that
// only the same form yields.
type submission struct {
	hash   string
	cipher cipher.AEAD
}

// ForgetSubmissions keeps this browser from getting the stored response to any earlier form, which may show a secret.
func (r *Request) ForgetSubmissions() { r.SetCookie(epochCookieName, rand.Text(), epochLifetime) }

func (r *Request) identifySubmission() (submission, error) {
	hash := sha512.New()
	_, _ = fmt.Fprintln(hash, r.URL.RequestURI(), r.PostForm.Encode(), r.CookieValue(epochCookieName))

	if err := r.copyUploadedFiles(hash); err != nil {
		return submission{}, err
	}

	sum := hash.Sum(nil)
	block := must(aes.NewCipher(sum[:32]))

	return submission{hash: hex.EncodeToString(sum[32:]), cipher: must(cipher.NewGCMWithRandomNonce(block))}, nil
}

func (r *Request) copyUploadedFiles(destination io.Writer) error {
	if r.MultipartForm == nil {
		return nil
	}

	for _, field := range slices.Sorted(maps.Keys(r.MultipartForm.File)) {
		for _, header := range r.MultipartForm.File[field] {
			file, err := header.Open()
			if err != nil {
				return err
			}

			_, err = io.Copy(destination, file)
			_ = file.Close() // it is in memory

			if err != nil {
				return err
			}
		}
	}

	return nil
}

// handleOnce runs handle for the first submission of a form, and gives each repetition the same response.
func (r *Request) handleOnce(handle Handler, timeout time.Duration) error {
	current, err := r.identifySubmission()
	if err != nil {
		return err
	}

	lockName := current.hash
	if version := r.PostForm.Get(versionField); version != "" {
		lockName = fmt.Sprintf("%x", sha256.Sum256([]byte(r.path+" "+version)))
	}

	// A second click cancels the first request, whose response the second one needs.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), timeout)
	defer cancel()

	var response *bufferedResponse

	err = r.server.Submissions.WithSubmissionLock(ctx, lockName, func(ctx context.Context) error {
		response, err = r.loadOrCreateResponse(ctx, current, handle)
		return err
	})
	if err != nil {
		return err
	}

	response.sendTo(r.Writer)

	return nil
}

func (r *Request) loadOrCreateResponse(ctx context.Context, current submission, handle Handler) (*bufferedResponse, error) {
	encrypted, isRepeated, err := r.server.Submissions.FindSubmission(ctx, current.hash)
	if err != nil {
		return nil, err
	}

	if isRepeated && len(encrypted) > 0 {
		return current.decryptResponse(encrypted)
	}

	if isRepeated {
		handle = func(r *Request) error { return r.RedirectToFormPage("/") } // the stored response has expired
	}

	response := newBufferedResponse()
	buffered := *r
	buffered.Writer = response
	buffered.Request = r.WithContext(ctx)

	if err := handle(&buffered); err != nil {
		return nil, err
	}

	// A refused form may succeed later with the same values.
	if isRepeated || response.Status >= http.StatusBadRequest {
		return response, nil
	}

	encrypted = current.cipher.Seal(nil, nil, must(json.Marshal(response, lenientJSONOptions)), nil)

	// The change is made, so the response must not be replaced with an error.
	if err := r.server.Submissions.SaveSubmission(context.WithoutCancel(ctx), current.hash, encrypted); err != nil {
		r.server.Log.ErrorContext(ctx, "storing the response to a form failed", "route", r.routePattern, "error", err)
	}

	return response, nil
}

func (s submission) decryptResponse(encrypted []byte) (*bufferedResponse, error) {
	encoded, err := s.cipher.Open(nil, nil, encrypted, nil)
	if err != nil {
		return nil, fmt.Errorf("decrypt the stored response to a form: %w", err)
	}

	response := newBufferedResponse()

	return response, json.Unmarshal(encoded, response)
}
