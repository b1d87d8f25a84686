package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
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

	// loaded has the blobs that were asked for ahead, and size their bytes.
	loaded map[string]string
	size   int
}

func (o *objects) start() error {
	if o.process != nil {
		return nil
	}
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
	o.answers = bufio.NewReaderSize(answers, 64<<10)
	return nil
}

func (o *objects) close() {
	if o.process != nil {
		// All that was asked for has been read, so how git ends no longer matters.
		_ = o.requests.Close()
		_ = o.process.Wait()
	}
}

// maxLoaded is the size of the blobs that are kept. Any others are read each time.
const maxLoaded = 64 << 20

// load asks for many blobs at once, so that git never waits for the next request.
func (o *objects) load(ids []string) {
	unfetched := o.repo.fetchBlobs(ids...) != nil
	o.mutex.Lock()
	defer o.mutex.Unlock()
	asked := map[string]bool{}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		_, isLoaded := o.loaded[id]
		isRepeat := asked[id]
		asked[id] = true
		return isLoaded || isRepeat
	})
	if unfetched || len(ids) == 0 || o.size > maxLoaded || o.start() != nil {
		return
	}
	var writer sync.WaitGroup
	defer writer.Wait()
	// If git is gone, each answer says so.
	writer.Go(func() { _, _ = io.WriteString(o.requests, strings.Join(ids, "\n")+"\n") })
	for _, id := range ids {
		if content, err := o.answer(id); err == nil && o.size <= maxLoaded {
			o.loaded[id] = content
			o.size += len(content)
		}
	}
}

// read gives the blob with an id that git has listed.
func (o *objects) read(id string) (string, error) {
	if err := o.repo.fetchBlobs(id); err != nil {
		return "", err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if content, isLoaded := o.loaded[id]; isLoaded {
		return content, nil
	}
	if err := o.start(); err != nil {
		return "", err
	}
	if _, err := io.WriteString(o.requests, id+"\n"); err != nil {
		return "", fmt.Errorf("git cat-file: %w", err)
	}
	return o.answer(id)
}

func (o *objects) answer(id string) (string, error) {
	header, err := o.answers.ReadString('\n')
	size, sizeErr := strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
	if err != nil || sizeErr != nil {
		return "", fmt.Errorf("git cannot read the object %s", id)
	}
	body := &io.LimitedReader{R: o.answers, N: size}
	content, err := repo.ReadAll(body, size)
	if _, skipErr := o.answers.Discard(int(body.N) + len("\n")); skipErr != nil {
		return "", fmt.Errorf("git cat-file: %w", skipErr)
	}
	return content, err
}
