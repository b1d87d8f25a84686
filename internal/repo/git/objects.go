package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"

	"github.com/manifest-guard/manifest-guard/internal/repo"
)

// objects is one git cat-file process, started on first use.
type objects struct {
	repo *Repo

	mutex    sync.Mutex
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func (o *objects) start() error {
	process := o.repo.command("cat-file", "--batch")
	requests, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	o.process = process
	o.requests = requests
	o.answers = bufio.NewReader(answers)
	return nil
}

func (o *objects) close() {
	if o.process != nil {
		// All that was asked for has been read, so how git ends no longer matters.
		_ = o.requests.Close()
		_ = o.process.Wait()
	}
}

func (o *objects) id(name string) (string, error) {
	id, _, err := o.read(name)
	return id, err
}

// read fetches an object by a name that this package made, never by one that a user gave.
func (o *objects) read(name string) (id, content string, err error) {
	if err := o.repo.fetchBlobs(name); err != nil {
		return "", "", err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.process == nil {
		if err := o.start(); err != nil {
			return "", "", err
		}
	}
	if _, err := io.WriteString(o.requests, name+"\n"); err != nil {
		return "", "", fmt.Errorf("git cat-file: %w", err)
	}
	header, err := o.answers.ReadString('\n')
	var kind string
	var size int64
	if _, scanErr := fmt.Sscan(header, &id, &kind, &size); err != nil || scanErr != nil {
		return "", "", fmt.Errorf("git cannot read the object %s", name)
	}
	body := &io.LimitedReader{R: o.answers, N: size}
	content, err = repo.ReadAll(body, size)
	if _, skipErr := o.answers.Discard(int(body.N) + len("\n")); skipErr != nil {
		return "", "", fmt.Errorf("git cat-file: %w", skipErr)
	}
	return id, content, err
}
