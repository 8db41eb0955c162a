package app

import (
	"runtime/debug"
	"strings"
)

// version is set by the release build.
var version string

// Version returns the version of this build, in a form that is valid in a User-Agent header.
func Version() string {
	if version != "" {
		return version
	}

	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return strings.ReplaceAll(build.Main.Version[1:], "+", "-")
	}

	return "0.2.0-dev"
}
