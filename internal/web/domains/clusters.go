package domains

import (
	"strconv"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const (
	// linkedDomainsPerPage is the number of domains whose clusters one page lists.
	linkedDomainsPerPage = 300
	maxNamesPerCluster   = 30
	maxClusterRows       = 200
)

type clusterListView struct {
	formatter
	Clusters []clusterSummary
	NextPath string // empty on the last page
}

type clusterSummary struct {
	assess.Cluster
	ListedDomains []string
	OmittedCount  int
}

func (h *handler) showClusters(r *httpx.Request) error {
	offset, _ := strconv.ParseUint(r.URL.Query().Get("offset"), 10, 30) // an invalid offset selects the first page
	view := clusterListView{language: r.Locale}

	clusters, hasMore, err := h.assessor.ListClusters(r.Context(), int(offset), linkedDomainsPerPage)
	if err != nil {
		return err
	}

	for _, cluster := range clusters {
		listed := cluster.Domains[:min(len(cluster.Domains), maxNamesPerCluster)]
		summary := clusterSummary{Cluster: cluster, ListedDomains: listed, OmittedCount: len(cluster.Domains) - len(listed)}
		view.Clusters = append(view.Clusters, summary)
	}

	if hasMore {
		view.NextPath = clustersPath + "?offset=" + strconv.FormatUint(offset+linkedDomainsPerPage, 10)
	}

	return r.Render("clusters", view)
}

type clusterView struct {
	rowTableView
	assess.Cluster
	Subject       string
	OmittedCount  int // members without a row
	MaxTextLength int
}

func (h *handler) loadCluster(r *httpx.Request) (subject string, cluster assess.Cluster, err error) {
	subject, err = parseDomainPathValue(r)
	if err != nil {
		return "", assess.Cluster{}, err
	}

	cluster, err = h.assessor.GetCluster(r.Context(), subject)

	return subject, cluster, err
}

func (h *handler) showCluster(r *httpx.Request) error {
	subject, cluster, err := h.loadCluster(r)
	if err != nil {
		return err
	}

	listed := cluster.Domains[:min(len(cluster.Domains), maxClusterRows)]

	rows, err := h.assessor.ListReviewRows(r.Context(), listed)
	if err != nil {
		return err
	}

	return r.Render("cluster", clusterView{
		rowTableView:  newRowTableView(r, rows),
		Cluster:       cluster,
		Subject:       subject,
		OmittedCount:  len(cluster.Domains) - len(listed),
		MaxTextLength: assess.MaxTextLength,
	})
}

func (h *handler) reviewCluster(r *httpx.Request) error {
	subject, cluster, err := h.loadCluster(r)
	if err != nil {
		return err
	}

	// A domain that joined after the page was shown must not be marked as done unseen.
	if err := r.CheckFormVersion(cluster.Domains); err != nil {
		return err
	}

	action := assess.ClusterAction{Note: r.PostFormValue("note")}
	if state := r.PostFormValue("state"); state != "" {
		action.Reviewed = new(state == "done")
	}

	if err := h.assessor.ReviewCluster(r.Context(), cluster, action); err != nil {
		return err
	}

	return r.RedirectToFormPage(clustersPath + "/" + subject)
}
