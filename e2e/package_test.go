//go:build long && linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// runProgram runs a program other than the binary, with env added to the test's own environment.
func (f *fixture) runProgram(env []string, program string, args ...string) {
	f.Helper()

	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), env...)

	output, err := command.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// dropPrivileges makes later processes run as a user who owns only the test's directory.
func (f *fixture) dropPrivileges() {
	const nobodyUID = 65534

	if os.Geteuid() != 0 {
		return
	}

	f.runProgram(nil, "chown", "--recursive", strconv.Itoa(nobodyUID), filepath.Dir(f.directory))
	f.sysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobodyUID, Gid: nobodyUID}}
}

func TestDebianPackageRunsUnprivileged(t *testing.T) {
	if _, err := exec.LookPath("dpkg-deb"); err != nil {
		t.Skip("dpkg-deb is not installed")
	}

	t.Parallel()

	const version = "1.2.3-rc.1"

	f := newFixture(t)
	installRoot := f.resolvePath("root")
	packagePath := f.resolvePath("shopwren_" + version + "_" + runtime.GOARCH + ".deb")

	f.runProgram([]string{"SHOPWREN_DIST=" + f.directory}, "../packaging/build", version, "linux/"+runtime.GOARCH)
	f.runProgram(nil, "dpkg-deb", "--extract", packagePath, installRoot)

	if _, err := os.Stat(filepath.Join(installRoot, "usr/share/man/man1/shopwren-crawl.1.gz")); err != nil {
		t.Error(err)
	}

	f.executable = filepath.Join(installRoot, "usr/bin/shopwren")
	f.dropPrivileges()

	output := f.run(0, "version", "--config", filepath.Join(installRoot, "etc/shopwren.toml"))
	if !strings.HasPrefix(output, "shopwren "+version+" ") {
		t.Errorf("version: got %q, expected %s", output, version)
	}

	site := f.addShopifySite("a.test", 3)
	f.run(0, "crawl", site.URL())
	f.assertOfferCount(3)

	demo := f.startDemo()
	f.stop(demo)
}
