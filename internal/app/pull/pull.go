// Package pull fills the folders of chart archives. It alone causes any use of the network, and no check calls it.
package pull

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/app/scan"
	"github.com/manifest-guard/manifest-guard/internal/deploy/helm"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// Job is one archive to get.
type Job struct {
	scan.RemoteChart
	// dir is where it goes: the folder itself, or a subfolder if another repository has a chart of its name.
	dir string
}

// String quotes no address, which may have a password.
func (j Job) String() string { return strings.TrimSpace(j.Name + " " + j.Version) }

// Plan has a job for each chart that is not at hand. A range of versions always has one, since a later version may be out.
func Plan(charts []scan.RemoteChart) (jobs []Job, present int) {
	type name struct{ root, folder, name string }
	sources := map[name][]string{}
	for _, c := range charts {
		key := name{c.Root, c.Folder, path.Base(c.Name)}
		if source := helm.FolderOf(c.RemoteChart); source != "" && !slices.Contains(sources[key], source) {
			sources[key] = append(sources[key], source)
		}
	}
	seen := map[Job]bool{}
	for _, c := range charts {
		job := Job{c, c.Folder}
		isShared := len(sources[name{c.Root, c.Folder, path.Base(c.Name)}]) > 1
		if isShared {
			job.dir = path.Join(c.Folder, helm.FolderOf(c.RemoteChart))
		}
		identity := job
		identity.File = ""
		isAtHand := c.Archive != "" && (!isShared || path.Base(path.Dir(c.Archive)) == path.Base(job.dir))
		switch {
		case seen[identity]:
		case isAtHand && helm.IsExactVersion(c.Version):
			present++
		default:
			jobs = append(jobs, job)
		}
		seen[identity] = true
	}
	slices.SortStableFunc(jobs, func(a, b Job) int { return strings.Compare(a.String(), b.String()) })
	return jobs, present
}

// What a manifest says reaches helm only in these forms, and the name only after "--".
var (
	validName       = text.Pattern(`^[A-Za-z0-9][\w.+-]*(/[A-Za-z0-9][\w.+-]*)*$`)
	validRepository = text.Pattern(`^(https?|oci)://[\w\[][^\s${}<>]*$`)
)

func (j Job) validate() error {
	switch {
	case j.Repository == "":
		return errors.New("its repository is not declared")
	case !validRepository().MatchString(j.Repository):
		return errors.New("its repository is not a plain http, https or oci URL")
	case !validName().MatchString(j.Name):
		return errors.New("that is not a valid chart name")
	case !helm.IsVersionRange(j.Version):
		return errors.New("that is not a valid version or version range")
	}
	return nil
}

// Run gets the archive, and gives it the name that a check looks for.
func (j Job) Run(ctx context.Context, h *Helm) error {
	if err := j.validate(); err != nil {
		return err
	}
	archive, err := h.pull(ctx, j.RemoteChart.RemoteChart)
	if err != nil {
		return err
	}
	name, err := helm.ArchiveName(j.RemoteChart.RemoteChart, archive)
	if err != nil {
		return err
	}
	return j.save(path.Join(j.dir, name), archive)
}

// save writes nothing outside the repository, even through a link. It keeps a folder that it makes out of git.
func (j Job) save(name, archive string) error {
	root, err := os.OpenRoot(j.Root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // the files have been closed
	_, err = root.Stat(j.Folder)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := root.MkdirAll(j.dir, 0o755); err != nil {
		return err
	}
	if isNew {
		if err := root.WriteFile(path.Join(j.Folder, ".gitignore"), []byte("*\n"), 0o644); err != nil {
			return err
		}
	}
	// A check never sees half of one, and a link in its place is replaced, not followed.
	spare := name + ".part"
	_ = root.Remove(spare) // there is none, unless a run was cut short
	if err := root.WriteFile(spare, []byte(archive), 0o644); err != nil {
		return err
	}
	return root.Rename(spare, name)
}
