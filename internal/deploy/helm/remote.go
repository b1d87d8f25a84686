package helm

import (
	"cmp"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/repo"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
)

// ArchiveSuffix ends the name of a packaged chart.
const ArchiveSuffix = ".tgz"

// maxArchives is for one folder of them.
const maxArchives = 20_000

var notInFolderName = text.Pattern(`[^A-Za-z0-9-]+`)

// FolderOf names the subfolder for the archives of one repository, which a chart needs if another repository has one of its name.
func FolderOf(chart deploy.RemoteChart) string {
	address := chart.Repository[strings.LastIndexByte(chart.Repository, '@')+1:] // a password may stand before that
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	address, _, _ = strings.Cut(address, "?")
	return strings.Trim(notInFolderName().ReplaceAllString(address, "_"), "_")
}

// fromTag undoes the underscore that a registry's tag has for a plus.
func fromTag(version string) string { return strings.ReplaceAll(version, "_", "+") }

func rangeOf(version string) (*semver.Constraints, error) {
	return semver.NewConstraint(cmp.Or(fromTag(version), "*"))
}

// IsVersionRange is true of a single version too, and of none.
func IsVersionRange(version string) bool {
	_, err := rangeOf(version)
	return err == nil
}

// IsExactVersion reports whether a release allows just one.
func IsExactVersion(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(fromTag(version), "v"))
	return err == nil
}

// ArchiveName is the name under which a release finds an archive that was pulled for it.
func ArchiveName(chart deploy.RemoteChart, archive string) (string, error) {
	f, err := readArchive(repo.Texts(map[string]string{"pulled": archive}), "pulled")
	if err != nil {
		return "", err
	}
	var meta metadata
	b := &budget{}
	err = b.run(func() (err error) {
		meta, err = readMetadata("", f.Files, b)
		return err
	})
	version := meta.Version
	if IsExactVersion(chart.Version) {
		version = chart.Version
	}
	if _, invalid := semver.NewVersion(fromTag(version)); err != nil || invalid != nil {
		return "", errArchive
	}
	return path.Base(chart.Name) + "-" + version + ArchiveSuffix, nil
}

// archivesIn lists the files in and below a folder of archives, which git may ignore.
func archivesIn(r *deploy.Repository, folder string) []string {
	return deploy.Once(r, "archives "+folder, func() []string {
		dir, kind, _ := repo.Resolve(r, folder)
		if kind != repo.Folder {
			return nil
		}
		return r.Under(dir, maxArchives)
	})
}

// findArchive is the one in a folder with the highest version that a release allows. It is empty if there is none.
func findArchive(archives []string, folder string, chart deploy.RemoteChart) string {
	wanted, err := rangeOf(chart.Version)
	if err != nil {
		return ""
	}
	var found string
	var highest *semver.Version
	for _, archive := range archives {
		rest, isNamed := strings.CutPrefix(archive, path.Join(folder, path.Base(chart.Name)+"-"))
		spelt, isArchive := strings.CutSuffix(rest, ArchiveSuffix)
		if !isNamed || !isArchive {
			continue
		}
		version, err := semver.NewVersion(fromTag(spelt))
		if err == nil && wanted.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			found, highest = archive, version
		}
	}
	return found
}

// withArchive has the archive of a remote release as its chart, if that is at hand.
func withArchive(r *deploy.Repository, release deploy.Release) deploy.Release {
	if release.Remote == nil || r.Archives == nil || !release.Remote.IsPackaged() {
		return release
	}
	if given := r.Archives(release.At.Path); given != "" {
		archives := archivesIn(r, given)
		folder, _, _ := repo.Resolve(r, given)
		own := path.Join(folder, FolderOf(*release.Remote))
		release.Chart = cmp.Or(findArchive(archives, own, *release.Remote), findArchive(archives, folder, *release.Remote))
	}
	return release
}

func readArchive(s repo.Snapshot, archive string) (*Folder, error) {
	content, err := repo.Follow(s, archive)
	if err != nil {
		return nil, repo.Cause(err)
	}
	f := &Folder{Path: archive, IsArchive: true}
	b := &budget{}
	err = b.run(func() (err error) {
		f.Files, err = unpack(content, b)
		return err
	})
	return f, err
}
