//go:build long && linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// postgresServer is a server dedicated to one test, which may crash it.
type postgresServer struct {
	t             *testing.T
	binDirectory  string
	dataDirectory string
	url           string
}

func startPostgres(t *testing.T) *postgresServer {
	initdbPaths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(initdbPaths) == 0 {
		t.Skip("Debian's postgresql is not installed")
	}

	parentDirectory, err := os.MkdirTemp("", "shopwren-postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(parentDirectory) })

	// PostgreSQL does not run as root, so it may run as another user than the test.
	if err := os.Chmod(parentDirectory, 0o777); err != nil {
		t.Fatal(err)
	}

	port := findFreePort(t)
	server := &postgresServer{
		t:             t,
		binDirectory:  filepath.Dir(initdbPaths[0]),
		dataDirectory: filepath.Join(parentDirectory, "data"),
		url:           fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres", port),
	}

	server.runProgram("initdb", "--auth", "trust", "--username", "postgres", "--encoding", "UTF8", "--no-sync")
	server.runPgCtl("start", "--options", fmt.Sprintf("-p %d -h 127.0.0.1 -k ''", port))
	t.Cleanup(func() { server.runPgCtl("stop", "--mode", "immediate") })

	return server
}

func (s *postgresServer) runPgCtl(args ...string) {
	args = append(args, "--log", filepath.Join(s.dataDirectory, "log"), "--timeout", "300")
	s.runProgram("pg_ctl", args...)
}

func (s *postgresServer) runProgram(program string, args ...string) {
	s.t.Helper()

	argv := append([]string{filepath.Join(s.binDirectory, program), "--pgdata", s.dataDirectory}, args...)
	if os.Geteuid() == 0 {
		argv = append([]string{"runuser", "--user", "postgres", "--"}, argv...)
	}

	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = filepath.Dir(s.dataDirectory)

	output, err := command.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func findFreePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()

	return listener.Addr().(*net.TCPAddr).Port
}
