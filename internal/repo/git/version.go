package git

import (
	"fmt"
	"os/exec"
	"sync"
)

// The oldest git that has all the options used here is 2.29.
const (
	neededMajor = 2
	neededMinor = 29
)

// usageStatus is what git exits with at an option that it does not know.
const usageStatus = 129

// TooOld says that git is older than is needed, or is nil.
var TooOld = sync.OnceValue(func() error {
	out, _ := exec.Command("git", "--version").Output() // a git that does not run fails elsewhere
	var major, minor int
	_, err := fmt.Sscanf(string(out), "git version %d.%d", &major, &minor)
	if err != nil || major > neededMajor || (major == neededMajor && minor >= neededMinor) {
		return nil
	}
	return fmt.Errorf("git %d.%d is too old: manifest-guard needs %d.%d or later", major, minor, neededMajor, neededMinor)
})
