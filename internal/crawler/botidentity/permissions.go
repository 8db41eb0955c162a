package botidentity

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/crawler/robots"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Permissions describes what a robots.txt allows each job.
type Permissions struct {
	*fetch.Robots
	Jobs []JobPermissions
}

// JobPermissions describes what a robots.txt allows one job.
type JobPermissions struct {
	policy.Job
	Group        string // the product token of the applicable group, in lower case; empty if there is none
	RequestDelay time.Duration
	Paths        []PathPermission
}

// PathPermission is the fetch client's decision on one path.
type PathPermission struct {
	Path    string
	Refusal *fetch.RefusalError // nil if the path may be fetched
	Line    robots.Line         // the matching rule, if any
}

// EvaluatePermissions evaluates the stored robots.txt of site for the path of site.URL and for each job's typical
// paths. It sends no request, and returns db.ErrNotFound if no file is stored.
func (s *Service) EvaluatePermissions(ctx context.Context, site model.ShopURL) (*Permissions, error) {
	file, err := s.findLatestRobots(ctx, site)
	if err != nil {
		return nil, err
	}

	return s.evaluateFile(file, site), nil
}

// EvaluateText is like EvaluatePermissions for the text of a robots.txt, which it does not store.
func (s *Service) EvaluateText(text string, site model.ShopURL) *Permissions {
	file := &fetch.Robots{File: robots.Parse([]byte(text))}
	file.Status = http.StatusOK

	return s.evaluateFile(file, site)
}

func (s *Service) evaluateFile(file *fetch.Robots, site model.ShopURL) *Permissions {
	crawlPolicy := s.Client.Policy()
	typicalPathsByJob := map[string][]string{
		crawlPolicy.Catalog.Name: {"/products.json", "/wp-json/wc/store/v1/products", "/sitemap.xml"},
		crawlPolicy.Check.Name:   {"/sitemap.xml", "/llms.txt", SecurityTxtPath},
		crawlPolicy.Profile.Name: {"/sitemap.xml"},
	}

	permissions := &Permissions{Robots: file}

	for _, job := range crawlPolicy.Jobs() {
		paths := append([]string{"/"}, typicalPathsByJob[job.Name]...)

		urls := []*url.URL{site.URL}
		for _, path := range paths {
			if path != site.URL.RequestURI() {
				urls = append(urls, site.URL.ResolveReference(&url.URL{Path: path}))
			}
		}

		permissions.Jobs = append(permissions.Jobs, s.evaluateJobPermissions(file, job, urls))
	}

	return permissions
}

func (s *Service) evaluateJobPermissions(file *fetch.Robots, job policy.Job, urls []*url.URL) JobPermissions {
	group := file.File.FindGroup(job.Tokens(s.Client.BotName())...)
	permissions := JobPermissions{
		Job:          job,
		Group:        group.Agent,
		RequestDelay: max(s.Client.Policy().MinRequestDelay, group.CrawlDelay),
	}

	for _, requestURL := range urls {
		err := s.Client.CheckRobots(file, job, requestURL)
		refusal, _ := errors.AsType[*fetch.RefusalError](err)

		permissions.Paths = append(permissions.Paths, PathPermission{
			Path:    requestURL.RequestURI(),
			Refusal: refusal,
			Line:    group.Evaluate(requestURL).Rule,
		})
	}

	return permissions
}

// findLatestRobots returns the most recently fetched file among the shop's origins.
func (s *Service) findLatestRobots(ctx context.Context, site model.ShopURL) (*fetch.Robots, error) {
	var latestFile *fetch.Robots

	for _, scheme := range []string{"https", "http"} {
		for _, host := range []string{site.URL.Host, site.Name, "www." + site.Name} {
			file, err := s.Client.GetStoredRobots(ctx, &url.URL{Scheme: scheme, Host: host})
			if errors.Is(err, db.ErrNotFound) {
				continue
			}

			if err != nil {
				return nil, err
			}

			if latestFile == nil || file.FetchedAt.After(latestFile.FetchedAt) {
				latestFile = file
			}
		}
	}

	if latestFile == nil {
		return nil, db.ErrNotFound
	}

	return latestFile, nil
}
