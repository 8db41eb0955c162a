package assess

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

const (
	// maxClusterIndicatorRows bounds the time and memory of one search.
	maxClusterIndicatorRows = 200_000
	// maxTextComparisons per domain and band key keep the work linear. Copies of one text match their first neighbor.
	maxTextComparisons = 50
	// defaultProbeCount is the number of domains whose text is tried as that of the majority of an indicator's domains.
	defaultProbeCount = 5
)

// clusterSearch finds the connected components that contain some seed domains, by breadth-first search with a constant
// number of queries per level. It follows current and ended indicators alike, and none of a hidden domain.
type clusterSearch struct {
	store   indicatorStore
	optOuts OptOutStore

	parents    map[string]string // a disjoint-set forest of the linked domains
	isExpanded map[string]bool
	isHidden   map[string]bool // has an entry for each domain that was looked up
	isLoaded   map[assessmentstore.Indicator]bool
	// linking are the indicators that link their domain to another.
	linking []assessmentstore.DomainIndicator
	// hiddenNeighbors are the hidden domains that each domain is linked to.
	hiddenNeighbors map[string][]string
	rowCount        int
	isCut           bool
}

func (a *Assessor) searchClusters(ctx context.Context, seeds []string) (*clusterSearch, error) {
	search := &clusterSearch{
		store:           a.store,
		optOuts:         a.optOuts,
		parents:         map[string]string{},
		isExpanded:      map[string]bool{},
		isHidden:        map[string]bool{},
		isLoaded:        map[assessmentstore.Indicator]bool{},
		hiddenNeighbors: map[string][]string{},
	}

	for frontier := seeds; len(frontier) > 0 && !search.isCut; frontier = search.listFrontier(seeds) {
		if err := search.expandDomains(ctx, frontier); err != nil {
			return nil, err
		}
	}

	return search, nil
}

func (s *clusterSearch) findRoot(name string) string {
	root := name
	for s.parents[root] != "" && s.parents[root] != root {
		root = s.parents[root]
	}

	for name != root {
		parent := s.parents[name]
		s.parents[name] = root
		name = parent
	}

	return root
}

// listFrontier returns the domains that are connected to one of seeds and whose indicators are not loaded yet.
func (s *clusterSearch) listFrontier(seeds []string) []string {
	isSeedRoot := map[string]bool{}
	for _, seed := range seeds {
		isSeedRoot[s.findRoot(seed)] = true
	}

	var frontier []string
	for name := range s.parents {
		if !s.isExpanded[name] && isSeedRoot[s.findRoot(name)] {
			frontier = append(frontier, name)
		}
	}

	return frontier
}

func (s *clusterSearch) expandDomains(ctx context.Context, names []string) error {
	for _, name := range names {
		s.isExpanded[name] = true
	}

	groups, err := s.loadGroups(ctx, names)
	if err != nil {
		return err
	}

	if err := s.lookUpHiddenDomains(ctx, groups); err != nil {
		return err
	}

	for indicator, group := range groups {
		slices.SortFunc(group, compareFirstSeen)

		if indicator.Kind == textIndicator {
			s.linkSimilarTexts(group)
		} else if !isPlatformDefaultGroup(group) {
			s.linkGroup(group)
		}
	}

	return nil
}

func compareFirstSeen(a, b assessmentstore.DomainIndicator) int {
	return cmp.Or(a.FirstSeenAt.Compare(b.FirstSeenAt), cmp.Compare(a.Domain, b.Domain))
}

type indicatorGroups map[assessmentstore.Indicator][]assessmentstore.DomainIndicator

// loadGroups returns all occurrences of the shared indicators of names that are not loaded yet.
func (s *clusterSearch) loadGroups(ctx context.Context, names []string) (indicatorGroups, error) {
	indicators, err := s.store.ListSharedIndicators(ctx, names, hostingIndicators)
	if err != nil {
		return nil, err
	}

	groups := indicatorGroups{}
	var values []string

	for _, indicator := range indicators {
		if !s.isLoaded[indicator] && (DomainLink{IndicatorKind: indicator.Kind}).JoinsCluster() {
			s.isLoaded[indicator] = true
			groups[indicator] = nil
			values = append(values, indicator.Value)
		}
	}

	if len(values) == 0 {
		return groups, nil
	}

	rows, err := s.store.ListIndicatorsByValue(ctx, values, maxClusterIndicatorRows-s.rowCount)
	if err != nil {
		return nil, err
	}

	s.rowCount += len(rows)
	s.isCut = s.rowCount == maxClusterIndicatorRows

	for _, row := range rows {
		if group, isRequested := groups[row.Indicator]; isRequested {
			groups[row.Indicator] = append(group, row)
		}
	}

	return groups, nil
}

func (s *clusterSearch) lookUpHiddenDomains(ctx context.Context, groups indicatorGroups) error {
	newNames := map[string]bool{}
	for _, group := range groups {
		for _, row := range group {
			if _, isKnown := s.isHidden[row.Domain]; !isKnown {
				newNames[row.Domain] = true
			}
		}
	}

	hidden, err := s.optOuts.ListHiddenDomains(ctx, slices.Collect(maps.Keys(newNames)))
	if err != nil {
		return err
	}

	for name := range newNames {
		s.isHidden[name] = hidden.Contains(name)
	}

	return nil
}

// isPlatformDefaultGroup applies isPlatformDefault to all occurrences of one indicator.
func isPlatformDefaultGroup(group []assessmentstore.DomainIndicator) bool {
	for index := 0; index < len(group); index += max(len(group)/defaultProbeCount, 1) {
		others := slices.Concat(group[:index], group[index+1:])
		if !isPlatformDefault(group[index].Kind, others, decodeFingerprint(group[index].Fingerprint)) {
			return false
		}
	}

	return true
}

// linkGroup links the domains that have the same indicator, unless they are all of one site.
func (s *clusterSearch) linkGroup(group []assessmentstore.DomainIndicator) {
	var visible []assessmentstore.DomainIndicator
	var hiddenNames []string

	for _, row := range group {
		if s.isHidden[row.Domain] {
			hiddenNames = append(hiddenNames, row.Domain)
		} else {
			visible = append(visible, row)
		}
	}

	if len(visible) == 0 {
		return
	}

	first := visible[0].Domain
	s.hiddenNeighbors[first] = append(s.hiddenNeighbors[first], hiddenNames...)

	firstSite := model.DeriveSite(first)
	if !slices.ContainsFunc(visible, func(row assessmentstore.DomainIndicator) bool { return model.DeriveSite(row.Domain) != firstSite }) {
		return
	}

	root := s.findRoot(first)
	for _, row := range visible {
		s.parents[s.findRoot(row.Domain)] = root
	}

	s.linking = append(s.linking, visible...)
}

// linkSimilarTexts links the near duplicates among the domains that share a band key.
func (s *clusterSearch) linkSimilarTexts(group []assessmentstore.DomainIndicator) {
	fingerprints := make([]homepage.Fingerprint, len(group))

	for index, row := range group {
		fingerprints[index] = decodeFingerprint(row.Fingerprint)
		isLinked := false

		for otherIndex := index - 1; otherIndex >= max(index-maxTextComparisons, 0); otherIndex-- {
			other := group[otherIndex]
			if isLinked && s.findRoot(other.Domain) == s.findRoot(row.Domain) {
				continue
			}

			if fingerprints[index].Similarity(fingerprints[otherIndex]) >= minTextSimilarity {
				s.linkGroup([]assessmentstore.DomainIndicator{other, row})
				isLinked = true
			}
		}
	}
}
