package fault

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/precedent/precedent/gate"
)

const (
	diskBytes = 8 << 20
	page      = 4096
)

// onSmallDisk runs the test again in a private mount namespace. There it returns a machine
// whose state is on a small tmpfs; outside it returns nil.
func onSmallDisk(t *testing.T) *machine {
	m := newMachine(t)
	if os.Getenv(builtBinary) != "" {
		disk := filepath.Dir(m.state)
		if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
			t.Skip("cannot mount a tmpfs: ", err)
		}
		t.Cleanup(func() { must(t, syscall.Unmount(disk, 0)) })
		return &m
	}
	again := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), builtBinary+"="+m.binary)
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	if again.ProcessState == nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("no private mount namespace: %v %s", err, output)
	} else if err != nil {
		t.Fatalf("%s", output)
	}
	return nil
}

// leaveRoom fills the small disk but for that many bytes.
func (m machine) leaveRoom(t *testing.T, room int64) {
	ballast, err := os.Create(filepath.Join(filepath.Dir(m.state), "ballast"))
	must(t, err)
	defer ballast.Close()
	var disk syscall.Statfs_t
	must(t, syscall.Statfs(ballast.Name(), &disk))
	if size := int64(disk.Bavail)*disk.Bsize - room; size > 0 {
		must(t, syscall.Fallocate(int(ballast.Fd()), 0, 0, size))
	}
}

func blamesTheDisk(t *testing.T, p *process) {
	t.Helper()
	if said := p.stdout.String() + p.stderr.String(); p.code() == 0 || !strings.Contains(said, "disk is full") || strings.Contains(said, `"allowed":true`) {
		t.Fatalf("want a failure that names the full disk, got %s", p)
	}
}

func TestFirstUseOnAFullDisk(t *testing.T) {
	m := onSmallDisk(t)
	if m == nil {
		return
	}
	for room, fits := int64(0), false; !fits; room += 4 * page {
		must(t, os.RemoveAll(m.state))
		m.leaveRoom(t, room)
		p := m.run(callOf("sweep"), "check")
		if fits = p.code() == 3; !fits || room == 0 {
			blamesTheDisk(t, p)
		}
		m.leaveRoom(t, diskBytes)
		m.expect(t, 3, callOf("sweep"), "check")
		m.hasNoLitter(t)
	}
}

func TestAFullDiskAllowsNothingUnrecorded(t *testing.T) {
	m := onSmallDisk(t)
	if m == nil {
		return
	}
	m.remember(t, "sweep")
	waiting := printed[gate.Verdict](t, m.expect(t, 3, callOf("mop"), "check"))[0].Pending
	// The disk fills at another step of the work each time.
	var given []gate.Verdict
	var p *process
	for room := int64(24 * page); room >= 0; room -= page {
		m.leaveRoom(t, room)
		for range 2 {
			if p = m.run(callOf("sweep"), "check"); p.code() == 0 {
				given = append(given, printed[gate.Verdict](t, p)...)
			} else {
				blamesTheDisk(t, p)
			}
		}
	}
	// A log that has room of its own takes some more.
	for p.code() == 0 {
		p = m.run(callOf("sweep"), "check")
		if p.code() == 0 {
			given = append(given, printed[gate.Verdict](t, p)...)
		}
	}
	blamesTheDisk(t, p)
	blamesTheDisk(t, m.run("", "approve", waiting))
	event := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":"sudo make"}}`, m.home)
	for _, agent := range []string{"claude-code", "codex"} {
		blamesTheDisk(t, m.expect(t, 2, event, "hook", agent))
	}

	m.leaveRoom(t, diskBytes)
	m.expect(t, 3, callOf("mop"), "check")
	given = append(given, printed[gate.Verdict](t, m.expect(t, 0, callOf("sweep"), "check"))...)
	m.expect(t, 0, "", "approve", waiting)
	m.verifiedLog(t, given)
}
