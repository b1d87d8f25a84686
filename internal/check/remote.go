package check

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
)

// RemoteReleases lists those that the files of a request name or give values to. The Chart of each is its archive, if that is at hand.
func RemoteReleases(request *Request) (releases []*deploy.Release) {
	r := request.open()
	for _, b := range r.repository.Builds {
		isRemote := b.Release != nil && b.Release.Remote != nil && b.Release.Remote.IsPackaged()
		if isRemote && r.state.Settings.RendersFor(b.Release.At.Path) && slices.ContainsFunc(b.Paths(), request.Paths.Covers) {
			releases = append(releases, b.Release)
		}
	}
	return releases
}
