package owners_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
)

// privateMarker marks what only the members of a.example may see.
const privateMarker = "confidential"

// targetResourceIDs are the IDs that the organization of a.example has in each of its tables.
var targetResourceIDs = []string{"1", "2", "3"}

var pathParameterPattern = regexp.MustCompile(`\{[^}]*\}`)

// expandPattern fills the domain parameters of a route pattern with domain, and all others with id.
func expandPattern(pattern, domain, id string) string {
	replacer := strings.NewReplacer("{shop}", domain, "{domain}", domain, "{name}", domain, "{$}", "")
	return pathParameterPattern.ReplaceAllString(replacer.Replace(pattern), id)
}

// listMemberRoutes returns the patterns of all API operations that require a token and of all pages in the member area.
func (f *fixture) listMemberRoutes() []string {
	var patterns []string
	for _, item := range f.routes.Huma.OpenAPI().Paths {
		for _, operation := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if operation != nil && len(operation.Security) > 0 {
				patterns = append(patterns, operation.Method+" "+operation.Path)
			}
		}
	}

	for _, pattern := range f.routes.Server.Patterns() {
		if strings.Contains(pattern, " /organisation/{") {
			patterns = append(patterns, pattern)
		}
	}

	if len(patterns) < 20 {
		f.Fatalf("got member routes %v, expected at least 20", patterns)
	}

	return patterns
}

func (f *fixture) seedTargetOrganization() ownertest.Member {
	ctx := f.Context()
	service := f.NewOwnershipService()
	manager := ownertest.ClaimDomain(f.T, f.Store, "a.example")

	for i := range 5 {
		_, code, err := service.CreateInvitation(ctx, manager.Member, privateMarker)
		f.requireNoError(err)

		if i >= len(targetResourceIDs) {
			_, err = service.AcceptInvitation(ctx, code)
			f.requireNoError(err)
		}
	}

	for _, id := range targetResourceIDs {
		f.requireNoError(f.ProfileService.AddEntry(ctx, manager.Member, extract.FieldService, "Service "+id))
	}

	update := ownership.SettingsUpdate{
		Description:         new("Kettles"),
		RequestDelaySeconds: new(1),
		FeedURL:             new("https://a.example/" + privateMarker),
	}

	f.requireNoError(service.UpdateSettings(ctx, manager.Member, update))

	return manager
}

func buildRequestBody(pattern string) string {
	if strings.Contains(pattern, " /api/") {
		return `{"description":"defaced"}`
	}

	return "description=defaced&name=intruder&pace=9"
}

func TestEveryRouteEnforcesTenantIsolation(t *testing.T) {
	f := newFixture(t, 0)
	f.seedShops("a.example")
	targetManager := f.seedTargetOrganization()

	isSharedRow := func(row string) bool {
		return strings.HasPrefix(row, "counters ") || strings.HasPrefix(row, "cursors ")
	}

	targetRows := slices.DeleteFunc(f.dumpRows(), isSharedRow)

	otherManager := ownertest.ClaimDomain(t, f.Store, "b.example")
	subdomainManager := ownertest.ClaimDomain(t, f.Store, "sub.a.example")
	nonMembers := []credential{
		newBearerCredential(otherManager.Token),
		newCookieCredential(otherManager.Cookie),
		newBearerCredential(subdomainManager.Token),
	}

	memberRoutes := f.listMemberRoutes()
	rowsBefore := f.dumpRows()

	for _, pattern := range memberRoutes {
		f.expectAccessDenied(pattern, nonMembers)
	}

	rowsAfter := f.dumpRows()
	if !slices.Equal(rowsBefore, rowsAfter) {
		t.Errorf("denied requests changed the database:\n%v\n%v", rowsBefore, rowsAfter)
	}

	// The manager of b.example uses the IDs of a.example on the routes of b.example.
	for _, pattern := range memberRoutes {
		for _, id := range targetResourceIDs {
			request := expandPattern(pattern, "b.example", id)

			response := f.sendRequest(newBearerCredential(otherManager.Token), request, buildRequestBody(pattern))
			if response.Code == http.StatusUnauthorized || strings.Contains(response.Body.String(), privateMarker) {
				t.Errorf("%s: got %d %s, expected an authenticated response without private data", request, response.Code, response.Body)
			}
		}
	}

	rowsAfter = f.dumpRows()
	for _, row := range targetRows {
		if !slices.Contains(rowsAfter, row) {
			t.Errorf("a request for b.example changed a row of a.example: %s", row)
		}
	}

	for _, pattern := range f.routes.Server.Patterns() {
		if !slices.Contains(memberRoutes, pattern) {
			f.expectNoPrivilege(pattern, newCookieCredential(otherManager.Cookie))
		}
	}

	f.expectAccessGranted(memberRoutes, targetManager)
}

func (f *fixture) expectAccessDenied(pattern string, nonMembers []credential) {
	f.Helper()

	request := expandPattern(pattern, "a.example", "1")
	for _, client := range []credential{anonymous, newBearerCredential("shopwren_unknown")} {
		response := f.sendRequest(client, request, buildRequestBody(pattern))
		redirectPath, _, _ := strings.Cut(response.Header().Get("Location"), "?")

		if response.Code != http.StatusUnauthorized && !strings.HasSuffix(redirectPath, "/organisation") {
			f.Errorf("%s without a valid token: got %d, expected 401 or a redirect to the sign-in page", request, response.Code)
		}
	}

	for _, client := range nonMembers {
		for _, domain := range []string{"a.example", "WWW.A.example.", "b.example%40a.example", "unclaimed.example"} {
			request := expandPattern(pattern, domain, "1")

			response := f.sendRequest(client, request, buildRequestBody(pattern))
			if response.Code != http.StatusForbidden || strings.Contains(response.Body.String(), privateMarker) {
				f.Errorf("%s by another organization: got %d, expected 403: %s", request, response.Code, response.Body)
			}
		}
	}
}

// expectNoPrivilege detects a route that authenticates members but is not declared as a member route.
func (f *fixture) expectNoPrivilege(pattern string, nonMember credential) {
	f.Helper()

	if !strings.Contains(pattern, "{shop}") && !strings.Contains(pattern, "{domain}") {
		return
	}

	request := expandPattern(pattern, "a.example", "1")
	anonymousResponse := f.sendRequest(anonymous, request, buildRequestBody(pattern))
	response := f.sendRequest(nonMember, request, buildRequestBody(pattern))

	isPrivileged := response.Code < 300 && anonymousResponse.Code >= 300
	if isPrivileged || strings.Contains(response.Body.String(), privateMarker) {
		f.Errorf("%s: got %d anonymously, but %d for another organization: %s", request, anonymousResponse.Code, response.Code, response.Body)
	}
}

// expectAccessGranted is the positive control: the same requests are authorized for a member.
func (f *fixture) expectAccessGranted(patterns []string, member ownertest.Member) {
	f.Helper()

	failureStatuses := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusInternalServerError}
	sawPrivateMarker := false

	for _, pattern := range patterns {
		request := expandPattern(pattern, member.Domain, "2")

		response := f.sendRequest(newBearerCredential(member.Token), request, buildRequestBody(pattern))
		if slices.Contains(failureStatuses, response.Code) {
			f.Errorf("%s by a member: got %d %s", pattern, response.Code, response.Body)
		}

		if strings.Contains(response.Body.String(), privateMarker) {
			sawPrivateMarker = true
		}
	}

	if !sawPrivateMarker {
		f.Error("no route returned the private marker to a member")
	}
}
