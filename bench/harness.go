package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// harness holds the state that all benchmarks share.
type harness struct {
	cacheDirectory string // kept between runs
	tempDirectory  string // removed after the run
	binaryPath     string
}

// newHarness creates the directories. The caller must remove tempDirectory.
func newHarness(cacheDirectory string) (*harness, error) {
	cacheDirectory, err := filepath.Abs(cacheDirectory)
	if err != nil {
		return nil, err
	}

	if err := os.MkdirAll(cacheDirectory, 0o755); err != nil {
		return nil, err
	}

	// The system's temporary directory may be a tmpfs, which would favor the program that writes most.
	tempDirectory, err := os.MkdirTemp(cacheDirectory, "run-")
	if err != nil {
		return nil, err
	}

	return &harness{cacheDirectory: cacheDirectory, tempDirectory: tempDirectory}, nil
}

// buildProgram compiles the Go program in sourceDirectory and returns the path of the executable.
func (h *harness) buildProgram(ctx context.Context, sourceDirectory, name string, environment ...string) (string, error) {
	logf("building %s", name)

	path := filepath.Join(h.tempDirectory, name)
	command := exec.CommandContext(ctx, "go", "build", "-C", sourceDirectory, "-o", path, ".")
	command.Env = append(command.Environ(), environment...)

	return path, runCommand(command)
}

// installPackages returns the prefix of an environment with the conda-forge packages, and the first one's version.
func (h *harness) installPackages(ctx context.Context, packages ...string) (prefix, version string, err error) {
	prefix = filepath.Join(h.cacheDirectory, packages[0])

	for _, name := range packages {
		if getInstalledVersion(prefix, name) != "" {
			continue
		}

		logf("installing %s with micromamba", strings.Join(packages, " and "))

		args := append([]string{"create", "-y", "-p", prefix, "-c", "conda-forge"}, packages...)
		if err := runCommand(exec.CommandContext(ctx, "micromamba", args...)); err != nil {
			return "", "", fmt.Errorf("install %s: %w\nuse -peers=false to measure only Shopwren", name, err)
		}
	}

	return prefix, getInstalledVersion(prefix, packages[0]), nil
}

// getInstalledVersion returns "" if the package is not installed under prefix.
func getInstalledVersion(prefix, packageName string) string {
	records, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", packageName+"-[0-9]*.json"))
	if len(records) == 0 {
		return ""
	}

	versionAndBuild := strings.TrimPrefix(filepath.Base(records[0]), packageName+"-")
	version, _, _ := strings.Cut(versionAndBuild, "-")

	return version
}

// ensureCached returns the cache directory called name.
// Unless populate has already completed there for the same version, it empties the directory and calls populate.
func (h *harness) ensureCached(name, version string, populate func(directory string) error) (string, error) {
	directory := filepath.Join(h.cacheDirectory, "loaded", name)
	versionPath := directory + ".stamp"

	cachedVersion, _ := os.ReadFile(versionPath)
	if string(cachedVersion) == version {
		return directory, nil
	}

	for _, path := range []string{versionPath, directory} {
		if err := os.RemoveAll(path); err != nil {
			return "", err
		}
	}

	if err := os.MkdirAll(directory, 0o755); err != nil {
		return "", err
	}

	logf("loading %s", directory)
	start := time.Now()

	if err := populate(directory); err != nil {
		return "", fmt.Errorf("populate %s: %w", directory, err)
	}

	logf("loaded in %s", time.Since(start).Round(time.Second))

	return directory, os.WriteFile(versionPath, []byte(version), 0o644)
}

// newShopwrenCommand returns a command that runs the binary on dataDirectory and ignores the user's configuration.
func (h *harness) newShopwrenCommand(ctx context.Context, dataDirectory string, args ...string) *exec.Cmd {
	args = append([]string{"--data", dataDirectory}, args...)
	command := exec.CommandContext(ctx, h.binaryPath, args...)

	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "SHOPWREN_") {
			command.Env = append(command.Env, variable)
		}
	}

	command.Env = append(command.Env, "XDG_CONFIG_HOME="+h.tempDirectory)

	return command
}

// enableProfiling makes a Shopwren command write a CPU profile if -profile is set.
func enableProfiling(command *exec.Cmd, profileName string) {
	if *profileFlag == "" {
		return
	}

	path := filepath.Join(*profileFlag, profileName+".pprof")
	command.Env = append(command.Env, "SHOPWREN_CPU_PROFILE="+path)
}
