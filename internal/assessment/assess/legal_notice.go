package assess

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxNoticePages is the request quota that remains after robots.txt and the home page.
	maxNoticePages = 2
	// emptyNoticeLinkTTL is how long a candidate without a notice yields its request to those not fetched yet.
	emptyNoticeLinkTTL = 30 * day
)

// noticeStatesByRank orders the outcomes of a search from the least to the most informative.
var noticeStatesByRank = []NoticeState{NoticeNotFound, NoticeOffSite, NoticeUnreadable, NoticeNotChecked, NoticeFound}

// noticeCandidate is a page that may identify the site's operator. Its JSON encoding is a stored format.
type noticeCandidate struct {
	Link              string `json:"link"`
	URL               string `json:"url"`            // the last known redirect target of Link
	IsLabeledAsNotice bool   `json:"named,omitzero"` // false for a contact page or the terms
}

func (n *Notice) identifiesBusiness() bool {
	return n.State == NoticeFound && n.Details.HasBusinessIdentity()
}

// fetchPendingNoticePage fetches the page that the previous session's quota did not cover, unless the home page is pending too.
func (s *assessmentSession) fetchPendingNoticePage(ctx context.Context) error {
	pendingPage := s.Notice.PendingPage
	if pendingPage.URL == "" || s.State == StatePostponed {
		return nil
	}

	notice, err := s.fetchNoticePageOnce(ctx, pendingPage)
	if err != nil {
		return err
	}

	s.Notice.PendingPage = notice.PendingPage
	if notice.State == NoticeFound {
		s.setNotice(notice)
	}

	return nil
}

func (s *assessmentSession) updateNotice(ctx context.Context) error {
	candidates, offSiteLink := s.listNoticeCandidates()
	hasInlineIdentity := s.homePageNotice != nil && s.homePageNotice.HasBusinessIdentity()

	if hasInlineIdentity || offSiteLink != "" {
		candidates = slices.DeleteFunc(candidates, func(candidate noticeCandidate) bool { return !candidate.IsLabeledAsNotice })
	}

	if err := s.searchNotice(ctx, candidates); err != nil {
		return err
	}

	// Details in the footer must not replace a stored, fuller notice that is only temporarily unavailable.
	wasUnavailable := s.Notice.State == NoticeNotChecked || s.Notice.State == NoticeUnreadable && s.Notice.Details != nil
	isStoredNoticeUnavailable := wasUnavailable && s.Notice.Link != ""

	switch {
	case s.Notice.identifiesBusiness():
	case hasInlineIdentity && !isStoredNoticeUnavailable:
		s.Notice = Notice{
			State:       NoticeFound,
			CheckedAt:   s.VisitedAt,
			Details:     s.homePageNotice,
			URL:         s.HomeResponse.URL,
			ReadAt:      s.VisitedAt,
			PendingPage: s.Notice.PendingPage,
		}
	case s.Notice.State == NoticeNotFound && offSiteLink != "":
		s.Notice = Notice{State: NoticeOffSite, CheckedAt: s.VisitedAt, URL: offSiteLink}
	}

	// On a site that is neither a shop nor a company's, the details are a private person's and must not be stored.
	if details := s.Notice.Details; details != nil && !s.IsShop() && details.Company+details.VATID+details.RegisterNumber == "" {
		s.Notice = Notice{State: NoticeNotFound, CheckedAt: s.VisitedAt}
	}

	return nil
}

// listNoticeCandidates returns the pages to fetch in order, and the first candidate link to another site.
func (s *assessmentSession) listNoticeCandidates() (candidates []noticeCandidate, offSiteLink string) {
	links := append(slices.Clone(s.Home.LegalURLs), s.Home.TermsURL, s.Home.ContactURL)
	for i, link := range links {
		shopURL, err := model.ParseShopURL(link)
		isDuplicate := slices.ContainsFunc(candidates, func(other noticeCandidate) bool { return other.Link == link })

		if err != nil || isDuplicate {
			continue
		}

		candidate := noticeCandidate{Link: link, URL: link, IsLabeledAsNotice: i < len(s.Home.LegalURLs)}
		switch {
		case model.DeriveSite(shopURL.Name) != model.DeriveSite(s.domain):
			offSiteLink = cmp.Or(offSiteLink, link)
		case link == s.Notice.PendingPage.Link:
			candidates = append(candidates, s.Notice.PendingPage)
		case link == s.Notice.Link && (candidate.IsLabeledAsNotice || len(s.Home.LegalURLs) == 0):
			candidate.URL = s.Notice.URL
			candidates = slices.Insert(candidates, 0, candidate)
		default:
			candidates = append(candidates, candidate)
		}
	}

	return candidates, offSiteLink
}

// retainEmptyNoticeLinks removes the entries of EmptyNoticeLinks that have expired or are not among candidates.
func (s *assessmentSession) retainEmptyNoticeLinks(candidates []noticeCandidate) {
	retained := map[string]time.Time{}
	for _, candidate := range candidates {
		fetchedAt := s.EmptyNoticeLinks[candidate.Link]
		if s.noticeByLink[candidate.Link].State == NoticeNotFound {
			fetchedAt = s.VisitedAt
		}

		if s.VisitedAt.Sub(fetchedAt) < emptyNoticeLinkTTL {
			retained[candidate.Link] = fetchedAt
		}
	}

	s.EmptyNoticeLinks = retained
}

// shouldSkipCandidate reports whether candidate held no notice lately, and the remaining requests are needed for
// laterCandidates or the favicon.
func (s *assessmentSession) shouldSkipCandidate(candidate noticeCandidate, laterCandidates []noticeCandidate) bool {
	_, wasFetched := s.noticeByLink[candidate.Link]
	if wasFetched || s.EmptyNoticeLinks[candidate.Link].IsZero() {
		return false
	}

	reservedCount := 0
	if s.Favicon.Reason != "" && s.Favicon.ReadAt.IsZero() {
		reservedCount++
	}

	for _, later := range laterCandidates {
		if s.EmptyNoticeLinks[later.Link].IsZero() {
			reservedCount++
		}
	}

	return s.countRemainingRequests() <= reservedCount
}

// searchNotice fetches candidates until one identifies the business, and stores the most informative result.
// The result is NoticeNotFound only if this session or a recent one has fetched every candidate.
func (s *assessmentSession) searchNotice(ctx context.Context, candidates []noticeCandidate) error {
	s.retainEmptyNoticeLinks(candidates)

	best := Notice{State: NoticeNotFound}
	for index, candidate := range candidates {
		if index >= maxNoticePages && best.State != NoticeNotFound {
			break
		}

		if s.shouldSkipCandidate(candidate, candidates[index+1:]) {
			continue
		}

		notice, err := s.fetchNoticePageOnce(ctx, candidate)
		if err != nil {
			return err
		}

		if notice.identifiesBusiness() {
			best = notice
			break
		}

		if slices.Index(noticeStatesByRank, notice.State) > slices.Index(noticeStatesByRank, best.State) {
			best = notice
		} else if best.State == NoticeNotFound {
			best.Reason = cmp.Or(best.Reason, notice.Reason)
		}

		// A lower-ranked page must not replace a stored notice that is only temporarily unavailable.
		if notice.State == NoticeNotChecked && s.Notice.Details != nil {
			break
		}
	}

	s.retainEmptyNoticeLinks(candidates)
	s.setNotice(best)

	return nil
}

// setNotice stores notice. If it could not be checked, or has only just become unreadable, the previous details are kept.
func (s *assessmentSession) setNotice(notice Notice) {
	notice.CheckedAt = s.VisitedAt

	wasReadRecently := notice.Link == s.Notice.Link && s.VisitedAt.Sub(s.Notice.ReadAt) < outageGracePeriod
	isNewlyUnreadable := notice.State == NoticeUnreadable && wasReadRecently

	if notice.State == NoticeNotChecked || isNewlyUnreadable {
		notice.Details = s.Notice.Details
		notice.Link = s.Notice.Link
		notice.URL = s.Notice.URL
		notice.ReadAt = s.Notice.ReadAt
	}

	s.Notice = notice
}

func (s *assessmentSession) fetchNoticePageOnce(ctx context.Context, candidate noticeCandidate) (Notice, error) {
	if notice, ok := s.noticeByLink[candidate.Link]; ok {
		return notice, nil
	}

	notice, err := s.fetchNoticePage(ctx, candidate)
	if err != nil {
		return Notice{}, err
	}

	s.noticeByLink[candidate.Link] = notice
	return notice, nil
}

func (s *assessmentSession) fetchNoticePage(ctx context.Context, candidate noticeCandidate) (Notice, error) {
	pageURL, err := url.Parse(candidate.URL)
	if err != nil {
		return Notice{}, fmt.Errorf("parse legal notice URL of %s: %w", s.domain, err)
	}

	document, header, err := s.fetchDocument(ctx, pageURL)
	if pageErr := toPageError(err); pageErr != nil {
		// If the cached redirect target no longer exists, follow the link again.
		isCachedTarget := candidate.URL != candidate.Link && candidate.URL == s.Notice.URL
		if pageErr.isNotFound() && isCachedTarget {
			candidate.URL = candidate.Link
			return s.fetchNoticePage(ctx, candidate)
		}

		return buildNoticeFromError(pageErr, candidate), nil
	}

	if err != nil {
		return Notice{}, err
	}

	var details legalnotice.Notice
	if !strings.Contains(header.Get("Content-Type"), "pdf") {
		details = legalnotice.Extract(document)
	}

	switch {
	case !details.HasBusinessIdentity() && homepage.IsMaintenancePage(document):
		return buildNoticeFromError(newMaintenanceError(document.URL), candidate), nil
	case details.HasBusinessIdentity() || candidate.IsLabeledAsNotice && len(details.Evidence) > 0:
		return Notice{State: NoticeFound, Details: &details, Link: candidate.Link, URL: document.URL.String(), ReadAt: s.VisitedAt}, nil
	case candidate.IsLabeledAsNotice:
		return Notice{State: NoticeUnreadable, Link: candidate.Link, URL: document.URL.String()}, nil
	default:
		return Notice{State: NoticeNotFound}, nil
	}
}

func buildNoticeFromError(pageErr *pageError, candidate noticeCandidate) Notice {
	switch {
	case pageErr.isNotFound() || pageErr.state == StateMoved && !candidate.IsLabeledAsNotice:
		return Notice{State: NoticeNotFound, Reason: pageErr.reason}
	case pageErr.state == StateMoved:
		return Notice{State: NoticeOffSite, URL: pageErr.nextURL.String()}
	case pageErr.nextURL == nil:
		return Notice{State: NoticeNotChecked, Reason: pageErr.reason}
	}

	// The request quota ran out. The next session resumes at the last redirect target.
	if pageErr.nextURL.Path != robotsPath {
		candidate.URL = pageErr.nextURL.String()
	}

	return Notice{State: NoticeNotChecked, Reason: pageErr.reason, PendingPage: candidate}
}
