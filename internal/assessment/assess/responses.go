package assess

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
)

// ResponseDigest identifies the response from which findings were extracted. Its JSON encoding is a stored format.
// Findings of data format 12 have none.
type ResponseDigest struct {
	URL       string    `json:"url"` // after redirects
	FetchedAt time.Time `json:"fetched_at"`
	SHA256    string    `json:"sha256"` // of the body, after its Content-Encoding was removed
}

func hashBody(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

func (s *assessmentSession) recordResponse(response *fetch.Response) {
	fetchedAt := s.clock.Now().Truncate(storedTimePrecision)
	responseURL := response.URL.String()
	s.digestByURL[responseURL] = ResponseDigest{URL: responseURL, FetchedAt: fetchedAt, SHA256: hashBody(response.Body)}
}

// updateNoticeResponse keeps the previous digest if the details were not read again.
func (s *assessmentSession) updateNoticeResponse() {
	switch {
	case s.Notice.Details == nil:
		s.NoticeResponse = ResponseDigest{}
	case !s.Notice.ReadAt.Equal(s.VisitedAt):
	case s.Notice.Link == "":
		s.NoticeResponse = s.HomeResponse // the details are on the home page
	default:
		s.NoticeResponse = s.digestByURL[s.Notice.URL]
	}
}
