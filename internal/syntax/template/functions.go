package template

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

// words are the keywords and functions of Go's templates, and those that Helm adds to sprig's.
const words = `if else end range with define template block break continue nil true false
and or not len index slice call print printf println html js urlquery eq ne lt le gt ge
include tpl required lookup toYaml mustToYaml toYamlPretty fromYaml fromYamlArray fromJsonArray toToml mustToToml fromToml
mustToDuration durationNanoseconds durationMicroseconds durationMilliseconds durationSeconds durationMinutes durationHours
durationDays durationWeeks durationRoundTo durationTruncateTo`

// Words lists what an action of a chart may have outside quotes, other than fields, variables and numbers. It is sorted.
var Words = sync.OnceValue(func() []string {
	all := slices.AppendSeq(strings.Fields(words), maps.Keys(sprig.TxtFuncMap()))
	slices.Sort(all)
	return all
})

// IsWord reports whether s is one of Words.
func IsWord(s string) bool {
	_, found := slices.BinarySearch(Words(), s)
	return found
}
