// Package set carries facts between the files that are deployed together.
//
// Each file tells its facts, and a rule asks about those of the others. The first check of a file gets no
// answers, and its questions are noted. Once all files are fixed, those whose questions have answers are checked again.
package set

import (
	"slices"

	"github.com/manifest-guard/manifest-guard/internal/syntax/pem"
)

// Surroundings are what the other files of a repository mean for one file.
type Surroundings interface {
	// Chain describes the tls.crt of a generated Secret.
	Chain(Name) (chain pem.Summary, known bool)
	// Sets has what each set with the file in it knows of a Secret or a ConfigMap.
	Sets(Name) []Knowledge
	// IsKustomized reports whether the file's objects pass through kustomize.
	IsKustomized() bool
	// Variables are those that Flux substitutes in an object of the file, if it does.
	Variables(Name) (variables Variables, substituted bool)
	// HasStringDefault reports whether a chart's own values have a string under the keys.
	// The chart is a path from the repository's root, or if that is empty the one around the file.
	HasStringDefault(chart string, keys []string) bool
}

// Knowledge is what one set knows of a Secret or a ConfigMap.
type Knowledge struct {
	Keys       []Keys
	References []Reference
	// Patched are the names of the variables and volumes that the set's patches change. Any may stand for all.
	Patched []string
}

// Variables are those of Flux's postBuild.
type Variables struct {
	Names map[string]bool
	// Complete says that there are no others.
	Complete bool
}

// View is one check's link to its file's surroundings.
type View struct {
	// Around is nil in a first check.
	Around Surroundings
	// Told are the file's own facts.
	Told Facts

	questions []func(Surroundings) bool
}

// Ask puts a question, which has an answer if that would change a finding. In a first check it is only noted,
// so it must hold on to no part of a document.
func Ask[T any](v *View, question func(Surroundings) (T, bool)) (answer T, answered bool) {
	if v.Around != nil {
		return question(v.Around)
	}
	v.questions = append(v.questions, func(s Surroundings) bool {
		_, answered := question(s)
		return answered
	})
	return answer, false
}

// Holds asks a question whose answer is yes or no.
func (v *View) Holds(question func(Surroundings) bool) bool {
	_, holds := Ask(v, func(s Surroundings) (struct{}, bool) { return struct{}{}, question(s) })
	return holds
}

// Again is the view for the file's text after a round of fixes. The questions stay, since an answer might have kept a fix from being made.
func (v *View) Again() View { return View{Around: v.Around, questions: v.questions} }

// HasQuestions reports whether the rules asked anything.
func (v *View) HasQuestions() bool { return len(v.questions) > 0 }

// AnsweredBy reports whether a check in these surroundings would end otherwise.
func (v *View) AnsweredBy(s Surroundings) bool {
	return slices.ContainsFunc(v.questions, func(question func(Surroundings) bool) bool { return question(s) })
}
