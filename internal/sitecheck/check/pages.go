package check

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/crawler/robots"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

func (s *checkSession) buildURL(path string) *url.URL {
	return &url.URL{Scheme: s.baseURL.Scheme, Host: s.baseURL.Host, Path: path}
}

// checkRobots evaluates robots.txt, and returns an error if it disallows the home page.
func (s *checkSession) checkRobots(ctx context.Context) error {
	file, err := s.fetchAndEvaluateRobots(ctx)
	if err != nil {
		return err
	}

	if err := s.checker.client.CheckRobots(file, s.checker.client.Policy().Check, s.startURL); err != nil {
		return err
	}

	if homeURL := s.getCachedRedirect(httpsCheckID, s.startURL); homeURL != nil {
		s.baseURL = homeURL
	}

	return nil
}

func (s *checkSession) fetchAndEvaluateRobots(ctx context.Context) (*fetch.Robots, error) {
	file, err := s.GetRobots(ctx, s.baseURL)
	if err != nil {
		return nil, err
	}

	robotsURL, err := url.Parse(file.Origin + robots.Path)
	if err != nil {
		return nil, err
	}

	s.findings[robotsCheckID] = rules.EvaluateRobots(rules.FileResponse{URL: robotsURL, StatusCode: file.Status, Body: file.Content})
	if htmldoc.IsChallenge(file.Status, nil, file.Content) {
		s.findings[robotsCheckID] = newNotCheckedFinding(newAccessDeniedError(robotsURL))
	}

	return file, nil
}

func newAccessDeniedError(pageURL *url.URL) error {
	return fmt.Errorf("%s turns the crawler away, with a bot check or a password", pageURL)
}

func (s *checkSession) checkHomePage(ctx context.Context) error {
	response, err := s.fetchPage(ctx, httpsCheckID, s.startURL, policy.HTML)
	s.homePageFetched = true

	if declined, ok := errors.AsType[*fetch.RedirectDeclinedError](err); ok {
		return s.recordDomainMove(ctx, declined)
	}

	if err != nil {
		return err
	}

	s.baseURL = response.URL
	s.findings[httpsCheckID] = evaluateHTTPS(response)

	switch {
	case isAccessDenied(response):
		s.setHomePageFindings(newNotCheckedFinding(newAccessDeniedError(response.URL)))
	case response.Status/100 != 2:
		reason := fmt.Errorf("%s answers %d, and an error page says little about the others", response.URL, response.Status)
		s.setHomePageFindings(newNotCheckedFinding(reason))
	default:
		s.evaluateHomePage(response)
	}

	// Evaluate the robots.txt of the host that serves the pages. The session fetched it while following the redirects.
	_, err = s.fetchAndEvaluateRobots(ctx)
	return err
}

func (s *checkSession) recordDomainMove(ctx context.Context, redirect *fetch.RedirectDeclinedError) error {
	if err := s.checker.client.CheckURL(ctx, redirect.TargetURL); isNoPublicIPError(err) {
		return err
	}

	sourceURL := redirect.Hops[len(redirect.Hops)-1].URL
	s.movedTo = model.DeriveShopName(redirect.TargetURL.Hostname())
	s.skipReason = fmt.Errorf("%s has moved to %s, which is checked under its own name", s.storedCheck.Domain, s.movedTo)
	s.findings[robotsCheckID] = newNotCheckedFinding(s.skipReason)
	s.findings[httpsCheckID] = rules.NewFinding(rules.Pass, "%s redirects to %s.", sourceURL, redirect.TargetURL)

	if sourceURL.Scheme != "https" || redirect.TargetURL.Scheme != "https" {
		finding := rules.NewFinding(rules.Fail, "%s redirects to %s, and not both are https.", sourceURL, redirect.TargetURL)
		s.findings[httpsCheckID] = addHTTPSAdvice(finding)
	}

	return nil
}

func isAccessDenied(response *fetch.Response) bool {
	return response.Status == http.StatusUnauthorized || response.Status == http.StatusForbidden ||
		htmldoc.IsChallenge(response.Status, response.Header, response.Body)
}

func addHTTPSAdvice(finding rules.Finding) rules.Finding {
	return finding.WithAdvice("Serve every page over https. Certificates cost nothing, and most hosts have a switch for it.")
}

func evaluateHTTPS(response *fetch.Response) rules.Finding {
	plainHopIndex := slices.IndexFunc(response.Hops, func(hop fetch.Hop) bool { return hop.TLS == nil })
	switch {
	case response.TLS == nil:
		return addHTTPSAdvice(rules.NewFinding(rules.Fail, "The home page is served only over plain http, at %s.", response.URL))
	case plainHopIndex >= 0:
		plainURL := response.Hops[plainHopIndex].URL
		return addHTTPSAdvice(rules.NewFinding(rules.Fail, "The way to the home page leads over plain http, at %s.", plainURL))
	case isAccessDenied(response):
		return rules.NewFinding(rules.Pass, "%s answers over https, though it turns the crawler away.", response.URL)
	case response.Status >= http.StatusInternalServerError:
		return rules.NewFinding(rules.Fail, "The site is down: %s answers %d.", response.URL, response.Status).WithAdvice(siteDownAdvice)
	case response.Status/100 != 2:
		return rules.NewFinding(rules.Fail, "%s answers %d.", response.URL, response.Status).
			WithAdvice("See the web server's log for why the home page is not served.")
	}

	return rules.NewFinding(rules.Pass, "%s answers %d over https.", response.URL, response.Status)
}

// setHomePageFindings records finding for every check that depends on the home page.
func (s *checkSession) setHomePageFindings(finding rules.Finding) {
	for _, id := range []string{"hsts", "csp", "frame_options", "content_type_options", "referrer_policy", "cookies", "structured_data"} {
		s.findings[id] = finding
	}
}

func (s *checkSession) evaluateHomePage(response *fetch.Response) {
	document, err := htmldoc.Parse(response.Body, response.Header.Get("Content-Type"), response.URL)
	home := rules.HomePage{URL: response.URL, Header: response.Header, Document: document}

	if err != nil {
		s.findings["structured_data"] = newNotCheckedFinding(err)
	} else {
		s.findings["structured_data"] = rules.EvaluateStructuredData(home)
	}

	s.findings["hsts"] = rules.EvaluateHSTS(home)
	s.findings["csp"] = rules.EvaluateCSP(home)
	s.findings["frame_options"] = rules.EvaluateFrameOptions(home)
	s.findings["content_type_options"] = rules.EvaluateContentTypeOptions(home)
	s.findings["referrer_policy"] = rules.EvaluateReferrerPolicy(home)
	s.findings["cookies"] = rules.EvaluateCookies(home, s.now())
}

// checkHTTPSRedirect requests http://DOMAIN/ and follows its redirects until one leads to HTTPS or to another domain.
func (s *checkSession) checkHTTPSRedirect(ctx context.Context) error {
	if port := s.startURL.Port(); port != "" && s.startURL.Scheme == "https" {
		reason := fmt.Errorf("the site was asked for at port %s, and its port for plain http is unknown", port)
		s.findings[httpsRedirectCheckID] = newNotCheckedFinding(reason)

		return nil
	}

	if !s.hasRequestBudget(httpsRedirectCheckID) {
		return errRequestBudgetReserved
	}

	delete(s.pageStates, httpsRedirectCheckID)

	plainURL := &url.URL{Scheme: "http", Host: s.startURL.Host, Path: "/"}
	response, err := s.Do(ctx, fetch.Request{
		URL:          plainURL,
		Kind:         policy.HTML,
		ExactOrigin:  true,
		ShouldFollow: func(target *url.URL) bool { return target.Scheme == "http" && s.isSameDomain(target) },
	})

	redirect, isRedirect := errors.AsType[*fetch.RedirectDeclinedError](err)

	var finding rules.Finding
	switch {
	case isRedirect && redirect.TargetURL.Scheme == "https":
		finding = rules.NewFinding(rules.Pass, "%s redirects to %s with %d.", plainURL, redirect.TargetURL, redirect.Hops[0].Status)
	case isRedirect:
		finding = addRedirectAdvice(rules.NewFinding(rules.Fail, "%s redirects to %s, which is not https.", plainURL, redirect.TargetURL))
	case isConnectionFailure(err, plainURL):
		finding = rules.NewFinding(rules.Pass, "Nothing answers on port 80, so no page is served over plain http.")
	case err != nil:
		return err
	case isAccessDenied(response):
		finding = newNotCheckedFinding(newAccessDeniedError(plainURL))
	case response.Status >= http.StatusInternalServerError:
		finding = newNotCheckedFinding(fmt.Errorf("%s answers %d, which does not say whether it redirects", plainURL, response.Status))
	default:
		finding = addRedirectAdvice(rules.NewFinding(rules.Fail, "%s answers %d, and does not redirect to https.", plainURL, response.Status))
	}

	s.findings[httpsRedirectCheckID] = finding
	return nil
}

// isConnectionFailure reports whether err is a failure to connect to the scheme and host of origin.
func isConnectionFailure(err error, origin *url.URL) bool {
	requestErr, ok := errors.AsType[*fetch.RequestError](err)
	if !ok || requestErr.Cause != fetch.ConnectionFailed {
		return false
	}

	return requestErr.URL.Scheme == origin.Scheme && requestErr.URL.Host == origin.Host
}

func addRedirectAdvice(finding rules.Finding) rules.Finding {
	return finding.WithAdvice("Once https works, redirect every plain request to it. In nginx:",
		"server {", "  listen 80;", "  return 301 https://$host$request_uri;", "}")
}

func (s *checkSession) checkSitemap(ctx context.Context) error {
	robotsFile, err := s.GetRobots(ctx, s.baseURL)
	if err != nil {
		return err
	}

	sitemapURL := s.buildURL("/sitemap.xml")
	isDeclared := false
	for _, listedURL := range robotsFile.File.Sitemaps {
		if parsed, err := url.Parse(listedURL); err == nil {
			sitemapURL = parsed
			isDeclared = true
			break
		}
	}

	return s.checkFile(ctx, sitemapCheckID, sitemapURL, policy.Sitemap, func(file rules.FileResponse) rules.Finding {
		return rules.EvaluateSitemap(file, s.buildURL("").String(), isDeclared)
	})
}

func (s *checkSession) checkSecurityTxt(ctx context.Context) error {
	fileURL := s.buildURL("/.well-known/security.txt")
	return s.checkFile(ctx, securityTxtCheckID, fileURL, policy.SmallFile, func(file rules.FileResponse) rules.Finding {
		return rules.EvaluateSecurityTxt(file, s.now())
	})
}

func (s *checkSession) checkLLMsTxt(ctx context.Context) error {
	return s.checkFile(ctx, llmsTxtCheckID, s.buildURL("/llms.txt"), policy.SmallFile, rules.EvaluateLLMsTxt)
}

func (s *checkSession) checkFile(
	ctx context.Context,
	id string,
	fileURL *url.URL,
	resourceType policy.ResourceType,
	evaluate func(rules.FileResponse) rules.Finding,
) error {
	response, err := s.fetchPage(ctx, id, fileURL, resourceType)
	if err != nil {
		return err
	}

	file := rules.FileResponse{
		URL:         fileURL,
		StatusCode:  response.Status,
		ContentType: response.Header.Get("Content-Type"),
		Body:        response.Body,
	}

	s.findings[id] = evaluate(file)

	if isAccessDenied(response) {
		s.findings[id] = newNotCheckedFinding(newAccessDeniedError(fileURL))
	}

	// Many sites redirect missing files to the home page. Caching that redirect would hide the file once it exists.
	if s.findings[id].Status != rules.Pass {
		delete(s.pageStates, id)
	}

	return nil
}
