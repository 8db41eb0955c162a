package assess

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// Cluster is a connected component of the graph of domains that share or shared business details, text or an account.
// It names no domain that is opted out or erased.
type Cluster struct {
	Domains          []string `json:"domains"`
	SharedIndicators []string `json:"shares"`
	WithheldCount    int      `json:"withheld"` // linked domains that are omitted because their owners opted out
	IsCut            bool     `json:"cut"`      // the search ended at its limit, so domains may be missing

	linking []assessmentstore.DomainIndicator
}

// ListClusters returns the clusters of up to limit linked domains, after the newest offset ones, with the largest cluster
// first. It omits the clusters that a smaller offset returns. A limit of 0 means no limit.
func (a *Assessor) ListClusters(ctx context.Context, offset, limit int) (clusters []Cluster, hasMore bool, err error) {
	end := math.MaxInt32 - 1
	if limit > 0 {
		end = offset + limit
	}

	names, err := a.store.ListLinkedDomains(ctx, end+1)
	if err != nil || offset >= len(names) {
		return nil, false, err
	}

	seeds := names[offset:min(end, len(names))]

	search, err := a.searchClusters(ctx, seeds)
	if err != nil {
		return nil, false, err
	}

	clusterByRoot := search.buildClusters()
	for _, name := range names[:offset] {
		delete(clusterByRoot, search.findRoot(name))
	}

	for _, seed := range seeds {
		root := search.findRoot(seed)
		if cluster := clusterByRoot[root]; cluster != nil {
			clusters = append(clusters, *cluster)
			delete(clusterByRoot, root)
		}
	}

	slices.SortFunc(clusters, func(a, b Cluster) int {
		return cmp.Or(len(b.Domains)-len(a.Domains), cmp.Compare(a.Domains[0], b.Domains[0]))
	})

	return clusters, len(names) > end, nil
}

// GetCluster returns the cluster of an assessed domain, which may have no other member.
// It returns apperr.NotFound for a domain that is not assessed, opted out or erased.
func (a *Assessor) GetCluster(ctx context.Context, name string) (Cluster, error) {
	if _, err := a.GetPublicRecord(ctx, name); err != nil {
		return Cluster{}, err
	}

	search, err := a.searchClusters(ctx, []string{name})
	if err != nil {
		return Cluster{}, err
	}

	if cluster := search.buildClusters()[search.findRoot(name)]; cluster != nil {
		return *cluster, nil
	}

	return search.newCluster([]string{name}), nil
}

// buildClusters returns the components with more than one domain, by their root.
func (s *clusterSearch) buildClusters() map[string]*Cluster {
	namesByRoot := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(s.parents)) {
		root := s.findRoot(name)
		namesByRoot[root] = append(namesByRoot[root], name)
	}

	clusterByRoot := map[string]*Cluster{}
	for root, names := range namesByRoot {
		clusterByRoot[root] = new(s.newCluster(names))
	}

	for _, indicator := range s.linking {
		cluster := clusterByRoot[s.findRoot(indicator.Domain)]
		cluster.linking = append(cluster.linking, indicator)

		if index, isListed := slices.BinarySearch(cluster.SharedIndicators, indicator.Kind); !isListed {
			cluster.SharedIndicators = slices.Insert(cluster.SharedIndicators, index, indicator.Kind)
		}
	}

	return clusterByRoot
}

func (s *clusterSearch) newCluster(names []string) Cluster {
	withheldNames := map[string]bool{}
	for _, name := range names {
		for _, neighbor := range s.hiddenNeighbors[name] {
			withheldNames[neighbor] = true
		}
	}

	return Cluster{Domains: names, SharedIndicators: []string{}, WithheldCount: len(withheldNames), IsCut: s.isCut}
}
