package doctor

import "context"

// NewSiteFilesCheck checks the sites' themes, menus, guides and redirects with loadSites, as serve does when it starts.
func NewSiteFilesCheck(loadSites func() error) Check {
	return Check{Name: "site files", Run: func(context.Context) (Finding, error) {
		if err := loadSites(); err != nil {
			return newFailure(err.Error(), "correct them, or 'shopwren serve' will not start"), nil
		}

		return newPass("themes, menus, guides and redirects are valid"), nil
	}}
}
