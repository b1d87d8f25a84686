package rules

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-guard/manifest-guard/internal/deploy"
	"github.com/manifest-guard/manifest-guard/internal/syntax/document"
	"github.com/manifest-guard/manifest-guard/internal/syntax/text"
	"github.com/manifest-guard/manifest-guard/internal/value/names"
	"github.com/manifest-guard/manifest-guard/internal/value/schema"
)

var objectMissing = &Rule{
	Name:    "object-missing",
	Summary: "A reference to an object that is misspelled, not listed, or in another namespace",
	Why: "The object applies cleanly and then waits forever for a Secret, a ConfigMap, a service account, a volume claim, a " +
		"route's Service, or Flux's `sourceRef` or `dependsOn`. Objects are often created by hand or by a controller, so a " +
		"missing one is reported only when the repository has evidence of a mistake.",
	Cases: []*Case{misspeltObject, hashedObject, unlistedObject, objectElsewhere, noSuchVolume},
	Silent: "An optional reference. A missing object with no such evidence, or one that a chart or a controller in the build may " +
		"create. A similar name that something else refers to. A build that could not be read completely.",
	Example: Example{Bad: sampleReference("apps"), Good: sampleReference("app")},
	Build:   checkObjectMissing,
}

var (
	misspeltObject = &Case{
		Severity: Warning, When: "a required reference to a missing object, where another object has a similar name, or an unused source has the same words in its name",
		Headline:    "refers to {object}, which is not deployed",
		Consequence: "{outcome}",
		Remedy:      "change it to {nearest}, or rename that object",
	}
	hashedObject = &Case{
		Severity: Warning, When: "the same where a generator creates the object, and kustomize does not know that the field is a reference",
		Headline:    "refers to {object} without the hash suffix that kustomize adds to that name",
		Consequence: "{outcome}",
		Remedy:      "add a nameReference for this field under configurations, or set disableNameSuffixHash",
	}
	unlistedObject = &Case{
		Severity: Warning, When: "the same where a file has the object, and the kustomization beside it does not list that file",
		Headline:    misspeltObject.Headline,
		Consequence: "{outcome}",
		Remedy:      "add {file} to resources in the kustomization in the same folder",
	}
	objectElsewhere = &Case{
		Severity: Warning, When: "the same where the object is in another namespace",
		Headline:    "refers to {object}, which is only in the namespace {namespace}",
		Consequence: "{outcome}",
		Remedy:      "put both in the same namespace",
	}
	noSuchVolume = &Case{
		Severity: Error, When: "a mount of a volume that the pod lacks",
		Headline:    "mounts a volume that the pod does not have",
		Consequence: "the API server rejects it",
		Remedy:      "{advice}",
	}
)

func sampleReference(name string) string {
	return sampleConfigMap("HEAT: high") + "---\n" + sampleContainer("envFrom: [{configMapRef: {name: "+name+"}}]")
}

func checkObjectMissing(b *deploy.Build) (all []Built) {
	out := b.Outcome()
	if out.Opaque || b.Release != nil || b.IsSpecimen() {
		return nil
	}
	for _, o := range out.Objects {
		all = append(all, missingVolumes(b, o)...)
	}
	for _, r := range b.References() {
		if r.Optional || out.Partial || !deploy.IsKnown(r.At) || len(b.Catalogue().Find(r.ID, r.Namespace)) > 0 {
			continue
		}
		if found, has := (search{b, r}).evidence(); has {
			found.At, found.Basis = deploy.At(r.At), r.Namespace
			found.Via = slices.Concat(found.Via, deploy.History(r.At))
			found.Words["object"], found.Words["outcome"] = r.Kind+"/"+deploy.Spelt(r.At), outcomeOf(r)
			found.Discreet = Words{"object": "a " + r.Kind}
			all = append(all, found)
		}
	}
	return all
}

func outcomeOf(r deploy.Reference) string {
	switch {
	case r.IsOfFlux():
		return "Flux waits for it, and applies nothing"
	case r.Kind == "Service":
		return "requests get an error"
	}
	return "the pod does not start"
}

// search looks for what a reference to nothing may have meant.
type search struct {
	build *deploy.Build
	deploy.Reference
}

func (s search) evidence() (found Built, has bool) {
	builds := []*deploy.Build{s.build}
	if s.IsToFlux() {
		together, others := s.build.Readers(s.listed(s.build.Repository().Declarers(s.Kind)))
		builds = slices.Concat(together, others)
	}
	if s.isProvidedBy(builds) {
		return found, false
	}
	for _, find := range []func([]*deploy.Build) (Built, bool){s.unlisted, s.elsewhere, s.misspelt, s.orphan} {
		if found, has := find(builds); has {
			return found, !s.mayBeProvided(found.Case)
		}
	}
	return found, false
}

// listed leaves out the files that the kustomization beside them does.
func (s search) listed(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), s.build.Repository().IsUnlisted)
}

func (s search) isProvidedBy(builds []*deploy.Build) bool {
	return slices.ContainsFunc(builds, func(b *deploy.Build) bool { return len(b.Catalogue().Find(s.ID, s.Namespace)) > 0 })
}

// mayBeProvided looks further than the builds that gave the evidence, which costs more.
func (s search) mayBeProvided(evidence *Case) bool {
	definers := s.build.Repository().Definers(s.Name)
	if evidence == unlistedObject {
		definers = s.listed(definers)
	}
	together, others := s.build.Readers(definers)
	if s.isProvidedBy(together) || s.isProvidedBy(others) {
		return true
	}
	if s.IsToFlux() {
		// The bootstrap may make it, and an operator does.
		return s.Name == "flux-system" && s.Kind != "HelmRepository"
	}
	return evidence != unlistedObject && slices.ContainsFunc(s.build.Output().Objects, s.mayMake)
}

// mayMake reports whether a controller may make the object of a custom resource. Most name theirs after that.
func (s search) mayMake(o *deploy.Object) bool {
	isUnderstood := schema.Builtin(o.APIVersion(), o.Kind()).Known() || len(o.Provides()) > 1
	if isUnderstood || text.ContainsAny(o.Kind(), "Route", "Monitor", "Repository", "Policy", "Rule", "Kustomization", "Autoscaler") {
		return false
	}
	mentions := 0
	o.Root.Walk(func(n *document.Node) bool {
		if n.Value == s.Name && !slices.ContainsFunc(s.build.References(), func(r deploy.Reference) bool { return r.At == n }) {
			mentions++
		}
		return true
	})
	return mentions > 0 || (o != s.From && strings.HasPrefix(s.Name, o.Name()))
}

func (s search) unlisted([]*deploy.Build) (found Built, has bool) {
	r := s.build.Repository()
	for _, file := range r.Unlisted(s.ID) {
		kustomization := r.KustomizationIn(path.Dir(file))
		together, others := s.build.Readers([]string{kustomization})
		isBeside := s.build.Reads(kustomization) || (s.IsToFlux() && len(together)+len(others) > 0)
		if isBeside && !namesExample(path.Base(file)) {
			return Built{Case: unlistedObject, Words: Words{"file": file}, Via: []deploy.Place{{Path: file}, {Path: kustomization}}}, true
		}
	}
	return found, false
}

func namesExample(file string) bool {
	return text.ContainsAny(strings.ToLower(file), "example", "sample", "template", "tmpl", "tpl", "dist", "dummy")
}

// copier matches the annotations that have a controller copy an object to other namespaces.
var copier = text.Pattern(`(?i)reflect|replicat|kubed|/sync$|secretgen`)

func (s search) elsewhere(builds []*deploy.Build) (found Built, has bool) {
	var namesakes []deploy.Delivery
	for _, b := range builds {
		for _, p := range b.Catalogue()[s.Kind][s.Name] {
			namesakes = append(namesakes, deploy.Delivery{Build: b, Object: p.By})
		}
	}
	// Helm values may be for another namespace than their release's.
	if len(namesakes) == 0 || s.IsIndirect {
		return found, false
	}
	isCopied := false
	namesakes[0].Object.Root.Walk(func(n *document.Node) bool {
		isCopied = isCopied || (strings.Contains(n.Value, "/") && copier().MatchString(n.Value))
		return !isCopied
	})
	namespace := namesakes[0].Object.Root.At("metadata", "namespace")
	return Built{Case: objectElsewhere, Words: Words{"namespace": namespace.Text()}, Via: append(namesakes[0].Via(), deploy.At(namespace))}, !isCopied
}

func (s search) misspelt(builds []*deploy.Build) (found Built, has bool) {
	for _, b := range builds {
		for _, name := range slices.Sorted(maps.Keys(b.Catalogue()[s.Kind])) {
			for _, p := range b.Catalogue().Find(deploy.ID{Kind: s.Kind, Name: name}, s.Namespace) {
				spelt := cmp.Or(p.By.Unhashed, name)
				if spelt == s.Name {
					// An overlay that is yet to use a parked base may bring that configuration.
					return Built{Case: hashedObject, Words: Words{}, Via: deploy.Delivery{Build: b, Object: p.By}.Via()}, !b.IsParked()
				}
				if p.By != s.From && names.IsMistakenFor(s.Name, spelt) && (s.IsToFlux() || !s.isReferredTo(p)) {
					return Built{Case: misspeltObject, Words: Words{"nearest": spelt}, Via: deploy.Delivery{Build: b, Object: p.By}.Via()}, true
				}
			}
		}
	}
	return found, false
}

// orphan finds a source of Flux that nothing uses, and that is named after the reference or after its object.
func (s search) orphan(builds []*deploy.Build) (found Built, has bool) {
	if !s.IsToFlux() || s.Kind == s.From.Kind() {
		return found, false
	}
	for _, b := range builds {
		for _, name := range slices.Sorted(maps.Keys(b.Catalogue()[s.Kind])) {
			p := b.Catalogue()[s.Kind][name][0]
			isAlike := name == s.From.Name() || names.SharesWords(s.Name, name)
			if isAlike && name != s.Name && !b.Repository().IsReferredTo(p.ID) {
				return Built{Case: misspeltObject, Words: Words{"nearest": name}, Via: deploy.Delivery{Build: b, Object: p.By}.Via()}, true
			}
		}
	}
	return found, false
}

// isReferredTo reports whether another field of the build has an object's name, which is then one in its own right.
// A workload may have the name right in one place and wrong in the next, though.
func (s search) isReferredTo(p deploy.Provided) bool {
	if names.IsSlip(s.Name, p.Name) && len(s.Name) > len("db-one") {
		return false
	}
	return slices.ContainsFunc(s.build.References(), func(r deploy.Reference) bool { return r.ID == p.ID })
}

// missingVolumes judges only a whole pod. One with a container that has no image is a patch.
func missingVolumes(b *deploy.Build, o *deploy.Object) (all []Built) {
	pod := o.PodSpec()
	containers := slices.Concat(pod.Get("initContainers").Items(), pod.Get("containers").Items())
	// A webhook may add volumes to a bare pod before it is validated.
	mayGetMore := o.Kind() == "Pod" && o.Root.At("metadata", "annotations") != nil
	if mayGetMore || slices.ContainsFunc(containers, func(c *document.Node) bool { return c.Get("image") == nil }) {
		return nil
	}
	var volumes []string
	for _, volume := range slices.Concat(pod.Get("volumes").Items(), o.Root.At("spec", "volumeClaimTemplates").Items()) {
		name := cmp.Or(volume.Get("name"), volume.At("metadata", "name"))
		if !deploy.IsKnown(name) {
			return nil
		}
		volumes = append(volumes, name.Value)
	}
	for _, container := range containers {
		for _, mount := range container.Get("volumeMounts").Items() {
			name := mount.Get("name")
			if !deploy.IsKnown(name) || slices.Contains(volumes, name.Value) {
				continue
			}
			found := Built{Case: noSuchVolume, At: deploy.At(name), Via: deploy.Delivery{Build: b, Object: o}.Via()}
			found.Words = Words{"advice": "add the volume, or remove the mount"}
			if nearest := names.Nearest(name.Value, volumes); names.ReadsAsName(nearest) && nearest != "" {
				found.Words["advice"] = "change it to " + nearest + ", or add the volume"
			}
			all = append(all, found)
		}
	}
	return all
}
